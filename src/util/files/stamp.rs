//! Tells whether a file has changed, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Stamp {
    size: u64,
    modified: (i64, i64),
    /// Unlike the time of modification, these cannot be set back or copied.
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

    /// Without what differs between two machines that installed the same package.
    pub fn portable(self) -> Self {
        Self { changed: (0, 0), inode: 0, ..self }
    }
}
