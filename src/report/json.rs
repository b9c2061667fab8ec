//! The results as JSON, which is also the form in which they are saved.

use anyhow::Result;

use crate::model::Results;

pub fn render(results: &Results) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(results)?;
    bytes.push(b'\n');
    Ok(bytes)
}
