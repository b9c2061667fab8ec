//! `grader` runs programs over cases and compares their output exactly. docs/architecture.md has
//! the map. Each module below imports only from those above it.

// Tests get the dev-dependencies as well, and the portable sandbox does without Linux's crates.
#![cfg_attr(not(any(test, portable_sandbox)), warn(unused_crate_dependencies))]

#[path = "../reference/mod.rs"]
mod reference;

mod files;
mod machine;
mod text;

mod config;

mod suite;

mod submission;

mod sandbox;

mod language;

mod compare;

mod results;

mod judge;

mod authoring;

mod report;

mod gradebook;

mod slurm;

mod cli;

fn main() -> std::process::ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == sandbox::HELPER_ARGUMENT) {
        return sandbox::helper_main();
    }
    cli::main()
}
