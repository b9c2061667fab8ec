//! Keeps the cache within its size, by removing what was used longest ago.
//!
//! Measuring a large cache is slow, so each addition is noted in a tally, and the cache is measured
//! only when that passes the limit.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::util::files;

const PARTS: [&str; 3] = ["builds", "outcomes", "rejections"];
/// Has a number of bytes on each line.
const TALLY: &str = "tally";
const MAX_TALLY_LINES: usize = 10_000;

pub struct CacheEntry {
    /// One of `builds`, `outcomes` and `rejections`.
    pub part: &'static str,
    pub bytes: u64,
    path: PathBuf,
    last_use: SystemTime,
}

pub fn bytes_on_disk(path: &Path) -> u64 {
    WalkDir::new(path)
        .into_iter()
        .flatten()
        .flat_map(|entry| entry.path().symlink_metadata())
        .map(|it| it.blocks() * 512)
        .sum()
}

pub fn note_use(entry: &Path) {
    // At worst, the entry is removed earlier than it might be.
    let _ = File::open(entry).and_then(|file| file.set_modified(SystemTime::now()));
}

/// Without a tally there is nothing to add to, and the cache will be measured.
pub fn note_growth(root: &Path, bytes: u64) {
    if bytes > 0 && root.join(TALLY).exists() {
        // At worst, the cache is measured later than it should be.
        let _ = files::append(&root.join(TALLY), format!("{bytes}\n").as_bytes());
    }
}

pub fn may_exceed(root: &Path, limit: u64) -> bool {
    let Ok(tally) = fs::read_to_string(root.join(TALLY)) else { return true };
    let total = tally.lines().flat_map(str::parse).fold(0, u64::saturating_add);
    total > limit || tally.lines().count() > MAX_TALLY_LINES
}

pub fn entries(root: &Path) -> Vec<CacheEntry> {
    let of_part = |part| {
        fs::read_dir(root.join(part)).into_iter().flatten().flatten().filter_map(move |entry| {
            let (path, last_use) = (entry.path(), entry.metadata().ok()?.modified().ok()?);
            Some(CacheEntry { part, bytes: bytes_on_disk(&path), path, last_use })
        })
    };
    PARTS.into_iter().flat_map(of_part).collect()
}

/// No other grader may be using the cache. Returns the bytes that were freed.
pub fn evict(root: &Path, limit: u64) -> io::Result<u64> {
    let mut entries = entries(root);
    entries.sort_by_key(|entry| entry.last_use);
    let before: u64 = entries.iter().map(|entry| entry.bytes).sum();
    // With some room to spare, the next command need not measure it again.
    let (goal, mut left) = (if before > limit { limit - limit / 8 } else { limit }, before);
    // A build must never be found with some of its files gone.
    let removed = tempfile::TempDir::new_in(root.join("drafts"))?;
    for (number, entry) in entries.iter().enumerate() {
        if left > goal || goal == 0 {
            fs::rename(&entry.path, removed.path().join(number.to_string()))?;
            left -= entry.bytes;
        }
    }
    removed.close()?;
    fs::write(root.join(TALLY), format!("{left}\n"))?;
    Ok(before - left)
}
