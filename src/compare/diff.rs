//! A short diff around the first difference. It reads a fixed number of lines, whatever their
//! length, so its cost does not depend on how different the outputs are.

use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag};

use super::content::{
    Cursor, common_prefix, common_suffix, is_continuation, is_space, unfinished_bytes,
};
use super::explain::Spot;
use crate::model::{DiffLine, Side};
use crate::util::text;

const LINES_BEFORE: usize = 2;
const LINES_COMPARED: usize = 24;
const ROWS_SHOWN: usize = 6;
const KEPT_BYTES: usize = 2048;
/// In characters. A longer line is shown from this far before its first difference.
const HALF_WIDTH: usize = 32;

struct Line {
    number: u64,
    /// Without the newline, and at most `KEPT_BYTES`.
    bytes: Vec<u8>,
    is_cut_before: bool,
    is_cut_after: bool,
    has_newline: bool,
    /// Covers the part that was not kept, too.
    digest: [u8; 32],
}

impl Line {
    fn read(cursor: &mut Cursor<'_>, number: u64, is_cut_before: bool) -> Option<Self> {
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
        Some(Self {
            number,
            bytes,
            is_cut_before,
            is_cut_after,
            has_newline,
            digest: hasher.finalize().into(),
        })
    }
}

/// The lines from the spot's own on. A long first line is read from just before the spot.
fn lines_from(spot: &Spot<'_>) -> Vec<Line> {
    let start = spot.line_start.max(spot.offset.saturating_sub(KEPT_BYTES as u64 / 2));
    let mut cursor = spot.content.cursor(start);
    let read =
        |number| Line::read(&mut cursor, number, number == spot.line && start > spot.line_start);
    (spot.line..).map_while(read).take(LINES_COMPARED).collect()
}

/// The lines just before the spot's, as far as they are short.
fn lines_before(spot: &Spot<'_>) -> Vec<Line> {
    let bytes = spot.content.before(spot.line_start, KEPT_BYTES);
    let window_start = spot.line_start - bytes.len() as u64;
    let starts = memchr::memrchr_iter(b'\n', &bytes)
        .skip(1)
        .map(|newline| window_start + newline as u64 + 1);
    let starts = starts.chain((window_start == 0 && spot.line > 1).then_some(0)).take(LINES_BEFORE);
    let read = |(start, back)| Line::read(&mut spot.content.cursor(start), spot.line - back, false);
    let mut lines: Vec<Line> = starts.zip(1..).filter_map(read).collect();
    lines.reverse();
    lines
}

type Pair<'a> = (Option<&'a Line>, Option<&'a Line>);

/// Pairs the lines by position, unless lines that were added or dropped explain more.
fn align<'a>(expected: &'a [Line], actual: &'a [Line]) -> Vec<Pair<'a>> {
    let by_position = |expected: &'a [Line], actual: &'a [Line]| {
        (0..expected.len().max(actual.len()))
            .map(move |index| (expected.get(index), actual.get(index)))
    };
    let digests = |lines: &[Line]| lines.iter().map(|line| line.digest).collect::<Vec<_>>();
    let operations =
        similar::capture_diff_slices(Algorithm::Myers, &digests(expected), &digests(actual));
    let edited = |operation: &DiffOp| match operation.as_tag_tuple() {
        (DiffTag::Equal, ..) => 0,
        (_, old, new) => old.len().max(new.len()),
    };
    if by_position(expected, actual).filter(|pair| !is_same(pair)).count()
        <= operations.iter().map(edited).sum()
    {
        return by_position(expected, actual).collect();
    }
    let pairs = |operation: &DiffOp| {
        by_position(&expected[operation.old_range()], &actual[operation.new_range()])
    };
    operations.iter().flat_map(pairs).collect()
}

fn is_same(pair: &Pair<'_>) -> bool {
    matches!(pair, (Some(expected), Some(actual)) if expected.digest == actual.digest)
}

