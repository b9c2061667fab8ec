//! The feedback for one student.

use super::redact::for_student;
use super::style::Style;
use super::wording::Wording;
use super::{deductions, failure, folding, marking};
use crate::model::{CaseResult, ProblemResult, ProblemSummary, Results, SubmissionResult, Verdict};
use crate::util::text;

/// The feedback is rendered from redacted results alone, so it cannot show more than they hold.
pub fn render(results: &Results, submission: &SubmissionResult, style: Style) -> String {
    let results = for_student(results, submission);
    let own = &results.submissions[0];
    let mut page = style.bold(&format!("Feedback for {}", own.student)) + "\n";
    page += &match own.score {
        Some(_) => format!("Score: {}\n", own.score_text()),
        None => "Score: open, until staff have looked at it\n".to_owned(),
    };
    page.extend(
        own.student.submitted_at.iter().map(|time| format!("Handed in: {}\n", text::visible(time))),
    );
    if own.student.late {
        let has_none = own.late_penalty.is_none_or(|it| it == 0.0) && own.score.is_some()
            || results.policy.late.is_none();
        page += if has_none {
            "Handed in late. The score has no penalty in it.\n"
        } else {
            "Handed in late.\n"
        };
    }
    page.extend(marking::circumstances(own).into_iter().map(|line| line + "\n"));
    if results.partial {
        page += "Only some of the grading is done, so the score is not final.\n";
    }
    page.extend(own.notes.iter().map(|note| format!("Note: {}\n", text::visible(note))));
    page += &marking::for_feedback(own, style);
    for (summary, problem) in results.problems.iter().zip(&own.problems) {
        page += &of_problem(summary, problem, style);
    }
    page
}

fn of_problem(summary: &ProblemSummary, problem: &ProblemResult, style: Style) -> String {
    let title = text::visible(summary.title.as_ref().unwrap_or(&summary.id));
    let score = text::score(problem.score, problem.max_score);
    let mut section = format!("\n{}\n", style.bold(&format!("== {title}: {score} ==")));
    if let Some(program) = &problem.program {
        let (passed, total) = (problem.passed_cases(), text::count(problem.total_cases(), "case"));
        section += &format!("{} passed {passed} of {total}.\n", text::visible(program));
    }
    if let Some(block) = failure::of_problem(&problem.id, problem, style) {
        return section + &block;
    }
    let has_passed = |case: &CaseResult| case.outcome.verdict == Verdict::Ac;
    if problem.cases.iter().any(|case| has_passed(case) && case.score < case.max_score) {
        section += "Some cases earn their points only if their whole group passes.\n";
    }
    for block in folding::failures(&problem.id, &problem.cases, Wording::Verdicts, style) {
        section += &format!("\n{block}");
    }
    for block in deductions::blocks(&problem.id, problem, style) {
        section += &format!("\n{block}");
    }
    let hidden = problem.cases.iter().filter(|case| case.hidden && case.labels.skip.is_none());
    if !hidden.clone().all(has_passed) {
        section.push('\n');
        for case @ CaseResult { name, outcome, .. } in hidden {
            let (verdict, points) = (outcome.verdict, failure::points(case));
            section += &format!("{name}: {verdict} ({}){points}\n", verdict.meaning());
        }
    }
    section
}
