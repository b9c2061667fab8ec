//! The descriptor on which seccomp reports a program's system calls, and takes their answers.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use libc::{Ioctl, c_long};

use crate::sandbox::posix;

/// A system call whose thread sleeps until it is answered.
#[derive(Clone, Copy)]
pub struct Call {
    id: u64,
    pub thread: i32,
    pub number: c_long,
    pub arguments: [u64; 6],
}

impl Call {
    /// An argument that the kernel reads as a C `int`.
    pub fn int(&self, position: usize) -> i32 {
        self.arguments[position] as i32
    }
}

pub struct SeccompListener(OwnedFd);

impl SeccompListener {
    pub fn new(descriptor: OwnedFd) -> Self {
        const SYNC_WAKE_UP: usize = 1;
        let request = libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS;
        // SAFETY: this request takes a number, not a pointer. It makes the caller and the
        // supervisor take turns on one core. Before Linux 6.6 it fails, which only costs speed.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), request, SYNC_WAKE_UP) };
        Self(descriptor)
    }

    /// Waits for a call. `None` if the time ran out, or if a signal has interrupted the caller.
    pub fn receive(&self, timeout: Option<Duration>) -> Option<Call> {
        if let Some(timeout) = timeout {
            posix::poll([self.0.as_fd()], timeout).ok().filter(|[is_ready]| *is_ready)?;
        }
        // SAFETY: the structure is plain data, and the kernel requires it to be all zeroes.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request takes that structure.
        unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) }.ok()?;
        let libc::seccomp_notif { id, pid, data, .. } = notice;
        Some(Call { id, thread: pid as i32, number: data.nr.into(), arguments: data.args })
    }

    /// Whether the caller still waits, which proves that no other thread has taken over its id.
    pub fn is_pending(&self, call: &Call) -> bool {
        // SAFETY: this request takes a call's id.
        unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { call.id }) }.is_ok()
    }

    /// Lets the kernel run the call. Another thread can change the caller's memory and descriptors
    /// first, so the decision must not depend on those.
    pub fn let_run(&self, call: &Call) {
        self.send(call, Ok(0), libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32);
    }

    /// Ends the call with a value or an error number.
    pub fn answer(&self, call: &Call, result: Result<i32, i32>) {
        self.send(call, result, 0);
    }

    fn send(&self, call: &Call, result: Result<i32, i32>, flags: u32) {
        let (val, error) = (result.unwrap_or(0).into(), -result.err().unwrap_or(0));
        let mut response = libc::seccomp_notif_resp { id: call.id, val, error, flags };
        // SAFETY: this request takes that structure. It fails only if the caller no longer waits.
        let _ = unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }

    /// Gives the caller a descriptor, in place of `replaced` or as a new one. Returns its number.
    /// Of `flags`, only `O_CLOEXEC` counts.
    pub fn give(
        &self,
        call: &Call,
        file: BorrowedFd,
        replaced: Option<i32>,
        flags: i32,
    ) -> io::Result<i32> {
        let mut gift = libc::seccomp_notif_addfd {
            id: call.id,
            flags: replaced.map_or(0, |_| libc::SECCOMP_ADDFD_FLAG_SETFD as u32),
            srcfd: file.as_raw_fd() as u32,
            newfd: replaced.unwrap_or(0) as u32,
            newfd_flags: (flags & libc::O_CLOEXEC) as u32,
        };
        // SAFETY: this request takes that structure.
        unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift) }
    }

    /// # Safety
    ///
    /// `T` must be the type that the request takes.
    unsafe fn request<T>(&self, request: Ioctl, argument: &mut T) -> io::Result<i32> {
        // SAFETY: the pointer is to a live value of the right type.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), request, std::ptr::from_mut(argument)) } {
            -1 => Err(io::Error::last_os_error()),
            value => Ok(value),
        }
    }
}
