//! Fills one column of a gradebook with scores.

mod encoding;
mod fill;
mod headings;
mod layout;
mod marks;
mod matching;
mod moodle;
mod sheet;
mod target;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::layout::Kind;
use self::layout::Layout;
use self::sheet::{Row, Sheet};
use self::target::Target;
use crate::model::Results;
use crate::util::{files, text};

const MOST_BYTES: u64 = 16 << 20;

pub struct Gradebook {
    path: PathBuf,
    sheet: Sheet,
    layout: Layout,
    target: Target,
    /// The one that `--id-column` names.
    id_column: Option<usize>,
}

pub struct Filled {
    pub bytes: Vec<u8>,
    /// For staff: what was filled in, and everyone who needs a look. Whole lines.
    pub account: String,
}

impl Gradebook {
    /// Finds every fault that can be found before the grading starts.
    pub fn read(path: &Path, column: Option<&str>, id_column: Option<&str>) -> Result<Self> {
        let bytes = files::read_within(path, MOST_BYTES)
            .with_context(|| format!("cannot read the gradebook {}", text::path(path)))?;
        Self::parse(path, bytes, column, id_column).with_context(|| cannot_fill(path))
    }

    pub fn fill(&self, results: &Results, overwrite: bool) -> Result<Filled> {
        self.fill_in(results, overwrite).with_context(|| cannot_fill(&self.path))
    }

    fn parse(
        path: &Path,
        bytes: Vec<u8>,
        column: Option<&str>,
        id_column: Option<&str>,
    ) -> Result<Self> {
        let sheet = Sheet::parse(bytes)?;
        let layout = Layout::of(&sheet, column, id_column)?;
        let header = &sheet.rows[layout.header];
        let find = |typed| headings::find("--id-column", typed, header, sheet.encoding);
        let id_column = id_column.map(find).transpose()?;
        let target = Target::choose(&sheet, &layout, column, id_column)?;
        let gradebook = Self { path: path.to_owned(), sheet, layout, target, id_column };
        ensure!(
            !id_column.is_some_and(|column| gradebook.holds_names(column)),
            "--id-column is a column of names, which two students may share; give one of ids, logins or email addresses"
        );
        Ok(gradebook)
    }

    fn header(&self) -> &Row {
        &self.sheet.rows[self.layout.header]
    }

    fn is_canvas(&self) -> bool {
        matches!(self.layout.kind, Kind::Canvas { .. })
    }

    fn holds_names(&self, column: usize) -> bool {
        let heading = self.header().cell(column);
        headings::is_name(heading) || (self.is_canvas() && heading.eq_ignore_ascii_case("student"))
    }
}

fn cannot_fill(path: &Path) -> String {
    format!("cannot fill the gradebook {}", text::path(path))
}
