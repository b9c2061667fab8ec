//! Gives each failing program a small input that it fails, from the cache if it is there.

use anyhow::Result;

use super::by_hand::ByHand;
use super::judged::{JudgedProgram, suite_digest};
use crate::config::Settings;
use crate::judge::Judge;
use crate::model::{Entry, Example, Findings, Standing};
use crate::sandbox::Worker;
use crate::search::{
    ExampleSearch, FailingInput, OUTPUT_BYTES, StressRunner, StressSetup, Toolkit, TrialError,
    TrialResult, example_of,
};
use crate::suite::{Case, Problem};
use crate::util::Interrupted;
use crate::workspace::{Engine, Stage, TempFolder, Workspace};

const FROM_A_CASE: &str = "example from a case";
/// So many of the failing visible cases are tried, the smallest first.
const VISIBLE_CASES: usize = 3;
/// No larger input is shrunk, and so no larger hidden input need be withheld.
const MAX_INPUT_BYTES: usize = 64 << 20;

/// Returns notes for staff, such as on a generator that fails.
pub fn add_examples(
    workspace: &Workspace<'_>,
    engine: &Engine<'_>,
    (problems, overrides): (&[Problem], &Settings),
    judged: &mut [JudgedProgram<'_>],
) -> Result<Vec<String>, Interrupted> {
    let mut notes = Vec::new();
    for problem in problems.iter().filter(|problem| problem.info.interactor.is_none()) {
        let is_due = |one: &&mut JudgedProgram<'_>| {
            std::ptr::eq(one.problem, problem) && failed(one).next().is_some()
        };
        let mut failing = Vec::from_iter(judged.iter_mut().filter(is_due));
        if failing.is_empty() {
            continue;
        }
        engine.run_stage(Stage::TryingInputs, 0, |judge| {
            let searched = search(workspace, judge, overrides, &mut failing);
            notes.extend(searched.err().map(|error| stop_note(&problem.info.id, &error)));
            from_visible_cases(judge, &mut failing)?;
            if judge.session.is_interrupted() { Err(Interrupted) } else { Ok(()) }
        })?;
        failing.into_iter().for_each(add_commands);
    }
    Ok(notes)
}

fn stop_note(id: &str, error: &TrialError) -> String {
    let cause = error.cause.lines().next().unwrap_or_default();
    format!("example: the search for {id} has stopped, since {cause}; `grader stress` says more")
}

/// The cases with an input that the program fails.
fn failed<'a>(program: &JudgedProgram<'a>) -> impl Iterator<Item = &'a Case> {
    let all = program.problem.cases.iter().zip(&program.result.cases);
    let failed = all.filter(|(_, result)| result.standing() == Standing::Failed);
    failed.map(|(case, _)| case).filter(|case| case.input_content().is_some())
}

/// The smallest visible ones of those that fit, with their inputs.
fn smallest_visible<'a>(
    program: &JudgedProgram<'a>,
    fits: impl Fn(&Case) -> bool,
) -> Vec<(&'a Case, Vec<u8>)> {
    let visible = failed(program).filter(|case| !case.scoring.is_hidden && fits(case));
    let mut inputs = Vec::from_iter(visible.filter_map(|case| Some((case, input_of(case)?))));
    inputs.sort_by_key(|(_, input)| input.len());
    inputs.truncate(VISIBLE_CASES);
    inputs
}

fn input_of(case: &Case) -> Option<Vec<u8>> {
    case.input_content()?
        .head(MAX_INPUT_BYTES + 1)
        .ok()
        .filter(|input| input.len() <= MAX_INPUT_BYTES)
}

/// `None` if the problem has nothing that makes inputs, or nothing that answers them.
fn setup(
    workspace: &Workspace<'_>,
    problem: &Problem,
    overrides: &Settings,
) -> Result<Option<StressSetup>> {
    let (info, authoring) = (&problem.info, &problem.info.authoring);
    if authoring.generators.is_empty() && authoring.validators.is_empty() {
        return Ok(None);
    }
    // An accepted solution of a scored package may be right only for some groups.
    let accepted = || {
        let solutions = workspace.solutions(info).filter(|_| !info.is_scored_package())?;
        solutions.fallback_reference()?;
        Some(workspace.reference_or_stand_in(info, &solutions))
    };
    let reference =
        info.solver().map(|name| workspace.reference_program(name, info)).or_else(accepted);
    let Some(reference) = reference.transpose()? else { return Ok(None) };
    let problem = info.with_a_visible_case(overrides)?;
    Ok(Some(StressSetup {
        problem,
        toolkit: Toolkit::of(workspace, info)?,
        reference: Some(Entry::Program(reference)),
    }))
}

