//! Chooses the column to fill, and finds its maximum and its decimal mark.

use anyhow::{Context, Result, bail, ensure};
use regex::regex;
use serde::{Deserialize, Serialize};

use super::heading_maximum::{self, HeadingMaximum};
use super::headings::{self, is_id, is_name, quoted};
use super::layout::{BookKind, Layout, is_canvas_identity};
use super::marks::{self, Mark};
use super::moodle::Worksheet;
use crate::util::sheet::{self, CsvFile, CsvRow};

/// What the user said about the gradebook's columns.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnChoice {
    /// The heading of the column to fill.
    pub marks: Option<String>,
    pub ids: Option<String>,
    /// The maximum of the column to fill.
    pub out_of: Option<f64>,
}

pub struct MarkColumn {
    pub column: usize,
    pub maximum: Option<f64>,
    pub decimal_mark: char,
}

impl MarkColumn {
    pub fn choose(
        sheet: &CsvFile,
        layout: &Layout,
        choice: &ColumnChoice,
        id_column: Option<usize>,
    ) -> Result<Self> {
        let header = &sheet.rows[layout.header];
        let column = match (&choice.marks, layout.kind) {
            (Some(typed), _) => headings::find("--column", typed, header)?,
            (None, BookKind::Moodle(worksheet)) => worksheet.grade,
            (None, _) => only_candidate(sheet, layout, id_column)?,
        };
        ensure!(id_column != Some(column), "--column and --id-column are one column; change one");
        if let Some(cause) = why_not_fillable(sheet, layout, column) {
            bail!("{} on line {} {cause}", quoted(header.cell(column)), header.line);
        }
        let maximum = maximum(sheet, layout, column, choice.out_of)?;

        let body = || sheet.rows[layout.header + 1..].iter();
        let decimal_mark = marks::decimal_mark(body().map(|row| row.cell(column)))
            .or_else(|| marks::decimal_mark(body().flat_map(CsvRow::texts)))
            // Spreadsheets separate with semicolons where the comma is the decimal mark.
            .unwrap_or(if sheet.separator == b';' { ',' } else { '.' });
        Ok(Self { column, maximum, decimal_mark })
    }
}

/// Why marks cannot go in this column, and what to do instead.
fn why_not_fillable(sheet: &CsvFile, layout: &Layout, column: usize) -> Option<&'static str> {
    const IS_IDENTITY: &str = "says who a student is; give another --column";
    let heading = sheet.rows[layout.header].cell(column);
    let points = layout.maxima.map_or("", |row| sheet.rows[row].cell(column));
    match layout.kind {
        BookKind::Canvas { .. } if is_canvas_identity(heading) => Some(IS_IDENTITY),
        // "(read only)" is translated, but keeps its brackets.
        BookKind::Canvas { .. } if points.starts_with(['(', '（']) => {
            Some("is read only in Canvas; give an assignment as --column")
        }
        BookKind::Canvas { .. } if points.is_empty() && !headings::has_canvas_id(heading) => {
            Some("is no Canvas assignment; create the assignment there, and export again")
        }
        BookKind::Moodle(worksheet) if column != worksheet.grade => {
            Some("is not where Moodle reads grades from; drop --column")
        }
        BookKind::Roster if is_id(heading) || is_name(heading) => Some(IS_IDENTITY),
        _ => None,
    }
}

fn only_candidate(sheet: &CsvFile, layout: &Layout, id_column: Option<usize>) -> Result<usize> {
    let header = &sheet.rows[layout.header];
    let choices: Vec<usize> = (0..header.width())
        .filter(|&column| id_column != Some(column) && !header.cell(column).is_empty())
        .filter(|&column| why_not_fillable(sheet, layout, column).is_none())
        .collect();
    // A single comment among the marks must not rule a column out.
    let may_hold_marks = |&column: &usize| {
        let mut cells = layout.students.iter().map(|&row| Mark::of(sheet.rows[row].cell(column)));
        cells.any(|mark| mark != Mark::Other)
    };
    let is_roster = matches!(layout.kind, BookKind::Roster);
    let candidates = choices.iter().copied().filter(|column| !is_roster || may_hold_marks(column));
    let is_doubtful = |column| is_roster && headings::is_detail(header.cell(column));
    let listed = headings::listed(header, &choices);
    match candidates.take(2).collect::<Vec<_>>()[..] {
        [column] if !is_doubtful(column) => Ok(column),
        _ if choices.is_empty() => bail!("line {} has no column for marks; add one", header.line),
        _ => bail!("say which column to fill with --column; the choices are {listed}"),
    }
}

