//! Gradescope's `results.json`, which the student reads.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::redact::for_student;
use super::scores::group_notes;
use super::style::Style;
use super::{deductions, failure, findings, marking};
use crate::model::{CaseResult, ProblemResult, Results, Verdict};
use crate::util::text;

/// The first bytes of this report. The grader uses them to recognise a file that it wrote.
pub const FILE_PREFIX: &str = "{\n  \"extra_data\": {\n    \"written_by\": \"grader\"";

pub fn ensure_one_submission(submissions: usize) -> Result<()> {
    ensure!(
        submissions == 1,
        "--gradescope holds one submission, not {submissions}; save the results with --json, then use `grader report --student ID --gradescope FILE RESULTS`"
    );
    Ok(())
}

pub fn render(results: &Results) -> Result<Vec<u8>> {
    ensure_one_submission(results.submissions.len())?;
    let submission = &results.submissions[0];
    let own = for_student(results, submission);
    let mut tests = Vec::new();
    for (_, problem) in own.entries() {
        // Without a total Gradescope adds the tests up, which would turn "no score" into 0.
        tests.push(problem_test(problem, submission.score.is_some()));
        if problem.failure.is_none() {
            let counted = problem.cases.iter().filter(|case| case.labels.skip.is_none());
            tests.extend(counted.map(|case| case_test(problem, case)));
        }
        tests.extend(problem.deductions.iter().map(|one| {
            let name = format!("{}: {}", problem.id, deductions::title(one));
            entry(&name, false, deductions::reason(one))
        }));
    }
    let output = match submission.score {
        None if !submission.problems.iter().any(|problem| problem.verdict.needs_review()) => {
            "This submission has no score until staff have marked it."
        }
        None => {
            "This submission has no score yet: a part of it could not be judged. Please tell the course staff."
        }
        Some(_) if own.partial => "Some cases were not run, so this score is not final.",
        Some(_) => "",
    };
    let output = output.to_owned() + &marking::for_feedback(&own.submissions[0], Style::PLAIN);
    let mut report = json!({
        "extra_data": {"written_by": "grader"},
        "output": output.trim(),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    });
    if let Some(score) = submission.score {
        report["score"] = text::rounded(score).into();
    }
    Ok(format!("{report:#}\n").into_bytes())
}

/// Only the problem gets points, since the rounded points of its cases may not add up to its score.
fn problem_test(problem: &ProblemResult, is_scored: bool) -> Value {
    let details = match &problem.failure {
        Some(found) => failure::details(found, None, Style::PLAIN),
        None => {
            let (passed, total) = (problem.passed_cases(), problem.total_cases());
            format!("{passed} of {total} cases passed.\n{}", group_notes(problem)).trim_end().into()
        }
    };
    let details = [vec![details], findings::blocks("", &problem.findings, Style::PLAIN)]
        .concat()
        .join("\n\n");
    let mut test = test(&problem.id, problem.verdict, &details);
    if let Some(score) = problem.score.filter(|_| is_scored) {
        test["score"] = text::rounded(score).into();
        test["max_score"] = text::rounded(problem.max_score).into();
    }
    test
}

fn case_test(problem: &ProblemResult, case: &CaseResult) -> Value {
    let details =
        failure::case_details(case, Style::PLAIN).filter(|_| case.outcome.failure.is_some());
    let hint =
        failure::labelled("hint", case.labels.hint.as_deref().unwrap_or_default(), Style::PLAIN);
    let name = case.labels.title.as_ref().unwrap_or(&case.name);
    let name = format!("{}: {name}{}", problem.id, failure::points(case));
    test(&name, case.outcome.verdict, &details.unwrap_or(hint))
}

fn test(name: &str, verdict: Verdict, details: &str) -> Value {
    entry(name, verdict == Verdict::Ac, format!("{verdict} ({})\n{details}", verdict.meaning()))
}

fn entry(name: &str, has_passed: bool, output: String) -> Value {
    json!({
        "name": text::visible(name),
        "name_format": "text",
        "status": if has_passed { "passed" } else { "failed" },
        "output": output,
        "output_format": "text",
        "visibility": "visible",
    })
}
