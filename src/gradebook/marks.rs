//! Parses and formats the marks in cells.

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

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses `7.5` or `7,5`, with no thousands separator.
pub fn decimal(cell: &str) -> Option<f64> {
    let is_plain = cell.bytes().all(|byte| byte.is_ascii_digit() || b"-.,".contains(&byte));
    cell.replace(',', ".").parse().ok().filter(|value: &f64| is_plain && value.is_finite())
}

/// Like [`decimal`], but also reads `1,000.00` and `1.000,00`. Refuses `1,000`, which is ambiguous.
pub fn number(cell: &str) -> Option<f64> {
    let Some(at) = cell.rfind(['.', ',']) else { return decimal(cell) };
    let (whole, fraction) = (&cell[..at], &cell[at + 1..]);
    if fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
        return None;
    }
    let grouping = if cell[at..].starts_with('.') { ',' } else { '.' };
    let groups: Vec<&str> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}']).collect();
    let is_grouped_well = groups[1..].iter().all(|group| group.len() == 3);
    decimal(&format!("{}.{fraction}", groups.concat())).filter(|_| is_grouped_well)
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
