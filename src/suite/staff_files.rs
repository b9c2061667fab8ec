//! The staff's files that go with a submission: those in `provided`, tests, and what commands name.

use std::path::{Component, Path, PathBuf};

use serde::{Serialize, Serializer};
use walkdir::WalkDir;

use super::expectation::Content;
use super::groups::is_hidden_name;
use crate::model::Words;
use crate::util::{files, text};

const MAX_FILES: usize = 2000;

#[derive(Clone, Debug)]
pub struct StaffFile {
    /// Its path in the build and in the working folder.
    pub name: PathBuf,
    pub path: PathBuf,
    /// It is there only for hidden cases.
    pub is_hidden: bool,
}

impl StaffFile {
    /// Names it by its path below `base`. `root` is the config's folder.
    pub(super) fn new(path: PathBuf, base: &Path, root: &Path) -> Self {
        let parts = path.strip_prefix(base).unwrap_or(&path).components();
        let name: PathBuf = parts.filter(|part| matches!(part, Component::Normal(_))).collect();
        // A link may lead to a hidden file.
        let real = files::resolve(&path);
        let is_hidden = [&path, &real]
            .iter()
            .any(|path| is_in_a_hidden_folder(path.strip_prefix(root).unwrap_or(&name)));
        Self { name, path, is_hidden }
    }
}

pub fn is_in_a_hidden_folder(path: &Path) -> bool {
    path.parent().into_iter().flatten().any(|part| is_hidden_name(&part.to_string_lossy()))
}

impl Serialize for StaffFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.name.to_string_lossy(), Content::File(&self.path), self.is_hidden)
            .serialize(serializer)
    }
}

/// The files below a folder, without dotfiles, backups and Python's caches.
pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name();
    let walk = walk.into_iter().filter_entry(|entry| {
        !files::is_ignored_name(entry.file_name()) && entry.file_name() != "__pycache__"
    });
    let mut paths = Vec::new();
    for entry in walk {
        let entry = entry.map_err(|error| format!("cannot read the staff's files: {error}"))?;
        paths.extend(entry.file_type().is_file().then(|| entry.into_path()));
        if paths.len() > MAX_FILES {
            return Err(format!(
                "{} has over {MAX_FILES} files; keep fewer there",
                text::path(folder)
            ));
        }
    }
    Ok(paths)
}

/// A command of the staff's that runs in the sandbox, among a student's files.
#[derive(Clone, Debug, Serialize)]
pub struct StaffCommand {
    pub words: Words,
    /// The files of the suite that it names, of which it finds copies.
    pub files: Vec<StaffFile>,
}

impl StaffCommand {
    /// `placeholders` lists those that it may hold. `own` are the names that students hand in.
    pub(super) fn new(
        written: &Words,
        placeholders: &str,
        own: &[PathBuf],
        root: &Path,
    ) -> Result<Self, String> {
        let words =
            Words(written.0.iter().map(|word| word.replace("{config_dir}/", "./")).collect());
        words.check_placeholders("command", placeholders).map_err(|error| error.to_string())?;
        if words.0.is_empty() {
            return Err("the command is empty".to_owned());
        }
        let values = words.0.iter().map(|word| Path::new(word.rsplit('=').next().unwrap_or(word)));
        let is_inside = |path: &&Path| {
            path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        let paths =
            values.filter(is_inside).map(|path| root.join(path)).filter(|path| path.is_file());
        let named = paths.map(|path| StaffFile::new(path.components().collect(), root, root));
        Ok(Self { files: named.filter(|file| !own.contains(&file.name)).collect(), words })
    }

    /// The program to look for on `PATH`, unless the command starts one by its path.
    pub fn tool(&self) -> Option<&str> {
        self.words.tool().filter(|tool| !tool.contains('/') || tool.starts_with('/'))
    }
}
