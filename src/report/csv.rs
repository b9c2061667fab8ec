//! One row for each submission, for a spreadsheet.

use anyhow::Result;

use crate::model::Results;
use crate::util::text;

pub fn render(results: &Results) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut heading = ["id", "name", "late", "score", "max_score"].map(String::from).to_vec();
    for problem in &results.problems {
        let column = |name| escape_formula(&format!("{} {name}", problem.id));
        heading.extend(["score", "verdict", "passed", "cases"].map(column));
    }
    writer.write_record(heading)?;
    let score = |score: Option<f64>| score.map(text::number).unwrap_or_default();
    for submission in &results.submissions {
        let student = &submission.student;
        let name = escape_formula(student.name.as_deref().unwrap_or_default());
        // Plain folders have no deadline that could be unknown, and scripts expect `false` for them.
        let is_unknown = student.lateness().is_none() && student.lms.is_some();
        let late = if is_unknown { String::new() } else { student.late.to_string() };
        let mut row = vec![escape_formula(&student.id), name, late];
        row.extend([score(submission.score), text::number(submission.max_score)]);
        for problem in &submission.problems {
            row.extend([score(problem.score), problem.verdict.to_string()]);
            row.extend([problem.passed_cases().to_string(), problem.total_cases().to_string()]);
        }
        writer.write_record(row)?;
    }
    Ok(writer.into_inner()?)
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn escape_formula(cell: &str) -> String {
    let cell = text::visible(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}
