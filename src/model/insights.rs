//! What a class's failures on one problem say about the class, or about the cases.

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
