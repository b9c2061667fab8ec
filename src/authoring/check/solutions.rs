//! Runs the known solutions, and checks that each does what its label says.

use super::finding::{Finding, Severity};
use super::problem::CheckedProblem;
use super::reference::{ReferenceRuns, not_built};
use super::time_limit::{SlowestCase, Timings};
use crate::authoring::parallel::build_and_run;
use crate::judge::Judge;
use crate::model::{CaseResult, Entry, ProblemResult, Verdict};
use crate::scoring::score_problem;
use crate::suite::Problem;
use crate::util::{Interrupted, text};
use crate::workspace::{ExpectedVerdicts, LabelVerdict, PARTIALLY_ACCEPTED, Solution};

/// How well the cases and the time limit tell right solutions from wrong ones.
#[derive(Default)]
pub struct SolutionReport {
    pub solutions: Vec<SolutionRun>,
    /// Sentences about the time limit.
    pub advice: Vec<String>,
    timings: Timings,
}

pub struct SolutionRun {
    pub name: String,
    pub is_meant_to_pass: bool,
    pub breaks_its_label: bool,
    pub cases: Vec<CaseResult>,
}

/// Returns `None` if the problem has no solution to run.
pub fn run(
    judge: &Judge<'_>,
    checked: &CheckedProblem<'_>,
    reference: &ReferenceRuns,
    findings: &mut Vec<Finding>,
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

    let mut strength = SolutionReport::default();
    if let (Some(_), ReferenceRuns::Ran(programs, runs)) = (&checked.reference, reference)
        && runs.iter().all(|run| run.outcome.verdict == Verdict::Ac)
    {
        let outcomes = runs.iter().map(|run| &run.outcome);
        let slowest = SlowestCase::of("the reference", programs, problem, outcomes);
        strength.timings.accepted.extend(slowest);
    }
    let mut faults = strength.add(judge, problem, &right)?;
    let mut limited = problem.clone();
    if checked.derives_time && !problem.is_partial && !wrong.is_empty() {
        strength.advice.extend(strength.timings.derive_limit(&mut limited));
    }
    faults.extend(strength.add(judge, &limited, &wrong)?);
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
    ) -> Result<Vec<Finding>, Interrupted> {
        let entry = |job: usize| Entry::Program(solutions[job].program.clone());
        let jobs = build_and_run(
            judge,
            &vec![problem.cases.len(); solutions.len()],
            |worker, job| judge.build(worker, &entry(job), problem),
            |worker, _, programs, index| {
                let result = judge.run(worker, &programs.spec(&problem.cases[index]), &|| false);
                (result.outcome(), false)
            },
        )?;
        let mut findings = Vec::new();
        for (solution, job) in solutions.iter().zip(jobs) {
            let (name, is_meant_to_pass) = (solution.name(), solution.is_meant_to_pass());
            let (programs, result) = match job {
                Ok((programs, outcomes)) => (programs, score_problem(problem.rubric(), outcomes)),
                Err(error) => {
                    let finding = not_built(&text::path(&solution.path), &error);
                    let kind = format!("{}{}", error.failure.cause, error.failure.messages);
                    findings.push(finding.folded(kind, text::visible(name)));
                    continue;
                }
            };
            let outcomes = result.cases.iter().map(|case| &case.outcome);
            let slowest = SlowestCase::of(&name, &programs, problem, outcomes);
            if solution.sets_time_limit() && solution.is_meant_to_be_slow() {
                self.timings.too_slow.extend(slowest);
            } else if solution.sets_time_limit() && is_meant_to_pass {
                self.timings.accepted.extend(slowest);
            }
            let finding = check_label(problem, solution, &result);
            let breaks_its_label = finding.iter().any(|found| found.severity == Severity::Fault);
            let cases = result.cases;
            self.solutions.push(SolutionRun { name, is_meant_to_pass, breaks_its_label, cases });
            findings.extend(finding);
        }
        Ok(findings)
    }
}

