//! Finished builds, each in a folder named by the hash of all that went into it.
//!
//! A folder appears by one rename and never changes, so several graders can share the cache. Each
//! holds a shared lock, and only one that finds itself alone removes anything.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use super::eviction::{self, CacheEntry, note_growth, note_use};
use crate::config::Config;
use crate::util::{files, text};

/// No build takes this long, so an older unfinished one was left by a grader that was killed.
const UNFINISHED_LIFETIME: Duration = Duration::from_secs(60 * 60);

pub struct BuildCache {
    root: PathBuf,
    pub limit: u64,
    /// `None` on a file system without locks, where nothing is removed.
    lock: Option<File>,
    /// Used where no folder is writable, as in a container without a home.
    temporary: Option<TempDir>,
}

impl BuildCache {
    /// Takes the first of the folders that is writable.
    pub fn open(config: &Config) -> Result<Self> {
        let (root, temporary) =
            match config.cache_choices().into_iter().find(|root| prepare(root).is_ok()) {
                Some(root) => (root, None),
                None => {
                    let cause =
                        "no folder for the cache is writable; set XDG_CACHE_HOME to one that is";
                    let temporary = TempDir::with_prefix("grader-cache-").context(cause)?;
                    prepare(temporary.path()).context(cause)?;
                    (temporary.path().to_owned(), Some(temporary))
                }
            };
        let lock = File::options().read(true).append(true).create(true).open(root.join("lock"));
        let lock = lock.ok().filter(|file| file.lock_shared().is_ok());
        Ok(Self { root: files::resolve(&root), limit: config.build.cache_size.0, lock, temporary })
    }

    pub fn entries(&self) -> Vec<CacheEntry> {
        eviction::entries(&self.root)
    }

    /// Returns the bytes that were freed.
    pub fn clean(mut self) -> Result<u64> {
        self.finish(0)
    }

    /// Gives up the lock, and shrinks the cache unless another grader has it open.
    fn finish(&mut self, limit: u64) -> Result<u64> {
        let root = text::path(&self.root);
        let lock = self.lock.take().with_context(|| {
            format!("{root} cannot be locked; delete it by hand when no grader runs")
        })?;
        lock.unlock()?;
        lock.try_lock()
            .map_err(|_| anyhow!("another grader is using {root}; try again when it has ended"))?;
        eviction::evict(&self.root, limit).with_context(|| format!("cannot clean {root}"))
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
        Some(self.folder_for(key))
            .filter(|folder| folder.is_dir())
            .inspect(|folder| note_use(folder))
    }

    fn rejection_file(&self, key: &str) -> PathBuf {
        self.root.join("rejections").join(key)
    }

    /// The compiler's messages, if this build has failed before.
    pub(super) fn rejection(&self, key: &str) -> Option<String> {
        fs::read_to_string(self.rejection_file(key))
            .ok()
            .inspect(|_| note_use(&self.rejection_file(key)))
    }

    pub(super) fn store_rejection(&self, key: &str, messages: &str) {
        // If it cannot be saved, the build merely fails again next time.
        let _ = files::write_if_changed(&self.rejection_file(key), messages.as_bytes());
        note_growth(&self.root, eviction::bytes_on_disk(&self.rejection_file(key)));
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
        note_growth(&self.root, eviction::bytes_on_disk(&folder));
        Ok(folder)
    }
}

impl Drop for BuildCache {
    fn drop(&mut self) {
        if self.temporary.is_none() && eviction::may_exceed(&self.root, self.limit) {
            // The last grader to end will do it.
            let _ = self.finish(self.limit);
        }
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
