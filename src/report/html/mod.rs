//! One self-contained web page.

use anyhow::Result;

use crate::results::Results;

/// How every page starts.
pub const OPENING: &str = "<!doctype html>\n<!-- A report by grader -->";

pub fn draw(_results: &Results) -> Result<Vec<u8>> {
    Ok(OPENING.into())
}
