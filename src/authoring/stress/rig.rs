//! Tries inputs on the reference and the program, several at once, with results in a fixed order.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::super::slate::{TempCase, answer};
use super::super::tools::{Generator, Validators};
use super::pace::Pace;
use super::shortcuts::Shortcuts;
use super::{FailingInput, Start, Stress};
use crate::authoring::setback::AuthoringError;
use crate::judge::{BuiltPrograms, Judge};
use crate::model::{Outcome, Verdict};
use crate::reference::Builtin;
use crate::sandbox::Worker;
use crate::suite::Case;

const RETRIALS: usize = 3;

pub enum Trial {
    Passed,
    Failed(Box<FailingInput>),
    Invalid(String),
    ReferenceFailed(Outcome),
    Broken(AuthoringError),
    /// By Ctrl-C or the deadline.
    Stopped,
}

impl Trial {
    /// For an input that ought to be sound, so that anything but a verdict is a setback.
    pub fn conclude(
        self,
        origin: &str,
        input: &[u8],
    ) -> Result<Option<FailingInput>, AuthoringError> {
        match self {
            Self::Passed | Self::Stopped => Ok(None),
            Self::Failed(witness) => Ok(Some(*witness)),
            Self::Invalid(objection) => Err(AuthoringError::of_invalid(origin, &objection, input)),
            Self::ReferenceFailed(outcome) => Err(AuthoringError::of_reference(origin, outcome)),
            Self::Broken(setback) => {
                Err(AuthoringError { cause: format!("{} (on {origin})", setback.cause), ..setback })
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Terms {
    /// Otherwise only an input that matters is validated, which saves a run on each of the rest.
    pub validates_first: bool,
    /// The program's time limit.
    pub time: Duration,
    pub deadline: Option<Instant>,
}

/// Each program has a worker to itself, whose sandbox then stays set up for it.
struct Crew<'a> {
    generator: Worker<'a>,
    validator: Worker<'a>,
    reference: Worker<'a>,
    program: Worker<'a>,
    slate: TempCase,
}

struct Cast<'a> {
    judge: &'a Judge<'a>,
    model: &'a Case,
    generator: Option<Generator>,
    validators: Validators,
    reference: BuiltPrograms,
    /// With the checker.
    judged_reference: BuiltPrograms,
    program: BuiltPrograms,
    shortcuts: Shortcuts,
    validating: Pace,
    comparing: Pace,
}

pub struct StressRunner<'a> {
    cast: Cast<'a>,
    crews: Vec<Crew<'a>>,
}

type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

impl<'a> StressRunner<'a> {
    pub fn build(judge: &'a Judge<'a>, stress: &'a Stress<'a>) -> Result<Self, AuthoringError> {
        let crew = |_| {
            let [program, reference, validator, generator] =
                [(); _].map(|()| judge.session.worker());
            TempCase::new(stress.scratch).map(|slate| Crew {
                generator,
                validator,
                reference,
                program,
                slate,
            })
        };
        let mut crews: Vec<Crew<'a>> = (0..judge.jobs).map(crew).collect::<Result<_, _>>()?;
        let (Stress { problem, toolkit, .. }, worker) = (stress, &mut crews[0].program);
        let is_generating = matches!(stress.start, Start::Search(_));
        let cast = Cast {
            judge,
            shortcuts: Shortcuts::of(stress),
            validating: Pace::default(),
            comparing: Pace::default(),
            model: &problem.cases[0],
            program: judge
                .build(worker, stress.program, problem)
                .map_err(|failure| AuthoringError::of_build("program", failure))?,
            reference: judge
                .build_for_output(worker, stress.reference, problem)
                .map_err(|failure| AuthoringError::of_build("reference", failure))?,
            judged_reference: judge
                .build(worker, stress.reference, problem)
                .map_err(|failure| AuthoringError::of_build("reference", failure))?,
            generator: is_generating
                .then(|| Generator::build(judge, worker, toolkit))
                .transpose()?,
            validators: Validators::build(judge, worker, toolkit)?,
        };
        Ok(Self { cast, crews })
    }

