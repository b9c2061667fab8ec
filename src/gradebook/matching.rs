//! Finds each submission's row by its id, and never by its name.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, bail, ensure};

use super::book::Gradebook;
use super::headings::{self, quoted};
use super::layout::BookKind;
use super::marks::is_digits;
use super::moodle;
use crate::model::{Lms, Student, SubmissionResult};

#[derive(Default)]
pub struct Matches {
    /// Maps a student's index to every row that has their id.
    pub rows: BTreeMap<usize, Vec<usize>>,
    /// The students whose row was found only by ignoring leading zeros.
    pub without_zeros: BTreeSet<usize>,
    pub columns: Vec<usize>,
}

/// Where an id comes from. All ids of one kind are looked up in the same column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum IdKind {
    Participant,
    CanvasUser,
    Email,
    /// A login or student number, which is never Canvas's own id.
    Institutional,
    FolderName,
}

impl IdKind {
    fn of(student: &Student) -> Self {
        match student.lms {
            Some(Lms::Moodle) => Self::Participant,
            Some(Lms::Canvas) => Self::CanvasUser,
            _ if student.id.contains('@') => Self::Email,
            Some(Lms::Blackboard | Lms::Gradescope) => Self::Institutional,
            None => Self::FolderName,
        }
    }
}

impl Gradebook {
    pub(super) fn find_rows(&self, submissions: &[SubmissionResult]) -> Result<Matches> {
        let everyone: Vec<_> = submissions.iter().map(|one| &one.student).enumerate().collect();
        let mut groups: BTreeMap<IdKind, Vec<(usize, &Student)>> = BTreeMap::new();
        for &(index, student) in &everyone {
            groups.entry(IdKind::of(student)).or_default().push((index, student));
        }
        let mut all = Matches::default();
        for (&id_kind, group) in &groups {
            let mut found = self.match_best_column(&self.columns_for(id_kind), group)?;
            let may_be_anywhere =
                self.id_column.is_none() && id_kind >= IdKind::Email && !self.is_canvas();
            if found.rows.is_empty() && may_be_anywhere {
                let mut group = group.clone();
                group.retain(|(_, student)| is_clearly_an_id(&student.id));
                found = self.match_best_column(&self.possible_id_columns(), &group)?;
            }
            all.rows.extend(found.rows);
            all.without_zeros.extend(found.without_zeros);
            all.columns.extend(found.columns);
        }
        all.columns.sort_unstable();
        all.columns.dedup();
        ensure!(!all.rows.is_empty(), "no submission matches a row; {}", self.advice(&everyone));
        Ok(all)
    }

    /// Every column except the marks, participant ids, names and details such as `Section`.
    fn possible_id_columns(&self) -> Vec<usize> {
        let is_detail = |at| self.holds_names(at) || headings::is_detail(self.header().cell(at));
        let columns = (0..self.header().width()).filter(|&column| column != self.target.column);
        columns.filter(|&column| !self.holds_participants(column) && !is_detail(column)).collect()
    }

    fn columns_for(&self, id_kind: IdKind) -> Vec<usize> {
        match (id_kind, self.layout.kind, self.id_column) {
            (IdKind::Participant, BookKind::Moodle(worksheet), _) => vec![worksheet.participant],
            (IdKind::CanvasUser, BookKind::Canvas { id }, _) => vec![id],
            (IdKind::Participant, ..) | (IdKind::CanvasUser, _, None) => Vec::new(),
            (.., Some(column)) if self.holds_participants(column) => Vec::new(),
            (.., Some(column)) => vec![column],
            (_, kind, None) => {
                let is_canvas_id = |column| matches!(kind, BookKind::Canvas { id } if id == column);
                let mut columns = self.possible_id_columns();
                columns.retain(|&column| headings::is_id(self.header().cell(column)));
                columns.retain(|&column| id_kind == IdKind::FolderName || !is_canvas_id(column));
                columns
            }
        }
    }

    fn holds_participants(&self, column: usize) -> bool {
        matches!(self.layout.kind, BookKind::Moodle(worksheet) if worksheet.participant == column)
    }

