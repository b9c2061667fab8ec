//! Finds every problem of a suite.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::config_advice::config_advice;
use super::layout::{self, ProblemFolder};
use super::package::{ASSUMED_TIME, NAME_RULE};
use super::pairing;
use super::problem_info::ProblemInfo;
use crate::config::{Config, ProblemTable, Settings};
use crate::util::{files, text};

/// Every problem, with its cases not yet read.
pub struct Catalog {
    pub folder: PathBuf,
    pub problems: Vec<Arc<ProblemInfo>>,
    /// A warning for each folder that was skipped.
    pub warnings: Vec<String>,
}

impl Catalog {
    /// `cases` is the folder given on the command line.
    pub fn read(config: &Config, cases: Option<&Path>) -> Result<Self> {
        let ids_where = |holds: fn(&ProblemTable) -> bool| {
            let tables =
                config.problems.iter().filter(|(_, table)| cases.is_none() && holds(table));
            Vec::from_iter(tables.map(|(id, _)| id.get_ref().as_str()))
        };
        let listed = ids_where(|table| table.inputs.is_some());
        // These need no folder yet.
        let planned = ids_where(|table| {
            table.inputs.is_none() && (table.generates_cases() || table.has_cases_without_files())
        });
        let has_own_layout = !ids_where(ProblemTable::has_own_layout).is_empty();
        let folder = match cases.or(config.cases.as_deref()) {
            Some(folder) if !planned.is_empty() && !folder.exists() => folder.to_owned(),
            Some(folder) => layout::open(folder)?,
            None if has_own_layout => {
                layout::find_by_name(&config.root).unwrap_or_else(|| config.root.join("cases"))
            }
            None => match layout::find_default(&config.root) {
                Err(_) if !planned.is_empty() => config.root.join("cases"),
                found => found?,
            },
        };
        let (mut folders, mut empty) =
            if folder.exists() { layout::problem_folders(&folder)? } else { Default::default() };
        if let [only] = folders.as_mut_slice() {
            name_after_table(only, &folder, config);
        }
        let has_table = |found: &ProblemFolder| config.problems.contains_key(found.id.as_str());
        folders.retain(|found| !listed.contains(&found.id.as_str()));
        empty.retain(|found| !listed.contains(&found.id.as_str()));
        let mut problems = Vec::new();
        for id in &listed {
            let (id, path) = ((*id).to_owned(), config.root.clone());
            let place = ProblemFolder { id, path, is_listed_by_patterns: true };
            problems.push(Arc::new(ProblemInfo::new(&place, &[], config)?));
        }
        if has_own_layout {
            let is_named = config.cases.is_some() || folder.ends_with("cases");
            folders
                .retain(|found| has_table(found) || is_another_problem(found, &problems, is_named));
            empty.retain(has_table);
        }
        if has_own_layout || folders.iter().all(|found| found.path != folder) {
            empty.retain(|found| !planned.contains(&found.id.as_str()));
            layout::add_planned(&mut folders, &folder, &planned);
        }
        let no_cases =
            |folder: &Path| layout::no_cases_in(folder) + &config_advice(folder, &config.root);
        if let Some(found) = empty.iter().find(|found| has_table(found)) {
            bail!(no_cases(&found.path));
        }
        ensure!(!(folders.is_empty() && problems.is_empty()), no_cases(&folder));

        // A folder given with `--cases` may hold only some of the config's problems.
        let ids = || folders.iter().map(|found| found.id.as_str());
        let is_known =
            |id: &str| cases.is_some() || listed.contains(&id) || ids().any(|it| it == id);
        if let Some(id) = config.problems.keys().find(|id| !is_known(id.get_ref())) {
            let fix = match folders.as_slice() {
                [] => "add that folder, or say where its cases are with `inputs`".to_owned(),
                _ => text::suggestion(id.get_ref(), ids()),
            };
            let cause = format!(
                "the problem `{}` has no `inputs`, and no folder in {}; {fix}",
                id.get_ref(),
                text::path(&folder)
            );
            return Err(config.error_at(id, cause));
        }

        let skipped = empty.iter().map(|found| text::path(&found.path));
        let warnings = skipped.map(|path| format!("{path} holds no cases, so it is skipped"));
        let unlisted = folders.iter().filter(|found| !has_table(found));
        let unlisted: Vec<&str> = unlisted.map(|found| found.id.as_str()).collect();
        for found in &folders {
            problems.push(Arc::new(ProblemInfo::new(found, &unlisted, config)?));
        }
        problems.sort_by(|a, b| alphanumeric_sort::compare_str(&a.id, &b.id));
        Ok(Self { folder, problems, warnings: warnings.collect() })
    }

