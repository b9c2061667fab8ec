use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::Status;
use super::console::{Console, print_aside};
use super::engine::{Engine, Scratch, Trust, case_count};
use super::flags::{JudgeFlags, SuiteFlags};
use super::out::{Out, OutFlags};
use super::report::status_of;
use super::reports::ReportFlags;
use super::workspace::{Workspace, infos};
use crate::judge::{Plan, Rerun, Store};
use crate::report::terminal::{self, Detail};
use crate::results::{Results, Subject, Verdict};
use crate::submission::{Entry, Intake, Submission};
use crate::suite::{Depth, Problem, encoding_faults};
use crate::{files, text};

const EXAMPLES: &str = "\
Examples:
  grader grade class/ --csv grades.csv
  grader grade submissions.zip late.zip --gradebook export.csv --column \"Quiz 1\" --out results";

/// Grade a class, from folders or from downloads of Canvas, Moodle, Blackboard or Gradescope
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Grade {
    /// Folders, zip or tar.gz files with one entry for each student; the last that holds a problem counts
    #[arg(required = true)]
    submissions: Vec<PathBuf>,
    /// Only this student, keeping the others in --out; may be repeated
    #[arg(long, value_name = "ID")]
    student: Vec<String>,
    /// Run every case, even where a saved outcome still holds
    #[arg(long)]
    rerun: bool,
    /// Grade even if a reference fails a case, or case files have CRLF, a BOM or UTF-16
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Grade {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let mut workspace = Workspace::open(&self.suite, &self.judging, console)?;
        let problems = workspace.load(&workspace.selected()?, true)?;
        let inputs: Vec<PathBuf> =
            self.submissions.iter().chain(&self.out.gradebook).cloned().collect();
        let reports = self.reports.check(&inputs, Some(&workspace.catalog.folder))?;
        let out =
            self.out.check(&self.submissions, problems.iter().any(|problem| problem.is_partial))?;
        workspace.secrets.extend(
            self.out.out.iter().chain(&self.out.gradebook).map(|path| files::resolve(path)),
        );

        let mut unpacked: Option<Scratch> = None;
        let mut temporary_folder = || match &unpacked {
            Some(scratch) => Ok(scratch.path.clone()),
            None => Ok(unpacked.insert(Scratch::new()?).path.clone()),
        };
        let chooser = workspace.chooser();
        let mut class = Intake::new(&chooser, &mut temporary_folder)
            .read(&self.submissions, &infos(&problems))?;
        let everybody: Vec<String> =
            class.submissions.iter().map(|one| one.student.id.clone()).collect();
        self.narrow(&mut class.submissions, &everybody)?;
        if self.reports.gradescope.is_some() {
            crate::report::gradescope::check_count(class.submissions.len())?;
        }
        if let Some(earlier) = out.as_ref().map(Out::earlier).transpose()?.flatten() {
            self.refuse_to_lose_work(&earlier, &class.submissions, &problems)?;
        }
        let copies: Vec<_> = out
            .iter()
            .flat_map(|out| {
                class.submissions.iter_mut().map(|one| out.adopt(one)).collect::<Vec<_>>()
            })
            .collect();

        let mut engine =
            Engine::start(&workspace, &problems, &self.submissions, Trust::Strangers, console)?;
        engine
            .builder
            .expect_class(class.submissions.iter().flat_map(Submission::programs), !self.rerun);
        let store = Store::new(engine.builder.cache_folder(), !self.rerun);
        let rerun = self.rerun_command(&workspace, out.is_some());
        let plan = Plan {
            subject: Subject::Class,
            problems: &problems,
            submissions: &class.submissions,
            fail_fast: false,
            first: &Default::default(),
            rerun: &rerun,
            store: Some(&store),
        };
        if !self.no_check {
            check_suite(&workspace, &engine, &plan, console)?;
        }
        let mut results =
            engine.judge("Grading", case_count(&problems) * class.submissions.len(), |judge| {
                judge.grade(&plan)
            })?;
        results.notes = class.notes;

        let mut account = reuse_account(&results);
        let saved = match &out {
            Some(out) => out.lock().and_then(|_lock| {
                let earlier = out.earlier()?;
                self.complete(&mut results, earlier.as_ref(), &everybody)?;
                for (submission, copies) in class.submissions.iter().zip(&copies) {
                    out.copy_sources(&submission.student.id, copies, &chooser)?;
                }
                out.write(&results, earlier.as_ref(), &mut account)
            }),
            None => self.complete(&mut results, None, &everybody),
        };
        reports.deliver(&results, console)?;
        reports.say_after(console, &account)?;
        saved.map(|()| status_of(&results))
    }

    fn narrow(&self, submissions: &mut Vec<Submission>, everybody: &[String]) -> Result<()> {
        if let Some(unknown) = self.student.iter().find(|id| !everybody.contains(id)) {
            let by_name = submissions.iter().find(|one| {
                one.student.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(unknown))
            });
            let mend = by_name.map_or_else(
                || text::suggestion(unknown, everybody.iter().map(String::as_str)),
                |one| format!("give the id, `{}`", one.student.id),
            );
            bail!("no submission has the id `{}`; {mend}", text::visible(unknown));
        }
        submissions.retain(|one| self.student.is_empty() || self.student.contains(&one.student.id));
        Ok(())
    }

    /// Forgetting a download, or adding `-p`, is an easy slip. It must not reach a gradebook, or
    /// pass for a small regrade.
    fn refuse_to_lose_work(
        &self,
        earlier: &Results,
        submissions: &[Submission],
        problems: &[Problem],
    ) -> Result<()> {
        if self.out.gradebook.is_none() && self.student.is_empty() {
            return Ok(());
        }
        let by_id: HashMap<&str, &Submission> =
            submissions.iter().map(|one| (one.student.id.as_str(), one)).collect();
        let is_still_there = |student: &str, problem: &str| {
            let Some(submission) = by_id.get(student) else { return !self.student.is_empty() };
            let mut entries = problems.iter().zip(&submission.entries);
            entries.any(|(selected, entry)| {
                selected.info.id == problem && !matches!(entry, Entry::Missing)
            })
        };
        let lost = earlier.entries().filter(|(one, problem)| {
            problem.verdict != Verdict::Missing && !is_still_there(&one.student.id, &problem.id)
        });
        let lost =
            text::list(lost.map(|(one, problem)| format!("{} ({})", one.student, problem.id)), 6);
        ensure!(
            lost.is_empty(),
            "--out holds work that this run would drop: {lost}. Name every download and problem again (only what changed will run), or give a new --out"
        );
        Ok(())
    }

    /// After `--student`, takes the others from the earlier results.
    fn complete(
        &self,
        results: &mut Results,
        earlier: Option<&Results>,
        everybody: &[String],
    ) -> Result<()> {
        if !self.student.is_empty() {
            earlier.map_or(Ok(()), |earlier| results.keep_others_from(earlier))?;
            results.partial |= everybody.iter().any(|id| results.student(id).is_none());
        }
        Ok(())
    }

    /// With `--out`, the commands name everything in full, so that they work from any folder.
    fn rerun_command(&self, workspace: &Workspace<'_>, is_for_anywhere: bool) -> Rerun {
        let downloads = self.submissions.iter().map(Into::into).collect();
        if !is_for_anywhere {
            return Rerun {
                downloads,
                ..self.judging.rerun(self.suite.config.as_deref(), self.suite.cases.as_deref(), &[])
            };
        }
        let config = workspace.config.path();
        let cases = Some(workspace.catalog.folder.as_path())
            .filter(|_| config.is_none() || self.suite.cases.is_some());
        let mut rerun = self.judging.rerun(config, cases, &[]);
        if rerun.grader != "grader" {
            rerun.grader = std::env::current_exe().map_or(rerun.grader, Into::into);
        }
        rerun
    }
}

