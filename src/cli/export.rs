use std::path::PathBuf;

use anyhow::Result;

use super::console::Console;
use super::flags::{JudgeFlags, SuiteFlags};
use super::signals;
use super::status::Status;
use crate::authoring::Kit;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  grader export ../kit                    every problem
  grader export kit.zip                   the same, as a zip
  grader export ../kit -p sum --time 5s   one problem, with more time";

/// Write a practice kit for students, with the visible cases and nothing secret
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
// Limits and comparisons go into the kit, but nothing is run.
#[command(mut_arg("jobs", |arg| arg.hide(true)), mut_arg("sandbox", |arg| arg.hide(true)))]
pub struct ExportArgs {
    /// A new or empty folder, an earlier kit, or a name that ends in .zip
    dir: PathBuf,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl ExportArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let suite = self.suite.request(&self.judging);
        // Not `open`, since the kit has its own warning about a config that is not read.
        let workspace = Workspace::read(&suite, console)?;
        let kit = Kit::plan(&workspace)?;
        signals::cancel_or_exit(&console.cancel);
        kit.export(&self.dir, console.into()).map(|()| Status::Success)
    }
}
