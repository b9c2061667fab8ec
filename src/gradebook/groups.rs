//! Gives a group's submission to every row that has the group's name.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::book::Gradebook;
use super::headings::{self, quoted};
use super::matches::{Matches, Students};
use super::moodle::Worksheet;
use crate::model::{Lms, Student};
use crate::util::text;

impl Gradebook {
    pub(super) fn match_groups(&self, column: usize, students: &Students<'_>) -> Matches {
        let mut rows: [HashMap<String, Vec<usize>>; 2] = Default::default();
        for (row, cell) in self.cells(column) {
            for (rows, key) in rows
                .iter_mut()
                .zip([as_in_a_file_name(cell), letters(cell)])
                .filter(|(_, key)| !key.is_empty())
            {
                rows.entry(key).or_default().push(row);
            }
        }
        let [by_name, by_letters] = rows;
        let mut matches = Matches::in_column(column);
        for &(index, student) in students {
            // Moodle keeps punctuation, so there `C++` is not `C#`.
            let loosely =
                |name| by_letters.get(&letters(name)).filter(|_| student.lms != Some(Lms::Moodle));
            let find = |name| by_name.get(&as_in_a_file_name(name)).or_else(|| loosely(name));
            if let Some(rows) = group_names(student).into_iter().find_map(find) {
                matches.rows.insert(index, rows.clone());
                // If two groups' names are equal once they are reduced to a file name, neither is
                // filled.
                let cell = |row: usize| headings::normalized(self.sheet.rows[row].cell(column));
                matches
                    .groups
                    .extend(rows.iter().all(|&row| cell(row) == cell(rows[0])).then_some(index));
            }
        }
        matches
    }

    /// Moodle numbers groups and participants separately, so a group's id can equal an unrelated
    /// participant's. The names show whether the download is of groups or of individuals. `by_id`
    /// has the matches made by taking every id for a participant's.
    pub(super) fn match_moodle(
        &self,
        worksheet: Worksheet,
        mut by_id: Matches,
        students: &Students<'_>,
    ) -> Result<Matches> {
        let is_own = |&&(index, student): &&(usize, &Student)| {
            by_id
                .rows
                .get(&index)
                .is_some_and(|rows| self.may_be_named(worksheet, rows[0], student))
        };
        let own_rows = students.iter().filter(is_own).count();
        let is_a_person = |column| self.holds_names(column) || Some(column) == worksheet.full_name;
        let columns = (0..self.header().width()).filter(|&column| !is_a_person(column));
        let by_group = columns.map(|column| self.match_groups(column, students));
        if let Some(best) = by_group.max_by_key(|found| {
            (found.rows.len(), headings::is_group(self.header().cell(found.columns[0])))
        }) && best.rows.len() >= own_rows.max(1)
        {
            return Ok(best);
        }
        let strangers = Vec::from_iter(
            students.iter().filter(|one| by_id.rows.contains_key(&one.0) && !is_own(one)),
        );
        if let Some((_, student)) = strangers.first().filter(|_| own_rows * 2 <= by_id.rows.len()) {
            bail!(
                "no participant or group has the name in {}, so its number may be a group's; download the worksheet and the submissions again, and keep the column of groups",
                quoted(&student.to_string())
            );
        }
        for (index, _) in strangers {
            by_id.rows.remove(index);
        }
        Ok(by_id)
    }

    /// False if the row and the download both have a name, and they share no word.
    fn may_be_named(&self, worksheet: Worksheet, row: usize, student: &Student) -> bool {
        let column = worksheet.full_name.filter(|&at| !self.sheet.rows[row].cell(at).is_empty());
        let (Some(name), Some(column)) = (&student.name, column) else { return true };
        let (row, words) = (&self.sheet.rows[row], text::words(name));
        let is_shared = |word: &String| word.contains(char::is_alphabetic) && words.contains(word);
        // With anonymous marking, the download has the word for "participant".
        let participant = row.cell(worksheet.participant).trim_end_matches(char::is_numeric);
        text::words(row.cell(column)).iter().any(is_shared)
            || [participant, row.cell(column)].map(letters).contains(&letters(name))
    }
}

/// What the group may be called, if the submission is a group's.
fn group_names(student: &Student) -> Vec<&str> {
    let name = student.name.as_deref().unwrap_or_default();
    match student.lms {
        Some(Lms::Canvas | Lms::Moodle) => vec![name],
        // After the group's name comes that of the member who handed the work in.
        Some(Lms::Brightspace) => {
            vec![name, name.rsplit_once(" - ").map_or(name, |(group, _)| group)]
        }
        Some(Lms::Blackboard | Lms::Gradescope | Lms::GitHub) | None => vec![&student.id],
    }
}

/// A name without what no file name may hold. Moodle also drops `_`, and leaves `amp;` of `&`.
fn as_in_a_file_name(name: &str) -> String {
    let name = name.replace("amp;", "").replace('_', " ");
    headings::normalized(&name.replace(|c| "&<>\"`|':\\/*?".contains(c), ""))
}

/// A name's letters and digits, which is all that Canvas keeps of it.
fn letters(name: &str) -> String {
    text::words(name).concat()
}
