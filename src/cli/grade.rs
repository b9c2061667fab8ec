use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::console::{Console, eprint};
use super::flags::{JudgeFlags, SuiteFlags};
use super::out::{self, OutFlags};
use super::reports::{ReportFlags, case_file_faults};
use super::status::Status;
use crate::grading::{Distribution, FaultySuite, GradeRequest, Grading, TypedExtras};
use crate::model::{Lms, LmsChoice, Results, ShardIndex, Verdict};
use crate::report::terminal::{self, Verbosity};
use crate::report::{gradescope, redacted};
use crate::util::text;
use crate::workspace::SavedPath;

const EXAMPLES: &str = "\
Examples:
  grader grade class/ --csv grades.csv
  grader grade submissions.zip late.zip --gradebook export.csv --column \"Quiz 1\" --out results
  grader grade --out results --add late.zip
  grader grade submissions.zip --slurm 16 --sbatch-arg=--time=30 --out results";

/// Grade a class, from folders or from a download of Canvas, Moodle or another system
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "grader grade [OPTIONS] <SUBMISSIONS>...")]
pub struct GradeArgs {
    /// Folders or archives with one entry for each student. If work is in several, the last one
    /// counts [default: those that --out remembers]
    #[arg(required_unless_present_any = ["request", "out"])]
    submissions: Vec<SavedPath>,
    /// Add a download to those that --out remembers. With --student, it is a correction for that
    /// student. May be repeated
    #[arg(long, value_name = "PATH", requires = "out")]
    add: Vec<SavedPath>,
    /// The system that the downloads come from. With `none`, each file or folder is a student
    /// [default: found from the names]
    #[arg(long, value_name = "NAME", value_parser = lms_parser(), ignore_case = true)]
    lms: Option<LmsChoice>,
    /// Grade only this student, and keep the others' results in --out. May be repeated
    #[arg(long, value_name = "ID")]
    student: Vec<String>,
    /// Run every case again, and reuse no cached outcome
    #[arg(long)]
    rerun: bool,
    /// Skip the rest of an all-or-nothing group after a failure. The marks stay the same
    #[arg(long)]
    marks_only: bool,
    /// Grade even if the reference fails a case, or a case file is not saved as UTF-8 with LF
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "On several machines")]
struct ClusterFlags {
    /// Split the class into N parts, and grade part K. `grader report` merges the --json files
    #[arg(long, value_name = "K/N", conflicts_with_all = ["out", "student", "gradescope", "adjust"])]
    shard: Option<ShardIndex>,
    /// Grade as N Slurm jobs, wait for them, and merge the results
    #[arg(long, value_name = "N", conflicts_with_all = ["shard", "student"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(ShardIndex::MAX_COUNT)))]
    slurm: Option<u32>,
    /// An option for sbatch, such as --sbatch-arg=--time=30. May be repeated
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch_arg: Vec<OsString>,
    /// This and the next flag are only for shard scripts that the first release wrote.
    #[arg(long, hide = true, requires = "shard")]
    for_out: Option<SavedPath>,
    #[arg(long, hide = true, requires = "shard")]
    for_gradebook: Option<SavedPath>,
    /// The request of the grader that started this shard, in place of the other flags.
    #[arg(long, hide = true, requires = "shard")]
    request: Option<PathBuf>,
}

impl GradeArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        self.out.refuse_redaction(&self.reports)?;
        let request = self.request(console)?;
        let explain = |error| explain(error, request.is_for_students, console);
        let grading = Grading::prepare(&request, console).map_err(explain)?;
        let reports =
            self.reports.check(&request.inputs(), Some(&grading.workspace.catalog.folder))?;
        if self.reports.gradescope.is_some() {
            gradescope::ensure_one_submission(grading.class.submissions.len())?;
        }
        let mut graded = grading.run().map_err(explain)?;
        if let Some(shard) = &mut graded.results.shard {
            shard.warnings = console.messages.lock().clone();
        }
        let summary = describe_reuse(&graded.results, &request.students);
        out::finish(graded, summary, &reports, console)
    }

    fn request(&self, console: &Console) -> Result<GradeRequest> {
        let (cluster, sbatch_args) = (&self.cluster, self.cluster.sbatch_arg.clone());
        let distribution = match (cluster.slurm, cluster.shard) {
            (Some(shards), _) => Distribution::Slurm { shards, sbatch_args },
            (_, Some(index)) => Distribution::Shard(index),
            (None, None) => Distribution::Local,
        };
        if let Some(path) = &cluster.request {
            let mut request = GradeRequest { distribution, ..GradeRequest::read(path)? };
            request.suite.jobs = self.judging.jobs;
            return Ok(request);
        }
        let request = GradeRequest {
            lms: self.lms.unwrap_or_default(),
            students: self.student.clone(),
            reuses_outcomes: !self.rerun,
            wants_only_marks: self.marks_only,
            checks_suite: !self.no_check,
            is_for_students: self.reports.is_for_students(),
            out: self.out.out.clone().or(cluster.for_out.clone()),
            adjust: self.out.adjust.clone(),
            distribution,
            ..GradeRequest::plain(self.suite.request(&self.judging), self.submissions.clone())
        };
        let mut gradebook = self.out.gradebook();
        gradebook.file = gradebook.file.or(cluster.for_gradebook.clone());
        request.recall(
            TypedExtras { added: self.add.clone(), sandbox: self.judging.sandbox, gradebook },
            console,
        )
    }
}

fn lms_parser() -> impl TypedValueParser<Value = LmsChoice> {
    let names = Lms::ALL.map(Lms::flag_value).into_iter().chain(["none".to_owned()]);
    PossibleValuesParser::new(names).map(|name| {
        let lms = Lms::ALL.into_iter().find(|lms| name.eq_ignore_ascii_case(&lms.flag_value()));
        lms.map_or(LmsChoice::Plain, LmsChoice::Declared)
    })
}

/// Words a fault of the suite, without hidden cases if the output is for students.
pub fn explain(error: anyhow::Error, is_for_students: bool, console: &Console) -> anyhow::Error {
    match error.downcast_ref() {
        None => error,
        Some(FaultySuite::CaseFiles(faults)) => anyhow!(
            "{}\n  Nobody was graded. To grade against the files as they are, add --no-check.",
            case_file_faults(faults, is_for_students)
        ),
        Some(FaultySuite::Reference(results)) => {
            let shown = if is_for_students { &redacted(results) } else { &**results };
            eprint(&terminal::render(shown, Verbosity::Normal, console.stderr_style));
            anyhow!(
                "the reference of {} does not pass its own cases, so nobody was graded. Fix the case or the reference, or add --no-check",
                text::visible(&results.problems[0].id)
            )
        }
    }
}

/// With `students`, the others in the results were kept from an earlier run, and do not count.
fn describe_reuse(results: &Results, students: &[String]) -> String {
    let (mut ran, mut reused) = (0, 0);
    for (one, problem) in results.entries().filter(|(_, problem)| problem.failure.is_none()) {
        if students.is_empty() || students.contains(&one.student.id) {
            reused += problem.cases.iter().filter(|case| case.reused).count();
            ran += problem
                .cases
                .iter()
                .filter(|case| !case.reused && case.outcome.verdict != Verdict::Skipped)
                .count();
        }
    }
    if reused == 0 {
        return String::new();
    }
    let ran = text::count(ran, "case");
    format!("Ran {ran}, and reused {reused} whose outcome still holds (--rerun runs all).\n")
}
