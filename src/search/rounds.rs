//! Generates inputs until one fails. Small inputs go first, and get the most turns.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::error::TrialResult;
use super::runner::StressRunner;
use super::shrink::{Shrinking, shrink};
use super::tools::GeneratorCall;
use super::trial::{FailingInput, Trial, TrialOptions};
use crate::config::{self, ProgramName};
use crate::suite::{MAX_SEED, ProblemInfo, is_in_group};
use crate::util::{digest, text};

pub const DEFAULT_RUNS: u64 = 2000;
/// A round's inputs are generated together, and then tried by size. Rounds start short, since
/// most wrong programs fail early.
const ROUND_INPUTS: RangeInclusive<u64> = 8..=128;
const ROUND_BYTES: u64 = 8 << 20;
/// Below this size, starting the programs is all that an input costs.
const SMALL_BYTES: u64 = 256;
/// The costliest set of arguments runs at least once for this many runs of the cheapest.
const MAX_STRIDE: u64 = 100;
/// The generator's seeds for `--seed N` and `N + 1` are this far apart, so that none is shared.
const SEEDS_APART: u64 = 1_000_000;
/// Bounds the memory of a long search, after which a repeat is merely tried again.
const MAX_REMEMBERED: usize = 1 << 20;

/// Flags of `grader stress`, under the same names.
#[derive(Default)]
pub struct SearchOptions {
    pub seed: u32,
    pub runs: Option<u64>,
    pub duration: Option<Duration>,
    pub args: Vec<String>,
}

/// A generator's index, and its arguments.
type ArgumentSet = (usize, Vec<String>);

#[derive(Serialize)]
pub struct Search {
    argument_sets: Vec<ArgumentSet>,
    seed: u32,
    runs: u64,
    duration: Option<Duration>,
}

#[derive(Default)]
pub struct SearchResult {
    pub tried: u64,
    /// Generated inputs that repeated an earlier one, and were not tried again.
    pub repeats: u64,
    /// How messages name the input that failed first, and the smallest failure so far.
    pub failure: Option<(String, FailingInput)>,
    /// `None` without a failure or a validator.
    pub shrinking: Option<Shrinking>,
}

impl SearchResult {
    /// Makes sure that the program is to blame, and shrinks the input if there is a validator.
    pub fn shrink(&mut self, runner: &mut StressRunner<'_>, runs: u64) -> TrialResult<()> {
        let Some((origin, failure)) = &mut self.failure else { return Ok(()) };
        runner.check_reference(origin, failure)?;
        if runner.can_validate {
            self.shrinking = Some(shrink(runner, failure, runs));
            runner.check_reference(&format!("a simpler form of {origin}"), failure)?;
        }
        Ok(())
    }
}

/// When a set of arguments gets its turns. The one with the lowest `due` goes next.
struct ArgSetSchedule<'a> {
    args: &'a ArgumentSet,
    /// The usual cost of one of its inputs.
    bytes: u64,
    /// What each turn adds to `due`.
    wait: u64,
    due: u64,
}

impl Search {
    /// Without `--args`, it takes the arguments of the problem's `generate` entries, each set once.
    pub fn new(request: &SearchOptions, info: &ProblemInfo) -> Result<Self> {
        let (id, config, authoring) = (text::visible(&info.id), config::FILE_NAME, &info.authoring);
        ensure!(
            !authoring.generators.is_empty(),
            "the problem {id} has no generator; set `generator` under [problems.{id}] in {config}, or shrink a case with --from"
        );
        let mut argument_sets = Vec::new();
        for words in &request.args {
            let context = format!("cannot read --args {}", text::visible(words));
            argument_sets.push((0, shell_words::split(words).context(context)?));
        }
        if request.args.is_empty() {
            // With no arguments, a built-in generator makes mostly tiny inputs.
            let is_builtin = matches!(authoring.generators[0], ProgramName::Builtin(_));
            argument_sets
                .extend((is_builtin || authoring.batches.is_empty()).then(|| (0, Vec::new())));
            for batch in &authoring.batches {
                let set = (batch.generator, batch.args.clone());
                if !argument_sets.contains(&set) {
                    argument_sets.push(set);
                }
            }
        }
        let default_runs = if request.duration.is_some() { u64::MAX } else { DEFAULT_RUNS };
        let (seed, duration) = (request.seed, request.duration);
        Ok(Self { argument_sets, seed, runs: request.runs.unwrap_or(default_runs), duration })
    }

