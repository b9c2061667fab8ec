//! Other judges' problem packages, read in place.

mod data;
mod flags;
mod kattis;
mod polygon;
mod scoring;
#[cfg(test)]
mod tests;
mod yaml;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};

pub use self::yaml::read_yaml;
use super::checker::Checker;
use crate::config::Settings;
use crate::model::{Size, Time};
use crate::util::{files, text};

/// For a package that states no time limit. Too much time fails no correct program.
pub const ASSUMED_TIME: Duration = Duration::from_secs(10);
/// What Kattis gives where a package is silent.
const ASSUMED_MEMORY: Size = Size(2 << 30);
/// Sums of larger scores lose whole points, and at last overflow.
const MOST_POINTS: f64 = 1e15;
/// For any file that is read whole, such as a description or a checker's source.
const MOST_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub struct Package {
    pub title: Option<String>,
    /// Only what the package states.
    pub settings: Settings,
    pub checker: Option<Checker>,
    pub interactor: Option<Checker>,
    /// In the package's order.
    pub cases: Vec<Entry>,
    /// Whether the cases' `points` count. A pass-fail problem has none.
    pub is_scored: bool,
    /// Files and folders that links lead to outside the package.
    pub linked: Vec<PathBuf>,
    /// The folder in which new cases are found, unless the package lists its cases.
    pub data: Option<PathBuf>,
    /// Of inputs.
    pub validators: Vec<PathBuf>,
    pub solutions: Option<PathBuf>,
    /// In Kattis's older format, which has looser rules for solutions.
    pub is_legacy: bool,
    pub margins: Margins,
    /// Answers that have no input.
    pub faults: Vec<String>,
}

/// How a time limit follows from the times of known solutions.
#[derive(Clone, Copy)]
pub struct Margins {
    /// The limit is at least this many times the slowest accepted solution.
    pub above_accepted: f64,
    /// A solution that is too slow takes at least this many times the limit.
    pub below_too_slow: f64,
    /// The limit is a multiple of this many seconds.
    pub step: f64,
}

/// Those of Kattis's 2025-09 format.
impl Default for Margins {
    fn default() -> Self {
        Self { above_accepted: 2.0, below_too_slow: 1.5, step: 1.0 }
    }
}

/// A case, as its package describes it.
#[derive(Clone, Default)]
pub struct Entry {
    pub name: String,
    pub input: PathBuf,
    /// It need not exist yet.
    pub answer: PathBuf,
    pub files: Option<PathBuf>,
    pub args: Vec<String>,
    pub checker_args: Vec<String>,
    pub validator_args: Vec<(Option<String>, Vec<String>)>,
    pub comparison: Settings,
    /// The comparison comes from a file of the case's own, so it outranks the problem's table.
    pub has_own_comparison: bool,
    pub is_hidden: bool,
    pub points: f64,
    pub all_or_nothing: Option<String>,
    /// The validator's score for a fully right answer; 0 where its score does not count.
    pub full_marks: Option<f64>,
}

pub fn is_package(folder: &Path) -> bool {
    kattis::is_package(folder) || polygon::is_package(folder)
}

/// `None` for a plain folder.
pub fn read(folder: &Path) -> Option<Result<Package>> {
    let package = if kattis::is_package(folder) {
        kattis::read(folder)
    } else {
        polygon::is_package(folder).then(|| polygon::read(folder))?
    };
    Some(package.and_then(|package| match package.points() {
        Some(points) if points > MOST_POINTS => {
            Err(fault(folder, "its scores add up to more than 10^15; make them smaller"))
        }
        _ => Ok(package),
    }))
}

impl Package {
    pub fn points(&self) -> Option<f64> {
        self.is_scored.then(|| self.cases.iter().map(|case| case.points).sum())
    }

    /// A package always says how it compares and where it reads, so `defaults` lend only limits.
    pub fn settings_over(&self, defaults: &Settings) -> Settings {
        self.settings.over(&Settings {
            time: defaults.time.or(Some(Time(ASSUMED_TIME))),
            memory: defaults.memory.or(Some(ASSUMED_MEMORY)),
            output_limit: defaults.output_limit,
            ..Settings::default()
        })
    }
}

/// The refusal of a feature that we lack.
fn unsupported(place: &Path, feature: impl Display) -> anyhow::Error {
    anyhow!(
        "{}: grader does not support {}, so it cannot judge this package; pick other problems with -p",
        text::path(place),
        text::visible(feature.to_string())
    )
}

fn fault(place: &Path, cause: impl Display) -> anyhow::Error {
    anyhow!("{}: {}", text::path(place), text::visible(cause.to_string()))
}

fn read_text(path: &Path) -> Result<String> {
    text_of(path).map_err(|cause| fault(path, cause))
}

fn text_of(path: &Path) -> Result<String, String> {
    let bytes =
        files::read_within(path, MOST_BYTES).map_err(|error| format!("cannot read it: {error}"))?;
    // Old packages spell their authors' names in Latin-1.
    Ok(String::from_utf8_lossy(&files::without_bom(bytes)).into_owned())
}

fn seconds(place: &Path, seconds: f64) -> Result<Time> {
    let time = Duration::try_from_secs_f64(seconds).ok();
    let time = time.filter(|time| time.as_millis() > 0 && time.as_secs() <= 86_400);
    time.map(Time).ok_or_else(|| {
        fault(
            place,
            format!("{seconds} seconds is no time limit; give from a millisecond to a day"),
        )
    })
}
