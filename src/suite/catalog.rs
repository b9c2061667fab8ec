//! Finds every problem of a suite.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::layout::{self, ProblemFolder};
use super::package::{ASSUMED_TIME, NAME_RULE};
use super::problem_info::ProblemInfo;
use crate::config::{Config, Settings};
use crate::util::text;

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
        // A problem that generates its cases needs no folder yet.
        let generating = config.problems.iter().filter(|(_, table)| table.generates_cases());
        let generating = generating.filter(|_| cases.is_none());
        let generating: Vec<&str> = generating.map(|(id, _)| id.get_ref().as_str()).collect();
        let folder = match cases.or(config.cases.as_deref()) {
            Some(folder) if !generating.is_empty() && !folder.exists() => folder.to_owned(),
            Some(folder) => layout::open(folder)?,
            None => match layout::find_default(&config.root) {
                Err(_) if !generating.is_empty() => config.root.join("cases"),
                found => found?,
            },
        };
        let (mut folders, mut empty) =
            if folder.exists() { layout::problem_folders(&folder)? } else { Default::default() };
        if folders.iter().all(|found| found.path != folder) {
            empty.retain(|found| !generating.contains(&found.id.as_str()));
            layout::add_planned(&mut folders, &folder, &generating);
        }
        let has_table = |found: &ProblemFolder| config.problems.contains_key(found.id.as_str());
        if let Some(found) = empty.iter().find(|found| has_table(found)) {
            bail!(layout::no_cases_in(&found.path));
        }
        ensure!(!folders.is_empty(), layout::no_cases_in(&folder));

        // A folder given with `--cases` may hold only some of the config's problems.
        let is_known = |id: &str| cases.is_some() || folders.iter().any(|found| found.id == id);
        if let Some(id) = config.problems.keys().find(|id| !is_known(id.get_ref())) {
            let fix = text::suggestion(id.get_ref(), folders.iter().map(|found| found.id.as_str()));
            let cause = format!("{} has no problem `{}`; {fix}", text::path(&folder), id.get_ref());
            return Err(config.error_at(id, cause));
        }

        let skipped = empty.iter().map(|found| text::path(&found.path));
        let warnings = skipped.map(|path| format!("{path} holds no cases, so it is skipped"));
        let unlisted = folders.iter().filter(|found| !has_table(found));
        let unlisted: Vec<&str> = unlisted.map(|found| found.id.as_str()).collect();
        let problem = |found| ProblemInfo::new(found, &unlisted, config).map(Arc::new);
        let problems = folders.iter().map(problem).collect::<Result<_>>()?;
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
                let (folder, name) = (text::path(&self.folder), text::visible(name));
                format!("{folder} has no problem `{name}`; {fix}")
            })?;
            ids.push(&found.id);
        }
        let wanted = all().filter(|problem| names.is_empty() || ids.contains(&&problem.id));
        Ok(wanted.cloned().collect())
    }
}
