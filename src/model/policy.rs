//! What a suite says about marks besides its cases: the deadline, and the criteria marked by hand.

use std::fmt;
use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::units::{Amount, deserialize_from_str};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MarkingPolicy {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<LatePolicy>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manual: Vec<Criterion>,
}

/// Something that a person marks, such as style.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Criterion {
    pub name: String,
    pub points: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LatePolicy {
    /// In ISO 8601. Without an offset, it is in `time_zone`.
    pub due: String,
    pub time_zone: Option<String>,
    pub grace: Option<Period>,
    pub per_day: Option<DailyPenalty>,
    pub limit: Option<Period>,
}

/// A length of time in which a day is a calendar day.
#[derive(Clone, Copy, Debug)]
pub struct Period(pub Span);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DailyPenalty {
    /// Of the maximum.
    Percent(f64),
    Points(f64),
}

impl MarkingPolicy {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl LatePolicy {
    /// `None` if no zone is set, or if this machine does not know it.
    pub fn zone(&self) -> Option<TimeZone> {
        TimeZone::get(self.time_zone.as_ref()?).ok()
    }
}

impl DailyPenalty {
    pub fn points(self, maximum: f64) -> f64 {
        match self {
            Self::Percent(percent) => maximum * percent / 100.0,
            Self::Points(points) => points,
        }
    }
}

impl PartialEq for Period {
    fn eq(&self, other: &Self) -> bool {
        self.0.fieldwise() == other.0
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let in_days =
            |span: &Span| span.total((jiff::Unit::Day, SpanRelativeTo::days_are_24_hours())).ok();
        let span = written.trim().to_lowercase().parse().ok();
        let span =
            span.filter(|span| in_days(span).is_some_and(|days| (0.0..=366.0).contains(&days)));
        span.map(Self).ok_or_else(|| {
            format!("`{written}` is not a time from 0s to 366d; write it like 15m, 12h or 3d")
        })
    }
}

impl FromStr for DailyPenalty {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let percent = written.trim().strip_suffix('%');
        match percent.unwrap_or(written).parse() {
            Ok(Amount(number)) if percent.is_none() => Ok(Self::Points(number)),
            Ok(Amount(number)) if number <= 100.0 => Ok(Self::Percent(number)),
            _ => Err(format!("`{written}` is no penalty; write it like \"10%\", or 5 for points")),
        }
    }
}

deserialize_from_str!(
    Period => "a time such as \"3d\"",
    DailyPenalty => "a penalty such as \"10%\""
);

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
}

impl Serialize for Period {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for DailyPenalty {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Percent(percent) => serializer.collect_str(&format_args!("{percent}%")),
            Self::Points(points) => points.serialize(serializer),
        }
    }
}
