//! Runs unit tests in the sandbox, and gives each its own outcome.
//!
//! The tests of one build first run together. Any that this leaves without a sound result, as after
//! a crash or a hang, then runs in a process of its own, so that it costs only itself.

mod junit_xml;
mod outcome;
mod report;
mod run;
mod runners;
mod tap;
#[cfg(test)]
mod tests;

pub use self::run::{TestRun, run_together};
pub use self::runners::with_runner;
