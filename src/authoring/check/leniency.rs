//! Looks for a tolerance, a checker or a validator that lets too much pass.

use std::io::{self, Write};

use tempfile::NamedTempFile;

use super::finding::{Finding, Severity};
use super::problem::CheckedProblem;
use crate::judge::{Judge, check_file};
use crate::model::Verdict;
use crate::sandbox::Worker;
use crate::search::Validators;
use crate::suite::{Case, Problem};
use crate::util::text;

const HEAD_BYTES: usize = 64 << 10;
const JUNK: [(&str, &[u8]); 3] = [
    ("an empty output", b""),
    ("random words", b"zq7 #x -0.0.1 }{\n"),
    ("bytes that are no text", b"\xff\x00\xfe\x80\n"),
];

/// What cannot be built or run is passed over here, since other checks report it.
pub fn find(judge: &Judge<'_>, checked: &CheckedProblem<'_>) -> Vec<Finding> {
    let Some(problem) = checked.judged else { return Vec::new() };
    let worker = &mut judge.session.worker();
    let compared =
        problem.cases.iter().filter(|case| problem.checker.is_none() || case.options.skips_checker);
    let mut findings = Vec::from_iter(compared.filter_map(loose_tolerance));
    findings.extend(lenient_checker(judge, worker, problem));
    findings.extend(lenient_validator(judge, worker, checked));
    findings
}

fn loose_tolerance(case: &Case) -> Option<Finding> {
    let comparison = &case.settings.comparison;
    let [absolute, relative] = [comparison.absolute_tolerance, comparison.relative_tolerance];
    absolute.or(relative)?;
    let expected = case.expected.choices().first()?.head(HEAD_BYTES).ok()?;
    let mut whole = expected
        .split(u8::is_ascii_whitespace)
        .filter_map(|word| str::from_utf8(word).ok()?.parse::<i64>().ok());
    let number = whole.find(|&it| {
        absolute.unwrap_or(0.0).max(relative.unwrap_or(0.0) * (it as f64).abs()) >= 1.0
    })?;
    let message = format!(
        "the tolerance covers the whole number {number} in the output of {}, so one that is off by 1 passes too: if it is a count, use an `absolute_tolerance` below 1",
        case.shown()
    );
    Some(Severity::Warning.of(message).folded_case("tolerance", case))
}

fn file_with(bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    file.write_all(bytes).map(|()| file)
}

fn lenient_checker(
    judge: &Judge<'_>,
    worker: &mut Worker<'_>,
    problem: &Problem,
) -> Option<Finding> {
    // Where the answer is empty, an empty output may well be right.
    let has_answer = |case: &&Case| {
        case.expected
            .choices()
            .first()
            .is_some_and(|it| it.head(64).is_ok_and(|it| !it.trim_ascii().is_empty()))
    };
    let case = problem
        .cases
        .iter()
        .filter(|case| !case.options.skips_checker)
        .find(has_answer)
        .filter(|_| problem.info.interactor.is_none())?;
    let checker = judge.build_checker(worker, &problem.checker, "checker").ok()??;
    JUNK.iter().find_map(|(junk, bytes)| {
        let outcome = check_file(worker, Some(&checker), case, file_with(bytes).ok()?.path());
        let (does, so) = match outcome.verdict {
            Verdict::Ac => ("accepts", "wrong programs may pass"),
            Verdict::Error => ("breaks down on", "a student who prints that gets no score"),
            _ => return None,
        };
        let message = format!(
            "the checker {does} {junk} for {}, so {so}: make it reject that",
            text::visible(&case.name)
        );
        Some(Severity::Warning.of(message).with_outcome(&outcome))
    })
}

/// Any text may be a valid input, so only bytes that are no text are tried.
fn lenient_validator(
    judge: &Judge<'_>,
    worker: &mut Worker<'_>,
    checked: &CheckedProblem<'_>,
) -> Option<Finding> {
    let toolkit = checked
        .toolkit
        .as_ref()
        .ok()
        .filter(|it| !it.validators.is_empty() && it.unsupported.is_empty())?;
    let ((junk, bytes), mut case) = (JUNK[2], checked.listed.cases.first()?.clone());
    let file = file_with(bytes).ok()?;
    case.replace_input(file.path().to_owned());
    let rejection =
        Validators::build(judge, worker, toolkit).ok()?.rejection(worker, &case).ok()?;
    let message = format!(
        "the validator accepts {junk} as an input, so `stress` may shrink to invalid inputs: make it stricter"
    );
    rejection.is_none().then(|| Severity::Warning.of(message))
}
