//! `grader run --input`: runs a program on one input that is no case.

use std::slice;

use anyhow::{Result, anyhow, ensure};

use crate::judge::{Diagnoser, Judge, NotBuilt};
use crate::model::{Entry, Findings, Outcome, Program, Typing, Verdict};
use crate::report::Style;
use crate::search::{TempCase, TrialError, TrialResult, bytes_of, main_output};
use crate::suite::Problem;
use crate::util::{Interrupted, text};
use crate::workspace::{Engine, Event, Stage, Target, TempFolder, Trust, Workspace};

#[derive(Default)]
pub struct TriedInput {
    pub problem: String,
    pub output: Vec<u8>,
    /// `None` if the program ended well, and there is nothing to judge its output by.
    pub outcome: Option<Outcome>,
    /// `None` unless a faulty line was looked for.
    pub findings: Option<Findings>,
    /// For the user, such as on a missing tool.
    notes: Vec<String>,
}

pub fn try_input(
    workspace: &Workspace<'_>,
    target: &Target,
    input: &[u8],
    diagnoses: bool,
) -> Result<TriedInput> {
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
            run(judge, &problem, (&submission.entries[0], reference.as_ref()), input, diagnoses),
            judge.session.is_interrupted(),
        )
    });
    ensure!(!is_interrupted, Interrupted);
    let mut tried = tried.map_err(|error| anyhow!(error.render(Style::PLAIN)))?;
    let notes = &mut tried.notes;
    if problem.cases[0].keys.typing == Some(Typing::IgnorePrompts) {
        notes.push("prompts are left out of the output, as they are when it is graded".to_owned());
    }
    if !info.assignment.rules.is_empty() {
        notes.push(
            "the problem's rules are checked only on its cases, not on this input".to_owned(),
        );
    }
    submission
        .notes
        .iter()
        .chain(&tried.notes)
        .for_each(|note| workspace.listener.notify(Event::Note(note)));
    Ok(tried)
}

fn run(
    judge: &Judge<'_>,
    problem: &Problem,
    (entry, reference): (&Entry, Option<&Entry>),
    input: &[u8],
    diagnoses: bool,
) -> TrialResult<TriedInput> {
    let mut tried = TriedInput { problem: problem.info.id.clone(), ..TriedInput::default() };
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
            tried.outcome = Some(Outcome::failed(verdict, *failure));
            return Ok(tried);
        }
    };
    let result = judge.run(worker, &built.spec(&case), &|| false);
    tried.output = result.outputs.first().map(bytes_of).transpose()?.unwrap_or_default();
    let outcome = result.outcome();
    tried.outcome = (is_judged || main_output(result).is_err()).then_some(outcome);
    let (Entry::Program(Program::Source(source)), true) = (entry, diagnoses) else {
        return Ok(tried);
    };
    // The diagnoser reports only on failures, so a run that looks right is given to it as `WA`.
    let failed = tried.outcome.clone().filter(|outcome| outcome.verdict.is_failure());
    let mut diagnoser = Diagnoser {
        builder: judge.builder,
        programs: &built,
        problem: &problem.with_only(case),
        source,
        outcomes: &[&failed.unwrap_or(Outcome::with_verdict(Verdict::Wa))],
        notes: Vec::new(),
    };
    let findings = tried.findings.insert(diagnoser.run(worker));
    findings.diagnosis.iter_mut().for_each(|found| found.case = None);
    Ok(TriedInput { notes: diagnoser.notes, ..tried })
}
