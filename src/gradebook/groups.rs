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
        let mut members: HashMap<String, Vec<usize>> = HashMap::new();
        for (row, cell) in self.cells(column).filter(|(_, cell)| !letters(cell).is_empty()) {
            members.entry(letters(cell)).or_default().push(row);
        }
        let mut matches = Matches::in_column(column);
        for &(index, student) in students {
            let mut names = group_names(student).into_iter();
            if let Some(rows) = names.find_map(|name| members.get(&letters(name))) {
                matches.rows.insert(index, rows.clone());
                // `Team 1-1` and `Team 11` have the same letters, but are two groups.
                let cell = |row: usize| headings::normalized(self.sheet.rows[row].cell(column));
                matches
                    .groups
                    .extend(rows.iter().all(|&row| cell(row) == cell(rows[0])).then_some(index));
            }
        }
        matches
    }

    /// Moodle numbers groups apart from participants, so a group's number may be a stranger's too.
    /// The names in the download tell which kind it has. `by_id` takes them for participants.
    pub(super) fn match_moodle(
        &self,
        worksheet: Worksheet,
        by_id: Matches,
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
        let stranger = students.iter().find(|one| by_id.rows.contains_key(&one.0) && !is_own(one));
        if let Some((_, student)) = stranger.filter(|_| own_rows * 2 <= by_id.rows.len()) {
            bail!(
                "no participant or group has the name in {}, so its number may be a group's; download the worksheet and the submissions again, and keep the column of groups",
                quoted(&student.to_string())
            );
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

/// A name's letters and digits, since each LMS drops other characters from a file's name. Moodle
/// leaves `amp;` of an ampersand.
fn letters(name: &str) -> String {
    text::words(&name.replace("amp;", "")).concat()
}
