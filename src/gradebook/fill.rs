//! Decides what goes into each student's cell, and summarises that for staff.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};

use super::book::{Gradebook, cannot_fill};
use super::headings::{self, quoted};
use super::layout::{BookKind, is_canvas_identity};
use super::marks::{self, Mark};
use super::matches::Matches;
use super::moodle;
use crate::model::{Results, SubmissionResult, Verdict};
use crate::util::text;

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
            Self::Replaced => "Replaced",
            Self::WithoutZeros => "Matched by ignoring leading zeros",
        }
    }
}

#[derive(Default)]
struct Changes {
    /// Whether a mark may replace a different one.
    overwrites: bool,
    marks: BTreeMap<usize, String>,
    already_correct: usize,
    lists: BTreeMap<Reason, Vec<String>>,
}

impl Changes {
    fn list(&mut self, reason: Reason, who: String) {
        self.lists.entry(reason).or_default().push(who);
    }
}

impl Gradebook {
    /// Returns a copy with the marks in it. `overwrite` replaces marks that are there already.
    pub fn fill(&self, results: &Results, overwrite: bool) -> Result<Filled> {
        let found = self.find_rows(&results.submissions);
        let matches = found.with_context(|| cannot_fill(&self.path))?;
        let mut matches_per_row: HashMap<usize, usize> = HashMap::new();
        for &row in matches.rows.values().flatten() {
            *matches_per_row.entry(row).or_default() += 1;
        }

        let mut changes = Changes { overwrites: overwrite, ..Changes::default() };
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
                let is_excused = Mark::of(cell) == Mark::Excused;
                changes.list(if is_excused { Reason::Excused } else { Reason::NoWork }, who);
            }
        }

        // Importing stale columns into Canvas would undo colleagues' marks.
        let is_identity: Vec<bool> = self.header().texts().map(is_canvas_identity).collect();
        let target = self.target.column;
        let is_needed = |column| column == target || is_identity.get(column) == Some(&true);
        let keeps = |column| !self.is_canvas() || is_needed(column);
        let bytes = self.sheet.copy(self.layout.header, keeps, target, &changes.marks);
        Ok(Filled { bytes, summary: self.summary(&matches, &changes) })
    }

    fn fill_cell(&self, submission: &SubmissionResult, who: &str, row: usize, to: &mut Changes) {
        let cell = self.sheet.rows[row].cell(self.target.column);
        let old = Mark::of(cell);
        if old == Mark::Excused {
            return to.list(Reason::Excused, who.to_string());
        }
        if submission.problems.iter().all(|problem| problem.verdict == Verdict::Missing) {
            return to.list(Reason::NoWork, who.to_string());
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
            return;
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

    /// A row's id and name. `None` for Canvas's posting policy row and its Test Student.
    fn describe_student(&self, index: usize, id_columns: &[usize]) -> Option<String> {
        let row = &self.sheet.rows[index];
        let names = (0..row.width()).filter(|&column| self.holds_names(column));
        let names: Vec<&str> = names.map(|at| row.cell(at)).filter(|it| !it.is_empty()).collect();
        let name = names.join(", ");
        let id_columns = id_columns.iter().filter(|&&column| !self.holds_names(column));
        let id = id_columns.map(|&column| self.id_in(index, column)).find(|it| !it.is_empty());
        let is_placeholder = (id.is_none() && name.is_empty())
            || (self.is_canvas() && matches!(name.as_str(), "Student, Test" | "Test Student"));
        let who = format!("{} {name}", id.unwrap_or("(no id)"));
        (!is_placeholder).then(|| text::clip(text::visible(who.trim_end()), 100))
    }

    fn summary(&self, matches: &Matches, changes: &Changes) -> String {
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