/// The maximum to scale to, from the file or from `--out-of`. Where both have one, they must agree.
fn maximum(
    sheet: &CsvFile,
    layout: &Layout,
    column: usize,
    out_of: Option<f64>,
) -> Result<Option<f64>> {
    let header = &sheet.rows[layout.header];
    let shown = quoted(header.cell(column));
    let in_heading = match layout.kind {
        BookKind::Roster => heading_maximum::read(header.cell(column))?,
        _ => HeadingMaximum::Absent,
    };
    let mut stated = maximum_cells(sheet, layout, column);
    if let HeadingMaximum::Stated(number) = &in_heading {
        stated.insert(0, (header.line, number));
    }
    let stated = agreed_maximum(stated, layout.kind, &shown)?;
    if let (Some(stated), Some(out_of)) = (stated, out_of) {
        ensure!(stated == out_of, "it makes {shown} worth {stated}, not {out_of}; drop --out-of");
    }
    let maximum = stated.or(out_of);
    ensure!(
        maximum.is_some() || in_heading != HeadingMaximum::Unclear,
        "{shown} may have a maximum, but its heading does not clearly state one; give it with --out-of, such as `--out-of 10`"
    );
    ensure!(
        maximum.is_some() || matches!(layout.kind, BookKind::Roster),
        "it gives {shown} no `Points Possible` or maximum grade to scale to; give the assignment points, and export it again"
    );
    Ok(maximum)
}

/// The cells that state the column's maximum, each with its line: in a row of maxima, or in a
/// column of them, as Moodle, Gradescope and GitHub Classroom write.
fn maximum_cells<'a>(sheet: &'a CsvFile, layout: &Layout, column: usize) -> Vec<(usize, &'a str)> {
    let next = headings::normalized(sheet.rows[layout.header].cell(column + 1));
    let is_maxima = regex!(
        r"(^| - )(max(imum)?( (points|score|marks?|grade))?|points[ _](available|possible)|out of)$"
    );
    let beside = match layout.kind {
        BookKind::Moodle(Worksheet { maximum, .. }) => maximum,
        BookKind::Roster => is_maxima.is_match(&next).then_some(column + 1),
        BookKind::Canvas { .. } => None,
    };
    let in_column =
        beside.into_iter().flat_map(|at| layout.students.iter().map(move |&row| (row, at)));
    let places = in_column.chain(layout.maxima.map(|row| (row, column)));
    places.map(|(row, at)| (sheet.rows[row].line, sheet.rows[row].cell(at))).collect()
}

fn agreed_maximum(stated: Vec<(usize, &str)>, kind: BookKind, shown: &str) -> Result<Option<f64>> {
    let mut maximum = None;
    for (line, cell) in stated.into_iter().filter(|(_, cell)| !cell.is_empty()) {
        let written_as = quoted(cell);
        let value = match kind {
            BookKind::Moodle(_) => sheet::decimal(cell).with_context(|| format!(
                "line {line} has {written_as} as its maximum grade, which is a scale or no plain number; have Moodle grade the assignment in points, and download it again"
            ))?,
            _ => sheet::number(cell).with_context(|| format!(
                "line {line} gives {shown} the maximum {written_as}, which is not clearly one number; write it like 1000 or 7.5"
            ))?,
        };
        ensure!(
            value > 0.0,
            "line {line} makes {shown} worth {written_as}, so no score can be scaled to it; give it points"
        );
        let (first_line, first) = *maximum.get_or_insert((line, value));
        ensure!(
            first == value,
            "lines {first_line} and {line} give {shown} different maxima, {first} and {value}; make them agree"
        );
    }
    Ok(maximum.map(|(_, value)| value))
}
