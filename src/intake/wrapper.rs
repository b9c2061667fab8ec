//! Finds the level of a download at which its students are, below any folders wrapped around them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Result, bail};

use super::archive;
use super::file_classifier::FileClassifier;
use super::owners::LmsCandidates;
use super::top_level::{TopLevel, is_junk};
use crate::util::files::{self, archive_stem};
use crate::util::text;

/// How many folders may be wrapped around the students' entries, as in `course/hw1/ann/`.
const MAX_WRAPPERS: usize = 3;
/// Names that show a folder to be one student's project, and not a class.
const PROJECT_NAMES: [&str; 5] = ["src", "include", "lib", "main", "makefile"];

/// `is_known` tells whether an earlier download had a student with this id.
pub fn find_students<'a>(
    download: &'a Path,
    candidates: &LmsCandidates,
    assignment: &dyn FileClassifier,
    is_known: impl Fn(&String) -> bool,
) -> Result<TopLevel<'a>> {
    let names = list_names(download, assignment)?;
    let mut outer = TopLevel::new(download, &names, PathBuf::new());
    for _ in 0..MAX_WRAPPERS {
        let [(folder, true)] = Vec::from_iter(outer.student_entries())[..] else { break };
        let inner = TopLevel::new(download, &names, outer.wrapper.join(folder));
        let holds_the_class = (!is_known(folder) && inner.entries.keys().any(&is_known))
            || candidates.has_lms_names(&inner)
            || was_zipped_with_its_folder(&inner, folder, assignment);
        if !holds_the_class || candidates.has_lms_names(&outer) {
            break;
        }
        outer = inner;
    }
    Ok(outer)
}

/// Whether an archive's only folder holds the whole class, as `hw1/` does in `hw1/ann/sum.c`, rather
/// than being its only student.
fn was_zipped_with_its_folder(
    inner: &TopLevel<'_>,
    folder: &str,
    assignment: &dyn FileClassifier,
) -> bool {
    let is_project_file = |name: &String| {
        let stem = files::stem(name.as_ref()).to_lowercase();
        PROJECT_NAMES.contains(&stem.as_str()) || assignment.is_problem_file(name)
    };
    let has_the_archives_name = archive_stem(&files::name(inner.download)) == Some(folder);
    let is_loose = |(name, is_dir): (&String, bool)| !is_dir && archive_stem(name).is_none();
    let looks_like_a_class = inner.entries.len() > 1 && !inner.student_entries().any(is_loose);
    let may_guess = !inner.download.is_dir() && !inner.entries.keys().any(is_project_file);
    may_guess && (has_the_archives_name || looks_like_a_class)
}

fn list_names(download: &Path, assignment: &dyn FileClassifier) -> Result<Vec<String>> {
    if download.is_dir() {
        return Ok(shallow_names(download, assignment)?);
    }
    match archive::names(download) {
        Err(error) if download.is_file() && assignment.is_program(download) => {
            bail!("{error}; for one program, use `grader run {}`", text::path(download))
        }
        names => Ok(names?),
    }
}

/// Lists the top level, and goes deeper only into a lone folder, which may be a wrapper. Links
/// are followed, since at this level they are the staff's.
fn shallow_names(folder: &Path, assignment: &dyn FileClassifier) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(inside) = pending.pop() {
        let mut folders = Vec::new();
        for entry in fs::read_dir(folder.join(&inside))? {
            let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
            if !is_junk(&name.to_string_lossy()) && !assignment.is_suite_path(&path) {
                let (name, is_folder) = (inside.join(name), path.is_dir());
                names.push(format!("{}{}", name.display(), if is_folder { "/" } else { "" }));
                folders.extend(is_folder.then_some(name));
            }
        }
        let is_lone = matches!(&folders[..], [only] if folder.join(only).read_dir().is_ok());
        if is_lone && inside.iter().count() < MAX_WRAPPERS {
            pending = folders;
        }
    }
    Ok(names)
}