/// The most serious way in which the solution's results go against its label.
fn check_label(problem: &Problem, solution: &Solution, result: &ProblemResult) -> Option<Finding> {
    let (shown, name) = (text::path(&solution.path), text::visible(solution.name()));
    let with = |verdict| result.cases.iter().find(|case| case.outcome.verdict == verdict);
    if let Some(case) = with(Verdict::Error) {
        let message = format!("{shown} could not be judged on {}", text::visible(&case.name));
        let finding = Severity::Error.of(message).with_outcome(&case.outcome);
        return Some(finding.folded("unjudged", name));
    }
    if let Some(finding) = forbidden_verdict(solution, result) {
        return Some(finding);
    }
    if let Some(case) = with(Verdict::Partial).filter(|_| solution.is_meant_to_pass()) {
        return Some(Severity::Warning.of(format!(
            "{shown} earns only a part of the points for {}: correct it, or move it to {PARTIALLY_ACCEPTED}/",
            text::visible(&case.name)
        )));
    }

    let is_partial_solution = solution.label == PARTIALLY_ACCEPTED;
    let unmet = solution.expectations.iter().find(|expectation| {
        let mut covered = result.cases.iter().filter(|case| expectation.covers(&case.name));
        !covered.any(|case| expectation.required.contains(&LabelVerdict::of(case.outcome.verdict)))
    });
    let score = result.score.unwrap_or_default();
    let has_full_score = result.verdict == Verdict::Ac
        || (result.max_score > 0.0 && score >= result.max_score * (1.0 - 1e-9));
    if problem.is_partial && (unmet.is_some() || is_partial_solution) {
        let message =
            format!("the label of {name}, which the cases that --case leaves out may bear out");
        return Some(Severity::NotChecked.of(message).folded("left out", name));
    }
    let words = [solution.path.as_path(), "-p".as_ref(), problem.info.id.as_ref()];
    let stress =
        format!("`grader stress {} --save NAME`", text::command_line(words.map(text::relative)));
    let cause = match unmet {
        Some(ExpectedVerdicts { cases: Some(pattern), required, .. }) => format!(
            "gets {} on no case of `{}`, as submissions.yaml requires: add a case, or change that file",
            LabelVerdict::any_of(required),
            text::visible(pattern.glob().glob())
        ),
        Some(_) if result.verdict == Verdict::Ac && solution.is_meant_to_be_slow() => format!(
            "passes every case, though it should be too slow: lower the time limit, or add a larger case, as {stress} may"
        ),
        Some(_) if result.verdict == Verdict::Ac => format!(
            "passes every case, though it is labelled wrong: find a case that catches it with {stress}"
        ),
        Some(expectation) => format!(
            "fails, but gets {} on no case, as its label requires: move it, or add a case",
            LabelVerdict::any_of(&expectation.required)
        ),
        None if is_partial_solution && has_full_score => format!(
            "earns every point, though it should earn only some: find a case that catches it with {stress}"
        ),
        None if is_partial_solution && with(Verdict::Ac).or(with(Verdict::Partial)).is_none() => {
            "passes no case, though it should earn some points: correct it, or move it to rejected/"
                .to_owned()
        }
        None => return None,
    };
    Some(Severity::Fault.of(format!("{shown} {cause}")))
}

fn forbidden_verdict(solution: &Solution, result: &ProblemResult) -> Option<Finding> {
    let (expectation, case) = solution.expectations.iter().find_map(|expectation| {
        let mut covered = result.cases.iter().filter(|case| expectation.covers(&case.name));
        let is_permitted = |verdict| expectation.permitted.contains(&LabelVerdict::of(verdict));
        Some((expectation, covered.find(|case| !is_permitted(case.outcome.verdict))?))
    })?;
    let fix = if solution.is_meant_to_pass() {
        "correct the solution, the case or the limit"
    } else {
        "correct it, or move it to rejected/, which allows any failure"
    };
    let (shown, name) = (text::path(&solution.path), text::visible(&case.name));
    let (verdict, allowed) = (case.outcome.verdict, LabelVerdict::any_of(&expectation.permitted));
    let message =
        format!("{shown} gets {verdict} on {name}, but its label allows only {allowed}: {fix}");
    Some(Severity::Fault.of(message).with_outcome(&case.outcome))
}
