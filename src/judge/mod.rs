//! Runs programs over cases in parallel, and gives each run its verdict.

mod cache;
mod check;
mod checker;
mod dialogue;
mod folder;
mod interaction;
mod outcome;
mod pool;
mod programs;
mod protocol;
mod run;
mod sandbox_hints;
mod spec;
mod verdict;

use std::collections::HashMap;
use std::path::PathBuf;

pub use self::cache::{CachedOutcomes, OutcomeCache};
pub use self::check::{CheckOutcomes, check_file};
pub use self::folder::{files_below, open_or_empty};
pub use self::outcome::RunResult;
pub use self::programs::{BuildResult, BuiltPrograms, NotBuilt};
pub use self::run::CapturedOutput;
pub use self::spec::{CaseFile, RunSpec};
use crate::build::{Builder, Runnable};
use crate::model::{Entry, Program, Verdict};
use crate::sandbox::{Session, Worker};
use crate::suite::{Checker, Problem};
use crate::util::{Interrupted, IsCancelled, text};

pub struct Judge<'a> {
    pub session: &'a Session,
    pub builder: &'a Builder,
    /// The problems' checkers and interactors, by the paths that the suite names.
    pub checker_programs: &'a HashMap<PathBuf, Program>,
    pub threads: usize,
    /// Called from the workers as each case ends.
    pub on_case_done: &'a (dyn Fn() + Sync),
}

impl Judge<'_> {
    /// Builds a program, with the problem's checker and interactor.
    pub fn build(&self, worker: &mut Worker<'_>, entry: &Entry, problem: &Problem) -> BuildResult {
        Ok(BuiltPrograms {
            runnable: programs::build_entry(self.builder, worker, entry, problem)?,
            checker: self.build_checker(worker, &problem.checker, "checker")?,
            interactor: self.build_checker(worker, &problem.info.interactor, "interactor")?,
        })
    }

    /// Builds a program whose output is to become the expected one, without the checker. An
    /// interactive problem has no expected output, so its interactor is built as usual.
    pub fn build_for_output(
        &self,
        worker: &mut Worker<'_>,
        entry: &Entry,
        problem: &Problem,
    ) -> BuildResult {
        if problem.info.interactor.is_some() {
            return self.build(worker, entry, problem);
        }
        let runnable = programs::build_entry(self.builder, worker, entry, problem)?;
        Ok(BuiltPrograms { runnable, checker: None, interactor: None })
    }

    pub fn build_checker(
        &self,
        worker: &mut Worker<'_>,
        checker: &Option<Checker>,
        role: &str,
    ) -> Result<Option<(Checker, Runnable)>, NotBuilt> {
        let Some(checker) = checker else { return Ok(None) };
        let program = &self.checker_programs[&checker.program];
        match self.builder.build(worker, program, &[role, "check", "validator"]) {
            Ok(built) => Ok(Some((checker.clone(), built))),
            Err(failure) => {
                let path = text::path(&checker.program);
                let cause = format!("The {role} {path} cannot be built\n{failure}");
                Err(NotBuilt::new(Verdict::Error, cause))
            }
        }
    }

    /// Runs one case. It stops early on Ctrl-C, or once `is_unwanted` says so.
    pub fn run(
        &self,
        worker: &mut Worker<'_>,
        spec: &RunSpec<'_>,
        is_unwanted: IsCancelled<'_>,
    ) -> RunResult {
        let is_cancelled = || self.session.is_interrupted() || is_unwanted();
        outcome::run_and_judge(worker, self.builder, spec, &is_cancelled).unwrap_or_else(|error| {
            RunResult::error(text::visible(format!("The case could not be run: {error}")))
        })
    }

    /// Prepares each job once, and then runs its cases on any worker. The results are in the order
    /// of the jobs and cases, whichever ran first.
    pub fn distribute<P: Send + Sync, O: Send + Sync>(
        &self,
        case_counts: &[usize],
        prepare: impl Fn(&mut Worker<'_>, usize) -> P + Sync,
        run_case: impl Fn(&mut Worker<'_>, usize, &P, usize) -> O + Sync,
    ) -> Result<Vec<(P, Vec<O>)>, Interrupted> {
        let run_and_count = |worker: &mut Worker<'_>, job, prepared: &P, case| {
            let outcome = run_case(worker, job, prepared, case);
            (self.on_case_done)();
            outcome
        };
        pool::distribute(self.session, self.threads, case_counts, prepare, run_and_count)
    }
}
