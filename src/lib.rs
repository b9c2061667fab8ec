//! `grader` runs programs over cases and compares their output exactly. docs/architecture.md has
//! the map of the code.

// Tests get the dev-dependencies as well, and the portable sandbox does without Linux's crates.
#![cfg_attr(not(any(test, portable_sandbox)), warn(unused_crate_dependencies))]

mod authoring;
mod build;
mod cli;
mod compare;
mod config;
mod detect;
mod gradebook;
mod grading;
mod intake;
mod judge;
mod model;
#[path = "../reference/mod.rs"]
mod reference;
mod report;
mod review;
mod sandbox;
mod scoring;
mod search;
mod store;
mod suite;
mod util;
mod workspace;

/// Runs the command line with this process's arguments.
///
/// Call it first thing in `main`: the sandbox starts the same executable again as its helper.
pub fn main() -> std::process::ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == sandbox::HELPER_ARGUMENT) {
        return sandbox::helper_main();
    }
    cli::main()
}
