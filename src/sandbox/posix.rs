//! Small wrappers around POSIX calls.

use std::io;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

/// Waits until a descriptor is readable, a signal arrives or the time is up. Returns which of the
/// descriptors are readable or closed.
pub fn poll<const N: usize>(files: [BorrowedFd; N], timeout: Duration) -> io::Result<[bool; N]> {
    let mut watched = files.map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN));
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    match rustix::event::poll(&mut watched, Some(&timeout)) {
        Ok(_) | Err(Errno::INTR) => Ok(watched.map(|file| !file.revents().is_empty())),
        Err(error) => Err(error.into()),
    }
}

/// Whether the grader was started with this signal ignored, as `nohup` does with SIGHUP.
pub fn is_signal_ignored(signal: i32) -> bool {
    // SAFETY: sigaction is plain data. With no new action, the call only writes to the live local.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
