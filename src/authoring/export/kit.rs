//! The list of files that a kit will hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::secrets::Secrets;
use crate::suite::Problem;
use crate::util::text;
use crate::workspace::Workspace;

/// The kit's folder of cases.
pub const CASES: &str = "cases";

pub enum KitFile {
    Bytes(Vec<u8>),
    CopyOf(PathBuf),
    Folder,
}

pub struct Kit<'a> {
    pub(super) workspace: &'a Workspace<'a>,
    pub(super) secrets: Secrets,
    /// By their paths in the kit.
    pub(super) files: BTreeMap<PathBuf, KitFile>,
    /// These have only their visible cases.
    pub(super) problems: Vec<Problem>,
    pub(super) hidden_cases: usize,
    pub(super) warnings: Vec<String>,
}

impl Kit<'_> {
    /// Adds a file, or a folder with all that it holds, following links. `accept` sees each path
    /// first, and can refuse the kit, or return false to leave out that path and all below it.
    pub(super) fn copy(
        &mut self,
        from: &Path,
        to: &Path,
        mut accept: impl FnMut(&Secrets, &Path) -> Result<bool>,
    ) -> Result<()> {
        let mut walk = WalkDir::new(from).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.with_context(|| format!("cannot read {}", text::path(from)))?;
            let (path, kind) = (entry.path(), entry.file_type());
            let is_accepted = accept(&self.secrets, path)?;
            if !is_accepted && kind.is_dir() {
                walk.skip_current_dir();
            }
            if !is_accepted || !(kind.is_dir() || kind.is_file()) {
                continue;
            }
            let file = if kind.is_dir() { KitFile::Folder } else { KitFile::CopyOf(path.into()) };
            let place = to.join(path.strip_prefix(from)?).components().collect();
            if let Some(KitFile::CopyOf(other)) = self.files.insert(place, file)
                && other != path
            {
                let (one, other) = (text::path(other), text::path(path));
                bail!("{one} and {other} would have the same place in the kit; rename one");
            }
        }
        Ok(())
    }
}
