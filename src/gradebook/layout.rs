//! Detects which system wrote a gradebook, and which rows hold its headings and its students.

use anyhow::{Context, Result, ensure};

use super::headings::{self, normalized};
use super::moodle::Worksheet;
use crate::util::sheet::{CsvFile, CsvRow};

const MAX_TITLE_ROWS: usize = 30;
/// The headings of Canvas's columns that say who a student is.
const CANVAS_IDENTITY: [&str; 9] = [
    "student",
    "lastname",
    "firstname",
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "root account",
    "section",
];
const MAXIMUM_LABELS: [&str; 6] =
    ["points possible", "max points", "maximum points", "max score", "max marks", "out of"];

#[derive(Clone, Copy)]
pub enum BookKind {
    Canvas { id: usize },
    Moodle(Worksheet),
    Roster,
}

/// The numbers are indices into [`CsvFile::rows`]. `maxima` is the "Points Possible" row.
pub struct Layout {
    pub kind: BookKind,
    pub header: usize,
    pub maxima: Option<usize>,
    pub students: Vec<usize>,
}

impl Layout {
    pub fn of(sheet: &CsvFile, column: Option<&str>, id_column: Option<&str>) -> Result<Self> {
        let (indices, rows): (Vec<usize>, Vec<&CsvRow>) =
            sheet.rows.iter().enumerate().filter(|(_, row)| row.filled_cells() > 0).unzip();
        ensure!(!rows.is_empty(), "it is empty; export it again");
        let candidates =
            || (0..rows.len().min(MAX_TITLE_ROWS + 1)).filter(|&at| rows[at].filled_cells() > 1);
        let known = candidates().find_map(|at| {
            let (header, below) = (rows[at], &rows[at + 1..]);
            let worksheet =
                || Worksheet::by_headings(header).or_else(|| Worksheet::by_position(header, below));
            Some((at, canvas(header, below).or_else(|| worksheet().map(BookKind::Moodle))?))
        });
        let roster = || {
            let most_cells = candidates().map(|at| rows[at].filled_cells()).max()?;
            let header_score = |row: &CsvRow| {
                let has = |typed| !headings::best_matches(typed, row).is_empty();
                let has_ids = id_column.map_or_else(|| row.texts().any(headings::is_id), has);
                let is_widest = row.filled_cells() == most_cells;
                u8::from(has_ids) + u8::from(column.is_some_and(has)) + u8::from(is_widest)
            };
            Some((candidates().rev().max_by_key(|&at| header_score(rows[at]))?, BookKind::Roster))
        };
        let (top, kind) = known.or_else(roster).context(
            "no line near its top has two headings with a comma, semicolon or tab between them; it needs a column of ids and one for the marks",
        )?;

        let header = rows[top];
        let (header_line, width) = (header.line, header.width());
        let separator = (sheet.separator as char).escape_default();
        let mut layout = Self { kind, header: indices[top], maxima: None, students: Vec::new() };
        for (&index, &row) in indices.iter().zip(&rows).skip(top + 1) {
            let (line, cells) = (row.line, row.width());
            ensure!(
                cells <= width,
                "line {line} has {cells} cells but line {header_line} has {width} headings, so a mark could land in the wrong column; quote each cell that holds a `{separator}`, or add the missing heading"
            );
            if is_maxima_row(row) {
                let is_first = layout.maxima.replace(index).is_none();
                ensure!(is_first, "line {line} is a second row of points possible; remove one");
            } else if !row.texts().eq(header.texts()) {
                layout.students.push(index);
            }
        }
        ensure!(
            !layout.students.is_empty(),
            "it has no students under the headings on line {header_line}; export it again"
        );
        Ok(layout)
    }
}

fn is_maxima_row(row: &CsvRow) -> bool {
    row.texts().any(|cell| MAXIMUM_LABELS.contains(&normalized(cell).trim_end_matches(':')))
}

/// Recognises a Canvas export. `Student` and `ID` are not enough: a hand-made roster may have them
/// too, and would lose its other columns in the copy.
fn canvas(header: &CsvRow, below: &[&CsvRow]) -> Option<BookKind> {
    let find = |name: &str| header.texts().position(|heading| normalized(heading) == name);
    let id = find("id")?;
    find("student").or_else(|| find("lastname").and(find("firstname")))?;
    let has_assignments = header.texts().any(headings::has_canvas_id);
    let has_maxima = below.iter().take(3).any(|row| is_maxima_row(row));
    let has = |name| find(name).is_some();
    let signs = [has("section"), has("sis login id"), has_assignments, has_maxima];
    (signs.into_iter().filter(|&sign| sign).count() >= 2).then_some(BookKind::Canvas { id })
}

pub fn is_canvas_identity(heading: &str) -> bool {
    let heading = normalized(heading);
    CANVAS_IDENTITY.contains(&heading.as_str())
}
