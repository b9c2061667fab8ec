//! Turns the settings of cases back into the keys of a problem's table and of each `NAME.toml`.

use toml::{Table, Value};

use crate::model::{CompareMode, Comparison, RunSettings, Size, Time};
use crate::suite::{Case, Problem};

pub fn table(entries: impl IntoIterator<Item = (&'static str, Option<Value>)>) -> Table {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

pub fn unless_empty(words: Vec<String>) -> Option<Value> {
    (!words.is_empty()).then(|| words.into())
}

/// The settings as a config can state them. No key gives Kattis's tokens with exact spacing, but
/// without a tolerance they are the same as exact comparison. A package's limits become ordinary ones.
pub fn expressible(settings: &RunSettings) -> RunSettings {
    let mut settings = settings.clone();
    (settings.exact_time, settings.counts_stderr) = (false, false);
    let comparison = &mut settings.comparison;
    let tolerance = comparison.absolute_tolerance.or(comparison.relative_tolerance);
    if comparison.exact_spacing && tolerance.is_none() {
        (comparison.mode, comparison.exact_spacing) = (CompareMode::Exact, false);
    }
    settings
}

fn limits_and_files(settings: &RunSettings) -> Table {
    table([
        ("time", Some(Time(settings.time).to_string().into())),
        ("memory", Some(Size(settings.memory_bytes).to_string().into())),
        ("output_limit", Some(Size(settings.output_bytes).to_string().into())),
        ("input_file", settings.input_file.clone().map(Into::into)),
        ("output_file", settings.output_file.clone().map(Into::into)),
    ])
}

fn comparison_keys(comparison: Comparison) -> Table {
    table([
        ("compare", Value::try_from(comparison.mode).ok()),
        ("ignore_case", comparison.ignore_case.then_some(true.into())),
        ("absolute_tolerance", comparison.absolute_tolerance.map(Into::into)),
        ("relative_tolerance", comparison.relative_tolerance.map(Into::into)),
    ])
}

fn comparison_of(case: &Case) -> Comparison {
    expressible(&case.settings).comparison
}

/// What a problem's table can say for all its cases.
pub struct SharedKeys {
    keys: Table,
    comparison: Comparison,
    has_checker: bool,
}

/// Keys that go in the problem's table if all cases agree, so that a student's own cases get them too.
fn sharable_keys(case: &Case) -> Table {
    let mut keys = limits_and_files(&case.settings);
    keys.extend(table([
        ("scrub", case.keys.scrub.as_ref().and_then(|pairs| Value::try_from(pairs).ok())),
        ("extract", Value::try_from(&case.keys.extract).ok()),
        ("typing", Value::try_from(case.keys.typing).ok()),
    ]));
    keys
}

impl SharedKeys {
    pub fn of(problem: &Problem) -> Self {
        let mut keys = sharable_keys(&problem.cases[0]);
        for own in problem.cases.iter().map(sharable_keys) {
            keys.retain(|key, value| own.get(key) == Some(value));
        }
        // A case that names its own comparison skips the checker, so the checked cases' goes here.
        let has_checker = problem.checker.is_some();
        let checked = problem.cases.iter().find(|case| has_checker && !case.options.skips_checker);
        let first = comparison_of(&problem.cases[0]);
        let agreed = problem.cases.iter().all(|case| comparison_of(case) == first).then_some(first);
        let comparison = checked.map(comparison_of).or(agreed).unwrap_or_default();
        Self { keys, comparison, has_checker }
    }

    pub fn problem_keys(&self) -> Table {
        let mut keys = self.keys.clone();
        if self.comparison != Comparison::default() {
            keys.extend(comparison_keys(self.comparison));
        }
        keys
    }

    pub fn case_keys(&self, case: &Case) -> Table {
        let (options, comparison) = (&case.options, comparison_of(case));
        let mut keys = sharable_keys(case);
        keys.retain(|key, _| !self.keys.contains_key(key));
        let differs = comparison != self.comparison;
        let names_its_comparison = if self.has_checker { options.skips_checker } else { differs };
        if names_its_comparison {
            keys.extend(comparison_keys(comparison));
        }
        keys.extend(table([("ignore_case", differs.then_some(comparison.ignore_case.into()))]));
        keys
    }
}
