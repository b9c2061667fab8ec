//! Refuses a file that a later release wrote in a way that this one would misread.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::Document;
use crate::text;

/// Of `grader.toml`. Raised only when an older grader would misread the file.
pub(super) const NEWEST: u32 = 1;

pub fn ensure_known_format(path: &Path, format: u64, newest: u32) -> Result<()> {
    ensure!(
        format <= newest.into(),
        "{} has format {format}, and this grader reads up to {newest}; upgrade grader",
        text::path(path)
    );
    Ok(())
}

impl Document {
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
