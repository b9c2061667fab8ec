//! Tries inputs on the reference and the program, several at once, with results in a fixed order.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::shortcuts::InProcessBuiltins;
use crate::authoring::error::{AuthoringError, AuthoringResult};
use crate::authoring::parallel::map_until;
use crate::authoring::temp_case::{TempCase, bytes_of, main_output};
use crate::authoring::tools::{GeneratorCall, Tool, Toolkit, Validators};
use crate::judge::{BuiltPrograms, Judge};
use crate::model::{Entry, Outcome, Verdict};
use crate::reference::Builtin;
use crate::sandbox::Worker;
use crate::suite::{Case, Problem};
use crate::util::IsCancelled;

const REFERENCE_RUNS: usize = 3;
const REFERENCE_HINT: &str = "It was judged against its own earlier output, so it varies between runs, or the checker is wrong.";

pub struct StressSetup {
    /// Has one case, whose limits and comparison hold for every input.
    pub problem: Problem,
    pub toolkit: Toolkit,
    /// `None` if a stored command is tried by itself.
    pub reference: Option<Entry>,
    pub program: Entry,
}

pub struct FailingInput {
    pub input: Vec<u8>,
    /// The reference's output, unless the problem is interactive.
    pub expected: Option<Vec<u8>>,
    pub outcome: Outcome,
}

/// The result of trying one input.
pub enum Trial {
    Passed,
    Failed(Box<FailingInput>),
    Invalid(String),
    ReferenceFailed(Outcome),
    Broken(AuthoringError),
    /// Ctrl-C or the deadline ended it.
    Stopped,
}

impl Trial {
    fn of(outcome: Outcome, input: &[u8], expected: Option<Vec<u8>>) -> Self {
        let unjudged = || "the program could not be judged".to_owned();
        match outcome.verdict {
            Verdict::Ac => Self::Passed,
            Verdict::Skipped => Self::Stopped,
            Verdict::Error => Self::Broken(AuthoringError::new(unjudged(), outcome.failure)),
            _ => Self::Failed(Box::new(FailingInput { input: input.to_vec(), expected, outcome })),
        }
    }

    /// For an input that ought to be good, so that only the program may fail on it.
    pub fn into_failure(self, origin: &str, input: &[u8]) -> AuthoringResult<Option<FailingInput>> {
        Err(match self {
            Self::Passed | Self::Stopped => return Ok(None),
            Self::Failed(failure) => return Ok(Some(*failure)),
            Self::Invalid(reason) => AuthoringError::invalid_input(origin, &reason, input),
            Self::ReferenceFailed(outcome) => AuthoringError::reference_failed(origin, outcome),
            Self::Broken(error) => {
                AuthoringError { cause: format!("{} (on {origin})", error.cause), ..error }
            }
        })
    }
}

#[derive(Clone, Copy)]
pub struct TrialOptions {
    /// Otherwise an input is validated only if the program does not pass it, which saves a run.
    pub validates_first: bool,
    /// The program's time limit.
    pub time: Duration,
    pub deadline: Option<Instant>,
}

/// What one thread works with. Each program has its own worker, whose sandbox stays set up for it.
struct ThreadState<'a> {
    generator: Worker<'a>,
    validator: Worker<'a>,
    reference: Worker<'a>,
    program: Worker<'a>,
    temp: TempCase,
}

/// What the threads share.
struct StressPrograms<'a> {
    judge: &'a Judge<'a>,
    template: &'a Case,
    generator: Option<Tool>,
    validators: Validators,
    reference: Option<BuiltPrograms>,
    reference_with_checker: Option<BuiltPrograms>,
    program: BuiltPrograms,
    shortcuts: InProcessBuiltins,
    validating: MeanDuration,
    comparing: MeanDuration,
}

pub struct StressRunner<'a> {
    programs: StressPrograms<'a>,
    threads: Vec<ThreadState<'a>>,
    pub can_validate: bool,
}

impl<'a> StressRunner<'a> {
    pub fn build(
        judge: &'a Judge<'a>,
        setup: &'a StressSetup,
        scratch: &Path,
    ) -> AuthoringResult<Self> {
        let StressSetup { problem, toolkit, reference, program } = setup;
        let mut threads = Vec::new();
        for _ in 0..judge.threads {
            let [program, reference, validator, generator] =
                [(); _].map(|()| judge.session.worker());
            let temp = TempCase::new(scratch)?;
            threads.push(ThreadState { generator, validator, reference, program, temp });
        }
        let (worker, not_built) = (&mut threads[0].program, AuthoringError::not_built);
        let has_generator = toolkit.generator.is_some();
        let program = judge.build(worker, program, problem).map_err(not_built("program"))?;
        let unchecked =
            reference.as_ref().map(|it| judge.build_for_output(worker, it, problem)).transpose();
        let checked = reference.as_ref().map(|it| judge.build(worker, it, problem)).transpose();
        let programs = StressPrograms {
            judge,
            template: &problem.cases[0],
            program,
            reference: unchecked.map_err(not_built("reference"))?,
            reference_with_checker: checked.map_err(not_built("reference"))?,
            generator: has_generator.then(|| toolkit.build_generator(judge, worker)).transpose()?,
            validators: Validators::build(judge, worker, toolkit)?,
            shortcuts: InProcessBuiltins::new(problem, toolkit, reference.as_ref()),
            validating: MeanDuration::default(),
            comparing: MeanDuration::default(),
        };
        Ok(Self { programs, threads, can_validate: !toolkit.validators.is_empty() })
    }

