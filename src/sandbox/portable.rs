//! The `off` level on Unix systems other than Linux, using only POSIX calls.
//!
//! Without `/proc` the tree cannot be sampled: `RLIMIT_CPU` ends a loop, memory is judged after the
//! run, and a process that leaves the process group is not followed.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{RecvFlags, SendFlags};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::command::{ResolvedCommand, ResourceLimits};
use super::folders::Scratch;
use super::posix;
use super::spec::{Launch, Limits, RunPolicy};
use super::usage::{ReapedUsage, Sample};
use crate::model::{Refusal, SandboxLevel};

pub const SEND_FLAGS: SendFlags = SendFlags::empty();
pub const RECEIVE_FLAGS: RecvFlags = RecvFlags::empty();

pub const CAN_TYPE: bool = false;

const EXIT_CHECK_INTERVAL: Duration = Duration::from_millis(1);

pub fn landlock_version() -> Option<i32> {
    None
}

pub fn most_tasks_started(_: Pid) -> Option<u32> {
    None
}

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn prepare_streams(_: SandboxLevel, input: File, _: &[BorrowedFd]) -> io::Result<File> {
    Ok(input)
}

/// POSIX has no way to size a pipe.
pub fn widen_pipe(_: BorrowedFd) {}

/// An unconfined program gains nothing from an inherited descriptor.
pub fn close_inherited_files() {}

/// POSIX does not reparent orphans to the reaper, so only `RLIMIT_CPU` stops them.
pub fn kill_orphans() {}

/// Returns the server's id in the reaper, and `None` in the server.
pub fn fork_server(level: SandboxLevel) -> Result<Option<Pid>> {
    ensure!(level == SandboxLevel::Off, "it needs Linux");
    // SAFETY: the helper has one thread, so the child is a whole copy and may do anything.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()).context("cannot fork"),
        pid => Ok(Pid::from_raw(pid)),
    }
}

/// POSIX has no way to see whether a program waits for input.
pub struct InputWatcher;

impl InputWatcher {
    pub fn new(_: u32, _: &File) -> io::Result<Self> {
        Err(io::Error::other("`typing` needs Linux"))
    }

    pub fn is_waiting(&mut self) -> io::Result<bool> {
        Ok(false)
    }
}

pub struct Executor {
    scratch: Scratch,
    loaded: Option<ResolvedCommand>,
}

impl Executor {
    pub fn new(_: SandboxLevel, home: &Path) -> Result<Self> {
        Ok(Self { scratch: Scratch::on_disk(home.join("scratch"))?, loaded: None })
    }

    pub fn load(&mut self, launch: Launch) -> Result<()> {
        let scratch = launch.folder.as_ref().map_or(&*self.scratch.path, Path::new).to_owned();
        self.loaded = Some(ResolvedCommand::new(launch, SandboxLevel::Off, &scratch));
        Ok(())
    }

    pub fn policy(&self) -> Option<&RunPolicy> {
        self.loaded.as_ref()?.launch.policy.as_ref()
    }

    pub fn spawn(&mut self, limits: &Limits, streams: [OwnedFd; 3]) -> Result<(Pid, Instant)> {
        let resolved = self.loaded.as_ref().context("no program is loaded")?;
        if !self.scratch.is_untouched() {
            self.scratch = Scratch::on_disk(self.scratch.path.clone())?;
        }
        streams.iter().try_for_each(|stream| fcntl_setfd(stream, FdFlags::CLOEXEC))?;
        let [stdin, stdout, stderr] = streams;
        let launch = &resolved.launch;
        let (name, arguments) = launch.arguments.split_first().context("the command is empty")?;
        let mut command = Command::new(&launch.executable);
        command.arg0(name).args(arguments).env_clear().envs(resolved.environment.iter().cloned());
        command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
        if let Some(folder) = &resolved.folder {
            command.current_dir(folder);
        }
        let resources = ResourceLimits::new(launch, limits);
        // SAFETY: the closure only calls setrlimit, which is safe between fork and exec.
        unsafe { command.pre_exec(move || Ok(resources.apply()?)) };
        let started = Instant::now();
        let child = command.spawn().map_err(|error| resolved.start_failure(error))?;
        Ok((Pid::from_child(&child), started))
    }

    /// Sleeps briefly. Returns whether the runner has sent a message or closed the socket.
    pub fn wait(&self, channel: BorrowedFd, timeout: Duration) -> bool {
        posix::poll([channel], timeout.min(EXIT_CHECK_INTERVAL)).is_ok_and(|[is_ready]| is_ready)
    }

    pub fn sample(&mut self, _: u64) -> Sample {
        Sample::default()
    }

    pub fn uncapped_scratch(&self) -> Option<&Path> {
        Some(self.loaded.as_ref()?.launch.folder.as_ref().map_or(&*self.scratch.path, Path::new))
    }

    pub fn unlinked_bytes(&self) -> u64 {
        0
    }

    pub fn lacks_supervisor(&self) -> bool {
        false
    }

    pub fn end_case(&self) -> BTreeSet<Refusal> {
        BTreeSet::new()
    }

    pub fn is_scratch_full(&self) -> bool {
        false
    }

    pub fn kill_tree(&mut self, main: Pid, is_main_alive: bool, reaped: &mut ReapedUsage) {
        // Either may be gone already.
        let _ = kill_process_group(main, Signal::KILL);
        if is_main_alive {
            let _ = kill_process(main, Signal::KILL);
        }
        while reaped.reap(Some(main)) {
            std::thread::sleep(EXIT_CHECK_INTERVAL);
        }
    }
}
