//! Runs programs over cases in parallel, and gives each run its verdict.

mod cache;
mod check;
mod checker;
mod command;
mod dialogue;
mod folder;
mod interaction;
mod outcome;
mod output;
mod pool;
mod programs;
mod protocol;
mod run;
mod sandbox_hints;
mod setup;
mod shell;
mod spec;
mod verdict;

use std::collections::HashMap;
use std::path::PathBuf;

pub use self::cache::{CachedOutcomes, OutcomeCache};
pub use self::check::{CheckOutcomes, check_file};
pub use self::folder::{files_below, open_or_empty};
pub use self::outcome::{Ending, RunResult};
pub use self::output::{CapturedOutput, JudgedBy, OutputKind, OutputOptions};
pub use self::programs::{BuildResult, BuiltPrograms, NotBuilt};
pub use self::setup::Setups;
pub use self::spec::RunSpec;
use crate::build::{Builder, Runnable};
pub use crate::compare::DiffDetail;
use crate::model::{Entry, Outcome, Program, Verdict};
use crate::sandbox::{Session, Worker};
use crate::suite::{Checker, Problem};
use crate::util::{Interrupted, IsCancelled, text};

pub struct Judge<'a> {
    pub session: &'a Session,
    pub builder: &'a Builder,
    /// The problems' checkers and interactors, by the paths that the suite names.
    pub checker_programs: &'a HashMap<PathBuf, Program>,
    pub setups: &'a Setups,
    pub output_options: OutputOptions,
    pub threads: usize,
    /// Called from the workers as each case ends.
    pub on_case_done: &'a (dyn Fn() + Sync),
}

impl Judge<'_> {
    /// Builds a program, with the problem's checker and interactor.
    pub fn build(&self, worker: &mut Worker<'_>, entry: &Entry, problem: &Problem) -> BuildResult {
        Ok(BuiltPrograms {
            runnable: self.build_entry(worker, entry, problem)?,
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
        let runnable = self.build_entry(worker, entry, problem)?;
        Ok(BuiltPrograms { runnable, checker: None, interactor: None })
    }

    fn build_entry(
        &self,
        worker: &mut Worker<'_>,
        entry: &Entry,
        problem: &Problem,
    ) -> Result<Runnable, NotBuilt> {
        if entry.is_command() {
            self.setups.run(&problem.info, |_| ())?;
        }
        programs::build_entry(self.builder, worker, entry, problem)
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

    /// Runs one case, with its retries. It stops early on Ctrl-C, or once `is_unwanted` says so.
    pub fn run(
        &self,
        worker: &mut Worker<'_>,
        spec: &RunSpec<'_>,
        is_unwanted: IsCancelled<'_>,
    ) -> RunResult {
        let is_cancelled = || self.session.is_interrupted() || is_unwanted();
        let mut earlier_failures = Vec::new();
        loop {
            let result = outcome::run_and_judge(
                worker,
                self.builder,
                spec,
                self.output_options,
                &is_cancelled,
            );
            let mut result = result.unwrap_or_else(|error| {
                RunResult::error(text::visible(format!("The case could not be run: {error}")))
            });
            let Outcome { verdict, failure, .. } = result.outcomes.decisive();
            let has_a_try_left = earlier_failures.len() < spec.retries.unwrap_or(0);
            match failure.as_ref().filter(|_| has_a_try_left && *verdict != Verdict::Error) {
                Some(failure) => earlier_failures.push(failure.cause.clone()),
                None => {
                    let outcomes = result.outcomes.0.iter_mut();
                    outcomes.for_each(|(_, outcome)| {
                        outcome.earlier_failures.clone_from(&earlier_failures)
                    });
                    return result;
                }
            }
        }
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
