//! The flags of Kattis's default validator, as a comparison.

use std::path::Path;

use anyhow::Result;

use super::reading::{file_error, unsupported};
use crate::config::Settings;
use crate::model::{Amount, CompareMode};

pub fn comparison(flags: &[String], place: &Path) -> Result<Settings> {
    let mut settings = Settings {
        compare: Some(CompareMode::Tokens),
        ignore_case: Some(true),
        ..Settings::default()
    };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let mut amount = || {
            let number = flags.next().and_then(|word| word.parse::<f64>().ok());
            let amount = number.filter(|number| number.is_finite() && *number >= 0.0).map(Amount);
            amount.ok_or_else(|| {
                file_error(place, format!("put a number such as 1e-6 after `{flag}`"))
            })
        };
        match flag.as_str() {
            "case_sensitive" => settings.ignore_case = Some(false),
            "space_change_sensitive" => settings.exact_spacing = true,
            "float_absolute_tolerance" => settings.absolute_tolerance = Some(amount()?),
            "float_relative_tolerance" => settings.relative_tolerance = Some(amount()?),
            "float_tolerance" => {
                settings.absolute_tolerance = Some(amount()?);
                settings.relative_tolerance = settings.absolute_tolerance;
            }
            _ => return Err(unsupported(place, format!("the validator flag `{flag}`"))),
        }
    }
    Ok(settings)
}
