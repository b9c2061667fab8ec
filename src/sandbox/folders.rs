//! Folders that an untrusted program writes in: making, measuring and removing them.

use std::ffi::CString;
use std::fs::{self, Permissions};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Dir, Mode, OFlags, chmodat, openat, unlinkat};
use walkdir::WalkDir;

use crate::util::files::Stamp;

/// The least that a file counts as, so that a flood of empty files reaches the cap too.
const BYTES_PER_ENTRY: u64 = 4096;

/// A program's writable folder. If the program leaves it untouched, the next case reuses it.
pub struct Scratch {
    pub path: PathBuf,
    initial_stamp: Stamp,
}

impl Scratch {
    pub fn on_disk(path: PathBuf) -> io::Result<Self> {
        create_empty(&path)?;
        Self::adopt(path)
    }

    /// Wraps an existing folder, and records its state for [`Self::is_untouched`].
    pub fn adopt(path: PathBuf) -> io::Result<Self> {
        Ok(Self { initial_stamp: Stamp::of(&fs::metadata(&path)?), path })
    }

    pub fn is_untouched(&self) -> bool {
        // Timestamps can be too coarse to show a quick write, so look inside as well.
        fs::metadata(&self.path).is_ok_and(|metadata| Stamp::of(&metadata) == self.initial_stamp)
            && fs::read_dir(&self.path).is_ok_and(|mut entries| entries.next().is_none())
    }
}

/// Replaces whatever is at `path` with an empty folder.
pub fn create_empty(path: &Path) -> io::Result<()> {
    remove_tree(path)?;
    fs::create_dir(path)?;
    // The program may run as another user. The parent folder's mode keeps everyone else out.
    fs::set_permissions(path, Permissions::from_mode(0o777))
}

/// The disk space used below a folder, counted until it passes `cap`. A part that the program made
/// unreadable could hide any amount, so it counts as too much.
pub fn bytes_below(folder: &Path, cap: u64) -> u64 {
    let mut total = 0;
    for entry in WalkDir::new(folder).min_depth(1) {
        let metadata = entry.map_err(io::Error::from).and_then(|e| fs::symlink_metadata(e.path()));
        match metadata {
            Ok(metadata) => total += (metadata.blocks() * 512).max(BYTES_PER_ENTRY),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(_) => return cap + 1,
        }
        if total > cap {
            break;
        }
    }
    total
}

/// Like `remove_dir_all`, but copes with any depth and with folders that deny their owner access.
/// Nothing may be writing in the tree.
pub fn remove_tree(root: &Path) -> io::Result<()> {
    let mut folder = match enter(CWD, root) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        other => other?,
    };
    // The subfolders left to remove at each depth. The last in each list is the one being emptied.
    let mut levels = vec![remove_files(&folder)?];
    while let Some(remaining) = levels.last() {
        if let Some(name) = remaining.last() {
            folder = enter(&folder, name)?;
            levels.push(remove_files(&folder)?);
            continue;
        }
        levels.pop();
        if let Some(emptied) = levels.last_mut().and_then(Vec::pop) {
            folder = openat(&folder, "..", OPEN_FOLDER, Mode::empty())?;
            unlinkat(&folder, &emptied, AtFlags::REMOVEDIR)?;
        }
    }
    fs::remove_dir(root)
}

const OPEN_FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

fn enter(parent: impl AsFd, name: impl rustix::path::Arg + Copy) -> io::Result<OwnedFd> {
    let folder = match openat(&parent, name, OPEN_FOLDER, Mode::empty()) {
        Err(rustix::io::Errno::ACCESS) => {
            chmodat(&parent, name, Mode::RWXU, AtFlags::empty())?;
            openat(&parent, name, OPEN_FOLDER, Mode::empty())?
        }
        other => other?,
    };
    // This fails only for root on another user's folder, and root needs no permission.
    let _ = rustix::fs::fchmod(&folder, Mode::RWXU);
    Ok(folder)
}

/// Unlinks a folder's files. Returns the names that remain, which are its subfolders.
fn remove_files(folder: &OwnedFd) -> io::Result<Vec<CString>> {
    let entries = Dir::read_from(folder)?.map(|entry| Ok(entry?.file_name().to_owned()));
    let mut names = entries.collect::<io::Result<Vec<CString>>>()?;
    names.retain(|name| !matches!(name.as_bytes(), b"." | b".."));
    names.retain(|name| unlinkat(folder, name, AtFlags::empty()).is_err());
    Ok(names)
}
