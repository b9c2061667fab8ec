//! Runs a command under limits and reports facts about the run. It passes no judgement.
//!
//! Each worker thread owns a [`Runner`], which talks to a helper: the grader started again as a
//! small process that holds no case data. The helper starts, confines, watches and ends programs.

#![allow(unsafe_code)]

mod exposure;
mod helper;
mod protocol;
mod runner;
mod session;
mod spec;
mod streams;

#[cfg(all(target_os = "linux", not(portable_sandbox)))]
#[path = "linux/mod.rs"]
mod os;
#[cfg(not(all(target_os = "linux", not(portable_sandbox))))]
#[path = "portable.rs"]
mod os;

pub use exposure::{SYSTEM_PATH, is_system_path};
pub use helper::{HELPER_ARGUMENT, helper_main};
pub use os::landlock_version;
pub use runner::{RunError, Runner};
pub use session::{Session, Worker};
pub use spec::{Execution, Launch, Limits, RunPolicy, Stop, Termination};
pub use streams::{Captured, Io};

pub use self::spec::program_folder;

/// Whether the grader was started with this signal ignored, as `nohup` does with SIGHUP.
pub fn is_signal_ignored(signal: i32) -> bool {
    // SAFETY: sigaction is plain data. With no new action, the call only writes to the live local.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// The hard limit on the stack that the grader was started with, and so cannot lift for programs.
pub fn stack_ceiling() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::Stack).maximum
}
