//! Matches GitHub Classroom's repositories, which are called `SLUG-USERNAME` or `SLUG-TEAM`. Both
//! parts may hold dashes, so the roster shows where the slug ends.

use std::collections::{BTreeSet, HashMap};

use super::book::Gradebook;
use super::headings;
use super::matches::{Matches, Students};
use crate::model::Student;
use crate::util::sheet::is_digits;

impl Gradebook {
    pub(super) fn is_from_github(&self) -> bool {
        self.header().texts().any(|heading| heading.to_lowercase().contains("github"))
    }

    /// Uses the slug and the column that match the most, unless another slug matches as many.
    pub(super) fn match_repositories(
        &self,
        id_columns: &[usize],
        students: &Students<'_>,
    ) -> Matches {
        let repository = |student: &Student| slug(student.name.as_ref().unwrap_or(&student.id));
        let names =
            Vec::from_iter(students.iter().map(|&(index, student)| (index, repository(student))));
        let starts =
            names.iter().flat_map(|(_, name)| name.match_indices('-').map(|(at, _)| &name[..=at]));
        let mut prefixes = BTreeSet::from_iter(starts.chain([""]));
        prefixes.retain(|prefix| {
            names.iter().filter(|(_, name)| name.starts_with(prefix)).count() * 2 > names.len()
        });
        let is_usable = |column: &usize| {
            id_columns.contains(column) || (self.holds_teams(*column) && self.id_column.is_none())
        };
        let mut found = Vec::new();
        for column in (0..self.header().width()).filter(is_usable) {
            found.extend(prefixes.iter().map(|prefix| self.match_after(prefix, column, &names)));
        }
        found.sort_by_key(|matches| matches.rows.len());
        let best = found.pop().filter(|best| !best.rows.is_empty());
        let is_clear = |best: &Matches| {
            found.iter().all(|other| other.rows.len() < best.rows.len() || other.rows == best.rows)
        };
        best.filter(is_clear).unwrap_or_default()
    }

    /// Whether the members of a team have the same cell in this column.
    fn holds_teams(&self, column: usize) -> bool {
        let heading = self.header().cell(column);
        headings::is_group(heading) || headings::is_repository(heading)
    }

    fn match_after(&self, prefix: &str, column: usize, names: &[(usize, String)]) -> Matches {
        let mut rows: HashMap<String, Vec<usize>> = HashMap::new();
        for &row in &self.layout.students {
            rows.entry(slug(self.id_in(row, column))).or_default().push(row);
        }
        // The end of `lab-team-2` is not the student with the number 2.
        rows.retain(|id, _| {
            !id.is_empty() && (prefix.is_empty() || self.holds_teams(column) || !is_digits(id))
        });
        let find = |(index, name): &(usize, String)| {
            Some((*index, rows.get(name.strip_prefix(prefix)?)?.clone()))
        };
        let mut matches =
            Matches { rows: names.iter().filter_map(find).collect(), ..Matches::in_column(column) };
        if self.holds_teams(column) {
            matches.groups.extend(matches.rows.keys());
        }
        matches
    }
}

/// A name as it is in a repository's: `Red Team` gives `red-team`.
fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let words =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-")
}
