//! Makes a failing input smaller for as long as it stays valid and fails in the same way.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::rig::{StressRunner, Terms, Trial};
use super::{FailingInput, variants};
use crate::authoring::setback::AuthoringError;
use crate::model::{MismatchKind, Outcome, Verdict};

/// Each run that is too slow takes the whole time limit, so a budget of runs is not enough.
const TIME_LIMITS_FOR_A_DESCENT: u32 = 10;
const LEAST_SHORT_LIMIT: Duration = Duration::from_millis(100);
/// A large input counts as one more run for this many bytes.
const BYTES_OF_A_RUN: usize = 64 << 10;
/// What a variant counts as on which a program runs out of time, when that is not the failure sought.
const RUNS_OF_A_HANG: u64 = 250;
const VARIANTS_FOR_A_JOB: usize = 4;
const MOST_BYTES_AT_ONCE: usize = 32 << 20;

pub struct Shrinking {
    pub original: Vec<u8>,
    pub runs: u64,
    /// False if the budget, the time or Ctrl-C ended it.
    pub is_finished: bool,
    /// A validator or checker that broke down, which ended it.
    pub setback: Option<AuthoringError>,
}

/// What must stay the same, so that shrinking does not wander from one bug to another.
fn manner(outcome: &Outcome) -> impl PartialEq + Sync + use<> {
    let kind = outcome.mismatch.map(|mismatch| match mismatch.kind {
        // One mistake can show as any of these, depending on the input.
        MismatchKind::TooShort | MismatchKind::TooLong => MismatchKind::Content,
        kind if kind.is_white_space() => MismatchKind::Spacing,
        kind => kind,
    });
    let crash = outcome.failure.as_ref().filter(|_| outcome.verdict == Verdict::Re);
    (outcome.verdict, kind, crash.map(|failure| (failure.signal, failure.exit_status)))
}

pub fn shrink(rig: &mut StressRunner<'_>, witness: &mut FailingInput, budget: u64) -> Shrinking {
    let (original, usual) = (witness.input.clone(), rig.usual(true));
    let short = (usual.time / 20).max(LEAST_SHORT_LIMIT);
    let is_too_slow = witness.outcome.verdict == Verdict::Tle;
    let limits = if is_too_slow {
        // An endless loop shows as well under a far shorter limit. A merely slow program does not,
        // and must stay clearly too slow, or the case would fail it only now and then.
        vec![short, usual.time * 2]
    } else {
        // Any other failure needs little more time than it took, so variants that hang cost less.
        vec![(witness.outcome.wall() * 20).max(short).min(usual.time)]
    };
    let mut descent = Descent { rig, runs: 0, budget, setback: None };
    let mut is_finished = false;
    for time in limits {
        let patience = usual.time.max(Duration::from_secs(1)) * TIME_LIMITS_FOR_A_DESCENT;
        let terms =
            Terms { time, deadline: is_too_slow.then(|| Instant::now() + patience), ..usual };
        let smallest;
        (smallest, is_finished) = descent.descend(witness, terms);
        match smallest {
            // The time limit that it is shown to break must be the real one.
            Some(smallest) if is_too_slow => match descent.rig.try_once(&smallest.input) {
                Trial::Failed(real) if real.outcome.verdict == Verdict::Tle => *witness = *real,
                _ => is_finished = false,
            },
            Some(smallest) => *witness = smallest,
            None => {}
        }
        if is_finished || descent.setback.is_some() {
            break;
        }
    }
    Shrinking { original, runs: descent.runs, is_finished, setback: descent.setback }
}

struct Descent<'a, 'b> {
    rig: &'a mut StressRunner<'b>,
    runs: u64,
    budget: u64,
    setback: Option<AuthoringError>,
}

enum Step {
    /// With its place among the variants.
    Smaller(usize, FailingInput),
    Stuck,
    Stopped,
}

impl Descent<'_, '_> {
    /// Returns the smallest failure, if any is smaller, and whether no variant is left to try.
    fn descend(&mut self, start: &FailingInput, terms: Terms) -> (Option<FailingInput>, bool) {
        let mut seen = HashSet::from([blake3::hash(&start.input)]);
        let (mut best, mut skipped, mut bytes_at_restart) = (None, 0, start.input.len());
        loop {
            match self.step(best.as_ref().unwrap_or(start), skipped, terms, &mut seen) {
                Step::Smaller(place, smaller) => {
                    // What has just failed will most likely fail again, until the input is quite another.
                    skipped = place;
                    if smaller.input.len() <= bytes_at_restart / 2 {
                        (skipped, bytes_at_restart) = (0, smaller.input.len());
                    }
                    best = Some(smaller);
                }
                Step::Stuck if skipped > 0 => skipped = 0,
                Step::Stuck => return (best, true),
                Step::Stopped => return (best, false),
            }
        }
    }

    fn step(
        &mut self,
        current: &FailingInput,
        skipped: usize,
        terms: Terms,
        seen: &mut HashSet<blake3::Hash>,
    ) -> Step {
        let wanted = manner(&current.outcome);
        let is_alike = |trial: &Trial| matches!(trial, Trial::Failed(witness) if manner(&witness.outcome) == wanted);
        let variants = match self.rig.builtin() {
            Some(builtin) => (builtin.shrink)(&current.input, skipped),
            None => variants::of(&current.input, skipped),
        };
        let mut variants =
            (skipped..).zip(variants).filter(|(_, variant)| variant.len() <= current.input.len());
        let at_once = (self.rig.jobs() * VARIANTS_FOR_A_JOB)
            .min(MOST_BYTES_AT_ONCE / (current.input.len() + 1) + 1);
        loop {
            // Only what was tried in its turn counts as seen, or the number of jobs would matter.
            let mut waiting = HashSet::new();
            let is_new = |(_, variant): &(usize, Vec<u8>)| {
                let hash = blake3::hash(variant);
                !seen.contains(&hash) && waiting.insert(hash)
            };
            let (places, inputs): (Vec<usize>, Vec<Vec<u8>>) =
                variants.by_ref().filter(is_new).take(at_once).unzip();
            if inputs.is_empty() {
                return Step::Stuck;
            }
            if self.runs >= self.budget {
                return Step::Stopped;
            }
            // Either order keeps the same variants, so going by the clock changes only the speed.
            let terms = Terms { validates_first: !self.rig.is_validator_slower(), ..terms };
            let trials = self.rig.try_in_turn(&inputs, terms, |trial| {
                is_alike(trial) || matches!(trial, Trial::Broken(_))
            });
            for (index, trial) in trials.into_iter().enumerate() {
                if self.runs >= self.budget || matches!(trial, Trial::Stopped) {
                    return Step::Stopped;
                }
                seen.insert(blake3::hash(&inputs[index]));
                self.runs += 1 + (inputs[index].len() / BYTES_OF_A_RUN) as u64;
                match trial {
                    Trial::Failed(smaller) if manner(&smaller.outcome) == wanted => {
                        return Step::Smaller(places[index], *smaller);
                    }
                    Trial::Failed(other) if other.outcome.verdict == Verdict::Tle => {
                        self.runs += RUNS_OF_A_HANG
                    }
                    Trial::ReferenceFailed(outcome) if outcome.verdict == Verdict::Tle => {
                        self.runs += RUNS_OF_A_HANG
                    }
                    Trial::Broken(setback) => {
                        self.setback = Some(setback);
                        return Step::Stopped;
                    }
                    _ => {}
                }
            }
        }
    }
}
