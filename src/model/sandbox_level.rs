//! How strongly programs are confined.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Level")]
pub enum SandboxLevel {
    /// Namespaces, Landlock where present, and seccomp.
    Full,
    /// Landlock and seccomp.
    Basic,
    /// Limits and a process group.
    Off,
}

impl SandboxLevel {
    pub const STRONGEST_FIRST: [Self; 3] = [Self::Full, Self::Basic, Self::Off];

    pub fn weaker(self, other: Self) -> Self {
        self.max(other)
    }
}

impl fmt::Display for SandboxLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Full => "full",
            Self::Basic => "basic",
            Self::Off => "off",
        })
    }
}
