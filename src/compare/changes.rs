//! Finds all the lines that differ under the exact, `lines` or `tokens` comparison.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::bytes::is_space;
use super::hunks::{LineChange, lines_of};
use super::modes::are_close_numbers;
use crate::model::{CompareMode, Comparison};

/// After this long the diff settles for more changes than it needs.
const SEARCH_TIME: Duration = Duration::from_millis(500);

/// The indices of some expected items, and of the actual ones in their place.
pub type ChangedRun = (Range<usize>, Range<usize>);

/// A line or a token, with the index of its line.
type DiffUnit<'a> = (&'a [u8], usize);

/// The runs of items that are not equal, by Myers's algorithm.
pub fn unequal_runs(expected: &[&[u8]], actual: &[&[u8]]) -> Vec<ChangedRun> {
    let deadline = Some(Instant::now() + SEARCH_TIME);
    let mut runs: Vec<ChangedRun> = Vec::new();
    let (mut old, mut new) = (0, 0);
    for edit in capture_diff_slices_deadline(Algorithm::Myers, expected, actual, deadline) {
        let (tag, old_range, new_range) = edit.as_tag_tuple();
        let run = (old..old + old_range.len(), new..new + new_range.len());
        match runs.last_mut().filter(|last| (last.0.end, last.1.end) == (old, new)) {
            _ if tag == DiffTag::Equal => {}
            Some(last) => (last.0.end, last.1.end) = (run.0.end, run.1.end),
            None => runs.push(run.clone()),
        }
        (old, new) = (run.0.end, run.1.end);
    }
    runs
}

pub fn changed_lines(expected: &[u8], actual: &[u8], comparison: &Comparison) -> Vec<LineChange> {
    let lowered =
        comparison.ignore_case.then(|| [expected, actual].map(<[u8]>::to_ascii_lowercase));
    let sides = lowered.as_ref().map_or([expected, actual], |[one, other]| [one, other]);
    let [wanted, got] = sides.map(|bytes| units(bytes, comparison.mode));
    let [wanted_texts, got_texts] =
        [&wanted, &got].map(|all| Vec::from_iter(all.iter().map(|it| it.0)));
    let differs = |old: usize, new: usize| match wanted_texts.get(old).zip(got_texts.get(new)) {
        Some((one, other)) => one != other && !are_close_numbers(one, other, comparison),
        None => true,
    };
    // Pairs items by their number, and keeps the pairs that differ.
    let paired = |(old, new): ChangedRun| {
        let item =
            |all: &Range<usize>, at| all.end.min(all.start + at)..all.end.min(all.start + at + 1);
        let pairs = (0..old.len().max(new.len())).map(|at| (item(&old, at), item(&new, at)));
        Vec::from_iter(
            pairs.filter(|(old, new)| old.len() != new.len() || differs(old.start, new.start)),
        )
    };
    let by_edits =
        Vec::from_iter(unequal_runs(&wanted_texts, &got_texts).into_iter().flat_map(paired));
    let by_number = paired((0..wanted.len(), 0..got.len()));
    let pairs = if by_number.len() <= by_edits.len() { by_number } else { by_edits };
    as_lines(&pairs, &wanted, &got, lines_of(actual).len())
}

fn units(bytes: &[u8], mode: CompareMode) -> Vec<DiffUnit<'_>> {
    let without_spaces = |bytes| {
        let end = <[u8]>::iter(bytes).rposition(|&byte| !is_space(byte));
        &bytes[..end.map_or(0, |last| last + 1)]
    };
    let lines = lines_of(if mode == CompareMode::Lines { without_spaces(bytes) } else { bytes });
    let lines = lines.into_iter().zip(0..);
    match mode {
        CompareMode::Lines => lines.map(|(line, index)| (without_spaces(line), index)).collect(),
        CompareMode::Tokens => {
            let split = |(line, index)| {
                <[u8]>::split(line, |&byte| is_space(byte)).zip(std::iter::repeat(index))
            };
            lines.flat_map(split).filter(|(token, _)| !token.is_empty()).collect()
        }
        CompareMode::Exact | CompareMode::Wildcards | CompareMode::Json | CompareMode::Numbers => {
            lines.collect()
        }
    }
}

/// Each line comes once, however many of its tokens differ.
fn as_lines(
    pairs: &[ChangedRun],
    wanted: &[DiffUnit],
    got: &[DiffUnit],
    end: usize,
) -> Vec<LineChange> {
    // A token that only one side has may share its line with others, and that line has a counterpart.
    let counterpart = |own: &[DiffUnit], at: usize, other: &[DiffUnit], other_at: usize| {
        let is_on_its_line = |index: &usize| own.get(*index).is_some_and(|it| it.1 == own[at].1);
        let before = at.checked_sub(1).filter(is_on_its_line).and(other_at.checked_sub(1));
        let after = Some(at + 1).filter(is_on_its_line).and(Some(other_at));
        other.get(before.or(after)?).map(|unit| unit.1)
    };
    let (mut changes, mut last) = (Vec::new(), (None, None));
    for (old, new) in pairs {
        let (expected, actual) = match (old.is_empty(), new.is_empty()) {
            (true, _) => (counterpart(got, new.start, wanted, old.start), Some(got[new.start].1)),
            (_, true) => {
                (Some(wanted[old.start].1), counterpart(wanted, old.start, got, new.start))
            }
            _ => (Some(wanted[old.start].1), Some(got[new.start].1)),
        };
        let (expected, actual) =
            (expected.filter(|_| expected > last.0), actual.filter(|_| actual > last.1));
        last = (expected.max(last.0), actual.max(last.1));
        if expected.is_some() || actual.is_some() {
            let position = actual.unwrap_or_else(|| got.get(new.start).map_or(end, |unit| unit.1));
            changes.push(LineChange { expected, actual, position });
        }
    }
    changes
}
