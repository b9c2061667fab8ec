//! Tells an earlier kit, which may be replaced, from files that a person has made or changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use crate::config::KIT_RECORD;
use crate::util::{digest, files, text};

/// A digest of each of the kit's top-level files and folders.
fn contents(folder: &Path) -> io::Result<BTreeMap<String, String>> {
    let mut digests = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if !path.file_name().is_some_and(files::is_ignored_name) {
            let digest =
                if path.is_dir() { digest::of_folder(&path) } else { digest::of_file(&path) };
            digests.insert(files::name(&path), digest.unwrap_or_default());
        }
    }
    Ok(digests)
}

pub fn record(kit: &Path) -> Result<()> {
    Ok(fs::write(kit.join(KIT_RECORD), serde_json::to_vec_pretty(&contents(kit)?)?)?)
}

/// What a new kit replaces. All of an older one goes, since it may hold a case that is hidden now.
pub fn earlier_kit(folder: &Path) -> Result<Vec<PathBuf>> {
    let shown = text::path(folder);
    if !files::is_taken(folder) {
        return Ok(Vec::new());
    }
    let now = contents(folder)
        .with_context(|| format!("cannot use {shown} for the kit; give a new or empty folder"))?;
    let record = fs::read(folder.join(KIT_RECORD)).ok();
    let then: Option<BTreeMap<String, String>> =
        record.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    ensure!(
        now.is_empty() || then.is_some(),
        "{shown} is not empty, and a kit is never mixed with other files; empty it, or give a new folder"
    );
    let changed = now
        .iter()
        .filter(|(name, digest)| then.as_ref().and_then(|it| it.get(*name)) != Some(digest));
    let changed = text::list(changed.map(|(name, _)| text::path(folder.join(name))), 4);
    ensure!(
        changed.is_empty(),
        "{changed} changed since the kit was written, and would be lost; move that away, or give a new folder"
    );
    let names = now.keys().map(String::as_str).chain([KIT_RECORD]);
    Ok(names.map(|name| folder.join(name)).filter(|path| files::is_taken(path)).collect())
}
