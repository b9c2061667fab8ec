//! The points that a problem's cases carry.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a problem's cases are worth, unrounded.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Marking")]
pub struct Rubric {
    pub id: String,
    pub points: f64,
    pub cases: Vec<RubricCase>,
    /// Only the total is known, and the cases' points are nominal shares of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_nominal_shares: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Mark")]
pub struct RubricCase {
    pub name: String,
    #[serde(flatten)]
    pub labels: CaseLabels,
    pub points: f64,
    /// The group in which every case earns only as much as the worst does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub hidden: bool,
    /// The share of `points` that a program earns by running and failing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reject_credit: Option<f64>,
    /// How many times `points` the checker may give, if that is not 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_credit: Option<f64>,
    #[serde(flatten)]
    pub dependencies: Dependencies,
}

/// How a case's points depend on other cases, by the names of groups.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Dependencies {
    /// The groups that must pass for this case to earn anything.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    /// The required groups that fail if this case does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub member_of: Vec<String>,
}

/// What a suite says about a case that changes no run.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CaseLabels {
    /// What the case tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its `hint` key, if it has failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Its `points` key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// Why it is known to fail. It then fails the run only if it passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_failure: Option<String>,
    /// Why it is not run. It counts towards no total.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<String>,
}
