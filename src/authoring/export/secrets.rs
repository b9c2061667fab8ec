//! What must not get into a kit among the files of a case, a checker or a folder that programs read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::config::{Config, ProgramName, Settings};
use crate::suite::{self, Case, CaseFilter, CasePart, Catalog};
use crate::util::files;

const HIDDEN: &str = "part of a hidden case";
const AMONG_CASES: &str = "among the cases";

/// Real paths, each with the words for it.
type Places = Vec<(PathBuf, &'static str)>;

/// All paths are real ones.
#[derive(Default)]
pub struct Secrets {
    always: Places,
    /// A checker may live in these, as it does in a package.
    problem_folders: Places,
    cases_folder: PathBuf,
    /// The parts of hidden cases. For each case that only links to one, what it serves as.
    hidden: HashMap<PathBuf, Vec<Option<CasePart>>>,
    /// The parts of visible cases, and those of them that no link leads to.
    visible: HashSet<PathBuf>,
    owned_by_visible: HashSet<PathBuf>,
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
            problem_folders.push((files::resolve(&info.folder), AMONG_CASES));
        }
        problem_folders.retain(|(folder, _)| *folder != config.root);
        always.iter_mut().for_each(|(path, _)| *path = files::resolve(path));
        let cases_folder = files::resolve(&catalog.folder);
        let mut secrets = Self { always, problem_folders, cases_folder, ..Self::default() };
        let filter = CaseFilter { cases: &[], flags: &Settings::default(), needs_expected: false };
        for problem in filter.survey(&catalog.problems)?.problems {
            problem.cases.iter().for_each(|case| secrets.note(case, &problem.info.folder));
        }
        Ok(secrets)
    }

    fn note(&mut self, case: &Case, folder: &Path) {
        if case.scoring.is_hidden {
            let settings = case.stem.with_added_extension("toml");
            let parts = case.parts().map(|(part, path)| (path.is_symlink().then_some(part), path));
            for (linked_as, path) in parts.chain([(None, &settings)]) {
                self.hidden.entry(files::resolve(path)).or_default().push(linked_as);
            }
            return;
        }
        let real_folder = files::resolve(folder);
        for (_, path) in case.parts() {
            let real = files::resolve(path);
            if path.strip_prefix(folder).is_ok_and(|below| real_folder.join(below) == real) {
                self.owned_by_visible.insert(real.clone());
            }
            self.visible.insert(real);
        }
    }

    fn hidden_uses(&self, real: &Path) -> impl Iterator<Item = &Option<CasePart>> {
        real.ancestors().filter_map(|place| self.hidden.get(place)).flatten()
    }

    /// A case with a fault is not among those that were read.
    fn is_a_case(&self, real: &Path) -> bool {
        real.starts_with(&self.cases_folder) && suite::is_case_file(real)
    }

    fn is_owned_by_visible(&self, real: &Path) -> bool {
        real.ancestors().any(|place| self.owned_by_visible.contains(place))
    }

    /// A hidden case may link to a visible one's file, and both to one file for the same use.
    pub fn hides(&self, file: &Path, part: CasePart) -> bool {
        let real = files::resolve(file);
        !self.is_owned_by_visible(&real) && self.hidden_uses(&real).any(|its| *its != Some(part))
    }

    /// The answer completes "FILE is ...".
    pub fn in_a_case(&self, file: &Path, part: CasePart) -> Option<&'static str> {
        let real = files::resolve(file);
        if self.is_owned_by_visible(&real) {
            return None;
        }
        let is_unread = self.is_a_case(&real)
            && !self.visible.contains(&real)
            && self.hidden_uses(&real).next().is_none();
        find(&self.always, &real)
            .or(self.hides(file, part).then_some(HIDDEN))
            .or(is_unread.then_some(AMONG_CASES))
    }

    pub fn in_a_referee(&self, file: &Path) -> Option<&'static str> {
        let real = files::resolve(file);
        find(&self.always, &real).or(self.hidden_uses(&real).next().map(|_| HIDDEN))
    }

    pub fn in_a_readable(&self, file: &Path) -> Option<&'static str> {
        let real = files::resolve(file);
        self.in_a_referee(file)
            .or_else(|| find(&self.problem_folders, &real))
            .or(self.is_a_case(&real).then_some(AMONG_CASES))
    }
}
