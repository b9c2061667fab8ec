//! Finds a time limit that lies well between the accepted solutions and those that are too slow.

use std::time::Duration;

use crate::judge::BuiltPrograms;
use crate::model::{Outcome, Verdict};
use crate::suite::{Problem, TimeMargins};
use crate::util::text;

/// The finer steps, in seconds, for when no multiple of the usual one fits.
const FINER_STEPS: [f64; 2] = [0.5, 0.1];

/// A program's slowest case.
pub struct Pace {
    name: String,
    /// The CPU time, divided by the language's `time_factor`.
    seconds: f64,
    factor: f64,
    /// It would have taken longer.
    was_stopped: bool,
}

/// The limit that most cases have. Cases with another say nothing about it.
fn usual_limit(problem: &Problem) -> Duration {
    let mut limits: Vec<Duration> = problem.cases.iter().map(|case| case.settings.time).collect();
    limits.sort();
    limits
        .chunk_by(|a, b| a == b)
        .rev()
        .max_by_key(|same| same.len())
        .map_or(limits[0], |same| same[0])
}

fn shown(seconds: f64) -> String {
    text::duration(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

impl Pace {
    pub fn of<'a>(
        name: &str,
        ready: &BuiltPrograms,
        problem: &Problem,
        outcomes: impl Iterator<Item = &'a Outcome>,
    ) -> Option<Self> {
        let usual = usual_limit(problem);
        let factor = ready.runnable.language().map_or(1.0, |language| language.time_factor());
        let usual_cases =
            problem.cases.iter().zip(outcomes).filter(|(case, _)| case.settings.time == usual);
        let paces = usual_cases.map(|(case, outcome)| {
            let (limits, cpu) = (ready.runnable.limits(&case.settings), outcome.cpu_ms / 1000.0);
            let (limit, at_kill) = (limits.cpu.as_secs_f64(), limits.cpu_at_kill().as_secs_f64());
            // One that broke the limit with less CPU time was stopped by the wall clock.
            let was_stopped = outcome.verdict == Verdict::Tle && !(limit..at_kill).contains(&cpu);
            (if was_stopped { at_kill } else { cpu } / factor, was_stopped)
        });
        let (seconds, was_stopped) = paces.max_by(|one, other| one.0.total_cmp(&other.0))?;
        Some(Self { name: text::visible(name), seconds, factor, was_stopped })
    }
}

impl std::fmt::Display for Pace {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let over = if self.was_stopped { "over " } else { "" };
        write!(formatter, "{}, takes {over}{}", self.name, shown(self.seconds * self.factor))?;
        if self.factor != 1.0 {
            write!(formatter, " ({} after its language's time_factor)", shown(self.seconds))?;
        }
        Ok(())
    }
}

pub struct Timings {
    margins: TimeMargins,
    pub accepted: Vec<Pace>,
    pub too_slow: Vec<Pace>,
}

impl Timings {
    pub fn new(problem: &Problem) -> Self {
        Self { margins: problem.info.margins(), accepted: Vec::new(), too_slow: Vec::new() }
    }

    fn slowest_accepted(&self) -> Option<&Pace> {
        self.accepted.iter().max_by(|one, other| one.seconds.total_cmp(&other.seconds))
    }

    /// The least multiple of `step` that leaves the accepted solutions their margin.
    fn least_limit(&self, step: f64) -> Option<f64> {
        let needed = self.slowest_accepted()?.seconds * self.margins.above_accepted;
        Some((needed / step).ceil().max(1.0) * step)
    }

    pub fn advice(&self, problem: &Problem) -> Vec<String> {
        let lack = |why: &str| vec![format!("No time limit is suggested, since {why}.")];
        let (Some(slowest), Some(plain)) =
            (self.slowest_accepted(), self.least_limit(self.margins.step))
        else {
            return lack("no accepted solution ran");
        };
        if problem.is_partial {
            return lack("--case leaves cases out");
        }
        if slowest.was_stopped {
            return lack("an accepted solution was stopped; give it longer with --time");
        }
        let fastest =
            self.too_slow.iter().min_by(|one, other| one.seconds.total_cmp(&other.seconds));
        let mut advice = vec![format!("The slowest accepted program, {slowest}.")];
        advice.extend(
            fastest.map(|fastest| format!("The fastest that should be too slow, {fastest}.")),
        );

        // A solution that was stopped is only known to be slow, so it rules no limit out.
        let bound = self.too_slow.iter().filter(|pace| !pace.was_stopped);
        let most = bound
            .map(|pace| pace.seconds / self.margins.below_too_slow)
            .fold(f64::INFINITY, f64::min);
        let finer = FINER_STEPS.into_iter().filter_map(|step| self.least_limit(step));
        let times = text::number(self.margins.above_accepted);
        advice.push(match [plain].into_iter().chain(finer).find(|limit| *limit <= most) {
            Some(limit) => {
                let is_unsure = fastest.is_some_and(|pace| pace.was_stopped && pace.seconds < limit);
                format!(
                    "Suggested time limit: {}, at least {times} times the slowest accepted (it is {} now).{}",
                    shown(limit),
                    text::duration(usual_limit(problem)),
                    if is_unsure { " Check again with it, since a slow solution may then pass." } else { "" }
                )
            }
            None => format!(
                "No time limit is {times} times the slowest accepted and still well below the too slow; add a larger case."
            ),
        });
        advice
    }
}

/// Gives the cases the limit that Kattis would, and says so.
pub fn derive(problem: &mut Problem, timings: &Timings) -> Option<String> {
    timings.slowest_accepted().filter(|slowest| !slowest.was_stopped)?;
    let limit = Duration::try_from_secs_f64(timings.least_limit(timings.margins.step)?).ok()?;
    let assumed = usual_limit(problem);
    let cases = problem.cases.iter_mut().filter(|case| case.settings.time == assumed);
    cases.for_each(|case| case.settings.time = limit);
    Some(format!(
        "The package states no time limit, so the solutions that should fail had {}, derived as Kattis does. State a limit before you grade.",
        text::duration(limit)
    ))
}
