//! `[late]` and `[manual.NAME]`, as written.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::model::{Amount, DailyPenalty, Period};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with a `due`")]
pub struct LateTable {
    /// The deadline. A date alone means the end of that day. It needs an offset such as -04:00, or a `time_zone`.
    #[schemars(with = "String")]
    pub due: Spanned<Value>,
    /// The zone for times that state none, as most downloads' times do not.
    #[schemars(with = "Option<String>")]
    pub time_zone: Option<Spanned<String>>,
    /// Work that is at most this late is on time. Later work is still counted from `due`.
    pub grace: Option<Period>,
    /// What each day late costs: a share of the maximum, or a number of points. A part of a day counts as a day.
    pub per_day: Option<DailyPenalty>,
    /// Work that is later than this scores 0.
    pub limit: Option<Period>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { points = 10 }")]
pub struct CriterionTable {
    /// The most that it can earn, which is added to the maximum.
    pub points: Amount,
}
