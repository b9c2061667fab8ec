//! Has the problem's validators read each input.

use std::collections::HashMap;

use super::Subject;
use super::finding::{Finding, Severity, file_of};
use super::saving::with_mended_input;
use crate::authoring::tools::Validators;
use crate::judge::Judge;
use crate::sandbox::Worker;
use crate::suite::Case;
use crate::util::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Ruling {
    Valid,
    Invalid,
    /// It was rejected, by a validator that may be at fault itself.
    Disputed,
    /// A validator could not be built, or did not finish.
    Withheld,
}

#[derive(Default)]
pub struct Validation {
    pub findings: Vec<Finding>,
    /// By the case's name. Empty if the problem has no validator.
    rulings: HashMap<String, Ruling>,
}

struct Objection {
    words: String,
    /// The input passes once it is saved as it should be, so the validator does work.
    is_to_saving: bool,
}

fn objection(
    worker: &mut Worker<'_>,
    validators: &Validators,
    case: &Case,
) -> Result<Option<Objection>, String> {
    let Some(words) = validators.objection(worker, case)? else { return Ok(None) };
    let again = with_mended_input(case, true, |mended| validators.objection(worker, mended));
    Ok(Some(Objection { words, is_to_saving: matches!(again, Some(Ok(None))) }))
}

/// What the validators said to every input alike, as one does that dies before it reads any.
fn refrain(answers: &[Result<Option<Objection>, String>]) -> Option<&str> {
    let mut all = answers.iter().map(|answer| match answer {
        Ok(Some(Objection { words, is_to_saving: false })) => Some(words.as_str()),
        _ => None,
    });
    let first = all.next()??;
    all.all(|words| words == Some(first)).then_some(first)
}

impl Validation {
    pub fn of_case(&self, case: &Case) -> Option<Ruling> {
        self.rulings.get(&case.name).copied()
    }

    fn rule(&mut self, cases: &[&Case], ruling: Ruling, finding: Option<Finding>) {
        self.rulings.extend(cases.iter().map(|case| (case.name.clone(), ruling)));
        self.findings.extend(finding);
    }

    /// `None` if the session was interrupted.
    pub fn of(judge: &Judge<'_>, subject: &Subject<'_>) -> Option<Self> {
        let cases: Vec<_> =
            subject.listed.cases.iter().filter(|case| case.input.is_some()).collect();
        let mut validation = Self::default();
        let toolkit = match &subject.toolkit {
            Ok(toolkit) => toolkit,
            Err(cause) => {
                validation.rule(&cases, Ruling::Withheld, Some(Severity::Error.of(cause)));
                return Some(validation);
            }
        };
        validation.findings.extend(toolkit.passed_over.iter().map(|path| {
            let shown = text::path(path);
            Severity::NotChecked
                .of(format!("the validator {shown} is in no language that grader runs"))
        }));
        if toolkit.validators.is_empty() {
            validation.findings.push(Severity::NotChecked.of(format!(
                "whether the inputs are valid: set `validator` under [problems.{}]",
                text::visible(&subject.listed.info.id)
            )));
            return Some(validation);
        }

        let mut finished = judge
            .distribute(
                &[cases.len()],
                |worker, _| Validators::build(judge, worker, toolkit),
                |worker, _, validators, index| {
                    objection(worker, validators.as_ref().map_err(String::clone)?, cases[index])
                },
            )
            .ok()?;
        let (built, answers) = finished.pop()?;
        let is_one_of_many = cases.len() == 1 && subject.listed.is_partial;
        if let Err(cause) = built {
            validation.rule(&cases, Ruling::Withheld, Some(Severity::Error.of(cause)));
        } else if let Some(words) = refrain(&answers).filter(|_| !is_one_of_many) {
            let finding = Severity::Fault.of(format!(
                "every input is rejected in the same words, so the validator may be at fault: correct {}, or else {}\n{words}",
                text::list(toolkit.validators.iter().map(|(own, _)| text::visible(own.to_string())), 4),
                text::list(cases.iter().map(|case| file_of(case)), 3)
            ));
            validation.rule(&cases, Ruling::Disputed, Some(finding));
        } else {
            if answers.iter().all(|answer| matches!(answer, Ok(None))) {
                validation.findings.push(Severity::Sound.of("every input is valid"));
            }
            cases.iter().zip(answers).for_each(|(case, answer)| validation.note(case, answer));
        }
        Some(validation)
    }

    fn note(&mut self, case: &Case, answer: Result<Option<Objection>, String>) {
        let file = file_of(case);
        let (ruling, finding) = match answer {
            Ok(None) => return self.rule(&[case], Ruling::Valid, None),
            Ok(Some(Objection { words, .. })) => (
                Ruling::Invalid,
                Severity::Fault.of(format!(
                    "{file} is not a valid input: correct it, or the validator\n{words}"
                )),
            ),
            Err(cause) => {
                (Ruling::Withheld, Severity::Error.of(format!("{file} was not validated: {cause}")))
            }
        };
        self.rule(&[case], ruling, Some(finding.folded("invalid", text::visible(&case.name))));
    }
}