/// `marks_spaces` shows every space in a differing line, not only those at its end.
pub fn around(expected: &Spot<'_>, actual: &Spot<'_>, marks_spaces: bool) -> Vec<DiffLine> {
    let mut rows: Vec<DiffLine> = lines_before(actual).iter().map(context).collect();
    let (expected, actual) = (lines_from(expected), lines_from(actual));
    let mut shown = 0;
    for pair in align(&expected, &actual) {
        if shown >= ROWS_SHOWN {
            break;
        }
        let before = rows.len();
        match pair {
            (_, Some(line)) if is_same(&pair) => rows.push(context(line)),
            (expected, actual) => {
                rows.extend(
                    expected.map(|line| differing(Side::Expected, line, actual, marks_spaces)),
                );
                rows.extend(
                    actual.map(|line| differing(Side::Actual, line, expected, marks_spaces)),
                );
            }
        }
        shown += rows.len() - before;
    }
    while matches!(rows.as_slice(), [.., one, other] if one.side == Side::Both && other.side == Side::Both)
    {
        rows.pop();
    }
    rows
}

fn context(line: &Line) -> DiffLine {
    let before = text::clip(text::visible(&line.bytes), 2 * HALF_WIDTH);
    DiffLine {
        side: Side::Both,
        line: line.number,
        before,
        changed: String::new(),
        after: String::new(),
    }
}

/// Just the two lines with the spots, since other lines may differ in ways that do not count.
pub fn at(expected: &Spot<'_>, actual: &Spot<'_>) -> Vec<DiffLine> {
    let row = |(side, spot): (Side, &Spot<'_>)| {
        let line = lines_from(spot).into_iter().next()?;
        let start =
            ((spot.offset - spot.line_start) as usize).min(KEPT_BYTES / 2).min(line.bytes.len());
        let length = line.bytes[start..]
            .iter()
            .position(|&byte| is_space(byte))
            .unwrap_or(line.bytes.len() - start);
        Some(marked(side, &line, Some(&line), start..start + length, false))
    };
    lines_before(actual)
        .iter()
        .map(context)
        .chain([(Side::Expected, expected), (Side::Actual, actual)].into_iter().filter_map(row))
        .collect()
}

fn differing(side: Side, line: &Line, partner: Option<&Line>, marks_spaces: bool) -> DiffLine {
    let bytes = line.bytes.as_slice();
    let other = partner.map_or(&[][..], |partner| &partner.bytes);
    let mut start = common_prefix(bytes, other);
    start -= unfinished_bytes(&bytes[..start]);
    let mut end = bytes.len() - common_suffix(&bytes[start..], &other[start..]);
    end += bytes[end..].iter().take_while(|&&byte| is_continuation(byte)).count();
    marked(side, line, partner, start..end, marks_spaces)
}

fn marked(
    side: Side,
    line: &Line,
    partner: Option<&Line>,
    Range { start, end }: Range<usize>,
    marks_spaces: bool,
) -> DiffLine {
    let bytes = line.bytes.as_slice();
    let content_end = if line.is_cut_after { bytes.len() } else { bytes.trim_ascii_end().len() };
    let is_blank_change = bytes[start..end].trim_ascii().is_empty();
    let show = |from: usize, to: usize, marks_all: bool| {
        let plain_to = if marks_all || marks_spaces { from } else { content_end.clamp(from, to) };
        text::visible(&bytes[from..plain_to])
            + &text::visible(&bytes[plain_to..to]).replace(' ', "·")
    };
    let mut before = show(0, start, false);
    let mut changed = show(start, end, is_blank_change);
    let mut after = show(end, bytes.len(), false);

    let length = |part: &str| part.chars().count();
    let is_long = line.is_cut_before || length(&before) > 2 * HALF_WIDTH;
    if is_long {
        before = std::iter::once('…')
            .chain(before.chars().skip(length(&before).saturating_sub(HALF_WIDTH)))
            .collect();
    }
    let room = (2 * HALF_WIDTH).saturating_sub(length(&before)).max(HALF_WIDTH);
    if length(&changed) > room {
        (changed, after) = (text::clip(changed, room), String::new());
    } else if length(&changed) + length(&after) > room {
        after = text::clip(after, room - length(&changed));
    } else if line.is_cut_after {
        after.push('…');
    } else if !line.has_newline && partner.is_none_or(|partner| partner.has_newline) {
        after.push_str(" (no newline at the end)");
    } else if bytes.is_empty() && line.has_newline {
        after.push_str("(empty line)");
    } else if line.has_newline && partner.is_some_and(|partner| !partner.has_newline) {
        after.push_str("\\n");
    }
    DiffLine { side, line: line.number, before, changed, after }
}
