//! Checks each row of the adjustments, and reads its values.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::file::AdjustmentsFile;
use super::scope::AdjustmentScope;
use crate::model::Adjustment;
use crate::util::sheet::{self, CsvRow, bare_id, unescape_formula};
use crate::util::{text, time};

const MAX_FAULTS: usize = 10;
const MAX_POINTS: f64 = 1e9;

impl AdjustmentsFile {
    /// Fails with every faulty line, so that one edit can mend them all.
    pub fn rows(&self, scope: &AdjustmentScope<'_>) -> Result<Vec<Adjustment>> {
        Ok(self.indexed_rows(scope)?.into_iter().map(|(_, row)| row).collect())
    }

    /// Why a row cannot be read, without its line.
    pub fn first_fault(&self, scope: &AdjustmentScope<'_>) -> Option<String> {
        let mut rows = self.sheet.rows.iter().skip(self.header + 1);
        rows.find_map(|cells| self.row(cells, scope).err()).map(|cause| format!("{cause:#}"))
    }

    /// Each with its index in the sheet.
    pub(super) fn indexed_rows(
        &self,
        scope: &AdjustmentScope<'_>,
    ) -> Result<Vec<(usize, Adjustment)>> {
        let (mut rows, mut faults) = (Vec::<(usize, Adjustment)>::new(), Vec::new());
        for (index, cells) in self.sheet.rows.iter().enumerate().skip(self.header + 1) {
            let row = self.row(cells, scope).and_then(|row| {
                let Some(row) = row else { return Ok(None) };
                match rows.iter().find(|(_, it)| it.id == row.id && it.problem == row.problem) {
                    Some(&(first, _)) => bail!(
                        "`{}` has a row on line {} already; put the two together",
                        text::visible(&row.id),
                        self.sheet.rows[first].line
                    ),
                    None => Ok(Some((index, row))),
                }
            });
            match row {
                Ok(row) => rows.extend(row),
                Err(cause) => {
                    faults.push(format!("{}:{}: {cause:#}", text::path(&self.path), cells.line))
                }
            }
        }
        if faults.len() > MAX_FAULTS {
            let rest = faults.split_off(MAX_FAULTS).len();
            faults.push(format!("and {}", text::count(rest, "more line")));
        }
        ensure!(faults.is_empty(), faults.join("\n  "));
        Ok(rows)
    }

    /// `None` for a row with nothing to read.
    fn row(&self, cells: &CsvRow, scope: &AdjustmentScope<'_>) -> Result<Option<Adjustment>> {
        let headings = &self.sheet.rows[self.header];
        if let Some((_, stray)) = cells
            .texts()
            .enumerate()
            .find(|(at, cell)| !cell.is_empty() && headings.cell(*at).is_empty())
        {
            bail!(
                "`{}` is under no heading; put a cell that holds a `{}` in double quotes",
                shown(stray),
                (self.sheet.separator as char).escape_default()
            );
        }
        let cell = |name: &str| {
            let column = self.columns.iter().position(|column| column == name)?;
            Some(unescape_formula(cells.cell(column))).filter(|cell| !cell.is_empty())
        };
        if self
            .columns
            .iter()
            .all(|name| name.is_empty() || name.starts_with("note") || cell(name).is_none())
        {
            return Ok(None);
        }
        let typed_id = cell("id").context("the row has no id; give it one, or remove it")?;
        let problem = cell("problem").map(|cell| scope.problem(cell)).transpose()?;
        let criteria = scope.policy.manual.iter();
        let mut of_the_whole =
            criteria.clone().map(|it| it.name.as_str()).chain(["due", "submitted", "group"]);
        if let Some(name) = of_the_whole.find(|name| problem.is_some() && cell(name).is_some()) {
            bail!("`{name}` is about the whole submission; put it in a row with no `problem`");
        }
        let points = |name: &str, least: f64, most: f64| {
            cell(name).map(|cell| read_points(name, cell, least, most)).transpose()
        };
        let time = |name: &str| cell(name).map(|cell| read_time(name, cell, scope)).transpose();
        let mut row = Adjustment {
            id: self.student(typed_id, scope)?,
            problem: problem.map(|(id, _)| id.to_owned()),
            add: points("add", -MAX_POINTS, MAX_POINTS)?,
            score: points("score", 0.0, problem.map_or(scope.maximum(), |(_, points)| points))?,
            due: time("due")?,
            submitted: time("submitted")?,
            group: cell("group").map(|name| bare_id(name).to_owned()),
            comment: cell("comment").map(|comment| comment.replace("\r\n", "\n")),
            checked: cell("checked").map(str::to_owned),
            ..Adjustment::default()
        };
        let later_lines = row.comment.iter().flat_map(|comment| comment.lines().skip(1));
        let mut first_cells =
            later_lines.filter_map(|line| Some(line.split_once([',', ';', '\t'])?.0));
        if let Some(id) = first_cells.find(|cell| scope.students.contains(cell)) {
            bail!(
                "a line of the comment starts like the row of {}, so a quote is probably missing; close it, or reword that line",
                text::visible(id)
            );
        }
        for criterion in criteria {
            let mark = points(&criterion.name, 0.0, criterion.points)?;
            row.marks.extend(mark.map(|mark| (criterion.name.clone(), mark)));
        }
        Ok(Some(row))
    }

    /// Without a roster, only a group tells of a member who handed nothing in.
    fn student(&self, cell: &str, scope: &AdjustmentScope<'_>) -> Result<String> {
        let column = |name| self.columns.iter().position(|column| column == name);
        let is_in_a_group = || {
            let Some((id, group)) = column("id").zip(column("group")) else { return false };
            self.sheet.rows.iter().any(|row| row.cell(id) == cell && !row.cell(group).is_empty())
        };
        match scope.student(cell)? {
            Some(id) => Ok(id.to_owned()),
            None if scope.roster.is_empty() && is_in_a_group() => Ok(bare_id(cell).to_owned()),
            None => bail!(scope.unknown_student(cell)),
        }
    }
}

fn shown(cell: &str) -> String {
    text::clip(text::visible(cell), 40)
}

fn read_points(column: &str, cell: &str, least: f64, most: f64) -> Result<f64> {
    let plain = cell.trim_start_matches('+').replace(['−', '–'], "-");
    let (column, cell) = (text::visible(column), shown(cell));
    let points = sheet::number(&plain).with_context(|| {
        format!("`{cell}` under `{column}` is not a number of points; write it like 7.5, with at most two decimals")
    })?;
    let (least_shown, most_shown) = (text::number(least), text::number(most));
    ensure!(
        (least..=text::rounded(most).max(most)).contains(&points),
        "`{cell}` under `{column}` is out of range; give {least_shown} to {most_shown}"
    );
    Ok(points)
}

fn read_time(column: &str, cell: &str, scope: &AdjustmentScope<'_>) -> Result<String> {
    let late = scope.policy.late.as_ref();
    ensure!(
        late.is_some() || column != "due",
        "`due` is an extension, but there is no deadline; add [late] to grader.toml, and grade again"
    );
    let iso = time::typed_to_iso(cell, column == "due").map_err(|cause| {
        anyhow!("`{}` under `{column}` {cause}; write it like 2026-10-05 23:59", shown(cell))
    })?;
    ensure!(
        time::has_offset(&iso) || late.is_none_or(|late| late.time_zone.is_some()),
        "`{}` under `{column}` states no zone; add an offset such as -04:00, or set `time_zone` under [late]",
        shown(cell)
    );
    Ok(iso)
}
