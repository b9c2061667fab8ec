//! Reads the keys of a problem's table that need more than parsing.

use anyhow::Result;
use globset::{GlobBuilder, GlobMatcher};
use toml::Spanned;

use crate::config::{CaseTable, Config, ProblemTable, Settings};
use crate::model::Placeholder;

/// Refuses keys that would do nothing in this problem.
pub fn check_keys(table: &ProblemTable, is_package: bool, config: &Config) -> Result<()> {
    if let (Some(exclude), None) = (&table.exclude, &table.inputs) {
        let cause = "`exclude` narrows `inputs`; add that, or give the cases a `skip`";
        return Err(config.error_at(exclude, cause));
    }
    if let (Some(entry), Some(_)) = (table.generate.first(), &table.inputs) {
        let cause = "`generate` writes to a folder of cases; drop `inputs`, or use another problem";
        return Err(config.error_at(&entry.name, cause));
    }
    if let Some(tests) = table.tests.as_ref().filter(|_| is_package) {
        return Err(
            config.error_at(tests, "a package has no unit tests; give them a problem of their own")
        );
    }
    match table.written_cases().next().filter(|_| is_package) {
        Some(name) => Err(config.error_at(name, "a package's cases are files; add this one there")),
        None => Ok(()),
    }
}

/// For a problem with `inputs`, where braces are not just text.
pub fn check_placeholders(keys: &CaseTable, settings: &Settings) -> Result<(), String> {
    for (name, value) in keys.env.iter().flatten() {
        Placeholder::check_spelling(&value.0)
            .map_err(|cause| format!("in `env.{name}`, {cause}"))?;
    }
    let mut names = settings.input_file.iter().chain(&settings.output_file);
    if names.any(|name| Placeholder::ALL.iter().any(|known| known.is_in(&name.0))) {
        let fix = "give a fixed name, such as out.txt";
        return Err(format!("`input_file` and `output_file` take no placeholders; {fix}"));
    }
    Ok(())
}

pub fn setup_line(table: &ProblemTable, config: &Config) -> Result<Option<String>> {
    let Some(key) = table.setup.as_ref().or(config.defaults.setup.as_ref()) else {
        return Ok(None);
    };
    let line = key.get_ref();
    Placeholder::check_spelling(line).map_err(|cause| config.error_at(key, cause))?;
    let is_general =
        |one: &Placeholder| matches!(one, Placeholder::ConfigDir | Placeholder::Problem);
    if let Some(other) = Placeholder::ALL.iter().find(|one| !is_general(one) && one.is_in(line)) {
        let cause = format!("`setup` runs once for all cases, so it has no {{{}}}", other.name());
        return Err(config.error_at(key, cause));
    }
    Ok(Some(line.clone()).filter(|line| !line.trim().is_empty()))
}

pub fn sets_a_time_factor(config: &Config) -> bool {
    let written = config.as_written().unwrap_or_default();
    let languages = written.get("languages").and_then(toml::Value::as_table);
    languages.is_some_and(|all| all.values().any(|language| language.get("time_factor").is_some()))
}

pub fn compile_glob(pattern: &Spanned<String>, config: &Config) -> Result<GlobMatcher> {
    let mut builder = GlobBuilder::new(pattern.get_ref().trim_end_matches('/'));
    let glob = builder.case_insensitive(true).literal_separator(true).build();
    Ok(glob.map_err(|error| config.error_at(pattern, error))?.compile_matcher())
}
