//! Adds outcomes up into verdicts, scores and pass rates.

use std::collections::HashMap;

use super::{
    CaseResult, Insights, Outcome, ProblemResult, ProblemSummary, Results, Subject,
    SubmissionResult, Verdict,
};
use crate::submission::Student;
use crate::suite::{Case, Problem, ProblemInfo};

impl ProblemResult {
    /// `outcomes` has one for each of the problem's cases, with whether it was reused.
    pub fn tally(problem: &Problem, outcomes: Vec<(Outcome, bool)>) -> Self {
        let verdict = overall(outcomes.iter().map(|(outcome, _)| outcome.verdict));
        let credit =
            |outcome: &Outcome| outcome.credit.unwrap_or(f64::from(outcome.verdict == Verdict::Ac));
        let mut least_in_group = HashMap::new();
        for (case, (outcome, _)) in problem.cases.iter().zip(&outcomes) {
            if let Some(group) = &case.worth.all_or_nothing {
                let least = least_in_group.entry(group).or_insert(1.0);
                *least = credit(outcome).min(*least);
            }
        }
        let case_result = |(case, (outcome, reused)): (&Case, (Outcome, bool))| {
            let of_group = case.worth.all_or_nothing.as_ref().map(|group| least_in_group[group]);
            CaseResult {
                name: case.name.clone(),
                score: case.worth.points * of_group.unwrap_or_else(|| credit(&outcome)),
                max_score: case.worth.points,
                hidden: case.worth.is_hidden,
                reused,
                outcome,
            }
        };
        let cases: Vec<CaseResult> = problem.cases.iter().zip(outcomes).map(case_result).collect();
        let points = if problem.is_partial {
            cases.iter().map(|case| case.max_score).sum()
        } else {
            problem.info.points
        };
        // Thirds do not quite add up to a whole.
        let score =
            if verdict == Verdict::Ac { points } else { cases.iter().map(|case| case.score).sum() };
        Self {
            id: problem.info.id.clone(),
            verdict,
            score: (!verdict.needs_a_person()).then_some(score),
            max_score: points,
            program: None,
            language: None,
            failure: None,
            cases,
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
    pub fn tally(student: Student, notes: Vec<String>, problems: Vec<ProblemResult>) -> Self {
        let score = problems.iter().map(|problem| problem.score).sum();
        let max_score = problems.iter().map(|problem| problem.max_score).sum();
        Self { student, score, unrounded_score: score, max_score, notes, problems }
    }
}

impl ProblemSummary {
    /// With nothing counted yet.
    pub fn of(problem: &ProblemInfo) -> Self {
        Self {
            id: problem.id.clone(),
            number: problem.number.clone(),
            title: problem.title.clone(),
            passed_users: 0,
            total_users: 0,
            passed_cases: 0,
            total_cases: 0,
            insights: None,
        }
    }

    /// A copy without the insights, which can be large.
    pub(super) fn blank(&self) -> Self {
        Self {
            id: self.id.clone(),
            number: self.number.clone(),
            title: self.title.clone(),
            insights: None,
            ..*self
        }
    }
}

impl Results {
    /// Works the pass rates out afresh from the submissions.
    pub fn recount(&mut self) {
        for (index, summary) in self.problems.iter_mut().enumerate() {
            let all = self
                .submissions
                .iter()
                .filter_map(|one| Some((&one.student, one.problems.get(index)?)));
            let handed_in: Vec<_> =
                all.filter(|(_, result)| result.verdict != Verdict::Missing).collect();
            let results = || handed_in.iter().map(|(_, result)| *result);
            summary.passed_users = results().filter(|result| result.verdict == Verdict::Ac).count();
            summary.total_users = handed_in.len();
            summary.passed_cases = results().map(ProblemResult::passed_cases).sum();
            summary.total_cases = results().map(|result| result.cases.len()).sum();
            summary.insights = (self.subject == Subject::Class).then(|| Insights::of(&handed_in));
        }
    }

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
