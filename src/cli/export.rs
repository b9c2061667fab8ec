use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::console::{Console, print};
use super::engine::{case_count, watch_for_interrupts};
use super::flags::{JudgeFlags, SuiteFlags};
use super::workspace::Workspace;
use crate::authoring::Kit;
use crate::report::terminal::Verbosity;
use crate::util::Interrupted;
use crate::util::text::{self, count};

const EXAMPLES: &str = "\
Examples:
  grader export ../kit                    every problem
  grader export ../kit -p sum --time 5s   one problem, with more time";

/// Write a practice kit for students: a config and the visible cases, and nothing secret
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
// Limits and comparisons go into the kit, but nothing is run.
#[command(mut_arg("jobs", |arg| arg.hide(true)), mut_arg("sandbox", |arg| arg.hide(true)))]
pub struct Export {
    /// A new or empty folder
    dir: PathBuf,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
}

impl Export {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        // The kit has its own warning about a config that is not read.
        let workspace = Workspace::read(&self.suite, &self.judging, console)?;
        let problems = workspace.load(&workspace.selected()?, true)?;
        let all_cases = case_count(&problems);
        let Workspace { config, catalog, .. } = &workspace;
        let kit = Kit::plan(config, catalog, &workspace.detector(), problems)?;
        let interrupted = watch_for_interrupts()?;
        kit.write(&self.dir, catalog, &|| {
            if interrupted.is_cancelled() { Err(Interrupted.into()) } else { Ok(()) }
        })?;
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
