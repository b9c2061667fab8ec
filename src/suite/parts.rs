//! The files and folders that make up a case, and those that a case has left behind.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Case, Problem, ProblemInfo};
use crate::config::{self, CaseTable};
use crate::util::files;
use crate::util::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Input,
    Expected,
    Stderr,
    Files,
    ExpectedFiles,
}

impl Part {
    /// Its usual one.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Input => "in",
            Self::Expected => "out",
            Self::Stderr => "err",
            Self::Files => "files",
            Self::ExpectedFiles => "expected",
        }
    }

    /// Whether the program gets it. What it does is held against the others.
    pub fn is_given(self) -> bool {
        matches!(self, Self::Input | Self::Files)
    }
}

impl Case {
    /// All but its `NAME.toml`, which has become its rules and script. There may be two expected outputs.
    pub fn parts(&self) -> impl Iterator<Item = (Part, &PathBuf)> {
        let options = &self.options;
        let parts = [
            (Part::Input, self.input.as_slice()),
            (Part::Expected, self.expected.as_slice()),
            (Part::Stderr, options.stderr.as_slice()),
            (Part::Files, options.files.as_slice()),
            (Part::ExpectedFiles, options.expected_files.as_slice()),
        ];
        parts.into_iter().flat_map(|(part, paths)| paths.iter().map(move |path| (part, path)))
    }
}

fn is_a_folder_of_a_case(path: &Path) -> bool {
    [Part::Files, Part::ExpectedFiles].map(Part::extension).contains(&&*files::extension(path))
        && path.is_dir()
}

/// Other TOML files, such as a `Cargo.toml`, have keys that no case has.
fn is_a_file_of_a_case(path: &Path) -> bool {
    path.is_file()
        && match files::extension(path).as_str() {
            "toml" => !path.ends_with(config::FILE_NAME) && CaseTable::read(path).is_ok(),
            extension => extension == Part::Stderr.extension(),
        }
}

pub fn leftover_warning(path: &Path) -> String {
    format!(
        "{} belongs to no case, so it is not used: add {}, which may be empty, or rename or remove it",
        text::path(path),
        text::path(path.with_extension("in"))
    )
}

/// A warning of the `NAME.toml` files that were meant as cases. Unlike `leftovers`, it walks no folder.
pub fn stray_settings(problems: &[Problem]) -> Option<String> {
    let mut strays = problems.iter().filter(|problem| !problem.is_partial).flat_map(|problem| {
        let ProblemInfo { folder, authoring, .. } = &*problem.info;
        problem.strays.iter().filter(|path| {
            let mut planned = authoring.batches.iter().flat_map(|batch| &batch.cases);
            !planned.any(|(name, _)| folder.join(name) == path.with_extension(""))
                && is_a_file_of_a_case(path)
        })
    });
    let first = leftover_warning(strays.next()?);
    Some(match strays.count() {
        0 => first,
        more => format!("{first} (`grader check` finds {more} more)"),
    })
}

impl ProblemInfo {
    /// Each `NAME.err`, `NAME.toml`, `NAME.files/` and `NAME.expected/` that no case has, nor will
    /// have once it is generated.
    pub fn leftovers(&self) -> Vec<PathBuf> {
        let Ok(found) = self.find_cases() else { return Vec::new() };
        let planned = self.authoring.batches.iter().flat_map(|batch| &batch.cases);
        let names = found.cases.iter().map(|case| &case.name).chain(planned.map(|(name, _)| name));
        let names: HashSet<&Path> = names.map(Path::new).collect();
        let groups: HashSet<&Path> =
            names.iter().flat_map(|name| name.ancestors().skip(1)).collect();
        let walk = WalkDir::new(self.home()).follow_links(true).min_depth(1).sort_by_file_name();
        let mut walk = walk.into_iter().filter_entry(|entry| {
            !files::is_ignored_name(entry.file_name())
                && self.authoring.paths().all(|program| program != entry.path())
        });
        let mut leftovers = Vec::new();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let Ok(below) = entry.path().strip_prefix(self.home()) else { continue };
            let is_folder = is_a_folder_of_a_case(entry.path()) && !groups.contains(below);
            if is_folder {
                walk.skip_current_dir();
            }
            let name = below.with_extension("");
            if !names.contains(&*name)
                && (is_folder || is_a_file_of_a_case(entry.path()))
                && self.admit(&name.to_string_lossy()).is_ok()
            {
                leftovers.push(entry.into_path());
            }
        }
        leftovers
    }
}
