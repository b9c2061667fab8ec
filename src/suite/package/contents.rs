//! What a package of any format says about its problem.

use std::path::PathBuf;
use std::time::Duration;

use super::default_grader::GradedGroup;
use crate::config::Settings;
use crate::model::{Dependencies, Size, Time};
use crate::suite::case::CaseOptions;
use crate::suite::checker::Checker;

/// For a package that states no time limit. It is generous, so that no correct program fails.
pub const ASSUMED_TIME: Duration = Duration::from_secs(10);
/// Kattis's default.
const ASSUMED_MEMORY: Size = Size(2 << 30);

#[derive(Default)]
pub struct Package {
    pub title: Option<String>,
    /// Only what the package states.
    pub settings: Settings,
    pub checker: Option<Checker>,
    pub interactor: Option<Checker>,
    /// In the package's order.
    pub cases: Vec<PackageCase>,
    /// Whether the cases' `points` count. A pass-fail problem has none.
    pub is_scored: bool,
    /// Files and folders that links lead to outside the package.
    pub linked: Vec<PathBuf>,
    /// The folder in which new cases are found, unless the package lists its cases.
    pub data: Option<PathBuf>,
    /// The programs that check inputs.
    pub validators: Vec<PathBuf>,
    /// The exit status by which they confirm one.
    pub valid_statuses: &'static [i32],
    /// The cases in `invalid_input/` and the like, which test the validators.
    pub validator_tests: Vec<PackageCase>,
    pub solutions: Option<PathBuf>,
    /// In Kattis's older format, which has looser rules for solutions.
    pub is_legacy: bool,
    pub margins: TimeMargins,
    /// An error for each answer that has no input.
    pub faults: Vec<String>,
    /// Faults that change no grade, so that only `check` reports them.
    pub flaws: Vec<String>,
    /// Inputs and folders of cases whose names the format does not allow.
    pub ignored: Vec<PathBuf>,
    /// The groups, if Kattis's default grader gives their verdicts.
    pub groups: Option<GradedGroup>,
    pub max_source_bytes: Option<u64>,
    /// The folder with the files that go with each submission.
    pub include: Option<PathBuf>,
    /// The ids of the only languages that submissions may use. Empty for any.
    pub languages: Vec<&'static str>,
}

/// The built-in language that one of Kattis's codes stands for.
pub fn language_of_code(code: &str) -> Option<&'static str> {
    match code {
        "python3" => Some("python"),
        "bash" => Some("shell"),
        _ => "c cpp csharp go haskell java javascript kotlin ocaml racket ruby rust"
            .split(' ')
            .find(|id| *id == code),
    }
}

impl Package {
    pub fn points(&self) -> Option<f64> {
        self.is_scored.then(|| self.cases.iter().map(|case| case.points).sum())
    }

    /// A package decides how output is compared and where it goes, so only the limits are taken
    /// from `[defaults]`.
    pub fn settings_over(&self, defaults: &Settings) -> Settings {
        self.settings.over(&Settings {
            time: defaults.time.or(Some(Time(ASSUMED_TIME))),
            memory: defaults.memory.or(Some(ASSUMED_MEMORY)),
            output_limit: defaults.output_limit,
            ..Settings::default()
        })
    }
}

/// How a time limit follows from the times of known solutions.
#[derive(Clone, Copy)]
pub struct TimeMargins {
    /// The limit is at least this many times the slowest accepted solution.
    pub above_accepted: f64,
    /// A solution that is too slow takes at least this many times the limit.
    pub below_too_slow: f64,
    /// The limit is a multiple of this many seconds.
    pub step: f64,
}

/// The defaults of Kattis's 2025-09 format.
impl Default for TimeMargins {
    fn default() -> Self {
        Self { above_accepted: 2.0, below_too_slow: 1.5, step: 1.0 }
    }
}

/// A case, as its package describes it.
#[derive(Clone, Default)]
pub struct PackageCase {
    pub name: String,
    pub input: PathBuf,
    /// It need not exist yet.
    pub answer: PathBuf,
    pub options: CaseOptions,
    pub comparison: Settings,
    /// The case's own YAML file sets the comparison, which then overrides `grader.toml`.
    pub has_own_comparison: bool,
    pub is_hidden: bool,
    pub points: f64,
    pub all_or_nothing: Option<String>,
    /// The share of `points` that a failure earns.
    pub reject_credit: Option<f64>,
    pub dependencies: Dependencies,
}
