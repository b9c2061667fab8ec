//! Finds each submission's rows, in the way that suits where its id comes from.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail, ensure};

use super::book::Gradebook;
use super::headings::{self, quoted};
use super::layout::BookKind;
use super::matches::{Matches, Students};
use crate::util::sheet::is_digits;

use crate::model::{Lms, Student};

/// Where an id comes from. All ids of one kind are looked up in the same column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum IdKind {
    Participant,
    CanvasUser,
    BrightspaceUser,
    Repository,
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
            Some(Lms::Brightspace) => Self::BrightspaceUser,
            Some(Lms::GitHub) => Self::Repository,
            _ if student.id.contains('@') => Self::Email,
            Some(Lms::Blackboard | Lms::Gradescope) => Self::Institutional,
            None => Self::FolderName,
        }
    }
}

impl Gradebook {
    pub(super) fn find_rows<'a>(
        &self,
        class: impl Iterator<Item = &'a Student>,
    ) -> Result<Matches> {
        let everyone: Vec<_> = class.enumerate().collect();
        let mut by_kind: BTreeMap<IdKind, Vec<(usize, &Student)>> = BTreeMap::new();
        for &(index, student) in &everyone {
            by_kind.entry(IdKind::of(student)).or_default().push((index, student));
        }
        let mut all = Matches::default();
        for (&id_kind, students) in &by_kind {
            all.add(self.match_kind(id_kind, students)?);
        }
        ensure!(!all.rows.is_empty(), "no submission matches a row; {}", self.advice(&everyone));
        Ok(all)
    }

    fn match_kind(&self, id_kind: IdKind, students: &Students<'_>) -> Result<Matches> {
        let columns = self.columns_for(id_kind);
        let group_column = self.id_column.filter(|&at| headings::is_group(self.header().cell(at)));
        let may_be_clones = id_kind == IdKind::Repository
            || (id_kind == IdKind::FolderName && self.is_from_github());
        let mut found = Matches::default();
        match (id_kind, self.layout.kind, group_column) {
            _ if may_be_clones => found = self.match_repositories(&columns, students),
            (.., Some(column)) => return Ok(self.match_groups(column, students)),
            (IdKind::Participant, BookKind::Moodle(worksheet), _) => {
                return self.match_moodle(
                    worksheet,
                    self.match_best_column(&columns, students)?,
                    students,
                );
            }
            (IdKind::BrightspaceUser, ..) if self.id_column.is_none() => {
                return Ok(self.match_names(&columns, students));
            }
            _ => {}
        }
        let mut rest = students.to_vec();
        rest.retain(|(index, _)| !found.rows.contains_key(index));
        found.add(self.match_best_column(&columns, &rest)?);
        let may_be_anywhere = self.id_column.is_none()
            && matches!(id_kind, IdKind::Email | IdKind::Institutional | IdKind::FolderName)
            && !self.is_canvas();
        if found.rows.is_empty() && may_be_anywhere {
            rest.retain(|(_, student)| is_clearly_an_id(&student.id));
            return self.match_best_column(&self.possible_id_columns(), &rest);
        }
        Ok(found)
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
                // In any language, Blackboard starts with the two names, the username and the id.
                let is_blackboard = self.header().texts().any(headings::has_blackboard_id);
                let is_id = |column, heading| {
                    headings::is_id(heading)
                        || (is_blackboard
                            && matches!(column, 2 | 3)
                            && !headings::has_blackboard_id(heading))
                };
                columns.retain(|&column| is_id(column, self.header().cell(column)));
                columns.retain(|&column| id_kind == IdKind::FolderName || !is_canvas_id(column));
                columns
            }
        }
    }

    /// Uses the column that matches the most students. Fails if another column contradicts it.
    fn match_best_column(&self, columns: &[usize], students: &Students<'_>) -> Result<Matches> {
        let found = columns.iter().map(|&column| self.match_column(column, students));
        let mut found: Vec<Matches> = found.filter(|matches| !matches.rows.is_empty()).collect();
        found.sort_by_key(|matches| std::cmp::Reverse(matches.rows.len()));
        let mut found = found.into_iter();
        let best = found.next().unwrap_or_default();
        for other in found {
            let conflicts = |(index, _): &&(usize, &Student)| {
                other.rows.get(index).is_some_and(|rows| best.rows.get(index) != Some(rows))
            };
            if let Some((_, student)) = students.iter().find(conflicts) {
                bail!(
                    "the columns {} both hold submissions' ids, and disagree about {}; choose one with --id-column",
                    headings::listed(self.header(), &[best.columns[0], other.columns[0]]),
                    quoted(&student.id)
                );
            }
        }
        Ok(best)
    }

    fn match_column(&self, column: usize, students: &Students<'_>) -> Matches {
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
        let mut matches = Matches::in_column(column);
        for &(index, student) in students {
            let id = student.id.trim().trim_start_matches('#').to_lowercase();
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

    /// Tells the user what to try when no submission matches a row.
    fn advice(&self, everyone: &Students<'_>) -> String {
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
            (IdKind::BrightspaceUser, _) => format!(
                "Brightspace's downloads are matched by full name, and none is like {}; export it with first and last names, or name a column of the download's numbers with --id-column",
                quoted(first.name.as_ref().unwrap_or(&first.id))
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
