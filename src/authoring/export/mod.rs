//! A practice kit: what students may see of a suite, as a suite of its own.
//!
//! Only what this module names goes into a kit, so a key or file that is added later cannot leak.

mod destination;
mod problem;
mod secrets;
mod settings;
mod toolchain_config;
mod unread;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml::Table;
use walkdir::WalkDir;

use self::secrets::Secrets;
use crate::config::{self, Config, Settings};
use crate::detect::Detector;
use crate::suite::{self, Case, CaseFilter, Catalog, Problem};
use crate::util::text;

const CASES: &str = "cases";

enum Content {
    Text(String),
    CopyOf(PathBuf),
    Folder,
}

pub struct Kit {
    /// By their paths in the kit.
    contents: BTreeMap<PathBuf, Content>,
    /// With only their visible cases.
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
}

impl Kit {
    pub fn plan(
        config: &Config,
        catalog: &Catalog,
        detector: &Detector<'_>,
        problems: Vec<Problem>,
    ) -> Result<Self> {
        let mut kit =
            Self { contents: BTreeMap::new(), problems: Vec::new(), warnings: Vec::new() };
        let secrets = Secrets::of(config, catalog)?;
        let mut tables = Table::new();
        for mut problem in problems {
            problem.cases.retain(|case| !case.scoring.is_hidden);
            if problem.cases.is_empty() {
                let id = text::visible(&problem.info.id);
                kit.warnings.push(format!("{id} has no visible case, so the kit leaves it out"));
                continue;
            }
            let table = kit.add_problem(&problem, config, detector, &secrets)?;
            tables.insert(problem.info.id.clone(), table.into());
            kit.problems.push(problem);
        }
        if config.path().is_none() {
            kit.heed_unread_configs(&catalog.folder)?;
        }
        let cases = match kit.problems.as_slice() {
            [] => bail!(
                "every case is hidden, so there is nothing to export; put the cases that students may see in a folder such as sample/"
            ),
            // Inside the cases folder, a folder of such a name would be taken for a group.
            [only] if suite::is_group_name(&only.info.id) => format!("{CASES}/{}", only.info.id),
            _ => CASES.to_owned(),
        };
        let top = settings::table([
            ("format", config.as_written()?.remove("format")),
            ("cases", Some(cases.into())),
            ("problems", Some(tables.into())),
        ]);
        let sections = [vec![top], kit.add_toolchain_config(config, &secrets)?].concat();
        let sections: Vec<String> = sections.iter().map(Table::to_string).collect();
        kit.contents.insert(config::FILE_NAME.into(), Content::Text(sections.join("\n")));
        kit.contents.insert(
            Path::new(CASES).join(".gitattributes"),
            Content::Text(suite::GIT_ATTRIBUTES.to_owned()),
        );
        Ok(kit)
    }

    /// Takes a file, or a folder with all that it holds, if `vet` passes each. Links are followed.
    fn copy(&mut self, from: &Path, to: &Path, vet: impl Fn(&Path) -> Result<()>) -> Result<()> {
        self.copy_but(from, to, |_| false, vet)
    }

    /// Leaves out what `omits` picks, with all that is below it.
    fn copy_but(
        &mut self,
        from: &Path,
        to: &Path,
        mut omits: impl FnMut(&Path) -> bool,
        vet: impl Fn(&Path) -> Result<()>,
    ) -> Result<()> {
        let walk = WalkDir::new(from).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !omits(entry.path())) {
            let entry = entry.with_context(|| format!("cannot read {}", text::path(from)))?;
            vet(entry.path())?;
            let content = match entry.file_type() {
                kind if kind.is_dir() => Content::Folder,
                kind if kind.is_file() => Content::CopyOf(entry.path().to_owned()),
                _ => continue,
            };
            let place = to.join(entry.path().strip_prefix(from)?).components().collect();
            if let Some(Content::CopyOf(other)) = self.contents.insert(place, content) {
                ensure!(
                    other == entry.path(),
                    "{} and {} would have the same place in the kit; rename one",
                    text::path(other),
                    text::path(entry.path())
                );
            }
        }
        Ok(())
    }

    /// Reads a written kit as a student's grader will, and holds each case against its original.
    fn verify(&self, folder: &Path) -> Result<()> {
        let catalog = Catalog::read(&Config::read(folder)?, None)?;
        let filter = CaseFilter { cases: &[], flags: &Settings::default(), needs_expected: true };
        let (copies, originals) = (filter.load(&catalog.problems)?, &self.problems);
        let (copies, originals) = (terms_of_all(&copies), terms_of_all(originals));
        let mut names = originals.keys().chain(copies.keys());
        match names.find(|name| originals.get(*name) != copies.get(*name)) {
            None => Ok(()),
            Some((id, case)) => bail!(
                "a grader.toml cannot say how the case {} of {} is judged; leave it out with -p or --case",
                text::visible(case),
                text::visible(id)
            ),
        }
    }
}

fn terms_of_all(problems: &[Problem]) -> BTreeMap<(&str, &str), String> {
    let cases = problems.iter().flat_map(|problem| {
        problem
            .cases
            .iter()
            .map(move |case| ((&*problem.info.id, &*case.name), terms(problem, case)))
    });
    cases.collect()
}

/// What decides a case's verdict, apart from the content of files.
fn terms(problem: &Problem, case: &Case) -> String {
    let options = &case.options;
    let checker = problem.checker.as_ref().filter(|_| !options.skips_checker);
    let checker_programs = [checker, problem.info.interactor.as_ref()].map(|referee| {
        referee.map(|referee| {
            let args = [&referee.args[..], &options.checker_args].concat();
            (referee.protocol, referee.time, args, options.full_marks.or(referee.max_points))
        })
    });
    let mut parts: Vec<_> = case.parts().map(|(part, _)| part).collect();
    parts.dedup();
    let has_parts = (parts, case.scoring.is_hidden);
    let rules = settings::plain_rules(&case.settings);
    format!("{:?}", (rules, &options.args, &options.env, options.exit, checker_programs, has_parts))
}
