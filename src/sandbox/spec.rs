//! What to run, its limits, and how the run ended.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::captured::StreamExcerpt;
use crate::model::{Refusal, SandboxLevel};
use crate::util::text;

/// Where a program finds its own files at the `full` level.
pub(super) const PROGRAM_MOUNT: &str = "/program";

/// A command to run. Paths are `OsString`s because serde refuses a `PathBuf` that is not UTF-8.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    pub executable: OsString,
    /// Includes `argv[0]`.
    pub arguments: Vec<OsString>,
    /// Without a policy, the command keeps the grader's working folder and environment.
    pub policy: Option<RunPolicy>,
    /// Extra environment variables, which override all others.
    pub variables: Vec<(OsString, OsString)>,
    /// A working folder to use instead of the scratch folder, from `Runner::fresh_folder`.
    pub folder: Option<OsString>,
}

impl Launch {
    /// The first argument must be the executable's full path.
    pub fn new(arguments: Vec<OsString>, policy: Option<RunPolicy>) -> Self {
        let executable = arguments.first().cloned().unwrap_or_default();
        Self { executable, arguments, policy, ..Self::default() }
    }

    /// Sets the working folder, and raises the disk limit by `more_bytes`.
    pub fn start_in(&mut self, folder: &Path, more_bytes: u64) {
        self.folder = Some(folder.into());
        if let Some(policy) = &mut self.policy {
            policy.scratch_bytes += more_bytes;
        }
    }
}

/// What a program may use: a fixed environment, a scratch folder and some readable paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunPolicy {
    /// The folder with the program's own files.
    pub program: Option<OsString>,
    /// A build starts in the program's folder and may write there.
    pub is_build: bool,
    pub environment: Vec<(OsString, OsString)>,
    /// Readable in addition to the system's folders.
    pub readable: Vec<OsString>,
    /// Unreadable even inside a readable folder. The longer path wins, and `readable` wins a tie.
    pub hidden: Vec<OsString>,
    pub scratch_bytes: u64,
    /// The limit on processes and threads together.
    pub tasks: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    /// If set, standard error counts towards `output_bytes`.
    pub counts_stderr: bool,
    /// If set, time spent waiting for a CPU core does not count towards `wall`.
    pub excludes_cpu_wait: bool,
}

impl Limits {
    pub fn new(cpu: Duration, memory_bytes: u64, output_bytes: u64) -> Self {
        let wall = cpu * 3 + Duration::from_secs(1);
        Self {
            cpu,
            wall,
            memory_bytes,
            output_bytes,
            counts_stderr: false,
            excludes_cpu_wait: false,
        }
    }

    /// The CPU time at which a program is killed. The 25% margin tells slow from endless.
    pub fn cpu_at_kill(&self) -> Duration {
        self.cpu + self.cpu / 4
    }

    /// Debug output is allowed, so a small output limit does not apply to standard error.
    pub fn stderr_bytes(&self) -> u64 {
        self.output_bytes.max(64 << 20)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Termination {
    Exit(i32),
    Signal(i32),
}

impl Termination {
    /// Whether the signal probably came from outside, such as the OOM killer or a job scheduler.
    pub fn is_external_kill(self) -> bool {
        matches!(self, Self::Signal(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP))
    }
}

/// Why the sandbox ended a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    /// The wall time ran out, but the program spent much of it waiting for a core or the grader.
    Starved,
    Memory,
    Output,
    Stderr,
    Tasks,
    Scratch,
    Cancelled,
}

/// How a run ended. The measurements cover the whole process tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Execution {
    pub termination: Termination,
    pub stop: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_bytes: u64,
    /// What the helper saw the sandbox refuse.
    pub refused: BTreeSet<Refusal>,
    /// An upper bound on the processes and threads that it started. Known only after a crash.
    pub most_tasks_started: Option<u32>,
    #[serde(skip)]
    pub stderr: StreamExcerpt,
}

/// For the debug log.
impl std::fmt::Display for Execution {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (cpu, memory) = (text::duration(self.cpu), text::size(self.memory_bytes));
        write!(out, "{:?}, CPU {cpu}, memory {memory}", self.termination)?;
        self.stop.map_or(Ok(()), |stop| write!(out, ", stopped for {stop:?}"))
    }
}

/// The path of [`RunPolicy::program`] inside the sandbox.
pub fn program_folder(level: SandboxLevel, on_host: &Path) -> PathBuf {
    if level == SandboxLevel::Full { PROGRAM_MOUNT.into() } else { on_host.into() }
}
