//! What a student's feedback says of the hidden cases.

use std::collections::BTreeMap;

use super::failure::{labelled, points};
use super::style::Style;
use crate::model::{CaseResult, Verdict};
use crate::util::text;

/// With more failures than this, those that have nothing but a number share a line.
const LISTED: usize = 5;

/// `cases` are redacted. Empty if every hidden case has passed.
pub fn render(cases: &[CaseResult], style: Style) -> String {
    let hidden = (1..).zip(cases.iter().filter(|case| case.hidden));
    let hidden = Vec::from_iter(hidden.filter(|(_, case)| case.labels.skip.is_none()));
    let failed =
        Vec::from_iter(hidden.iter().filter(|(_, case)| case.outcome.verdict != Verdict::Ac));
    if failed.is_empty() {
        return String::new();
    }
    let mut section =
        format!("Hidden cases: {} of {} passed.\n", hidden.len() - failed.len(), hidden.len());
    let mut by_verdict: BTreeMap<Verdict, Vec<usize>> = BTreeMap::new();
    // One that has a failure is explained with the visible cases.
    for (number, case @ CaseResult { name, labels, outcome, .. }) in
        failed.iter().filter(|(_, case)| case.outcome.failure.is_none())
    {
        let has_labels = labels.title.is_some() || labels.hint.is_some() || labels.points.is_some();
        if failed.len() > LISTED && !has_labels {
            by_verdict.entry(outcome.verdict).or_default().push(*number);
            continue;
        }
        let title = labels.title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default();
        let line = format!(
            "{name}{title}: {} ({}){}",
            outcome.verdict,
            outcome.verdict.meaning(),
            points(case)
        );
        section += &(text::visible(line)
            + "\n"
            + &labelled("hint", labels.hint.as_deref().unwrap_or_default(), style));
    }
    for (verdict, numbers) in by_verdict {
        let noun = if numbers.len() == 1 { "case" } else { "cases" };
        section +=
            &format!("hidden {noun} {}: {verdict} ({})\n", ranges(&numbers), verdict.meaning());
    }
    section
}

/// As in "1-4, 7, 9-12".
fn ranges(numbers: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    Vec::from_iter(numbers.chunk_by(|one, next| one + 1 == *next).map(range)).join(", ")
}
