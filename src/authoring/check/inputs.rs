//! Has the problem's validators read each input.

use super::Subject;
use super::finding::{Finding, Severity, file_of};
use crate::authoring::tools::Validators;
use crate::judge::Judge;
use crate::text;

/// `None` if the session was interrupted.
pub fn validate(judge: &Judge<'_>, subject: &Subject<'_>) -> Option<Vec<Finding>> {
    let toolkit = match &subject.toolkit {
        Ok(toolkit) => toolkit,
        Err(cause) => return Some(vec![Severity::Error.of(cause)]),
    };
    let passed_over = toolkit.passed_over.iter().map(|path| {
        let shown = text::path(path);
        Severity::NotChecked.of(format!("the validator {shown} is in no language that grader runs"))
    });
    let mut findings: Vec<Finding> = passed_over.collect();
    if toolkit.validators.is_empty() {
        findings.push(Severity::NotChecked.of(format!(
            "whether the inputs are valid: set `validator` under [problems.{}]",
            text::visible(&subject.listed.info.id)
        )));
        return Some(findings);
    }

    let cases: Vec<_> = subject.listed.cases.iter().filter(|case| case.input.is_some()).collect();
    let mut finished = judge.distribute(
        &[cases.len()],
        |worker, _| Validators::build(judge, worker, toolkit),
        |worker, _, validators, index| {
            let (validators, case) = (validators.as_ref().ok()?, cases[index]);
            let file = file_of(case);
            let finding = match validators.objection(worker, case).transpose()? {
                Ok(objection) => Severity::Fault.of(format!(
                    "{file} is not a valid input: correct it, or the validator\n{objection}"
                )),
                Err(cause) => Severity::Error.of(format!("{file} was not validated: {cause}")),
            };
            Some(finding.folded("invalid", text::visible(&case.name)))
        },
    )?;
    match finished.pop()? {
        (Err(cause), _) => findings.push(Severity::Error.of(cause)),
        (_, objections) if objections.iter().all(Option::is_none) => {
            findings.push(Severity::Sound.of("every input is valid"));
        }
        (_, objections) => findings.extend(objections.into_iter().flatten()),
    }
    Some(findings)
}
