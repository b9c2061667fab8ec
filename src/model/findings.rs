//! What is found out about a program after its cases have run. None of it changes a mark.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::{Failure, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Findings {
    /// What a failing program did wrong, and where.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis>,
    /// Where the program reads memory that it has not set, even if it passed. For staff alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unset_memory: Option<Diagnosis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Example>,
    /// Why there is no example, although one was looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_example: Option<String>,
    /// How the time of a program that is too slow grows with its input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth: Option<String>,
}

/// A small input on which a program fails. It never comes from a hidden case.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Example {
    pub input: String,
    pub expected: String,
    pub got: String,
    /// Whether `expected` or `got` is only the start of the output.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
    pub verdict: Verdict,
    /// The visible case that this is, if it is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    pub failure: Failure,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    pub kind: FaultKind,
    /// One plain sentence. From a hidden case, it has no value in it.
    pub cause: String,
    pub file: String,
    pub line: usize,
    /// The text of that line.
    pub code: String,
    /// The case on which it happened, unless that is hidden.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    Unset,
    OutOfRange,
    Null,
    Freed,
    BadPointer,
    Overflow,
    DivisionByZero,
    Recursion,
    Exception,
    Undefined,
}

impl FaultKind {
    /// What a group of programs has in common.
    pub fn title(self) -> &'static str {
        match self {
            Self::Unset => "A variable is read before it has a value",
            Self::OutOfRange => "An index is out of range",
            Self::Null => "A null value is used",
            Self::Freed => "Memory is used after it was freed",
            Self::BadPointer => "A pointer is not valid",
            Self::Overflow => "A number overflows",
            Self::DivisionByZero => "Division by zero",
            Self::Recursion => "Recursion goes too deep",
            Self::Exception => "An exception or a failed assertion",
            Self::Undefined => "Other undefined behaviour",
        }
    }
}

impl Diagnosis {
    /// As in `list.c:12: free(node);`.
    pub fn place(&self) -> String {
        format!("{}:{}: {}", self.file, self.line, self.code)
    }
}

/// What students see of a hidden case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HiddenDetail {
    /// Its number and verdict.
    #[default]
    Verdict,
    /// Also its title and its hint.
    Title,
    /// As much as of a visible case.
    All,
}

impl HiddenDetail {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
