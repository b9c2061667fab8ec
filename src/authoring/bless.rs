//! `grader bless`: writes a program's output as the expected one.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::parallel::{JobResult, build_and_run};
use super::printer::{Conclusion, Printer};
use super::record::CaseWriter;

use crate::judge::{BuiltPrograms, CapturedOutput, NotBuilt, RunResult};
use crate::model::{Failure, Mismatch};
use crate::report::failure;
use crate::report::terminal::Verbosity;
use crate::suite::{Case, Problem, ScanDepth, encoding_faults, unused_settings_warning};
use crate::util::text;
use crate::workspace::{Engine, Event, Stage, Target, Workspace, case_count};

/// How many differences or failures are shown in full without -v.
const SHOWN_IN_FULL: usize = 5;

pub struct BlessRequest {
    pub target: Target,
    pub mode: BlessMode,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BlessMode {
    WriteMissing,
    Overwrite,
    Check,
}

#[derive(Clone, Copy, PartialEq)]
enum ExpectedState {
    UpToDate,
    Created,
    Replaced,
    Differs,
    Missing,
    /// The run failed, or the file could not be written. Nothing was changed.
    Failed,
}

struct ExpectedFile {
    path: PathBuf,
    state: ExpectedState,
    /// The difference from the file as it was, or what went wrong.
    explanation: Option<(Option<Mismatch>, Failure)>,
}

impl BlessRequest {
    pub fn run(&self, workspace: &Workspace<'_>, printer: Printer) -> Result<Conclusion> {
        let notify = |note: &String| workspace.listener.notify(Event::Note(note));
        let (problems, found) = self.target.resolve(workspace, false)?;
        check_problems(workspace, &problems)?;
        found.notes.iter().for_each(notify);
        let engine = Engine::start(workspace, &problems, &[], self.target.trust())?;
        let blesser = Blesser { mode: self.mode, writer: CaseWriter::new(&workspace.catalog) };
        let jobs = engine.run_stage(Stage::Running, case_count(&problems), |judge| {
            build_and_run(
                judge,
                &Vec::from_iter(problems.iter().map(|problem| problem.cases.len())),
                // No checker is built, since it would trust the very files that are in question.
                |worker, job| judge.build_for_output(worker, &found.entries[job], &problems[job]),
                |worker, job, programs, index| {
                    let case = &problems[job].cases[index];
                    let result = judge.run(worker, &programs.spec(case), &|| false);
                    blesser.bless_case(&problems[job], case, result)
                },
            )
        });
        if self.mode != BlessMode::Check {
            blesser.writer.save()?;
        }
        let states = print_summary(&problems, jobs?, printer)?;
        if states.contains(&ExpectedState::Failed) {
            self.target.path_hint(&problems).inspect(notify);
            return Ok(Conclusion::Error);
        }
        let is_stale = states.iter().any(|state| *state != ExpectedState::UpToDate);
        let has_failed = is_stale && self.mode == BlessMode::Check;
        Ok(if has_failed { Conclusion::Failure } else { Conclusion::Success })
    }
}

fn check_problems(workspace: &Workspace<'_>, problems: &[Problem]) -> Result<()> {
    if let Some(problem) = problems.iter().find(|problem| problem.info.interactor.is_some()) {
        let id = text::visible(&problem.info.id);
        bail!("{id} is interactive, so it has no outputs to write; pick other problems with -p");
    }
    let faults = encoding_faults(problems, ScanDepth::Start)?;
    for warning in faults.into_iter().chain(unused_settings_warning(problems)) {
        workspace.listener.notify(Event::Warning(&warning));
    }
    Ok(())
}

struct Blesser {
    mode: BlessMode,
    writer: CaseWriter,
}

impl Blesser {
    fn bless_case(&self, problem: &Problem, case: &Case, result: RunResult) -> Vec<ExpectedFile> {
        let failed = |path: &PathBuf, failure: Option<Failure>| {
            let explanation = failure.map(|failure| (None, failure));
            ExpectedFile { path: path.clone(), state: ExpectedState::Failed, explanation }
        };
        let (outcome, main_paths) = (result.outcome(), problem.expected_paths(case));
        let Some(outputs) = result.outputs.filter(|all| all.iter().all(|one| one.exists)) else {
            return vec![failed(&main_paths[0], outcome.failure.map(|failure| *failure))];
        };
        let bless = |output: &CapturedOutput| {
            let paths = output.expected.as_ref().map_or(&main_paths[..], std::slice::from_ref);
            self.bless_output(case, output, paths).unwrap_or_else(|error| {
                let cause = format!("The file could not be written: {error}");
                failed(&paths[0], Some(Failure::because(cause)))
            })
        };
        outputs.iter().map(bless).collect()
    }

