//! Sets up the sandbox and the builder for a command that runs programs.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::events::{Event, Listener, NoSandbox, Stage};
use super::hidden::hidden_paths;
use super::open::{Workspace, max_memory_limit};
use crate::build::{BuildCache, Builder, SandboxPolicy};
use crate::config::{Config, SandboxChoice};
use crate::judge::{Judge, OutputOptions, Setups};
use crate::model::{Program, SandboxLevel, Submission};
use crate::sandbox::{Limits, RunError, RunPolicy, Runner, Session, low_ulimits, ulimits_in_words};
use crate::suite::Problem;

pub struct Engine<'a> {
    session: Session,
    pub builder: Builder,
    checker_programs: HashMap<PathBuf, Program>,
    setups: Setups,
    pub output_options: OutputOptions,
    jobs: usize,
    listener: &'a dyn Listener,
}

impl<'a> Engine<'a> {
    /// `private` holds paths to keep from programs besides the suite's own, such as submissions.
    pub fn start(
        workspace: &Workspace<'a>,
        problems: &[Problem],
        private: &[PathBuf],
        trust: Trust,
    ) -> Result<Self> {
        Self::start_for(workspace.listener, workspace, problems, private, trust)
    }

    pub(super) fn start_for(
        listener: &'a dyn Listener,
        workspace: &Workspace<'_>,
        problems: &[Problem],
        private: &[PathBuf],
        trust: Trust,
    ) -> Result<Self> {
        let request = workspace.request;
        warn_of_ulimits(&workspace.config, problems, listener);
        let session = start_session(request.sandbox, trust, listener)?;
        if session.lacks_supervisor() {
            listener.notify(Event::NoSupervisor);
        }
        let linked = problems.iter().flat_map(|problem| &problem.linked);
        let secrets = workspace.secrets.iter().chain(linked).chain(private).cloned().collect();
        let builder = new_builder(&workspace.config, session.level(), secrets)?;
        let mut checker_programs = HashMap::new();
        for path in problems.iter().flat_map(|problem| problem.info.checker_programs()) {
            checker_programs.insert(path.clone(), workspace.setter_program(path)?);
        }
        let setups = Setups::new(workspace.config.root.clone(), listener.cancel_token().clone());
        let (output_options, jobs) = (OutputOptions::default(), request.jobs());
        Ok(Self { session, builder, checker_programs, setups, output_options, jobs, listener })
    }

    /// Runs the `setup` lines for a command now, so that none rebuilds what a case is running.
    pub fn set_up(&self, problems: &[Problem], submission: &Submission) {
        let on_start =
            |line: &str| self.listener.notify(Event::Note(&format!("setup: {}", line.trim())));
        for (problem, _) in
            problems.iter().zip(&submission.entries).filter(|(_, it)| it.is_command())
        {
            // A failure is kept, and reported with the problem.
            let _ = self.setups.run(&problem.info, on_start);
        }
    }

    /// Does one stage of the work, which runs about this many cases, and reports its progress.
    pub fn run_stage<T>(
        &self,
        stage: Stage,
        cases: usize,
        work: impl FnOnce(&Judge<'_>) -> T,
    ) -> T {
        self.listener.notify(Event::StageStarted { stage, cases });
        let outcome = work(&Judge {
            session: &self.session,
            builder: &self.builder,
            checker_programs: &self.checker_programs,
            setups: &self.setups,
            output_options: self.output_options,
            threads: self.jobs,
            on_case_done: &|| self.listener.notify(Event::CaseDone),
        });
        self.listener.notify(Event::StageEnded);
        outcome
    }
}

/// Comes before any other step, since a low limit can stop the grader's own work too.
fn warn_of_ulimits(config: &Config, problems: &[Problem], listener: &dyn Listener) {
    let settings = || problems.iter().flat_map(|problem| &problem.cases).map(|case| &case.settings);
    let time = settings().map(|one| one.time).max().unwrap_or_default();
    let output_bytes = settings().map(|one| one.output_bytes).max().unwrap_or_default();
    let (scratch_bytes, tasks) = (config.sandbox.scratch.0, config.sandbox.processes.get());
    let limits = Limits::new(time, max_memory_limit(problems), output_bytes);
    let policy = RunPolicy { scratch_bytes, tasks, ..RunPolicy::default() };
    let low = low_ulimits(&limits, Some(&policy));
    if !low.is_empty() {
        listener.notify(Event::Warning(&ulimits_in_words(&low)));
    }
}

pub fn new_builder(config: &Config, level: SandboxLevel, secrets: Vec<PathBuf>) -> Result<Builder> {
    let cache = BuildCache::open(config)?;
    let policy = SandboxPolicy {
        level,
        readable: config.readable.clone(),
        hidden: hidden_paths(config, [secrets, vec![cache.root().to_owned()]].concat())?,
        scratch_bytes: config.sandbox.scratch.0,
        tasks: config.sandbox.processes.get(),
    };
    Ok(Builder::new(config, cache, policy))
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

/// Whose programs are about to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// The user's own command, which is never confined.
    OwnCommand,
    /// Confined where possible, with a warning where not.
    OneProgram,
    /// Never unconfined, unless the user says so.
    Students,
}

impl Trust {
    pub fn in_programs_of(submission: &Submission) -> Self {
        if submission.is_command() { Self::OwnCommand } else { Self::OneProgram }
    }
}

fn start_session(choice: SandboxChoice, trust: Trust, listener: &dyn Listener) -> Result<Session> {
    listener.notify(Event::SandboxStarting);
    let start = |level| Session::start(level, listener.cancel_token().clone());
    let failed =
        |level| format!("the {level} sandbox does not work here (`grader doctor` says more)");
    let start_named = |level| start(level).with_context(|| failed(level));
    match (choice, trust) {
        (SandboxChoice::Off, _) | (SandboxChoice::Auto, Trust::OwnCommand) => {
            return Ok(start(SandboxLevel::Off)?);
        }
        (_, Trust::OwnCommand) => bail!(
            "a command after -- is your own and is never confined; drop --sandbox, or give the program's file or folder"
        ),
        (SandboxChoice::Full, _) => return start_named(SandboxLevel::Full),
        (SandboxChoice::Basic, _) => return start_named(SandboxLevel::Basic),
        (SandboxChoice::Auto, _) => {}
    }
    let full = match start(SandboxLevel::Full) {
        Ok(session) => return Ok(session),
        Err(reason) => reason,
    };
    let no_sandbox = match start(SandboxLevel::Basic) {
        Ok(session) => {
            listener.notify(Event::BasicSandbox { why_not_full: &full });
            return Ok(session);
        }
        Err(basic) => NoSandbox { full, basic },
    };
    // If not even this level starts, the cause is not the sandbox.
    let unconfined = start(SandboxLevel::Off)?;
    ensure!(
        trust != Trust::Students,
        "{no_sandbox}. Submissions could read the answers and change your files. See `grader doctor`, or accept that with --sandbox off"
    );
    listener.notify(Event::Unconfined(&no_sandbox));
    Ok(unconfined)
}
