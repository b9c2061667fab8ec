//! Scores for cases, problems and submissions.

use std::collections::HashMap;

use crate::model::{
    CaseResult, Outcome, ProblemResult, Rubric, RubricCase, Student, SubmissionResult, Verdict,
};

/// `outcomes` has one for each of the rubric's cases, with whether it was reused.
pub fn score_problem(rubric: Rubric, outcomes: Vec<(Outcome, bool)>) -> ProblemResult {
    let verdict = overall(outcomes.iter().map(|(outcome, _)| outcome.verdict));
    let mut least_in_group = HashMap::new();
    for (case, (outcome, _)) in rubric.cases.iter().zip(&outcomes) {
        if let Some(group) = &case.group {
            let least = least_in_group.entry(group.clone()).or_insert(1.0);
            *least = outcome.earned().min(*least);
        }
    }
    let score_case = |(case, (outcome, reused)): (RubricCase, (Outcome, bool))| CaseResult {
        name: case.name,
        score: case.points * case.group.map_or(outcome.earned(), |group| least_in_group[&group]),
        max_score: case.points,
        hidden: case.hidden,
        reused,
        outcome,
    };
    let cases: Vec<CaseResult> = rubric.cases.into_iter().zip(outcomes).map(score_case).collect();
    let sum = cases.iter().map(|case| case.score).sum();
    // Avoid the floating-point error in a sum of the cases' points.
    let score = if verdict == Verdict::Ac { rubric.points } else { sum };
    ProblemResult {
        id: rubric.id,
        verdict,
        score: (!verdict.needs_review()).then_some(score),
        max_score: rubric.points,
        program: None,
        language: None,
        failure: None,
        doubt: None,
        cases,
    }
}

fn overall(verdicts: impl Iterator<Item = Verdict> + Clone) -> Verdict {
    let first = |matches: fn(Verdict) -> bool| verdicts.clone().find(|&verdict| matches(verdict));
    first(|verdict| verdict == Verdict::Error)
        .or_else(|| first(Verdict::is_failure))
        .or_else(|| first(|verdict| verdict == Verdict::Skipped))
        .unwrap_or(Verdict::Ac)
}

/// Makes a problem `UNCLEAR` if, with all of its cases in, it has earned nothing and is still in doubt.
pub fn apply_doubt(problem: &mut ProblemResult) {
    let has_earned_nothing = problem.score == Some(0.0) && problem.verdict.is_failure();
    let Some(doubt) = problem.doubt.take().filter(|_| has_earned_nothing) else { return };
    (problem.verdict, problem.score, problem.failure) = (Verdict::Unclear, None, Some(doubt));
    for case in &mut problem.cases {
        (case.outcome, case.score, case.reused) =
            (Outcome::with_verdict(Verdict::Unclear), 0.0, false);
    }
}

pub fn score_submission(
    student: Student,
    notes: Vec<String>,
    problems: Vec<ProblemResult>,
) -> SubmissionResult {
    let sum: Option<f64> = problems.iter().map(|problem| problem.score).sum();
    // The sum of nothing is -0.
    let score = sum.map(|sum| sum + 0.0);
    let max_score = problems.iter().map(|problem| problem.max_score).sum();
    let (unrounded_score, sandbox) = (score, None);
    SubmissionResult { student, score, unrounded_score, max_score, sandbox, notes, problems }
}
