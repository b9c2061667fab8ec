use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Status;
use super::console::{Console, print_aside};
use super::engine::{Engine, Trust, case_count};
use super::flags::{JudgeFlags, SuiteFlags};
use super::reports::ReportFlags;
use super::workspace::{Workspace, infos};
use crate::judge::{Plan, Rerun};
use crate::report::terminal::{self, Detail};
use crate::results::{Subject, Verdict};
use crate::submission::{Entry, Student, Submission, read_class};
use crate::suite::{Depth, Problem, encoding_faults};
use crate::text;

/// Grade a class: a folder with one subfolder or file for each student
#[derive(clap::Args)]
pub struct Grade {
    /// The folder of submissions
    submissions: PathBuf,
    /// Grade even if a reference fails a case, or case files have CRLF, a BOM or UTF-16
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Grade {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let workspace = Workspace::open(&self.suite, &self.judging, console)?;
        let problems = workspace.load(&workspace.selected()?, true)?;
        let (submissions, passed_over) =
            read_class(&self.submissions, &workspace.chooser(), &infos(&problems))?;
        if !passed_over.is_empty() {
            console.warn(&format!(
                "not taken for students: {}",
                text::list(passed_over.iter().map(text::path), 8)
            ));
        }
        let private = std::slice::from_ref(&self.submissions);
        let reports = self.reports.check(private, Some(&workspace.catalog.folder))?;
        let engine = Engine::start(&workspace, &problems, private, Trust::Strangers, console)?;
        let rerun = self.judging.rerun(&self.suite, &[]);
        if !self.no_check {
            check_suite(&workspace, &problems, &engine, &rerun, console)?;
        }

        let plan = Plan {
            subject: Subject::Class,
            problems: &problems,
            submissions: &submissions,
            fail_fast: false,
            rerun: &rerun,
        };
        let results =
            engine.judge("Grading", case_count(&problems) * submissions.len(), |judge| {
                judge.grade(&plan)
            })?;
        reports.deliver(&results, console)?;
        Ok(if results.has(|verdict| verdict == Verdict::Error) {
            Status::Trouble
        } else {
            Status::Success
        })
    }
}

/// A fault in the suite would count against every student, so it stops the grading.
fn check_suite(
    workspace: &Workspace<'_>,
    problems: &[Problem],
    engine: &Engine<'_>,
    rerun: &Rerun,
    console: &Console,
) -> Result<()> {
    if let Some(faults) = encoding_faults(problems, Depth::Whole)? {
        bail!(
            "{faults}\n  Nobody was graded. To grade against the files as they are, add --no-check."
        );
    }
    for problem in problems {
        let Some(reference) = &problem.info.reference else { continue };
        let entries = vec![Entry::Program(workspace.program(reference)?)];
        let submission = Submission {
            student: Student::called("reference"),
            path: None,
            entries,
            notes: Vec::new(),
        };
        let problems = std::slice::from_ref(problem);
        let plan = Plan {
            subject: Subject::Reference,
            problems,
            submissions: &[submission],
            fail_fast: false,
            rerun,
        };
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
