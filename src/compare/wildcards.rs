//! The `wildcards` comparison: `[..]` is any text within a line, and a line of `...` is any lines.

use memchr::memmem;

use super::hunks::{lines_of, without_newline};

pub const ANY_TEXT: &[u8] = b"[..]";

pub fn is_any_lines(line: &[u8]) -> bool {
    matches!(line, b"..." | b"...\n" | b"...\r\n")
}

/// How many `[..]` and `...` an expected output has.
pub fn count_wildcards(expected: &[u8]) -> usize {
    let lines = lines_of(expected).into_iter().filter(|line| is_any_lines(line));
    lines.count() + memmem::find_iter(expected, ANY_TEXT).count()
}

/// One line of an expected output.
pub struct LinePattern<'a> {
    /// The texts between its `[..]`. Never empty.
    pub parts: Vec<&'a [u8]>,
    newline: &'a [u8],
    pub is_any_lines: bool,
}

impl<'a> LinePattern<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        let ((text, newline), mut parts, mut start) = (without_newline(line), Vec::new(), 0);
        for at in memmem::find_iter(text, ANY_TEXT) {
            parts.push(&text[start..at]);
            start = at + ANY_TEXT.len();
        }
        parts.push(&text[start..]);
        Self { parts, newline, is_any_lines: is_any_lines(line) }
    }

    /// Taking each part at its first place never loses a match, so there is no backtracking.
    pub fn matches(&self, line: &[u8]) -> bool {
        let (text, newline) = without_newline(line);
        let has_parts = match self.parts.as_slice() {
            [first, middle @ .., last] => {
                let rest = text.strip_prefix(*first).and_then(|rest| rest.strip_suffix(*last));
                let after = |rest: &'_ [u8], part: &[u8]| {
                    memmem::find(rest, part).map(|at| at + part.len())
                };
                rest.and_then(|rest| {
                    middle.iter().try_fold(rest, |rest, part| Some(&rest[after(rest, part)?..]))
                })
                .is_some()
            }
            only => only == [text],
        };
        has_parts && newline == self.newline
    }
}

pub fn folded(bytes: &[u8], ignore_case: bool) -> std::borrow::Cow<'_, [u8]> {
    if ignore_case { bytes.to_ascii_lowercase().into() } else { bytes.into() }
}

/// Only the last `...` is ever tried again, so the time is at most the product of the two lengths.
pub fn matches(expected: &[u8], actual: &[u8], ignore_case: bool) -> bool {
    let [expected, actual] = [expected, actual].map(|bytes| folded(bytes, ignore_case));
    let patterns = Vec::from_iter(lines_of(&expected).into_iter().map(LinePattern::new));
    let (lines, mut i, mut j, mut retry) = (lines_of(&actual), 0, 0, None);
    while j < lines.len() {
        match (patterns.get(i), retry) {
            (Some(pattern), _) if pattern.is_any_lines => (i, retry) = (i + 1, Some((i + 1, j))),
            (Some(pattern), _) if pattern.matches(lines[j]) => (i, j) = (i + 1, j + 1),
            (_, Some((after, from))) => (i, j, retry) = (after, from + 1, Some((after, from + 1))),
            (_, None) => return false,
        }
    }
    patterns[i..].iter().all(|pattern| pattern.is_any_lines)
}
