//! Reads the file of adjustments, and tells what each column is.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::model::{ADJUSTMENT_COLUMNS, MarkingPolicy};
use crate::util::sheet::CsvFile;
use crate::util::{files, text};

const MAX_BYTES: u64 = 16 << 20;

pub struct AdjustmentsFile {
    pub(super) path: PathBuf,
    /// Whether it started with a byte order mark, without which Excel misreads UTF-8.
    pub(super) has_bom: bool,
    pub(super) sheet: CsvFile,
    /// The index of the row of headings.
    pub(super) header: usize,
    /// Each column's proper name. Empty for one that is never read.
    pub(super) columns: Vec<String>,
}

impl AdjustmentsFile {
    pub fn read(path: &Path, policy: &MarkingPolicy) -> Result<Self> {
        let bytes = files::read_within(path, MAX_BYTES).with_context(|| cannot_read(path))?;
        Self::parse(path, bytes, policy)
    }

    pub fn parse(path: &Path, bytes: Vec<u8>, policy: &MarkingPolicy) -> Result<Self> {
        let has_bom = files::has_utf8_bom(&bytes);
        let sheet = CsvFile::parse(bytes, "").with_context(|| cannot_read(path))?;
        let header = sheet.rows.iter().position(|row| row.filled_cells() > 0).unwrap_or(0);
        let headings = sheet.rows.get(header).filter(|row| row.filled_cells() > 0);
        let columns = headings.map_or(Ok(Vec::new()), |row| {
            proper_names(row.texts(), policy).context(format!("{}:{}", text::path(path), row.line))
        })?;
        Ok(Self { path: path.to_owned(), has_bom, sheet, header, columns })
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read the adjustments in {}", text::path(path))
}

fn proper_names<'a>(
    headings: impl Iterator<Item = &'a str>,
    policy: &MarkingPolicy,
) -> Result<Vec<String>> {
    let criteria = policy.manual.iter().map(|criterion| criterion.name.as_str());
    let known = criteria.chain(ADJUSTMENT_COLUMNS);
    let letters = |name: &str| text::words(name).concat();
    let mut names: Vec<String> = Vec::new();
    for heading in headings {
        let name = match known.clone().find(|name| letters(name) == letters(heading)) {
            _ if heading.is_empty() || heading.starts_with('#') => "",
            Some(name) => name,
            None => bail!(
                "there is no column `{}`; {}. A criterion needs its [manual.NAME] in grader.toml, and a column of your own starts with #",
                text::clip(text::visible(heading), 60),
                text::suggestion(heading, known.clone()).trim_end_matches('?')
            ),
        };
        ensure!(
            name.is_empty() || !names.iter().any(|other| other == name),
            "there are two columns `{name}`; remove one"
        );
        names.push(name.to_owned());
    }
    ensure!(
        names.iter().any(|name| name == "id"),
        "there is no column `id`; start with a line of headings, such as id,add,comment"
    );
    Ok(names)
}
