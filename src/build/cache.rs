//! Finished builds, each in a folder named by the hash of all that went into it.
//!
//! A folder appears by one rename and never changes, so several graders can share the cache.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::util::{files, text};

/// No build takes this long, so an older unfinished one was left by a grader that was killed.
const UNFINISHED_LIFETIME: Duration = Duration::from_secs(60 * 60);

pub struct BuildCache {
    root: PathBuf,
    /// Used where no folder is writable, as in a container without a home.
    temporary: Option<TempDir>,
}

impl BuildCache {
    /// Takes the first of the folders that is writable.
    pub fn open(choices: &[PathBuf]) -> Result<Self> {
        if let Some(root) = choices.iter().find(|root| prepare(root).is_ok()) {
            return Ok(Self { root: files::resolve(root), temporary: None });
        }
        let cause = "no folder for the cache is writable; set XDG_CACHE_HOME to one that is";
        let temporary = TempDir::with_prefix("grader-cache-").context(cause)?;
        prepare(temporary.path()).context(cause)?;
        Ok(Self { root: files::resolve(temporary.path()), temporary: Some(temporary) })
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn folder_for(&self, key: &str) -> PathBuf {
        self.root.join("builds").join(key)
    }

    pub(super) fn find(&self, key: &str) -> Option<PathBuf> {
        Some(self.folder_for(key)).filter(|folder| folder.is_dir())
    }

    fn rejection_file(&self, key: &str) -> PathBuf {
        self.root.join("rejections").join(key)
    }

    /// The compiler's messages, if this build has failed before.
    pub(super) fn rejection(&self, key: &str) -> Option<String> {
        fs::read_to_string(self.rejection_file(key)).ok()
    }

    pub(super) fn store_rejection(&self, key: &str, messages: &str) {
        // If it cannot be saved, the build merely fails again next time.
        let _ = files::write_if_changed(&self.rejection_file(key), messages.as_bytes());
    }

    pub(super) fn forget_rejections(&self) {
        // There may be none.
        let _ = fs::remove_dir_all(self.root.join("rejections"));
    }

    pub fn store(&self, key: &str, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<PathBuf> {
        let folder = self.folder_for(key);
        let store = || {
            prepare(&self.root)?;
            let unfinished = TempDir::new_in(self.root.join("drafts"))?;
            fill(unfinished.path())?;
            fs::set_permissions(unfinished.path(), Permissions::from_mode(0o755))?;
            // If another grader got there first, its build is as good as ours.
            fs::rename(unfinished.path(), &folder).or_else(|error| {
                // Opening its parent makes NFS forget that the folder was not there just now.
                fs::read_dir(self.root.join("builds"))?;
                if folder.is_dir() { Ok(()) } else { Err(error) }
            })
        };
        let root = text::path(&self.root);
        store().context(format!("cannot store the build in {root}, which needs free room"))?;
        Ok(folder)
    }
}

fn prepare(root: &Path) -> io::Result<()> {
    if !root.is_dir() {
        fs::create_dir_all(root)?;
        // It holds students' work and answers.
        fs::set_permissions(root, Permissions::from_mode(0o700))?;
    }
    // Checked each time, since a full disk may have kept it from being written before.
    if !root.join(".gitignore").exists() {
        files::write_atomically(&root.join(".gitignore"), &b"*\n"[..])?;
    }
    for part in ["builds", "drafts"] {
        fs::create_dir_all(root.join(part))?;
        rustix::fs::access(root.join(part), rustix::fs::Access::WRITE_OK)?;
    }
    for unfinished in fs::read_dir(root.join("drafts"))?.flatten() {
        let modified = unfinished.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNFINISHED_LIFETIME)) {
            // Another grader may be sweeping too.
            let _ = fs::remove_dir_all(unfinished.path());
        }
    }
    Ok(())
}
