//! Judges and explains outputs that are held in memory: all their differences, wildcards, JSON
//! and numbers.

#[cfg(test)]
mod tests;

use std::io;
use std::ops::Range;

use super::bytes::is_continuation;
use super::changes::changed_lines;
use super::diff::Width;
use super::explain::{self, Difference};
use super::hunks::{HeldLines, LineChange, count_unshown, plain_highlights};
use super::json::{self, JsonChange, JsonDiff};
use super::numbers::{find_numbers, is_same_number, plain_number};
use super::wildcard_diff::WildcardDiff;
use super::wildcards;
use crate::model::{Comparison, DiffLine, Failure, Mismatch, MismatchKind, Side};
use crate::util::text;

/// The most differences that even a whole diff shows.
const MAX_SHOWN: usize = 10_000;
const SHOWN_AT_FIRST: usize = 3;

/// How much of a difference is worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DiffDetail {
    /// The first, which takes little time and memory however long the outputs are.
    #[default]
    First,
    /// The first, and how many more there are.
    Counted,
    Whole,
}

impl DiffDetail {
    /// The longest output in which a streaming comparison looks for more differences.
    pub(super) fn most_bytes(self) -> u64 {
        match self {
            Self::First => 0,
            Self::Counted => 2 << 20,
            Self::Whole => 16 << 20,
        }
    }

    fn width(self) -> Width {
        if self == Self::Whole { Width::WIDE } else { Width::NARROW }
    }

    /// Those of the changes that get rows: all, or the first few that are next to each other.
    fn shown(self, changes: &[LineChange]) -> &[LineChange] {
        let is_next = |pair: &&[LineChange]| pair[1].position <= pair[0].position + 1;
        let adjacent = 1 + changes.windows(2).take(SHOWN_AT_FIRST - 1).take_while(is_next).count();
        &changes[..changes.len().min(if self == Self::Whole { MAX_SHOWN } else { adjacent })]
    }
}

pub struct HeldOutputs<'a> {
    pub expected: &'a [u8],
    pub actual: &'a [u8],
    pub comparison: &'a Comparison,
    pub detail: DiffDetail,
}

impl HeldOutputs<'_> {
    /// Adds the later differences to the first, which a streaming comparison has found.
    pub fn add_later_differences(&self, first: &mut Difference) {
        let changes = changed_lines(self.expected, self.actual, self.comparison);
        if self.detail != DiffDetail::Whole || changes.is_empty() {
            first.more = count_unshown(&changes, &first.diff);
            return;
        }
        let (lines, shown) =
            (HeldLines::new(self.expected, self.actual), self.detail.shown(&changes));
        first.diff = lines.rows(shown, self.detail.width(), plain_highlights);
        first.more = changes.len() - shown.len();
    }

    pub fn wildcard_difference(&self) -> Option<Difference> {
        let ignore_case = self.comparison.ignore_case;
        if wildcards::matches(self.expected, self.actual, ignore_case) {
            return None;
        }
        let diff = WildcardDiff::new(self.expected, self.actual, ignore_case);
        let (changes, filled_in) = (diff.changes(), diff.filled_in());
        let shown = self.detail.shown(&changes);
        Some(Difference {
            diff: diff
                .lines
                .rows(shown, self.detail.width(), |one, other| diff.highlights(one, other)),
            more: changes.len() - shown.len(),
            ..explain::explain_bytes(
                if filled_in == self.actual { self.expected } else { &filled_in },
                self.actual,
            )
        })
    }

    /// Fails with `InvalidData` if the expected output is not JSON.
    pub fn json_difference(&self) -> io::Result<Option<Difference>> {
        let expected = json::parse(self.expected).map_err(|error| {
            let fix = "correct it, or give the case another `compare`";
            let cause = format!("the expected output is not JSON ({error}); {fix}");
            io::Error::new(io::ErrorKind::InvalidData, cause)
        })?;
        let actual = match json::parse(self.actual) {
            Ok(values) if values.is_empty() && !expected.is_empty() => {
                return Ok(Some(explain::explain_bytes(self.expected, self.actual)));
            }
            Ok(values) => values,
            Err(error) => return Ok(Some(self.not_json(&error))),
        };
        let most = if self.detail == DiffDetail::Whole { MAX_SHOWN } else { SHOWN_AT_FIRST };
        let diff = JsonDiff::new(&expected, &actual, *self.comparison, most);
        let Some(first) = diff.changes.first() else { return Ok(None) };
        let [expected_lines, actual_lines] = [self.expected, self.actual].map(LineIndex::new);
        let width = 2 * self.detail.width().0;
        let rows = |change: &JsonChange<'_>| {
            let sides = [
                (Side::Expected, change.expected, &expected_lines),
                (Side::Actual, change.actual, &actual_lines),
            ];
            sides.map(|(side, value, lines)| {
                let (line, before) =
                    (lines.line_of(value?) as u64 + 1, text::visible(&change.path) + ": ");
                let changed = shown_value(value?, width);
                Some(DiffLine {
                    side,
                    line,
                    before,
                    changed,
                    after: String::new(),
                    starts_hunk: false,
                })
            })
        };
        let (line, column) = actual_lines.locate(first.place);
        Ok(Some(Difference {
            mismatch: Mismatch { kind: MismatchKind::Content, line, column },
            cause: json_cause(first),
            hint: None,
            diff: diff.changes.iter().flat_map(rows).flatten().collect(),
            more: diff.count - diff.changes.len(),
        }))
    }

    pub fn number_difference(&self) -> Option<Difference> {
        type Place = Option<Range<usize>>;
        let outputs = [self.expected, self.actual];
        let [wanted, got] = outputs.map(|text| find_numbers(text).map(Some).chain([None]));
        let is_wrong = |(_, places): &(usize, (Place, Place))| match places {
            (Some(one), Some(other)) => {
                let (one, other) = (&self.expected[one.clone()], &self.actual[other.clone()]);
                one != other
                    && !is_same_number(&plain_number(one), &plain_number(other), self.comparison)
            }
            (one, other) => one != other,
        };
        let (index, (wanted, got)) = wanted.zip(got).enumerate().find(is_wrong)?;
        if self.actual.is_empty() {
            return Some(explain::explain_bytes(self.expected, self.actual));
        }
        let shown = |text: &[u8], place: &Option<Range<usize>>| {
            place.clone().map(|place| text::clip(text::visible(&text[place]), 40))
        };
        let (so_far, number) = (text::count(index, "number"), index + 1);
        let cause = match (shown(self.expected, &wanted), shown(self.actual, &got)) {
            (Some(wanted), Some(got)) => {
                format!("Number {number} of the output is {got}, where {wanted} was expected")
            }
            (Some(wanted), None) => {
                format!("The output has {so_far}, and lacks the next, {wanted}")
            }
            (None, got) => format!("The output should have {so_far}, but goes on with {}", got?),
        };
        let [in_expected, in_actual] = outputs.map(LineIndex::new);
        let (wanted, got) =
            (wanted.map(|it| in_expected.in_line(it)), got.map(|it| in_actual.in_line(it)));
        let lines = HeldLines::new(self.expected, self.actual);
        let [expected, actual] = [&wanted, &got].map(|it| it.as_ref().map(|(line, _)| *line));
        let change =
            LineChange { expected, actual, position: actual.unwrap_or(lines.actual.len()) };
        let marked = [wanted, got].map(|it| it.map_or(0..0, |(_, place)| place));
        let before =
            lines.actual.get(change.position).map_or(&[][..], |line| &line[..marked[1].start]);
        let column = before.iter().filter(|byte| !is_continuation(**byte)).count() as u64 + 1;
        Some(Difference {
            mismatch: Mismatch {
                kind: MismatchKind::Content,
                line: change.position as u64 + 1,
                column,
            },
            cause,
            hint: Some(format!(
                "{}, but all of them do, even those in a prompt.",
                Failure::ONLY_NUMBERS
            )),
            diff: lines.rows(&[change], self.detail.width(), |_, _| marked.clone()),
            more: 0,
        })
    }

    fn not_json(&self, error: &serde_json::Error) -> Difference {
        let lines = HeldLines::new(b"", self.actual);
        let index = error.line().clamp(1, lines.actual.len()) - 1;
        let change = LineChange { expected: None, actual: Some(index), position: index };
        let (line, column) = (index as u64 + 1, error.column().max(1) as u64);
        Difference {
            mismatch: Mismatch { kind: MismatchKind::Content, line, column },
            cause: format!("The output is not JSON: {}", text::visible(error.to_string())),
            hint: None,
            diff: lines.rows(&[change], self.detail.width(), plain_highlights),
            more: 0,
        }
    }
}

