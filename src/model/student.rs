//! Who handed the work in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::util::text;

/// The system that a download came from, which decides what its ids mean.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Lms {
    /// The id is the user's, or a random one if grading is anonymous.
    Canvas,
    /// The id is the participant's, which only that assignment's worksheet knows.
    Moodle,
    /// The id is the username.
    Blackboard,
    /// The id is the student id, or else the email address.
    Gradescope,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Student {
    pub id: String,
    pub name: Option<String>,
    #[serde(default)]
    pub late: bool,
    pub lms: Option<Lms>,
}

impl Student {
    pub fn with_id(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

/// The id, with the name if there is one.
impl std::fmt::Display for Student {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&text::visible(&self.id))?;
        self.name.iter().try_for_each(|name| write!(formatter, " {}", text::visible(name)))
    }
}
