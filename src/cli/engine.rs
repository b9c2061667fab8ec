//! Sets up the sandbox, the builder and the handling of Ctrl-C for a command that runs programs.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::Status;
use super::console::Console;
use super::workspace::Workspace;
use crate::build::{BuildCache, Builder, SandboxPolicy};
use crate::config::{Config, SandboxChoice};
use crate::judge::Judge;
use crate::model::{Program, SandboxLevel};
use crate::sandbox::{RunError, Runner, Session};
use crate::suite::Problem;
use crate::util::{CancelToken, Interrupted, files};

/// Whose programs are about to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// The user's own command, which is never confined.
    OwnCommand,
    /// Confined where possible, with a warning where not.
    OneProgram,
    /// Never unconfined, unless the user says so.
    Strangers,
}

pub struct Engine<'a> {
    session: Session,
    pub builder: Builder,
    checker_programs: HashMap<PathBuf, Program>,
    jobs: usize,
    console: &'a Console,
}

impl<'a> Engine<'a> {
    /// `private` holds paths to keep from programs besides the suite's own, such as submissions.
    pub fn start(
        workspace: &Workspace<'_>,
        problems: &[Problem],
        private: &[PathBuf],
        trust: Trust,
        console: &'a Console,
    ) -> Result<Self> {
        let session = open_session(workspace.judge_flags.sandbox, trust, console)?;
        let most_memory = most_memory(problems);
        if let Some(ceiling) =
            crate::sandbox::stack_ceiling().filter(|&ceiling| ceiling < most_memory)
        {
            console.warn(&format!(
                "this shell's hard limit holds the stack to {}, so a correct program that recurses deeply will crash; use a shell without `ulimit -s`",
                crate::util::text::size(ceiling)
            ));
        }
        let linked = problems.iter().flat_map(|problem| &problem.linked);
        let secrets = workspace.secrets.iter().chain(linked).chain(private);
        let builder = builder(&workspace.config, secrets.cloned().collect())?;
        let mut checker_programs = HashMap::new();
        for path in problems.iter().flat_map(|problem| problem.info.checker_programs()) {
            checker_programs.insert(path.clone(), workspace.referee(path)?);
        }
        Ok(Self { session, builder, checker_programs, jobs: workspace.judge_flags.jobs(), console })
    }

    /// Does some judging under a progress bar. `work` returns `None` if it was interrupted.
    pub fn judge<T>(
        &self,
        what: &'static str,
        cases: usize,
        work: impl FnOnce(&Judge<'_>) -> Option<T>,
    ) -> Result<T> {
        let bar = self.console.progress(what, cases);
        let on_case_done = || bar.inc(1);
        let judge = Judge {
            session: &self.session,
            builder: &self.builder,
            checker_programs: &self.checker_programs,
            jobs: self.jobs,
            on_case_done: &on_case_done,
        };
        Ok(work(&judge).ok_or(Interrupted)?)
    }
}

/// A temporary folder that a helper owns, so that it goes even if the grader is killed.
pub struct TempFolder {
    pub path: PathBuf,
    _owner: Runner,
}

impl TempFolder {
    pub fn new() -> Result<Self, RunError> {
        let mut owner = Runner::new(SandboxLevel::Off);
        Ok(Self { path: owner.fresh_folder()?, _owner: owner })
    }
}

pub fn most_memory(problems: &[Problem]) -> u64 {
    let cases = problems.iter().flat_map(|problem| &problem.cases);
    cases.map(|case| case.settings.memory_bytes).max().unwrap_or(0)
}

pub fn case_count(problems: &[Problem]) -> usize {
    problems.iter().map(|problem| problem.cases.len()).sum()
}

pub fn builder(config: &Config, mut hidden: Vec<PathBuf>) -> Result<Builder> {
    let cache = BuildCache::open(&config.cache_choices())?;
    hidden.extend([cache.root().to_owned(), std::env::temp_dir()]);
    hidden
        .extend(config.path().into_iter().flat_map(|file| [file.to_owned(), config.root.clone()]));
    // The grader holds the built-in solvers, and so does any other copy of it.
    hidden.extend(std::env::current_exe());
    let folders = [files::user_path(), crate::sandbox::SYSTEM_PATH.into()];
    hidden.extend(
        folders
            .iter()
            .flat_map(std::env::split_paths)
            .map(|folder| folder.join("grader"))
            .filter(|copy| copy.is_file()),
    );
    let policy = SandboxPolicy {
        readable: config.readable.clone(),
        hidden: hidden.iter().map(|path| files::resolve(path)).collect(),
        scratch_bytes: config.sandbox.scratch.0,
        tasks: config.sandbox.processes.get(),
    };
    Ok(Builder::new(config, cache, policy))
}

/// The first Ctrl-C stops the work in good order. A second leaves the clearing up to the helpers.
pub fn watch_for_interrupts() -> Result<CancelToken> {
    let interrupted = CancelToken::default();
    for signal in stop_signals() {
        signal_hook::flag::register_conditional_shutdown(
            signal,
            Status::Interrupted as i32,
            interrupted.flag(),
        )?;
    }
    note_interrupts(interrupted)
}

/// For work that nobody else would clear up, so that no number of signals may cut it short.
pub fn note_interrupts(interrupted: CancelToken) -> Result<CancelToken> {
    for signal in stop_signals() {
        signal_hook::flag::register(signal, interrupted.flag())?;
    }
    Ok(interrupted)
}

fn stop_signals() -> impl Iterator<Item = i32> {
    let hangup = Some(SIGHUP).filter(|_| !crate::sandbox::is_signal_ignored(SIGHUP));
    [SIGINT, SIGTERM].into_iter().chain(hangup)
}

fn open_session(choice: SandboxChoice, trust: Trust, console: &Console) -> Result<Session> {
    let interrupted = watch_for_interrupts()?;
    let start = |level| Session::start(level, interrupted.clone());
    let named = match (choice, trust) {
        (SandboxChoice::Off, _) | (SandboxChoice::Auto, Trust::OwnCommand) => {
            return Ok(start(SandboxLevel::Off)?);
        }
        (_, Trust::OwnCommand) => {
            bail!(
                "a command after -- is your own and is never confined; drop --sandbox, or give the program's file or folder"
            )
        }
        (SandboxChoice::Full, _) => Some(SandboxLevel::Full),
        (SandboxChoice::Basic, _) => Some(SandboxLevel::Basic),
        (SandboxChoice::Auto, _) => None,
    };
    if let Some(level) = named {
        return start(level).with_context(|| {
            format!("the {level} sandbox does not work here (`grader doctor` says more)")
        });
    }
    let not_full = match start(SandboxLevel::Full) {
        Ok(session) => return Ok(session),
        Err(reason) => reason,
    };
    let not_basic = match start(SandboxLevel::Basic) {
        Ok(session) => {
            console.note(&format!(
                "using the basic sandbox, in which programs have no /tmp or /dev/shm, since the full one does not work here: {not_full}"
            ));
            return Ok(session);
        }
        Err(reason) => reason,
    };
    // If not even this level starts, the cause is not the sandbox.
    let unconfined = start(SandboxLevel::Off)?;
    let reasons = format!("no sandbox works here (full: {not_full}; basic: {not_basic})");
    if trust == Trust::Strangers {
        bail!(
            "{reasons}. Submissions could read the answers and change your files. See `grader doctor`, or accept that with --sandbox off"
        );
    }
    console.warn(&format!("{reasons}, so the program runs unconfined"));
    Ok(unconfined)
}
