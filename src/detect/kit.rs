//! A kit's own files, which come along when a student hands in the whole kit.

use std::path::{Path, PathBuf};

use super::file_kind::FileInfo;
use crate::config;
use crate::suite::ProblemInfo;
use crate::util::{files, text};

/// The file's path inside the problem's starter folder, if it is in there.
pub fn path_in_starter<'a>(item: &'a FileInfo, problem: &ProblemInfo) -> Option<&'a Path> {
    let starter = problem.starter_folder();
    item.path.strip_prefix(item.path.ancestors().find(|folder| folder.ends_with(&starter))?).ok()
}

/// Whether `file` has the same bytes as the starter's file `name`. `None` if there is no such file.
pub fn matches_starter(file: &Path, name: &Path, problem: &ProblemInfo) -> Option<bool> {
    let starter = problem.assignment.starter.as_ref()?;
    let original = if starter.is_dir() { starter.join(name) } else { starter.with_file_name(name) };
    let is_a_part = original.starts_with(starter) && original.is_file();
    is_a_part.then(|| files::have_same_bytes(&original, file).unwrap_or(false))
}

/// Removes the sources of a starter folder in which nothing was changed, since they are not the
/// student's work. Returns a note that says so.
pub fn remove_untouched(
    root: &Path,
    items: &mut Vec<FileInfo>,
    problem: &ProblemInfo,
) -> Option<String> {
    let mut own_names = Vec::new();
    for item in items.iter() {
        let Some(name) = path_in_starter(item, problem) else {
            own_names.extend(problem.assignment.lists(&item.path).then(|| files::name(&item.path)));
            continue;
        };
        if !matches_starter(&root.join(&item.path), name, problem).unwrap_or(!item.is_source()) {
            return None;
        }
    }
    // A student who works on a copy of one listed file may rely on the starter for the others.
    let is_needed =
        |item: &FileInfo| !own_names.is_empty() && !own_names.contains(&files::name(&item.path));
    let removed = Vec::from_iter(items.extract_if(.., |item| {
        item.is_source() && path_in_starter(item, problem).is_some() && !is_needed(item)
    }));
    let names = text::list(removed.iter().map(|item| text::path(&item.path)), 4);
    (!removed.is_empty()).then(|| format!("ignored the unchanged starter code: {names}"))
}

/// Removes a kit's config, README and statements, which could pass for work that cannot run.
pub fn remove_handouts(items: &mut Vec<FileInfo>) {
    let configs = items.iter().filter(|item| item.path.ends_with(config::FILE_NAME));
    let handouts = |config: &FileInfo| {
        [config::FILE_NAME, "README.md", "statement"].map(|name| config.path.with_file_name(name))
    };
    let handouts: Vec<PathBuf> = configs.flat_map(handouts).collect();
    items.retain(|item| item.is_source() || !handouts.iter().any(|it| item.path.starts_with(it)));
}

/// Whether it is an unchanged copy of a file that the staff hand out, such as a driver or a test.
pub fn is_copy_of_a_staff_file(root: &Path, item: &FileInfo, problem: &ProblemInfo) -> bool {
    let mut alike = problem
        .assignment
        .staff_files()
        .filter(|file| file.name.file_name() == item.path.file_name());
    alike.any(|file| files::have_same_bytes(&file.path, &root.join(&item.path)).unwrap_or(false))
}
