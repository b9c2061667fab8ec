//! Takes each submission's time and lateness from a gradebook that has them, as a Moodle worksheet
//! does.

use regex::regex;

use super::book::Gradebook;
use super::layout::BookKind;
use super::matches::Matches;
use super::moodle::{Worksheet, is_date};
use crate::model::Results;
use crate::util::time;

impl Gradebook {
    pub fn add_times(&self, results: &mut Results) {
        let (worksheet, times) = match self.layout.kind {
            BookKind::Moodle(worksheet) => (Some(worksheet), worksheet.submitted_at),
            _ => {
                (None, self.header().texts().position(|heading| heading == "submission_timestamp"))
            }
        };
        if worksheet.is_none() && times.is_none() {
            return;
        }
        // Filling the gradebook reports why no rows are found.
        let Ok(matches) = self.find_rows(results.students()) else { return };
        let statuses = worksheet.and_then(|worksheet| self.status_column(worksheet, &matches));
        for (&index, rows) in &matches.rows {
            if rows.len() > 1 && !matches.groups.contains(&index) {
                continue;
            }
            let student = &mut results.submissions[index].student;
            let cells = |column| rows.iter().map(move |&row| self.sheet.rows[row].cell(column));
            let time = times.and_then(|column| cells(column).find_map(time::to_iso));
            student.submitted_at = time.or(student.submitted_at.take());
            if let Some(column) =
                statuses.filter(|&column| cells(column).all(|cell| !cell.is_empty()))
            {
                student.set_lateness(Some(cells(column).any(says_late)));
            }
        }
    }

    /// Finds the status column. In a translated worksheet it is the last one before the grade that
    /// is not a due date, the group or the marker. A marker column exists only with a marking
    /// workflow, and then every status has several parts.
    fn status_column(&self, worksheet: Worksheet, matches: &Matches) -> Option<usize> {
        let is_status = |&column: &usize| {
            let mut cells = self.cells(column).map(|(_, cell)| cell);
            let has_parts = |cell: &str| later_parts(cell).next().is_some();
            let is_dates =
                cells.clone().all(|cell| (cell.is_empty() || is_date(cell)) && !has_parts(cell));
            !is_dates
                && !matches.columns.contains(&column)
                && (!worksheet.has_workflow || cells.all(has_parts))
        };
        match worksheet.is_translated {
            true => (1..worksheet.grade).rfind(is_status),
            false => {
                self.header().texts().position(|heading| heading.eq_ignore_ascii_case("status"))
            }
        }
    }
}

/// A status has parts such as `2 days 3 hours late`. The only other part with a number in it is an
/// extension, which has a year.
fn says_late(status: &str) -> bool {
    let is_duration =
        |part: &str| part.contains(char::is_numeric) && !regex!(r"\d{4}").is_match(part);
    later_parts(status).any(is_duration)
}

/// The parts of a status after the first. A spreadsheet may have made their dashes longer.
fn later_parts(status: &str) -> impl Iterator<Item = &str> {
    regex!(r"\s[-–—]\s").split(status).skip(1)
}
