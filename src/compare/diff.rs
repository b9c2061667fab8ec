//! A short diff around the first difference. It reads a fixed number of lines, whatever their
//! length, so its cost does not depend on how different the outputs are.

use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::bytes::{
    Cursor, common_prefix, common_suffix, is_continuation, token_length, unfinished_bytes,
};
use super::position::Position;
use crate::model::{DiffLine, Side};
use crate::util::text;

const LINES_BEFORE: usize = 2;
const LINES_COMPARED: usize = 24;
const ROWS_SHOWN: usize = 6;
const KEPT_BYTES: usize = 2048;

/// Half of a row, in characters. A longer line is shown from this far before its first difference.
#[derive(Clone, Copy)]
pub struct Width(pub usize);

impl Width {
    pub const NARROW: Self = Self(32);
    pub const WIDE: Self = Self(KEPT_BYTES / 2);
}

pub struct OutputLine {
    number: u64,
    /// Without the newline, and at most `KEPT_BYTES`.
    bytes: Vec<u8>,
    is_cut_before: bool,
    is_cut_after: bool,
    has_newline: bool,
    /// A hash of the whole line, including any part that was cut off.
    digest: [u8; 32],
}

impl OutputLine {
    /// The line with this index, cut to what is near `changed`. Also returns where that is then.
    pub fn held(line: &[u8], index: usize, changed: Range<usize>) -> (Self, Range<usize>) {
        let (text, has_newline) =
            line.strip_suffix(b"\n").map_or((line, false), |text| (text, true));
        let start =
            if text.len() > KEPT_BYTES { changed.start.saturating_sub(KEPT_BYTES / 2) } else { 0 };
        let end = text.len().min(start + KEPT_BYTES);
        let line = Self {
            number: index as u64 + 1,
            bytes: text[start..end].to_vec(),
            is_cut_before: start > 0,
            is_cut_after: end < text.len(),
            has_newline,
            // Held lines are aligned before they get here.
            digest: Default::default(),
        };
        (line, changed.start - start..changed.end.min(end) - start)
    }

    fn read(cursor: &mut Cursor, number: u64, is_cut_before: bool) -> Option<Self> {
        cursor.peek()?;
        let mut hasher = blake3::Hasher::new();
        let (mut bytes, mut is_cut_after, mut has_newline) = (Vec::new(), false, false);
        while !has_newline && cursor.peek().is_some() {
            let ahead = cursor.ahead(1);
            let end = memchr::memchr(b'\n', ahead);
            let piece = &ahead[..end.unwrap_or(ahead.len())];
            let kept = piece.len().min(KEPT_BYTES - bytes.len());
            bytes.extend_from_slice(&piece[..kept]);
            is_cut_after |= kept < piece.len();
            has_newline = end.is_some();
            let passed = piece.len() + usize::from(has_newline);
            hasher.update(&ahead[..passed]);
            cursor.advance(passed);
        }
        let digest = hasher.finalize().into();
        Some(Self { number, bytes, is_cut_before, is_cut_after, has_newline, digest })
    }
}

/// The lines from `position` on. A long first line is cut to start shortly before `position`.
fn lines_from(position: &Position) -> Vec<OutputLine> {
    let start = position.line_start.max(position.offset.saturating_sub(KEPT_BYTES as u64 / 2));
    let mut cursor = position.content.cursor(start);
    let is_cut = |number| number == position.line && start > position.line_start;
    let read = |number| OutputLine::read(&mut cursor, number, is_cut(number));
    (position.line..).map_while(read).take(LINES_COMPARED).collect()
}

/// The context lines before `position`, if they fit in `KEPT_BYTES`.
fn lines_before(position: &Position) -> Vec<OutputLine> {
    let bytes = position.content.before(position.line_start, KEPT_BYTES);
    let window_start = position.line_start - bytes.len() as u64;
    let newlines = memchr::memrchr_iter(b'\n', &bytes).skip(1);
    let first_line = (window_start == 0 && position.line > 1).then_some(0);
    let starts = newlines.map(|newline| window_start + newline as u64 + 1).chain(first_line);
    let read = |(start, back)| {
        OutputLine::read(&mut position.content.cursor(start), position.line - back, false)
    };
    let mut lines: Vec<OutputLine> = starts.take(LINES_BEFORE).zip(1..).filter_map(read).collect();
    lines.reverse();
    lines
}

type LinePair<'a> = (Option<&'a OutputLine>, Option<&'a OutputLine>);

/// Pairs lines by number, unless a diff with insertions and deletions needs fewer changes.
fn align<'a>(expected: &'a [OutputLine], actual: &'a [OutputLine]) -> Vec<LinePair<'a>> {
    let digests = |lines: &[OutputLine]| lines.iter().map(|line| line.digest).collect::<Vec<_>>();
    let edits = capture_diff_slices(Algorithm::Myers, &digests(expected), &digests(actual));
    let edited_lines = |edit: &DiffOp| match edit.as_tag_tuple() {
        (DiffTag::Equal, ..) => 0,
        (_, old, new) => old.len().max(new.len()),
    };
    let pairs = by_number(expected, actual);
    if pairs.iter().filter(|pair| !is_same(pair)).count() <= edits.iter().map(edited_lines).sum() {
        return pairs;
    }
    let pair_up = |edit: &DiffOp| by_number(&expected[edit.old_range()], &actual[edit.new_range()]);
    edits.iter().flat_map(pair_up).collect()
}