fn shown_value(value: &str, width: usize) -> String {
    text::clip(text::visible(text::clip(json::compact(value), width + 1)), width)
}

fn json_cause(JsonChange { path, expected, actual, .. }: &JsonChange<'_>) -> String {
    let [wanted, got] = [expected, actual].map(|value| value.map(|value| shown_value(value, 40)));
    let path = if path == "." { "the top value".to_owned() } else { text::visible(path) };
    match (wanted, got) {
        (Some(wanted), Some(got)) => {
            format!("The JSON has {got} at {path}, where {wanted} was expected")
        }
        (Some(wanted), None) => format!("The JSON lacks {path}, which should be {wanted}"),
        (None, _) => format!("The JSON has {path}, which was not expected"),
    }
}

/// Finds the line and the column of a part of an output.
struct LineIndex<'a> {
    bytes: &'a [u8],
    newlines: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, newlines: memchr::memchr_iter(b'\n', bytes).collect() }
    }

    fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr().wrapping_sub(self.bytes.as_ptr().addr()).min(self.bytes.len())
    }

    /// Counts from 0.
    fn line_of(&self, part: &str) -> usize {
        self.newlines.partition_point(|&newline| newline < self.offset_of(part))
    }

    /// The line that holds these bytes, from 0, and where they are in it.
    fn in_line(&self, place: Range<usize>) -> (usize, Range<usize>) {
        let line = self.newlines.partition_point(|&newline| newline < place.start);
        let start = line.checked_sub(1).map_or(0, |before| self.newlines[before] + 1);
        (line, place.start - start..place.end - start)
    }

    /// Both count from 1.
    fn locate(&self, part: &str) -> (u64, u64) {
        let (offset, line) = (self.offset_of(part), self.line_of(part));
        let start = line.checked_sub(1).map_or(0, |before| self.newlines[before] + 1);
        let is_first_byte = |byte: &&u8| !is_continuation(**byte);
        (line as u64 + 1, self.bytes[start..offset].iter().filter(is_first_byte).count() as u64 + 1)
    }
}

/// What `bless` writes under `wildcards`, and how many wildcards of the old text that drops.
pub fn with_kept_wildcards(expected: &[u8], actual: &[u8], ignore_case: bool) -> (Vec<u8>, usize) {
    let updated = WildcardDiff::new(expected, actual, ignore_case).updated();
    let [before, after] = [expected, &updated].map(wildcards::count_wildcards);
    (updated, before.saturating_sub(after))
}
