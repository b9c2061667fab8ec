//! Matches Brightspace's submissions by full name, since its downloads have no id that a gradebook
//! has. Two people with one name both get several rows, and so no mark.

use std::collections::{BTreeSet, HashMap};

use super::book::Gradebook;
use super::matches::{Matches, Students};
use crate::model::Student;
use crate::util::text;

impl Gradebook {
    /// Some sites put an id before the name, which may be that in any of `id_columns`.
    pub(super) fn match_names(&self, id_columns: &[usize], students: &Students<'_>) -> Matches {
        let columns = Vec::from_iter((0..self.header().width()).filter(|&at| self.holds_names(at)));
        let mut rows: HashMap<Vec<String>, BTreeSet<usize>> = HashMap::new();
        for &row in &self.layout.students {
            let name =
                Vec::from_iter(columns.iter().map(|&at| self.sheet.rows[row].cell(at))).join(" ");
            for id in id_columns.iter().map(|&at| self.id_in(row, at)).chain([""]) {
                rows.entry(sorted_words(&format!("{id} {name}"))).or_default().insert(row);
            }
        }
        rows.remove(&Vec::new());
        let find = |&(index, student): &(usize, &Student)| {
            let found = rows.get(&sorted_words(student.name.as_ref()?))?;
            Some((index, found.iter().copied().collect()))
        };
        Matches { rows: students.iter().filter_map(find).collect(), columns, ..Matches::default() }
    }
}

/// The order of first and last name is each site's choice.
fn sorted_words(name: &str) -> Vec<String> {
    let mut words = text::words(&name.to_lowercase().replace(['\'', '’'], ""));
    words.sort();
    words
}
