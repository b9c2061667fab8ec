//! Unix sockets between a program's own processes.

use std::ffi::OsStr;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::caller::{Answer, Caller};
use crate::model::Refusal;

/// The C library tries this cache before it looks a user up, and does well without it.
const NAME_CACHE: &str = "/var/run/nscd/socket";
const MAX_CLEARING_TRIES: u32 = 1000;

/// Connects to a socket in the program's own folders or, in a private network namespace, to an
/// abstract name. A read-only mount would not keep it from a socket in an exposed folder.
///
/// The supervisor connects a new socket and puts it in place of the caller's. It never uses the
/// caller's own, on which the program could make it block.
pub fn connect(
    caller: &Caller,
    own_folders: &[PathBuf],
    has_namespaces: bool,
) -> io::Result<Answer> {
    let (descriptor, length) = (caller.call.int(0), caller.call.int(2) as usize);
    let mut address = [0; size_of::<libc::sockaddr_un>()];
    let address = address.get_mut(..length).ok_or(Errno::INVAL)?;
    caller.read(1, address)?;
    let refused = Answer::not_permitted(Refusal::Network);
    let family = (libc::AF_UNIX as libc::sa_family_t).to_ne_bytes();
    let file;
    let address = match address.strip_prefix(&family) {
        Some([0, name @ ..]) if has_namespaces => SocketAddrUnix::new_abstract_name(name)?,
        Some(name @ [1..=u8::MAX, ..]) => {
            let name = &name[..memchr::memchr(0, name).unwrap_or(name.len())];
            let path = Path::new(OsStr::from_bytes(name));
            if path == NAME_CACHE {
                return Err(Errno::NOENT.into());
            }
            // The folder decides, so that a program may wait for its own socket to appear.
            let folder = caller.find(libc::AT_FDCWD, &path.with_file_name("."), true);
            let folder = folder.and_then(|folder| folder.location()).unwrap_or_default();
            if !own_folders.iter().any(|own| folder.starts_with(own)) {
                return Ok(refused);
            }
            file = caller.find(libc::AT_FDCWD, path, true)?;
            if !file.is_inside(own_folders) {
                return Ok(refused);
            }
            SocketAddrUnix::new(file.path())?
        }
        _ => return Ok(refused),
    };
    let (flags, _) = caller.flags_and_offset(descriptor)?;
    let is_blocking = flags & libc::O_NONBLOCK == 0;
    let options = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
    let socket = rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, options, None)?;
    match rustix::net::connect(&socket, &address) {
        Err(Errno::AGAIN) if is_blocking => return Ok(Answer::Wait),
        connected => connected?,
    }
    rustix::io::ioctl_fionbio(&socket, !is_blocking)?;
    caller.listener.give(caller.call, socket.as_fd(), Some(descriptor), flags)?;
    Ok(Answer::Done(0))
}

/// Waits until the network namespace has no sockets, and returns whether that happened.
///
/// A socket that was sent through itself outlives its process, and a later case could read its name.
/// The kernel collects such sockets when any other is closed.
pub fn clear_namespace() -> bool {
    (0..MAX_CLEARING_TRIES).any(|_| {
        let table = fs::read("/proc/self/net/unix").unwrap_or_default();
        let is_clear = memchr::memchr_iter(b'\n', &table).count() <= 1;
        if !is_clear {
            drop(UnixStream::pair());
            std::thread::sleep(Duration::from_millis(1));
        }
        is_clear
    })
}
