//! Tells whether a file has changed, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Stamp {
    size: u64,
    modified: (i64, i64),
    /// The ctime and the inode, which unlike the mtime cannot be set back or copied.
    changed: (i64, i64),
    inode: u64,
    mode: u32,
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self {
            size: file.len(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
            inode: file.ino(),
            mode: file.mode(),
        }
    }

    /// Clears the ctime and the inode, so that the stamp is the same on machines with the same
    /// packages.
    pub fn portable(self) -> Self {
        Self { changed: (0, 0), inode: 0, ..self }
    }
}
