//! Removes what students must not see from the results.
//!
//! A program can echo its input through its output, its exit status, its time or its memory. So a
//! hidden case is rebuilt from its number and verdict, rather than cleaned field by field.

use crate::model::{
    CaseLabels, CaseResult, Example, Failure, HiddenDetail, Outcome, ProblemResult, ProblemSummary,
    Results, SubmissionResult, Verdict,
};
use crate::scoring::update_summaries;
use crate::util::text;

const ERROR_CAUSE: &str =
    "This could not be judged, through no fault of the program. Staff will look into it";

pub fn redacted(results: &Results) -> Results {
    let submissions = results
        .submissions
        .iter()
        .map(|one| redact_submission(one, results.hidden_detail))
        .collect();
    let (notes, machines) = (results.notes.clone(), results.machines.clone());
    Results { notes, machines, ..with_submissions(results, submissions) }
}

/// All that one student may see.
pub fn for_student(results: &Results, submission: &SubmissionResult) -> Results {
    let mut own = redact_submission(submission, results.hidden_detail);
    own.problems.iter_mut().for_each(rerun_from_own_folder);
    with_submissions(results, vec![own])
}

fn with_submissions(results: &Results, submissions: Vec<SubmissionResult>) -> Results {
    // The insights name hidden cases and other students, so they are worked out again.
    let without_insights = |summary: &ProblemSummary| ProblemSummary {
        id: summary.id.clone(),
        number: summary.number.clone(),
        title: summary.title.clone(),
        insights: None,
        ..*summary
    };
    let mut redacted = Results {
        submissions,
        problems: results.problems.iter().map(without_insights).collect(),
        redacted: true,
        notes: Vec::new(),
        machines: Vec::new(),
        shard: None,
        downloads: Vec::new(),
        cases_digest: None,
        title: results.title.clone(),
        date: results.date.clone(),
        rerun_folder: None,
        policy: results.policy.clone(),
        adjustments: Vec::new(),
        roster: Vec::new(),
        ..*results
    };
    update_summaries(&mut redacted);
    redacted
}

fn redact_submission(submission: &SubmissionResult, detail: HiddenDetail) -> SubmissionResult {
    let mut redacted = submission.clone();
    // These are for staff.
    (redacted.sources, redacted.own_problems) = (Vec::new(), None);
    (redacted.version, redacted.marked_version, redacted.marking.has_changed) = (None, None, false);
    redacted.timed_version = None;
    (redacted.marking.warnings, redacted.marking.awaiting) = (Vec::new(), Vec::new());
    for problem in &mut redacted.problems {
        (problem.code_digest, problem.findings.unset_memory) = (None, None);
        if problem.verdict == Verdict::Error && problem.failure.is_some() {
            problem.failure = Some(Failure::because(ERROR_CAUSE));
        }
        problem.doubt = None;
        if let Some(failure) = &mut problem.failure {
            failure.refused.clear();
            failure.judge_message.clear();
        }
        let mut number = 0;
        for case in &mut problem.cases {
            if case.hidden && detail != HiddenDetail::All {
                number += 1;
                let outcome = Outcome::with_verdict(case.outcome.verdict);
                // Only whether there is a reason stays, since that changes what the case counts for.
                let blank = |reason: &Option<String>| reason.as_ref().map(|_| "hidden".to_owned());
                let (known_failure, skip) =
                    (blank(&case.labels.known_failure), blank(&case.labels.skip));
                let shown =
                    |text: &Option<String>| text.clone().filter(|_| detail == HiddenDetail::Title);
                let (title, hint) = (shown(&case.labels.title), shown(&case.labels.hint));
                let labels =
                    CaseLabels { title, hint, points: case.labels.points, known_failure, skip };
                let name = format!("hidden case {number}");
                *case = CaseResult { name, labels, outcome, flaky: false, ..*case };
            } else if case.outcome.verdict == Verdict::Error && case.outcome.failure.is_some() {
                case.outcome = Outcome::error(ERROR_CAUSE);
            } else if let Some(failure) = &mut case.outcome.failure {
                failure.judge_message.clear();
                failure.passes_with.clear();
                failure.refused.clear();
            }
        }
    }
    redacted
}

/// Rewrites the rerun commands, which name the staff's folders, to work in the student's folder.
fn rerun_from_own_folder(problem: &mut ProblemResult) {
    let words = ["grader", "run", ".", "-p", &problem.id];
    let rewrite = |failure: &mut Failure, case: Option<&str>, is_in_the_kit: bool| {
        let flags = case.into_iter().flat_map(|name| ["--case", name]);
        failure.rerun = match std::mem::take(&mut failure.by_hand) {
            none if none.is_empty() && is_in_the_kit && !failure.rerun.is_empty() => {
                text::command_line(words.into_iter().chain(flags))
            }
            by_hand => by_hand,
        };
    };
    problem.failure.iter_mut().for_each(|failure| rewrite(failure, None, true));
    if let Some(Example { failure, case, .. }) = &mut problem.findings.example {
        rewrite(failure, case.as_deref(), true);
    }
    for CaseResult { name, outcome, hidden, .. } in &mut problem.cases {
        outcome.failure.iter_mut().for_each(|failure| rewrite(failure, Some(name), !*hidden));
    }
}
