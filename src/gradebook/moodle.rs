//! Recognises Moodle's grading worksheet, whose headings are in the teacher's language.

use std::collections::HashSet;

use super::headings::normalized;
use super::marks::Mark;
use crate::util::sheet::{CsvRow, decimal, is_digits};

/// "No" in Moodle's commonest languages, with spaces between.
const WORDS_FOR_NO: &str =
    "no nein non não nee nej nei nie ne nem nu ei hayır tidak нет ні όχι לא لا 否 いいえ 아니오";

/// The indices of a worksheet's columns.
#[derive(Clone, Copy)]
pub struct Worksheet {
    pub participant: usize,
    /// Anonymous marking leaves it out.
    pub full_name: Option<usize>,
    pub grade: usize,
    /// If the assignment uses a scale, this column lists the scale's grades instead.
    pub maximum: Option<usize>,
    pub changeable: Option<usize>,
    pub submitted_at: Option<usize>,
    pub is_translated: bool,
    pub has_workflow: bool,
}

impl Worksheet {
    pub fn by_headings(header: &CsvRow) -> Option<Self> {
        let find = |name: &str| header.texts().position(|heading| normalized(heading) == name);
        let worksheet = Self {
            participant: find("identifier")?,
            grade: find("grade")?,
            maximum: find("maximum grade").or_else(|| find("scale")),
            changeable: find("grade can be changed"),
            full_name: find("full name"),
            submitted_at: find("last modified (submission)"),
            is_translated: false,
            has_workflow: find("marking workflow state").is_some(),
        };
        worksheet.changeable.or_else(|| find("last modified (grade)")).map(|_| worksheet)
    }

    /// Recognises a translated worksheet by its column order. The participant comes first. Later
    /// come the grade, the maximum, an optional workflow state, a yes or no, and a date.
    pub fn by_position(header: &CsvRow, below: &[&CsvRow]) -> Option<Self> {
        let rows: Vec<_> = below.iter().filter(|row| row.filled_cells() > 1).collect();
        let (word, _) = split_participant(rows.first()?.cell(0))?;
        let cells = |column| rows.iter().map(move |row| row.cell(column));
        let is_participant = |cell| split_participant(cell).is_some_and(|(own, _)| own == word);
        if is_participant(header.cell(0)) || !cells(0).all(is_participant) {
            return None;
        }

        let is_word =
            |cell: &str| !cell.contains(char::is_numeric) && cell.contains(char::is_alphabetic);
        let is_maximum = |cell: &str| decimal(cell).is_some() || cell.contains(['\n', '\r']);
        let is_yes_or_no =
            |at| cells(at).all(is_word) && cells(at).collect::<HashSet<_>>().len() <= 2;
        let fits = |date: usize| {
            if !cells(date).all(is_date) || !is_yes_or_no(date - 1) {
                return None;
            }
            let has_workflow = !cells(date - 2).all(is_maximum) && cells(date - 2).all(is_word);
            let maximum = date - 2 - usize::from(has_workflow);
            let (grade, changeable) = (maximum - 1, Some(date - 1));
            let worksheet = Self {
                participant: 0,
                full_name: (grade > 2).then_some(1),
                grade,
                maximum: Some(maximum),
                changeable,
                submitted_at: Some(date),
                is_translated: true,
                has_workflow,
            };
            let is_scale = cells(maximum).any(|cell| decimal(cell).is_none());
            let is_grade = |cell: &str| is_scale || Mark::of(cell) != Mark::Other;
            (cells(maximum).all(is_maximum) && cells(grade).any(is_grade)).then_some(worksheet)
        };
        // From the right, since a student number, the status and a due date can have this shape too.
        (5..header.width()).rev().find_map(fits)
    }
}

pub fn is_date(cell: &str) -> bool {
    matches!(cell, "-" | "'-") || cell.chars().filter(|c| c.is_numeric()).count() >= 6
}

/// Splits `Participant 12` into word and number. A short prefix, as in `s1234`, does not count.
fn split_participant(cell: &str) -> Option<(&str, &str)> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &cell[word.len()..];
    let is_word = word.len() >= 6 && !word.contains(|c: char| c.is_ascii_digit());
    (is_word && is_digits(number)).then_some((word, number))
}

pub fn participant_id(cell: &str) -> &str {
    split_participant(cell).map_or(cell, |(_, number)| number)
}

pub fn means_no(cell: &str) -> bool {
    WORDS_FOR_NO.split(' ').any(|word| word == cell.to_lowercase())
}
