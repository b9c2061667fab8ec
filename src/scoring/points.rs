//! Adds outcomes up into verdicts, scores and pass rates.

use std::collections::HashMap;

use crate::model::{
    CaseResult, Insights, Outcome, ProblemResult, ProblemSummary, Results, Rubric, RubricCase,
    Student, Subject, SubmissionResult, Verdict,
};

impl Rubric {
    /// `outcomes` has one for each case, with whether it was reused.
    pub fn tally(self, outcomes: Vec<(Outcome, bool)>) -> ProblemResult {
        let verdict = overall(outcomes.iter().map(|(outcome, _)| outcome.verdict));
        let credit =
            |outcome: &Outcome| outcome.credit.unwrap_or(f64::from(outcome.verdict == Verdict::Ac));
        let mut least_in_group = HashMap::new();
        for (case, (outcome, _)) in self.cases.iter().zip(&outcomes) {
            if let Some(group) = &case.group {
                let least = least_in_group.entry(group.clone()).or_insert(1.0);
                *least = credit(outcome).min(*least);
            }
        }
        let case_result = |(case, (outcome, reused)): (RubricCase, (Outcome, bool))| {
            let of_group = case.group.map(|group| least_in_group[&group]);
            CaseResult {
                name: case.name,
                score: case.points * of_group.unwrap_or_else(|| credit(&outcome)),
                max_score: case.points,
                hidden: case.hidden,
                reused,
                outcome,
            }
        };
        let cases: Vec<CaseResult> =
            self.cases.into_iter().zip(outcomes).map(case_result).collect();
        // Thirds do not quite add up to a whole.
        let score = if verdict == Verdict::Ac {
            self.points
        } else {
            cases.iter().map(|case| case.score).sum()
        };
        ProblemResult {
            id: self.id,
            verdict,
            score: (!verdict.needs_a_person()).then_some(score),
            max_score: self.points,
            program: None,
            language: None,
            failure: None,
            doubt: None,
            cases,
        }
    }
}

impl ProblemResult {
    /// Once all of its cases are in, a doubt that they all share takes the place of their verdicts.
    pub fn settle_doubt(&mut self) {
        let Some(doubt) = self.doubt.take() else { return };
        (self.verdict, self.score, self.failure) = (Verdict::Unclear, None, Some(doubt));
        for case in &mut self.cases {
            (case.outcome, case.score, case.reused) =
                (Outcome::not_run(Verdict::Unclear), 0.0, false);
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
        // The sum of nothing is -0.
        let score =
            problems.iter().map(|problem| problem.score).sum::<Option<f64>>().map(|sum| sum + 0.0);
        let max_score = problems.iter().map(|problem| problem.max_score).sum();
        Self { student, score, unrounded_score: score, max_score, notes, problems }
    }
}

impl ProblemSummary {
    /// A copy without the insights, which can be large.
    pub fn blank(&self) -> Self {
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

    pub fn has_skipped_cases(&self) -> bool {
        self.entries()
            .flat_map(|(_, problem)| &problem.cases)
            .any(|case| case.outcome.verdict == Verdict::Skipped)
    }

    pub fn has(&self, is_it: impl Fn(Verdict) -> bool) -> bool {
        self.entries().any(|(_, problem)| is_it(problem.verdict))
    }
}
