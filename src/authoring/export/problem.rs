//! One problem's part of a kit: its table, its cases and the programs that judge them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use toml::{Table, Value};

use super::case::other_keys;
use super::kit::{CASES, Kit};
use super::settings::{SharedKeys, table, unless_empty};

use crate::config::ProgramName;
use crate::model::Time;
use crate::suite::{self, Case, Checker, Problem};
use crate::util::text;

impl Kit<'_> {
    /// Returns the problem's table for the kit's config.
    pub(super) fn add_problem(&mut self, problem: &Problem) -> Result<Table> {
        let (info, shared) = (&problem.info, SharedKeys::of(problem));
        let mut tests = Table::new();
        for case in &problem.cases {
            let mut keys = shared.case_keys(case);
            if case.options.test.is_none() {
                self.add_case(&Path::new(CASES).join(&info.id), case, keys)?;
                continue;
            }
            keys.extend(other_keys(case));
            tests.extend((!keys.is_empty()).then(|| (case.name.clone(), keys.into())));
        }
        if problem.cases.iter().any(|case| case.settings.exact_time) {
            self.warnings.push(format!(
                "the time limit of {} is the same for every language, but in the kit a `time_factor` gives Python and others longer",
                text::visible(&info.id)
            ));
        }
        let own_table = self.workspace.config.problems.get(info.id.as_str());
        let patterns = own_table.into_iter().flat_map(|own| &own.files);
        let reference = match info.solver() {
            Some(ProgramName::Builtin(id)) => Some(format!("builtin:{id}").into()),
            Some(ProgramName::Path(_)) | None => None,
        };
        let groups = groups(&problem.cases);
        let mut keys = table([
            ("number", info.number.clone().map(Into::into)),
            ("title", info.title.clone().map(Into::into)),
            ("reference", reference),
            ("points", Some(points(&problem.cases))),
            ("files", unless_empty(patterns.map(|pattern| pattern.get_ref().clone()).collect())),
            ("groups", (!groups.is_empty()).then(|| groups.into())),
            ("cases", (!tests.is_empty()).then(|| tests.into())),
        ]);
        keys.extend(self.add_assignment(problem)?);
        keys.extend(shared.problem_keys());
        for (role, checker) in [("checker", &problem.checker), ("interactor", &info.interactor)] {
            if let Some(checker) = checker {
                let program = self.add_checker(role, checker, &info.id)?;
                keys.insert(
                    role.to_owned(),
                    checker_keys(role, checker, &program, &problem.cases[0]),
                );
            }
        }
        Ok(keys)
    }

    /// Copies a checker's or interactor's sources, and returns its path in the kit.
    fn add_checker(&mut self, role: &str, checker: &Checker, id: &str) -> Result<PathBuf> {
        let (program, shown) = (&checker.program, text::path(&checker.program));
        let source = self.workspace.detector().setter_program(program);
        let source = source.map_err(|cause| anyhow!("cannot use {shown}: {cause}"))?;
        let mut parts = BTreeSet::new();
        for recipe in &source.recipes {
            parts.extend(recipe.files().map(|file| recipe.folder.join(file)));
        }
        let parent = program.parent().unwrap_or(program);
        let home = Path::new(&format!("{role}s")).join(id);
        for part in &parts {
            self.copy(part, &home.join(part.strip_prefix(parent)?), |secrets, file| {
                let Some(secret) = secrets.in_a_checker(file) else { return Ok(true) };
                let file = text::path(file);
                bail!("the {role} {shown} is built with {file}, which is {secret}; give it a folder or a copy of its own, with only what students may see")
            })?;
        }
        let (id, parts) = (text::visible(id), text::list(parts.iter().map(text::path), 12));
        self.warnings.push(format!(
            "the kit holds the {role} of {id}, so make sure that nothing secret is in {parts}"
        ));
        Ok(home.join(program.strip_prefix(parent)?))
    }
}

/// A package can give its checker arguments and points per case. The kit takes those of `case`.
fn checker_keys(role: &str, checker: &Checker, program: &Path, case: &Case) -> Value {
    let keys = table([
        ("program", Some(program.to_string_lossy().into_owned().into())),
        ("protocol", Value::try_from(checker.protocol).ok()),
        ("args", unless_empty(checker.args_for(case, role == "interactor"))),
        ("time", checker.time.map(|time| Time(time).to_string().into())),
        ("max_points", case.options.full_marks.or(checker.max_points).map(Into::into)),
    ]);
    keys.into()
}

/// The cases' total. Each keeps its points, since a checker's score may be measured against them.
fn points<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Value {
    let sum: f64 = cases.into_iter().map(|case| case.scoring.points).sum();
    // Round away the floating-point error in the sum.
    if (sum - sum.round()).abs() < 1e-11 { (sum.round() as i64).into() } else { sum.into() }
}

/// The `groups` table. It is made from the visible cases alone, so that it names no hidden group.
fn groups(cases: &[Case]) -> Table {
    let mut by_folder: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
    for case in cases {
        if let Some((folder, _)) = case.name.rsplit_once('/') {
            by_folder.entry(folder).or_default().push(case);
        }
    }
    let is_even = cases.iter().all(|case| case.scoring.points == cases[0].scoring.points);
    let mut groups: BTreeMap<&str, Table> = BTreeMap::new();
    let mut set = |group, key: &str, value: Value| {
        groups.entry(group).or_default().insert(key.to_owned(), value);
    };
    for (folder, members) in by_folder {
        if folder.split('/').any(suite::is_hidden_name) {
            set(folder, "hidden", false.into());
        }
        let is_inside = |group: &&str| format!("{folder}/").starts_with(&format!("{group}/"));
        if let Some(group) = members[0].scoring.all_or_nothing.as_deref().filter(is_inside) {
            set(group, "scoring", "all".into());
        }
        let is_in_the_kit =
            |group: &&String| cases.iter().any(|case| suite::is_in_group(&case.name, group));
        let required = members[0].scoring.dependencies.requires.iter().filter(is_in_the_kit);
        if let Some(required) = unless_empty(Vec::from_iter(required.cloned())) {
            set(folder, "require_pass", required);
        }
        if !is_even {
            set(folder, "points", points(members));
        }
    }
    groups.into_iter().map(|(name, keys)| (name.to_owned(), keys.into())).collect()
}
