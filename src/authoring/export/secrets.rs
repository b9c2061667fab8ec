//! What must not get into a kit among the files of a checker, or of a folder that programs read.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::config::{Config, ProgramName, Settings};
use crate::files;
use crate::suite::{self, Catalog, Filter};

/// Real paths, each with the words for it.
type Places = Vec<(PathBuf, &'static str)>;

pub struct Secrets {
    always: Places,
    /// A checker may live in these, as it does in a package.
    problem_folders: Places,
    cases_folder: PathBuf,
}

fn find(places: &Places, real: &Path) -> Option<&'static str> {
    places.iter().find(|(place, _)| real.starts_with(place)).map(|(_, what)| *what)
}

impl Secrets {
    /// Of the whole suite, whichever problems are exported.
    pub fn of(config: &Config, catalog: &Catalog) -> Result<Self> {
        let mut always: Places = vec![(config.root.join(".grader"), "the cache")];
        always.extend(config.path().map(|path| (path.to_owned(), "the config")));
        let mut problem_folders = Places::new();
        for info in &catalog.problems {
            let reference = info.reference.as_ref().and_then(ProgramName::path);
            always.extend(reference.map(|path| (path.clone(), "a reference")));
            let tools = info.authoring.paths();
            always.extend(tools.map(|path| (path.clone(), "a generator, validator or solution")));
            problem_folders.push((files::resolve(&info.folder), "among the cases"));
        }
        problem_folders.retain(|(folder, _)| *folder != config.root);
        let filter = Filter { cases: &[], flags: &Settings::default(), needs_expected: false };
        let problems = filter.survey(&catalog.problems)?.problems;
        for case in problems.iter().flat_map(|problem| &problem.cases) {
            let script = &case.script;
            let parts = [&case.input, &script.stderr, &script.files, &script.expected_files];
            let parts = parts.into_iter().flatten().chain(&case.expected).cloned();
            let parts = parts.chain([case.stem.with_added_extension("toml")]);
            if case.worth.is_hidden {
                always.extend(parts.map(|path| (path, "part of a hidden case")));
            }
        }
        always.iter_mut().for_each(|(path, _)| *path = files::resolve(path));
        Ok(Self { always, problem_folders, cases_folder: files::resolve(&catalog.folder) })
    }

    /// The answer completes "FILE is ...".
    pub fn in_a_referee(&self, file: &Path) -> Option<&'static str> {
        find(&self.always, &files::resolve(file))
    }

    pub fn in_a_readable(&self, file: &Path) -> Option<&'static str> {
        let real = files::resolve(file);
        // A case with a fault is not among those that were read.
        let is_a_case = real.starts_with(&self.cases_folder) && suite::is_case_file(&real);
        find(&self.always, &real)
            .or_else(|| find(&self.problem_folders, &real))
            .or(is_a_case.then_some("among the cases"))
    }
}
