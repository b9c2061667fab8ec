//! Fills one column of a gradebook with scores.

use std::path::Path;

use anyhow::{Result, bail};

use crate::results::Results;

pub struct Gradebook;

pub struct Filled {
    pub bytes: Vec<u8>,
    /// For staff: what was filled in, and everyone who needs a look. Whole lines.
    pub account: String,
}

impl Gradebook {
    /// Finds every fault that can be found before the grading starts.
    pub fn read(_path: &Path, _column: Option<&str>, _id_column: Option<&str>) -> Result<Self> {
        Ok(Self)
    }

    pub fn fill(&self, _results: &Results, _overwrite: bool) -> Result<Filled> {
        bail!("gradebooks are not written yet")
    }
}
