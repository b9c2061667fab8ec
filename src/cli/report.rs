use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Status;
use super::console::Console;
use super::out::{OutFlags, RESULTS};
use super::regrade::Regrade;
use super::reports::ReportFlags;
use crate::model::{Results, Verdict};
use crate::report::feedback;
use crate::util::{files, text};

const EXAMPLES: &str = "\
Examples:
  grader report results --student ann       one student's feedback
  grader report results --csv grades.csv    another format
  grader report shard-*.json --out results  shards, merged";

/// Draw saved results again, or merge shards, without the suite or the submissions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Report {
    /// A file that --json wrote, a folder that --out did, or the files of all shards
    #[arg(required = true)]
    results: Vec<PathBuf>,
    /// Show one student's feedback, with hidden cases hidden
    #[arg(long, value_name = "ID", conflicts_with = "out")]
    student: Option<String>,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Report {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let paths = self.results.iter().map(|path| file_of(path)).collect::<Result<Vec<_>>>()?;
        let results = merge(read_all(paths.iter().cloned())?, console)?;
        let inputs: Vec<PathBuf> = self.out.gradebook.iter().cloned().collect();
        let reports = self.reports.check(&inputs, None)?;
        paths.iter().try_for_each(|path| reports.spare(&files::resolve(path)))?;
        if let Some(id) = &self.student {
            let submission = results.student(id).with_context(|| {
                let fix = text::suggestion(
                    id,
                    results.submissions.iter().map(|one| one.student.id.as_str()),
                );
                format!("the results have no student `{}`; {fix}", text::visible(id))
            })?;
            let own = results.for_student(submission);
            reports.write(&own)?;
            reports.say(console, |style| feedback::render(&results, submission, style))?;
            return Ok(status_of(&own));
        }

        ensure!(
            self.reports.gradescope.is_none() || results.submissions.len() == 1,
            "--gradescope holds one submission, not {}; add --student ID",
            results.submissions.len()
        );
        let mut account = String::new();
        let saved = self.out.check(&[], results.partial)?.map_or(Ok(()), |out| {
            let _lock = out.lock()?;
            let earlier = out.earlier()?;
            earlier.iter().try_for_each(|earlier| self.refuse_to_lose_work(earlier, &results))?;
            if out.has_sources() && !paths.iter().all(|path| out.holds(path)) {
                console.warn("sources/ in --out is from an earlier `grade`, and may not be what these results are for; `report` cannot renew it");
            }
            out.write(&results, earlier.as_ref(), &mut account)
        });
        reports.deliver(&results, console)?;
        reports.say_after(console, &account)?;
        saved.map(|()| status_of(&results))
    }

    fn refuse_to_lose_work(&self, earlier: &Results, results: &Results) -> Result<()> {
        let work = results.submissions.iter().map(|one| {
            let handed_in =
                one.problems.iter().filter(|problem| problem.verdict != Verdict::Missing);
            (&one.student, handed_in.map(|problem| problem.id.as_str()).collect())
        });
        Regrade { students: &[], fills_gradebook: self.out.gradebook.is_some() }
            .refuse_to_lose_work(earlier, work)
    }
}

fn file_of(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let file = path.join(RESULTS);
    ensure!(
        file.try_exists().unwrap_or(true),
        "{} holds no {RESULTS}; give the folder that --out wrote, or a file that --json did",
        text::path(path)
    );
    Ok(file)
}

pub fn read_all(paths: impl Iterator<Item = PathBuf>) -> Result<Vec<(PathBuf, Results)>> {
    paths.map(|path| Results::read(&path).map(|results| (path, results))).collect()
}

pub fn merge(files: Vec<(PathBuf, Results)>, console: &Console) -> Result<Results> {
    let (results, warnings) = Results::merge(files)?;
    warnings.iter().for_each(|warning| console.warn(warning));
    Ok(results)
}

/// How the students did is no failure of the command.
pub fn status_of(results: &Results) -> Status {
    if results.has(|verdict| verdict == Verdict::Error) { Status::Trouble } else { Status::Success }
}
