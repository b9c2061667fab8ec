//! `grader stress`: looks for an input on which a program fails, and makes it small.

mod class;
mod fewest;
mod stored_cases;
mod summary;

use std::fs;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};

pub use self::class::ClassStress;
use self::stored_cases::NewCase;
use super::printer::{Conclusion, Printer};
use super::stand_in;
use crate::config::Settings;
use crate::model::Entry;
use crate::report::Style;
use crate::search::{
    Search, SearchOptions, SearchResult, StressRunner, StressSetup, Toolkit, TrialResult,
};
use crate::suite::{Problem, ProblemInfo, folder_of};
use crate::util::{Interrupted, text};
use crate::workspace::{Engine, Event, Stage, Target, TempFolder, Trust, Workspace};

/// The flags of `grader stress`, under the same names.
pub struct StressRequest {
    pub target: Target,
    pub search: SearchOptions,
    pub from: Option<String>,
    pub save: Option<String>,
    pub shrink_runs: u64,
}

/// Inputs come from the generator, unless `--from` gives one.
enum InputSource {
    Search(Search),
    Given { origin: String, input: Vec<u8> },
}

impl StressRequest {
    /// The result does not depend on the number of jobs. If interrupted, it shows the best so far.
    pub fn run(&self, workspace: &Workspace<'_>, printer: Printer) -> Result<Conclusion> {
        let (setup, program, source, new_case) = self.prepare(workspace)?;
        let problems = std::slice::from_ref(&setup.problem);
        let trust = if program.is_command() { Trust::OwnCommand } else { Trust::OneProgram };
        let engine = Engine::start(workspace, problems, &[], trust)?;
        let (scratch, began) = (TempFolder::new()?, Instant::now());
        let (result, is_interrupted) = engine.run_stage(Stage::TryingInputs, 0, |judge| {
            let runner = StressRunner::build(judge, &setup, &scratch.path);
            let result = runner.and_then(|mut runner| {
                runner.load(&program)?;
                source.run(runner, self.shrink_runs)
            });
            (result, judge.session.is_interrupted())
        });
        if is_interrupted && !result.as_ref().is_ok_and(|found| found.failure.is_some()) {
            bail!(Interrupted);
        }
        let result = result.map_err(|error| anyhow!(error.render(Style::PLAIN)))?;
        ensure!(result.tried > 0, "--duration ended before any input was tried; give it more time");
        if result.tried == 1 && result.repeats > 1 && result.failure.is_none() {
            workspace.listener.notify(Event::Warning(summary::SEED_IGNORED));
        }
        let Some((_, failure)) = &result.failure else {
            (printer.print)(summary::no_failure(self.from.is_some(), &result, began.elapsed()))?;
            return Ok(Conclusion::Success);
        };
        // What was found is saved even if it cannot be shown.
        let report = summary::failure(
            &result,
            &setup.problem.info.id,
            (self.from.is_some(), self.save.is_some()),
            printer.style,
        );
        let shown = (printer.print)(report);
        if let Some(new_case) = new_case {
            (printer.print)(new_case.save(failure, &setup.problem)?)?;
        }
        shown.map(|()| if is_interrupted { Conclusion::Interrupted } else { Conclusion::Failure })
    }

    /// Finds whatever is wrong with the request before any program is built.
    fn prepare(
        &self,
        workspace: &Workspace<'_>,
    ) -> Result<(StressSetup, Entry, InputSource, Option<NewCase>)> {
        let (selected, overrides) =
            (self.target.problems(workspace)?, &workspace.request.overrides);
        let ids = text::list(selected.iter().map(|problem| text::visible(&problem.id)), 12);
        ensure!(selected.len() == 1, "stress works on one problem; pick one of {ids} with -p");
        let info = &selected[0];
        let notify = |note: &String| workspace.listener.notify(Event::Note(note));
        let (program, reference) = if self.target.is_default() {
            let advice = "name the program to test, as in `grader stress sol.cpp -p ID`";
            let command = workspace.stored_command(info).context(advice)??;
            let reference =
                info.solver().map(|name| workspace.reference_program(name, info)).transpose()?;
            if reference.is_none() {
                notify(&summary::NO_REFERENCE.to_owned());
            }
            (Entry::Program(command), reference)
        } else {
            let mut submission = self.target.submission(workspace, &selected)?;
            submission.notes.iter().for_each(notify);
            (submission.entries.remove(0), Some(stand_in::reference(workspace, info)?))
        };
        let reference = reference.map(Entry::Program);
        let mut toolkit = Toolkit::of(workspace, info)?;
        // If there is no validator at all, the report says so.
        if !toolkit.unsupported.is_empty() {
            toolkit.validation_note(&info.id).inspect(notify);
        }
        let new_case = self.save.as_ref().map(|name| NewCase::plan(info, name)).transpose()?;
        let (problem, source) = match &self.from {
            Some(from) => {
                // Nothing is generated, so the generator need not be built.
                toolkit.generators.clear();
                let (problem, path) = stored_cases::find_input(from, info, overrides)?;
                let origin = text::path(&path);
                let input = fs::read(&path).with_context(|| format!("cannot read {origin}"))?;
                (problem, InputSource::Given { origin, input })
            }
            None => self.search_for(info, overrides)?,
        };
        Ok((StressSetup { problem, toolkit, reference }, program, source, new_case))
    }

    /// With `--save`, inputs are judged as the saved case will be.
    fn search_for(
        &self,
        info: &Arc<ProblemInfo>,
        overrides: &Settings,
    ) -> Result<(Problem, InputSource)> {
        let problem = match &self.save {
            Some(name) => info.planned(&[name], overrides)?,
            None => info.with_a_new_case(overrides)?,
        };
        let mut search = Search::new(&self.search, info)?;
        // Other groups' inputs may break this one's limits.
        if let Some(name) = &self.save
            && problem.cases[0].keys.validator_args.is_some()
            && self.search.args.is_empty()
        {
            search.narrow_to_group(info, folder_of(name));
        }
        Ok((problem, InputSource::Search(search)))
    }
}

impl InputSource {
    /// Finds a failure, and shrinks it if there is a validator to say which inputs are allowed.
    fn run(&self, mut runner: StressRunner<'_>, budget: u64) -> TrialResult<SearchResult> {
        let mut result = match self {
            Self::Search(search) => search.run(&mut runner)?,
            Self::Given { origin, input } => {
                let failure = runner.try_once(input).into_failure(origin, input)?;
                let failure = failure.map(|failure| (origin.clone(), failure));
                SearchResult { tried: 1, failure, ..SearchResult::default() }
            }
        };
        result.shrink(&mut runner, budget).map(|()| result)
    }
}
