//! Reads a 7z.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind};
use std::path::Path;

use rustix::fs::FileType;
use sevenz_rust2::{ArchiveReader, Error, Password};

use super::entry::{EntryContent, MAX_DECODER_KIB, MAX_STREAM_BYTES, Visitor, stream_too_large};

pub fn visit(path: &Path, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let (file, memory) = (BufReader::new(File::open(path)?), MAX_DECODER_KIB as usize);
    let mut archive =
        ArchiveReader::new_with_memory_limit(file, Password::empty(), memory).map_err(explain)?;
    // More threads would each hold a block in memory.
    archive.set_thread_count(1);
    let sizes = archive.archive().files.iter().map(|entry| entry.size);
    if sizes.fold(0, u64::saturating_add) > MAX_STREAM_BYTES {
        return Err(stream_too_large());
    }
    let visited = archive.for_each_entries(|entry, content| {
        let name = entry.name.replace('\\', "/");
        // On Unix, 7-Zip keeps a file's mode in the upper half of its attributes.
        let is_link = FileType::from_raw_mode((entry.windows_attributes >> 16) as _).is_symlink();
        match (entry.is_directory, is_link) {
            (true, _) => visitor(&format!("{name}/"), EntryContent::Folder)?,
            (_, true) => visitor(&name, EntryContent::link(content))?,
            _ => visitor(&name, EntryContent::File(content))?,
        }
        Ok(true)
    });
    visited.map_err(explain)
}

fn explain(error: Error) -> io::Error {
    match error {
        Error::Io(error, _) => error,
        Error::PasswordRequired | Error::UnsupportedCompressionMethod(_) => io::Error::new(
            ErrorKind::Unsupported,
            "it is a 7z archive with a password, or with another method than LZMA; unpack it by hand",
        ),
        other => io::Error::other(other),
    }
}
