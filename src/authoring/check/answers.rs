//! Judges the suite's own outputs: its answers, and a package's `valid_output/` and `invalid_output/`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::finding::{Finding, Severity};
use super::problem::CheckedProblem;
use super::reference::not_built;
use super::validator_tests::ValidatorTest;
use crate::authoring::parallel::build_and_run;
use crate::judge::{Judge, check_file};
use crate::model::{Outcome, Verdict};
use crate::suite::{Case, Problem};
use crate::util::{Interrupted, text};

struct KnownOutput<'a> {
    case: &'a Case,
    path: PathBuf,
    must_pass: bool,
    /// An answer may be only a hint for the checker, unless a package shows it as a sample.
    may_be_a_hint: bool,
}

/// `bad_inputs` names the cases whose input is at fault already.
pub fn check(
    judge: &Judge<'_>,
    checked: &CheckedProblem<'_>,
    bad_inputs: &HashSet<String>,
) -> Result<Vec<Finding>, Interrupted> {
    let Some(problem) = checked.judged else { return Ok(Vec::new()) };
    let sound = problem.cases.iter().filter(|case| !bad_inputs.contains(&case.name));
    let mut outputs: Vec<_> = sound.filter_map(|case| answer(problem, case)).collect();
    let mut findings = Vec::new();
    for case in checked.validator_tests.iter().flatten() {
        let kind = ValidatorTest::of(case).filter(|kind| *kind != ValidatorTest::InvalidInput);
        let (Some(kind), path) = (kind, case.stem.with_added_extension("out")) else { continue };
        if problem.info.interactor.is_some() {
            let message = format!("{}, since the problem is interactive", text::path(path));
            findings.push(Severity::NotChecked.of(message).folded_case("interactive", case));
        } else if case.expected.is_missing() || !path.is_file() {
            let message = format!(
                "{} needs both an .ans and an .out file: add them, or remove it",
                case.shown()
            );
            findings.push(Severity::Fault.of(message));
        } else {
            let must_pass = kind == ValidatorTest::ValidOutput;
            outputs.push(KnownOutput { case, path, must_pass, may_be_a_hint: false });
        }
    }
    if outputs.is_empty() {
        return Ok(findings);
    }
    let mut jobs = build_and_run(
        judge,
        &[outputs.len()],
        |worker, _| judge.build_checker(worker, &problem.checker, "checker"),
        |worker, _, checker, index| {
            check_file(worker, checker.as_ref(), outputs[index].case, &outputs[index].path)
        },
    )?;
    let runs_a_program =
        checked.reference.is_some() || checked.solutions.iter().any(|all| all.count() > 0);
    match jobs.remove(0) {
        Ok((_, outcomes)) => {
            findings.extend(
                outputs.iter().zip(&outcomes).filter_map(|(known, outcome)| known.finding(outcome)),
            );
        }
        // That program's run reports it.
        Err(_) if runs_a_program => {}
        Err(error) => findings.push(not_built("the expected outputs", &error)),
    }
    Ok(findings)
}

/// The file that shows a right output for the case, unless it passes by being compared with itself.
fn answer<'a>(problem: &Problem, case: &'a Case) -> Option<KnownOutput<'a>> {
    let expected = case.expected.files().first().filter(|_| problem.info.interactor.is_none())?;
    let is_sample = problem.info.is_package() && !case.scoring.is_hidden;
    // In 2025-09, other files can take the answer's place in the statement.
    let replacement = |extension| {
        let path = case.stem.with_added_extension(extension);
        (is_sample && !problem.info.is_legacy_package() && path.is_file()).then_some(path)
    };
    if let Some(path) = replacement("out") {
        return Some(KnownOutput { case, path, must_pass: true, may_be_a_hint: false });
    }
    let may_be_a_hint = !is_sample || replacement("ans.statement").is_some();
    let is_checked = problem.checker.is_some() && !case.options.skips_checker;
    is_checked.then(|| KnownOutput { case, path: expected.clone(), must_pass: true, may_be_a_hint })
}

impl KnownOutput<'_> {
    fn finding(&self, outcome: &Outcome) -> Option<Finding> {
        let shown = text::path(&self.path);
        let (kind, cause) = match (outcome.verdict, self.must_pass) {
            (Verdict::Ac | Verdict::Partial, true) | (Verdict::Wa, false) => return None,
            (Verdict::Wa, true) => ("rejected output", "is rejected"),
            (Verdict::Ac | Verdict::Partial, false) => {
                ("accepted output", "should be invalid, but is accepted")
            }
            _ => ("unjudged output", "cannot be judged"),
        };
        let (severity, unless) = match self.may_be_a_hint {
            true => (Severity::Warning, ", unless it is only a hint for the checker"),
            false => (Severity::Fault, ""),
        };
        let message =
            format!("{shown} {cause} as a program's output: correct it or the checker{unless}");
        Some(severity.of(message).with_outcome(outcome).folded(kind, shown))
    }
}
