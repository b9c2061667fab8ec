//! Reads the numbers in cells.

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
