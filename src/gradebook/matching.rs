//! Finds each submission's row by its id, and never by its name.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, bail};

use super::headings::{self, quoted};
use super::layout::Kind;
use super::marks::is_digits;
use super::{Gradebook, moodle};
use crate::model::{Lms, Student};

/// From a student's index to every row that has their id.
type Rows = BTreeMap<usize, Vec<usize>>;

#[derive(Default)]
pub struct Matches {
    pub rows: Rows,
    /// The students whose row was found only by ignoring leading zeros.
    pub without_zeros: BTreeSet<usize>,
    pub columns: Vec<usize>,
}

/// Ids of one sort are all looked for in one column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Participant,
    CanvasUser,
    Email,
    /// A login or student number, which is never Canvas's own id.
    Institutional,
    FolderName,
}

impl Sort {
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
    pub(super) fn find_rows(&self, students: &[&Student]) -> Result<Matches> {
        let mut sorts: BTreeMap<Sort, Vec<(usize, &Student)>> = BTreeMap::new();
        for (index, &student) in students.iter().enumerate() {
            sorts.entry(Sort::of(student)).or_default().push((index, student));
        }
        let mut all = Matches::default();
        for (&sort, group) in &sorts {
            let mut found = self.search(&self.columns_for(sort), group)?;
            let may_be_anywhere = self.id_column.is_none()
                && sort >= Sort::Email
                && !matches!(self.layout.kind, Kind::Canvas { .. });
            if found.rows.is_empty() && may_be_anywhere {
                let mut group = group.clone();
                group.retain(|(_, student)| is_unmistakable(&student.id));
                found = self.search(&self.open_columns(), &group)?;
            }
            all.rows.extend(found.rows);
            all.without_zeros.extend(found.without_zeros);
            all.columns.extend(found.columns);
        }
        all.columns.sort_unstable();
        all.columns.dedup();
        if all.rows.is_empty() {
            let everyone: Vec<_> = students.iter().copied().enumerate().collect();
            bail!("no submission matches a row; {}", self.mend(&everyone));
        }
        Ok(all)
    }

    /// The columns that are not known to hold something other than students' own ids.
    fn open_columns(&self) -> Vec<usize> {
        let is_open = |&column: &usize| {
            let heading = self.header().cell(column);
            column != self.target.column
                && !self.holds_participants(column)
                && !self.holds_names(column)
                && !headings::is_detail(heading)
        };
        (0..self.header().width()).filter(is_open).collect()
    }

    fn columns_for(&self, sort: Sort) -> Vec<usize> {
        match (sort, self.layout.kind, self.id_column) {
            (Sort::Participant, Kind::Moodle(worksheet), _) => vec![worksheet.participant],
            (Sort::CanvasUser, Kind::Canvas { id }, _) => vec![id],
            (Sort::Participant, ..) | (Sort::CanvasUser, _, None) => Vec::new(),
            (.., Some(column)) if self.holds_participants(column) => Vec::new(),
            (.., Some(column)) => vec![column],
            (_, kind, None) => {
                let mut columns = self.open_columns();
                columns.retain(|&column| {
                    let is_canvas_id = matches!(kind, Kind::Canvas { id } if id == column);
                    headings::is_id(self.header().cell(column))
                        && (sort == Sort::FolderName || !is_canvas_id)
                });
                columns
            }
        }
    }

    fn holds_participants(&self, column: usize) -> bool {
        matches!(self.layout.kind, Kind::Moodle(worksheet) if worksheet.participant == column)
    }

    /// The matches in the column that has the most, if no other column says otherwise.
    fn search(&self, columns: &[usize], group: &[(usize, &Student)]) -> Result<Matches> {
        let mut found: Vec<Matches> = columns.iter().map(|&one| self.look_in(one, group)).collect();
        found.retain(|matches| !matches.rows.is_empty());
        found.sort_by_key(|matches| std::cmp::Reverse(matches.rows.len()));
        let mut found = found.into_iter();
        let best = found.next().unwrap_or_default();
        for other in found {
            let is_disputed = |(index, _): &&(usize, &Student)| {
                other.rows.get(index).is_some_and(|rows| best.rows.get(index) != Some(rows))
            };
            if let Some((_, student)) = group.iter().find(is_disputed) {
                bail!(
                    "the columns {} both hold submissions' ids, and disagree about {}; choose one with --id-column",
                    headings::listed(self.header(), &[best.columns[0], other.columns[0]]),
                    quoted(&student.id)
                );
            }
        }
        Ok(best)
    }

    fn look_in(&self, column: usize, group: &[(usize, &Student)]) -> Matches {
        let mut exact: HashMap<String, Vec<usize>> = HashMap::new();
        let mut padded: HashMap<String, Vec<usize>> = HashMap::new();
        for &row in &self.layout.students {
            let id = self.id_in(row, column).to_lowercase();
            if let Some(short) = without_zeros(&id) {
                padded.entry(short.to_owned()).or_default().push(row);
            }
            if !id.is_empty() {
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

    /// Without what spreadsheets put around an id: `="007"`, `'007`, `7.0`.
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

    /// What to do when nobody matches.
    fn mend(&self, everyone: &[(usize, &Student)]) -> String {
        let Some((_, first)) = everyone.first() else { return "there are none".to_owned() };
        let id = quoted(&first.id);
        let mut holding = self.open_columns();
        holding.retain(|&column| !self.look_in(column, everyone).rows.is_empty());
        match (Sort::of(first), self.layout.kind) {
            (Sort::Participant, _) => format!(
                "ids such as {id} are Moodle's participant ids, so give the grading worksheet of the same assignment"
            ),
            (Sort::CanvasUser, Kind::Canvas { .. }) => format!(
                "its `ID` column lacks Canvas ids such as {id}, so export the same course's gradebook; an anonymous download matches none"
            ),
            (Sort::CanvasUser, _) => format!(
                "ids such as {id} are Canvas's, so give a Canvas export, or name a column of them with --id-column"
            ),
            (_, Kind::Moodle(_)) if holding.is_empty() => format!(
                "{id} is not from a Moodle download, and participant ids match only those, so grade the download as Moodle named it"
            ),
            _ if holding.is_empty() => format!(
                "no column of ids holds one such as {id}, and names are never matched, so add such a column and name it with --id-column"
            ),
            _ => format!(
                "the ids appear in {}, so if that is where they belong, say so with --id-column",
                headings::listed(self.header(), &holding)
            ),
        }
    }
}

/// `None` unless the id is a number that starts with a zero.
fn without_zeros(id: &str) -> Option<&str> {
    Some(id.trim_start_matches('0')).filter(|short| is_digits(short) && short.len() < id.len())
}

/// Whether it can be neither a name, a mark nor a row's number, whatever its column is called.
fn is_unmistakable(id: &str) -> bool {
    let has_digit = id.contains(|c: char| c.is_ascii_digit());
    id.contains('@') || (has_digit && id.trim_start_matches('0').len() >= 5 && !id.contains(' '))
}
