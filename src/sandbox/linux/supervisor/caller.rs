//! Reads the memory, descriptors and paths of the thread that made a call.
//!
//! The program can change any of these at any moment. So each is copied or opened once, and the
//! supervisor checks and uses only that copy.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, ResolveFlags, open, openat2};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::listener::{Call, SeccompListener};
use crate::model::Refusal;

/// Names a file without opening it for reading or writing.
const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

/// What becomes of a call, unless it fails with an ordinary error.
pub enum Answer {
    /// The kernel runs it.
    Run,
    /// The supervisor has done it, with this result.
    Done(i32),
    /// It would block, so it is tried again later.
    Wait,
    /// It fails with this error number, and the refusal is recorded.
    Refused(Refusal, i32),
}

impl Answer {
    pub fn not_permitted(refusal: Refusal) -> Self {
        Self::Refused(refusal, libc::EPERM)
    }
}

pub struct Caller<'a> {
    pub call: &'a Call,
    pub listener: &'a SeccompListener,
}

impl Caller<'_> {
    fn entry(&self, name: impl std::fmt::Display) -> PathBuf {
        format!("/proc/{}/{name}", self.call.thread).into()
    }

    pub fn memory(&self, for_writing: bool) -> io::Result<File> {
        let memory = File::options().read(true).write(for_writing).open(self.entry("mem"))?;
        if self.listener.is_pending(self.call) { Ok(memory) } else { Err(Errno::SRCH.into()) }
    }

    /// Fills `bytes` from the address in the argument at `position`.
    pub fn read(&self, position: usize, bytes: &mut [u8]) -> io::Result<()> {
        let read = self.memory(false)?.read_exact_at(bytes, self.call.arguments[position]);
        read.map_err(|_| Errno::FAULT.into())
    }

    /// The path that the argument at `position` points to.
    pub fn path(&self, position: usize) -> io::Result<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let read = self.memory(false)?.read_at(&mut bytes, self.call.arguments[position]);
        let count = read.map_err(|_| Errno::FAULT)?;
        let end = memchr::memchr(0, &bytes[..count]).ok_or(Errno::NAMETOOLONG)?;
        Ok(OsStr::from_bytes(&bytes[..end]).into())
    }

    pub fn process(&self) -> io::Result<i32> {
        let status = fs::read(self.entry("status"))?;
        Ok(field(&status, "Tgid:", 10)? as i32)
    }

    /// The file behind a descriptor.
    pub fn file(&self, descriptor: i32) -> io::Result<Handle> {
        match open(self.descriptor_entry(descriptor), HANDLE, Mode::empty()) {
            Err(Errno::NOENT) => Err(Errno::BADF.into()),
            opened => Ok(Handle(opened?)),
        }
    }

    fn descriptor_entry(&self, descriptor: i32) -> PathBuf {
        match descriptor {
            libc::AT_FDCWD => self.entry("cwd"),
            _ => self.entry(format_args!("fd/{descriptor}")),
        }
    }

    /// A descriptor's `O_` flags, and its offset in the file.
    pub fn flags_and_offset(&self, descriptor: i32) -> io::Result<(i32, i64)> {
        let info = fs::read(self.entry(format_args!("fdinfo/{descriptor}")));
        let info = info.map_err(|_| Errno::BADF)?;
        Ok((field(&info, "flags:", 8)? as i32, field(&info, "pos:", 10)?))
    }

    /// A descriptor that shares the caller's open file, as one from `dup` would.
    pub fn duplicate(&self, descriptor: i32) -> io::Result<Handle> {
        let process = Pid::from_raw(self.process()?).ok_or(Errno::SRCH)?;
        let process = pidfd_open(process, PidfdFlags::empty())?;
        Ok(Handle(pidfd_getfd(process, descriptor, PidfdGetfdFlags::empty())?))
    }

    /// Finds a path as the caller would, from the descriptor `folder` or from `AT_FDCWD`.
    pub fn find(&self, folder: i32, path: &Path, follows_link: bool) -> io::Result<Handle> {
        // The C library reaches an open file this way, and here `self` would be the supervisor.
        let in_proc = path.strip_prefix("/proc/self/fd").ok().and_then(Path::to_str);
        if let Some(descriptor) = in_proc.and_then(|name| name.parse().ok()) {
            return self.file(descriptor);
        } else if path.as_os_str().is_empty() {
            return Err(Errno::NOENT.into());
        }
        let root = self.entry("root");
        let mut from_root = path.to_owned();
        if path.is_relative() {
            let start = fs::read_link(self.descriptor_entry(folder)).map_err(|_| Errno::BADF)?;
            let start = start.strip_prefix(fs::read_link(&root)?).map_err(|_| Errno::NOTDIR)?;
            from_root = start.join(path);
        }
        let root = open(root, HANDLE, Mode::empty())?;
        let flags = if follows_link { HANDLE } else { HANDLE | OFlags::NOFOLLOW };
        let find = || openat2(&root, &from_root, flags, Mode::empty(), ResolveFlags::IN_ROOT);
        // With `..` in the path, a rename or a mount anywhere on the machine asks for another try.
        let mut tries = std::iter::repeat_with(find).take(100);
        Ok(Handle(tries.find(|found| !matches!(found, Err(Errno::AGAIN))).ok_or(Errno::AGAIN)??))
    }
}

/// The number after a label, in a file of `/proc`.
fn field(text: &[u8], label: &str, radix: u32) -> io::Result<i64> {
    let value = text.split(|&byte| byte == b'\n').find_map(|line| {
        let digits = str::from_utf8(line.strip_prefix(label.as_bytes())?).ok()?;
        i64::from_str_radix(digits.trim(), radix).ok()
    });
    value.ok_or(Errno::IO.into())
}

/// A file that the program named. It stays the same file, whatever the program renames.
pub struct Handle(pub OwnedFd);

impl Handle {
    /// A path that leads to exactly this file.
    pub fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }

    /// Where the file is, as the server sees it.
    pub fn location(&self) -> io::Result<PathBuf> {
        fs::read_link(self.path())
    }

    /// No file can be linked or moved into a program's own folders from outside. A folder itself
    /// does not count, since a later case may reuse it.
    pub fn is_inside(&self, folders: &[PathBuf]) -> bool {
        let Ok(location) = self.location() else { return false };
        folders.iter().any(|folder| location.starts_with(folder) && location != *folder)
    }
}
