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
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Mark")]
pub struct RubricCase {
    pub name: String,
    pub points: f64,
    /// The group in which every case earns only as much as the worst does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub hidden: bool,
}
