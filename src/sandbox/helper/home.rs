//! The helper's private folder, which holds its scratch and build folders.

use std::fs::{self, File, Permissions};
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::sandbox::folders::remove_tree;
use crate::util::machine;

/// Long enough for a new folder's owner to have locked it.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

pub struct HelperHome {
    path: PathBuf,
    /// The name prefix for this host. In a shared folder, other hosts' locks may be invisible.
    prefix: String,
    /// Locked for as long as the reaper or the server lives.
    _lock: File,
}

impl HelperHome {
    pub fn create() -> Result<Self> {
        let parent = std::env::temp_dir();
        let host = blake3::hash(machine::host().as_bytes()).to_hex();
        let prefix = format!("grader-sandbox-{}-", &host[..6]);
        let create = || {
            let mut builder = tempfile::Builder::new();
            builder.prefix(&prefix).permissions(Permissions::from_mode(0o700));
            let folder = builder.tempdir_in(parent.canonicalize()?)?;
            let lock = File::open(folder.path())?;
            // If locking is unsupported, `is_abandoned` cannot lock either, so nothing is removed.
            let _ = lock.try_lock();
            std::io::Result::Ok(Self { path: folder.keep(), prefix: prefix.clone(), _lock: lock })
        };
        create().with_context(|| {
            format!("cannot make a folder in {} (set TMPDIR to a writable one)", parent.display())
        })
    }

    /// Skips the removal on drop. The server must not remove it: host folders are mounted inside.
    pub fn leave_to_reaper(self) -> PathBuf {
        ManuallyDrop::new(self).path.clone()
    }

    /// Removes the folders of helpers that were killed outright or lost to a power cut.
    pub fn remove_abandoned_homes(&self) {
        let Some(Ok(neighbours)) = self.path.parent().map(fs::read_dir) else { return };
        for neighbour in neighbours.flatten() {
            let is_home = neighbour.file_name().as_bytes().starts_with(self.prefix.as_bytes());
            if is_home && is_abandoned(&neighbour.path()) {
                // The next helper tries again.
                let _ = remove_tree(&neighbour.path());
            }
        }
    }
}

fn is_abandoned(path: &Path) -> bool {
    let Ok(metadata) = fs::symlink_metadata(path) else { return false };
    let age = metadata.modified().ok().and_then(|time| time.elapsed().ok());
    metadata.is_dir()
        && metadata.uid() == rustix::process::geteuid().as_raw()
        && age.is_some_and(|age| age > ABANDONED_AFTER)
        && File::open(path).is_ok_and(|folder| folder.try_lock().is_ok())
}

impl Drop for HelperHome {
    fn drop(&mut self) {
        // If this fails, a later helper removes the folder.
        let _ = remove_tree(&self.path);
    }
}
