use std::collections::HashSet;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::console::{Console, eprint, print};
use super::flags::{JudgeFlags, SuiteFlags, TargetFlags};
use super::reports::{ReportFlags, case_file_faults};
use super::status::Status;
use super::watch;
use crate::authoring::try_input;
use crate::grading::{ProgramRun, RunRequest};
use crate::model::{Outcome, ProblemResult, ShardIndex, Standing, Verdict};
use crate::report::terminal::Verbosity;
use crate::report::{failure, findings};
use crate::suite::{
    Problem, ScanDepth, encoding_faults, encoding_faults_of, unused_settings_warning,
};
use crate::util::{files, text};
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  grader run                              the stored command, or each problem's reference
  grader run minions.cpp                  one program, on the problem that it is named after
  grader run sol.py --cases tests         one program, on any folder of cases
  grader run sum.c --input mine.txt       one program, on an input of your own
  grader run -- ./my-tool --mode fast     your own command";

/// Run one program on the cases, and explain each failure
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RunArgs {
    #[command(flatten)]
    target: TargetFlags,
    /// Run on an input of your own, or - for standard input, and print the output
    #[arg(long, value_name = "FILE", conflicts_with_all = ["case", "fail_fast", "watch", "keep", "shard", "ReportFlags"])]
    input: Option<PathBuf>,
    /// Skip every case after the first that fails
    #[arg(long)]
    fail_fast: bool,
    /// Run again whenever the program, a case or the config changes
    #[arg(long)]
    watch: bool,
    /// Look for the line at which the program goes wrong, and for a small input that it fails
    #[arg(long, conflicts_with_all = ["shard", "command"])]
    diagnose: bool,
    /// Save what the program wrote for each case in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["redact", "gradescope"])]
    keep: Option<PathBuf>,
    /// Split the cases into N parts, and run part K. `grader report` merges the --json files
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
        if let Some(input) = &self.input {
            return self.on_one_input(input, console);
        }
        let request = RunRequest {
            suite: self.suite.request(&self.judging),
            target: self.target.target(),
            fail_fast: self.fail_fast,
            shard: self.shard,
            is_untrusted: self.reports.gradescope.is_some(),
            shows_whole_diffs: console.verbosity == Verbosity::Verbose,
            diagnoses: self.diagnose,
            keep: self.keep.clone(),
        };
        let mut failed = HashSet::new();
        let mut once = || self.once(&request, console, &mut failed);
        if !self.watch {
            return once();
        }
        let mut outputs = self.reports.real_paths();
        outputs.extend(self.keep.as_deref().map(files::resolve));
        watch::repeat(console, || request.watched_paths(), &outputs, || once().map(drop))
    }

    fn on_one_input(&self, path: &Path, console: &Console) -> Result<Status> {
        let input = fs::read(if path == "-" { "/dev/stdin".as_ref() } else { path });
        let input = input.with_context(|| format!("cannot read the input {}", text::path(path)))?;
        let suite = self.suite.request(&self.judging);
        let workspace = Workspace::open(&suite, console)?;
        let tried = try_input(&workspace, &self.target.target(), &input, self.diagnose)?;
        let shown = || text::visible_lines(&String::from_utf8_lossy(&tried.output)).into_bytes();
        print(if io::stdout().is_terminal() { shown() } else { tried.output.clone() })?;
        let (style, mut report, mut status) =
            (console.stderr_style, String::new(), Status::Success);
        if let Some(Outcome { verdict, failure, mismatch, .. }) = tried.outcome {
            report += &failure::heading(verdict, &tried.problem, style);
            report.extend(failure.map(|it| failure::details(&it, mismatch, style)));
            status = match verdict {
                Verdict::Ac => Status::Success,
                _ if verdict.needs_review() => Status::Error,
                _ => Status::Failure,
            };
        }
        match tried.findings {
            Some(found) if found.diagnosis.is_some() => {
                report.extend(findings::blocks("", &found, style));
                status = Status::Failure;
            }
            Some(_) => {
                report += "No faulty line was found. Leaks are looked for only on the cases.\n"
            }
            None => {}
        }
        // An unfinished line of output, such as a prompt, must not run into the report.
        let is_unfinished = tried.output.last().is_some_and(|last| *last != b'\n');
        eprint(&if is_unfinished && !report.is_empty() { format!("\n{report}") } else { report });
        Ok(status)
    }

    fn once(
        &self,
        request: &RunRequest,
        console: &Console,
        failed: &mut HashSet<(String, String)>,
    ) -> Result<Status> {
        let mut run = ProgramRun::prepare(request, console)?;
        let reports = self.reports.check(&run.inputs(), Some(&run.workspace.catalog.folder))?;
        if !run.is_command() {
            self.warn_about_encodings(encoding_faults(&run.problems, ScanDepth::Start)?, console);
        }
        if !self.reports.is_for_students() {
            let warnings = run.problems.iter().flat_map(|problem| problem.warnings.clone());
            warnings.chain(unused_settings_warning(&run.problems)).for_each(|it| console.warn(&it));
        }
        let results = run.run(failed)?;
        if run.is_command() {
            // A command's tests may be about line endings, so only those that fail are suspect.
            let cases = run.problems.iter().flat_map(Problem::with_each_case);
            let failing =
                cases.zip(results.cases()).filter(|(_, it)| it.standing() == Standing::Failed);
            let faults = encoding_faults_of(failing.map(|(case, _)| case), ScanDepth::Start)?;
            let caveat = " Leave a file as it is if that is what its case tests.";
            self.warn_about_encodings(faults.map(|faults| faults + caveat), console);
        }
        reports.annotate(&results, &run.problems);
        reports.deliver(&results, console)?;
        let is_explained = |(_, it): (_, &ProblemResult)| {
            it.failure.is_some()
                || it.findings.diagnosis.is_some()
                || it.findings.unset_memory.is_some()
        };
        if self.diagnose && !results.entries().any(is_explained) {
            console.note("--diagnose found no faulty line");
        }
        if results.has(Verdict::is_failure)
            && let Some(hint) = request.target.path_hint(&run.problems)
        {
            console.note(&hint);
        }
        run.finish().map(|()| Status::of_one_program(&results))
    }

    fn warn_about_encodings(&self, faults: Option<String>, console: &Console) {
        if let Some(faults) = faults {
            console.warn(case_file_faults(&faults, self.reports.is_for_students()));
        }
    }
}
