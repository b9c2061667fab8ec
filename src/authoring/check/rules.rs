//! Checks that the reference keeps the problem's rules, as students are asked to.

use super::finding::{Finding, Severity};
use super::problem::CheckedProblem;
use super::reference::ReferenceRuns;
use crate::judge::Judge;
use crate::model::{Deduction, RuleKind};
use crate::util::{Interrupted, text};

pub fn check(
    judge: &Judge<'_>,
    checked: &CheckedProblem<'_>,
    runs: &ReferenceRuns,
) -> Result<Vec<Finding>, Interrupted> {
    let rules = checked.listed.info.assignment.rules.len();
    let (problem, programs, runs) = match (checked.judged, runs) {
        _ if rules == 0 => return Ok(Vec::new()),
        (Some(problem), ReferenceRuns::Ran(programs, runs)) if programs.has_code() => {
            (problem, programs, runs)
        }
        _ => {
            let why =
                "whether the rules can be kept: that needs a reference in the students' language";
            return Ok(vec![Severity::NotChecked.of(why)]);
        }
    };
    let verdicts = Vec::from_iter(runs.iter().map(|run| run.outcome.verdict));
    let mut outcomes = judge
        .for_each(1, |worker, _| judge.check_rules(worker, programs, problem, &verdicts, None))?;
    let finding = |Deduction { check, reason, .. }| {
        // The fault may be in a driver, and would then cost every student.
        let severity = if check == RuleKind::Memory { Severity::Fault } else { Severity::Warning };
        severity.of(format!(
            "the reference breaks the `{check}` rule: correct it, or the rule\n{reason}"
        ))
    };
    Ok(match outcomes.remove(0) {
        Err(cause) => vec![Severity::Error.of(cause)],
        Ok(broken) if broken.is_empty() => {
            vec![Severity::Passed.of(format!("the reference keeps {}", text::count(rules, "rule")))]
        }
        Ok(broken) => broken.into_iter().map(finding).collect(),
    })
}
