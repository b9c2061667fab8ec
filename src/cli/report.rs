use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::console::Console;
use super::out::{self, OutFlags};
use super::reports::{ReportFlags, Reports};
use super::status::Status;
use crate::grading::{Graded, read_and_merge, save_loaded_results, update_marks};
use crate::model::Results;
use crate::report::{feedback, for_student};
use crate::store::find_results;
use crate::util::{files, text};

const EXAMPLES: &str = "\
Examples:
  grader report results --student ann       one student's feedback
  grader report results --csv grades.csv    another format
  grader report shard-*.json --out results  shards, merged";

/// Show saved results again, write them in another format, or merge shards
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReportArgs {
    /// A file from --json, a folder from --out, or the files of all the shards
    #[arg(required = true)]
    results: Vec<PathBuf>,
    /// Show the feedback that this student gets
    #[arg(long, value_name = "ID", conflicts_with = "out")]
    student: Option<String>,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl ReportArgs {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        self.out.refuse_redaction(&self.reports)?;
        let paths =
            self.results.iter().map(|path| find_results(path)).collect::<Result<Vec<_>>>()?;
        let mut results = read_and_merge(&paths, console)?;
        let (gradebook, adjust) = (self.out.gradebook(), self.out.adjust.as_deref());
        let reports = self
            .reports
            .check(&Vec::from_iter(gradebook.file.as_deref().into_iter().chain(adjust)), None)?;
        paths.iter().try_for_each(|path| reports.refuse_to_replace(&files::resolve(path)))?;
        if self.out.out.is_none() {
            update_marks(&mut results, &paths, adjust)?;
        }
        if let Some(id) = &self.student {
            return show_feedback(&results, id, &reports, console);
        }
        ensure!(
            self.reports.gradescope.is_none() || results.submissions.len() == 1,
            "--gradescope holds one submission, not {}; add --student ID",
            results.submissions.len()
        );
        let graded = match &self.out.out {
            Some(out) => save_loaded_results(results, &paths, out, (gradebook, adjust), console)?,
            None => Graded::unsaved(results),
        };
        out::finish(graded, String::new(), &reports, console)
    }
}

fn show_feedback(
    results: &Results,
    id: &str,
    reports: &Reports<'_>,
    console: &Console,
) -> Result<Status> {
    let submission = results.student(id).with_context(|| {
        let ids = results.submissions.iter().map(|one| one.student.id.as_str());
        let fix = text::suggestion(id, ids);
        format!("the results have no student `{}`; {fix}", text::visible(id))
    })?;
    let own = for_student(results, submission);
    reports.write(&own)?;
    reports.say(console, |style| feedback::render(results, submission, style))?;
    Ok(Status::of_a_class(&own))
}
