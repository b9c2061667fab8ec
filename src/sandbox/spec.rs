//! What to run, under which limits, and what came of it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::streams::Captured;
use crate::model::SandboxLevel;

/// Where a program finds its own files at the `full` level.
pub(super) const PROGRAM_MOUNT: &str = "/program";

/// A command and its surroundings. Paths are `OsString`s because serde refuses a `PathBuf` that
/// is not UTF-8.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    pub executable: OsString,
    /// Starts with the name that the program is called by.
    pub arguments: Vec<OsString>,
    /// Without a view, the command keeps the grader's folder and environment.
    pub view: Option<RunPolicy>,
    /// Set on top of the environment that it would have.
    pub variables: Vec<(OsString, OsString)>,
    /// A folder of the runner's to start in, which takes the scratch folder's place.
    pub folder: Option<OsString>,
}

impl Launch {
    /// The first argument must be the executable's full path.
    pub fn new(arguments: Vec<OsString>, view: Option<RunPolicy>) -> Self {
        Self {
            executable: arguments.first().cloned().unwrap_or_default(),
            arguments,
            view,
            ..Self::default()
        }
    }

    /// `more_bytes` are added to the cap on its files.
    pub fn start_in(&mut self, folder: &Path, more_bytes: u64) {
        self.folder = Some(folder.into());
        if let Some(view) = &mut self.view {
            view.scratch_bytes += more_bytes;
        }
    }
}

/// All that a program is given: a fixed environment, a scratch folder and some things to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunPolicy {
    /// The folder with the program's own files.
    pub program: Option<OsString>,
    /// A build starts in the program's folder and may write there.
    pub is_build: bool,
    pub environment: Vec<(OsString, OsString)>,
    /// Readable on top of the system's folders.
    pub readable: Vec<OsString>,
    /// Unreadable even inside a readable folder. The longer path wins, and `readable` wins a tie.
    pub hidden: Vec<OsString>,
    pub scratch_bytes: u64,
    /// Processes and threads together.
    pub tasks: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    /// Stops the wall clock while the program waits for a core.
    pub patient: bool,
}

impl Limits {
    pub fn new(cpu: Duration, memory_bytes: u64, output_bytes: u64) -> Self {
        let wall = cpu * 3 + Duration::from_secs(1);
        Self { cpu, wall, memory_bytes, output_bytes, patient: false }
    }

    /// The margin tells a program that is a little slow from one that never ends.
    pub fn cpu_at_kill(&self) -> Duration {
        self.cpu + self.cpu / 4
    }

    /// Debug text is no fault, so a tight output limit does not apply to it.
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
    /// By a signal that more likely came from outside: from a kernel that is short of memory, or
    /// from a scheduler that is ending every process of a job.
    pub fn is_a_kill(self) -> bool {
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
    Stdout,
    Stderr,
    Tasks,
    Scratch,
    Cancelled,
}

/// Measurements cover the whole process tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Execution {
    pub termination: Termination,
    pub stop: Option<Stop>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_bytes: u64,
    #[serde(skip)]
    pub stderr: Captured,
}

/// The name under which a program sees the folder given as [`RunPolicy::program`].
pub fn program_folder(level: SandboxLevel, on_host: &Path) -> PathBuf {
    match level {
        SandboxLevel::Full => PROGRAM_MOUNT.into(),
        SandboxLevel::Basic | SandboxLevel::Off => on_host.into(),
    }
}
