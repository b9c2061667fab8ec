//! Writes the adjustments: one cell changed, and all the others kept.

use anyhow::{Result, ensure};

use super::file::AdjustmentsFile;
use super::scope::AdjustmentScope;
use crate::model::{Adjustment, MarkingPolicy};
use crate::util::sheet::{escape_formula, number};
use crate::util::text;

impl AdjustmentsFile {
    /// A file with these rows.
    pub fn holding(rows: &[Adjustment], policy: &MarkingPolicy) -> Result<Vec<u8>> {
        let criteria = policy.manual.iter().map(|criterion| criterion.name.as_str());
        let usual = ["id", "problem", "add", "score", "due", "submitted", "group", "comment"];
        let mut table =
            vec![Vec::from_iter(usual.into_iter().chain(criteria.clone()).map(str::to_owned))];
        for row in rows.iter().cloned() {
            let [add, score] = [row.add, row.score].map(|points| points.map(text::number));
            let marks = criteria.clone().map(|name| row.marks.get(name).copied().map(text::number));
            let cells = [
                Some(row.id),
                row.problem,
                add,
                score,
                row.due,
                row.submitted,
                row.group,
                row.comment,
            ];
            table.push(
                cells
                    .into_iter()
                    .chain(marks)
                    .map(|cell| as_cell(&cell.unwrap_or_default()))
                    .collect(),
            );
        }
        to_bytes(table, b',', false)
    }

    pub fn ensure_editable(&self) -> Result<()> {
        ensure!(
            !self.sheet.is_from_workbook,
            "{} is a workbook, which the grader only reads; to mark on the page, save it as CSV and remove the workbook",
            text::path(&self.path)
        );
        Ok(())
    }

    /// The file with `text` in this student's row, which is not checked. It adds the row and the column
    /// if need be.
    pub fn with_cell(
        &self,
        scope: &AdjustmentScope<'_>,
        id: &str,
        problem: Option<&str>,
        column: &str,
        text: &str,
    ) -> Result<Vec<u8>> {
        self.ensure_editable()?;
        let texts =
            self.sheet.rows.iter().map(|row| Vec::from_iter(row.texts().map(str::to_owned)));
        let (mut table, mut columns) = (Vec::from_iter(texts), self.columns.clone());
        if columns.is_empty() {
            table = vec![Vec::new()];
        }
        let rows = self.indexed_rows(scope)?;
        let known = rows.iter().find(|(_, row)| row.id == id && row.problem.as_deref() == problem);
        let index = known.map_or(table.len(), |&(index, _)| index);
        table.resize(table.len().max(index + 1), Vec::new());
        let keys = [("id", Some(id)), ("problem", problem)].into_iter().filter(|_| known.is_none());
        for (name, text) in
            keys.filter_map(|(name, text)| Some((name, text?))).chain([(column, text)])
        {
            let at = columns.iter().position(|column| column == name).unwrap_or_else(|| {
                columns.push(name.to_owned());
                table[self.header].push(name.to_owned());
                columns.len() - 1
            });
            let row = &mut table[index];
            row.resize(row.len().max(at + 1), String::new());
            row[at] = as_cell(text);
        }
        to_bytes(table, self.sheet.separator, self.has_bom)
    }
}

fn as_cell(text: &str) -> String {
    if number(text).is_some() { text.to_owned() } else { escape_formula(text) }
}

/// UTF-8, which Excel reads as such only after a byte order mark.
fn to_bytes(table: Vec<Vec<String>>, separator: u8, has_bom: bool) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    let width = table.iter().map(Vec::len).max().unwrap_or_default();
    for mut row in table {
        row.resize(width, String::new());
        writer.write_record(row)?;
    }
    let bytes = writer.into_inner()?;
    let bom = if has_bom || !bytes.is_ascii() { "\u{feff}" } else { "" };
    Ok([bom.as_bytes(), &bytes].concat())
}