    pub fn builtin(&self) -> Option<&'static Builtin> {
        self.cast.shortcuts.problem()
    }

    pub fn can_validate(&self) -> bool {
        !self.cast.validators.is_empty()
    }

    /// As with a script that validates for compiled programs. One hang on an invalid input is
    /// usually enough to turn this round.
    pub fn is_validator_slower(&self) -> bool {
        self.cast.validating.mean() > self.cast.comparing.mean() * 2
    }

    pub fn jobs(&self) -> usize {
        self.crews.len()
    }

    pub fn usual(&self, validates_first: bool) -> Terms {
        Terms { validates_first, time: self.cast.model.settings.time, deadline: None }
    }

    /// Stops early at a failure of the generator, or with `None` when the time is up.
    pub fn generate(
        &mut self,
        recipes: &[(&[String], u32)],
        deadline: Option<Instant>,
    ) -> Vec<Option<Result<Vec<u8>, String>>> {
        let cast = &self.cast;
        let make = |crew: &mut Crew<'_>, (args, seed): &(&[String], u32), _: IsCancelled<'_>| {
            let generator = cast.generator.as_ref().filter(|_| !cast.must_stop(deadline))?;
            let input = cast
                .shortcuts
                .input(args, *seed)
                .map_or_else(|| generator.input(&mut crew.generator, args, *seed), Ok);
            Some(input).filter(|_| !cast.must_stop(None))
        };
        in_turn(&mut self.crews, recipes, make, |input| !matches!(input, Some(Ok(_))))
    }

    pub fn try_once(&mut self, input: &[u8]) -> Trial {
        self.try_in_turn(&[input], self.usual(true), |_| true).pop().unwrap_or(Trial::Stopped)
    }

    /// A program is to blame only if the reference, judged in its place, is not.
    pub fn acquit_reference(
        &mut self,
        origin: &str,
        witness: &FailingInput,
    ) -> Result<(), AuthoringError> {
        let (Cast { judge, model, judged_reference, .. }, crew) = (&self.cast, &mut self.crews[0]);
        crew.slate.input.write(witness.input.as_slice())?;
        let mut case = crew.slate.case_like(model);
        if let Some(expected) = &witness.expected {
            crew.slate.expected.write(expected.as_slice())?;
            case.expected.push(crew.slate.expected.path.clone());
        }
        for _ in 0..RETRIALS {
            let mut outcome =
                judge.run(&mut crew.reference, &judged_reference.spec(&case), &|| false).outcome();
            if outcome.verdict.is_failure() {
                outcome.failure.iter_mut().for_each(|failure| failure.hints.push("It was judged against its own earlier output, so it varies between runs, or the checker is wrong.".to_owned()));
                return Err(AuthoringError::of_reference(origin, outcome));
            }
        }
        Ok(())
    }

    /// The trials up to the first that is decisive or stopped.
    pub fn try_in_turn(
        &mut self,
        inputs: &[impl AsRef<[u8]> + Sync],
        terms: Terms,
        is_decisive: impl Fn(&Trial) -> bool + Sync,
    ) -> Vec<Trial> {
        let cast = &self.cast;
        let work = |crew: &mut Crew<'_>, input: &_, is_cancelled: IsCancelled<'_>| {
            if cast.must_stop(terms.deadline) {
                return Trial::Stopped;
            }
            let trial = cast.trial(crew, AsRef::<[u8]>::as_ref(input), terms, is_cancelled);
            (cast.judge.on_case_done)();
            if cast.must_stop(None) {
                Trial::Stopped
            } else {
                trial.unwrap_or_else(|cause| Trial::Broken(cause.into()))
            }
        };
        in_turn(&mut self.crews, inputs, work, |trial| {
            matches!(trial, Trial::Stopped) || is_decisive(trial)
        })
    }
}

