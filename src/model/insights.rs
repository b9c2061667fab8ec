//! What the programs of a class have in common.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Insights {
    /// Counts the programs that ran, so a compile error lowers no case's rate.
    pub cases: Vec<CaseRate>,
    /// The largest groups first.
    pub shared_outputs: Vec<SharedOutput>,
    /// The students whose every failure is one of white space.
    pub white_space_only: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub would_pass: Vec<WouldPass>,
    /// Groups of students whose code is the same apart from comments, spacing and names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub same_code: Vec<Vec<String>>,
    /// Each student who fails is in one of these. The largest come first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<CauseGroup>,
    /// The students whose result depends on memory that their program has not set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unset_memory: Vec<String>,
}

/// The students who fail in one way.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CauseGroup {
    pub cause: String,
    pub students: Vec<String>,
    /// How the first of them fails.
    pub example: String,
}

/// A setting under which cases that failed would pass.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct WouldPass {
    /// As a line of a config.
    pub setting: String,
    /// Those who would pass more cases.
    pub students: Vec<String>,
    /// How many of them would pass all.
    pub passing_all: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CaseRate {
    pub name: String,
    pub passed_users: usize,
    pub total_users: usize,
}

/// Two or more students who print the same wrong output on one case.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SharedOutput {
    pub case: String,
    pub students: Vec<String>,
    pub cause: String,
    /// They outnumber those who pass, so the expected output may be wrong.
    pub suspect: bool,
}
