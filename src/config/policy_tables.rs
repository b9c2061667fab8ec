//! `[late]` and `[manual.NAME]`, as written.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::model::{Amount, DailyPenalty, Period};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with a `due`")]
pub struct LateTable {
    /// The deadline, such as 2026-10-02T23:59:00-04:00. A date alone means the end of that day.
    #[schemars(with = "String")]
    pub due: Spanned<Value>,
    /// The zone of times that state none, such as "America/New_York".
    #[schemars(with = "Option<String>")]
    pub time_zone: Option<Spanned<String>>,
    /// Work that is at most this late is on time.
    pub grace: Option<Period>,
    /// What each day begun costs.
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
