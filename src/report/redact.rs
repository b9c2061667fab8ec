//! Takes out of results what students must not see.
//!
//! A program can echo its input through its output, its exit status, its time or its memory. So a
//! hidden case is rebuilt from its number and verdict, rather than cleaned field by field.

use crate::model::{
    CaseResult, Failure, Outcome, ProblemResult, ProblemSummary, Results, SubmissionResult, Verdict,
};
use crate::util::text;

const ERROR_CAUSE: &str =
    "This could not be judged, through no fault of the program. Staff will look into it";

impl Results {
    pub fn redacted(&self) -> Self {
        let submissions = self.submissions.iter().map(SubmissionResult::redacted).collect();
        let mut results = Self {
            submissions,
            problems: self.problems.clone(),
            notes: self.notes.clone(),
            machines: self.machines.clone(),
            shard: None,
            downloads: Vec::new(),
            cases_digest: None,
            ..*self
        };
        results.recount();
        results
    }

    /// All that one student may see.
    pub fn for_student(&self, submission: &SubmissionResult) -> Self {
        let mut own = submission.redacted();
        own.problems.iter_mut().for_each(ProblemResult::rerun_at_home);
        let mut results = Self {
            submissions: vec![own],
            problems: self.problems.iter().map(ProblemSummary::blank).collect(),
            notes: Vec::new(),
            machines: Vec::new(),
            shard: None,
            downloads: Vec::new(),
            cases_digest: None,
            ..*self
        };
        results.recount();
        results
    }
}

impl SubmissionResult {
    fn redacted(&self) -> Self {
        let mut redacted = self.clone();
        for problem in &mut redacted.problems {
            if problem.verdict == Verdict::Error && problem.failure.is_some() {
                problem.failure = Some(Failure::because(ERROR_CAUSE));
            }
            problem.doubt = None;
            let mut number = 0;
            for case in &mut problem.cases {
                if case.hidden {
                    number += 1;
                    let outcome = Outcome::not_run(case.outcome.verdict);
                    *case = CaseResult { name: format!("hidden case {number}"), outcome, ..*case };
                } else if case.outcome.verdict == Verdict::Error && case.outcome.failure.is_some() {
                    case.outcome = Outcome::error(ERROR_CAUSE);
                } else if let Some(failure) = &mut case.outcome.failure {
                    failure.judge_message.clear();
                }
            }
        }
        redacted
    }
}

impl ProblemResult {
    /// The staff's commands name their own folders. These work from the student's.
    fn rerun_at_home(&mut self) {
        let words = ["grader", "run", ".", "-p", &self.id];
        if let Some(failure) = self.failure.as_mut().filter(|failure| !failure.rerun.is_empty()) {
            failure.rerun = text::command_line(words);
        }
        for case in &mut self.cases {
            if let Some(failure) =
                case.outcome.failure.as_mut().filter(|failure| !failure.rerun.is_empty())
            {
                failure.rerun = text::command_line(words.into_iter().chain(["--case", &case.name]));
            }
        }
    }
}
