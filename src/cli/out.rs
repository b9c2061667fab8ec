//! The flags of `--out`, and the summary of what was saved there.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::console::Console;
use super::reports::{ReportFlags, Reports};
use super::status::Status;
use crate::grading::{ColumnChoice, FillOptions, Graded, SaveSummary, ScoreChange, TypedGradebook};
use crate::store::{GRADEBOOK, HTML_REPORT, OUTDATED_GRADEBOOK, UpdateSummary};
use crate::util::{sheet, text};
use crate::workspace::SavedPath;

#[derive(clap::Args)]
#[command(next_help_heading = "For a class")]
pub struct OutFlags {
    /// Write the grades, the feedback and a web page to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<SavedPath>,
    /// A gradebook export or a roster. A filled copy is written to --out
    #[arg(long, value_name = "FILE", requires = "out")]
    gradebook: Option<SavedPath>,
    /// The gradebook's column to fill
    #[arg(long, value_name = "NAME", requires = "out")]
    column: Option<String>,
    /// The gradebook's column of student ids, or of groups [default: found from its headings and the ids]
    #[arg(long, value_name = "NAME", requires = "out")]
    id_column: Option<String>,
    /// The maximum mark of that column, if the gradebook does not state it clearly
    #[arg(long, value_name = "POINTS", requires = "out", value_parser = parse_points)]
    out_of: Option<f64>,
    /// Replace a different mark that is in the gradebook already
    #[arg(long, requires = "out")]
    overwrite: bool,
    /// Add the feedback to the gradebook's comments, for Moodle and Blackboard
    #[arg(long, requires = "out")]
    comments: bool,
    /// The mark for students who handed nothing in, such as 0
    #[arg(long, value_name = "MARK", requires = "out", value_parser = parse_mark)]
    missing: Option<String>,
    /// Your marks, extensions and comments, as CSV or .xlsx [default: adjustments.csv in --out]
    #[arg(long, value_name = "FILE")]
    pub adjust: Option<SavedPath>,
}

impl OutFlags {
    pub fn gradebook(&self) -> TypedGradebook {
        let (marks, ids) = (self.column.clone(), self.id_column.clone());
        TypedGradebook {
            file: self.gradebook.clone(),
            columns: ColumnChoice { marks, ids, out_of: self.out_of },
            options: FillOptions {
                overwrite: self.overwrite,
                comments: self.comments,
                missing: self.missing.clone(),
            },
        }
    }

    pub fn refuse_redaction(&self, reports: &ReportFlags) -> Result<()> {
        ensure!(
            self.out.is_none() || !reports.redact,
            "--out keeps hidden cases in full, for staff and for regrades, so it cannot go with --redact; grade with --out, then use `grader report DIR --redact --html FILE`"
        );
        Ok(())
    }
}

fn parse_points(typed: &str) -> Result<f64, &'static str> {
    let points = typed.parse().ok().filter(|points: &f64| points.is_finite() && *points > 0.0);
    points.ok_or("write a number above 0, such as 10 or 7.5")
}

fn parse_mark(typed: &str) -> Result<String, &'static str> {
    let is_word = !typed.is_empty() && typed.chars().all(|c| c.is_ascii_alphabetic());
    let is_mark = is_word || sheet::decimal(typed).is_some_and(|points| points >= 0.0);
    is_mark
        .then(|| typed.to_owned())
        .ok_or("write a number such as 0, or a word that the gradebook takes, such as EX")
}

/// Writes the reports, says what was saved, and gives the exit status.
pub fn finish(
    Graded { results, saved, error }: Graded,
    mut summary: String,
    reports: &Reports<'_>,
    console: &Console,
) -> Result<Status> {
    reports.deliver(&results, console)?;
    summary.extend(saved.as_ref().map(describe));
    if !summary.is_empty() {
        reports.say(console, |_| format!("\n{}\n", text::visible_lines(&summary)))?;
    }
    error.map_or(Ok(Status::of_a_class(&results)), Err)
}

pub fn describe(saved: &SaveSummary) -> String {
    let mut lines = Vec::new();
    if saved.has_outdated_gradebook {
        lines.push(format!(
            "The earlier {GRADEBOOK} has the old scores, and is now {OUTDATED_GRADEBOOK}."
        ));
    }
    lines.extend(saved.changes.as_deref().map(describe_changes));
    if !saved.omitted_downloads.is_empty() {
        lines.push(format!(
            "The last run also read {}. If that was left out by mistake, name it and grade again.",
            text::list(saved.omitted_downloads.iter().map(text::visible), 4)
        ));
    }
    lines.push(format!("Wrote {}; open {HTML_REPORT} there.", text::path(&saved.folder)));
    if let Some(filled) = &saved.gradebook {
        let path = text::path(saved.folder.join(GRADEBOOK));
        lines.push(format!("{}The filled gradebook is {path}.", filled.summary));
    }
    lines.extend(saved.advice.iter().cloned());
    let UpdateSummary { history, moved_edits, edits_in_place } = &saved.kept;
    if let Some(folder) = history.as_ref().map(text::path) {
        lines.push(format!("The files that were replaced or removed are in {folder}."));
    }
    let list = |paths: &[PathBuf]| text::list(paths.iter().map(text::path), 12);
    if !moved_edits.is_empty() {
        lines.push(format!("Edited or added by hand, and now kept as {}.", list(moved_edits)));
    }
    if !edits_in_place.is_empty() {
        lines.push(format!("Edited by hand, and left as it is: {}.", list(edits_in_place)));
    }
    lines.join("\n") + "\n"
}

fn describe_changes(changes: &[ScoreChange]) -> String {
    if changes.is_empty() {
        return "No score changed since the last run.".to_owned();
    }
    let mut lines = text::count(changes.len(), "score") + " changed since the last run:";
    for ScoreChange { student, before, after } in changes {
        let change = match (before, after) {
            (Some(before), Some(after)) => format!("{before} -> {after}"),
            (Some(before), None) => format!("had {before}, and is no longer among the submissions"),
            (None, after) => format!("new, with {}", after.as_deref().unwrap_or_default()),
        };
        lines += &format!("\n  {student}: {change}");
    }
    lines
}
