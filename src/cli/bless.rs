use anyhow::Result;

use super::console::Console;
use super::flags::{JudgeFlags, SuiteFlags, TargetFlags};
use super::status::Status;
use crate::authoring::{BlessMode, BlessRequest};
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  grader bless                            from each problem's reference or command
  grader bless sol.py -p sum              from one program
  grader bless --overwrite -- ./my-tool   from your own command, after its output has changed
  grader bless --review                   look at each change, and accept or reject it";

/// Save a program's outputs as the expected outputs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct BlessArgs {
    #[command(flatten)]
    target: TargetFlags,
    /// Replace the expected outputs and exit statuses that differ. By default, only missing ones
    /// are written
    #[arg(long)]
    overwrite: bool,
    /// Write nothing, and exit with 1 if an expected output is missing or differs
    #[arg(long, conflicts_with = "overwrite")]
    check: bool,
    /// Show each change, and ask whether to make it
    #[arg(long, conflicts_with_all = ["overwrite", "check"])]
    review: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl BlessArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let mode = match (self.check, self.overwrite, self.review) {
            (true, ..) => BlessMode::Check,
            (_, true, _) => BlessMode::Overwrite,
            (.., true) => BlessMode::Review,
            _ => BlessMode::WriteMissing,
        };
        let request = BlessRequest { target: self.target.target(), mode };
        let suite = self.suite.request(&self.judging);
        let ask = |question: &str| console.ask(question);
        Ok(request.run(&Workspace::open(&suite, console)?, console.into(), &ask)?.into())
    }
}
