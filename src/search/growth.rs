//! Measures how the time of a program that is too slow grows with its input.

use std::time::Duration;

use super::rounds::Search;
use super::runner::StressRunner;
use super::trial::Trial;
use crate::model::Verdict;
use crate::util::text;

const MAX_HALVINGS: usize = 64;
const VARIANTS_PER_HALVING: usize = 60;
const SAMPLES: u64 = 16;
/// An input with no more words than this is as large as its largest number.
const FEW_WORDS: usize = 8;
/// Below these, the times of the last two runs are mostly noise.
const MIN_TIMES: [Duration; 2] = [Duration::from_millis(4), Duration::from_millis(30)];

#[derive(Clone, Copy)]
enum Measure {
    Length,
    LargestNumber,
}

/// A sentence, and the times below it. `None` if they do not grow, as with an endless loop.
pub fn describe(
    runner: &mut StressRunner<'_>,
    search: Option<&Search>,
    slow: &[u8],
) -> Option<String> {
    let is_short = words(slow).nth(FEW_WORDS).is_none() && numbers(slow).next().is_some();
    let measure = if is_short && Measure::LargestNumber.of(slow) > Measure::Length.of(slow) {
        Measure::LargestNumber
    } else {
        Measure::Length
    };
    let mut inputs = vec![slow.to_vec()];
    while runner.can_validate
        && inputs.len() < MAX_HALVINGS
        && let Some(half) = measure.halve(runner, &inputs[inputs.len() - 1])
    {
        inputs.push(half);
    }
    if let Some(search) = search.filter(|_| inputs.len() < 4) {
        inputs.extend(search.samples(runner, SAMPLES).ok()?);
    }
    inputs.sort_by_cached_key(|input| measure.of(input) as u64);
    inputs.dedup_by(|next, kept| measure.of(next) < measure.of(kept) * 1.4);
    let mut times = Vec::new();
    for input in &inputs {
        match runner.try_once(input) {
            // Not run, since it is a hidden case.
            Trial::Passed(Duration::ZERO) => {}
            Trial::Passed(cpu) => times.push((measure.of(input), cpu)),
            Trial::Failed(failure) if failure.outcome.verdict == Verdict::Tle => {
                return measure.in_words(&times, measure.of(input));
            }
            _ => return None,
        }
    }
    measure.in_words(&times, measure.of(slow))
}

fn words(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn number(word: &[u8]) -> Option<i64> {
    str::from_utf8(word).ok()?.parse().ok()
}

fn numbers(input: &[u8]) -> impl Iterator<Item = i64> {
    words(input).filter_map(number)
}

impl Measure {
    fn of(self, input: &[u8]) -> f64 {
        match self {
            // A number counts once, however many digits it has.
            Self::Length => words(input)
                .map(|word| number(word).map_or(word.len(), |_| 1))
                .sum::<usize>() as f64,
            Self::LargestNumber => numbers(input).max().unwrap_or(0).max(0) as f64,
        }
    }

    /// A valid input of about half the size.
    fn halve(self, runner: &mut StressRunner<'_>, input: &[u8]) -> Option<Vec<u8>> {
        let size = self.of(input);
        let variants = runner.variants(input, 0).take(VARIANTS_PER_HALVING);
        let is_half = |variant: &Vec<u8>| (0.4..0.7).contains(&(self.of(variant) / size));
        variants.filter(is_half).find(|variant| runner.is_valid(variant))
    }

    fn in_words(self, times: &[(f64, Duration)], too_slow_at: f64) -> Option<String> {
        let [.., (smaller, before), (larger, after)] = *times else { return None };
        // What the smallest input takes is the cost of starting the program.
        let start = if times.len() > 2 { times[0].1 } else { Duration::ZERO };
        let [before, after] = [before, after].map(|time| time.saturating_sub(start));
        if before < MIN_TIMES[0] || after < MIN_TIMES[1].max(before) || smaller == 0.0 {
            return None;
        }
        let factor = after.div_duration_f64(before).powf(1.0 / (larger / smaller).log2());
        let (subject, unit) = match self {
            Self::Length => ("the input is twice as long", "with about {} values"),
            Self::LargestNumber => ("the largest number in the input doubles", "for {}"),
        };
        let at = |size: f64| unit.replace("{}", &size.to_string());
        let factor = if factor < 2.5 { format!("{factor:.1}") } else { format!("{factor:.0}") };
        let mut lines = vec![format!(
            "The program is too slow on large inputs. When {subject}, it takes about {factor} times as long"
        )];
        let last = times.iter().skip(times.len().saturating_sub(3));
        lines.extend(last.map(|(size, time)| format!("{} {}", text::duration(*time), at(*size))));
        lines.push(format!("over the time limit {}", at(too_slow_at)));
        Some(lines.join("\n"))
    }
}
