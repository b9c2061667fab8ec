//! Sets up the sandbox and the builder for a command that runs programs.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::events::{Event, Listener, Stage};
use super::hidden::hidden_paths;
use super::open::{Workspace, most_memory};
use super::sandbox_choice::{Trust, start_session};
use crate::build::{BuildCache, Builder, SandboxPolicy};
use crate::config::Config;
use crate::judge::Judge;
use crate::model::{Program, SandboxLevel};
use crate::sandbox::{RunError, Runner, Session, stack_ceiling};
use crate::suite::Problem;

pub struct Engine<'a> {
    session: Session,
    pub builder: Builder,
    checker_programs: HashMap<PathBuf, Program>,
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
        let Workspace { request, listener, .. } = *workspace;
        let session = start_session(request.sandbox, trust, listener)?;
        if let Some(ceiling) = stack_ceiling().filter(|&ceiling| ceiling < most_memory(problems)) {
            listener.notify(Event::SmallStack(ceiling));
        }
        let linked = problems.iter().flat_map(|problem| &problem.linked);
        let secrets = workspace.secrets.iter().chain(linked).chain(private).cloned().collect();
        let builder = new_builder(&workspace.config, session.level(), secrets)?;
        let mut checker_programs = HashMap::new();
        for path in problems.iter().flat_map(|problem| problem.info.checker_programs()) {
            checker_programs.insert(path.clone(), workspace.setter_program(path)?);
        }
        Ok(Self { session, builder, checker_programs, jobs: request.jobs(), listener })
    }

    /// Does one stage of the work, which runs about this many cases, and reports its progress.
    pub fn judge<T>(&self, stage: Stage, cases: usize, work: impl FnOnce(&Judge<'_>) -> T) -> T {
        self.listener.notify(Event::StageStarted { stage, cases });
        let outcome = work(&Judge {
            session: &self.session,
            builder: &self.builder,
            checker_programs: &self.checker_programs,
            jobs: self.jobs,
            on_case_done: &|| self.listener.notify(Event::CaseDone),
        });
        self.listener.notify(Event::StageEnded);
        outcome
    }
}

pub fn new_builder(config: &Config, level: SandboxLevel, secrets: Vec<PathBuf>) -> Result<Builder> {
    let cache = BuildCache::open(&config.cache_choices())?;
    let policy = SandboxPolicy {
        level,
        readable: config.readable.clone(),
        hidden: hidden_paths(config, cache.root(), secrets)?,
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
