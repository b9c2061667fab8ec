//! Runs the problem's validators on each input.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;

use super::finding::{Finding, Severity};
use super::problem::CheckedProblem;
use crate::authoring::parallel::build_and_run;
use crate::judge::Judge;
use crate::search::{NEEDS_CHECKTESTDATA, Validators, is_ctd};
use crate::suite::{Case, as_plain_text};
use crate::util::{Interrupted, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Validity {
    Valid,
    Invalid,
    /// The input was rejected, but so was every other, so the validator may be at fault.
    Doubtful,
    /// A validator could not be built, or did not finish.
    Unknown,
}

#[derive(Default)]
pub struct Validation {
    pub findings: Vec<Finding>,
    /// By the case's name. Empty if the problem has no validator.
    pub cases: HashMap<String, Validity>,
}

enum ValidatorReply {
    Accepted,
    /// `passes_if_fixed` means that only the encoding is wrong, so the validator does work.
    Rejected {
        reason: String,
        passes_if_fixed: bool,
    },
}

pub fn run(judge: &Judge<'_>, problem: &CheckedProblem<'_>) -> Result<Validation, Interrupted> {
    let cases: Vec<_> =
        problem.listed.cases.iter().filter(|case| case.input_content().is_some()).collect();
    let mut validation = Validation::default();
    let broken = |error: &anyhow::Error| Severity::Error.of(format!("{error:#}"));
    let toolkit = match &problem.toolkit {
        Ok(toolkit) => toolkit,
        Err(error) => return Ok(validation.with_all(&cases, Validity::Unknown, broken(error))),
    };
    for path in &toolkit.unsupported {
        let why =
            if is_ctd(path) { NEEDS_CHECKTESTDATA } else { "is in no language that grader runs" };
        let message = format!("the validator {} {why}", text::path(path));
        validation.findings.push(Severity::NotChecked.of(message));
    }
    if toolkit.validators.is_empty() {
        let id = text::visible(&problem.listed.info.id);
        let message =
            format!("whether the inputs are valid: set `validator` under [problems.{id}]");
        validation.findings.push(Severity::NotChecked.of(message));
        return Ok(validation);
    }

    let mut jobs = build_and_run(
        judge,
        &[cases.len()],
        |worker, _| Validators::build(judge, worker, toolkit),
        |worker, _, validators, index| {
            let mut reject = |case: &Case| validators.rejection(worker, case);
            let Some(reason) = reject(cases[index])? else { return Ok(ValidatorReply::Accepted) };
            let passes_if_fixed = matches!(try_fixed(cases[index], true, reject), Some(Ok(None)));
            Ok(ValidatorReply::Rejected { reason, passes_if_fixed })
        },
    )?;
    let replies = match jobs.remove(0) {
        Ok((_, replies)) => replies,
        Err(error) => return Ok(validation.with_all(&cases, Validity::Unknown, broken(&error))),
    };
    let is_one_of_many = cases.len() == 1 && problem.listed.is_partial;
    if let Some(reason) = common_reason(&replies).filter(|_| !is_one_of_many) {
        let names = toolkit.validators.iter().map(|(own, _)| text::visible(own.to_string()));
        let (names, files) =
            (text::list(names, 4), text::list(cases.iter().copied().map(Case::shown), 3));
        let message = format!(
            "every input is rejected in the same words, so the validator may be at fault: correct {names}, or else {files}\n{reason}"
        );
        return Ok(validation.with_all(&cases, Validity::Doubtful, Severity::Fault.of(message)));
    }
    if replies.iter().all(|reply| matches!(reply, Ok(ValidatorReply::Accepted))) {
        validation.findings.push(Severity::Passed.of("every input is valid"));
    }
    cases.iter().zip(replies).for_each(|(case, reply)| validation.add(case, reply));
    Ok(validation)
}

/// The reason that every input was rejected with, as happens if a validator dies before it reads.
fn common_reason(replies: &[Result<ValidatorReply>]) -> Option<&String> {
    let mut reasons = replies.iter().map(|reply| match reply {
        Ok(ValidatorReply::Rejected { reason, passes_if_fixed: false }) => Some(reason),
        _ => None,
    });
    reasons.next()?.filter(|first| reasons.all(|reason| reason == Some(first)))
}

impl Validation {
    fn with_all(mut self, cases: &[&Case], validity: Validity, finding: Finding) -> Self {
        self.cases.extend(cases.iter().map(|case| (case.name.clone(), validity)));
        self.findings.push(finding);
        self
    }

    fn add(&mut self, case: &Case, reply: Result<ValidatorReply>) {
        let (file, advice) = (case.shown(), "correct it, or the validator");
        let (validity, finding) = match reply {
            Ok(ValidatorReply::Accepted) => (Validity::Valid, None),
            Ok(ValidatorReply::Rejected { reason, .. }) => {
                let message = format!("{file} is not a valid input: {advice}\n{reason}");
                (Validity::Invalid, Some(Severity::Fault.of(message)))
            }
            Err(cause) => {
                let message = format!("{file} was not validated: {cause}");
                (Validity::Unknown, Some(Severity::Error.of(message)))
            }
        };
        self.findings.extend(finding.map(|finding| finding.folded_case("invalid", case)));
        self.cases.insert(case.name.clone(), validity);
    }
}

/// A file's content as `--fix` would write it.
pub fn fixed_text(bytes: &[u8], adds_newline: bool) -> Vec<u8> {
    let Some((mut plain, _)) = as_plain_text(bytes) else { return bytes.to_vec() };
    if adds_newline && plain.last().is_some_and(|last| *last != b'\n') {
        plain.push(b'\n');
    }
    plain
}

/// Tries the case with a fixed copy of its input. `None` if there is no such copy that differs.
pub fn try_fixed<T>(case: &Case, adds_newline: bool, run: impl FnOnce(&Case) -> T) -> Option<T> {
    let bytes = std::fs::read(case.input.as_ref()?).ok()?;
    let fixed = Some(fixed_text(&bytes, adds_newline)).filter(|fixed| *fixed != bytes)?;
    let mut copy = tempfile::NamedTempFile::new().ok()?;
    copy.write_all(&fixed).ok()?;
    let mut case = case.clone();
    case.replace_input(copy.path().to_owned());
    Some(run(&case))
}
