//! `sources/info.csv`, the list of files that the plagiarism detector Dolos reads.

use anyhow::Result;

use crate::model::Results;
use crate::util::{files, sheet, text};

/// `has_file` tells whether `sources/` has a path.
pub fn render(results: &Results, has_file: impl Fn(&str) -> bool) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["filename", "full_name", "created_at"])?;
    for one in &results.submissions {
        let problems = one.own_problems.as_ref().unwrap_or(&one.problems);
        let is_graded_code = |language: &Option<String>| {
            let graded = problems.iter().filter_map(|problem| problem.language.as_ref());
            language.as_ref().is_some_and(|own| {
                own != "make" && graded.clone().any(|it| it == own || it == "make")
            })
        };
        for file in one.sources.iter().filter(|file| is_graded_code(&file.language)) {
            // With `./`, no spreadsheet takes it for a formula.
            let path = format!("./{}/{}", files::safe_name(&one.student.id), file.name);
            let time = text::visible(one.student.submitted_at.as_deref().unwrap_or_default());
            if has_file(&path) {
                writer.write_record([
                    path,
                    sheet::escape_formula(&one.student.to_string()),
                    time,
                ])?;
            }
        }
    }
    Ok(writer.into_inner()?)
}
