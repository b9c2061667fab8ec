//! Reads a package's files, with errors that name the file at fault.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::model::Time;
use crate::util::{files, text};

/// For any file that is read whole, such as a description or a checker's source.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// The error for a package that needs a feature that grader lacks.
pub fn unsupported(place: &Path, feature: impl Display) -> anyhow::Error {
    anyhow!(
        "{}: grader does not support {}, so it cannot judge this package; pick other problems with -p",
        text::path(place),
        text::visible(feature.to_string())
    )
}

pub fn file_error(place: &Path, cause: impl Display) -> anyhow::Error {
    anyhow!("{}: {}", text::path(place), text::visible(cause.to_string()))
}

pub fn read_text(path: &Path) -> Result<String> {
    read_lossy(path).map_err(|cause| file_error(path, cause))
}

pub fn read_lossy(path: &Path) -> Result<String, String> {
    let bytes = files::read_within(path, MAX_FILE_BYTES)
        .map_err(|error| format!("cannot read it: {error}"))?;
    // Old packages spell their authors' names in Latin-1.
    Ok(String::from_utf8_lossy(&files::without_bom(bytes)).into_owned())
}

pub fn seconds(place: &Path, seconds: f64) -> Result<Time> {
    let time = Duration::try_from_secs_f64(seconds).ok();
    let time = time.filter(|time| time.as_millis() > 0 && time.as_secs() <= 86_400);
    let cause = format!("{seconds} seconds is no time limit; give from a millisecond to a day");
    time.map(Time).ok_or_else(|| file_error(place, cause))
}
