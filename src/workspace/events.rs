//! What a command reports while it works. The command line turns these into text.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use crate::model::ShardIndex;
use crate::sandbox::RunError;
use crate::util::CancelToken;

pub trait Listener: Sync {
    fn notify(&self, event: Event<'_>);

    /// Set by whoever wants the work to stop.
    fn cancel_token(&self) -> &CancelToken;
}

pub enum Event<'a> {
    /// `--cases` keeps this config from being read, although the cases are its own.
    ConfigNotRead(&'a Path),
    /// Something in the suite or the results that the user should look at.
    Warning(&'a str),
    /// Something that needs no action, and that `--quiet` hides.
    Note(&'a str),
    /// A solution takes the place of the problem's missing reference.
    FallbackReference { problem: &'a str, solution: &'a Path },
    /// From here on, stopping needs the cancel token, since there are programs to end.
    SandboxStarting,
    /// The full sandbox does not work here, so the basic one is used.
    BasicSandbox { why_not_full: &'a RunError },
    /// No sandbox works here, and the program runs without one.
    Unconfined(&'a NoSandbox),
    /// The kernel gives the sandbox no seccomp listener, so it has to refuse programs more.
    NoSupervisor,
    /// `cases` is 0 if their number is not known.
    StageStarted { stage: Stage, cases: usize },
    /// Sent from the worker threads.
    CaseDone,
    /// Also sent when the wait for Slurm is over.
    StageEnded,
    /// From here on the grader must not be killed, or nothing would cancel the jobs.
    SlurmStarting,
    /// Slurm has accepted the job array.
    SlurmSubmitted { job: &'a str, shards: u32 },
    /// Sent whenever the counts change.
    SlurmProgress(&'a SlurmProgress),
    /// One of Slurm's commands has started to fail, and will be retried.
    SlurmFailing { error: &'a anyhow::Error, retries_for: Duration },
    /// A shard ended without results, and gets a second try.
    ShardResubmitted { lost: &'a LostShard, job: &'a str },
    /// A warning that a shard gave on its node.
    ShardWarning(&'a str),
}

#[derive(Clone, Copy)]
pub enum Stage {
    Running,
    CheckingReference,
    Grading,
    Generating,
    Fixing,
    Checking,
    TryingInputs,
    Diagnosing,
}

#[derive(Debug, thiserror::Error)]
#[error("no sandbox works here (full: {full}; basic: {basic})")]
pub struct NoSandbox {
    pub full: RunError,
    pub basic: RunError,
}

#[derive(PartialEq)]
pub struct SlurmProgress {
    pub shards: u32,
    pub done: usize,
    pub running: usize,
    pub waiting: usize,
    /// Slurm's reason for the waiting, such as `Resources`.
    pub reason: Option<String>,
}

pub struct LostShard {
    pub shard: ShardIndex,
    pub last_log_line: Option<String>,
}

impl fmt::Display for LostShard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "shard {} ended without results", self.shard)?;
        self.last_log_line.iter().try_for_each(|line| write!(formatter, " ({line})"))
    }
}
