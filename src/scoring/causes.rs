//! Groups a class by why its programs fail.

use std::cmp::Reverse;

use crate::model::{CauseGroup, Failure, MismatchKind, ProblemResult, Student, Verdict};
use crate::util::text;

pub fn causes(handed_in: &[(&Student, &ProblemResult)]) -> Vec<CauseGroup> {
    let mut groups: Vec<CauseGroup> = Vec::new();
    for (student, result) in handed_in.iter().filter(|(_, result)| !result.verdict.needs_review()) {
        let Some((cause, example)) = cause_and_example(result) else { continue };
        match groups.iter_mut().find(|group| group.cause == cause) {
            Some(group) => group.students.push(student.id.clone()),
            None => groups.push(CauseGroup { cause, students: vec![student.id.clone()], example }),
        }
    }
    groups.sort_by_key(|group| Reverse(group.students.len()));
    groups
}

/// The most telling thing that is known comes first.
fn cause_and_example(result: &ProblemResult) -> Option<(String, String)> {
    if let Some(failure) = &result.failure {
        let error = failure.messages.lines().find(|line| line.to_lowercase().contains("error"));
        return Some((title(result.verdict), error.unwrap_or(&failure.cause).trim().to_owned()));
    }
    let (case, findings) = (result.failed_cases().next()?, &result.findings);
    if let Some(found) = &findings.diagnosis {
        return Some((
            found.kind.title().to_owned(),
            format!("{}\n{}", found.cause, found.place()),
        ));
    }
    let failure = case.outcome.failure.as_deref();
    let on_the_case = failure.map(|it| format!("{}: {}", case.name, it.cause)).unwrap_or_default();
    if fails_on_white_space_only(result) {
        return Some(("Only white space differs".to_owned(), on_the_case));
    }
    // The staff's own hint says what the case is about, and not what the program did.
    // The hints for a crash or a limit only list the usual causes.
    let mut hints = failure
        .filter(|_| case.outcome.verdict == Verdict::Wa)
        .into_iter()
        .flat_map(|it| &it.hints);
    let is_about_comparing = |hint: &str| {
        [Failure::ONLY_NUMBERS, Failure::ONLY_MATCHES].iter().any(|it| hint.starts_with(it))
    };
    let is_a_cause =
        |hint: &&String| Some(*hint) != case.labels.hint.as_ref() && !is_about_comparing(hint);
    if let Some(hint) = hints.find(is_a_cause) {
        // Each student has a prompt of their own.
        let after_quote = hint.strip_prefix('"').and_then(|rest| rest.rsplit_once("\" "));
        let hint = after_quote.map_or(hint.clone(), |(_, rest)| format!("Some output {rest}"));
        return Some((hint.trim_end_matches('.').to_owned(), on_the_case));
    }
    Some(match (&findings.example, &findings.growth) {
        (Some(example), _) if example.case.is_none() => {
            let input = text::visible(example.input.trim_end().replace('\n', " / "));
            let cause =
                format!("{} on the input `{}`", title(example.verdict), text::clip(input, 80));
            (cause, example.failure.cause.clone())
        }
        (_, Some(growth)) => ("Too slow on large inputs".to_owned(), growth.clone()),
        _ => (
            format!("{}, first on {}", title(case.outcome.verdict), case.name),
            failure.map(|it| it.cause.clone()).unwrap_or_default(),
        ),
    })
}

fn title(verdict: Verdict) -> String {
    let (first, rest) = verdict.meaning().split_at(1);
    first.to_uppercase() + rest
}

pub fn fails_on_white_space_only(result: &ProblemResult) -> bool {
    let mut failed = result.cases.iter().filter(|case| case.outcome.verdict.is_failure());
    result.verdict == Verdict::Wa
        && failed.all(|case| {
            case.outcome.mismatch.map(|it| it.kind).is_some_and(MismatchKind::is_white_space)
        })
}