impl Cast<'_> {
    fn must_stop(&self, deadline: Option<Instant>) -> bool {
        self.judge.session.is_interrupted()
            || deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn trial(
        &self,
        crew: &mut Crew<'_>,
        input: &[u8],
        terms: Terms,
        is_cancelled: IsCancelled<'_>,
    ) -> Result<Trial, String> {
        crew.slate.input.write(input)?;
        let case = crew.slate.case_like(self.model);
        let objection = |crew: &mut Crew<'_>| {
            if self.shortcuts.is_valid(input) {
                Ok(None)
            } else {
                self.validating.time(|| self.validators.objection(&mut crew.validator, &case))
            }
        };
        if terms.validates_first
            && let Some(objection) = objection(crew)?
        {
            return Ok(Trial::Invalid(objection));
        }
        let trial = self
            .comparing
            .time(|| self.compare(crew, input, case.clone(), terms.time, is_cancelled))?;
        if !terms.validates_first
            && !matches!(trial, Trial::Passed)
            && let Some(objection) = objection(crew)?
        {
            return Ok(Trial::Invalid(objection));
        }
        Ok(trial)
    }

    fn compare(
        &self,
        crew: &mut Crew<'_>,
        input: &[u8],
        mut case: Case,
        time: Duration,
        is_cancelled: IsCancelled<'_>,
    ) -> Result<Trial, String> {
        let expected = &mut crew.slate.expected;
        let written = match self.shortcuts.answer(input, case.settings.output_bytes) {
            Some(output) => Some(expected.write(output.as_slice())?),
            None => match answer(self.judge, &mut crew.reference, &self.reference, &case) {
                Ok(output) => {
                    output.map(|output| expected.write(output.outputs.actual())).transpose()?
                }
                Err(outcome) => return Ok(Trial::ReferenceFailed(outcome)),
            },
        };
        case.expected.extend(written.map(|()| expected.path.clone()));
        case.settings.time = time;
        let is_over = || is_cancelled() || self.must_stop(None);
        let outcome =
            self.judge.run(&mut crew.program, &self.program.spec(&case), &is_over).outcome();
        Ok(match outcome.verdict {
            Verdict::Ac => Trial::Passed,
            Verdict::Skipped => Trial::Stopped,
            Verdict::Error => Trial::Broken(AuthoringError {
                cause: "the program could not be judged".to_owned(),
                failure: outcome.failure,
            }),
            _ => {
                let expected = case
                    .expected
                    .first()
                    .map(std::fs::read)
                    .transpose()
                    .map_err(|error| error.to_string())?;
                Trial::Failed(Box::new(FailingInput { input: input.to_vec(), expected, outcome }))
            }
        })
    }
}

/// Gives what one crew would: the results in order, up to the first decisive one.
fn in_turn<T: Sync, R: Send + Sync>(
    crews: &mut [Crew<'_>],
    items: &[T],
    work: impl Fn(&mut Crew<'_>, &T, IsCancelled<'_>) -> R + Sync,
    is_decisive: impl Fn(&R) -> bool + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(items.len()));
    let toil = |crew: &mut Crew<'_>| loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let is_needless = || index >= end.load(Ordering::Relaxed);
        if is_needless() {
            return;
        }
        if is_decisive(results[index].get_or_init(|| work(crew, &items[index], &is_needless))) {
            end.fetch_min(index + 1, Ordering::Relaxed);
        }
    };
    std::thread::scope(|scope| {
        let mut crews = crews.iter_mut().take(items.len());
        let own = crews.next();
        for crew in crews {
            // With fewer threads than asked for, the work only takes longer.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || toil(crew));
        }
        own.map(toil);
    });
    results.into_iter().take(end.into_inner()).map_while(OnceLock::into_inner).collect()
}
