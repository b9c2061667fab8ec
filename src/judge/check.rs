//! Applies a run's [`Check`] to what the program produced.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::interaction::Interaction;
use super::output::CapturedOutput;
use super::protocol::{CheckerVerdict, OUTPUT};
use super::run::RunOutput;
use super::spec::{Check, CheckerSpec, RunSpec};
use crate::build::Runnable;
use crate::compare::{ComparedOutput, DiffDetail};
use crate::model::{Failure, Outcome, Verdict};
use crate::sandbox::Worker;
use crate::suite::{Case, Checker};
use crate::util::text;

/// An outcome for each thing that was checked in one run, such as standard output and each file.
#[derive(Clone, Serialize, Deserialize)]
pub struct CheckOutcomes(pub Vec<(String, Outcome)>);

impl CheckOutcomes {
    /// For a run that has only one thing to judge, such as how it crashed.
    pub fn single(outcome: Outcome) -> Self {
        Self(vec![("the run".to_owned(), outcome)])
    }

    /// The case's outcome: the decisive one, with what the comparisons of the others found.
    pub fn combined(&self) -> Outcome {
        let decisive = self.decisive();
        let others =
            self.0.iter().map(|(_, outcome)| outcome).filter(|it| !std::ptr::eq(*it, decisive));
        let mut outcome = decisive.clone();
        if let Some(failure) = &mut outcome.failure {
            others
                .filter_map(|other| other.failure.as_deref())
                .for_each(|other| failure.add_also(other));
        }
        outcome
    }

    /// The first with the lowest credit.
    pub fn decisive(&self) -> &Outcome {
        let outcomes = self.0.iter().map(|(_, outcome)| outcome);
        outcomes.min_by(|a, b| a.earned().total_cmp(&b.earned())).expect("a run has an outcome")
    }
}

/// For a program that ended well. The outcomes have no measurements yet.
pub fn apply(
    worker: &mut Worker<'_>,
    spec: &RunSpec<'_>,
    run: &RunOutput,
    detail: DiffDetail,
) -> io::Result<CheckOutcomes> {
    let outcomes = match &spec.check {
        Check::Output => of_outputs(worker, spec, None, &run.outputs, detail)?,
        Check::Checker(checker) => of_outputs(worker, spec, Some(checker), &run.outputs, detail)?,
        Check::NotBuilt(outcome) => return Ok(CheckOutcomes::single(outcome.clone())),
        Check::Interaction { checker, .. } => {
            let missing = || io::Error::other("the interactor did not run");
            let interaction = run.interaction.as_ref().ok_or_else(missing)?;
            of_interaction(worker, spec, checker.as_ref(), interaction)?
        }
    };
    let accepted = || CheckOutcomes::single(Outcome::with_verdict(Verdict::Ac));
    Ok(if outcomes.is_empty() { accepted() } else { CheckOutcomes(outcomes) })
}

/// Judges a file as if a program had printed it for this case.
pub fn check_file(
    worker: &mut Worker<'_>,
    checker: Option<&(Checker, Runnable)>,
    case: &Case,
    output: &Path,
) -> Outcome {
    if let Some((checker, built)) = checker {
        // No program runs, so the checker fills that place too.
        let spec = RunSpec::new(case, built, Some((checker, built)), None);
        if let Check::Checker(checker) = &spec.check {
            return from_checker(checker.role, checker.check(worker, &spec, || File::open(output)));
        }
    }
    let compare = || {
        let expected = case.expected.choices().first().map(|first| first.open()).transpose()?;
        ComparedOutput::of(expected, File::open(output)?)?
            .difference(&case.settings.comparison, DiffDetail::First)
    };
    match compare() {
        Ok(None) => Outcome::with_verdict(Verdict::Ac),
        Ok(Some(found)) => Outcome::failed(Verdict::Wa, Failure::because(found.cause)),
        Err(error) => Outcome::error(format!("It cannot be read: {error}")),
    }
}

/// A checker judges the main output. Any others are compared.
fn of_outputs(
    worker: &mut Worker<'_>,
    spec: &RunSpec<'_>,
    checker: Option<&CheckerSpec<&Runnable>>,
    outputs: &[CapturedOutput],
    detail: DiffDetail,
) -> io::Result<Vec<(String, Outcome)>> {
    let mut outcomes = Vec::new();
    for (index, output) in outputs.iter().enumerate() {
        let is_main = index == 0;
        // Where nothing is expected yet, only the lack of a main output is a fault.
        if !output.is_judged() && (!is_main || output.exists) {
            continue;
        }
        let outcome = if let Some(checker) = checker.filter(|_| is_main && output.exists) {
            from_checker(checker.role, checker.check(worker, spec, || Ok(output.outputs.actual())))
        } else if let Some((mismatch, failure)) = output.failure(detail)? {
            Outcome { mismatch, ..Outcome::failed(Verdict::Wa, failure) }
        } else {
            Outcome::with_verdict(Verdict::Ac)
        };
        let name = if output.name.is_empty() { "standard output" } else { &output.name };
        outcomes.push((name.to_owned(), outcome));
    }
    Ok(outcomes)
}

fn of_interaction(
    worker: &mut Worker<'_>,
    spec: &RunSpec<'_>,
    checker: Option<&CheckerSpec<&Runnable>>,
    interaction: &Interaction,
) -> io::Result<Vec<(String, Outcome)>> {
    let dialogue = from_checker("interactor", interaction.verdict.clone());
    let mut outcomes = Vec::new();
    if let Some(checker) = checker.filter(|_| dialogue.earned() > 0.0) {
        // The checker's folder is about to replace the interactor's, so the file is held open.
        let removed = || io::Error::other("the interactor removed its output file");
        let written = interaction.folder.open(OUTPUT).ok_or_else(removed)?;
        let verdict = checker.check(worker, spec, || (&written).rewind().map(|()| &written));
        outcomes.push(("the interactor's output".to_owned(), from_checker(checker.role, verdict)));
    }
    outcomes.push(("the dialogue".to_owned(), dialogue));
    Ok(outcomes)
}

fn from_checker(role: &str, verdict: Result<CheckerVerdict, String>) -> Outcome {
    let CheckerVerdict { credit, is_accepted, message, staff_message } = match verdict {
        Ok(CheckerVerdict { credit, .. }) if credit >= 1.0 => {
            let credit = (credit > 1.0).then_some(credit);
            return Outcome { credit, ..Outcome::with_verdict(Verdict::Ac) };
        }
        Ok(verdict) => verdict,
        Err(cause) => return Outcome::error(cause),
    };
    let [checker, judge_message] =
        [message, staff_message].map(|message| text::excerpt(message.as_bytes(), 5, 2, 200));
    let failure = |cause| Failure { checker, judge_message, ..Failure::because(cause) };
    if !is_accepted {
        return Outcome::failed(Verdict::Wa, failure(format!("The {role} rejected the output")));
    }
    let cause = format!("The {role} gave {}% of the points", text::number(100.0 * credit));
    Outcome { credit: Some(credit), ..Outcome::failed(Verdict::Partial, failure(cause)) }
}
