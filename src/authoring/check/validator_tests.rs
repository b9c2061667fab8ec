//! Runs the input validators on the cases in a package's `invalid_input/` and the like.

use std::collections::BTreeSet;

use super::finding::{Finding, Severity};
use super::problem::CheckedProblem;
use crate::authoring::parallel::build_and_run;
use crate::judge::Judge;
use crate::search::Validators;
use crate::suite::Case;
use crate::util::{Interrupted, text};

/// What a case's folder below `data/` says about it.
#[derive(Clone, Copy, PartialEq)]
pub enum ValidatorTest {
    InvalidInput,
    InvalidOutput,
    ValidOutput,
}

fn folder_of(case: &Case) -> &str {
    case.name.split('/').next().unwrap_or_default()
}

impl ValidatorTest {
    pub fn of(case: &Case) -> Option<Self> {
        // The drafts of 2025-09 had these names in the plural.
        match folder_of(case).trim_end_matches('s') {
            "invalid_input" => Some(Self::InvalidInput),
            "invalid_output" => Some(Self::InvalidOutput),
            "valid_output" => Some(Self::ValidOutput),
            _ => None,
        }
    }
}

pub fn check_inputs(
    judge: &Judge<'_>,
    problem: &CheckedProblem<'_>,
) -> Result<Vec<Finding>, Interrupted> {
    let (known, unknown): (Vec<&Case>, Vec<&Case>) = match &problem.validator_tests {
        Ok(cases) => cases.iter().partition(|case| ValidatorTest::of(case).is_some()),
        Err(error) => return Ok(vec![Severity::Fault.of(format!("{error:#}"))]),
    };
    let unchecked = |cases: &[&Case], why: &str| {
        let folders: BTreeSet<&str> = cases.iter().copied().map(folder_of).collect();
        let message = format!("the inputs in {}: {why}", text::list(folders, 4));
        (!cases.is_empty()).then(|| Severity::NotChecked.of(message))
    };
    let mut findings = Vec::from_iter(unchecked(&unknown, "the format has no such folder"));
    let toolkit = problem.toolkit.as_ref().ok().filter(|kit| !kit.validators.is_empty());
    let Some(toolkit) = toolkit.filter(|_| !known.is_empty()) else {
        findings.extend(unchecked(&known, "there is no validator to run"));
        return Ok(findings);
    };
    let mut jobs = build_and_run(
        judge,
        &[known.len()],
        |worker, _| Validators::build(judge, worker, toolkit),
        |worker, _, validators, index| validators.rejection(worker, known[index]),
    )?;
    let Ok((_, replies)) = jobs.remove(0) else {
        findings.extend(unchecked(&known, "a validator cannot be built"));
        return Ok(findings);
    };
    let before = findings.len();
    for (case, reply) in known.iter().zip(replies) {
        let (file, is_invalid) =
            (case.shown(), ValidatorTest::of(case) == Some(ValidatorTest::InvalidInput));
        let finding = match reply {
            Err(cause) => Severity::Error.of(format!("{file} was not validated: {cause}")),
            Ok(Some(reason)) if !is_invalid => Severity::Fault.of(format!("{file} is not a valid input: correct it, or the validator\n{reason}")),
            Ok(None) if is_invalid && toolkit.unsupported.is_empty() => Severity::Fault.of(format!("no validator rejects {file}, which should be invalid: make one stricter, or remove it")),
            Ok(None) if is_invalid => Severity::NotChecked.of(format!("whether {file} is rejected by a validator that grader cannot run")),
            Ok(_) => continue,
        };
        findings.push(finding.folded_case(folder_of(case), case));
    }
    let invalid = known
        .iter()
        .filter(|case| ValidatorTest::of(case) == Some(ValidatorTest::InvalidInput))
        .count();
    if findings.len() == before && invalid > 0 {
        findings.push(
            Severity::Passed
                .of(format!("the validators reject {}", text::count(invalid, "invalid input"))),
        );
    }
    Ok(findings)
}
