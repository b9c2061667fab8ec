//! How a command's result reaches its caller.

use crate::report::Style;
use crate::report::terminal::Verbosity;

/// Where a command's report goes, and how it should look.
#[derive(Clone, Copy)]
pub struct Printer {
    pub verbosity: Verbosity,
    pub style: Style,
    pub print: fn(String) -> anyhow::Result<()>,
}

pub enum Conclusion {
    Success,
    /// The command found what it looks for: a stale file, a fault or a failing input.
    Failure,
    /// Some of the work could not be done.
    Error,
    Interrupted,
}
