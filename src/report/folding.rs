//! Lists a problem's failures. Those that are the same are explained once.

use std::collections::HashMap;

use super::failure::{case_heading, labelled, of_case, sentence};
use super::style::Style;
use super::wording::{Wording, standing_note};
use crate::model::{CaseResult, Failure, MismatchKind, Standing, Verdict};
use crate::util::{digest, text};

const NAMES_LISTED: usize = 6;
/// A wrong program often fails most cases, each in its own way. So many are explained, and so many
/// more get a line. A command's failures are all explained.
const PROGRAM_FAILURES: (usize, usize) = (5, 20);
const NOTES_LISTED: usize = 10;

/// Equal for two cases only if the explanation of one is true of the other.
fn sameness(case: &CaseResult, wording: Wording) -> String {
    let outcome = &case.outcome;
    let Some(failure) = outcome.failure.as_deref() else { return case.name.clone() };
    let kind = outcome.mismatch.map(|mismatch| mismatch.kind);
    // In a program, these come from one slip whatever the input.
    let is_one_slip =
        kind.is_some_and(|kind| kind.is_white_space() || kind == MismatchKind::NoOutput);
    if wording == Wording::Verdicts && is_one_slip && failure.also.is_empty() {
        return digest::of(&(kind, &failure.stderr, &failure.hints));
    }
    // What a program had printed by the time it was stopped, and how long it took, are chance.
    let is_stopped = matches!(outcome.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole);
    let is_a_crash = wording == Wording::Verdicts && outcome.verdict == Verdict::Re;
    // Of the differences that are only counted, the digest covers those in the main output.
    let has_more = |one: &Failure| one.more_differences.is_some();
    let is_partly_unknown =
        failure.also.iter().any(has_more) || (has_more(failure) && outcome.output_digest.is_none());
    if is_partly_unknown && !is_a_crash {
        return case.name.clone();
    }
    let mut shown = Failure { input: String::new(), rerun: String::new(), ..failure.clone() };
    if is_stopped || is_a_crash {
        (shown.stdout, shown.also) = Default::default();
    }
    if outcome.verdict == Verdict::Tle {
        shown.cause.clear();
    }
    digest::of(&(outcome.verdict, shown, &outcome.output_digest))
}

/// Groups the items with equal keys, and keeps their order.
fn group_by<'a>(
    cases: impl Iterator<Item = &'a CaseResult>,
    key: impl Fn(&CaseResult) -> String,
) -> Vec<Vec<&'a CaseResult>> {
    let (mut groups, mut indices) = (Vec::new(), HashMap::new());
    for case in cases {
        let index = *indices.entry(key(case)).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(case);
    }
    groups
}

fn names(cases: &[&CaseResult]) -> String {
    text::list(cases.iter().map(|case| text::visible(&case.name)), NAMES_LISTED)
}

/// Takes out this case, and those that fail in the same way. Returns a line that names the latter.
pub fn remove_alike(cases: &mut Vec<CaseResult>, name: &str, style: Style) -> String {
    let key = |case: &CaseResult| sameness(case, Wording::Verdicts);
    let wanted = cases.iter().find(|case| case.name == name).map(key);
    let alike = Vec::from_iter(cases.extract_if(.., |case| Some(key(case)) == wanted));
    likewise(&Vec::from_iter(alike.iter().filter(|case| case.name != name)), style)
}

fn likewise(others: &[&CaseResult], style: Style) -> String {
    let line = format!("{}: {}", text::count(others.len(), "more case"), names(others));
    if others.is_empty() { String::new() } else { labelled("likewise", &line, style) }
}

/// A block for each failure: the first case that has it in full, and the others' names.
pub fn failures(
    subject: &str,
    cases: &[CaseResult],
    wording: Wording,
    style: Style,
) -> Vec<String> {
    let is_explained = |case: &&CaseResult| {
        case.outcome.failure.is_some() || case.standing() == Standing::UnexpectedPass
    };
    let failed = cases.iter().filter(|case| case.standing().fails_the_run()).filter(is_explained);
    let groups = group_by(failed, |case| sameness(case, wording));
    let (in_full, in_brief) =
        if wording == Wording::Tests { (usize::MAX, 0) } else { PROGRAM_FAILURES };
    let (full, others) = groups.split_at(groups.len().min(in_full));
    let (brief, unlisted) = others.split_at(others.len().min(in_brief));
    let likewise = |group: &[&CaseResult]| likewise(&group[1..], style);
    let explain =
        |group: &Vec<_>| Some(of_case(subject, group[0], wording, style)? + &likewise(group));
    let mut blocks = Vec::from_iter(full.iter().filter_map(explain));
    let mut rest = String::new();
    for group in brief {
        let cause =
            group[0].outcome.failure.as_deref().map(sentence).or_else(|| standing_note(group[0]));
        let heading = case_heading(subject, group[0], wording, style);
        rest += &format!(
            "{heading}  {}\n{}",
            text::visible(cause.unwrap_or_default()),
            likewise(group)
        );
    }
    if !unlisted.is_empty() {
        let unlisted = unlisted.concat();
        rest += &format!("Failing in other ways: {}.\n", names(&unlisted));
    }
    blocks.extend((!rest.is_empty()).then_some(rest));
    blocks
}

/// A line for each reason for which cases are known to fail, flaky or skipped.
pub fn notes(subject: &str, cases: &[CaseResult], lists_all: bool, style: Style) -> String {
    let noted = cases
        .iter()
        .filter(|case| !case.standing().fails_the_run() && standing_note(case).is_some());
    let mut groups =
        group_by(noted, |case| format!("{:?}", (case.standing(), standing_note(case))));
    groups.sort_by_key(|group| group[0].standing());
    let unlisted =
        groups.split_off(if lists_all { groups.len() } else { groups.len().min(NOTES_LISTED) });
    let line = |group: &Vec<&CaseResult>| {
        let (label, note) =
            (Wording::Tests.case(group[0]), standing_note(group[0]).unwrap_or_default());
        let (code, subject) = (style.strong(&label.code, label.color), text::visible(subject));
        format!("{code} {subject} {}: {}\n", names(group), text::visible(note))
    };
    let mut lines = String::from_iter(groups.iter().map(line));
    if !unlisted.is_empty() {
        lines += &format!("And {} more; -v lists them.\n", unlisted.concat().len());
    }
    lines
}