    /// Keeps only the arguments that make this group's cases, if any do.
    pub fn narrow_to_group(&mut self, info: &ProblemInfo, group: &str) {
        let batches = info.authoring.batches.iter();
        let own = batches.filter(|it| it.cases.iter().any(|(name, _)| is_in_group(name, group)));
        let own = Vec::from_iter(own.map(|batch| (batch.generator, batch.args.clone())));
        if !own.is_empty() {
            self.argument_sets.retain(|set| own.contains(set));
        }
    }

    fn call(&self, (generator, args): &ArgumentSet, number: u64) -> GeneratorCall {
        let seed = (u64::from(self.seed) * SEEDS_APART + number) % u64::from(MAX_SEED);
        GeneratorCall::new(*generator, args, seed as u32)
    }

    /// Without a validator nothing can be shrunk, so the search goes on for smaller failures.
    pub fn run(&self, runner: &mut StressRunner<'_>) -> TrialResult<SearchResult> {
        let mut turns = self.plan_turns(runner)?;
        let deadline = self.duration.map(|duration| Instant::now() + duration);
        let mut options = TrialOptions { deadline, ..runner.default_options() };
        let (mut result, mut seen, mut generated) = (SearchResult::default(), HashSet::new(), 0);
        while generated < self.runs && !turns.is_empty() {
            let calls = self.next_round(&mut turns, generated);
            // The first round shows whether the generator's inputs are valid at all.
            options.validates_first = generated == 0;
            generated += calls.len() as u64;
            // Generating leaves half the time for trying what it made.
            let halfway =
                deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 2);
            let made = runner.generate(&calls, halfway)?;
            let mut round = Vec::from_iter(made.iter().map(Vec::as_slice).zip(&calls));
            round.retain(|(input, _)| {
                seen.len() >= MAX_REMEMBERED || seen.insert(digest::of_bytes(input))
            });
            result.repeats += (made.len() - round.len()) as u64;
            if let Some((_, smallest)) = &result.failure {
                round.retain(|(input, _)| input.len() < smallest.input.len());
            }
            round.sort_by_key(|(input, _)| input.len());

            let inputs: Vec<&[u8]> = round.iter().map(|(input, _)| *input).collect();
            let trials =
                runner.try_all(&inputs, options, |trial| !matches!(trial, Trial::Passed(_)));
            for (trial, (input, call)) in trials.into_iter().zip(round) {
                match trial {
                    Trial::Stopped => return Ok(result),
                    Trial::Passed(_) => {}
                    trial => {
                        let failure = trial.into_failure(&call.origin(), input)?;
                        result.failure = failure.map(|failure| (call.origin(), failure));
                    }
                }
                result.tried += 1;
            }
            if made.len() < calls.len() || (result.failure.is_some() && runner.can_validate) {
                break;
            }
        }
        Ok(result)
    }

    /// So many inputs for each set of arguments.
    pub fn samples(&self, runner: &mut StressRunner<'_>, count: u64) -> TrialResult<Vec<Vec<u8>>> {
        let calls = self
            .argument_sets
            .iter()
            .flat_map(|args| (1..=count).map(|number| self.call(args, number)));
        runner.generate(&Vec::from_iter(calls), None)
    }

    /// Measures each set of arguments by the smaller of two inputs, since one may be a rare giant.
    fn plan_turns(&self, runner: &mut StressRunner<'_>) -> TrialResult<Vec<ArgSetSchedule<'_>>> {
        let mut sizes = Vec::new();
        for args in &self.argument_sets {
            let samples = runner.generate(&[self.call(args, 1), self.call(args, 2)], None)?;
            let smaller = samples.iter().map(Vec::len).min();
            sizes.extend(smaller.map(|bytes| (args, bytes as u64 + SMALL_BYTES)));
        }
        let least = sizes.iter().map(|(_, bytes)| *bytes).min().unwrap_or(0);
        let turns = |(args, bytes)| {
            let wait = (least * MAX_STRIDE).min(bytes);
            ArgSetSchedule { args, bytes, wait, due: wait }
        };
        Ok(sizes.into_iter().map(turns).collect())
    }

    /// The sets of arguments take turns so that each gets about the same number of bytes.
    fn next_round(&self, turns: &mut [ArgSetSchedule<'_>], generated: u64) -> Vec<GeneratorCall> {
        let (mut calls, mut bytes) = (Vec::new(), 0);
        let length = generated.clamp(*ROUND_INPUTS.start(), *ROUND_INPUTS.end());
        for number in generated + 1..=self.runs.min(generated + length) {
            let next = turns.iter_mut().min_by_key(|turns| turns.due);
            let Some(next) = next.filter(|_| bytes < ROUND_BYTES) else { break };
            next.due += next.wait;
            bytes += next.bytes;
            calls.push(self.call(next.args, number));
        }
        calls
    }
}
