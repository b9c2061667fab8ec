//! Locks on a program's own files. A lock on any other would be seen outside the sandbox.
//!
//! The supervisor takes each lock itself. If it only checked the descriptor and let the call run,
//! another thread could put a different file behind that descriptor in between.

use std::collections::HashMap;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::{io, mem};

use libc::{F_GETLK, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_SETLKW, LOCK_NB, flock};
use rustix::fs::{Mode, OFlags, Stat};
use rustix::io::Errno;

use super::caller::{Answer, Caller, Handle};
use crate::model::Refusal;
use crate::sandbox::os::tree::numbered_entries;

/// Each takes one of the server's descriptors.
const MAX_HOLDERS: usize = 256;

/// A device and an inode.
type FileId = (u64, u64);

/// A POSIX lock belongs to the process that takes it, so the supervisor cannot take one for
/// another. It opens the file once for each process, and takes an open file description (OFD) lock
/// on that, which conflicts in the same way.
struct Holder {
    file: OwnedFd,
    /// The process's descriptor in its last call. Closing it releases the locks.
    descriptor: i32,
}

/// The POSIX locks of one case, by file and process.
#[derive(Default)]
pub struct Locks(HashMap<(FileId, i32), Holder>);

/// `flock`. Its lock belongs to the open file, which a duplicate shares.
pub fn lock_whole_file(caller: &Caller, own_folders: &[PathBuf]) -> io::Result<Answer> {
    let operation = caller.call.int(1);
    let file = caller.duplicate(caller.call.int(0)).ok();
    let Some(file) = file.filter(|file| file.is_inside(own_folders)) else {
        return Ok(Answer::not_permitted(Refusal::FileLocks));
    };
    // SAFETY: the call takes only numbers. rustix cannot pass the program's operation on as it is.
    let result = unsafe { libc::flock(file.0.as_raw_fd(), operation | LOCK_NB) };
    answer(result, operation & LOCK_NB == 0)
}

impl Locks {
    /// `fcntl`, with a command that sets or tests a lock.
    pub fn lock_range(&mut self, caller: &Caller, own_folders: &[PathBuf]) -> io::Result<Answer> {
        let (descriptor, command) = (caller.call.int(0), caller.call.int(1));
        let is_posix = !matches!(command, F_OFD_SETLK | F_OFD_SETLKW);
        let file = if is_posix { caller.file(descriptor) } else { caller.duplicate(descriptor) };
        let Some(file) = file.ok().filter(|file| file.is_inside(own_folders)) else {
            let refused = Answer::not_permitted(Refusal::FileLocks);
            return Ok(if command == F_GETLK { Answer::Run } else { refused });
        };
        let mut bytes = [0; size_of::<flock>()];
        caller.read(2, &mut bytes)?;
        // SAFETY: the structure holds only integers, so any bytes are a valid value.
        let mut range: flock = unsafe { mem::transmute(bytes) };
        if i32::from(range.l_whence) == libc::SEEK_CUR {
            range.l_start = range.l_start.saturating_add(caller.flags_and_offset(descriptor)?.1);
            range.l_whence = libc::SEEK_SET as _;
        }
        range.l_pid = 0;

        let key = (id_of(&rustix::fs::fstat(&file.0)?), caller.process()?);
        let owner = if is_posix { self.holder(key, &file, descriptor)? } else { &file.0 };
        let action = if command == F_GETLK { F_OFD_GETLK } else { F_OFD_SETLK };
        // SAFETY: both commands take a pointer to this structure. rustix locks only whole files.
        let result = unsafe { libc::fcntl(owner.as_raw_fd(), action, &raw mut range) };
        let answer = answer(result, matches!(command, F_SETLKW | F_OFD_SETLKW))?;
        if command == F_GETLK {
            write_back(caller, &range, bytes)?;
        }
        Ok(answer)
    }

    /// Also releases the locks that other processes have given up by closing the file or ending.
    fn holder(
        &mut self,
        key: (FileId, i32),
        file: &Handle,
        descriptor: i32,
    ) -> io::Result<&OwnedFd> {
        let is_new = !self.0.contains_key(&key);
        self.0.retain(|&other, holder| {
            let needs_check = if other == key {
                holder.descriptor != descriptor
            } else {
                is_new || other.0 == key.0
            };
            !needs_check || is_still_open(other, holder.descriptor)
        });
        let file = match self.0.remove(&key) {
            Some(holder) => holder.file,
            None if self.0.len() >= MAX_HOLDERS => return Err(Errno::NOLCK.into()),
            None => {
                let flags = OFlags::NONBLOCK | OFlags::CLOEXEC;
                let open = |access| rustix::fs::open(file.path(), access | flags, Mode::empty());
                open(OFlags::RDWR).or_else(|_| open(OFlags::RDONLY))?
            }
        };
        Ok(&self.0.entry(key).or_insert(Holder { file, descriptor }).file)
    }
}

fn id_of(file: &Stat) -> FileId {
    (file.st_dev, file.st_ino)
}

fn is_still_open((file, process): (FileId, i32), descriptor: i32) -> bool {
    // A process whose main thread has ended shows its descriptors only through the others.
    let mut threads = numbered_entries(&format!("/proc/{process}/task"));
    let stat = |thread| rustix::fs::stat(format!("/proc/{thread}/fd/{descriptor}")).ok();
    threads.find_map(stat).is_some_and(|open| id_of(&open) == file)
}

/// For a call that was made without blocking, and has just returned `result`.
fn answer(result: i32, may_wait: bool) -> io::Result<Answer> {
    match (result == -1).then(io::Error::last_os_error) {
        None => Ok(Answer::Done(0)),
        Some(error) if may_wait && error.kind() == io::ErrorKind::WouldBlock => Ok(Answer::Wait),
        Some(error) => Err(error),
    }
}

/// Puts the answer to `F_GETLK` in the caller's structure, whose bytes these are.
fn write_back(
    caller: &Caller,
    range: &flock,
    mut bytes: [u8; size_of::<flock>()],
) -> io::Result<()> {
    let mut put = |at, value: &[u8]| bytes[at..][..value.len()].copy_from_slice(value);
    put(mem::offset_of!(flock, l_type), &range.l_type.to_ne_bytes());
    if i32::from(range.l_type) != libc::F_UNLCK {
        put(mem::offset_of!(flock, l_whence), &range.l_whence.to_ne_bytes());
        put(mem::offset_of!(flock, l_start), &range.l_start.to_ne_bytes());
        put(mem::offset_of!(flock, l_len), &range.l_len.to_ne_bytes());
        put(mem::offset_of!(flock, l_pid), &range.l_pid.to_ne_bytes());
    }
    caller.memory(true)?.write_all_at(&bytes, caller.call.arguments[2])
}
