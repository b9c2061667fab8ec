//! The `off`, `basic` and `full` sandbox levels on Linux.

mod calls;
mod executor;
mod identity;
mod landlock;
mod namespaces;
mod paths;
mod root;
mod seccomp;
mod spawn;
mod supervisor;
mod tree;
mod waiting;

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rustix::fs::{MemfdFlags, Mode, SealFlags, fchmod, fcntl_add_seals, memfd_create};
use rustix::net::{RecvFlags, SendFlags};
use rustix::process::{Pid, geteuid, getpid, set_child_subreaper};

pub use self::executor::Executor;
pub use self::landlock::landlock_version;
pub use self::tree::most_tasks_started;
pub use self::waiting::InputWatcher;
use super::usage::ReapedUsage;
use crate::model::SandboxLevel;

pub const SEND_FLAGS: SendFlags = SendFlags::NOSIGNAL;
pub const RECEIVE_FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;

/// Whether programs can run at a terminal here.
pub const CAN_TYPE: bool = true;

const MAX_COPIED_INPUT: u64 = 1 << 20;
const WIDE_PIPE_BYTES: usize = 256 << 10;

/// This path still works after the executable is replaced by a rebuild or an upgrade.
pub fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Returns what the program gets as its standard input.
///
/// A confined program must be able to seek, map and reopen its input, but never change the case's
/// file. A sealed copy in memory is the cheapest way to that. For a large file it is cheaper for
/// the helper to let the program read that one file.
pub fn prepare_streams(level: SandboxLevel, input: File, pipes: &[BorrowedFd]) -> io::Result<File> {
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
    // The helper cannot offer a file that has no name, such as a text from the config.
    let has_a_name = std::os::unix::fs::MetadataExt::nlink(&metadata) > 0;
    if metadata.len() > MAX_COPIED_INPUT && has_a_name {
        return Ok(input);
    }
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let mut copy = File::from(memfd_create("input", flags)?);
    io::copy(&mut &input, &mut copy)?;
    copy.rewind()?;
    // Before Linux 6.7, WRITE in place of FUTURE_WRITE would forbid read-only shared mappings.
    let seals = SealFlags::FUTURE_WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
    fcntl_add_seals(&copy, seals)?;
    Ok(copy)
}

/// A larger pipe buffer means fewer context switches for a program with much output.
pub fn widen_pipe(pipe: BorrowedFd) {
    // Failure only costs speed.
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

/// Returns the server's id in the reaper, and `None` in the server.
pub fn fork_server(level: SandboxLevel) -> Result<Option<Pid>> {
    rustix::thread::set_name(c"grader-helper")?;
    set_child_subreaper(Some(getpid())).context("cannot adopt orphaned processes")?;
    match level {
        SandboxLevel::Full => namespaces::fork_into_namespaces(),
        SandboxLevel::Basic | SandboxLevel::Off => namespaces::fork(0).context("cannot fork"),
    }
}

/// Kills the programs of a server that died. They have been reparented to the reaper.
pub fn kill_orphans() {
    let mut reaped = ReapedUsage::default();
    if reaped.reap(None) {
        tree::ProcessTree::default().kill_all(None, &mut reaped);
    }
}
