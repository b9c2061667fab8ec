//! Recognises Moodle's grading worksheet, whose headings are in the teacher's language.

use std::collections::HashSet;

use super::headings::folded;
use super::marks::{decimal, is_digits};
use super::sheet::Row;

const WORDS_FOR_NO: [&str; 22] = [
    "no",
    "nein",
    "non",
    "não",
    "nee",
    "nej",
    "nei",
    "nie",
    "ne",
    "nem",
    "nu",
    "ei",
    "hayır",
    "tidak",
    "нет",
    "ні",
    "όχι",
    "לא",
    "لا",
    "否",
    "いいえ",
    "아니오",
];

/// Where the columns are.
#[derive(Clone, Copy)]
pub struct Worksheet {
    pub participant: usize,
    pub grade: usize,
    /// It holds the grades to choose from instead, if the assignment has a scale.
    pub maximum: Option<usize>,
    pub changeable: Option<usize>,
}

impl Worksheet {
    pub fn by_headings(header: &Row) -> Option<Self> {
        let find = |name: &str| header.texts().position(|heading| folded(heading) == name);
        let worksheet = Self {
            participant: find("identifier")?,
            grade: find("grade")?,
            maximum: find("maximum grade").or_else(|| find("scale")),
            changeable: find("grade can be changed"),
        };
        worksheet.changeable.or_else(|| find("last modified (grade)")).map(|_| worksheet)
    }

    /// In every language the participant comes first, and later the grade, the maximum, perhaps
    /// a workflow state, a yes or no, and a date.
    pub fn by_position(header: &Row, below: &[&Row]) -> Option<Self> {
        let rows: Vec<&Row> = below.iter().copied().filter(|row| row.filled_cells() > 1).collect();
        let (word, _) = split_participant(rows.first()?.cell(0))?;
        let cells = |column| rows.iter().map(move |row| row.cell(column));
        let is_participant = |cell| split_participant(cell).is_some_and(|(own, _)| own == word);
        if is_participant(header.cell(0)) || !cells(0).all(is_participant) {
            return None;
        }
        let digits = |cell: &str| cell.chars().filter(|c| c.is_numeric()).count();
        let is_date = |cell: &str| matches!(cell, "-" | "'-") || digits(cell) >= 6;
        let is_word = |cell: &str| digits(cell) == 0 && cell.contains(char::is_alphabetic);
        let is_maximum = |cell: &str| decimal(cell).is_some() || cell.contains(['\n', '\r']);
        let fits = |date: usize| {
            let is_yes_or_no = || {
                cells(date - 1).all(is_word) && cells(date - 1).collect::<HashSet<_>>().len() <= 2
            };
            if !cells(date).all(is_date) || !is_yes_or_no() {
                return None;
            }
            let has_workflow = !cells(date - 2).all(is_maximum) && cells(date - 2).all(is_word);
            let maximum = date - 2 - usize::from(has_workflow);
            cells(maximum).all(is_maximum).then_some(Self {
                participant: 0,
                grade: maximum - 1,
                maximum: Some(maximum),
                changeable: Some(date - 1),
            })
        };
        (5..header.width()).find_map(fits)
    }
}

/// `Participant 12` as its word and its number. The `s` of `s1234` is too short for such a word.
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
    WORDS_FOR_NO.contains(&cell.to_lowercase().as_str())
}
