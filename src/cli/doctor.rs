use std::path::PathBuf;

use anyhow::{Context, Result};
use colored::Color;

use super::console::{Console, print};
use super::signals;
use super::status::Status;
use crate::model::SandboxLevel;
use crate::report::{Cell, Table};
use crate::sandbox::{Session, landlock_version};
use crate::workspace::{new_builder, read_config};

/// Show which sandbox levels and languages work here, and how to get the rest
#[derive(clap::Args)]
pub struct DoctorArgs {
    /// The config whose languages to try [default: the nearest grader.toml, if any]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl DoctorArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let config = read_config(self.config.as_deref(), true)?;
        signals::cancel_or_exit(&console.cancel);
        let works = || Cell::colored("works", Color::Green);
        let mut fixes = Vec::new();

        let mut levels = Table::new(["Sandbox", "State", ""]);
        let mut strongest = None;
        for level in SandboxLevel::STRONGEST_FIRST {
            match Session::start(level, console.cancel.clone()) {
                Ok(session) => {
                    let used = if strongest.is_none() { "; this is the one used" } else { "" };
                    levels.push([
                        level.to_string().into(),
                        works(),
                        format!("{}{used}", means(level)).into(),
                    ]);
                    strongest.get_or_insert(session);
                }
                Err(reason) => {
                    levels.push([
                        level.to_string().into(),
                        Cell::colored("fails", Color::Red),
                        reason.to_string().into(),
                    ]);
                    fixes.extend(fix(level).map(|fix| format!("{level}: {fix}")));
                }
            }
        }
        print(levels.render(console.stdout_style))?;
        let session = strongest.context("no program can be started here")?;

        let builder = new_builder(&config, session.level(), Vec::new())?;
        let mut worker = session.worker();
        let mut languages = Table::new(["Language", "State", "Version"]);
        for language in config.languages.iter() {
            let (state, version) = match builder.version(language) {
                Ok(version) if language.hello.is_empty() => (Cell::from("not tried"), version),
                Ok(version) => match builder.check_health(&mut worker, language) {
                    Ok(()) => (works(), version),
                    Err(cause) => {
                        fixes.push(format!("{}: {cause}", language.id));
                        (Cell::colored("fails", Color::Red), version)
                    }
                },
                Err(cause) => {
                    fixes.push(format!("{}: {cause}", language.id));
                    (Cell::colored("missing", Color::Yellow), String::new())
                }
            };
            console.cancel.check()?;
            if !(language.extensions.is_empty() && language.markers.is_empty()) {
                languages.push([(&language.id).into(), state, version.into()]);
            }
        }
        print(format!("\n{}", languages.render(console.stdout_style)))?;
        if !fixes.is_empty() {
            print(format!(
                "\n{}\n{}\n",
                console.stdout_style.bold("To get the rest"),
                fixes.join("\n")
            ))?;
        }
        Ok(Status::Success)
    }
}

fn means(level: SandboxLevel) -> String {
    let landlock = landlock_version()
        .map_or("no Landlock".to_owned(), |version| format!("Landlock ABI {version}"));
    match level {
        SandboxLevel::Full => format!("namespaces, seccomp and {landlock}"),
        SandboxLevel::Basic => format!("seccomp and {landlock}"),
        SandboxLevel::Off => "limits only".to_owned(),
    }
}

fn fix(level: SandboxLevel) -> Option<&'static str> {
    match level {
        SandboxLevel::Full => Some(
            "needs Linux 5.14 or later with user namespaces. On Ubuntu 24.04, an AppArmor profile with `userns,` for the \
             grader's file allows them. In Docker, --security-opt seccomp=unconfined --security-opt systempaths=unconfined \
             --security-opt apparmor=unconfined does.",
        ),
        SandboxLevel::Basic => Some(
            "needs Linux 5.13 or later, with landlock in the kernel's lsm= list, and Docker 23 or later if in Docker.",
        ),
        SandboxLevel::Off => None,
    }
}
