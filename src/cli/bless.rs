use anyhow::Result;

use super::console::Console;
use super::flags::{JudgeFlags, SuiteFlags, TargetFlags};
use super::status::Status;
use crate::authoring::{BlessMode, BlessRequest};
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  grader bless                            from each problem's reference
  grader bless sol.py -p sum              from one program
  grader bless --overwrite -- ./my-tool   from your own command, after its output has changed";

/// Write the expected outputs that are missing, from a program's output
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct BlessArgs {
    #[command(flatten)]
    target: TargetFlags,
    /// Also replace the expected outputs that differ
    #[arg(long)]
    overwrite: bool,
    /// Write nothing, and exit with 1 if an expected output is missing or differs
    #[arg(long, conflicts_with = "overwrite")]
    check: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl BlessArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let mode = match (self.check, self.overwrite) {
            (true, _) => BlessMode::Check,
            (_, true) => BlessMode::Overwrite,
            _ => BlessMode::WriteMissing,
        };
        let request = BlessRequest { target: self.target.target(), mode };
        let suite = self.suite.request(&self.judging);
        Ok(request.run(&Workspace::open(&suite, console)?, console.into())?.into())
    }
}
