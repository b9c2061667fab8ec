//! One row for each submission, for a spreadsheet.

use anyhow::Result;

use crate::model::Results;
use crate::util::text;

pub fn render(results: &Results) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let columns = |id: &str| {
        ["score", "verdict", "passed", "cases"]
            .map(|column| escape_formula(&format!("{id} {column}")))
    };
    let heading = ["id", "name", "late", "score", "max_score"].map(str::to_owned).into_iter();
    writer.write_record(
        heading.chain(results.problems.iter().flat_map(|problem| columns(&problem.id))),
    )?;
    let score = |score: Option<f64>| score.map(text::number).unwrap_or_default();
    for submission in &results.submissions {
        let problems = submission.problems.iter().flat_map(|problem| {
            [
                score(problem.score),
                problem.verdict.to_string(),
                problem.passed_cases().to_string(),
                problem.cases.len().to_string(),
            ]
        });
        let student = &submission.student;
        let name = escape_formula(student.name.as_deref().unwrap_or_default());
        let totals = [
            escape_formula(&student.id),
            name,
            student.late.to_string(),
            score(submission.score),
            text::number(submission.max_score),
        ];
        writer.write_record(totals.into_iter().chain(problems))?;
    }
    Ok(writer.into_inner()?)
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn escape_formula(cell: &str) -> String {
    let cell = text::visible(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}
