//! `grader export`: writes what students may see of a suite as a practice kit, itself a suite.
//!
//! Only what this module names goes into a kit, so a key or file that is added later cannot leak.

mod archive;
mod assignment;
mod case;
mod destination;
mod handout;
mod kit;
mod problem;
mod replacing;
mod secrets;
mod settings;
mod toolchain_config;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};
use toml::Table;

pub use self::kit::Kit;
use self::kit::{CASES, KitFile};
use self::secrets::Secrets;
use super::printer::Printer;
use crate::config::{self, Config};
use crate::report::terminal::Verbosity;
use crate::suite::{self, Case, Catalog};
use crate::util::{files, text};
use crate::workspace::{Event, Workspace, case_count};

impl<'a> Kit<'a> {
    /// Decides what the kit holds. It writes nothing.
    pub fn plan(workspace: &'a Workspace<'a>) -> Result<Self> {
        let problems = workspace.load(&workspace.selected()?, true)?;
        let mut kit = Self {
            workspace,
            secrets: Secrets::of(&workspace.config, &workspace.catalog)?,
            files: BTreeMap::new(),
            problems: Vec::new(),
            hidden_cases: 0,
            warnings: Vec::new(),
        };
        let (mut tables, mut readme) = (Table::new(), handout::README_START.to_owned());
        for mut problem in problems {
            let all_points = problem.rubric().points;
            problem.cases.retain(|case| !case.is_skipped());
            kit.hidden_cases += problem.cases.extract_if(.., |case| case.scoring.is_hidden).count();
            if problem.cases.is_empty() {
                let id = text::visible(&problem.info.id);
                kit.warnings.push(format!("{id} has no visible case, so the kit leaves it out"));
                continue;
            }
            tables.insert(problem.info.id.clone(), kit.add_problem(&problem)?.into());
            readme += &kit.add_handout(&problem, all_points)?;
            kit.problems.push(problem);
        }
        if workspace.config.path().is_none() {
            kit.check_unread_configs()?;
        }
        kit.add_config(tables)?;
        kit.files.entry("README.md".into()).or_insert(KitFile::Bytes(readme.into()));
        Ok(kit)
    }

    pub fn export(&self, folder: &Path, printer: Printer) -> Result<()> {
        self.write(folder)?;
        self.warnings.iter().for_each(|one| self.workspace.listener.notify(Event::Warning(one)));
        if printer.verbosity > Verbosity::Quiet {
            (printer.print)(format!(
                "Wrote {} of {} to {}, and left out {}.\nIts README.md tells students how to use `grader run PROGRAM`.\n",
                text::count(case_count(&self.problems), "case"),
                text::count(self.problems.len(), "problem"),
                text::path(folder),
                text::count(self.hidden_cases, "hidden case")
            ))?;
        }
        Ok(())
    }

    fn add_config(&mut self, problem_tables: Table) -> Result<()> {
        let cases = match self.problems.as_slice() {
            [] => bail!(
                "every case is hidden, so there is nothing to export; put the cases that students may see in a folder such as sample/"
            ),
            // Inside the cases folder, a folder of such a name would be taken for a group.
            [only] if suite::is_group_name(&only.info.id) => format!("{CASES}/{}", only.info.id),
            _ => CASES.to_owned(),
        };
        let top = settings::table([
            ("format", self.workspace.config.as_written()?.remove("format")),
            ("cases", Some(cases.into())),
            ("problems", Some(problem_tables.into())),
        ]);
        let sections = [vec![top], self.add_toolchain_config()?].concat();
        let sections: Vec<String> = sections.iter().map(Table::to_string).collect();
        self.files.insert(config::FILE_NAME.into(), KitFile::Bytes(sections.join("\n").into()));
        let attributes = KitFile::Bytes(suite::GIT_ATTRIBUTES.into());
        self.files.insert(Path::new(CASES).join(".gitattributes"), attributes);
        Ok(())
    }

    /// `--cases` reads no config, but one that lies beside the cases may still hide some of them.
    fn check_unread_configs(&mut self) -> Result<()> {
        let beside_cases = Config::find_from(&files::resolve(&self.workspace.catalog.folder));
        for path in beside_cases.into_iter().chain(Config::find()?).collect::<BTreeSet<_>>() {
            let (shown, name) = (text::path(&path), config::FILE_NAME);
            let read = |config| Secrets::of(&config, &Catalog::read(&config, None)?);
            let mut parts = self.problems.iter().flat_map(|one| &one.cases).flat_map(Case::parts);
            if let Ok(secrets) = Config::read(&path).and_then(read)
                && let Some((_, file)) =
                    parts.find(|(part, file)| secrets.leaks_hidden_case(file, *part))
            {
                let file = text::path(file);
                bail!(
                    "{shown} hides {file}, but with --cases no {name} is read; drop --cases, and give `--config {shown}` and -p or --case"
                );
            }
            self.warnings.push(format!(
                "with --cases, {shown} is not read, so the kit heeds neither its settings nor its groups; give `--config {shown}` if it should"
            ));
        }
        Ok(())
    }
}
