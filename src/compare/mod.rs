//! Compares a program's output with the expected one, and explains the first difference.
//!
//! While the output matches, nothing is kept. From the first difference on it is set aside, on disk
//! if it is long, so memory does not grow with it.

mod capture;
mod content;
mod diff;
mod explain;
mod kind;
mod relaxed;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::capture::{Capture, Outputs};
pub use self::diff::{DiffLine, Side};

/// The first that accounts for every difference between the outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    NoOutput,
    FinalNewline,
    LineEndings,
    TrailingSpace,
    BlankLines,
    Spacing,
    LetterCase,
    InvisibleCharacter,
    TooShort,
    TooLong,
    Content,
}

impl Kind {
    pub fn is_white_space(self) -> bool {
        matches!(
            self,
            Self::FinalNewline
                | Self::LineEndings
                | Self::TrailingSpace
                | Self::BlankLines
                | Self::Spacing
        )
    }
}

/// Where the first differing byte is. Both numbers count from 1, and a column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mismatch {
    pub kind: Kind,
    pub line: u64,
    pub column: u64,
}

#[derive(Debug)]
pub struct Difference {
    pub mismatch: Mismatch,
    /// One plain sentence.
    pub cause: String,
    pub hint: Option<String>,
    pub diff: Vec<DiffLine>,
}
