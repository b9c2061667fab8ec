//! Holds a solution's results against its label.

use super::finding::{Finding, Severity};
use crate::model::{CaseResult, ProblemResult, Verdict};
use crate::suite::{GroupResult, Problem};
use crate::util::text;
use crate::workspace::{ExpectedVerdicts, LabelVerdict, PARTIALLY_ACCEPTED, Solution};

/// The most serious way in which the solution's results go against its label.
///
/// The legacy format states a rule for each case, but problemtools looks only at the verdict of the
/// whole, which is `kattis`. Where just one of the two objects, that is mostly a warning.
pub fn check_label(
    problem: &Problem,
    solution: &Solution,
    result: &ProblemResult,
    kattis: Option<&GroupResult>,
) -> Option<Finding> {
    let by_cases = check_cases(problem, solution, result);
    let Some((wanted, whole)) = solution.kattis_verdict().zip(kattis) else { return by_cases };
    let (shown, got) = (text::path(&solution.path), LabelVerdict::of(whole.verdict));
    let points = text::score(result.score, result.max_score);
    let is_partial_solution = solution.label == PARTIALLY_ACCEPTED;
    match by_cases.as_ref().map(|finding| finding.severity) {
        Some(Severity::Fault) if got == wanted && !is_partial_solution => {
            let Some((_, case)) = forbidden_case(solution, result) else { return by_cases };
            let failure =
                format!("{shown} gets {} on {}", case.outcome.verdict, text::visible(&case.name));
            let message = if wanted == LabelVerdict::Ac {
                format!(
                    "{failure}, and is accepted with {points} only by the `grader_flags`: correct it, or move it to {PARTIALLY_ACCEPTED}/"
                )
            } else {
                format!(
                    "{failure}, so its label holds only because Kattis's verdict for the whole is {}",
                    whole.verdict
                )
            };
            Some(
                Severity::Warning
                    .of(message)
                    .folded(&solution.label, text::visible(solution.name())),
            )
        }
        None | Some(Severity::Warning) if got != wanted && !problem.is_partial => {
            let (severity, fix) = match (got, wanted) {
                (LabelVerdict::Ac, _) if result.score > Some(0.0) => {
                    (Severity::Fault, format!("move it to {PARTIALLY_ACCEPTED}/"))
                }
                (LabelVerdict::Ac, _) => {
                    (Severity::Fault, "change the `grader_flags`, or remove it".to_owned())
                }
                (_, LabelVerdict::Ac) => (
                    Severity::Fault,
                    "move it, or give secret/ the grader flag `accept_if_any_accepted`".to_owned(),
                ),
                _ => (Severity::Warning, "move it, or correct its other failure".to_owned()),
            };
            Some(severity.of(format!(
                "{shown} earns {points}, and Kattis's verdict for the whole is {}, but its label requires {}: {fix}",
                whole.verdict,
                LabelVerdict::any_of(&[wanted])
            )))
        }
        _ => by_cases,
    }
}

/// A warning if a solution that should fail does so at no cost.
pub fn check_points(solution: &Solution, result: &ProblemResult) -> Option<Finding> {
    let is_wrong = result.verdict.is_failure() && !solution.is_meant_to_pass();
    (is_wrong && has_all_points(result)).then(|| {
        Severity::Warning.of(format!(
            "{} earns all the points, since it fails only cases that are worth none; put a case that catches it in a group with points",
            text::path(&solution.path)
        ))
    })
}

fn has_all_points(result: &ProblemResult) -> bool {
    result.max_score > 0.0 && result.score >= Some(result.max_score * (1.0 - 1e-9))
}

fn check_cases(problem: &Problem, solution: &Solution, result: &ProblemResult) -> Option<Finding> {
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
    let has_full_score = result.verdict == Verdict::Ac || has_all_points(result);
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
        None if is_partial_solution && result.max_score > 0.0 && score == 0.0 => {
            "earns no points, though it should earn some: correct it, or move it to rejected/"
                .to_owned()
        }
        None => return None,
    };
    Some(Severity::Fault.of(format!("{shown} {cause}")))
}

/// The first case whose verdict the label does not permit, and the rule that says so.
fn forbidden_case<'a>(
    solution: &'a Solution,
    result: &'a ProblemResult,
) -> Option<(&'a ExpectedVerdicts, &'a CaseResult)> {
    solution.expectations.iter().find_map(|expectation| {
        let mut covered = result.cases.iter().filter(|case| expectation.covers(&case.name));
        let is_permitted = |verdict| expectation.permitted.contains(&LabelVerdict::of(verdict));
        Some((expectation, covered.find(|case| !is_permitted(case.outcome.verdict))?))
    })
}

fn forbidden_verdict(solution: &Solution, result: &ProblemResult) -> Option<Finding> {
    let (expectation, case) = forbidden_case(solution, result)?;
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
