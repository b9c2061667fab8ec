//! Finds files that must not get into a kit with a case, a checker or a readable folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::config::{Config, ProgramName, Settings};
use crate::suite::{self, Case, CaseFilter, CasePart, Catalog};
use crate::util::files;

const HIDDEN: &str = "part of a hidden case";
const AMONG_CASES: &str = "among the cases";

/// Real paths, each with how a message describes it.
type SecretPaths = Vec<(PathBuf, &'static str)>;

/// All paths are real ones, with links resolved.
#[derive(Default)]
pub struct Secrets {
    /// The cache, the config and the setter's programs.
    always: SecretPaths,
    /// A checker may live in these, as it does in a package.
    problem_folders: SecretPaths,
    cases_folder: PathBuf,
    /// The real paths of hidden cases' files. Each use is `Some(part)` if it is through a symbolic
    /// link.
    hidden: HashMap<PathBuf, Vec<Option<CasePart>>>,
    /// The real paths of visible cases' files.
    visible: HashSet<PathBuf>,
    /// Those of them that are reached without a symbolic link.
    owned_by_visible: HashSet<PathBuf>,
}

fn find(places: &SecretPaths, real: &Path) -> Option<&'static str> {
    places.iter().find(|(place, _)| real.starts_with(place)).map(|(_, what)| *what)
}

impl Secrets {
    /// Covers the whole suite, whichever problems are exported.
    pub fn of(config: &Config, catalog: &Catalog) -> Result<Self> {
        let mut always: SecretPaths = vec![(config.root.join(".grader"), "the cache")];
        always.extend(config.path().map(|path| (path.to_owned(), "the config")));
        let mut problem_folders = SecretPaths::new();
        for info in &catalog.problems {
            let reference = info.reference.as_ref().and_then(ProgramName::path);
            always.extend(reference.map(|path| (path.clone(), "a reference")));
            let hidden = info.assignment.staff_files().filter(|file| file.is_hidden);
            always
                .extend(hidden.map(|file| (file.path.clone(), "one of the staff's hidden files")));
            let tools = info.authoring.paths();
            always.extend(tools.map(|path| (path.clone(), "a generator, validator or solution")));
            problem_folders.push((files::resolve(&info.folder), AMONG_CASES));
        }
        problem_folders.retain(|(folder, _)| *folder != config.root);
        always.iter_mut().for_each(|(path, _)| *path = files::resolve(path));
        let cases_folder = files::resolve(&catalog.folder);
        let mut secrets = Self { always, problem_folders, cases_folder, ..Self::default() };
        let filter = CaseFilter { cases: &[], flags: &Settings::default(), needs_expected: false };
        for problem in filter.load_with_faults(&catalog.problems)?.problems {
            problem.cases.iter().for_each(|case| secrets.add_case(case, &problem.info.folder));
        }
        Ok(secrets)
    }

    fn add_case(&mut self, case: &Case, folder: &Path) {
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

    /// Goes by the path alone, since a case with a fault is not among those that were read.
    fn is_a_case(&self, real: &Path) -> bool {
        self.is_among_cases(real) && suite::is_case_file(real)
    }

    pub fn is_among_cases(&self, real: &Path) -> bool {
        real.starts_with(&self.cases_folder)
    }

    fn is_owned_by_visible(&self, real: &Path) -> bool {
        real.ancestors().any(|place| self.owned_by_visible.contains(place))
    }

    /// Whether a visible case's file is a hidden case's too. It is not if the visible case owns
    /// it, or if both only link to it for the same part.
    pub fn leaks_hidden_case(&self, file: &Path, part: CasePart) -> bool {
        let real = files::resolve(file);
        !self.is_owned_by_visible(&real) && self.hidden_uses(&real).any(|one| *one != Some(part))
    }

    /// Why a case's file is secret, if it is. This and the next two complete "FILE is ...".
    pub fn why_case_file_is_secret(&self, file: &Path, part: CasePart) -> Option<&'static str> {
        let real = files::resolve(file);
        if self.is_owned_by_visible(&real) {
            return None;
        }
        let is_unread = self.is_a_case(&real)
            && !self.visible.contains(&real)
            && self.hidden_uses(&real).next().is_none();
        find(&self.always, &real)
            .or(self.leaks_hidden_case(file, part).then_some(HIDDEN))
            .or(is_unread.then_some(AMONG_CASES))
    }

    pub fn in_a_checker(&self, file: &Path) -> Option<&'static str> {
        let real = files::resolve(file);
        find(&self.always, &real).or(self.hidden_uses(&real).next().map(|_| HIDDEN))
    }

    pub fn in_a_readable_path(&self, file: &Path) -> Option<&'static str> {
        let real = files::resolve(file);
        self.in_a_checker(file)
            .or_else(|| find(&self.problem_folders, &real))
            .or(self.is_a_case(&real).then_some(AMONG_CASES))
    }
}
