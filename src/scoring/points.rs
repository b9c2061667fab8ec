//! Scores for cases, problems and submissions.

use std::collections::{HashMap, HashSet};

use crate::model::{
    CaseResult, Deduction, Failure, Findings, Marking, Outcome, ProblemResult, Rubric, RubricCase,
    Standing, Student, SubmissionResult, Verdict,
};

/// The relative error that a checker's printed scores may have.
const EPSILON: f64 = 1e-7;

/// `outcomes` has one for each of the rubric's cases, with whether it was reused.
pub fn score_problem(rubric: Rubric, mut outcomes: Vec<(Outcome, bool)>) -> ProblemResult {
    for (case, (outcome, _)) in rubric.cases.iter().zip(&mut outcomes) {
        if case.labels.skip.is_some() {
            *outcome = Outcome::with_verdict(Verdict::Skipped);
        } else if outcome.earned() > case.max_credit.unwrap_or(1.0) * (1.0 + EPSILON) {
            let cause =
                "The checker gave a score above the `range` or `max_score` of the case's group";
            *outcome = Outcome::error(cause.to_owned());
        }
    }
    let failed = failed_groups(&rubric.cases, &outcomes);
    let credit = |case: &RubricCase, outcome: &Outcome| {
        if is_blocked(case, &failed) { 0.0 } else { credit(case, outcome) }
    };
    let mut least_in_group = HashMap::new();
    for (case, (outcome, _)) in rubric.cases.iter().zip(&outcomes) {
        if let Some(group) = case.group.as_ref().filter(|_| case.labels.skip.is_none()) {
            let least = least_in_group.entry(group).or_insert(f64::INFINITY);
            *least = credit(case, outcome).min(*least);
        }
    }
    let score_case = |(case, (outcome, reused)): (&RubricCase, (Outcome, bool))| CaseResult {
        name: case.name.clone(),
        labels: case.labels.clone(),
        flaky: Standing::of(&case.labels, &outcome) == Standing::Flaky,
        score: case.points
            * case
                .group
                .as_ref()
                .and_then(|group| least_in_group.get(group))
                .map_or(credit(case, &outcome), |least| *least),
        blocked: is_blocked(case, &failed),
        max_score: case.points,
        hidden: case.hidden,
        reused,
        outcome,
    };
    let mut cases: Vec<CaseResult> = rubric.cases.iter().zip(outcomes).map(score_case).collect();
    let sum: f64 = cases.iter().map(|case| case.score).sum();
    if rubric.has_nominal_shares && rubric.points > 0.0 {
        settle_nominal_shares(&mut cases, sum / rubric.points);
    }
    let counted = cases.iter().filter(|case| case.labels.skip.is_none());
    let verdict = overall(counted.map(|case| case.outcome.verdict));
    // Avoid the floating-point error in a sum of the cases' points.
    let score = if verdict == Verdict::Ac { rubric.points } else { sum.min(rubric.points) };
    ProblemResult {
        id: rubric.id,
        verdict,
        score: (!verdict.needs_review()).then_some(score),
        raw_score: (!verdict.needs_review()).then_some(score),
        measured_score: (!verdict.needs_review()).then_some(score),
        deductions: Vec::new(),
        max_score: rubric.points,
        program: None,
        language: None,
        code_digest: None,
        failure: None,
        doubt: None,
        findings: Findings::default(),
        cases,
    }
}

fn is_blocked(case: &RubricCase, failed: &HashSet<&String>) -> bool {
    case.dependencies.requires.iter().any(|group| failed.contains(group))
}

/// The required groups that have a case which is not accepted, or is itself blocked.
fn failed_groups<'a>(cases: &'a [RubricCase], outcomes: &[(Outcome, bool)]) -> HashSet<&'a String> {
    let mut failed = HashSet::new();
    loop {
        let known = failed.len();
        for (case, (outcome, _)) in cases.iter().zip(outcomes) {
            let is_accepted = matches!(outcome.verdict, Verdict::Ac | Verdict::Partial);
            if is_blocked(case, &failed) || (case.labels.skip.is_none() && !is_accepted) {
                failed.extend(&case.dependencies.member_of);
            }
        }
        if failed.len() == known {
            return failed;
        }
    }
}

