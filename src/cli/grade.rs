use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Status;
use super::cluster::ClusterFlags;
use super::console::{Console, eprint};
use super::engine::{Engine, TempFolder, Trust, case_count, most_memory};
use super::flags::{JudgeFlags, SuiteFlags};
use super::out::{Out, OutFlags};
use super::regrade::Regrade;
use super::report::status_of;
use super::reports::ReportFlags;
use super::workspace::{Workspace, infos};
use crate::config::Settings;
use crate::grading::{Class, slurm};
use crate::judge::{OutcomeCache, Plan, RerunCommand};
use crate::model::{Entry, Results, ShardIndex, Subject, Submission, Verdict};
use crate::report::terminal::{self, Verbosity};
use crate::suite::{Depth, Filter, Problem, encoding_faults};
use crate::util::{files, text};

const EXAMPLES: &str = "\
Examples:
  grader grade class/ --csv grades.csv
  grader grade submissions.zip late.zip --gradebook export.csv --column \"Quiz 1\" --out results
  grader grade submissions.zip --slurm 16 --sbatch-arg=--time=30 --out results";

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
    cluster: ClusterFlags,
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
            [
                &self.out.out,
                &self.out.gradebook,
                &self.cluster.for_out,
                &self.cluster.for_gradebook,
            ]
            .into_iter()
            .flatten()
            .map(|path| files::resolve(path)),
        );

        let mut unpacked: Option<TempFolder> = None;
        let mut temporary_folder = || match &unpacked {
            Some(scratch) => Ok(scratch.path.clone()),
            None => Ok(unpacked.insert(TempFolder::new()?).path.clone()),
        };
        let detector = workspace.detector();
        let mut class =
            Class::read(&self.submissions, &detector, &infos(&problems), &mut temporary_folder)?;
        let everybody: Vec<String> =
            class.submissions.iter().map(|one| one.student.id.clone()).collect();
        let regrade =
            Regrade { students: &self.student, fills_gradebook: self.out.gradebook.is_some() };
        regrade.narrow(&mut class.submissions, &everybody)?;
        if self.reports.gradescope.is_some() {
            crate::report::gradescope::check_count(class.submissions.len())?;
        }
        if let Some(earlier) = out.as_ref().map(Out::earlier).transpose()?.flatten() {
            let handed_in = |one: &Submission| {
                let entries = problems
                    .iter()
                    .zip(&one.entries)
                    .filter(|(_, entry)| !matches!(entry, Entry::Missing));
                entries.map(|(problem, _)| problem.info.id.as_str()).collect()
            };
            regrade.refuse_to_lose_work(
                &earlier,
                class.submissions.iter().map(|one| (&one.student, handed_in(one))),
            )?;
        }
        let home =
            self.out.out.as_ref().or(self.cluster.for_out.as_ref()).map(|folder| Out::at(folder));
        let copies: Vec<_> = class
            .submissions
            .iter_mut()
            .filter_map(|one| Some(home.as_ref()?.adopt(one)))
            .collect();

        if !self.no_check
            && let Some(faults) = encoding_faults(&problems, Depth::Whole)?
        {
            bail!(
                "{faults}\n  Nobody was graded. To grade against the files as they are, add --no-check."
            );
        }
        let mut results = match (self.cluster.slurm, self.cluster.shard) {
            (Some(count), _) => {
                let whole =
                    workspace.shard(ShardIndex { index: 1, count }, &problems, &class.submissions);
                self.cluster.grade(count, &self.shard_arguments(), &workspace, &whole, console)?
            }
            (_, Some(share)) => {
                slurm::ensure_room(most_memory(&problems), self.judging.jobs())?;
                let shard = workspace.shard(share, &problems, &class.submissions);
                class.submissions.retain(|one| share.has_student(&one.student.id));
                let results = self.judge(&workspace, &problems, &class.submissions, console)?;
                Results { partial: true, shard: Some(shard), ..results }
            }
            _ => self.judge(&workspace, &problems, &class.submissions, console)?,
        };
        results.notes = class.notes;
        results.downloads =
            self.submissions.iter().map(|path| files::name(&files::resolve(path))).collect();

        let mut account = reuse_account(&results);
        let saved = match &out {
            Some(out) => out.lock().and_then(|_lock| {
                let earlier = out.earlier()?;
                regrade.complete(&mut results, earlier.as_ref(), &everybody)?;
                for (submission, copies) in class.submissions.iter().zip(&copies) {
                    out.copy_sources(&submission.student.id, copies, &detector)?;
                }
                out.write(&results, earlier.as_ref(), &mut account)
            }),
            None => regrade.complete(&mut results, None, &everybody),
        };
        reports.deliver(&results, console)?;
        reports.say_after(console, &account)?;
        saved.map(|()| status_of(&results))
    }

    fn judge(
        &self,
        workspace: &Workspace<'_>,
        problems: &[Problem],
        submissions: &[Submission],
        console: &Console,
    ) -> Result<Results> {
        let cases_digest = Some(self.cases_digest(workspace, problems)?);
        let mut engine =
            Engine::start(workspace, problems, &self.submissions, Trust::Strangers, console)?;
        engine.builder.expect_class(submissions.iter().flat_map(Submission::programs), !self.rerun);
        let store = OutcomeCache::new(engine.builder.cache_folder(), !self.rerun);
        let plan = Plan {
            subject: Subject::Class,
            problems,
            submissions,
            fail_fast: false,
            first: &Default::default(),
            rerun: &self
                .rerun_command(workspace, self.out.out.is_some() || self.cluster.for_out.is_some()),
            store: Some(&store),
            is_share_of_cases: false,
        };
        if !self.no_check {
            check_references(workspace, &engine, &plan, console)?;
        }
        let results =
            engine.judge("Grading", case_count(problems) * submissions.len(), |judge| {
                judge.grade(&plan)
            })?;
        Ok(Results { cases_digest, ..results })
    }

    /// Flags are left out: more `--time` for one student is a ruling, not a change to the suite.
    fn cases_digest(&self, workspace: &Workspace<'_>, problems: &[Problem]) -> Result<String> {
        let plain =
            Filter { cases: &self.suite.case, flags: &Settings::default(), needs_expected: false };
        Ok(workspace.fingerprint(&plain.load(&infos(problems))?))
    }

    /// What makes another `grade` judge just as this one would.
    fn shard_arguments(&self) -> Vec<OsString> {
        let mut words = self
            .judging
            .rerun(self.suite.config.as_deref(), self.suite.cases.as_deref(), &[])
            .flags;
        let joined =
            |flag: &str, value: &std::ffi::OsStr| OsString::from_iter([flag.as_ref(), value]);
        words.extend(self.suite.problem.iter().map(|id| joined("--problem=", id.as_ref())));
        words.extend(self.suite.case.iter().map(|glob| joined("--case=", glob.as_ref())));
        words.extend(self.out.out.iter().map(|folder| joined("--for-out=", folder.as_ref())));
        words.extend(
            self.out.gradebook.iter().map(|file| joined("--for-gradebook=", file.as_ref())),
        );
        words.extend(self.rerun.then(|| "--rerun".into()));
        words.extend(self.no_check.then(|| "--no-check".into()));
        words.push("--".into());
        words.extend(self.submissions.iter().map(Into::into));
        words
    }

    /// With `--out`, the commands name everything in full, so that they work from any folder.
    fn rerun_command(&self, workspace: &Workspace<'_>, is_for_anywhere: bool) -> RerunCommand {
        let downloads = self.submissions.iter().map(Into::into).collect();
        if !is_for_anywhere {
            return RerunCommand {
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
fn check_references(
    workspace: &Workspace<'_>,
    engine: &Engine<'_>,
    plan: &Plan<'_>,
    console: &Console,
) -> Result<()> {
    for problem in plan.problems {
        let Some(reference) = &problem.info.reference else { continue };
        let entries = vec![Entry::Program(workspace.program(reference)?)];
        let submissions = &[Submission::new("reference", None, entries)];
        let problems = std::slice::from_ref(problem);
        let plan = Plan { subject: Subject::Reference, problems, submissions, ..*plan };
        let results = engine
            .judge("Checking the reference", case_count(problems), |judge| judge.grade(&plan))?;
        if results.has(Verdict::is_failure) {
            eprint(&terminal::render(&results, Verbosity::Normal, console.stderr_style));
            bail!(
                "the reference of {} does not pass its own cases, so nobody was graded. Mend the case or the reference, or add --no-check",
                text::visible(&problem.info.id)
            );
        }
    }
    Ok(())
}
