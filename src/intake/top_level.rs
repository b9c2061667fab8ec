//! The top level of a download, where each entry should be a student's.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::archive::{self, EntryContent};
use super::unpack::path_parts;
use crate::util::files::{self, archive_stem};

/// The extensions of reports and notes that staff keep beside the submissions.
const STAFF_EXTENSIONS: [&str; 8] = ["md", "txt", "csv", "json", "xml", "html", "toml", "yml"];

pub struct TopLevel<'a> {
    pub download: &'a Path,
    /// The folders inside the download that are around all its entries, such as `course/hw1`.
    pub wrapper: PathBuf,
    /// Each name, with whether it is a folder.
    pub entries: BTreeMap<String, bool>,
}

impl<'a> TopLevel<'a> {
    /// Those of the download's `names` that are directly in `wrapper`.
    pub fn new(download: &'a Path, names: &[String], wrapper: PathBuf) -> Self {
        let mut entries = BTreeMap::new();
        for name in names {
            if let Some((entry, inside)) = split(name, &wrapper)
                && (entry == ".." || !is_junk(entry))
            {
                *entries.entry(entry.to_owned()).or_default() |=
                    name.ends_with('/') || !inside.is_empty();
            }
        }
        Self { download, wrapper, entries }
    }

    /// The name of the folder that holds the entries, or else the archive's without its extension.
    pub fn folder_name(&self) -> String {
        let name = files::name(&files::resolve(self.download).join(&self.wrapper));
        archive_stem(&name).unwrap_or(&name).to_owned()
    }

    /// The entries, without the files that staff keep beside the submissions.
    pub fn student_entries(&self) -> impl Iterator<Item = (&String, bool)> {
        let all = self.entries.iter().map(|(name, &is_folder)| (name, is_folder));
        all.filter(|&(name, is_folder)| !is_staff_file(name, is_folder))
    }

    /// Splits a path in the download into its top-level entry and the path inside that.
    pub fn split<'n>(&self, name: &'n str) -> Option<(&'n str, String)> {
        split(name, &self.wrapper)
    }

    /// Calls `read` with the name and content of each top-level file.
    pub fn read_files(
        &self,
        mut read: impl FnMut(&str, &mut dyn Read) -> io::Result<()>,
    ) -> io::Result<()> {
        archive::visit(self.download, &mut |name, content| match (self.split(name), content) {
            (Some((entry, inside)), EntryContent::File(file)) if inside.is_empty() => {
                read(entry, file)
            }
            _ => Ok(()),
        })
    }
}

fn split<'n>(name: &'n str, wrapper: &Path) -> Option<(&'n str, String)> {
    let mut parts = path_parts(name);
    let is_inside = wrapper.iter().all(|folder| parts.next().is_some_and(|part| folder == part));
    Some((parts.next().filter(|_| is_inside)?, Vec::from_iter(parts).join("/")))
}

pub fn is_staff_file(name: &str, is_folder: bool) -> bool {
    name.ends_with('~')
        || (!is_folder && STAFF_EXTENSIONS.contains(&files::extension(name.as_ref()).as_str()))
}

/// A name that ends like an editor's backup may be all that a student uploaded to an LMS.
pub fn is_junk(name: &str) -> bool {
    files::is_ignored_name(name.trim_end_matches('~').as_ref())
}
