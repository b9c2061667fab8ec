use anyhow::Result;

use super::console::Console;
use super::flags::{JudgeFlags, SuiteFlags};
use super::status::Status;
use crate::authoring;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  grader check                the whole suite
  grader check -p sum --fix   one problem, after fixing how its files are saved";

/// Look for faults in the suite, and see which cases catch known wrong solutions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// First fix the case files that have CRLF or CR line ends, a BOM or UTF-16, or lack a final
    /// newline
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl CheckArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let suite = self.suite.request(&self.judging);
        Ok(authoring::check(&Workspace::open(&suite, console)?, self.fix, console.into())?.into())
    }
}
