//! Runs programs over cases in parallel, and gives each run its verdict.

mod cache;
mod check;
mod checker;
mod command;
mod diagnosis;
mod dialogue;
mod folder;
mod frames;
mod instrumented;
mod interaction;
mod not_built;
mod other_settings;
mod outcome;
mod output;
mod pool;
mod programs;
mod protocol;
mod rules;
mod run;
mod sandbox_hints;
mod setup;
mod shell;
mod source_code;
mod source_hints;
mod spec;
mod staff_command;
mod test_listing;
mod typing;
mod unit_tests;
mod verdict;

use std::collections::HashMap;
use std::path::PathBuf;

pub use self::cache::{CachedOutcomes, OutcomeCache};
pub use self::check::{CheckOutcomes, check_file};
pub use self::diagnosis::Diagnoser;
pub use self::folder::{files_below, open_or_empty};
pub use self::not_built::NotBuilt;
pub use self::outcome::{Ending, RunResult};
pub use self::output::{CapturedOutput, JudgedBy, OutputKind, OutputOptions};
use self::programs::Build;
pub use self::programs::{BuildResult, BuiltPrograms};
pub use self::rules::RuleOutcome;
pub use self::setup::Setups;
use self::spec::Check;
pub use self::spec::{Given, RunSpec};
use self::unit_tests::TestRun;
use crate::build::{Builder, Runnable};
pub use crate::compare::DiffDetail;
use crate::model::{Entry, Outcome, Program, Verdict};
use crate::sandbox::{Session, Worker};
use crate::suite::{Case, Checker, ListedTest, Problem, ProblemInfo};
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
        let programs = BuiltPrograms::new(self.build_entry(worker, entry, problem)?);
        Ok(BuiltPrograms {
            checker: self.build_checker(worker, &problem.checker, "checker")?,
            interactor: self.build_checker(worker, &problem.info.interactor, "interactor")?,
            ..programs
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
        self.build_entry(worker, entry, problem).map(BuiltPrograms::new)
    }

    fn build_entry(
        &self,
        worker: &mut Worker<'_>,
        entry: &Entry,
        problem: &Problem,
    ) -> Result<Vec<Build>, NotBuilt> {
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
            let result = match (&spec.check, spec.given.test) {
                (Check::NotBuilt(outcome), _) => return RunResult::of(outcome.clone()),
                (_, Some(test)) => {
                    TestRun::new(spec, test, &is_cancelled).alone(worker).map(RunResult::of)
                }
                (_, None) => outcome::run_and_judge(
                    worker,
                    self.builder,
                    spec,
                    self.output_options,
                    &is_cancelled,
                ),
            };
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

    /// Runs these cases' unit tests in one process for each build, for [`Self::run_case`] to use. A
    /// test that this does not settle will run by itself.
    pub fn run_tests_ahead(
        &self,
        worker: &mut Worker<'_>,
        programs: &BuiltPrograms,
        cases: &[&Case],
    ) {
        let is_cancelled = || self.session.is_interrupted();
        for build in programs.builds.iter().filter(|it| it.kind.has_tests && it.runnable.is_ok()) {
            let own = cases.iter().filter(|case| std::ptr::eq(programs.build_for(case), build));
            let specs = Vec::from_iter(own.map(|case| programs.spec(case)));
            programs.tests_ahead.lock().extend(unit_tests::run_together(
                worker,
                specs,
                &is_cancelled,
            ));
        }
    }

    /// [`Self::build`], and then [`Self::run_tests_ahead`] for every test.
    pub fn build_and_run_tests(
        &self,
        worker: &mut Worker<'_>,
        entry: &Entry,
        problem: &Problem,
    ) -> BuildResult {
        let tests = Vec::from_iter(problem.cases.iter().filter(|case| case.options.test.is_some()));
        self.build(worker, entry, problem)
            .inspect(|built| self.run_tests_ahead(worker, built, &tests))
    }

    /// Runs a reference's unit tests, to see which there are. `like` has the problem's settings.
    pub fn list_tests(
        &self,
        worker: &mut Worker<'_>,
        reference: &Entry,
        problem: &ProblemInfo,
        like: &Case,
    ) -> Result<Vec<ListedTest>, NotBuilt> {
        test_listing::list(self.builder, worker, reference, problem, like)
    }

    /// What the problem's rules make of a program. `verdicts` has one for each of its cases.
    pub fn check_rules(
        &self,
        worker: &mut Worker<'_>,
        programs: &BuiltPrograms,
        problem: &Problem,
        verdicts: &[Verdict],
        cache: Option<&OutcomeCache>,
    ) -> RuleOutcome {
        rules::RuleCheck { builder: self.builder, programs, problem, verdicts, cache }.run(worker)
    }

    /// Like [`Self::run`], but it uses [`Self::run_tests_ahead`], and a failure also names
    /// the settings under which the case would pass.
    pub fn run_case(
        &self,
        worker: &mut Worker<'_>,
        programs: &BuiltPrograms,
        case: &Case,
        is_unwanted: IsCancelled<'_>,
    ) -> RunResult {
        let spec = programs.spec(case);
        let is_final = |outcome: &Outcome| outcome.verdict == Verdict::Ac || spec.retries.is_none();
        if let Some(outcome) = programs.tests_ahead.lock().remove(&case.name).filter(is_final) {
            return RunResult::of(outcome);
        }
        let mut result = self.run(worker, &spec, is_unwanted);
        // A command's output is meant to stay as it is, and a second run may have effects.
        if !spec.program.is_command() {
            other_settings::note_other_settings(&spec, &mut result, |typing| {
                let mut other = programs.spec(case);
                (other.given.typing, other.retries) = (Some(typing), None);
                self.run(worker, &other, is_unwanted).outcome().verdict == Verdict::Ac
            });
        }
        result
    }

    /// Does this many jobs, which count as no cases, on the workers.
    pub fn for_each<O: Send + Sync>(
        &self,
        count: usize,
        work: impl Fn(&mut Worker<'_>, usize) -> O + Sync,
    ) -> Result<Vec<O>, Interrupted> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let work = |worker: &mut Worker<'_>, _, (): &(), job| work(worker, job);
        Ok(pool::distribute(self.session, self.threads, &[count], |_, _| (), work)?.remove(0).1)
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
