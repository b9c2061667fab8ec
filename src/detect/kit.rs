//! A kit's own files, which come along when a student hands in the whole kit.

use std::path::{Path, PathBuf};

use super::file_kind::FileInfo;
use crate::config;
use crate::suite::ProblemInfo;
use crate::util::{files, text};

/// The file's path inside the problem's starter folder, if it is in there.
pub fn path_in_starter<'a>(item: &'a FileInfo, problem: &ProblemInfo) -> Option<&'a Path> {
    let starter = Path::new("starter").join(&problem.id);
    item.path.strip_prefix(item.path.ancestors().find(|folder| folder.ends_with(&starter))?).ok()
}

/// Removes the starter's sources if none was changed, since they are not the student's work.
/// Returns a note that says so.
pub fn remove_untouched(
    root: &Path,
    items: &mut Vec<FileInfo>,
    problem: &ProblemInfo,
) -> Option<String> {
    let starter = problem.assignment.starter.as_ref()?;
    let is_a_part = |item: &FileInfo| item.is_source() && path_in_starter(item, problem).is_some();
    for item in items.iter().filter(|item| is_a_part(item)) {
        let inside = path_in_starter(item, problem)?;
        let original = if starter.is_dir() { starter.join(inside) } else { starter.clone() };
        if !files::have_same_bytes(&original, &root.join(&item.path)).unwrap_or(false) {
            return None;
        }
    }
    let removed = Vec::from_iter(items.extract_if(.., |item| is_a_part(item)));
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
pub fn is_staffs_own(root: &Path, item: &FileInfo, problem: &ProblemInfo) -> bool {
    let mut alike = problem
        .assignment
        .staff_files()
        .filter(|file| file.name.file_name() == item.path.file_name());
    alike.any(|file| files::have_same_bytes(&file.path, &root.join(&item.path)).unwrap_or(false))
}
