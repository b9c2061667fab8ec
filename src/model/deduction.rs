//! Points that a program loses by breaking one of its problem's rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a rule checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleKind {
    /// No leak and no invalid access.
    Memory,
    /// No warning from the compiler.
    Warnings,
    /// None of `names` is in the code.
    Forbid,
    /// All of `names` are in the code.
    Require,
    /// A linter exits with 0.
    Command,
}

impl std::fmt::Display for RuleKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Deduction {
    pub check: RuleKind,
    /// The rule's place in the problem's `rules`, from 1.
    pub rule: usize,
    /// The rule's `deduct`. Fewer are taken if the score would go below 0.
    pub points: f64,
    /// A sentence, and then lines of detail. Students see all of it.
    pub reason: String,
}
