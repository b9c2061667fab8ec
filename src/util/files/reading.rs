//! Reading files within bounds.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use anyhow::{Result, ensure};
use rustix::fs::{Mode, OFlags};

use super::names::resolve;
use crate::util::text;

/// Opening a named pipe in the usual way waits for a writer, who may never come.
fn open_without_waiting(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = rustix::fs::open(path, flags, Mode::empty())?;
    rustix::fs::fcntl_setfl(&file, OFlags::empty())?;
    Ok(file.into())
}

/// The first `most` bytes of a file.
pub fn head(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(most.min(8 << 10));
    open_without_waiting(path)?.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// All of a user's file or pipe. More than `most` bytes is `FileTooLarge`.
pub fn read_within(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let file = open_without_waiting(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > most {
        return Err(too_large(most));
    }
    // `/dev/null` is a fair way to name an empty file. Any other device may never end.
    if metadata.file_type().is_char_device() && resolve(path) != Path::new("/dev/null") {
        return Err(io::Error::other("it is a device; give a file"));
    }
    let bytes = read_limited(file, most)?;
    if bytes.is_empty() && metadata.file_type().is_fifo() {
        return Err(io::Error::other("it is a pipe that nothing writes to; give a file"));
    }
    Ok(bytes)
}

/// Like [`read_within`], for a stream.
pub fn read_limited(reader: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_large(most)) } else { Ok(bytes) }
}

fn too_large(most: u64) -> io::Error {
    let cause = format!("it is over the limit of {}; give a smaller file", text::size(most));
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

/// Whether it is a pipe, a device or a socket, or a link to one.
pub fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

pub fn has_content(path: &Path, content: &[u8]) -> bool {
    head(path, content.len() + 1).is_ok_and(|held| held == content)
}

pub fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let (mut one, mut other) =
        (BufReader::new(File::open(one)?), BufReader::new(File::open(other)?));
    loop {
        let (left, right) = (one.fill_buf()?, other.fill_buf()?);
        let shared = left.len().min(right.len());
        if shared == 0 || left[..shared] != right[..shared] {
            return Ok(left.is_empty() && right.is_empty());
        }
        one.consume(shared);
        other.consume(shared);
    }
}

pub fn digest(path: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize())
}

/// Whether anything has this name, even a link that leads nowhere.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn ensure_known_format(path: &Path, format: u64, newest: u32) -> Result<()> {
    ensure!(
        format <= newest.into(),
        "{} has format {format}, and this grader reads up to {newest}; upgrade grader",
        text::path(path)
    );
    Ok(())
}
