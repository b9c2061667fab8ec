use std::path::PathBuf;

use anyhow::Result;

use super::console::{Console, print};
use super::flags::{JudgeFlags, SuiteFlags};
use super::signals;
use super::status::Status;
use crate::authoring::Kit;
use crate::report::terminal::Verbosity;
use crate::util::text::{self, count};
use crate::workspace::{Workspace, case_count};

const EXAMPLES: &str = "\
Examples:
  grader export ../kit                    every problem
  grader export ../kit -p sum --time 5s   one problem, with more time";

/// Write a practice kit for students: a config and the visible cases, and nothing secret
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
// Limits and comparisons go into the kit, but nothing is run.
#[command(mut_arg("jobs", |arg| arg.hide(true)), mut_arg("sandbox", |arg| arg.hide(true)))]
pub struct ExportArgs {
    /// A new or empty folder
    dir: PathBuf,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl ExportArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        // The kit has its own warning about a config that is not read.
        let request = self.suite.request(&self.judging);
        let workspace = Workspace::read(&request, console)?;
        let problems = workspace.load(&workspace.selected()?, true)?;
        let all_cases = case_count(&problems);
        let Workspace { config, catalog, .. } = &workspace;
        let kit = Kit::plan(config, catalog, &workspace.detector(), problems)?;
        signals::cancel_or_exit(&console.cancel);
        kit.write(&self.dir, catalog, &|| Ok(console.cancel.check()?))?;
        kit.warnings.iter().for_each(|warning| console.warn(warning));
        if console.verbosity > Verbosity::Quiet {
            let cases = case_count(&kit.problems);
            print(format!(
                "Wrote {} of {} to {}, and left out {}.\nIn that folder, students use `grader run PROGRAM`.\n",
                count(cases, "case"),
                count(kit.problems.len(), "problem"),
                text::path(&self.dir),
                count(all_cases - cases, "hidden case")
            ))?;
        }
        Ok(Status::Success)
    }
}
