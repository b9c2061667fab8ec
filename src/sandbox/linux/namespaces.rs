//! Makes the server the first process of its own namespaces, once per worker.

use std::fs::{self, File};
use std::io::{self, Read, Write};

use anyhow::{Context, Result, ensure};
use libc::{CLONE_NEWIPC, CLONE_NEWNET, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWUSER, CLONE_NEWUTS};
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{Pid, Signal, WaitOptions, getegid, geteuid, getpid, kill_process, waitpid};

use super::identity;

const NAMESPACES: i32 =
    CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS;

/// Older kernels count a user's processes across all namespaces, so a cap would hit the wrong ones.
const OLDEST_KERNEL: (u32, u32) = (5, 14);

/// Like `fork`, with the child in the given new namespaces. Returns `None` in the child.
pub fn fork(namespaces: i32) -> io::Result<Option<Pid>> {
    // SAFETY: without CLONE_VM or a stack, clone copies the process as fork does. The helper has
    // one thread, so the copy is whole.
    match unsafe { libc::syscall(libc::SYS_clone, namespaces | libc::SIGCHLD, 0, 0, 0, 0) } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid as i32)),
    }
}

pub fn fork_into_namespaces() -> Result<Option<Pid>> {
    ensure!(kernel_version() >= OLDEST_KERNEL, "it needs Linux 5.14 or later");
    let (mut mapped, mut notify) = io::pipe()?;
    let Some(server) = fork(NAMESPACES).context("user namespaces are not allowed here")? else {
        drop(notify);
        if mapped.read_exact(&mut [0]).is_err() {
            std::process::exit(1);
        }
        return Ok(None);
    };
    if let Err(error) = map_users(server).and_then(|()| notify.write_all(&[0])) {
        kill_process(server, Signal::KILL)?;
        waitpid(Some(server), WaitOptions::empty())?;
        return Err(error).context("user namespaces are restricted here");
    }
    Ok(Some(server))
}

fn kernel_version() -> (u32, u32) {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers = release.split(|c: char| !c.is_ascii_digit()).map(|n| n.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

/// Maps each id to itself. Root maps all ids, so that it can run programs as another user.
fn map_users(server: Pid) -> io::Result<()> {
    let write = |file, text: &str| fs::write(format!("/proc/{server}/{file}"), text);
    if identity::can_change_user() {
        for file in ["uid_map", "gid_map"] {
            let ranges = identity::mapped_ids(file).into_iter();
            let lines = ranges.map(|ids| format!("{0} {0} {1}\n", ids.start, ids.end - ids.start));
            write(file, &lines.collect::<String>())?;
        }
        return Ok(());
    }
    write("setgroups", "deny")?;
    write("uid_map", &format!("{0} {0} 1", geteuid().as_raw()))?;
    write("gid_map", &format!("{0} {0} 1", getegid().as_raw()))
}

/// The namespaces, from the server's side.
pub struct Namespaces {
    /// Absent on kernels built without checkpoint and restore.
    last_pid: Option<File>,
}

impl Namespaces {
    pub fn set_up() -> Result<Self> {
        // These mounts, and the later kill(-1), would harm the host outside the namespaces.
        ensure!(getpid().is_init(), "the helper is not in its own namespaces");
        mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
            .context("user namespaces may not mount here")?;
        let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
        mount("proc", "/proc", "proc", flags, c"hidepid=2")
            .context("a private /proc cannot be mounted here")?;
        rustix::system::sethostname(b"grader")?;
        let last_pid = File::options().write(true).open("/proc/sys/kernel/ns_last_pid").ok();
        Ok(Self { last_pid })
    }

    /// Resets the pid counter, through which one case could pass information to the next.
    pub fn restart_pids(&self) {
        if let Some(last_pid) = &self.last_pid {
            // If this fails, pids just keep counting up.
            let _ = rustix::io::pwrite(last_pid, b"1", 0);
        }
    }
}
