//! Reads a folder as if it were an archive.

use std::fs::File;
use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::entry::{EntryContent, Visitor};
use crate::util::files;

pub fn visit(folder: &Path, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let name_of = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| is_submitted(entry, 1)) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let name = error.path().map(name_of).filter(|name| !name.is_empty());
                visitor(&name.ok_or(error)?, EntryContent::Unreadable("cannot be read".into()))?;
                continue;
            }
        };
        let (path, name, kind) = (entry.path(), name_of(entry.path()), entry.file_type());
        if kind.is_dir() {
            visitor(&format!("{name}/"), EntryContent::Folder)?;
        } else if kind.is_file() {
            visit_file(path, &name, visitor)?;
        } else if kind.is_symlink() {
            visitor(&name, EntryContent::Link(path.read_link()?.display().to_string()))?;
        } else {
            visitor(&name, EntryContent::Unreadable("is not an ordinary file".to_owned()))?;
        }
    }
    Ok(())
}

pub fn visit_file(path: &Path, name: &str, visitor: &mut Visitor<'_>) -> io::Result<()> {
    match File::open(path) {
        Ok(mut file) => visitor(name, EntryContent::File(&mut file)),
        Err(error) => visitor(name, EntryContent::Unreadable(format!("cannot be read ({error})"))),
    }
}

/// False for what systems and tools leave behind. A folder at `student_depth` is a student's, even
/// if it has a name such as `venv`.
pub fn is_submitted(entry: &DirEntry, student_depth: usize) -> bool {
    !files::is_ignored_name(entry.file_name())
        && (entry.depth() <= student_depth || !files::is_generated(entry.path()))
}
