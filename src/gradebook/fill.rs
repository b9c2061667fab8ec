//! Decides what goes into each student's cell, and summarises that for staff.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::book::{Gradebook, cannot_fill};
use super::comments::CommentColumn;
use super::headings::{self, quoted};
use super::layout::{BookKind, is_canvas_identity};
use super::marks::{self, Mark};
use super::matches::Matches;
use super::moodle;
use crate::model::{Results, SubmissionResult};
use crate::util::sheet::{self, NewCells};
use crate::util::text;

/// What the user said about filling.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FillOptions {
    /// Whether a mark may replace a different one.
    pub overwrite: bool,
    /// Whether the feedback goes into the column of comments.
    pub comments: bool,
    /// The mark for those who handed nothing in.
    pub missing: Option<String>,
}

pub struct Filled {
    pub bytes: Vec<u8>,
    /// A summary for staff: what was filled in, and who needs checking. Ends in a newline.
    pub summary: String,
}

/// Why a student is listed in the summary. The lists appear in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    NoRow,
    Duplicate,
    NoScore,
    Differs,
    Locked,
    Excused,
    NoWork,
    MarkedMissing,
    Extended,
    Replaced,
    WithoutZeros,
}

impl Reason {
    fn heading(self) -> &'static str {
        match self {
            Self::NoRow => "Submissions that match no row",
            Self::Duplicate => "Left, since rows and submissions do not pair one to one",
            Self::NoScore => "Left, since there is no score yet",
            Self::Differs => "Left, since a different mark is there; --overwrite replaces it",
            Self::Locked => "Left, since the gradebook says the grade cannot be changed",
            Self::Excused => "Left, since they are excused",
            Self::NoWork => "On the roster, but handed nothing in",
            Self::MarkedMissing => "Handed nothing in, and got the mark of --missing",
            Self::Extended => "Left by --missing, since they have an extension",
            Self::Replaced => "Replaced",
            Self::WithoutZeros => "Matched by ignoring leading zeros",
        }
    }
}

#[derive(Default)]
struct Changes<'a> {
    overwrites: bool,
    /// The rows that have their submission's mark, whether it is new or not.
    marked: Vec<(usize, &'a SubmissionResult)>,
    /// The rows of those who handed nothing in, each with its description.
    without_work: Vec<(usize, String)>,
    comments: usize,
    marks: BTreeMap<usize, String>,
    already_correct: usize,
    lists: BTreeMap<Reason, Vec<String>>,
}

impl Changes<'_> {
    fn list(&mut self, reason: Reason, who: String) {
        self.lists.entry(reason).or_default().push(who);
    }

    fn has_stray_work(&self) -> bool {
        self.lists.contains_key(&Reason::NoRow)
    }
}

impl Gradebook {
    /// Returns a copy with the marks in it. `feedback` gives a submission's comment.
    pub fn fill(
        &self,
        results: &Results,
        options: &FillOptions,
        feedback: impl Fn(&SubmissionResult) -> String,
    ) -> Result<Filled> {
        let comments: Option<CommentColumn> =
            options.comments.then(|| self.comment_column()).transpose()?;
        let found = self.find_rows(results.students());
        let matches = found.with_context(|| cannot_fill(&self.path))?;
        let mut matches_per_row: HashMap<usize, usize> = HashMap::new();
        for &row in matches.rows.values().flatten() {
            *matches_per_row.entry(row).or_default() += 1;
        }

        let mut changes = Changes { overwrites: options.overwrite, ..Changes::default() };
        for (index, submission) in results.submissions.iter().enumerate() {
            let who = &submission.student;
            let Some(rows) = matches.rows.get(&index) else {
                changes.list(Reason::NoRow, format!("{who}: {}", submission.score_text()));
                continue;
            };
            let lines = rows.iter().map(|&row| format!("line {}", self.sheet.rows[row].line));
            let with_lines = format!("{who}: {}", text::list(lines, 8));
            match rows[..] {
                [row] if matches_per_row[&row] == 1 => {
                    if matches.without_zeros.contains(&index) {
                        changes.list(Reason::WithoutZeros, with_lines);
                    }
                    self.fill_cell(submission, &who.to_string(), row, &mut changes);
                }
                _ if matches.groups.contains(&index)
                    && rows.iter().all(|row| matches_per_row[row] == 1) =>
                {
                    for &row in rows {
                        let line = self.sheet.rows[row].line;
                        self.fill_cell(
                            submission,
                            &format!("{who}, on line {line}"),
                            row,
                            &mut changes,
                        );
                    }
                }
                _ => changes.list(Reason::Duplicate, with_lines),
            }
        }
        for &row in self.layout.students.iter().filter(|row| !matches_per_row.contains_key(row)) {
            if let Some(who) = self.describe_student(row, &matches.columns) {
                let cell = self.sheet.rows[row].cell(self.target.column);
                match Mark::of(cell) {
                    Mark::Excused => changes.list(Reason::Excused, who),
                    _ => changes.without_work.push((row, who)),
                }
            }
        }
        self.fill_missing(options.missing.as_deref(), results, &matches, &mut changes);

        // Importing stale columns into Canvas would undo colleagues' marks.
        let is_identity: Vec<bool> = self.header().texts().map(is_canvas_identity).collect();
        let target = self.target.column;
        let is_needed = |column| column == target || is_identity.get(column) == Some(&true);
        let keeps = |column| !self.is_canvas() || is_needed(column);
        let cell =
            |(&row, mark): (&usize, &String)| (row, BTreeMap::from([(target, mark.clone())]));
        let mut cells: NewCells = changes.marks.iter().map(cell).collect();
        for &(row, submission) in &changes.marked {
            let new = comments
                .map_or(Vec::new(), |at| self.comment_cells(at, row, &feedback(submission)));
            changes.comments += usize::from(!new.is_empty());
            cells.entry(row).or_default().extend(new);
        }
        let bytes = self.sheet.copy(self.layout.header, keeps, &cells);
        let mut summary = self.summary(&matches, &changes);
        if options.missing.is_some() && changes.has_stray_work() {
            summary +=
                "--missing filled nothing, since a submission without a row may be theirs.\n";
        }
        Ok(Filled { bytes, summary })
    }

