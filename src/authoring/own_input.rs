//! `grader run --input`: runs a program on one input that is no case.

use std::slice;

use anyhow::{Result, anyhow, ensure};

use crate::judge::{Judge, NotBuilt};
use crate::model::{Entry, Outcome};
use crate::report::Style;
use crate::search::{TempCase, TrialError, TrialResult, bytes_of, main_output};
use crate::suite::Problem;
use crate::util::{Interrupted, text};
use crate::workspace::{Engine, Stage, Target, TempFolder, Trust, Workspace};

pub struct TriedInput {
    pub problem: String,
    pub output: Vec<u8>,
    /// `None` if the program ended well, and there is nothing to judge its output by.
    pub outcome: Option<Outcome>,
}

pub fn try_input(workspace: &Workspace<'_>, target: &Target, input: &[u8]) -> Result<TriedInput> {
    let selected = target.problems(workspace)?;
    let ids = text::list(selected.iter().map(|problem| text::visible(&problem.id)), 12);
    ensure!(selected.len() == 1, "--input is for one problem; pick one of {ids} with -p");
    let (info, submission) = (&selected[0], target.submission(workspace, &selected)?);
    ensure!(
        info.assignment.tests.is_none(),
        "the cases of {ids} are unit tests, which take no input; drop --input"
    );
    let solver = info.solver().filter(|_| !target.is_default());
    let reference =
        solver.map(|name| workspace.reference_program(name, info)).transpose()?.map(Entry::Program);
    let problem = info.with_a_visible_case(&workspace.request.overrides)?;
    let mut engine = Engine::start(
        workspace,
        slice::from_ref(&problem),
        &[],
        Trust::in_programs_of(&submission),
    )?;
    engine.output_options.keeps_all = true;
    let (tried, is_interrupted) = engine.run_stage(Stage::Running, 0, |judge| {
        (
            run(judge, &problem, (&submission.entries[0], reference.as_ref()), input),
            judge.session.is_interrupted(),
        )
    });
    ensure!(!is_interrupted, Interrupted);
    let (output, outcome) = tried.map_err(|error| anyhow!(error.render(Style::PLAIN)))?;
    Ok(TriedInput { problem: info.id.clone(), output, outcome })
}

fn run(
    judge: &Judge<'_>,
    problem: &Problem,
    (entry, reference): (&Entry, Option<&Entry>),
    input: &[u8],
) -> TrialResult<(Vec<u8>, Option<Outcome>)> {
    let (scratch, worker) = (TempFolder::new()?, &mut judge.session.worker());
    let temp = TempCase::new(&scratch.path)?;
    let mut case = temp.with_input(&problem.cases[0], input)?;
    if let Some(reference) = reference {
        let built = judge
            .build_for_output(worker, reference, problem)
            .map_err(TrialError::not_built("reference"))?;
        let answer = main_output(judge.run(worker, &built.spec(&case), &|| false));
        let answer = answer.map_err(|outcome| {
            TrialError::reference_failed(
                "that input, which may break the problem's rules",
                *outcome,
            )
        })?;
        temp.set_expected(&mut case, answer.as_ref().map(bytes_of).transpose()?.as_deref())?;
    }
    let is_judged = reference.is_some() || problem.info.interactor.is_some();
    let built = if is_judged {
        judge.build(worker, entry, problem)
    } else {
        judge.build_for_output(worker, entry, problem)
    };
    let built = match built {
        Ok(built) => built,
        Err(NotBuilt { verdict, failure }) => {
            return Ok((Vec::new(), Some(Outcome::failed(verdict, *failure))));
        }
    };
    let result = judge.run(worker, &built.spec(&case), &|| false);
    let (output, outcome) = (result.outputs.first().map(bytes_of).transpose()?, result.outcome());
    Ok((output.unwrap_or_default(), (is_judged || main_output(result).is_err()).then_some(outcome)))
}
