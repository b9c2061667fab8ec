//! JUnit XML for CI systems: a test suite for each submission and problem.

use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::style::Style;
use super::wording::standing_note;
use super::{deductions, failure};
use crate::model::{CaseResult, ProblemResult, Results, Standing, Subject};
use crate::util::text;

pub fn render(results: &Results) -> Result<Vec<u8>> {
    let mut report = Report::new("grader");
    for (submission, problem) in results.entries() {
        let name = match results.subject {
            Subject::Class => text::visible(format!("{}.{}", submission.student.id, problem.id)),
            _ => text::visible(&problem.id),
        };
        let mut suite = TestSuite::new(&name);
        let mut total = Duration::ZERO;
        for (index, case) in problem.cases.iter().enumerate() {
            let status = status(problem, case, index == 0);
            let mut test = TestCase::new(text::visible(&case.name), status);
            test.set_classname(&name).set_time(case.outcome.wall());
            if let Some(title) = &case.labels.title {
                test.add_property(("title", text::visible(title).as_str()));
            }
            if case.labels.points.is_some() {
                test.add_property(("points", text::number(case.score).as_str()));
                test.add_property(("max_points", text::number(case.max_score).as_str()));
            }
            suite.add_test_case(test);
            total = total.saturating_add(case.outcome.wall());
        }
        for deduction in &problem.deductions {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_type("RULE").set_message(deductions::title(deduction));
            status.set_description(deductions::reason(deduction));
            let mut test =
                TestCase::new(format!("rule {}: {}", deduction.rule, deduction.check), status);
            test.set_classname(&name);
            suite.add_test_case(test);
        }
        suite.set_time(total);
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?.into_bytes())
}

fn status(problem: &ProblemResult, case: &CaseResult, is_first: bool) -> TestCaseStatus {
    let verdict = case.outcome.verdict;
    let note = standing_note(case).map(text::visible);
    let mut status = match case.standing() {
        Standing::Passed | Standing::Flaky => TestCaseStatus::success(),
        // JUnit has no known failures. pytest reports its own as skipped too.
        Standing::Skipped | Standing::KnownFailure => TestCaseStatus::skipped(),
        _ if verdict.needs_review() => TestCaseStatus::non_success(NonSuccessKind::Error),
        Standing::Failed | Standing::UnexpectedPass => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
    };
    for cause in &case.outcome.earlier_failures {
        let mut earlier = TestRerun::new(NonSuccessKind::Failure);
        earlier.set_type("retry").set_message(text::visible(cause));
        status.add_rerun(earlier);
    }
    if let Some(note) = note {
        let prefix = if case.standing() == Standing::KnownFailure { "known failure: " } else { "" };
        status.set_message(format!("{prefix}{note}"));
        return status;
    }
    if verdict.is_failure() {
        status.set_type(verdict.to_string());
    }
    if let Some(found) = case.outcome.failure.as_deref().or(problem.failure.as_ref()) {
        status.set_message(failure::sentence(found));
        // A compiler's messages are the same for every case, so only the first carries them.
        if is_first || problem.failure.is_none() {
            status.set_description(failure::details(found, case.outcome.mismatch, Style::PLAIN));
        }
    }
    status
}
