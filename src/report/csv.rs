//! One row for each submission, for a spreadsheet.

use anyhow::Result;

use crate::model::Results;
use crate::scoring::row_for;
use crate::util::{sheet, text};

pub fn render(results: &Results) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut heading = ["id", "name", "late", "score", "max_score"].map(String::from).to_vec();
    for problem in &results.problems {
        let column = |name| as_text(&format!("{} {name}", problem.id));
        heading.extend(["score", "verdict", "passed", "cases"].map(column));
    }
    // Only a class with more than cases in its marks has these columns, so other files stay as they were.
    let is_marked = !results.policy.is_empty() || !results.adjustments.is_empty();
    let criteria = || results.policy.manual.iter().map(|criterion| &criterion.name);
    if is_marked {
        heading.extend(["raw_score", "submitted_at", "late_penalty"].map(String::from));
        heading.extend(criteria().map(|name| as_text(name)));
    }
    writer.write_record(heading)?;
    let score = |score: Option<f64>| score.map(text::number).unwrap_or_default();
    for submission in &results.submissions {
        let student = &submission.student;
        let name = as_text(student.name.as_deref().unwrap_or_default());
        // Plain folders have no deadline that could be unknown, and scripts expect `false` for them.
        let is_unknown = student.lateness().is_none() && student.lms.is_some();
        let late = if is_unknown { String::new() } else { student.late.to_string() };
        let mut row = vec![as_text(&student.id), name, late];
        row.extend([score(submission.score), text::number(submission.max_score)]);
        for problem in &submission.problems {
            row.extend([score(problem.score), problem.verdict.to_string()]);
            row.extend([problem.passed_cases().to_string(), problem.total_cases().to_string()]);
        }
        if is_marked {
            let time = as_text(student.submitted_at.as_deref().unwrap_or_default());
            row.extend([score(submission.raw_score), time, score(submission.late_penalty)]);
            let marks = row_for(submission, None, &results.adjustments).marks;
            row.extend(criteria().map(|name| score(marks.get(name).copied())));
        }
        writer.write_record(row)?;
    }
    Ok(writer.into_inner()?)
}

fn as_text(cell: &str) -> String {
    sheet::escape_formula(&text::visible(cell))
}
