//! A TOML file, kept as text so that an error can quote its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use super::toml_errors::reword;
use crate::util::{files, text};

const MAX_BYTES: u64 = 4 << 20;

pub struct TomlFile {
    pub(super) path: PathBuf,
    pub(super) text: String,
    /// The offset of each newline.
    newlines: Vec<usize>,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        let shown = text::path(path);
        let bytes = files::read_within(path, MAX_BYTES).context(format!("cannot read {shown}"))?;
        let text = String::from_utf8(files::without_bom(bytes)).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            anyhow!("{shown}:{line}: this line is not UTF-8; save the file as UTF-8")
        })?;
        // Or a multi-line `output` would expect CRLF wherever Git or an editor saves the file so.
        let text = text.replace("\r\n", "\n");
        let newlines = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Ok(Self { path: path.to_owned(), text, newlines })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let line = error.span().map_or("", |span| self.line_at(span.start));
            self.error_at(error.span(), &reword(error.message(), line))
        })
    }

    /// Reads only the `format` key, since a newer file's other keys would be reported as unknown.
    pub fn format(&self) -> Result<u64> {
        #[derive(Deserialize)]
        struct Header {
            format: Option<Spanned<Value>>,
        }

        let Header { format: Some(written) } = self.parse()? else { return Ok(1) };
        let cause = "`format` is a whole number from 1; write it like format = 1";
        let format = written.get_ref().as_integer().filter(|format| *format >= 1);
        format.map(i64::unsigned_abs).ok_or_else(|| self.error_at(Some(written.span()), cause))
    }

    pub fn error_at(&self, span: Option<Range<usize>>, cause: &str) -> anyhow::Error {
        let (path, cause) = (text::path(&self.path), text::visible(cause.trim_end()));
        let Some(Range { start, .. }) = span else { return anyhow!("{path}: {cause}") };
        let number = self.line_number(start);
        let line = text::clip(text::visible(self.line_at(start).trim()), 100);
        anyhow!("{path}:{number}: {cause}\n  {number} | {line}")
    }

    pub fn location(&self, offset: usize) -> String {
        format!("{}:{}", text::path(&self.path), self.line_number(offset))
    }

    fn line_at(&self, offset: usize) -> &str {
        self.text.split('\n').nth(self.line_number(offset) - 1).unwrap_or_default()
    }

    fn line_number(&self, offset: usize) -> usize {
        self.newlines.partition_point(|&newline| newline < offset) + 1
    }
}