    /// A warning if any of the named problems is a package with no time limit.
    pub fn assumed_time(&self, names: &[String], flags: &Settings) -> Option<String> {
        let problems = self.named(names).ok().filter(|_| flags.time.is_none())?;
        let assumed = problems.iter().filter(|problem| problem.has_assumed_time);
        let ids: Vec<String> = assumed.map(|problem| text::visible(&problem.id)).collect();
        (!ids.is_empty()).then(|| format!("no time limit is stated for {}, so {} is allowed, which a slow program may pass; set the limit with --time or in a .timelimit file", text::list(&ids, 4), text::duration(ASSUMED_TIME)))
    }

    /// A warning for each of the named problems whose package has cases that its format ignores.
    pub fn ignored_cases(&self, names: &[String]) -> Vec<String> {
        let warning = |problem: &Arc<ProblemInfo>| {
            let ignored = &problem.readable_package()?.ignored;
            let paths = text::list(ignored.iter().map(text::path), 4);
            (!ignored.is_empty())
                .then(|| format!("ignoring {paths}, since {NAME_RULE}; rename what should count"))
        };
        self.named(names).iter().flatten().filter_map(warning).collect()
    }

    /// The problems with these names, in the suite's order. No names means all.
    pub fn named(&self, names: &[String]) -> Result<Vec<Arc<ProblemInfo>>> {
        let all = || self.problems.iter();
        let mut ids = Vec::new();
        for name in names {
            let exact = all().find(|problem| problem.id == *name);
            let found = exact.or_else(|| all().find(|p| p.is_called(name))).with_context(|| {
                let fix = text::suggestion(name, all().map(|problem| problem.id.as_str()));
                let is_in_folder =
                    all().all(|problem| problem.folder.exists() && !problem.has_listed_inputs());
                let place =
                    if is_in_folder { text::path(&self.folder) } else { "the suite".into() };
                format!("there is no problem `{}` in {place}; {fix}", text::visible(name))
            })?;
            ids.push(&found.id);
        }
        let wanted = all().filter(|problem| names.is_empty() || ids.contains(&&problem.id));
        Ok(wanted.cloned().collect())
    }
}

/// A lone problem in `tests/` is named after the folder above, which differs between checkouts. So
/// if the config has one table that could be its own, it takes that table's name.
fn name_after_table(only: &mut ProblemFolder, cases: &Path, config: &Config) {
    let is_named_after_checkout = only.path == cases && only.id == files::name(&config.root);
    let tables = config.problems.iter().filter(|(_, table)| table.inputs.is_none());
    if let [(id, _)] = Vec::from_iter(tables).as_slice()
        && is_named_after_checkout
    {
        only.id.clone_from(id.get_ref());
    }
}

/// Whether a folder with no table is a problem, beside those whose cases the config lays out. It is
/// not if their inputs are in it, or if it is in a project's `tests/` and holds no whole case.
fn is_another_problem(found: &ProblemFolder, listed: &[Arc<ProblemInfo>], is_named: bool) -> bool {
    let mut inputs = listed.iter().flat_map(|problem| problem.inputs().unwrap_or_default());
    let is_whole = |case: &pairing::CaseFiles| case.input().is_some() && !case.expected.is_empty();
    let has_a_case = || pairing::find(&found.path).is_ok_and(|all| all.cases.iter().any(is_whole));
    !inputs.any(|(_, input)| input.starts_with(&found.path)) && (is_named || has_a_case())
}
