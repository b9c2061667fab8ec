//! The students that a gradebook lists.

use super::book::Gradebook;
use super::headings;
use super::layout::BookKind;
use super::matches::Matches;
use crate::model::{RosterEntry, Student};
use crate::util::text;

impl Gradebook {
    /// Empty if no submission matches a row. Filling the gradebook then says why.
    pub fn roster(&self, class: &[&Student]) -> Vec<RosterEntry> {
        let Ok(matches) = self.find_rows(class.iter().copied()) else { return Vec::new() };
        let id_columns = self.roster_id_columns(&matches);
        let entry = |&row: &usize| {
            let (_, name) = self.id_and_name(row, &id_columns)?;
            let matched = matches.rows.iter().find(|(_, rows)| rows.contains(&row));
            Some(RosterEntry {
                id: self.roster_id(row, &id_columns)?,
                name: Some(name).filter(|name| !name.is_empty()),
                submission: matched.map(|(&index, _)| class[index].id.clone()),
            })
        };
        self.layout.students.iter().filter_map(entry).collect()
    }

    /// The columns that the submissions' ids are in, and then any others that tell students apart.
    pub(super) fn roster_id_columns(&self, matches: &Matches) -> Vec<usize> {
        let heading = |column| self.header().cell(column);
        let own_ids = match self.layout.kind {
            BookKind::Canvas { id } => Some(id),
            BookKind::Moodle(worksheet) => Some(worksheet.participant),
            BookKind::Roster => None,
        };
        let matched = matches.columns.iter().copied().filter(|_| matches.groups.is_empty());
        let others = (0..self.header().width()).filter(|&column| headings::is_id(heading(column)));
        matched.chain(own_ids).chain(others).collect()
    }

    /// A row's id, or its name if it has none.
    pub(super) fn roster_id(&self, row: usize, id_columns: &[usize]) -> Option<String> {
        self.id_and_name(row, id_columns).map(|(id, name)| id.map_or(name, str::to_owned))
    }

    /// `None` for Canvas's posting policy row and its Test Student.
    fn id_and_name(&self, index: usize, id_columns: &[usize]) -> Option<(Option<&str>, String)> {
        let row = &self.sheet.rows[index];
        let names = (0..row.width()).filter(|&column| self.holds_names(column));
        let names: Vec<&str> = names.map(|at| row.cell(at)).filter(|it| !it.is_empty()).collect();
        let name = names.join(", ");
        let id_columns = id_columns.iter().filter(|&&column| !self.holds_names(column));
        let id = id_columns.map(|&column| self.id_in(index, column)).find(|it| !it.is_empty());
        let is_placeholder = (id.is_none() && name.is_empty())
            || (self.is_canvas() && matches!(name.as_str(), "Student, Test" | "Test Student"));
        (!is_placeholder).then_some((id, name))
    }

    pub(super) fn describe_student(&self, index: usize, id_columns: &[usize]) -> Option<String> {
        let (id, name) = self.id_and_name(index, id_columns)?;
        let who = format!("{} {name}", id.unwrap_or("(no id)"));
        Some(text::clip(text::visible(who.trim_end()), 100))
    }
}
