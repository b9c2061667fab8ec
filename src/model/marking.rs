//! Staff's decisions about a class, and how they lead to each mark.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::rounded_if_any;
use super::student::Student;

/// The columns of the adjustments, besides one for each criterion. The last three are never read.
pub const ADJUSTMENT_COLUMNS: [&str; 12] = [
    "id",
    "problem",
    "add",
    "score",
    "due",
    "submitted",
    "group",
    "comment",
    "checked",
    "name",
    "note",
    "notes",
];

/// One row of the adjustments. An empty cell is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Adjustment {
    pub id: String,
    /// Without one, the row is for the whole submission.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// In ISO 8601.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
    /// In ISO 8601.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// The version of the work that the marks are known to be right for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<String>,
    /// The points for each criterion.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub marks: BTreeMap<String, f64>,
}

impl Adjustment {
    /// The cells that give points, which depend on the work that a person saw.
    pub fn points(&self) -> Option<impl PartialEq + use<'_>> {
        let has_points = self.add.or(self.score).is_some() || !self.marks.is_empty();
        has_points.then_some((&self.problem, self.add, self.score, &self.marks))
    }
}

/// What the policy and the adjustments make of one submission. It is worked out afresh each time.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Marking {
    /// The steps from the cases' points to the score, which is their sum.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub breakdown: Vec<ScoreStep>,
    /// Staff's comments to the student.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<String>,
    /// The criteria that nobody has marked, for which the score is null.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unmarked: Vec<String>,
    /// Anything else that staff must decide before there is a score.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub awaiting: Vec<String>,
    /// What staff should look at, although there may be a score.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Whether the work has changed since staff gave points for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_changed: bool,
    /// The student's own deadline, in ISO 8601.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension: Option<String>,
    /// The member of the student's group whose work this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_from: Option<String>,
    /// Whether the student is in the results only because of the adjustments.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_added: bool,
    /// The student, if the adjustments or the deadline changed their time or lateness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_downloaded: Option<Box<Student>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScoreStep {
    pub label: String,
    /// What the step adds or takes. Null if that is not decided.
    #[serde(serialize_with = "rounded_if_any")]
    pub points: Option<f64>,
}

/// A row of the gradebook.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RosterEntry {
    pub id: String,
    pub name: Option<String>,
    /// The id of the submission that the row matches.
    pub submission: Option<String>,
}

/// One of a student's files, for the web page.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SourceFile {
    pub name: String,
    /// The id of its language, if it is code.
    pub language: Option<String>,
    /// Null if it is not text, or did not fit.
    pub text: Option<String>,
    /// Whether `text` is only its beginning.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
}
