//! A folder with one subfolder or file for each student.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{Chooser, Submission};
use crate::suite::ProblemInfo;
use crate::{files, text};

/// Reports and notes that staff keep beside the submissions.
const NOT_STUDENTS: [&str; 7] = ["md", "txt", "csv", "json", "xml", "html", "toml"];

/// Returns the submissions in natural order, and the entries that were passed over.
pub fn read_class(
    folder: &Path,
    chooser: &Chooser<'_>,
    selected: &[Arc<ProblemInfo>],
) -> Result<(Vec<Submission>, Vec<PathBuf>)> {
    let unreadable = || format!("cannot read the class folder {}", text::path(folder));
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).with_context(unreadable)? {
        let entry = entry.with_context(unreadable)?;
        if !files::is_junk(&entry.file_name()) {
            paths.push(entry.path());
        }
    }
    paths.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
    let is_student = |path: &PathBuf| {
        !chooser.foreign.contains(&files::resolve(path))
            && (path.is_dir()
                || (path.is_file() && !NOT_STUDENTS.contains(&files::ending(path).as_str())))
    };
    let (students, passed_over): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_student);
    ensure!(
        !students.is_empty(),
        "{} holds no submissions: each student needs a subfolder or a file in it",
        text::path(folder)
    );

    let short_id = |path: &Path| if path.is_dir() { files::name(path) } else { files::stem(path) };
    let short_ids: Vec<String> = students.iter().map(|path| short_id(path)).collect();
    let read = |(path, short): (&PathBuf, &String)| {
        let is_shared = short_ids.iter().filter(|other| *other == short).count() > 1;
        let id = if is_shared { files::name(path) } else { short.clone() };
        if path.is_dir() {
            chooser.folder(id, path, selected)
        } else {
            chooser.lone_file(id, path, selected)
        }
    };
    Ok((students.iter().zip(&short_ids).map(read).collect(), passed_over))
}
