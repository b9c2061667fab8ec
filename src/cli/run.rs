use anyhow::Result;

use super::Status;
use super::console::Console;
use super::engine::{Engine, case_count};
use super::flags::{JudgeFlags, SuiteFlags};
use super::reports::ReportFlags;
use super::target::Target;
use super::workspace::Workspace;
use crate::judge::Plan;
use crate::results::Verdict;
use crate::suite::{Depth, encoding_faults};

const EXAMPLES: &str = "\
Examples:
  grader run                              each problem's reference
  grader run minions.cpp                  one program, on the problem that it is named after
  grader run sol.py --cases tests         one program, on any folder of cases
  grader run -- ./my-tool --mode fast     your own command";

/// Run one program, or the references, over the cases
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    #[command(flatten)]
    target: Target,
    /// Skip every case after the first that fails
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Run {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let workspace = Workspace::open(&self.suite, &self.judging, console)?;
        let (problems, submission) = self.target.resolve(&workspace, true)?;
        let command_files =
            self.target.command.iter().map(std::path::PathBuf::from).filter(|word| word.is_file());
        let inputs: Vec<_> = submission.files().chain(command_files).collect();
        let reports = self.reports.check(&inputs, Some(&workspace.catalog.folder))?;
        if let Some(faults) = encoding_faults(&problems, Depth::Start)? {
            console.warn(&faults);
        }

        let engine = Engine::start(&workspace, &problems, &[], self.target.trust(), console)?;
        let plan = Plan {
            subject: self.target.subject(),
            problems: &problems,
            submissions: &[submission],
            fail_fast: self.fail_fast,
            store: None,
            rerun: &self.judging.rerun(
                self.suite.config.as_deref(),
                self.suite.cases.as_deref(),
                &self.target.command,
            ),
        };
        let results = engine.judge("Running", case_count(&problems), |judge| judge.grade(&plan))?;
        reports.deliver(&results, console)?;
        Ok(if results.has(Verdict::needs_a_person) {
            Status::Trouble
        } else if results.has(Verdict::is_failure) {
            Status::Failure
        } else {
            Status::Success
        })
    }
}
