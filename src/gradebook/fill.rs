//! Decides what each student's cell becomes, and gives staff an account of it.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::encoding::Encoding;
use super::headings::{self, quoted};
use super::layout::{Kind, is_canvas_identity};
use super::marks::{self, Mark};
use super::matching::Matches;
use super::{Filled, Gradebook, moodle};
use crate::model::{Results, SubmissionResult, Verdict};
use crate::util::text;

/// Why someone is listed, in the order of the account.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remark {
    NoRow,
    Duplicate,
    NoScore,
    Differs,
    Locked,
    Excused,
    NothingHandedIn,
    Replaced,
    WithoutZeros,
}

impl Remark {
    fn heading(self) -> &'static str {
        match self {
            Self::NoRow => "Submissions that match no row",
            Self::Duplicate => "Left, since rows and submissions do not pair one to one",
            Self::NoScore => "Left, since there is no score yet",
            Self::Differs => "Left, since a different mark is there; --overwrite replaces it",
            Self::Locked => "Left, since the gradebook says the grade cannot be changed",
            Self::Excused => "Left, since they are excused",
            Self::NothingHandedIn => "On the roster, but handed nothing in",
            Self::Replaced => "Replaced",
            Self::WithoutZeros => "Matched by ignoring leading zeros",
        }
    }
}

#[derive(Default)]
struct Changes {
    marks: BTreeMap<usize, String>,
    right_already: usize,
    remarks: BTreeMap<Remark, Vec<String>>,
}

impl Changes {
    fn remark(&mut self, remark: Remark, who: String) {
        self.remarks.entry(remark).or_default().push(who);
    }
}

impl Gradebook {
    pub(super) fn fill_in(&self, results: &Results, overwrite: bool) -> Result<Filled> {
        let students: Vec<_> = results.submissions.iter().map(|one| &one.student).collect();
        let matches = self.find_rows(&students)?;
        let mut claims: HashMap<usize, usize> = HashMap::new();
        for &row in matches.rows.values().flatten() {
            *claims.entry(row).or_default() += 1;
        }

        let mut changes = Changes::default();
        for (index, submission) in results.submissions.iter().enumerate() {
            let who = &submission.student;
            let Some(rows) = matches.rows.get(&index) else {
                changes.remark(Remark::NoRow, format!("{who}: {}", submission.score_text()));
                continue;
            };
            let lines = rows.iter().map(|&row| format!("line {}", self.sheet.rows[row].line));
            let placed = format!("{who}: {}", text::list(lines, 8));
            match rows[..] {
                [row] if claims[&row] == 1 => {
                    if matches.without_zeros.contains(&index) {
                        changes.remark(Remark::WithoutZeros, placed);
                    }
                    self.decide(submission, row, overwrite, &mut changes);
                }
                _ => changes.remark(Remark::Duplicate, placed),
            }
        }
        for &row in self.layout.students.iter().filter(|row| !claims.contains_key(row)) {
            if let Some(who) = self.student_in(row, &matches.columns) {
                let is_excused =
                    Mark::of(self.sheet.rows[row].cell(self.target.column)) == Mark::Excused;
                changes.remark(
                    if is_excused { Remark::Excused } else { Remark::NothingHandedIn },
                    who,
                );
            }
        }

        // Importing stale columns into Canvas would undo colleagues' marks.
        let is_dropped = |(column, heading)| {
            self.is_canvas() && column != self.target.column && !is_canvas_identity(heading)
        };
        let dropped: Vec<bool> = self.header().texts().enumerate().map(is_dropped).collect();
        let keeps = |column| !dropped.get(column).copied().unwrap_or(self.is_canvas());
        Ok(Filled {
            bytes: self.sheet.copy(self.layout.header, keeps, self.target.column, &changes.marks),
            account: self.account(&matches, &changes),
        })
    }