    /// Uses the column that matches the most students. Fails if another column contradicts it.
    fn match_best_column(&self, columns: &[usize], group: &[(usize, &Student)]) -> Result<Matches> {
        let found = columns.iter().map(|&column| self.match_column(column, group));
        let mut found: Vec<Matches> = found.filter(|matches| !matches.rows.is_empty()).collect();
        found.sort_by_key(|matches| std::cmp::Reverse(matches.rows.len()));
        let mut found = found.into_iter();
        let best = found.next().unwrap_or_default();
        for other in found {
            let conflicts = |(index, _): &&(usize, &Student)| {
                other.rows.get(index).is_some_and(|rows| best.rows.get(index) != Some(rows))
            };
            if let Some((_, student)) = group.iter().find(conflicts) {
                bail!(
                    "the columns {} both hold submissions' ids, and disagree about {}; choose one with --id-column",
                    headings::listed(self.header(), &[best.columns[0], other.columns[0]]),
                    quoted(&student.id)
                );
            }
        }
        Ok(best)
    }

    fn match_column(&self, column: usize, group: &[(usize, &Student)]) -> Matches {
        let mut exact: HashMap<String, Vec<usize>> = HashMap::new();
        let mut padded: HashMap<String, Vec<usize>> = HashMap::new();
        for &row in &self.layout.students {
            let id = self.id_in(row, column).to_lowercase();
            if let Some(short) = without_zeros(&id) {
                padded.entry(short.to_owned()).or_default().push(row);
            }
            if !id.is_empty() && self.sheet.is_reliable(self.id_in(row, column)) {
                exact.entry(id).or_default().push(row);
            }
        }
        let mut matches = Matches { columns: vec![column], ..Matches::default() };
        for &(index, student) in group {
            let id = student.id.trim().to_lowercase();
            let loose = || without_zeros(&id).map_or(padded.get(&id), |short| exact.get(short));
            if let Some(rows) = exact.get(&id) {
                matches.rows.insert(index, rows.clone());
            } else if let Some(rows) = loose() {
                matches.rows.insert(index, rows.clone());
                matches.without_zeros.insert(index);
            }
        }
        matches
    }

    /// The id in a cell, without spreadsheet formatting such as `="007"`, `'007` or `7.0`.
    pub(super) fn id_in(&self, row: usize, column: usize) -> &str {
        let cell = self.sheet.rows[row].cell(column);
        if self.holds_participants(column) {
            return moodle::participant_id(cell);
        }
        let as_formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
        let as_number = || {
            let (whole, fraction) = cell.split_once(['.', ','])?;
            (is_digits(whole) && matches!(fraction, "0" | "00")).then_some(whole)
        };
        as_formula.or_else(|| cell.strip_prefix('\'')).or_else(as_number).unwrap_or(cell)
    }

    /// Tells the user what to try when no submission matches a row.
    fn advice(&self, everyone: &[(usize, &Student)]) -> String {
        let Some((_, first)) = everyone.first() else { return "there are none".to_owned() };
        let id = quoted(&first.id);
        let mut with_ids = self.possible_id_columns();
        with_ids.retain(|&column| !self.match_column(column, everyone).rows.is_empty());
        match (IdKind::of(first), self.layout.kind) {
            (IdKind::Participant, _) => format!(
                "ids such as {id} are Moodle's participant ids, so give the grading worksheet of the same assignment"
            ),
            (IdKind::CanvasUser, BookKind::Canvas { .. }) => format!(
                "its `ID` column lacks Canvas ids such as {id}, so export the same course's gradebook; an anonymous download matches none"
            ),
            (IdKind::CanvasUser, _) => format!(
                "ids such as {id} are Canvas's, so give a Canvas export, or name a column of them with --id-column"
            ),
            (_, BookKind::Moodle(_)) if with_ids.is_empty() => format!(
                "{id} is not from a Moodle download, and participant ids match only those, so grade the download as Moodle named it"
            ),
            _ if with_ids.is_empty() => format!(
                "no column of ids holds one such as {id}, and names are never matched, so add such a column and name it with --id-column"
            ),
            _ => format!(
                "the ids appear in {}, so if that is where they belong, say so with --id-column",
                headings::listed(self.header(), &with_ids)
            ),
        }
    }
}

/// Turns `007` into `7`. `None` unless the id is a number that starts with a zero.
fn without_zeros(id: &str) -> Option<&str> {
    Some(id.trim_start_matches('0')).filter(|short| is_digits(short) && short.len() < id.len())
}

/// Whether the id cannot be mistaken for a name, a mark or a row number, in any column.
fn is_clearly_an_id(id: &str) -> bool {
    let has_digit = id.contains(|c: char| c.is_ascii_digit());
    id.contains('@') || (has_digit && id.trim_start_matches('0').len() >= 5 && !id.contains(' '))
}