    /// There are two `paths` if the case has both a `.out` and a `.ans`.
    fn bless_output(
        &self,
        case: &Case,
        output: &CapturedOutput,
        paths: &[PathBuf],
    ) -> io::Result<ExpectedFile> {
        let difference = if output.has_expected_file { output.failure()? } else { None };
        let state = match (self.mode, output.has_expected_file) {
            (BlessMode::Check, false) => ExpectedState::Missing,
            (_, false) => ExpectedState::Created,
            _ if difference.is_none() => ExpectedState::UpToDate,
            (BlessMode::Overwrite, _) => ExpectedState::Replaced,
            _ => ExpectedState::Differs,
        };
        if matches!(state, ExpectedState::Created | ExpectedState::Replaced) {
            // `generate` makes only the main output, so a `.err` or `.expected/` stays the user's.
            let input = case.input.as_deref().filter(|_| output.expected.is_none());
            for path in paths {
                self.writer.write(path, output.outputs.actual(), input)?;
            }
        }
        let explanation = difference.map(|(mismatch, failure)| (Some(mismatch), failure));
        Ok(ExpectedFile { path: paths[0].clone(), state, explanation })
    }
}

type BlessJob = JobResult<BuiltPrograms, Vec<ExpectedFile>, NotBuilt>;

/// Returns the state of every expected file.
fn print_summary(
    problems: &[Problem],
    jobs: Vec<BlessJob>,
    printer: Printer,
) -> Result<Vec<ExpectedState>> {
    let Printer { verbosity, style, print } = printer;
    let (mut report, mut states, mut explained) = (String::new(), Vec::new(), 0);
    for (problem, job) in problems.iter().zip(jobs) {
        if let Err(error) = &job {
            states.extend(problem.cases.iter().map(|_| ExpectedState::Failed));
            report += &failure::heading(error.verdict, &problem.info.id, style);
            report += &failure::details(&error.failure, None, style);
        }
        for file in job.into_iter().flat_map(|(_, cases)| cases).flatten() {
            states.push(file.state);
            let label = match file.state {
                ExpectedState::Failed => "not written",
                _ if verbosity == Verbosity::Quiet => continue,
                ExpectedState::UpToDate => continue,
                ExpectedState::Created => "wrote",
                ExpectedState::Missing => "missing",
                ExpectedState::Replaced => "replaced",
                ExpectedState::Differs => "would change",
            };
            report += &format!("{} {}\n", style.bold(label), text::path(&file.path));
            let Some((mismatch, cause)) = &file.explanation else { continue };
            explained += 1;
            if explained <= SHOWN_IN_FULL || verbosity == Verbosity::Verbose {
                report += &failure::details(cause, *mismatch, style);
            } else {
                report += &format!("  {}\n", failure::sentence(cause));
            }
        }
    }
    let count = |state| states.iter().filter(|other| **other == state).count();
    let parts = [
        (count(ExpectedState::UpToDate), "up to date"),
        (count(ExpectedState::Created), "written"),
        (count(ExpectedState::Replaced), "replaced"),
        (count(ExpectedState::Missing), "missing (drop --check to write them)"),
        (count(ExpectedState::Differs), "different (--overwrite replaces them)"),
        (count(ExpectedState::Failed), "left alone after a failure"),
    ];
    print(format!("{report}{}.\n", text::breakdown("expected output", &parts))).map(|()| states)
}
