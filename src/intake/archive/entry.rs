//! What every kind of archive is read as, and the limits that they share.

use std::io::{self, Read};

use crate::util::text;

const MAX_ENTRIES: usize = 500_000;
/// A tar or a 7z must be decompressed whole to reach its last entry, so its size needs a limit.
pub const MAX_STREAM_BYTES: u64 = 8 << 30;
/// The memory that an xz or 7z decoder may take. Their strongest presets need a quarter of it.
pub const MAX_DECODER_KIB: u32 = 1 << 20;
pub const MAX_LINK_BYTES: u64 = 4096;

pub enum EntryContent<'a> {
    File(&'a mut dyn Read),
    Folder,
    /// A symbolic link's target, relative to the link's folder.
    Link(String),
    /// The reason, worded to follow the entry's name, such as "is a broken link".
    Unreadable(String),
}

impl EntryContent<'_> {
    /// A link whose target is stored as its content.
    pub fn link(content: impl Read) -> Self {
        match io::read_to_string(content.take(MAX_LINK_BYTES)) {
            Ok(target) => Self::Link(target),
            Err(_) => Self::Unreadable("is a broken link".to_owned()),
        }
    }
}

pub type Visitor<'a> = dyn FnMut(&str, EntryContent<'_>) -> io::Result<()> + 'a;

pub fn check_count(entries: usize) -> io::Result<()> {
    if entries > MAX_ENTRIES {
        return Err(io::Error::other(format!("it is over the limit of {MAX_ENTRIES} entries")));
    }
    Ok(())
}

pub fn stream_too_large() -> io::Error {
    io::Error::other(format!("it is over the limit of {}", text::size(MAX_STREAM_BYTES)))
}