/// Only a program that ran earns a package's `reject_score`.
fn credit(case: &RubricCase, outcome: &Outcome) -> f64 {
    use Verdict::{Mle, Ole, Re, Tle, Wa};
    let is_rejected = matches!(outcome.verdict, Wa | Tle | Mle | Ole | Re);
    case.reject_credit.filter(|_| is_rejected).unwrap_or(outcome.earned())
}

/// A case below its nominal share lacks nothing if the total is full. `total` is 1 if it is.
fn settle_nominal_shares(cases: &mut [CaseResult], total: f64) {
    let is_accepted =
        |case: &CaseResult| matches!(case.outcome.verdict, Verdict::Ac | Verdict::Partial);
    if total > 1.0 + EPSILON {
        for case in cases.iter_mut().filter(|case| case.outcome.earned() > 1.0) {
            let cause = "The checker's scores add up to more than the package's `range`";
            (case.outcome, case.score) = (Outcome::error(cause.to_owned()), 0.0);
        }
    } else if total >= 1.0 - EPSILON && cases.iter().all(is_accepted) {
        for case in cases {
            (case.outcome.verdict, case.outcome.failure) = (Verdict::Ac, None);
            case.max_score = case.score;
        }
    }
}

fn overall(verdicts: impl Iterator<Item = Verdict> + Clone) -> Verdict {
    let first = |matches: fn(Verdict) -> bool| verdicts.clone().find(|&verdict| matches(verdict));
    first(|verdict| verdict == Verdict::Error)
        .or_else(|| first(Verdict::is_failure))
        .or_else(|| first(|verdict| verdict == Verdict::Skipped))
        .unwrap_or(if verdicts.clone().next().is_some() { Verdict::Ac } else { Verdict::Skipped })
}

/// Makes a problem `UNCLEAR` if, with all of its cases in, it has earned nothing and is still in doubt.
pub fn apply_doubt(problem: &mut ProblemResult) {
    let has_earned_nothing = problem.raw_score == Some(0.0) && problem.verdict.is_failure();
    let Some(doubt) = problem.doubt.take().filter(|_| has_earned_nothing) else { return };
    withhold_score(problem, Verdict::Unclear, doubt);
}

/// Takes the points for the rules that were broken. A rule that could not be checked is an `ERROR`.
pub fn apply_rules(problem: &mut ProblemResult, outcome: Result<Vec<Deduction>, String>) {
    match outcome {
        Err(cause) => withhold_score(problem, Verdict::Error, Failure::because(cause)),
        Ok(deductions) => {
            let total: f64 = deductions.iter().map(|deduction| deduction.points).sum();
            problem.score = problem.raw_score.map(|raw| (raw - total).max(0.0));
            (problem.measured_score, problem.deductions) = (problem.score, deductions);
        }
    }
}

pub(super) fn withhold_score(problem: &mut ProblemResult, verdict: Verdict, failure: Failure) {
    (problem.verdict, problem.failure) = (verdict, Some(failure));
    (problem.score, problem.raw_score, problem.measured_score) = (None, None, None);
    problem.deductions.clear();
    for case in problem.cases.iter_mut().filter(|case| case.labels.skip.is_none()) {
        (case.outcome, case.score, case.reused) = (Outcome::with_verdict(verdict), 0.0, false);
    }
}

pub fn score_submission(
    student: Student,
    notes: Vec<String>,
    problems: Vec<ProblemResult>,
) -> SubmissionResult {
    let score = total(problems.iter().map(|problem| problem.score));
    SubmissionResult {
        student,
        score,
        max_score: problems.iter().map(|problem| problem.max_score).sum(),
        unrounded_score: score,
        raw_score: total(problems.iter().map(|problem| problem.raw_score)),
        late_penalty: Some(0.0),
        marking: Marking::default(),
        rulings: Vec::new(),
        version: None,
        marked_version: None,
        timed_version: None,
        sandbox: None,
        notes,
        problems,
        own_problems: None,
        sources: Vec::new(),
    }
}

/// `None` if any of the scores is.
pub(super) fn total(scores: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    // The sum of nothing is -0.
    scores.sum::<Option<f64>>().map(|sum| sum + 0.0)
}