fn reuse_account(results: &Results) -> String {
    let ran = || {
        results
            .entries()
            .filter(|(_, problem)| problem.failure.is_none())
            .flat_map(|(_, problem)| &problem.cases)
    };
    match ran().filter(|case| case.reused).count() {
        0 => String::new(),
        reused => format!(
            "Ran {}, and reused {reused} whose outcome still holds (--rerun runs all).\n",
            text::count(ran().count() - reused, "case")
        ),
    }
}

/// A fault in the suite would count against every student, so it stops the grading.
fn check_suite(
    workspace: &Workspace<'_>,
    engine: &Engine<'_>,
    plan: &Plan<'_>,
    console: &Console,
) -> Result<()> {
    let problems = plan.problems;
    if let Some(faults) = encoding_faults(problems, Depth::Whole)? {
        bail!(
            "{faults}\n  Nobody was graded. To grade against the files as they are, add --no-check."
        );
    }
    for problem in problems {
        let Some(reference) = &problem.info.reference else { continue };
        let entries = vec![Entry::Program(workspace.program(reference)?)];
        let submissions = &[Submission::new("reference", None, entries)];
        let problems = std::slice::from_ref(problem);
        let plan = Plan { subject: Subject::Reference, problems, submissions, ..*plan };
        let results = engine
            .judge("Checking the reference", case_count(problems), |judge| judge.grade(&plan))?;
        if results.has(Verdict::is_failure) {
            print_aside(&terminal::draw(&results, Detail::Normal, console.stderr_style));
            bail!(
                "the reference of {} does not pass its own cases, so nobody was graded. Mend the case or the reference, or add --no-check",
                text::visible(&problem.info.id)
            );
        }
    }
    Ok(())
}
