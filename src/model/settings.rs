//! The settings that one case is judged by, once every level of the config has been applied.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CompareMode {
    /// Byte for byte
    #[default]
    Exact,
    /// Ignore white space at the ends of lines, and blank lines at the end
    Lines,
    /// Ignore the amount and kind of white space
    Tokens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub mode: CompareMode,
    /// Of ASCII letters.
    pub ignore_case: bool,
    /// A number passes if it is within either. Both apply only to tokens.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    pub exact_spacing: bool,
}

/// How a case is judged, with nothing left open. A language's allowance comes on top.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunSettings {
    pub time: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub comparison: Comparison,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
}
