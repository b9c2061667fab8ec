//! Tries inputs on the reference and the program, several at once, with results in a fixed order.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::error::{TrialError, TrialResult};
use super::parallel::map_until;
use super::remembered::Remembered;
use super::shortcuts::InProcessBuiltins;
use super::temp_case::{TempCase, bytes_of, main_output};
use super::tools::{GeneratorCall, Tool, Toolkit, Validators};
use super::trial::{FailingInput, Trial, TrialOptions};
use super::variants;
use crate::judge::{BuiltPrograms, Given, Judge, RunSpec};
use crate::model::Entry;
use crate::reference::Variants;
use crate::sandbox::Worker;
use crate::suite::{Case, Problem};
use crate::util::{IsCancelled, digest};

const REFERENCE_RUNS: usize = 3;
const REFERENCE_HINT: &str = "It was judged against its own earlier output, so it varies between runs, or the checker is wrong.";

pub struct StressSetup {
    /// Has one case, whose limits and comparison hold for every input.
    pub problem: Problem,
    pub toolkit: Toolkit,
    /// `None` if a stored command is tried by itself.
    pub reference: Option<Entry>,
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
    problem: &'a Problem,
    template: &'a Case,
    generators: Vec<Tool>,
    validators: Validators,
    reference: Option<BuiltPrograms>,
    reference_with_checker: Option<BuiltPrograms>,
    program: Option<BuiltPrograms>,
    /// The inputs that count as passed without a run, by [`words_digest`].
    withheld: HashSet<String>,
    generated: Remembered,
    rejections: Remembered,
    answers: Remembered,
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
    ) -> TrialResult<Self> {
        let StressSetup { problem, toolkit, reference } = setup;
        let mut threads = Vec::new();
        for _ in 0..judge.threads {
            let [program, reference, validator, generator] =
                [(); _].map(|()| judge.session.worker());
            let temp = TempCase::new(scratch)?;
            threads.push(ThreadState { generator, validator, reference, program, temp });
        }
        let (worker, not_built) = (&mut threads[0].program, TrialError::not_built);
        let unchecked =
            reference.as_ref().map(|it| judge.build_for_output(worker, it, problem)).transpose();
        let checked = reference.as_ref().map(|it| judge.build(worker, it, problem)).transpose();
        let programs = StressPrograms {
            judge,
            problem,
            template: &problem.cases[0],
            program: None,
            withheld: HashSet::new(),
            generated: Remembered::default(),
            rejections: Remembered::default(),
            answers: Remembered::default(),
            reference: unchecked.map_err(not_built("reference"))?,
            reference_with_checker: checked.map_err(not_built("reference"))?,
            generators: toolkit.build_generators(judge, worker)?,
            validators: Validators::build(judge, worker, toolkit)?,
            shortcuts: InProcessBuiltins::new(problem, toolkit, reference.as_ref()),
            validating: MeanDuration::default(),
            comparing: MeanDuration::default(),
        };
        Ok(Self { programs, threads, can_validate: !toolkit.validators.is_empty() })
    }

    /// Builds the program that the inputs are tried on from now on.
    pub fn load(&mut self, entry: &Entry) -> TrialResult<()> {
        let StressPrograms { judge, problem, program, .. } = &mut self.programs;
        let built = judge.build(&mut self.threads[0].program, entry, problem);
        *program = Some(built.map_err(TrialError::not_built("program"))?);
        Ok(())
    }

    /// No failure is ever found on this input, or on one that differs from it only in white space.
    pub fn withhold(&mut self, input: &[u8]) {
        self.programs.withheld.insert(words_digest(input));
    }

    /// A digest of all that decides what is found, besides the program and the cases.
    pub fn digest(&self) -> String {
        let StressPrograms { template, generators, validators, reference_with_checker, .. } =
            &self.programs;
        let reference = reference_with_checker.as_ref().map(|built| built.spec(template));
        let spec =
            reference.map(|spec| RunSpec { given: Given { input: None, ..spec.given }, ..spec });
        digest::of(&(generators, validators, &template.keys.validator_args, spec))
    }

    pub fn is_valid(&mut self, input: &[u8]) -> bool {
        let ThreadState { validator, temp, .. } = &mut self.threads[0];
        let case = temp.with_input(self.programs.template, input);
        case.is_ok_and(|case| matches!(self.programs.rejection(validator, &case, input), Ok(None)))
    }

    /// The first of these inputs that is valid, and that the program fails.
    pub fn first_failure(&mut self, inputs: &[&[u8]]) -> Option<FailingInput> {
        let is_failure = |trial: &Trial| matches!(trial, Trial::Failed(_));
        match self.try_all(inputs, self.default_options(), is_failure).pop()? {
            Trial::Failed(failure) => Some(*failure),
            _ => None,
        }
    }

    /// The simpler forms of an input, after the first `skipped`.
    pub fn variants(&self, input: &[u8], skipped: usize) -> Variants {
        match self.programs.shortcuts.problem() {
            Some(builtin) => (builtin.shrink)(input, skipped),
            None => variants::of(input, skipped),
        }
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
    ) -> TrialResult<Vec<Vec<u8>>> {
        let programs = &self.programs;
        let make = |thread: &mut ThreadState<'_>, call: &GeneratorCall, _: IsCancelled<'_>| {
            let mut run = || call.run(&mut thread.generator, &programs.generators);
            let run = || {
                programs
                    .generated
                    .get_or(&format!("{} {}", call.generator, call.origin()), &mut run)
            };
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
    pub fn check_reference(&mut self, origin: &str, failure: &FailingInput) -> TrialResult<()> {
        let (programs, thread) = (&self.programs, &mut self.threads[0]);
        let Some(reference) = &programs.reference_with_checker else { return Ok(()) };
        let mut case = thread.temp.with_input(programs.template, &failure.input)?;
        thread.temp.set_expected(&mut case, failure.expected.as_deref())?;
        let spec = reference.spec(&case);
        for _ in 0..REFERENCE_RUNS {
            let mut outcome = programs.judge.run(&mut thread.reference, &spec, &|| false).outcome();
            if outcome.verdict.is_failure() {
                outcome.failure.iter_mut().for_each(|one| one.hints.push(REFERENCE_HINT.into()));
                return Err(TrialError::reference_failed(origin, outcome));
            }
        }
        Ok(())
    }
}

fn words_digest(input: &[u8]) -> String {
    let words = input.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    digest::of_bytes(&Vec::from_iter(words).join(&b' '))
}

impl StressPrograms<'_> {
    fn rejection(
        &self,
        worker: &mut Worker<'_>,
        case: &Case,
        input: &[u8],
    ) -> Result<Option<String>> {
        if self.shortcuts.is_valid(input) {
            return Ok(None);
        }
        // A reason is never empty.
        let reason = self.rejections.get_or(&digest::of_bytes(input), || {
            let reason = self.validating.time(|| self.validators.rejection(worker, case))?;
            anyhow::Ok(reason.unwrap_or_default().into_bytes())
        })?;
        Ok((!reason.is_empty()).then(|| String::from_utf8_lossy(&reason).into_owned()))
    }

    /// The reference's output, if there is a reference and the problem is not interactive.
    fn answer(
        &self,
        worker: &mut Worker<'_>,
        case: &Case,
        input: &[u8],
    ) -> Result<Option<Vec<u8>>, Box<Trial>> {
        let known = self.shortcuts.answer(input, case.settings.output_bytes);
        let Some(built) = self.reference.as_ref().filter(|_| known.is_none()) else {
            return Ok(known);
        };
        let answer = self.answers.get_or(&digest::of_bytes(input), || {
            let output = main_output(self.judge.run(worker, &built.spec(case), &|| false));
            let output =
                output.map_err(|outcome| Some(Box::new(Trial::ReferenceFailed(*outcome))))?;
            bytes_of(&output.ok_or(None)?)
                .map_err(|error| Some(Box::new(Trial::Broken(error.into()))))
        });
        answer.map(Some).or_else(|trial: Option<_>| trial.map_or(Ok(None), Err))
    }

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
        let built = self.program.as_ref().context("no program is loaded")?;
        if !self.withheld.is_empty() && self.withheld.contains(&words_digest(input)) {
            return Ok(Trial::Passed(Duration::ZERO));
        }
        let case = temp.with_input(self.template, input)?;
        let mut validate = || self.rejection(validator, &case, input);
        let compare = || {
            let expected = match self.answer(reference, &case, input) {
                Ok(expected) => expected,
                Err(trial) => return Ok(*trial),
            };
            let mut case = case.clone();
            temp.set_expected(&mut case, expected.as_deref())?;
            case.settings.time = options.time;
            let result = self.judge.run(program, &built.spec(&case), is_cancelled);
            anyhow::Ok(Trial::of(&result, input, expected))
        };
        if options.validates_first
            && let Some(reason) = validate()?
        {
            return Ok(Trial::Invalid(reason));
        }
        let trial = self.comparing.time(compare)?;
        if options.validates_first || matches!(trial, Trial::Passed(_)) {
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