fn by_number<'a>(expected: &'a [OutputLine], actual: &'a [OutputLine]) -> Vec<LinePair<'a>> {
    (0..expected.len().max(actual.len())).map(|at| (expected.get(at), actual.get(at))).collect()
}

fn is_same(pair: &LinePair<'_>) -> bool {
    matches!(pair, (Some(expected), Some(actual)) if expected.digest == actual.digest)
}

/// The diff for an exact comparison. `shows_spaces` prints every space in a differing line as `·`,
/// not only the trailing ones.
pub fn exact_diff(expected: &Position, actual: &Position, shows_spaces: bool) -> Vec<DiffLine> {
    let mut rows: Vec<DiffLine> = lines_before(actual).iter().map(narrow_context).collect();
    let (expected, actual) = (lines_from(expected), lines_from(actual));
    let most_rows = rows.len() + ROWS_SHOWN;
    for pair in align(&expected, &actual) {
        if rows.len() >= most_rows {
            break;
        }
        match pair {
            (_, Some(line)) if is_same(&pair) => rows.push(narrow_context(line)),
            (wanted, got) => {
                let row = |side, line: &OutputLine, other: Option<&OutputLine>| {
                    let range = changed_range(&line.bytes, other.map_or(&[], |it| &it.bytes));
                    highlighted_row(side, line, other, range, shows_spaces, Width::NARROW)
                };
                rows.extend(wanted.map(|line| row(Side::Expected, line, got)));
                rows.extend(got.map(|line| row(Side::Actual, line, wanted)));
            }
        }
    }
    // Keep one line of context at the end.
    while matches!(&rows[..], [.., one, last] if [one.side, last.side] == [Side::Both; 2]) {
        rows.pop();
    }
    rows
}

fn narrow_context(line: &OutputLine) -> DiffLine {
    context(line, Width::NARROW)
}

pub fn context(line: &OutputLine, Width(half): Width) -> DiffLine {
    let before = text::clip(text::visible(&line.bytes), 2 * half);
    let (changed, after) = Default::default();
    DiffLine { side: Side::Both, line: line.number, before, changed, after, starts_hunk: false }
}

/// The diff for a looser comparison: only the failing lines, as later differences may be allowed.
pub fn violation_diff(expected: &Position, actual: &Position) -> Vec<DiffLine> {
    let row = |(side, position): (Side, &Position)| {
        let line = lines_from(position).into_iter().next()?;
        let into_line = (position.offset - position.line_start) as usize;
        let start = into_line.min(KEPT_BYTES / 2).min(line.bytes.len());
        let length = token_length(&line.bytes[start..]);
        Some(highlighted_row(side, &line, Some(&line), start..start + length, false, Width::NARROW))
    };
    let rows = [(Side::Expected, expected), (Side::Actual, actual)].into_iter().filter_map(row);
    lines_before(actual).iter().map(narrow_context).chain(rows).collect()
}

/// The bytes between the prefix and the suffix that a line shares with the other.
pub fn changed_range(bytes: &[u8], other: &[u8]) -> Range<usize> {
    let mut start = common_prefix(bytes, other);
    start -= unfinished_bytes(&bytes[..start]);
    let mut end = bytes.len() - common_suffix(&bytes[start..], &other[start..]);
    end += bytes[end..].iter().take_while(|&&byte| is_continuation(byte)).count();
    start..end
}

pub fn highlighted_row(
    side: Side,
    line: &OutputLine,
    counterpart: Option<&OutputLine>,
    Range { start, end }: Range<usize>,
    shows_spaces: bool,
    Width(half): Width,
) -> DiffLine {
    let bytes = line.bytes.as_slice();
    let content_end = if line.is_cut_after { bytes.len() } else { bytes.trim_ascii_end().len() };
    let is_blank_change = bytes[start..end].trim_ascii().is_empty();
    let show = |from: usize, to: usize, shows_all: bool| {
        let plain_to = if shows_all || shows_spaces { from } else { content_end.clamp(from, to) };
        text::visible(&bytes[from..plain_to])
            + &text::visible(&bytes[plain_to..to]).replace(' ', "·")
    };
    let mut before = show(0, start, false);
    let mut changed = show(start, end, is_blank_change);
    let mut after = show(end, bytes.len(), false);

    let length = |part: &str| part.chars().count();
    if line.is_cut_before || length(&before) > 2 * half {
        let hidden = length(&before).saturating_sub(half);
        before = std::iter::once('…').chain(before.chars().skip(hidden)).collect();
    }
    let width_left = (2 * half).saturating_sub(length(&before)).max(half);
    if length(&changed) > width_left {
        (changed, after) = (text::clip(changed, width_left), String::new());
    } else if length(&changed) + length(&after) > width_left {
        after = text::clip(after, width_left - length(&changed));
    } else if line.is_cut_after {
        after.push('…');
    } else if !line.has_newline && counterpart.is_none_or(|counterpart| counterpart.has_newline) {
        after.push_str(" (no newline at the end)");
    } else if bytes.is_empty() && line.has_newline {
        after.push_str("(empty line)");
    } else if line.has_newline && counterpart.is_some_and(|counterpart| !counterpart.has_newline) {
        after.push_str("\\n");
    }
    DiffLine { side, line: line.number, before, changed, after, starts_hunk: false }
}
