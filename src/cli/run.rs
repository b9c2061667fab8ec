use std::collections::HashSet;

use anyhow::Result;

use super::console::Console;
use super::flags::{JudgeFlags, SuiteFlags, TargetFlags};
use super::reports::{ReportFlags, case_file_faults};
use super::status::Status;
use super::watch;
use crate::grading::{ProgramRun, RunRequest};
use crate::model::{ShardIndex, Verdict};
use crate::suite::{Problem, ScanDepth, encoding_faults, unused_settings_warning};

const EXAMPLES: &str = "\
Examples:
  grader run                              each problem's reference
  grader run minions.cpp                  one program, on the problem that it is named after
  grader run sol.py --cases tests         one program, on any folder of cases
  grader run -- ./my-tool --mode fast     your own command";

/// Run one program, or the references, over the cases
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RunArgs {
    #[command(flatten)]
    target: TargetFlags,
    /// Skip every case after the first that fails
    #[arg(long)]
    fail_fast: bool,
    /// Run again whenever the program, a case or the config changes, last failures first
    #[arg(long)]
    watch: bool,
    /// Run only the Kth of N shares of the cases; `grader report` merges the --json files
    #[arg(long, value_name = "K/N", conflicts_with_all = ["watch", "gradescope"])]
    shard: Option<ShardIndex>,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl RunArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let request = RunRequest {
            suite: self.suite.request(&self.judging),
            target: self.target.target(),
            fail_fast: self.fail_fast,
            shard: self.shard,
            is_untrusted: self.reports.gradescope.is_some(),
        };
        let mut failed = HashSet::new();
        let mut once = || self.once(&request, console, &mut failed);
        if !self.watch {
            return once();
        }
        let outputs = self.reports.real_paths();
        watch::repeat(console, || request.watched_paths(), &outputs, || once().map(drop))
    }

    fn once(
        &self,
        request: &RunRequest,
        console: &Console,
        failed: &mut HashSet<(String, String)>,
    ) -> Result<Status> {
        let mut run = ProgramRun::prepare(request, console)?;
        let reports = self.reports.check(&run.inputs(), Some(&run.workspace.catalog.folder))?;
        self.warn_about_case_files(&run.problems, console)?;
        let results = run.run(failed)?;
        reports.annotate(&results, &run.problems);
        reports.deliver(&results, console)?;
        if results.has(Verdict::is_failure)
            && let Some(hint) = request.target.path_hint(&run.problems)
        {
            console.note(&hint);
        }
        Ok(Status::of_one_program(&results))
    }

    fn warn_about_case_files(&self, problems: &[Problem], console: &Console) -> Result<()> {
        if let Some(faults) = encoding_faults(problems, ScanDepth::Start)? {
            console.warn(case_file_faults(&faults, self.reports.is_for_students()));
        }
        if !self.reports.is_for_students() {
            unused_settings_warning(problems).iter().for_each(|warning| console.warn(warning));
        }
        Ok(())
    }
}
