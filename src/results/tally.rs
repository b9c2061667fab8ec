//! Adds outcomes up into verdicts, scores and pass rates.

use super::{
    CaseResult, Outcome, ProblemResult, ProblemSummary, Results, SubmissionResult, Verdict,
};
use crate::suite::{Problem, ProblemInfo};

impl ProblemResult {
    /// `outcomes` has one for each of the problem's cases.
    pub fn tally(problem: &Problem, outcomes: Vec<Outcome>) -> Self {
        let points = problem.info.points;
        let share = points / outcomes.len() as f64;
        let passed = outcomes.iter().filter(|outcome| outcome.verdict == Verdict::Ac).count();
        let verdict = overall(outcomes.iter().map(|outcome| outcome.verdict));
        let score = points * passed as f64 / outcomes.len() as f64;
        let cases = problem.cases.iter().zip(outcomes).map(|(case, outcome)| CaseResult {
            name: case.name.clone(),
            score: if outcome.verdict == Verdict::Ac { share } else { 0.0 },
            max_score: share,
            hidden: case.is_hidden,
            reused: false,
            outcome,
        });
        Self {
            id: problem.info.id.clone(),
            verdict,
            score: (!verdict.needs_a_person()).then_some(score),
            max_score: points,
            program: None,
            language: None,
            failure: None,
            cases: cases.collect(),
        }
    }

    pub fn passed_cases(&self) -> usize {
        self.cases.iter().filter(|case| case.outcome.verdict == Verdict::Ac).count()
    }
}

fn overall(verdicts: impl Iterator<Item = Verdict> + Clone) -> Verdict {
    let first = |is_it: fn(Verdict) -> bool| verdicts.clone().find(|&verdict| is_it(verdict));
    first(|verdict| verdict == Verdict::Error)
        .or_else(|| first(Verdict::is_failure))
        .or_else(|| first(|verdict| verdict == Verdict::Skipped))
        .unwrap_or(Verdict::Ac)
}

impl SubmissionResult {
    pub fn tally(id: String, notes: Vec<String>, problems: Vec<ProblemResult>) -> Self {
        let score = problems.iter().map(|problem| problem.score).sum();
        let max_score = problems.iter().map(|problem| problem.max_score).sum();
        Self { id, score, max_score, notes, problems }
    }
}

impl ProblemSummary {
    pub fn tally(problem: &ProblemInfo, submissions: &[SubmissionResult]) -> Self {
        let handed_in = || {
            let all = submissions.iter().flat_map(|submission| &submission.problems);
            all.filter(|result| result.id == problem.id && result.verdict != Verdict::Missing)
        };
        Self {
            id: problem.id.clone(),
            number: problem.number.clone(),
            title: problem.title.clone(),
            passed_users: handed_in().filter(|result| result.verdict == Verdict::Ac).count(),
            total_users: handed_in().count(),
            passed_cases: handed_in().map(ProblemResult::passed_cases).sum(),
            total_cases: handed_in().map(|result| result.cases.len()).sum(),
        }
    }
}

impl Results {
    /// Each problem's result, with its submission.
    pub fn entries(&self) -> impl Iterator<Item = (&SubmissionResult, &ProblemResult)> {
        self.submissions.iter().flat_map(|submission| {
            submission.problems.iter().map(move |problem| (submission, problem))
        })
    }

    pub fn has(&self, is_it: impl Fn(Verdict) -> bool) -> bool {
        self.entries().any(|(_, problem)| is_it(problem.verdict))
    }
}
