//! At the `basic` level: modes and times of a program's own files, and its temporary files.

use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW, O_ACCMODE, O_APPEND, O_EXCL, O_TMPFILE};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, UTIME_NOW};

use super::caller::{Answer, Caller, Handle};
use crate::model::Refusal;

const TEMPORARY_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// `chmod`, `fchmod` and `fchmodat`.
pub fn change_mode(caller: &Caller, own_folders: &[PathBuf]) -> io::Result<Answer> {
    let call = caller.call;
    let (file, mode) = match call.number {
        libc::SYS_fchmod => (caller.file(call.int(0))?, call.int(1)),
        libc::SYS_fchmodat => (caller.find(call.int(0), &caller.path(1)?, true)?, call.int(2)),
        _ => (caller.find(AT_FDCWD, &caller.path(0)?, true)?, call.int(1)),
    };
    let mode = Mode::from_raw_mode(mode as u32);
    change_own(&file, own_folders, |path| rustix::fs::chmod(path, mode))
}

/// `utimensat`, which the C library also uses for `utime` and its like.
pub fn change_times(caller: &Caller, own_folders: &[PathBuf]) -> io::Result<Answer> {
    let call = caller.call;
    let file = match call.arguments[1] {
        0 => caller.file(call.int(0))?,
        _ => caller.find(call.int(0), &caller.path(1)?, call.int(3) & AT_SYMLINK_NOFOLLOW == 0)?,
    };
    let mut numbers = [0, UTIME_NOW, 0, UTIME_NOW].map(i64::to_ne_bytes);
    if call.arguments[2] != 0 {
        caller.read(2, numbers.as_flattened_mut())?;
    }
    let numbers = numbers.map(i64::from_ne_bytes);
    let [last_access, last_modification] =
        [0, 2].map(|at| Timespec { tv_sec: numbers[at], tv_nsec: numbers[at + 1] });
    let times = Timestamps { last_access, last_modification };
    change_own(&file, own_folders, |path| {
        rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())
    })
}

fn change_own(
    file: &Handle,
    own_folders: &[PathBuf],
    change: impl FnOnce(&Path) -> rustix::io::Result<()>,
) -> io::Result<Answer> {
    if !file.is_inside(own_folders) {
        return Ok(Answer::not_permitted(Refusal::FileAttributes));
    }
    change(&file.path())?;
    Ok(Answer::Done(0))
}

/// An `open` with `O_TMPFILE`, or with `O_CREAT` and `O_EXCL`. C's `tmpfile` asks for an unnamed
/// file in `/tmp` whatever `TMPDIR` says, and gets one in the scratch folder. Landlock would refuse
/// a named one there too, but without telling anyone.
pub fn open_temporary(caller: &Caller, own_folders: &[PathBuf]) -> io::Result<Answer> {
    let call = caller.call;
    let first = usize::from(call.number == libc::SYS_openat);
    let (Ok(path), Some(scratch)) = (caller.path(first), own_folders.first()) else {
        return Ok(Answer::Run);
    };
    let (flags, mode) = (call.int(first + 1), Mode::from_raw_mode(call.int(first + 2) as u32));
    let is_temporary = |folder: &Path| TEMPORARY_FOLDERS.iter().any(|name| folder == *name);
    if flags & O_TMPFILE == O_TMPFILE && is_temporary(&path) {
        let kept = OFlags::from_bits_retain((flags & (O_ACCMODE | O_APPEND | O_EXCL)) as u32);
        let file = rustix::fs::open(scratch, kept | OFlags::TMPFILE | OFlags::CLOEXEC, mode)?;
        caller.listener.give(call, file.as_fd(), None, flags).map(Answer::Done)
    } else if path.parent().is_some_and(is_temporary) {
        Ok(Answer::Refused(Refusal::TemporaryFolder, libc::EACCES))
    } else {
        Ok(Answer::Run)
    }
}
