//! Shows every difference between two outputs that are held in memory, with a little context.

use std::ops::Range;

use super::diff::{OutputLine, Width, changed_range, context, highlighted_row};
use crate::model::{DiffLine, Side};

const CONTEXT_LINES: usize = 2;

/// A line that is missing, extra or changed. All three numbers count lines from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineChange {
    pub expected: Option<usize>,
    pub actual: Option<usize>,
    /// The line of the actual output that it is, or that it comes before.
    pub position: usize,
}

/// The lines of both outputs, each with its newline.
pub struct HeldLines<'a> {
    pub expected: Vec<&'a [u8]>,
    pub actual: Vec<&'a [u8]>,
}

/// The bytes that differ, in an expected and in an actual line.
pub type Highlights = [Range<usize>; 2];

pub fn lines_of(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Splits a line into its text and its newline, if it has one.
pub fn without_newline(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_at(line.len() - usize::from(line.ends_with(b"\n")))
}

/// Marks all between the start and the end that two lines share.
pub fn plain_highlights(expected: &[u8], actual: &[u8]) -> Highlights {
    [changed_range(expected, actual), changed_range(actual, expected)]
}

impl<'a> HeldLines<'a> {
    pub fn new(expected: &'a [u8], actual: &'a [u8]) -> Self {
        Self { expected: lines_of(expected), actual: lines_of(actual) }
    }

    /// `highlights` gets the two lines of a change, without their newlines.
    pub fn rows(
        &self,
        changes: &[LineChange],
        width: Width,
        highlights: impl Fn(&[u8], &[u8]) -> Highlights,
    ) -> Vec<DiffLine> {
        let unchanged =
            |index: usize| context(&OutputLine::held(self.actual[index], index, 0..0).0, width);
        let (mut rows, mut next) = (Vec::new(), 0);
        for change in changes {
            let position = change.position.max(next);
            if !rows.is_empty() {
                let end = position.min(next + CONTEXT_LINES);
                rows.extend((next..end).map(unchanged));
                next = end;
            }
            let (start, first_row) = (position.saturating_sub(CONTEXT_LINES).max(next), rows.len());
            rows.extend((start..position).map(unchanged));
            rows.extend(self.changed_rows(change, width, &highlights));
            rows[first_row].starts_hunk = first_row > 0 && start > next;
            next = change.actual.map_or(position, |line| position.max(line + 1));
        }
        rows.extend((next..self.actual.len().min(next + 1)).map(unchanged));
        rows
    }

    fn changed_rows(
        &self,
        change: &LineChange,
        width: Width,
        highlights: impl Fn(&[u8], &[u8]) -> Highlights,
    ) -> Vec<DiffLine> {
        let sides = [(change.expected, &self.expected), (change.actual, &self.actual)];
        let [expected, actual] =
            sides.map(|(index, lines)| index.map(|index| (lines[index], index)));
        let [wanted, got] =
            [expected, actual].map(|it| it.map_or(&[][..], |(line, _)| without_newline(line).0));
        let [in_expected, in_actual] = match expected.zip(actual) {
            Some(_) => highlights(wanted, got),
            None => [0..wanted.len(), 0..got.len()],
        };
        let [expected, actual] = [(expected, in_expected), (actual, in_actual)]
            .map(|(line, range)| line.map(|(bytes, index)| OutputLine::held(bytes, index, range)));
        let sides = [(Side::Expected, &expected, &actual), (Side::Actual, &actual, &expected)];
        let row = |(side, own, other): (Side, &Option<(OutputLine, Range<usize>)>, &Option<_>)| {
            let (line, range) = own.as_ref()?;
            let counterpart = other.as_ref().map(|(line, _): &(OutputLine, Range<usize>)| line);
            Some(highlighted_row(side, line, counterpart, range.clone(), false, width))
        };
        sides.into_iter().filter_map(row).collect()
    }
}

/// How many of the changes have no row among these.
pub fn count_unshown(changes: &[LineChange], rows: &[DiffLine]) -> usize {
    let has_row = |side, line: Option<usize>| {
        rows.iter()
            .any(|row| row.side == side && line.is_some_and(|line| row.line == line as u64 + 1))
    };
    let is_shown = |one: &&LineChange| {
        has_row(Side::Expected, one.expected) || has_row(Side::Actual, one.actual)
    };
    changes.len() - changes.iter().filter(is_shown).count()
}
