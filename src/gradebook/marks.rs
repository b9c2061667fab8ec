//! Parses and formats the marks in cells.

use crate::util::sheet::number;
use crate::util::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Empty,
    Excused,
    Number(f64),
    /// A letter grade, a formula or a comment.
    Other,
}

impl Mark {
    pub fn of(cell: &str) -> Self {
        match cell.to_lowercase().as_str() {
            "" | "-" | "needs grading" | "needs marking" => Self::Empty,
            "ex" | "exc" | "excused" | "exempt" | "exempted" => Self::Excused,
            _ => number(cell).map_or(Self::Other, Self::Number),
        }
    }
}

/// The decimal mark that most of these cells have.
pub fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str>) -> Option<char> {
    let marks = cells.filter(|cell| number(cell).is_some());
    let marks = marks.filter_map(|cell| cell.chars().rfind(|c| matches!(c, '.' | ',')));
    let comma_majority: isize = marks.map(|mark| if mark == ',' { 1 } else { -1 }).sum();
    (comma_majority != 0).then_some(if comma_majority > 0 { ',' } else { '.' })
}

pub fn format(value: f64, decimal_mark: char) -> String {
    text::number(value).replace('.', &decimal_mark.to_string())
}
