//! The three levels on Linux.

mod host;
mod identity;
mod landlock;
mod namespaces;
mod paths;
mod root;
mod seccomp;
mod spawn;
mod tree;

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rustix::fs::{MemfdFlags, Mode, SealFlags, fchmod, fcntl_add_seals, memfd_create};
use rustix::net::{RecvFlags, SendFlags};
use rustix::process::{Pid, geteuid, getpid, set_child_subreaper};

pub use self::host::Host;
pub use self::landlock::landlock_version;
use super::helper::Tally;
use crate::model::SandboxLevel;

pub const SEND_FLAGS: SendFlags = SendFlags::NOSIGNAL;
pub const RECEIVE_FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;
pub const WAIT_FLAGS: i32 = libc::WNOHANG | libc::__WALL;
pub const MAXRSS_UNIT: u64 = 1024;

const LARGEST_COPIED_INPUT: u64 = 1 << 20;
const WIDE_PIPE_BYTES: usize = 256 << 10;

/// This name still works after the file is replaced by a rebuild or an upgrade.
pub fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Returns what the program gets as its standard input.
///
/// A confined program must be able to seek, map and reopen its input, but never change the case's
/// file. A sealed copy in memory is the cheapest way to that. For a large file it is cheaper for
/// the helper to let the program read that one file.
pub fn prepare_streams(
    level: SandboxLevel,
    mut input: File,
    pipes: &[BorrowedFd<'_>],
) -> io::Result<File> {
    if level == SandboxLevel::Off {
        return Ok(input);
    }
    if geteuid().is_root() {
        // Root's programs run as another user, who must be able to open /dev/stdout.
        pipes.iter().try_for_each(|pipe| fchmod(pipe, Mode::from_raw_mode(0o622)))?;
    }
    let metadata = input.metadata()?;
    if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) {
        fchmod(&input, Mode::from_raw_mode(0o444))?;
        return Ok(input);
    }
    if metadata.len() > LARGEST_COPIED_INPUT {
        return Ok(input);
    }
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let mut copy = File::from(memfd_create("input", flags)?);
    io::copy(&mut input, &mut copy)?;
    copy.rewind()?;
    // Before Linux 6.7, WRITE in place of FUTURE_WRITE would forbid read-only shared mappings.
    let seals = SealFlags::FUTURE_WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
    fcntl_add_seals(&copy, seals)?;
    Ok(copy)
}

/// A wider pipe means fewer switches between a talkative program and its reader.
pub fn widen_pipe(pipe: BorrowedFd<'_>) {
    // A narrow pipe is only slower.
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, WIDE_PIPE_BYTES);
}

/// Whatever the grader's own parent left open would otherwise reach every program.
pub fn close_inherited_files() {
    // SAFETY: this runs first in the helper, so nothing owns a descriptor above 2.
    let closed = unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) } == 0;
    if !closed {
        let open: Vec<i32> = tree::numbered_entries("/proc/self/fd").collect();
        for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
            // SAFETY: as above. The listing's own descriptor is closed already, and fails.
            unsafe { libc::close(descriptor) };
        }
    }
}

/// Returns the server's id in the keeper, and `None` in the server.
pub fn fork_server(level: SandboxLevel) -> Result<Option<Pid>> {
    rustix::thread::set_name(c"grader-helper")?;
    set_child_subreaper(Some(getpid())).context("cannot adopt orphaned processes")?;
    match level {
        SandboxLevel::Full => namespaces::fork_inside(),
        SandboxLevel::Basic | SandboxLevel::Off => namespaces::fork(0).context("cannot fork"),
    }
}

/// Ends the programs of a server that was killed. They are the keeper's descendants now.
pub fn end_orphans() {
    let mut tally = Tally::default();
    if tally.reap(None) {
        tree::Tree::default().end(None, &mut tally);
    }
}
