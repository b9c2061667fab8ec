//! Finds a small input for each failing program of a class. docs/feedback.md states the limits.

use std::time::Duration;

use anyhow::Result;

use super::error::TrialResult;
use super::growth;
use super::rounds::{Search, SearchOptions};
use super::runner::StressRunner;
use super::shrink::shrink;
use super::trial::{FailingInput, OUTPUT_BYTES};
use crate::model::{Example, Failure, Findings, Verdict};
use crate::suite::ProblemInfo;
use crate::util::{digest, text};

const RUNS: u64 = 2000;
/// An input that cannot be shrunk far enough may do better from another start.
const SEEDS: u32 = 4;
const SHRINK_RUNS: u64 = 2000;
/// A search ends early after this many time limits, where each of its runs is long.
const TIME_LIMITS: u32 = 10;
/// With fewer lines than this, no smaller input is looked for.
const FEW_LINES: usize = 10;
const MAX_LINES: usize = 100;

pub struct ExampleSearch<'a> {
    pub runner: StressRunner<'a>,
    /// One for each seed. Empty without a generator.
    searches: Vec<Search>,
    /// The examples of the classmates so far, smallest first.
    known: Vec<Vec<u8>>,
}

fn lines(input: &[u8]) -> usize {
    input.split_inclusive(|&byte| byte == b'\n').count()
}

impl<'a> ExampleSearch<'a> {
    pub fn new(runner: StressRunner<'a>, info: &ProblemInfo) -> Result<Self> {
        let duration =
            Some(runner.default_options().time.max(Duration::from_secs(2)) * TIME_LIMITS);
        let options = |seed| SearchOptions { seed, runs: Some(RUNS), duration, args: Vec::new() };
        let seeds = (0..SEEDS).filter(|_| !info.authoring.generators.is_empty());
        let searches =
            seeds.map(|seed| Search::new(&options(seed), info)).collect::<Result<_>>()?;
        Ok(Self { runner, searches, known: Vec::new() })
    }

    pub fn digest(&self) -> String {
        digest::of(&(self.runner.digest(), &self.searches))
    }

    /// The classmates that follow are tried on this example first.
    pub fn share(&mut self, example: &Example) {
        let input = example.input.as_bytes();
        if example.case.is_none() && !self.known.iter().any(|known| known == input) {
            let place = self.known.partition_point(|known| known.len() <= input.len());
            self.known.insert(place, input.to_vec());
        }
    }

    /// For the program that the runner has loaded. `visible` are inputs of cases that it fails.
    pub fn find(&mut self, visible: &[Vec<u8>]) -> TrialResult<Findings> {
        let Self { runner, searches, known } = self;
        let size = |found: &FailingInput| (lines(&found.input), found.input.len());
        let mut best = runner.first_failure(&Vec::from_iter(known.iter().map(Vec::as_slice)));
        let (mut growth, mut tried) = (None, known.len() as u64);
        // A classmate's example has had all the starts already.
        let starts = if best.is_none() && runner.can_validate { searches.len() } else { 1 };
        for search in [None].into_iter().chain(searches.iter().take(starts).map(Some)) {
            let has_smaller = |best: &FailingInput| {
                search.is_none() && visible.iter().any(|it| it.len() < best.input.len())
            };
            // Each further try on a program that hangs would take a whole time limit.
            let is_enough = |best: &FailingInput| {
                best.outcome.verdict == Verdict::Tle
                    || (size(best).0 < FEW_LINES && !has_smaller(best))
            };
            if best.as_ref().is_some_and(is_enough) {
                break;
            }
            let found = match search {
                None => runner.first_failure(&Vec::from_iter(visible.iter().map(Vec::as_slice))),
                Some(search) => {
                    let result = search.run(runner)?;
                    tried += result.tried;
                    result.failure.map(|(_, failure)| failure)
                }
            };
            let is_slow = found.as_ref().filter(|found| found.outcome.verdict == Verdict::Tle);
            let slow_input = is_slow.map(|found| &found.input[..]).filter(|_| growth.is_none());
            growth = slow_input
                .and_then(|input| growth::describe(runner, searches.first(), input))
                .or(growth);
            let is_last = search.is_some() && (found.is_none() || is_slow.is_some());
            if let Some(mut found) =
                found.filter(|it| it.outcome.verdict != Verdict::Tle || growth.is_none())
            {
                if runner.can_validate {
                    shrink(runner, &mut found, SHRINK_RUNS);
                }
                best = best.filter(|best| size(best) <= size(&found)).or(Some(found));
            }
            if is_last {
                break;
            }
        }
        if let Some(best) = &best {
            runner.check_reference("an input for an example", best)?;
        }
        let example = best.as_ref().and_then(example_of);
        let why_none = match best {
            Some(_) => "The smallest input that was found to fail is too large to show".to_owned(),
            None if searches.is_empty() => "No small failing input was found".to_owned(),
            None => format!(
                "No small failing input was found, among {} that were tried",
                text::count(tried, "input")
            ),
        };
        let no_example = (example.is_none() && growth.is_none()).then_some(why_none);
        Ok(Findings { example, growth, no_example, ..Findings::default() })
    }
}

/// `None` unless the input is a text that can be shown whole.
pub fn example_of(
    FailingInput { input, expected, got, outcome }: &FailingInput,
) -> Option<Example> {
    let fits = input.len() <= OUTPUT_BYTES && lines(input) <= MAX_LINES;
    let expected = expected.as_deref().unwrap_or_default();
    let start = |output: &[u8]| {
        String::from_utf8_lossy(&output[..output.len().min(OUTPUT_BYTES)]).into_owned()
    };
    let Failure { cause, hints, diff, checker, stderr, also, .. } = *outcome.failure.clone()?;
    Some(Example {
        input: str::from_utf8(input).ok().filter(|_| fits)?.to_owned(),
        expected: start(expected),
        got: start(got),
        is_cut: expected.len().max(got.len()) > OUTPUT_BYTES,
        verdict: outcome.verdict,
        case: None,
        failure: Failure { cause, hints, diff, checker, stderr, also, ..Failure::default() },
    })
}
