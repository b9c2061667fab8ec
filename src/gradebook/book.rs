//! A gradebook that has been read and checked, and is ready to be filled.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::headings;
use super::layout::{BookKind, Layout};
use super::mark_column::{ColumnChoice, MarkColumn};
use super::moodle;
use crate::util::sheet::{CsvFile, CsvRow, bare_id};
use crate::util::{files, text};

const MAX_BYTES: u64 = 16 << 20;

pub struct Gradebook {
    pub(super) path: PathBuf,
    pub(super) sheet: CsvFile,
    pub(super) layout: Layout,
    pub(super) target: MarkColumn,
    /// The column that `--id-column` names.
    pub(super) id_column: Option<usize>,
}

impl Gradebook {
    /// Reads and checks the file, so that a bad gradebook is refused before grading starts.
    pub fn read(path: &Path, choice: &ColumnChoice) -> Result<Self> {
        let bytes = files::read_within(path, MAX_BYTES)
            .with_context(|| format!("cannot read the gradebook {}", text::path(path)))?;
        Self::parse(path, bytes, choice).with_context(|| cannot_fill(path))
    }

    pub(super) fn parse(path: &Path, bytes: Vec<u8>, choice: &ColumnChoice) -> Result<Self> {
        let (column, id_column) = (choice.marks.as_deref(), choice.ids.as_deref());
        let sheet =
            CsvFile::parse(bytes, &[column, id_column].map(Option::unwrap_or_default).join(" "))?;
        let layout = Layout::of(&sheet, column, id_column)?;
        let header = &sheet.rows[layout.header];
        let find = |typed| headings::find("--id-column", typed, header);
        let id_column = id_column.map(find).transpose()?;
        let target = MarkColumn::choose(&sheet, &layout, choice, id_column)?;
        let gradebook = Self { path: path.to_owned(), sheet, layout, target, id_column };
        ensure!(
            !id_column.is_some_and(|column| gradebook.holds_names(column)),
            "--id-column is a column of names, which two students may share; give one of ids, logins or email addresses"
        );
        Ok(gradebook)
    }

    pub(super) fn header(&self) -> &CsvRow {
        &self.sheet.rows[self.layout.header]
    }

    pub fn is_canvas(&self) -> bool {
        matches!(self.layout.kind, BookKind::Canvas { .. })
    }

    pub(super) fn holds_names(&self, column: usize) -> bool {
        let heading = self.header().cell(column);
        let is_canvas_student = self.is_canvas() && heading.eq_ignore_ascii_case("student");
        let is_a_teams = headings::is_group(heading) || headings::is_repository(heading);
        (headings::is_name(heading) && !is_a_teams) || is_canvas_student
    }

    pub(super) fn id_in(&self, row: usize, column: usize) -> &str {
        let cell = self.sheet.rows[row].cell(column);
        if self.holds_participants(column) { moodle::participant_id(cell) } else { bare_id(cell) }
    }

    pub(super) fn holds_participants(&self, column: usize) -> bool {
        matches!(self.layout.kind, BookKind::Moodle(worksheet) if worksheet.participant == column)
    }

    /// The cells of a column, each with its row.
    pub(super) fn cells(&self, column: usize) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.layout.students.iter().map(move |&row| (row, self.sheet.rows[row].cell(column)))
    }
}

pub fn cannot_fill(path: &Path) -> String {
    format!("cannot fill the gradebook {}", text::path(path))
}
