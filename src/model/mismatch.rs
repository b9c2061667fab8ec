//! How an output differs from the expected one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The kind of mismatch: the first variant that explains every difference between the outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Kind")]
pub enum MismatchKind {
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

impl MismatchKind {
    pub fn is_white_space(self) -> bool {
        use MismatchKind::{BlankLines, FinalNewline, LineEndings, Spacing, TrailingSpace};
        matches!(self, FinalNewline | LineEndings | TrailingSpace | BlankLines | Spacing)
    }
}

/// Where the first differing byte is. Both numbers count from 1, and a column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mismatch {
    pub kind: MismatchKind,
    pub line: u64,
    pub column: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Both,
    Expected,
    Actual,
}

/// One row, with invisible bytes made visible. Its text is the three parts in turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiffLine {
    pub side: Side,
    pub line: u64,
    pub before: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub changed: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub after: String,
    /// Whether lines were left out above this row.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub starts_hunk: bool,
}
