//! Writes files. Everything but `append` writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::names::resolve;
use super::reading::{has_content, is_special};

/// A new file beside `path`, under a name that case discovery passes over.
pub fn temp_file_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made by hand to get an ordinary mode, not a temporary file's private one.
    tempfile::Builder::new().prefix(".grader-").make_in(folder, |name| File::create_new(name))
}

/// Copies all of `content`, and makes sure that it arrived. A network file system may tell of a
/// full quota only when the file is synced, which on a local one would just cost time.
pub fn write_and_sync(mut file: &File, mut content: impl Read) -> io::Result<()> {
    /// ext4, XFS, Btrfs, ZFS, tmpfs and overlayfs.
    const LOCAL: [u32; 6] =
        [0xEF53, 0x5846_5342, 0x9123_683E, 0x2FC1_2FC1, 0x0102_1994, 0x794C_7630];
    io::copy(&mut content, &mut file)?;
    let kind = rustix::fs::fstatfs(file).map(|system| i128::from(system.f_type) as u32);
    let is_local = kind.is_ok_and(|kind| LOCAL.contains(&kind));
    if is_local { Ok(()) } else { file.sync_data() }
}

/// A file's new content, complete on disk but not yet in its place.
pub struct PendingFile {
    file: NamedTempFile,
    path: PathBuf,
}

impl PendingFile {
    /// A link is followed, and a file that exists keeps its mode.
    pub fn new(path: &Path, content: impl Read) -> io::Result<Self> {
        let path = resolve(path);
        if is_special(&path) {
            return Err(io::Error::other("it is a device or a pipe, or a link to one; remove it"));
        }
        let file = temp_file_beside(&path)?;
        write_and_sync(file.as_file(), content)?;
        if let Ok(existing) = fs::metadata(&path) {
            file.as_file().set_permissions(existing.permissions())?;
            // Without this, a power cut could leave neither the old content nor the new.
            file.as_file().sync_data()?;
        }
        Ok(Self { file, path })
    }

    /// With the original's mode.
    pub fn copy(original: &Path, path: &Path) -> io::Result<Self> {
        let copy = Self::new(path, File::open(original)?)?;
        copy.file.as_file().set_permissions(fs::metadata(original)?.permissions())?;
        Ok(copy)
    }

    pub fn content(&self) -> io::Result<File> {
        self.file.reopen()
    }

    pub fn publish(self) -> io::Result<()> {
        self.file.persist(self.path)?;
        Ok(())
    }
}

/// Afterwards the file holds all of `content`, or is as it was.
pub fn write_atomically(path: &Path, content: impl Read) -> io::Result<()> {
    PendingFile::new(path, content)?.publish()
}

/// Like [`write_atomically`], but leaves the file alone if it has this content already.
pub fn write_if_changed(path: &Path, content: &[u8]) -> io::Result<()> {
    if has_content(path, content) { Ok(()) } else { write_atomically(path, content) }
}

/// Fails if `path` could not be written. It creates no folder, and leaves nothing behind.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let existing = path.ancestors().skip(1).find(|folder| folder.exists());
    temp_file_beside(&existing.unwrap_or(path).join("probe")).map(drop)
}

/// Adds to a file, or creates it. This is not atomic.
pub fn append(path: &Path, content: &[u8]) -> io::Result<()> {
    File::options().create(true).append(true).open(path)?.write_all(content)
}
