//! Which exit statuses a case accepts.

use std::fmt;
use std::str::FromStr;

use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

const EXPECTING: &str = "a whole number from 0 to 255, a list of them, \"any\" or \"nonzero\"";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExitRule {
    Status(u8),
    /// Has at least two.
    OneOf(Vec<u8>),
    Any,
    Nonzero,
}

impl Default for ExitRule {
    fn default() -> Self {
        Self::Status(0)
    }
}

impl ExitRule {
    /// Whether it names no status, so that a crash could pass for one.
    pub fn names_no_status(&self) -> bool {
        matches!(self, Self::Any | Self::Nonzero)
    }

    pub fn accepts(&self, status: i32) -> bool {
        match self {
            Self::Status(wanted) => i32::from(*wanted) == status,
            Self::OneOf(all) => all.iter().any(|wanted| i32::from(*wanted) == status),
            Self::Any => true,
            Self::Nonzero => status != 0,
        }
    }
}

/// Completes "exit status 1, not ...".
impl fmt::Display for ExitRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => write!(formatter, "{status}"),
            Self::OneOf(all) => {
                formatter.write_str(&Vec::from_iter(all.iter().map(u8::to_string)).join(" or "))
            }
            Self::Any => formatter.write_str("any"),
            Self::Nonzero => formatter.write_str("nonzero"),
        }
    }
}

impl FromStr for ExitRule {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        match written.trim().to_lowercase().as_str() {
            "any" => Ok(Self::Any),
            "nonzero" => Ok(Self::Nonzero),
            other => other
                .parse()
                .map(Self::Status)
                .map_err(|_| format!("`{written}` is not an exit status; `exit` is {EXPECTING}")),
        }
    }
}

impl Serialize for ExitRule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Status(status) => status.serialize(serializer),
            Self::OneOf(all) => all.serialize(serializer),
            Self::Any | Self::Nonzero => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for ExitRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ExitVisitor)
    }
}

struct ExitVisitor;

impl<'de> Visitor<'de> for ExitVisitor {
    type Value = ExitRule;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(EXPECTING)
    }

    fn visit_str<E: Error>(self, written: &str) -> Result<ExitRule, E> {
        written.parse().map_err(E::custom)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<ExitRule, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<ExitRule, A::Error> {
        let statuses = std::iter::from_fn(|| list.next_element::<u8>().transpose());
        let statuses = statuses.collect::<Result<Vec<u8>, _>>()?;
        match statuses[..] {
            [] => Err(A::Error::custom("no exit status is listed; list one, or write \"any\"")),
            [only] => Ok(ExitRule::Status(only)),
            _ => Ok(ExitRule::OneOf(statuses)),
        }
    }
}