    fn decide(&self, submission: &SubmissionResult, row: usize, overwrite: bool, to: &mut Changes) {
        let who = &submission.student;
        let cell = self.sheet.rows[row].cell(self.target.column);
        let old = Mark::of(cell);
        if old == Mark::Excused {
            return to.remark(Remark::Excused, who.to_string());
        }
        if submission.problems.iter().all(|problem| problem.verdict == Verdict::Missing) {
            return to.remark(Remark::NothingHandedIn, who.to_string());
        }
        let scaled =
            |score| self.target.maximum.map_or(score, |most| score / submission.max_score * most);
        let Some(value) =
            submission.score.map(scaled).filter(|&value| text::rounded(value).is_finite())
        else {
            return to.remark(Remark::NoScore, format!("{who}: {}", submission.score_text()));
        };
        let new = marks::written(value, self.target.decimal_mark);
        if matches!(old, Mark::Number(old) if text::rounded(old) == text::rounded(value)) {
            to.right_already += 1;
            return;
        }
        if self.is_locked(row) {
            return to.remark(Remark::Locked, format!("{who}: earned {new}"));
        }
        if old != Mark::Empty {
            if !overwrite {
                return to
                    .remark(Remark::Differs, format!("{who}: has {}, earned {new}", quoted(cell)));
            }
            to.remark(Remark::Replaced, format!("{who}: {} -> {new}", quoted(cell)));
        }
        to.marks.insert(row, new);
    }

    fn is_locked(&self, row: usize) -> bool {
        let row = &self.sheet.rows[row];
        match self.layout.kind {
            // Not assigned to this student, or anonymous and not posted yet.
            Kind::Canvas { .. } => row.cell(self.target.column).eq_ignore_ascii_case("n/a"),
            Kind::Moodle(worksheet) => worksheet.changeable.is_some_and(|column| {
                self.sheet.encoding.readings(row.cell(column)).iter().any(|it| moodle::means_no(it))
            }),
            Kind::Roster => false,
        }
    }

    /// Their id and name. Canvas's posting policies and its Test Student are nobody.
    fn student_in(&self, index: usize, id_columns: &[usize]) -> Option<String> {
        let row = &self.sheet.rows[index];
        let names = (0..row.width()).filter(|&column| self.holds_names(column));
        let names: Vec<&str> = names.map(|at| row.cell(at)).filter(|it| !it.is_empty()).collect();
        let name = names.join(", ");
        let id =
            id_columns.iter().map(|&column| self.id_in(index, column)).find(|it| !it.is_empty());
        let is_nobody = (id.is_none() && name.is_empty())
            || (self.is_canvas() && matches!(name.as_str(), "Student, Test" | "Test Student"));
        let who = format!("{} {name}", id.unwrap_or("(no id)"));
        (!is_nobody).then(|| text::clip(text::visible(who.trim_end()), 100))
    }

    fn account(&self, matches: &Matches, changes: &Changes) -> String {
        let scale = match self.target.maximum {
            Some(maximum) => format!("scaled to {maximum}"),
            None => "not scaled, since the gradebook states no maximum".to_owned(),
        };
        let mut lines = vec![
            format!(
                "Filled {} in {}, {scale}.",
                text::count(changes.marks.len(), "mark"),
                quoted(self.header().cell(self.target.column))
            ),
            format!(
                "Students were matched by {}.",
                headings::listed(self.header(), &matches.columns)
            ),
        ];
        if changes.right_already > 0 {
            lines.push(format!("Right already: {}.", text::count(changes.right_already, "mark")));
        }
        if changes.marks.values().any(|mark| mark.contains(',')) {
            lines.push("Marks are written with a decimal comma.".to_owned());
        }
        let suits_canvas = self.header().line == 1
            && self.sheet.encoding == Encoding::Utf8
            && b",;".contains(&self.sheet.separator);
        if self.is_canvas() && !suits_canvas {
            lines.push("Before uploading, save the copy as Canvas exports it: UTF-8 CSV with the headings on line 1.".to_owned());
        }
        for (remark, people) in &changes.remarks {
            lines.push(format!("{} ({}):", remark.heading(), people.len()));
            lines.extend(people.iter().map(|who| format!("  {who}")));
        }
        lines.join("\n") + "\n"
    }
}
