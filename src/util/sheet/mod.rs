//! Reads tables as spreadsheets save them.

mod csv_file;
mod numbers;
mod workbook;

pub use self::csv_file::{CsvFile, CsvRow, NewCells};
pub use self::numbers::{decimal, number};

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub fn escape_formula(cell: &str) -> String {
    if is_like_a_formula(cell) { format!("'{cell}") } else { cell.to_owned() }
}

pub fn unescape_formula(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_like_a_formula(rest)).unwrap_or(cell)
}

/// The text of an id, without formatting such as `="007"`, `'007`, `7.0` or Brightspace's `#007`.
pub fn bare_id(cell: &str) -> &str {
    let as_formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let as_number = || {
        let (whole, fraction) = cell.split_once(['.', ','])?;
        (is_digits(whole) && matches!(fraction, "0" | "00")).then_some(whole)
    };
    as_formula.or_else(|| cell.strip_prefix(['\'', '#'])).or_else(as_number).unwrap_or(cell)
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_like_a_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@'])
}
