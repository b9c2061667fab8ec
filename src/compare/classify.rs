//! Finds the simplest kind of mismatch, such as line endings, that explains every difference.
//!
//! Each kind has a step that skips one difference of that kind. The kind applies if its step skips
//! them all. Most steps fail at the first difference, so trying each in turn is cheap.

use super::bytes::{Cursor, OutputPair, skip_equal, unfinished_bytes};
use super::modes;
use crate::model::MismatchKind;
use crate::util::text::is_invisible;

const MAX_ESCAPE_BYTES: usize = 48;

/// In how many places the actual output lacks something, adds something or has something else.
#[derive(Clone, Copy, Default)]
pub struct DiffCounts {
    pub missing: u64,
    pub extra: u64,
    pub changed: u64,
    /// The line endings that differ from LF are CR, not CRLF.
    pub is_lone_cr: bool,
}

impl DiffCounts {
    fn add(&mut self, in_expected: bool, in_actual: bool) -> bool {
        match (in_expected, in_actual) {
            (true, false) => self.missing += 1,
            (false, true) => self.extra += 1,
            (true, true) => self.changed += 1,
            (false, false) => return false,
        }
        true
    }
}

/// Moves the expected and the actual cursor past the difference that they are at, if it can.
type SkipStep = fn(&mut Cursor, &mut Cursor, &mut DiffCounts) -> bool;

const STEPS: [(MismatchKind, SkipStep); 8] = [
    (MismatchKind::FinalNewline, final_newline),
    (MismatchKind::LineEndings, line_ending),
    (MismatchKind::LineEndings, lone_cr),
    (MismatchKind::TrailingSpace, trailing_space),
    (MismatchKind::BlankLines, blank_lines),
    (MismatchKind::Spacing, skip_and_count_spacing),
    (MismatchKind::LetterCase, letter_case),
    (MismatchKind::InvisibleCharacter, invisible),
];

pub fn classify(pair: &OutputPair) -> (MismatchKind, DiffCounts) {
    let &OutputPair { ref expected, ref actual, offset } = pair;
    if actual.len() == 0 {
        return (MismatchKind::NoOutput, DiffCounts::default());
    }
    for (kind, step) in STEPS {
        let (mut expected, mut actual) = (expected.cursor(offset), actual.cursor(offset));
        let mut counts = DiffCounts::default();
        while step(&mut expected, &mut actual, &mut counts) {
            if !skip_equal(&mut expected, &mut actual) {
                return (kind, counts);
            }
        }
    }
    let kind = match offset {
        end if end == actual.len() => MismatchKind::TooShort,
        end if end == expected.len() => MismatchKind::TooLong,
        _ => MismatchKind::Content,
    };
    (kind, DiffCounts::default())
}

fn previous(cursor: &Cursor) -> Option<u8> {
    cursor.behind(1).first().copied()
}

fn is_at_line_start(cursor: &Cursor) -> bool {
    previous(cursor).is_none_or(|byte| byte == b'\n')
}

fn final_newline(expected: &mut Cursor, actual: &mut Cursor, counts: &mut DiffCounts) -> bool {
    !is_at_line_start(expected)
        && counts.add(expected.skip(b"\n"), actual.skip(b"\n"))
        && expected.peek().is_none()
        && actual.peek().is_none()
}

fn line_ending(expected: &mut Cursor, actual: &mut Cursor, counts: &mut DiffCounts) -> bool {
    let (expects_crlf, has_crlf) = (expected.skip(b"\r\n"), actual.skip(b"\r\n"));
    counts.add(expects_crlf, has_crlf)
        && if expects_crlf { actual.skip(b"\n") } else { expected.skip(b"\n") }
}

fn lone_cr(expected: &mut Cursor, actual: &mut Cursor, counts: &mut DiffCounts) -> bool {
    let skip_cr = |cursor: &mut Cursor| !cursor.is_at(b"\r\n") && cursor.skip(b"\r");
    let (expects_cr, has_cr) = (skip_cr(expected), skip_cr(actual));
    counts.is_lone_cr = true;
    counts.add(expects_cr, has_cr)
        && if expects_cr { actual.skip(b"\n") } else { expected.skip(b"\n") }
}

/// Only one space against none counts as missing. Other shortfalls count as changed.
fn trailing_space(expected: &mut Cursor, actual: &mut Cursor, counts: &mut DiffCounts) -> bool {
    let is_blank = |byte| byte == b' ' || byte == b'\t';
    let is_at_line_end =
        |cursor: &mut Cursor<'_>| cursor.peek().is_none_or(|b| b == b'\n') || cursor.is_at(b"\r\n");
    let follows_a_blank = previous(expected).is_some_and(is_blank);
    let is_space_on_one_side = expected.is_at(b" ") || actual.is_at(b" ");
    let (wanted, got) = (expected.skip_while(is_blank), actual.skip_while(is_blank));
    let is_one_space = !follows_a_blank && is_space_on_one_side && wanted <= 1;
    wanted + got > 0
        && is_at_line_end(expected)
        && is_at_line_end(actual)
        && counts.add(wanted > 0 || !is_one_space, got > 0 || !is_one_space)
}

