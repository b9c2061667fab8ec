//! Runs a command under limits, and reports how it ended and what it used. It gives no verdict.
//!
//! Each worker thread owns a [`Runner`], which talks to a helper: a second copy of the grader's
//! executable that holds no case data. The helper starts, confines, monitors and kills programs.

#![allow(unsafe_code)]

mod captured;
mod command;
mod folders;
mod helper;
mod posix;
mod protocol;
mod runner;
mod session;
mod spec;
mod streams;
mod system_paths;
mod terminal;
mod typist;
mod ulimits;
mod usage;

#[cfg(all(target_os = "linux", not(portable_sandbox)))]
#[path = "linux/mod.rs"]
mod os;
#[cfg(not(all(target_os = "linux", not(portable_sandbox))))]
#[path = "portable.rs"]
mod os;

pub use captured::StreamExcerpt;
pub use helper::{HELPER_ARGUMENT, helper_main};
pub use os::{CAN_TYPE, landlock_version};
pub use posix::is_signal_ignored;
pub use runner::{RunError, Runner};
pub use session::{Session, Worker};
pub use spec::{Execution, Launch, Limits, RunPolicy, Stop, Termination, program_folder};
pub use streams::Io;
pub use system_paths::{SYSTEM_PATH, is_system_path};
pub use typist::Exchange;
pub use ulimits::{check_ulimits, lift_ulimits, low_ulimits, ulimits_in_words};
