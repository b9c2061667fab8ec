//! Applies a run's [`Check`] to what the program produced.

use std::io::{self, Seek};

use serde::{Deserialize, Serialize};

use super::interaction::Interaction;
use super::protocol::{CheckerVerdict, OUTPUT};
use super::run::{CapturedOutput, RunOutput};
use super::spec::{Check, CheckerSpec, RunSpec};
use crate::build::Runnable;
use crate::model::{Failure, Outcome, Verdict};
use crate::sandbox::Worker;
use crate::util::text;

/// An outcome for each thing that was checked in one run, such as standard output and each file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outcomes(pub Vec<(String, Outcome)>);

impl Outcomes {
    /// For a run that has only one thing to judge, such as how it crashed.
    pub fn of_the_run(outcome: Outcome) -> Self {
        Self(vec![("the run".to_owned(), outcome)])
    }

    /// The one that stands for the case: the first of those that earn least.
    pub fn decisive(&self) -> &Outcome {
        let outcomes = self.0.iter().map(|(_, outcome)| outcome);
        outcomes.min_by(|a, b| a.earned().total_cmp(&b.earned())).expect("a run has an outcome")
    }
}

/// For a program that ended well. The outcomes have no measurements yet.
pub fn apply(worker: &mut Worker<'_>, spec: &RunSpec<'_>, run: &RunOutput) -> io::Result<Outcomes> {
    let outcomes = match (&spec.check, &run.interaction) {
        (Check::Output, _) => of_outputs(worker, spec, None, &run.outputs)?,
        (Check::Checker(checker), _) => of_outputs(worker, spec, Some(checker), &run.outputs)?,
        (Check::Interaction { checker, .. }, Some(interaction)) => {
            of_interaction(worker, spec, checker.as_ref(), interaction)?
        }
        (Check::Interaction { .. }, None) => {
            return Err(io::Error::other("the interactor did not run"));
        }
    };
    Ok(if outcomes.is_empty() {
        Outcomes::of_the_run(Outcome::not_run(Verdict::Ac))
    } else {
        Outcomes(outcomes)
    })
}

/// A checker judges the main output. Any others are compared.
fn of_outputs(
    worker: &mut Worker<'_>,
    spec: &RunSpec<'_>,
    checker: Option<&CheckerSpec<&Runnable>>,
    outputs: &[CapturedOutput],
) -> io::Result<Vec<(String, Outcome)>> {
    let mut outcomes = Vec::new();
    for (index, output) in outputs.iter().enumerate() {
        let is_main = index == 0;
        // Where nothing is expected yet, only the lack of a main output is a fault.
        if !output.is_expected && (!is_main || output.exists) {
            continue;
        }
        let outcome = match checker.filter(|_| is_main && output.exists) {
            Some(checker) => from_checker(
                checker.role,
                checker.check(worker, spec, || Ok(output.outputs.actual())),
            ),
            None => {
                output.failure()?.map_or(Outcome::not_run(Verdict::Ac), |(mismatch, failure)| {
                    Outcome { mismatch: Some(mismatch), ..Outcome::failed(Verdict::Wa, failure) }
                })
            }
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
        let written = interaction
            .folder
            .open(OUTPUT)
            .ok_or_else(|| io::Error::other("the interactor removed its output file"))?;
        let verdict = checker.check(worker, spec, || (&written).rewind().map(|()| &written));
        outcomes.push(("the interactor's output".to_owned(), from_checker(checker.role, verdict)));
    }
    outcomes.push(("the dialogue".to_owned(), dialogue));
    Ok(outcomes)
}

fn from_checker(role: &str, verdict: Result<CheckerVerdict, String>) -> Outcome {
    let CheckerVerdict { credit, message, staff_message } = match verdict {
        Ok(verdict) if verdict.credit >= 1.0 => return Outcome::not_run(Verdict::Ac),
        Ok(verdict) => verdict,
        Err(cause) => return Outcome::error(cause),
    };
    let [checker, judge_message] =
        [message, staff_message].map(|said| text::excerpt(said.as_bytes(), 5, 2, 200));
    let failure = |cause| Failure { checker, judge_message, ..Failure::because(cause) };
    if credit == 0.0 {
        return Outcome::failed(Verdict::Wa, failure(format!("The {role} rejected the output")));
    }
    let cause = format!("The {role} gave {}% of the points", text::number(100.0 * credit));
    Outcome { credit: Some(credit), ..Outcome::failed(Verdict::Partial, failure(cause)) }
}
