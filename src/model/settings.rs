//! How a case is run and judged, once every level of the config has been applied.

use std::fmt;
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
    /// In the expected output, [..] is any text within a line, and a line of ... is any lines
    Wildcards,
    /// The same JSON values, whatever the spacing and the order of keys
    Json,
    /// Only the numbers count, in their order, whatever stands around them
    Numbers,
}

impl CompareMode {
    /// Whether it needs both outputs in memory.
    pub fn holds_output(self) -> bool {
        matches!(self, Self::Wildcards | Self::Json | Self::Numbers)
    }

    /// Whether it finds numbers by itself, so that a tolerance does not turn it into `tokens`.
    pub fn finds_numbers(self) -> bool {
        matches!(self, Self::Json | Self::Numbers)
    }
}

/// What is judged of a program that runs at a terminal, where each line is typed when it waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Typing {
    /// What it prints.
    Plain,
    /// What it prints and the typed lines, as on the screen.
    Echo,
    /// What it prints, without the unfinished line that is there whenever it waits.
    IgnorePrompts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub mode: CompareMode,
    /// Whether to ignore the case of ASCII letters.
    pub ignore_case: bool,
    /// A number passes if it is within the absolute or the relative tolerance. Both apply only to
    /// tokens, JSON and numbers.
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    pub exact_spacing: bool,
}

/// How a case is judged, with every default filled in. A language may add time and memory.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunSettings {
    pub time: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub comparison: Comparison,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// Every language gets `time` as it is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exact_time: bool,
    /// Standard error counts towards `output_bytes`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub counts_stderr: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Level")]
pub enum SandboxLevel {
    /// Namespaces, Landlock where present, and seccomp.
    Full,
    /// Landlock and seccomp.
    Basic,
    /// Limits and a process group.
    Off,
}

impl SandboxLevel {
    pub const STRONGEST_FIRST: [Self; 3] = [Self::Full, Self::Basic, Self::Off];

    pub fn weaker(self, other: Self) -> Self {
        self.max(other)
    }
}

impl fmt::Display for SandboxLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}
