use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Partial,
    Wa,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Missing,
    Unclear,
    Skipped,
    Error,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skipped)
    }

    /// Such a verdict leaves the score open. It is never a zero.
    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::Unclear | Self::Error)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Partial => "partly right",
            Self::Wa => "wrong answer",
            Self::Tle => "time limit exceeded",
            Self::Mle => "memory limit exceeded",
            Self::Ole => "output limit exceeded",
            Self::Re => "runtime error",
            Self::Ce => "compile error",
            Self::Missing => "nothing handed in",
            Self::Unclear => "no program could be chosen",
            Self::Skipped => "not run",
            Self::Error => "could not be judged",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_uppercase())
    }
}
