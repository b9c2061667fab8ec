//! Runs the known solutions, and checks that each does what its label says.

use super::finding::{Finding, Severity};
use super::labels::{check_label, check_points};
use super::problem::CheckedProblem;
use super::ranges::RangeCheck;
use super::reference::{ReferenceRuns, not_built};
use super::time_limit::{SlowestCase, Timings};
use crate::authoring::parallel::run_solutions;
use crate::judge::Judge;
use crate::model::{CaseResult, Outcome, Verdict};
use crate::scoring::score_problem;
use crate::suite::{Case, Problem, folder_of};
use crate::util::{Interrupted, text};
use crate::workspace::Solution;

/// How well the cases and the time limit tell right solutions from wrong ones.
#[derive(Default)]
pub struct SolutionReport {
    pub solutions: Vec<SolutionRun>,
    /// Sentences about the time limit.
    pub advice: Vec<String>,
    timings: Timings,
    runs_all: bool,
    /// Each case's group. Empty unless some group is all or nothing.
    pub groups: Vec<String>,
}

pub struct SolutionRun {
    pub name: String,
    pub is_meant_to_pass: bool,
    pub breaks_its_label: bool,
    /// Those that were run.
    pub cases: Vec<CaseResult>,
    pub not_run: usize,
}

/// Returns `None` if the problem has no solution to run.
pub fn run(
    judge: &Judge<'_>,
    checked: &CheckedProblem<'_>,
    reference: &ReferenceRuns,
    ranges: &mut RangeCheck,
    findings: &mut Vec<Finding>,
    runs_all: bool,
) -> Result<Option<SolutionReport>, Interrupted> {
    let question = "whether the cases catch wrong solutions";
    let unchecked = |why: &str| Severity::NotChecked.of(format!("{question}: {why}"));
    let Some(solutions) = &checked.solutions else {
        let id = text::visible(&checked.listed.info.id);
        findings.push(unchecked(&format!("set `solutions` under [problems.{id}]")));
        return Ok(None);
    };
    let (right, wrong): (Vec<&Solution>, Vec<&Solution>) =
        solutions.runnable.iter().partition(|solution| solution.is_meant_to_pass());
    if checked.judged.is_none() {
        findings.push(unchecked("no case can be judged"));
    } else if wrong.is_empty() {
        findings.push(unchecked("there is none to run in wrong_answer/ or the like"));
    }
    findings.extend(solutions.errors.iter().map(|error| Severity::Error.of(error)));
    findings.extend(solutions.skipped.iter().map(|why| Severity::NotChecked.of(why)));
    let Some(problem) = checked.judged.filter(|_| solutions.count() > 0) else { return Ok(None) };

    let has_groups = problem.cases.iter().any(|Case { scoring, .. }| {
        scoring.all_or_nothing.is_some() || !scoring.dependencies.requires.is_empty()
    });
    let group = |case: &Case| {
        case.scoring.all_or_nothing.clone().unwrap_or_else(|| folder_of(&case.name).to_owned())
    };
    let groups = problem.cases.iter().filter(|_| has_groups).map(group).collect();
    // What comes after a timeout can change the points, and the verdict of the whole.
    let runs_all = runs_all || has_groups || problem.info.is_scored_package();
    let mut strength = SolutionReport { runs_all, groups, ..SolutionReport::default() };
    // A reference that is also a known solution is timed once, so that the report has one figure for it.
    if let (Some(Ok(own)), ReferenceRuns::Ran(programs, runs)) = (&checked.reference, reference)
        && !right.iter().any(|it| it.sets_time_limit() && it.program.main_file() == own.main_file())
        && runs.iter().all(|run| run.outcome.verdict == Verdict::Ac)
    {
        let outcomes = runs.iter().map(|run| &run.outcome);
        let slowest = SlowestCase::of("the reference", programs, problem, outcomes);
        strength.timings.accepted.extend(slowest);
    }
    let mut faults = strength.add(judge, problem, &right, ranges)?;
    let mut limited = problem.clone();
    if checked.derives_time && !problem.is_partial && !wrong.is_empty() {
        strength.advice.extend(strength.timings.derive_limit(&mut limited));
    }
    faults.extend(strength.add(judge, &limited, &wrong, ranges)?);
    strength.advice.extend(strength.timings.advice(problem));
    if faults.is_empty() {
        let all = text::count(solutions.count(), "solution");
        findings.push(Severity::Passed.of(format!("the labels of {all} hold")));
    }
    findings.extend(faults);
    Ok(Some(strength))
}

impl SolutionReport {
    /// Runs these solutions, and returns what is wrong with them.
    fn add(
        &mut self,
        judge: &Judge<'_>,
        problem: &Problem,
        solutions: &[&Solution],
        ranges: &mut RangeCheck,
    ) -> Result<Vec<Finding>, Interrupted> {
        let jobs = run_solutions(judge, problem, solutions, !self.runs_all)?;
        let mut findings = Vec::new();
        for (solution, job) in solutions.iter().zip(jobs) {
            let (name, is_meant_to_pass) = (solution.name(), solution.is_meant_to_pass());
            let (programs, mut outcomes) = match job {
                Ok(job) => job,
                Err(error) => {
                    let finding = not_built(&text::path(&solution.path), &error);
                    let kind = format!("{}{}", error.failure.cause, error.failure.messages);
                    findings.push(finding.folded(kind, text::visible(name)));
                    continue;
                }
            };
            // For the label, the cases after the timeout that settled it count as the same.
            let ran = outcomes
                .iter()
                .take_while(|(outcome, _)| outcome.verdict != Verdict::Skipped)
                .count();
            let not_run = outcomes.len() - ran;
            outcomes[ran..].fill((Outcome::with_verdict(Verdict::Tle), false));
            let unscored: Vec<&Outcome> = outcomes.iter().map(|(outcome, _)| outcome).collect();
            let slowest = SlowestCase::of(&name, &programs, problem, unscored.iter().copied());
            let has = |verdict| unscored.iter().any(|outcome| outcome.verdict == verdict);
            let (has_error, has_timeout) = (has(Verdict::Error), has(Verdict::Tle));
            let kattis = problem.kattis_result(&unscored);
            let bounded = kattis.as_ref().filter(|_| !has_error);
            findings.extend(ranges.check(&text::path(&solution.path), bounded));
            let result = score_problem(problem.rubric(), outcomes);
            // A score above its range leaves the solution unscored, and is a fault already.
            let is_unscored = result.score.is_none()
                && bounded.is_some_and(|whole| !whole.out_of_range.is_empty());
            let finding =
                check_label(problem, solution, &result, kattis.as_ref()).filter(|_| !is_unscored);
            let is_excused =
                has_timeout && kattis.is_some_and(|whole| whole.verdict == Verdict::Ac);
            if solution.sets_time_limit() && solution.is_meant_to_be_slow() {
                self.timings.too_slow.extend(slowest);
            } else if solution.sets_time_limit() && is_meant_to_pass && !is_excused {
                self.timings.accepted.extend(slowest);
            }
            findings.extend(check_points(solution, &result));
            let breaks_its_label = finding.iter().any(|found| found.severity == Severity::Fault);
            let cases = Vec::from_iter(result.cases.into_iter().take(ran));
            self.solutions.push(SolutionRun {
                name,
                is_meant_to_pass,
                breaks_its_label,
                cases,
                not_run,
            });
            findings.extend(finding);
        }
        Ok(findings)
    }
}
