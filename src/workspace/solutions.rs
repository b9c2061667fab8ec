//! Finds a problem's known solutions, each with the verdicts that its label expects.

use std::fs;
use std::path::{Path, PathBuf};

use super::solution_labels::{self, ExpectedVerdicts, LabelVerdict, Labels};
use crate::detect::Detector;
use crate::model::{Program, SourceProgram};
use crate::suite::{NAME_RULE, ProblemInfo, is_allowed_name};
use crate::util::{Shebang, files, text};

pub struct Solution {
    pub path: PathBuf,
    /// The name of the folder that it is in.
    pub label: String,
    pub program: Program,
    pub expectations: Vec<ExpectedVerdicts>,
}

#[derive(Default)]
pub struct Solutions {
    pub runnable: Vec<Solution>,
    /// Why some could not be read.
    pub errors: Vec<String>,
    /// What was passed over, and why.
    pub skipped: Vec<String>,
    /// The index of the accepted solution that running them showed to be the best.
    pub best: Option<usize>,
}

impl Solution {
    pub fn name(&self) -> String {
        format!("{}/{}", self.label, files::name(&self.path))
    }

    pub fn is_meant_to_pass(&self) -> bool {
        self.expectations
            .iter()
            .any(|one| one.cases.is_none() && one.permitted == [LabelVerdict::Ac])
    }

    pub fn is_borne_out_by_a_timeout(&self, case: &str) -> bool {
        let is_met = |it: &ExpectedVerdicts| {
            it.covers(case)
                && it.required.contains(&LabelVerdict::Tle)
                && it.permitted.contains(&LabelVerdict::Tle)
        };
        self.label != solution_labels::PARTIALLY_ACCEPTED && self.expectations.iter().all(is_met)
    }

    pub fn is_meant_to_be_slow(&self) -> bool {
        self.expectations.iter().any(|expectation| expectation.required == [LabelVerdict::Tle])
    }

    /// The verdict that problemtools wants for the whole problem, if only the folder labels it.
    pub fn kattis_verdict(&self) -> Option<LabelVerdict> {
        let verdict = match self.label.as_str() {
            "accepted" | solution_labels::PARTIALLY_ACCEPTED => LabelVerdict::Ac,
            "wrong_answer" => LabelVerdict::Wa,
            "time_limit_exceeded" => LabelVerdict::Tle,
            "run_time_error" => LabelVerdict::Rte,
            _ => return None,
        };
        self.expectations.iter().all(|expectation| !expectation.is_written).then_some(verdict)
    }

    pub fn sets_time_limit(&self) -> bool {
        self.expectations.iter().all(|expectation| expectation.sets_time_limit)
    }
}

/// A language that this machine lacks is no fault of the solution's.
fn is_in_a_foreign_language(path: &Path, source: &SourceProgram) -> bool {
    let language = &source.recipes[0].language;
    if language.is_optional && !language.is_installed() {
        return true;
    }
    let head = files::head(path, 256).unwrap_or_default();
    let Some(Shebang { interpreter, .. }) = Shebang::of(&head) else { return false };
    let is_any_script = language.run.mentions("{interpreter}");
    let is_missing = || files::find_on_path(&interpreter).is_none();
    // Python 2 would be run as Python 3.
    interpreter.starts_with("python2") || (is_any_script && is_missing())
}

impl Solutions {
    pub fn read(folder: &Path, problem: &ProblemInfo, detector: &Detector<'_>) -> Self {
        let mut found = Self::default();
        match Labels::read(folder, problem.is_legacy_package()) {
            Ok(labels) => {
                let is_kattis =
                    problem.is_package() && *folder == problem.folder.join("submissions");
                let read = |path: &Path| match problem.assignment.submit.is_empty() {
                    true => detector.setter_program(path),
                    false => detector.answer(path, problem),
                };
                found.collect(folder, &labels, is_kattis, read);
            }
            Err(cause) => found.errors.push(cause),
        }
        found
    }

    pub fn count(&self) -> usize {
        self.runnable.len()
    }

    /// The accepted solution that is used if the problem has no reference.
    pub fn fallback_reference(&self) -> Option<&Solution> {
        let first = || self.runnable.iter().find(|solution| solution.is_meant_to_pass());
        self.best.map(|index| &self.runnable[index]).or_else(first)
    }

    fn collect(
        &mut self,
        folder: &Path,
        labels: &Labels,
        is_kattis: bool,
        read: impl Fn(&Path) -> Result<SourceProgram, String>,
    ) {
        if !labels.unread.is_empty() {
            self.skipped.push(format!(
                "{} in {}, which grader does not read",
                text::list(labels.unread.iter().map(|key| format!("`{}`", text::visible(key))), 8),
                text::path(folder.join(solution_labels::FILE_NAME))
            ));
        }
        let (mut unlabelled, mut foreign, mut misnamed) = (Vec::new(), Vec::new(), Vec::new());
        for group in self.entries(folder) {
            let label = files::name(&group);
            if !group.is_dir() {
                unlabelled.extend((label != solution_labels::FILE_NAME).then_some(label));
                continue;
            }
            for path in self.entries(&group) {
                let name = format!("{label}/{}", files::name(&path));
                let expectations = labels.expectations(&label, &name);
                match read(&path) {
                    _ if is_kattis && !name.split('/').all(is_allowed_name) => misnamed.push(name),
                    _ if expectations.is_empty() => unlabelled.push(name),
                    Ok(source) if !is_in_a_foreign_language(&path, &source) => {
                        let (label, program) = (label.clone(), Program::Source(source));
                        self.runnable.push(Solution { path, label, program, expectations });
                    }
                    _ => foreign.push(name),
                }
            }
        }
        for (names, why) in [
            (unlabelled, "in no folder with a known label, such as accepted/ or wrong_answer/"),
            (
                foreign,
                "not one program in a language that grader knows ([languages] adds one), and that is installed",
            ),
            (misnamed, NAME_RULE),
        ] {
            if !names.is_empty() {
                let names = text::list(names.iter().map(text::visible), names.len());
                self.skipped.push(format!("{names}: {why}"));
            }
        }
    }

    fn entries(&mut self, folder: &Path) -> Vec<PathBuf> {
        let listing = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listing.unwrap_or_else(|error| {
            self.errors.push(format!("cannot read {}: {error}", text::path(folder)));
            Vec::new()
        });
        paths.retain(|path| !path.file_name().is_some_and(files::is_ignored_name));
        alphanumeric_sort::sort_path_slice(&mut paths);
        paths
    }
}
