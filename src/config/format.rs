//! Refuses a file that a later release wrote in a way that this one would misread.

use anyhow::Result;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::toml_errors::TomlFile;

/// Of `grader.toml`. Raised only when an older grader would misread the file.
pub(super) const NEWEST: u32 = 1;

impl TomlFile {
    /// Looks at `format` alone, since a newer file's other keys would only seem to be mistakes.
    pub fn format(&self) -> Result<u64> {
        #[derive(Deserialize)]
        struct Header {
            format: Option<Spanned<Value>>,
        }

        let Header { format: Some(written) } = self.parse()? else { return Ok(1) };
        match written.get_ref().as_integer() {
            Some(format @ 1..) => Ok(format.unsigned_abs()),
            _ => Err(self.mistake(
                Some(written.span()),
                "`format` is a whole number from 1; write it like format = 1",
            )),
        }
    }
}
