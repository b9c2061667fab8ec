//! Checks `[late]` and `[manual.NAME]`, and makes the policy of them.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::tz::TimeZone;
use toml::Spanned;

use super::policy_tables::{CriterionTable, LateTable};
use super::toml_file::TomlFile;
use crate::model::{ADJUSTMENT_COLUMNS, Amount, Criterion, LatePolicy, MarkingPolicy};
use crate::util::{text, time};

pub fn read(
    late: Option<LateTable>,
    manual: BTreeMap<Spanned<String>, CriterionTable>,
    file: &TomlFile,
) -> Result<MarkingPolicy> {
    let mut policy = MarkingPolicy::default();
    let mut manual = Vec::from_iter(manual);
    manual.sort_by_key(|(name, _)| name.span().start);
    for (name, CriterionTable { points: Amount(points) }) in manual {
        let others = policy.manual.iter().map(|other| other.name.as_str());
        let letters = |name: &str| text::words(name).concat();
        let own = letters(name.get_ref());
        if own.is_empty() || others.chain(ADJUSTMENT_COLUMNS).any(|other| letters(other) == own) {
            let cause = "a criterion is a column of the adjustments, so its name must have a letter and differ from the other columns'; rename it";
            return Err(file.error_at(Some(name.span()), cause));
        }
        policy.manual.push(Criterion { name: name.into_inner(), points });
    }
    Ok(MarkingPolicy { late: late.map(|late| late.checked(file)).transpose()?, ..policy })
}

impl LateTable {
    fn checked(self, file: &TomlFile) -> Result<LatePolicy> {
        let Self { due, time_zone, grace, per_day, limit } = self;
        if let Some(name) = time_zone.as_ref().filter(|name| TimeZone::get(name.get_ref()).is_err())
        {
            let known = Vec::from_iter(jiff::tz::db().available().map(|zone| zone.to_string()));
            let nearest = text::nearest(name.get_ref(), known.iter().map(String::as_str));
            let example = nearest.unwrap_or("America/New_York");
            let cause =
                format!("`{}` is not a time zone; write it like \"{example}\"", name.get_ref());
            return Err(file.error_at(Some(name.span()), &cause));
        }
        let fault = |cause: &str| file.error_at(Some(due.span()), cause);
        let written =
            due.get_ref().as_str().map_or_else(|| due.get_ref().to_string(), str::to_owned);
        let iso = time::typed_to_iso(written.trim(), true).map_err(|cause| {
            fault(&format!("`{written}` {cause}; write it like 2026-10-02T23:59:00-04:00"))
        })?;
        if !time::has_offset(&iso) && time_zone.is_none() {
            return Err(fault(
                "`due` states no zone; add a line such as time_zone = \"America/New_York\"",
            ));
        }
        let time_zone = time_zone.map(Spanned::into_inner);
        Ok(LatePolicy { due: iso, time_zone, grace, per_day, limit })
    }
}