fn search(
    workspace: &Workspace<'_>,
    judge: &Judge<'_>,
    overrides: &Settings,
    failing: &mut [&mut JudgedProgram<'_>],
) -> TrialResult<()> {
    let problem = failing[0].problem;
    let Some(setup) = &setup(workspace, problem, overrides)? else { return Ok(()) };
    // The hidden cases that --case leaves out are no less secret.
    let load = || workspace.load_with_faults(std::slice::from_ref(&problem.info), &[], false);
    let loaded = problem.is_partial.then(load).transpose()?;
    let whole = loaded.as_ref().and_then(|loaded| loaded.problems.first());
    let (scratch, template) = (TempFolder::new()?, &setup.problem.cases[0]);
    let mut search =
        ExampleSearch::new(StressRunner::build(judge, setup, &scratch.path)?, &setup.problem.info)?;
    let (how, mut hidden) = (
        search.digest() + &whole.map(suite_digest).unwrap_or_default(),
        Some(whole.unwrap_or(problem).cases.iter().filter(|case| case.scoring.is_hidden)),
    );
    let is_like_template = |case: &Case| {
        let (own, usual) = (&case.options, &template.options);
        (&own.args, &own.env, &own.files) == (&usual.args, &usual.env, &usual.files)
            && own.input_without_answers.is_none()
    };
    for program in failing {
        let found = match program.saved(&how) {
            Some(saved) => saved,
            None => {
                hidden
                    .take()
                    .into_iter()
                    .flatten()
                    .filter_map(input_of)
                    .for_each(|input| search.runner.withhold(&input));
                if search.runner.load(program.entry).is_err() {
                    continue;
                }
                let visible =
                    smallest_visible(program, is_like_template).into_iter().map(|(_, input)| input);
                let found = search.find(&Vec::from_iter(visible));
                if judge.session.is_interrupted() {
                    break;
                }
                found.inspect(|found| program.save(&how, found))?
            }
        };
        found.example.as_ref().inspect(|example| search.share(example));
        let own = &mut program.result.findings;
        (own.example, own.no_example, own.growth) = (found.example, found.no_example, found.growth);
    }
    Ok(())
}

/// For the programs that the search has given nothing.
fn from_visible_cases(
    judge: &Judge<'_>,
    failing: &mut [&mut JudgedProgram<'_>],
) -> Result<(), Interrupted> {
    let lacks = |found: &Findings| found.example.is_none() && found.growth.is_none();
    let lacking = Vec::from_iter(failing.iter_mut().filter(|one| lacks(&one.result.findings)));
    let examples = judge.for_each(lacking.len(), |worker, index| {
        let program = &lacking[index];
        let run = || {
            let found = Findings {
                example: visible_example(judge, worker, program),
                ..Findings::default()
            };
            if !judge.session.is_interrupted() {
                program.save(FROM_A_CASE, &found);
            }
            found
        };
        program.saved(FROM_A_CASE).unwrap_or_else(run).example
    })?;
    for (program, example) in lacking.into_iter().zip(examples) {
        let own = &mut program.result.findings;
        let why_none = own.no_example.take().unwrap_or_else(|| {
            "No small failing input was found among the visible cases".to_owned()
        });
        (own.no_example, own.example) = (example.is_none().then_some(why_none), example);
    }
    Ok(())
}

fn visible_example(
    judge: &Judge<'_>,
    worker: &mut Worker<'_>,
    program: &JudgedProgram<'_>,
) -> Option<Example> {
    let has_one_output = |case: &Case| {
        !case.expected.choices().is_empty() && case.options.input_without_answers.is_none()
    };
    let mut small = smallest_visible(program, has_one_output)
        .into_iter()
        .filter(|(_, input)| input.len() <= OUTPUT_BYTES);
    small.find_map(|(case, input)| {
        let expected = case.expected.choices()[0].head(OUTPUT_BYTES + 1).ok()?;
        let result = judge.run(worker, &program.built.spec(case), &|| false);
        let failing = FailingInput::new(&result, &input, Some(expected));
        let example = example_of(&failing)
            .filter(|it| it.verdict.is_failure() && !it.verdict.needs_review())?;
        Some(Example { case: Some(case.name.clone()), ..example })
    })
}

/// Adds how to run the example again, which depends on where the program is.
fn add_commands(program: &mut JudgedProgram<'_>) {
    let by_hand = program
        .source()
        .and_then(|source| ByHand::of(source, Some(&program.built), &program.problem.info));
    let Some(Example { case, input, failure, .. }) = &mut program.result.findings.example else {
        return;
    };
    let of_case = program.result.cases.iter().find(|result| Some(&result.name) == case.as_ref());
    match of_case.and_then(|result| result.outcome.failure.as_deref()) {
        Some(own) => {
            (failure.hints, failure.rerun, failure.by_hand) =
                (own.hints.clone(), own.rerun.clone(), own.by_hand.clone())
        }
        None => {
            let (cases, args) = (&program.problem.cases, &program.problem.cases[0].options.args);
            let are_plain =
                cases.iter().all(|case| ByHand::is_plain(case) && case.options.args == *args);
            failure.by_hand = by_hand
                .filter(|_| are_plain)
                .and_then(|it| it.for_input(input.as_bytes(), args))
                .unwrap_or_default();
        }
    }
}
