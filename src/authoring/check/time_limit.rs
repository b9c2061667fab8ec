//! Finds a time limit that lies well between the accepted solutions and those that are too slow.

use std::time::Duration;

use crate::judge::BuiltPrograms;
use crate::model::Outcome;
use crate::suite::Problem;
use crate::util::text;

/// The finer steps, in seconds, for when no multiple of the usual one fits.
const FINER_STEPS: [f64; 2] = [0.5, 0.1];

pub struct SlowestCase {
    name: String,
    /// The CPU time, divided by the language's `time_factor`.
    seconds: f64,
    factor: f64,
    /// The run was killed, so it would have taken longer.
    was_stopped: bool,
}

/// The limit that most cases have. Cases with another say nothing about it.
fn usual_limit(problem: &Problem) -> Duration {
    let mut limits: Vec<Duration> = problem.cases.iter().map(|case| case.settings.time).collect();
    limits.sort();
    let commonest = limits.chunk_by(|a, b| a == b).rev().max_by_key(|same| same.len());
    commonest.map_or(limits[0], |same| same[0])
}

fn shown(seconds: f64) -> String {
    text::duration(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

impl SlowestCase {
    pub fn of<'a>(
        name: &str,
        programs: &BuiltPrograms,
        problem: &Problem,
        outcomes: impl Iterator<Item = &'a Outcome>,
    ) -> Option<Self> {
        let usual = usual_limit(problem);
        let language =
            programs.runnable().language().filter(|_| !problem.info.ignores_time_factors);
        let factor = language.map_or(1.0, |language| language.time_factor());
        let runs = problem.cases.iter().zip(outcomes);
        let times = runs.filter(|(case, _)| case.settings.time == usual).map(|(case, outcome)| {
            let at_kill = programs.runnable().limits(&case.settings).cpu_at_kill();
            let cpu = if outcome.was_stopped { at_kill } else { outcome.cpu() };
            (cpu.as_secs_f64() / factor, outcome.was_stopped)
        });
        let (seconds, was_stopped) = times.max_by(|one, other| one.0.total_cmp(&other.0))?;
        Some(Self { name: text::visible(name), seconds, factor, was_stopped })
    }

    /// The least multiple of `step` that leaves this program the margin of an accepted solution.
    fn least_limit(&self, problem: &Problem, step: f64) -> f64 {
        (self.seconds * problem.info.margins().above_accepted / step).ceil().max(1.0) * step
    }
}

impl std::fmt::Display for SlowestCase {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let over = if self.was_stopped { "over " } else { "" };
        write!(formatter, "{}, takes {over}{}", self.name, shown(self.seconds * self.factor))?;
        if self.factor != 1.0 {
            write!(formatter, " ({} after its language's time_factor)", shown(self.seconds))?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Timings {
    pub accepted: Vec<SlowestCase>,
    pub too_slow: Vec<SlowestCase>,
}

impl Timings {
    fn slowest_accepted(&self) -> Option<&SlowestCase> {
        self.accepted.iter().max_by(|one, other| one.seconds.total_cmp(&other.seconds))
    }

    pub fn advice(&self, problem: &Problem) -> Vec<String> {
        let none = |why: &str| vec![format!("No time limit is suggested, since {why}.")];
        let slowest = self.slowest_accepted();
        let Some(slowest) = slowest else { return none("no accepted solution ran") };
        if problem.is_partial {
            return none("--case leaves cases out");
        }
        if slowest.was_stopped {
            return none("an accepted solution was stopped; give it longer with --time");
        }
        let fastest = self.too_slow.iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let mut advice = vec![format!("The slowest accepted program, {slowest}.")];
        advice.extend(fastest.map(|one| format!("The fastest that should be too slow, {one}.")));
        let usual = usual_limit(problem);
        let left_out = problem.cases.iter().filter(|case| case.settings.time != usual).count();
        if left_out > 0 {
            let cases = text::count(left_out, "case");
            advice.push(format!("This advice leaves out {cases} with a different time limit."));
        }

        // A solution that was stopped is only known to be slow, so it rules no limit out.
        let finished = || self.too_slow.iter().filter(|one| !one.was_stopped);
        let margins = problem.info.margins();
        let fits =
            |limit: &f64| finished().all(|one| *limit <= one.seconds / margins.below_too_slow);
        let steps = [margins.step].into_iter().chain(FINER_STEPS);
        let times = text::number(margins.above_accepted);
        let Some(limit) = steps.map(|step| slowest.least_limit(problem, step)).find(fits) else {
            advice.push(format!("No time limit fits. It must be {times} times the slowest accepted time, and well below the too slow one; add a larger case."));
            return advice;
        };
        let is_unsure = fastest.is_some_and(|one| one.was_stopped && one.seconds < limit);
        let now = usual.as_secs_f64();
        let current = match now >= slowest.seconds * margins.above_accepted && fits(&now) {
            true if now == limit => "That is the current limit.".to_owned(),
            true => format!("The current limit of {} fits too.", shown(now)),
            false => format!("It is {} now.", shown(now)),
        };
        let caveat = if is_unsure {
            " Check again if you change it, since a slow solution may then pass."
        } else {
            ""
        };
        advice.push(format!(
            "Suggested time limit: {}, at least {times} times the slowest accepted. {current}{caveat}",
            shown(limit)
        ));
        advice
    }

    /// Gives the cases the limit that Kattis would, and returns a sentence that says so.
    pub fn derive_limit(&self, problem: &mut Problem) -> Option<String> {
        let slowest = self.slowest_accepted().filter(|slowest| !slowest.was_stopped)?;
        let seconds = slowest.least_limit(problem, problem.info.margins().step);
        let (limit, assumed) = (Duration::try_from_secs_f64(seconds).ok()?, usual_limit(problem));
        for case in problem.cases.iter_mut().filter(|case| case.settings.time == assumed) {
            (case.settings.time, case.settings.exact_time) =
                (limit, problem.info.ignores_time_factors);
        }
        Some(format!(
            "The package states no time limit, so the solutions that should fail had {}, derived as Kattis does. State a limit before you grade.",
            text::duration(limit)
        ))
    }
}
