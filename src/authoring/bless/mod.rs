//! `grader bless`: makes the suite expect what a program does.

mod change;
mod content;
mod file_uses;
mod plan;
mod renames;
mod review;
mod summary;

use anyhow::{Result, bail};

use self::change::{ChangeKind, Editor, SuiteChange};
pub use self::plan::BlessMode;
use self::plan::Planner;
use self::review::Ask;
use super::parallel::build_and_run;
use super::printer::{Conclusion, Printer};
use crate::judge::{DiffDetail, OutputOptions};
use crate::model::Submission;
use crate::report::terminal::Verbosity;
use crate::suite::{Problem, ScanDepth, encoding_faults, unused_settings_warning};
use crate::util::text;
use crate::workspace::{Engine, Event, Stage, Target, Trust, Workspace, case_count};

pub struct BlessRequest {
    pub target: Target,
    pub mode: BlessMode,
}

impl BlessRequest {
    /// `ask` is used only for a review.
    pub fn run(
        &self,
        workspace: &Workspace<'_>,
        printer: Printer,
        ask: Ask<'_>,
    ) -> Result<Conclusion> {
        let notify = |note: &String| workspace.listener.notify(Event::Note(note));
        let (problems, found) = self.target.resolve(workspace, false)?;
        check_problems(workspace, &problems, &found)?;
        found.notes.iter().for_each(notify);
        let mut engine = Engine::start(workspace, &problems, &[], Trust::in_programs_of(&found))?;
        let is_whole = printer.verbosity == Verbosity::Verbose || self.mode == BlessMode::Review;
        let detail = if is_whole { DiffDetail::Whole } else { DiffDetail::Counted };
        engine.output_options = OutputOptions { detail, keeps_all: true };
        engine.set_up(&problems, &found);
        let planner = Planner::new(self.mode, detail, workspace.config.path(), &problems);
        let editor = Editor::new(&workspace.catalog);
        let jobs = engine.run_stage(Stage::Running, case_count(&problems), |judge| {
            build_and_run(
                judge,
                &Vec::from_iter(problems.iter().map(|problem| problem.cases.len())),
                // No checker is built, since it would trust the very files that are in question.
                |worker, job| judge.build_for_output(worker, &found.entries[job], &problems[job]),
                |worker, job, programs, index| {
                    let (problem, case) = (&problems[job], &problems[job].cases[index]);
                    if case.options.test.is_some() || problem.info.interactor.is_some() {
                        return Vec::new();
                    }
                    // What a known failure prints is wrong, and must not become what is expected.
                    if case.is_skipped() || case.keys.known_failure.is_some() {
                        return vec![SuiteChange::new(case.shown(), ChangeKind::Excused)];
                    }
                    let run = || judge.run(worker, &programs.spec(case), &|| false);
                    let mut changes = planner.changes(problem, case, programs.runnable(), run);
                    changes.iter_mut().for_each(|change| self.settle(change, &editor));
                    changes
                },
            )
        });
        let reviewed = jobs.map_err(Into::into).and_then(|mut jobs| {
            let is_review = self.mode == BlessMode::Review;
            let is_answered =
                !is_review || review::review(&problems, &mut jobs, &editor, printer, ask)?;
            anyhow::Ok((jobs, is_answered))
        });
        if self.mode != BlessMode::Check {
            editor.save()?;
        }
        let (jobs, is_answered) = reviewed?;
        let left = summary::print(&problems, jobs, self.mode, printer)?;
        if left.contains(&ChangeKind::Failed) {
            self.target.path_hint(&problems).inspect(notify);
            return Ok(Conclusion::Error);
        }
        let has_failed = match self.mode {
            BlessMode::WriteMissing => false,
            BlessMode::Check | BlessMode::Overwrite => !left.is_empty(),
            BlessMode::Review => !is_answered || left.contains(&ChangeKind::ByHand),
        };
        Ok(if has_failed { Conclusion::Failure } else { Conclusion::Success })
    }

    /// Makes the change at once if the mode allows it, so that no output has to be kept for long.
    fn settle(&self, change: &mut SuiteChange, editor: &Editor) {
        match (self.mode, change.kind) {
            (BlessMode::Review, _) => change.put_aside(),
            (BlessMode::Overwrite, _) | (BlessMode::WriteMissing, ChangeKind::Create) => {
                editor.apply(change)
            }
            (BlessMode::WriteMissing | BlessMode::Check, _) => change.edit = None,
        }
    }
}

fn check_problems(
    workspace: &Workspace<'_>,
    problems: &[Problem],
    found: &Submission,
) -> Result<()> {
    if problems.iter().all(|problem| problem.info.interactor.is_some()) {
        let id = text::list(problems.iter().map(|problem| text::visible(&problem.info.id)), 1);
        bail!("{id} is interactive, so it has no outputs to write; pick other problems with -p");
    }
    // A command's own tests may be about line endings and encodings.
    let faults =
        if found.is_command() { None } else { encoding_faults(problems, ScanDepth::Start)? };
    for warning in faults.into_iter().chain(unused_settings_warning(problems)) {
        workspace.listener.notify(Event::Warning(&warning));
    }
    Ok(())
}
