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
    /// The id is the participant's or the group's, which only that assignment's worksheet knows.
    Moodle,
    /// The id is the username, or the name of a group whose members are not known.
    Blackboard,
    /// The id is the student id, or else the email address.
    Gradescope,
    /// The id is a number that no gradebook has.
    Brightspace,
    /// The id is the GitHub username or the team, and the name is the repository's.
    GitHub,
}

/// What `--lms` says about the downloads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum LmsChoice {
    #[default]
    Guess,
    /// Each file or folder is one student.
    Plain,
    Declared(Lms),
}

impl Lms {
    pub const ALL: [Self; 6] = [
        Self::Canvas,
        Self::Moodle,
        Self::Blackboard,
        Self::Brightspace,
        Self::Gradescope,
        Self::GitHub,
    ];

    /// Its name after `--lms`.
    pub fn flag_value(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Student {
    pub id: String,
    pub name: Option<String>,
    /// Whether the work is known to be late.
    #[serde(default)]
    pub late: bool,
    /// Whether nothing told if the work is late. `late` is then false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late_unknown: bool,
    /// When the work was handed in, in ISO 8601. It has an offset only if the LMS stated one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted_at: Option<String>,
    pub lms: Option<Lms>,
    /// What the LMS calls the upload: Canvas's number for a file, or the name of its folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upload: Option<String>,
}

impl Student {
    pub fn with_id(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// Whether the work is late, if that is known.
    pub fn lateness(&self) -> Option<bool> {
        (self.late || !self.late_unknown).then_some(self.late)
    }

    pub fn set_lateness(&mut self, late: Option<bool>) {
        (self.late, self.late_unknown) = (late == Some(true), late.is_none());
    }
}

/// The id, with the name if there is one.
impl std::fmt::Display for Student {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&text::visible(&self.id))?;
        let mut name = self.name.iter().filter(|name| **name != self.id);
        name.try_for_each(|name| write!(formatter, " {}", text::visible(name)))
    }
}
