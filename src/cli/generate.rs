use anyhow::Result;

use super::console::Console;
use super::flags::{JudgeFlags, SuiteFlags};
use super::status::Status;
use crate::authoring;
use crate::workspace::Workspace;

const EXAMPLE: &str = "\
In grader.toml:
  [problems.sum]
  generator = \"gen.py\"      # run as: gen.py ARGS... SEED
  validator = \"valid.py\"
  reference = \"sum.c\"

  [[problems.sum.generate]]
  name = \"secret/large\"     # makes secret/large-1 to secret/large-5
  args = \"100000\"
  count = 5";

/// Make cases with the problem's generators
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct GenerateArgs {
    /// Write nothing, and exit with 1 if a generated case is missing or out of date
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl GenerateArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let suite = self.suite.request(&self.judging);
        let workspace = Workspace::open(&suite, console)?;
        Ok(authoring::generate(&workspace, self.check, console.into())?.into())
    }
}