    pub fn builtin(&self) -> Option<&'static Builtin> {
        self.programs.shortcuts.problem()
    }

    /// Whether validating an input takes over twice as long as running the reference and the
    /// program on it.
    pub fn is_validator_slower(&self) -> bool {
        self.programs.validating.mean() > self.programs.comparing.mean() * 2
    }

    pub fn jobs(&self) -> usize {
        self.threads.len()
    }

    pub fn default_options(&self) -> TrialOptions {
        let time = self.programs.template.settings.time;
        TrialOptions { validates_first: true, time, deadline: None }
    }

    /// Returns fewer inputs than `calls` if the deadline or Ctrl-C comes first.
    pub fn generate(
        &mut self,
        calls: &[GeneratorCall],
        deadline: Option<Instant>,
    ) -> AuthoringResult<Vec<Vec<u8>>> {
        let programs = &self.programs;
        let make = |thread: &mut ThreadState<'_>, call: &GeneratorCall, _: IsCancelled<'_>| {
            let generator = programs.generator.as_ref()?;
            let run = || call.run(&mut thread.generator, generator);
            let input = || programs.shortcuts.input(call).map_or_else(run, Ok);
            (!programs.must_stop(deadline)).then(input).filter(|_| !programs.must_stop(None))
        };
        let inputs = map_until(&mut self.threads, calls, make, |made| !matches!(made, Some(Ok(_))));
        inputs.into_iter().flatten().collect()
    }

    pub fn try_once(&mut self, input: &[u8]) -> Trial {
        self.try_all(&[input], self.default_options(), |_| true).pop().unwrap_or(Trial::Stopped)
    }

    /// The trials of the inputs, up to the first that is stopped or for which `is_last` holds.
    pub fn try_all(
        &mut self,
        inputs: &[&[u8]],
        options: TrialOptions,
        is_last: impl Fn(&Trial) -> bool + Sync,
    ) -> Vec<Trial> {
        let programs = &self.programs;
        let work = |thread: &mut ThreadState<'_>, input: &&[u8], is_cancelled: IsCancelled<'_>| {
            if programs.must_stop(options.deadline) {
                return Trial::Stopped;
            }
            let trial = programs.try_input(thread, input, options, is_cancelled);
            (programs.judge.on_case_done)();
            let trial = trial.unwrap_or_else(|error| Trial::Broken(error.into()));
            if programs.must_stop(None) { Trial::Stopped } else { trial }
        };
        let is_last = |trial: &Trial| matches!(trial, Trial::Stopped) || is_last(trial);
        map_until(&mut self.threads, inputs, work, is_last)
    }

    /// Judges the reference in the program's place. The program is to blame only if that passes.
    pub fn check_reference(&mut self, origin: &str, failure: &FailingInput) -> AuthoringResult<()> {
        let (programs, thread) = (&self.programs, &mut self.threads[0]);
        let Some(reference) = &programs.reference_with_checker else { return Ok(()) };
        let mut case = thread.temp.with_input(programs.template, &failure.input)?;
        thread.temp.set_expected(&mut case, failure.expected.as_deref())?;
        let spec = reference.spec(&case);
        for _ in 0..REFERENCE_RUNS {
            let mut outcome = programs.judge.run(&mut thread.reference, &spec, &|| false).outcome();
            if outcome.verdict.is_failure() {
                outcome.failure.iter_mut().for_each(|one| one.hints.push(REFERENCE_HINT.into()));
                return Err(AuthoringError::reference_failed(origin, outcome));
            }
        }
        Ok(())
    }
}

impl StressPrograms<'_> {
    fn must_stop(&self, deadline: Option<Instant>) -> bool {
        self.judge.session.is_interrupted() || deadline.is_some_and(|end| Instant::now() >= end)
    }

    fn try_input(
        &self,
        thread: &mut ThreadState<'_>,
        input: &[u8],
        options: TrialOptions,
        is_cancelled: IsCancelled<'_>,
    ) -> Result<Trial> {
        let ThreadState { validator, reference, program, temp, .. } = thread;
        let case = temp.with_input(self.template, input)?;
        let mut validate = || match self.shortcuts.is_valid(input) {
            true => Ok(None),
            false => self.validating.time(|| self.validators.rejection(validator, &case)),
        };
        let compare = || {
            let mut expected = self.shortcuts.answer(input, case.settings.output_bytes);
            if let Some(built) = self.reference.as_ref().filter(|_| expected.is_none()) {
                match main_output(self.judge.run(reference, &built.spec(&case), &|| false)) {
                    Ok(output) => expected = output.as_ref().map(bytes_of).transpose()?,
                    Err(outcome) => return Ok(Trial::ReferenceFailed(*outcome)),
                }
            }
            let mut case = case.clone();
            temp.set_expected(&mut case, expected.as_deref())?;
            case.settings.time = options.time;
            let outcome =
                self.judge.run(program, &self.program.spec(&case), is_cancelled).outcome();
            anyhow::Ok(Trial::of(outcome, input, expected))
        };
        if options.validates_first
            && let Some(reason) = validate()?
        {
            return Ok(Trial::Invalid(reason));
        }
        let trial = self.comparing.time(compare)?;
        if options.validates_first || matches!(trial, Trial::Passed) {
            return Ok(trial);
        }
        Ok(validate()?.map_or(trial, Trial::Invalid))
    }
}

/// How long one step of a trial takes on average.
#[derive(Default)]
struct MeanDuration(Mutex<(Duration, u32)>);

impl MeanDuration {
    fn time<T>(&self, step: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), step());
        let mut sum = self.0.lock();
        *sum = (sum.0 + start.elapsed(), sum.1.saturating_add(1));
        result
    }

    fn mean(&self) -> Duration {
        let (total, count) = *self.0.lock();
        total / count.max(1)
    }
}
