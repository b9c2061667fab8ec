//! What one student is told.

use super::failure;
use super::redact::for_student;
use super::style::Style;
use crate::model::{ProblemResult, ProblemSummary, Results, SubmissionResult, Verdict};
use crate::util::text;

/// The feedback is drawn from redacted results alone, so it cannot show more than they hold.
pub fn render(results: &Results, submission: &SubmissionResult, style: Style) -> String {
    let results = for_student(results, submission);
    let own = &results.submissions[0];
    let mut page = style.bold(&format!("Feedback for {}", own.student)) + "\n";
    page += &match own.score {
        Some(_) => format!("Score: {}\n", own.score_text()),
        None => "Score: open, until staff have looked at it\n".to_owned(),
    };
    let remarks = [
        (own.student.late, "Handed in late. The score has no penalty in it.\n"),
        (results.partial, "Only some of the grading is done, so the score is not final.\n"),
    ];
    page.extend(remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, remark)| remark));
    page.extend(own.notes.iter().map(|note| format!("Note: {}\n", text::visible(note))));
    for (summary, problem) in results.problems.iter().zip(&own.problems) {
        page += &of_problem(summary, problem, style);
    }
    page
}

fn of_problem(summary: &ProblemSummary, problem: &ProblemResult, style: Style) -> String {
    let title = text::visible(summary.title.as_ref().unwrap_or(&summary.id));
    let mut section = format!(
        "\n{}\n",
        style.bold(&format!("== {title}: {} ==", text::score(problem.score, problem.max_score)))
    );
    if let Some(program) = &problem.program {
        section += &format!(
            "{} passed {} of {}.\n",
            text::visible(program),
            problem.passed_cases(),
            text::count(problem.cases.len(), "case")
        );
    }
    if let Some(whole) = &problem.failure {
        return section
            + &failure::heading(problem.verdict, &problem.id, style)
            + &failure::details(whole, None, style);
    }
    if problem
        .cases
        .iter()
        .any(|case| case.outcome.verdict == Verdict::Ac && case.score < case.max_score)
    {
        section += "Some cases earn their points only if their whole group passes.\n";
    }
    for fold in failure::fold(&problem.cases) {
        section += &format!("\n{}", failure::folded(&problem.id, &fold, style));
    }
    let hidden: Vec<_> = problem.cases.iter().filter(|case| case.hidden).collect();
    if hidden.iter().any(|case| case.outcome.verdict != Verdict::Ac) {
        section.push('\n');
        section.extend(hidden.iter().map(|case| {
            format!(
                "{}: {} ({})\n",
                case.name,
                case.outcome.verdict,
                case.outcome.verdict.meaning()
            )
        }));
    }
    section
}
