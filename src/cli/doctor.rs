use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use colored::Color;

use super::console::{Console, print};
use super::signals;
use super::status::Status;
use crate::config::{Config, Settings};
use crate::model::{Language, SandboxLevel};
use crate::report::{Cell, Table};
use crate::sandbox::{Limits, Session, landlock_version, low_ulimits, ulimits_in_words};
use crate::workspace::{Event, Listener, new_builder, read_config};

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
        let mut fixes = Vec::new();
        let session = show_sandboxes(console, &mut fixes)?;
        if session.lacks_supervisor() {
            console.notify(Event::NoSupervisor);
        }
        let usual = Settings::default().resolve();
        let low =
            low_ulimits(&Limits::new(usual.time, usual.memory_bytes, usual.output_bytes), None);
        fixes.extend((!low.is_empty()).then(|| format!("limits: {}.", ulimits_in_words(&low))));
        fixes.extend(show_languages(&config, &session, console)?);
        if !fixes.is_empty() {
            let heading = console.stdout_style.bold("To get the rest");
            print(format!("\n{heading}\n{}\n", fixes.join("\n")))?;
        }
        Ok(Status::Success)
    }
}

/// Returns a session at the strongest level that works.
fn show_sandboxes(console: &Console, fixes: &mut Vec<String>) -> Result<Session> {
    let (mut table, mut strongest) = (Table::new(["Sandbox", "State", ""]), None);
    for level in SandboxLevel::STRONGEST_FIRST {
        let (state, details) = match Session::start(level, console.cancel.clone()) {
            Ok(session) => {
                let used = if strongest.is_none() { "; this is the one used" } else { "" };
                strongest.get_or_insert(session);
                (Cell::colored("works", Color::Green), mechanisms(level) + used)
            }
            Err(reason) => {
                fixes.extend(fix(level).map(|fix| format!("{level}: {fix}")));
                (Cell::colored("fails", Color::Red), reason.to_string())
            }
        };
        table.push([level.to_string().into(), state, details.into()]);
    }
    print(table.render(console.stdout_style))?;
    strongest.context("no program can be started here")
}

/// Returns a fix for each language that does not work.
fn show_languages(config: &Config, session: &Session, console: &Console) -> Result<Vec<String>> {
    let builder = new_builder(config, session.level(), Vec::new())?;
    let mut worker = session.worker();
    let (mut table, mut fixes) = (Table::new(["Language", "State", "Version"]), Vec::new());
    // The others, such as `executable`, are not languages that a student would choose.
    let is_listed =
        |it: &&Arc<Language>| !it.extensions.is_empty() || !it.markers.is_empty() || it.is_optional;
    for language in config.languages.iter().filter(is_listed) {
        let version = builder.version(language);
        let (state, cause) = match &version {
            Ok(_) if language.hello.is_empty() => (Cell::from("not tried"), None),
            Ok(_) => match builder.check_health(&mut worker, language) {
                Ok(()) => (Cell::colored("works", Color::Green), None),
                Err(cause) => (Cell::colored("fails", Color::Red), Some(cause)),
            },
            Err(cause) => (Cell::colored("missing", Color::Yellow), Some(cause.to_string())),
        };
        fixes.extend(cause.map(|cause| format!("{}: {cause}", language.id)));
        console.cancel.check()?;
        table.push([(&language.id).into(), state, version.unwrap_or_default().into()]);
    }
    print(format!("\n{}", table.render(console.stdout_style)))?;
    Ok(fixes)
}

fn mechanisms(level: SandboxLevel) -> String {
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
