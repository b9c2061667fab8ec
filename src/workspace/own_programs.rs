//! Decides whether a program that the config names is the suite's own, or somebody's work.
//!
//! In a folder that holds the suite, as with `grader grade .`, it is the suite's. In any other it
//! was handed in, as when the best student's program is the reference.

use std::path::{Path, PathBuf};

use super::open::Workspace;
use super::request::SavedPath;
use crate::config::ProgramName;
use crate::detect::Detector;
use crate::util::{files, text};

impl Workspace<'_> {
    /// The detector for the downloads of `grade`, which passes over only the suite's own programs.
    pub fn class_detector(&self, downloads: &[SavedPath]) -> Detector<'_> {
        let own = self.own_programs_in(downloads);
        self.detector_taking(self.programs().filter(|path| !own.contains(path)))
    }

    /// For the folder given to `run`. A checker or a generator in it is taken for the program only if
    /// nothing else is there.
    pub fn folder_detector(&self, folder: &Path) -> Detector<'_> {
        if self.holds_the_suite(&files::resolve(folder)) {
            self.detector()
        } else if self.detector().belongs_to_the_suite(folder) {
            self.detector_taking(self.programs())
        } else {
            self.detector_taking(self.answers())
        }
    }

    /// Lists what [`Self::class_detector`] passes over, since it may be a student's too.
    pub fn own_programs_note(&self, downloads: &[SavedPath]) -> Option<String> {
        let own = self.own_programs_in(downloads);
        let names = text::list(own.iter().map(text::path), 20);
        (!own.is_empty()).then(|| format!("the suite's own programs, and not graded: {names}"))
    }

    fn own_programs_in(&self, downloads: &[SavedPath]) -> Vec<PathBuf> {
        let folders = downloads.iter().map(|path| files::resolve(path));
        let (homes, classes): (Vec<_>, Vec<_>) = folders.partition(|one| self.holds_the_suite(one));
        let is_in =
            |path: &Path, any: &[PathBuf]| any.iter().any(|folder| path.starts_with(folder));
        let mut own =
            Vec::from_iter(self.programs().filter(|it| is_in(it, &homes) && !is_in(it, &classes)));
        own.sort();
        own.dedup();
        own
    }

    fn holds_the_suite(&self, folder: &Path) -> bool {
        let has_the_config =
            self.config.path().is_some() && files::resolve(&self.config.root).starts_with(folder);
        let cases = files::resolve(&self.catalog.folder);
        has_the_config || cases == folder || cases.parent() == Some(folder)
    }

    /// A detector that does not pass over these programs.
    fn detector_taking(&self, programs: impl Iterator<Item = PathBuf>) -> Detector<'_> {
        let (mut detector, cases) = (self.detector(), files::resolve(&self.catalog.folder));
        for program in programs.filter(|program| *program != cases) {
            detector.suite_paths.retain(|path| *path != program);
        }
        detector
    }

    /// The real paths of the references and the known solutions.
    fn answers(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.catalog.problems.iter().flat_map(|problem| {
            let reference = problem.reference.as_ref().and_then(ProgramName::path);
            reference.into_iter().chain(&problem.authoring.solutions)
        });
        paths.map(|path| files::resolve(path))
    }

    /// The real paths of all the programs that the suite names.
    fn programs(&self) -> impl Iterator<Item = PathBuf> {
        let problems = self.catalog.problems.iter();
        let tools = problems.flat_map(|one| one.checker_programs().chain(one.authoring.paths()));
        self.answers().chain(tools.map(|path| files::resolve(path)))
    }
}
