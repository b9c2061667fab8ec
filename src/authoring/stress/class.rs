//! `grader stress --class`: looks for inputs that fail the students who pass every case.

use std::slice;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::fewest::{Caught, fewest};
use super::stored_cases::NewCase;
use super::summary::{INPUT_LINES, describe_size};
use crate::authoring::printer::{Conclusion, Printer};
use crate::authoring::stand_in;
use crate::grading::Grading;
use crate::model::{Entry, Student, Verdict};
use crate::report::{Style, failure};
use crate::search::{
    FailingInput, INPUT_WIDTH, Search, SearchOptions, StressRunner, StressSetup, Toolkit, Trial,
    TrialResult,
};
use crate::suite::ProblemInfo;
use crate::util::text::{self, count};
use crate::util::{Interrupted, files};
use crate::workspace::{Engine, Event, Stage, TempFolder, Trust};

pub struct ClassStress<'a> {
    pub grading: Grading<'a>,
    pub search: SearchOptions,
    pub save: Option<String>,
    pub shrink_runs: u64,
}

type Passing<'a> = (&'a Student, &'a Entry);

/// An input, and how each student fails on it, by their index among those who pass.
type Catch = Vec<(usize, FailingInput)>;

impl ClassStress<'_> {
    pub fn run(&self, printer: Printer) -> Result<Conclusion> {
        let Grading { workspace, problems, class, .. } = &self.grading;
        let mut searches = Vec::new();
        for (index, info) in problems.iter().map(|problem| &problem.info).enumerate() {
            match Search::new(&self.search, info) {
                Ok(search) => searches.push((index, info, search)),
                Err(_) if info.authoring.generators.is_empty() => {
                    let note = format!(
                        "{} has no `generator`, so it is left out",
                        text::visible(&info.id)
                    );
                    workspace.listener.notify(Event::Note(&note));
                }
                Err(error) => return Err(error),
            }
            self.save.as_ref().map(|name| NewCase::plan(info, &format!("{name}-1"))).transpose()?;
        }
        ensure!(
            !searches.is_empty(),
            "--class needs a problem with a `generator`; set one in grader.toml"
        );
        let (results, mut conclusion) = (self.grading.verdicts()?, Conclusion::Success);
        for (index, info, search) in searches {
            let has_passed = |id: &str| {
                results.student(id).is_some_and(|one| one.problems[index].verdict == Verdict::Ac)
            };
            let passing = class.submissions.iter().filter(|one| has_passed(&one.student.id));
            let passing = Vec::from_iter(passing.map(|one| (&one.student, &one.entries[index])));
            if self.of_problem(info, &search, &passing, printer)? {
                conclusion = Conclusion::Failure;
            }
        }
        Ok(conclusion)
    }

    /// Returns whether anybody was caught.
    fn of_problem(
        &self,
        info: &Arc<ProblemInfo>,
        search: &Search,
        passing: &[Passing<'_>],
        printer: Printer,
    ) -> Result<bool> {
        let workspace = &self.grading.workspace;
        let flags = &workspace.request.overrides;
        let names = |number: usize| self.save.as_ref().map(|name| format!("{name}-{number}"));
        let setup = StressSetup {
            // Inputs are judged as the saved cases will be.
            problem: names(1).map_or_else(
                || info.with_a_new_case(flags),
                |name| info.planned(&[&name], flags),
            )?,
            toolkit: Toolkit::of(workspace, info)?,
            reference: Some(Entry::Program(stand_in::reference(workspace, info)?)),
        };
        setup
            .toolkit
            .validation_note(&info.id)
            .inspect(|note| workspace.listener.notify(Event::Note(note)));
        let private = Vec::from_iter(self.grading.downloads().map(files::resolve));
        let engine =
            Engine::start(workspace, slice::from_ref(&setup.problem), &private, Trust::Students)?;
        let scratch = TempFolder::new()?;
        let found = engine.run_stage(Stage::TryingInputs, 0, |judge| {
            let found = StressRunner::build(judge, &setup, &scratch.path)
                .and_then(|runner| self.find(runner, search, passing));
            (!judge.session.is_interrupted()).then_some(found)
        });
        let Some(found) = found else { bail!(Interrupted) };
        let (catches, suspects) = found.map_err(|error| anyhow!(error.render(Style::PLAIN)))?;
        // What was found is saved even if it cannot be shown.
        let shown = (printer.print)(summary(&info.id, passing, &catches, &suspects, printer.style));
        let planned = (1..=catches.len()).filter_map(names).map(|name| NewCase::plan(info, &name));
        for (new_case, catch) in planned.collect::<Result<Vec<_>>>()?.iter().zip(&catches) {
            (printer.print)(new_case.save(&catch[0].1, &setup.problem)?)?;
        }
        if self.save.is_none() && !catches.is_empty() {
            (printer.print)("--save secret/NAME keeps these as cases.\n".to_owned())?;
        }
        shown.map(|()| !suspects.is_empty())
    }

    /// The fewest inputs that catch them all, and all who have failed an input.
    fn find(
        &self,
        mut runner: StressRunner<'_>,
        search: &Search,
        passing: &[Passing<'_>],
    ) -> TrialResult<(Vec<Catch>, Caught)> {
        let (mut inputs, mut suspects) = (Vec::<Vec<u8>>::new(), Caught::new());
        for (student, (_, entry)) in passing.iter().enumerate() {
            runner.load(entry)?;
            if runner.first_failure(&Vec::from_iter(inputs.iter().map(Vec::as_slice))).is_none() {
                let mut result = search.run(&mut runner)?;
                result.shrink(&mut runner, self.shrink_runs)?;
                let Some((_, failure)) = result.failure else { continue };
                // Before it was shrunk, the input may catch others too.
                inputs.extend(
                    result.shrinking.map(|it| it.original).into_iter().chain([failure.input]),
                );
                inputs.sort_by_key(Vec::len);
            }
            suspects.insert(student);
        }
        let inputs = Vec::from_iter(inputs.iter().map(Vec::as_slice));
        let mut catches = Vec::from_iter(inputs.iter().map(|_| Catch::new()));
        for (student, (_, entry)) in passing.iter().enumerate().filter(|_| !inputs.is_empty()) {
            runner.load(entry)?;
            for (catch, trial) in
                catches.iter_mut().zip(runner.try_all(&inputs, runner.default_options(), |_| false))
            {
                if let Trial::Failed(failure) = trial {
                    catch.push((student, *failure));
                    suspects.insert(student);
                }
            }
        }
        let sets = Vec::from_iter(
            catches.iter().map(|catch| catch.iter().map(|(student, _)| *student).collect()),
        );
        Ok((
            fewest(&sets).into_iter().map(|index| std::mem::take(&mut catches[index])).collect(),
            suspects,
        ))
    }
}

fn summary(
    id: &str,
    passing: &[Passing<'_>],
    catches: &[Catch],
    suspects: &Caught,
    style: Style,
) -> String {
    let (id, all) = (text::visible(id), count(passing.len(), "student"));
    let names = |students: &Caught| {
        text::list(
            students.iter().map(|&one| text::visible(passing[one].0.to_string())),
            usize::MAX,
        )
    };
    let caught_by = |catch: &Catch| Caught::from_iter(catch.iter().map(|(student, _)| *student));
    let caught = Caught::from_iter(catches.iter().flat_map(caught_by));
    let mut report = match (passing.len(), suspects.len()) {
        (0, _) => {
            return format!("{id}: no student passes every case, so there is nobody to try.\n");
        }
        (_, 0) => {
            return format!(
                "{id}: no input was found that fails any of the {all} with full marks. More --runs or another --seed tries others.\n"
            );
        }
        _ => {
            style.bold(&format!(
                "{id}: caught {} of the {all} with full marks, with {}.",
                caught.len(),
                count(catches.len(), "input")
            )) + "\n"
        }
    };
    for (number, catch) in (1..).zip(catches) {
        let (student, FailingInput { input, outcome, .. }) = &catch[0];
        report += &format!(
            "\nInput {number}, of {}, fails {}.\n",
            describe_size(input),
            names(&caught_by(catch))
        );
        report +=
            &failure::labelled("input", &text::excerpt(input, INPUT_LINES, 0, INPUT_WIDTH), style);
        let mut details = outcome.failure.as_deref().cloned().unwrap_or_default();
        details.input.clear();
        report += &failure::heading(outcome.verdict, &passing[*student].0.to_string(), style);
        report += &failure::details(&details, outcome.mismatch, style);
    }
    if caught.len() < suspects.len() {
        report += &format!(
            "\nThese failed an input once, and then passed it: {}.\n",
            names(&(suspects - &caught))
        );
    }
    report
}