fn blank_lines(expected: &mut Cursor, actual: &mut Cursor, counts: &mut DiffCounts) -> bool {
    let skip_line = |cursor: &mut Cursor| cursor.skip(b"\n") || cursor.skip(b"\r\n");
    let skip_all = |cursor: &mut Cursor| (0_u64..).take_while(|_| skip_line(cursor)).count() as u64;
    if !is_at_line_start(expected) {
        return false;
    }
    let (wanted, got) = (skip_all(expected), skip_all(actual));
    counts.missing += wanted.saturating_sub(got);
    counts.extra += got.saturating_sub(wanted);
    counts.changed += u64::from(wanted == got);
    wanted + got > 0
}

fn skip_and_count_spacing(
    expected: &mut Cursor,
    actual: &mut Cursor,
    counts: &mut DiffCounts,
) -> bool {
    modes::skip_spacing(expected, actual) && counts.add(true, true)
}

/// Moves back to the start of a character, since `é` and `è` differ only in their last byte.
fn back_to_character_start(expected: &mut Cursor, actual: &mut Cursor) {
    let unfinished = unfinished_bytes(&expected.behind(3));
    if *expected.behind(unfinished) == *actual.behind(unfinished) {
        expected.retreat(unfinished);
        actual.retreat(unfinished);
    }
}

fn character(cursor: &mut Cursor) -> Option<char> {
    let ahead = cursor.ahead(4);
    ahead[..ahead.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

fn letter_case(expected: &mut Cursor, actual: &mut Cursor, counts: &mut DiffCounts) -> bool {
    back_to_character_start(expected, actual);
    let (Some(wanted), Some(got)) = (character(expected), character(actual)) else { return false };
    expected.advance(wanted.len_utf8());
    actual.advance(got.len_utf8());
    let is_same_letter = wanted.to_lowercase().eq(got.to_lowercase())
        || wanted.to_uppercase().eq(got.to_uppercase());
    wanted != got && is_same_letter && counts.add(true, true)
}

/// The length of the terminal escape sequence, such as a colour code, that the bytes start with.
pub fn escape_length(bytes: &[u8]) -> Option<usize> {
    let body = bytes.strip_prefix(b"\x1b[")?;
    let is_parameter = |byte: &&u8| (0x20..0x40).contains(*byte);
    let parameters = body.iter().take(MAX_ESCAPE_BYTES - 3).take_while(is_parameter).count();
    (0x40..0x7f).contains(body.get(parameters)?).then_some(parameters + 3)
}

fn skip_invisible(cursor: &mut Cursor) -> bool {
    // The byte order marks of UTF-16 are not valid UTF-8.
    if cursor.position() == 0 && (cursor.skip(b"\xFF\xFE") || cursor.skip(b"\xFE\xFF")) {
        return true;
    }
    let length = escape_length(cursor.ahead(MAX_ESCAPE_BYTES))
        .or_else(|| character(cursor).filter(|&c| is_invisible(c)).map(char::len_utf8));
    cursor.advance(length.unwrap_or(0));
    length.is_some()
}

/// Moves back to the start of a colour code, since `\e[31m` and `\e[32m` differ in the middle.
fn back_to_escape_start(expected: &mut Cursor, actual: &mut Cursor) {
    let behind = expected.behind(MAX_ESCAPE_BYTES);
    let Some(start) = memchr::memrchr(0x1b, &behind) else { return };
    let prefix = behind.len() - start;
    if escape_length(&behind[start..]).is_some() || *actual.behind(prefix) != behind[start..] {
        return;
    }
    let (mut one, mut other) = (behind[start..].to_vec(), behind[start..].to_vec());
    one.extend(expected.ahead(MAX_ESCAPE_BYTES).iter().take(MAX_ESCAPE_BYTES));
    other.extend(actual.ahead(MAX_ESCAPE_BYTES).iter().take(MAX_ESCAPE_BYTES));
    if escape_length(&one).is_some() && escape_length(&other).is_some() {
        expected.retreat(prefix);
        actual.retreat(prefix);
    }
}

fn invisible(expected: &mut Cursor, actual: &mut Cursor, counts: &mut DiffCounts) -> bool {
    let reached = expected.position() + actual.position();
    back_to_character_start(expected, actual);
    back_to_escape_start(expected, actual);
    let (wanted, got) = (character(expected), character(actual));
    let is_a_space =
        |c: Option<char>| c.is_some_and(|c| c == ' ' || (c.is_whitespace() && !c.is_ascii()));
    let has_stepped = if is_a_space(wanted) && is_a_space(got) {
        expected.advance(wanted.map_or(0, char::len_utf8));
        actual.advance(got.map_or(0, char::len_utf8));
        counts.add(true, true)
    } else {
        counts.add(skip_invisible(expected), skip_invisible(actual))
    };
    // Without net progress, the caller would loop forever.
    has_stepped && expected.position() + actual.position() > reached
}
