//! Makes a failing input smaller for as long as it stays valid and fails in the same way.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::error::TrialError;
use super::runner::StressRunner;
use super::trial::{FailingInput, Trial, TrialOptions};
use crate::model::{MismatchKind, Outcome, Verdict};
use crate::util::digest;

/// A pass over a TLE ends after this many time limits, since each of its runs may take a whole one.
const TIME_LIMITS_PER_PASS: u32 = 10;
const MIN_SHORT_LIMIT: Duration = Duration::from_millis(100);
/// Against the budget, a large input counts as one more run for this many bytes.
const BYTES_PER_RUN: usize = 64 << 10;
/// Against the budget, an unwanted TLE counts as this many more runs.
const RUNS_PER_HANG: u64 = 250;
const VARIANTS_PER_JOB: usize = 4;
const MAX_BYTES_AT_ONCE: usize = 32 << 20;

#[derive(Default)]
pub struct Shrinking {
    pub original: Vec<u8>,
    pub runs: u64,
    /// False if the budget, the time or Ctrl-C ended it.
    pub is_finished: bool,
    /// A validator or checker broke down, which ended it.
    pub error: Option<TrialError>,
}

/// What must stay the same, so that shrinking does not wander from one bug to another.
fn failure_kind(outcome: &Outcome) -> impl PartialEq + Sync + use<> {
    let kind = outcome.mismatch.map(|mismatch| match mismatch.kind {
        // One mistake can show as any of these, depending on the input.
        MismatchKind::TooShort | MismatchKind::TooLong => MismatchKind::Content,
        kind if kind.is_white_space() => MismatchKind::Spacing,
        kind => kind,
    });
    let crash = outcome.failure.as_ref().filter(|_| outcome.verdict == Verdict::Re);
    (outcome.verdict, kind, crash.map(|failure| (failure.signal, failure.exit_status)))
}

pub fn shrink(runner: &mut StressRunner<'_>, failure: &mut FailingInput, budget: u64) -> Shrinking {
    let limit = runner.default_options().time;
    let short = (limit / 20).max(MIN_SHORT_LIMIT);
    let is_too_slow = failure.outcome.verdict == Verdict::Tle;
    let limits = if is_too_slow {
        // An endless loop shows as well under a far shorter limit. A merely slow program does not,
        // and must stay clearly too slow, or the case would fail it only now and then.
        vec![short, limit * 2]
    } else {
        // Any other failure needs little more time than it took, so variants that hang cost less.
        vec![(failure.outcome.wall() * 20).max(short).min(limit)]
    };
    let mut progress = Shrinking { original: failure.input.clone(), ..Shrinking::default() };
    for time in limits {
        let allowed = limit.max(Duration::from_secs(1)) * TIME_LIMITS_PER_PASS;
        let deadline = is_too_slow.then(|| Instant::now() + allowed);
        let options = TrialOptions { time, deadline, validates_first: true };
        let seen = HashSet::from([digest::of_bytes(&failure.input)]);
        let mut pass = ShrinkPass { runner, progress: &mut progress, budget, options, seen };
        match pass.run(failure) {
            // The time limit that it is shown to break must be the real one.
            Some(smallest) if is_too_slow => match runner.try_once(&smallest.input) {
                Trial::Failed(real) if real.outcome.verdict == Verdict::Tle => *failure = *real,
                _ => progress.is_finished = false,
            },
            Some(smallest) => *failure = smallest,
            None => {}
        }
        if progress.is_finished || progress.error.is_some() {
            break;
        }
    }
    progress
}

/// Shrinking under one time limit.
struct ShrinkPass<'a, 'b> {
    runner: &'a mut StressRunner<'b>,
    progress: &'a mut Shrinking,
    budget: u64,
    options: TrialOptions,
    /// The digests of the inputs that have been tried.
    seen: HashSet<String>,
}

enum ShrinkStep {
    /// Has the variant's position among the variants.
    Smaller(usize, Box<FailingInput>),
    NoneLeft,
    Stopped,
}

impl ShrinkPass<'_, '_> {
    /// Returns the smallest failure, if any is smaller than `start`.
    fn run(&mut self, start: &FailingInput) -> Option<FailingInput> {
        let (mut best, mut skipped, mut bytes_at_restart) = (None, 0, start.input.len());
        loop {
            match self.step(best.as_ref().unwrap_or(start), skipped) {
                ShrinkStep::Smaller(position, smaller) => {
                    // The earlier edits did not help, so skip them until the input has halved.
                    skipped = position;
                    if smaller.input.len() <= bytes_at_restart / 2 {
                        (skipped, bytes_at_restart) = (0, smaller.input.len());
                    }
                    best = Some(*smaller);
                }
                ShrinkStep::NoneLeft if skipped > 0 => skipped = 0,
                end => {
                    self.progress.is_finished = matches!(end, ShrinkStep::NoneLeft);
                    return best;
                }
            }
        }
    }

    /// Tries the variants of `current`, after the first `skipped`, until one fails in the same way.
    fn step(&mut self, current: &FailingInput, skipped: usize) -> ShrinkStep {
        let (wanted, size) = (failure_kind(&current.outcome), current.input.len());
        let is_last = |trial: &Trial| match trial {
            Trial::Failed(failure) => failure_kind(&failure.outcome) == wanted,
            other => matches!(other, Trial::Broken(_)),
        };
        let variants = self.runner.variants(&current.input, skipped);
        let mut variants = (skipped..).zip(variants).filter(|(_, input)| input.len() <= size);
        let at_once =
            (self.runner.jobs() * VARIANTS_PER_JOB).min(MAX_BYTES_AT_ONCE / (size + 1) + 1);
        loop {
            // A variant counts as seen only once its result is used, or `--jobs` would matter.
            let mut in_batch = HashSet::new();
            let is_new = |(_, input): &(usize, Vec<u8>)| {
                let digest = digest::of_bytes(input);
                !self.seen.contains(&digest) && in_batch.insert(digest)
            };
            let batch: Vec<_> = variants.by_ref().filter(is_new).take(at_once).collect();
            if batch.is_empty() {
                return ShrinkStep::NoneLeft;
            }
            if self.progress.runs >= self.budget {
                return ShrinkStep::Stopped;
            }
            // Either order keeps the same variants, so choosing by timings changes only the speed.
            self.options.validates_first = !self.runner.is_validator_slower();
            let inputs: Vec<&[u8]> = batch.iter().map(|(_, input)| &input[..]).collect();
            let trials = self.runner.try_all(&inputs, self.options, is_last);
            for (trial, (position, input)) in trials.into_iter().zip(batch) {
                if self.progress.runs >= self.budget || matches!(trial, Trial::Stopped) {
                    return ShrinkStep::Stopped;
                }
                self.seen.insert(digest::of_bytes(&input));
                self.progress.runs += 1 + (input.len() / BYTES_PER_RUN) as u64;
                let verdict = match trial {
                    Trial::Failed(smaller) if failure_kind(&smaller.outcome) == wanted => {
                        return ShrinkStep::Smaller(position, smaller);
                    }
                    Trial::Broken(error) => {
                        self.progress.error = Some(error);
                        return ShrinkStep::Stopped;
                    }
                    Trial::Failed(other) => other.outcome.verdict,
                    Trial::ReferenceFailed(outcome) => outcome.verdict,
                    _ => continue,
                };
                self.progress.runs += if verdict == Verdict::Tle { RUNS_PER_HANG } else { 0 };
            }
        }
    }
}