    /// Never replaces a mark, not even with `--overwrite`.
    fn fill_missing(
        &self,
        mark: Option<&str>,
        results: &Results,
        matches: &Matches,
        to: &mut Changes<'_>,
    ) {
        let mark = mark.filter(|_| !to.has_stray_work());
        let extended = Vec::from_iter(results.adjustments.iter().filter(|row| row.due.is_some()));
        let id_columns = self.roster_id_columns(matches);
        for (row, who) in std::mem::take(&mut to.without_work) {
            let is_empty = Mark::of(self.sheet.rows[row].cell(self.target.column)) == Mark::Empty;
            let id = self.roster_id(row, &id_columns);
            match mark.filter(|_| is_empty && !self.is_locked(row)) {
                None => to.list(Reason::NoWork, who),
                Some(_) if extended.iter().any(|it| Some(&it.id) == id.as_ref()) => {
                    to.list(Reason::Extended, who)
                }
                Some(mark) => {
                    let number =
                        sheet::decimal(mark).map(|it| marks::format(it, self.target.decimal_mark));
                    to.marks.insert(row, number.unwrap_or(mark.to_owned()));
                    to.list(Reason::MarkedMissing, who);
                }
            }
        }
    }

    fn fill_cell<'a>(
        &self,
        submission: &'a SubmissionResult,
        who: &str,
        row: usize,
        to: &mut Changes<'a>,
    ) {
        let cell = self.sheet.rows[row].cell(self.target.column);
        let old = Mark::of(cell);
        if old == Mark::Excused {
            return to.list(Reason::Excused, who.to_string());
        }
        if submission.is_empty() {
            return to.without_work.push((row, who.to_string()));
        }
        let maximum = self.target.maximum;
        let scaled = |score| maximum.map_or(score, |most| score / submission.max_score * most);
        let value = submission.score.map(scaled);
        let Some(value) = value.filter(|&value| text::rounded(value).is_finite()) else {
            return to.list(Reason::NoScore, format!("{who}: {}", submission.score_text()));
        };
        let new = marks::format(value, self.target.decimal_mark);
        if matches!(old, Mark::Number(old) if text::rounded(old) == text::rounded(value)) {
            to.already_correct += 1;
            return to.marked.push((row, submission));
        }
        if self.is_locked(row) {
            return to.list(Reason::Locked, format!("{who}: earned {new}"));
        }
        if old != Mark::Empty {
            let old = quoted(cell);
            if !to.overwrites {
                return to.list(Reason::Differs, format!("{who}: has {old}, earned {new}"));
            }
            to.list(Reason::Replaced, format!("{who}: {old} -> {new}"));
        }
        to.marks.insert(row, new);
        to.marked.push((row, submission));
    }

    fn is_locked(&self, row: usize) -> bool {
        let row = &self.sheet.rows[row];
        match self.layout.kind {
            // Canvas writes N/A if the work is not assigned to them, or is anonymous and unposted.
            BookKind::Canvas { .. } => row.cell(self.target.column).eq_ignore_ascii_case("n/a"),
            BookKind::Moodle(worksheet) => {
                worksheet.changeable.is_some_and(|column| moodle::means_no(row.cell(column)))
            }
            BookKind::Roster => false,
        }
    }

    fn summary(&self, matches: &Matches, changes: &Changes<'_>) -> String {
        let scale = match self.target.maximum {
            Some(maximum) => format!("scaled to {maximum}"),
            None => "not scaled, since the gradebook states no maximum".to_owned(),
        };
        let filled = text::count(changes.marks.len(), "mark");
        let heading = quoted(self.header().cell(self.target.column));
        let id_headings = headings::listed(self.header(), &matches.columns);
        let mut lines = vec![format!("Filled {filled} in {heading}, {scale}.")];
        lines.push(format!("Students were matched by {id_headings}."));
        if !matches.groups.is_empty() {
            lines.push("Each member of a group gets the group's mark.".to_owned());
        }
        if changes.already_correct > 0 {
            lines.push(format!("Right already: {}.", text::count(changes.already_correct, "mark")));
        }
        if changes.comments > 0 {
            lines.push(format!(
                "Added the feedback to {}.",
                text::count(changes.comments, "comment")
            ));
        }
        if changes.marks.values().any(|mark| mark.contains(',')) {
            lines.push("Marks are written with a decimal comma.".to_owned());
        }
        let suits_canvas = self.header().line == 1
            && self.sheet.encoding == encoding_rs::UTF_8
            && b",;".contains(&self.sheet.separator);
        if self.is_canvas() && !suits_canvas {
            lines.push("Before uploading, save the copy as Canvas exports it: UTF-8 CSV with the headings on line 1.".to_owned());
        }
        for (reason, people) in &changes.lists {
            lines.push(format!("{} ({}):", reason.heading(), people.len()));
            lines.extend(people.iter().map(|who| format!("  {who}")));
        }
        lines.join("\n") + "\n"
    }
}
