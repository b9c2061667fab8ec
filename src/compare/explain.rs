//! Puts a difference into words.

use super::content::{Content, is_continuation, is_space, unfinished_bytes};
use super::kind::{Places, classify, escape_length};
use super::relaxed::Unforgiven;
use super::{Difference, diff};
use crate::model::{Comparison, Mismatch, MismatchKind};
use crate::util::text::{self, count};

const TOKEN_BYTES: usize = 24;
const PROMPT_BYTES: usize = 200;

/// A position in one of the outputs.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub content: &'a Content<'a>,
    /// Never inside a character.
    pub offset: u64,
    pub line: u64,
    pub line_start: u64,
}

impl<'a> Spot<'a> {
    pub fn locate(content: &'a Content<'a>, offset: u64) -> Self {
        let offset = offset - unfinished_bytes(&content.before(offset, 3)) as u64;
        let (mut line, mut line_start, mut passed) = (1, 0, 0);
        content.cursor(0).visit_until(offset, |piece| {
            line += memchr::memchr_iter(b'\n', piece).count() as u64;
            line_start =
                memchr::memrchr(b'\n', piece).map_or(line_start, |last| passed + last as u64 + 1);
            passed += piece.len() as u64;
        });
        Self { content, offset, line, line_start }
    }

    pub fn column(&self) -> u64 {
        let (mut column, mut previous) = (1, 0u8);
        self.content.cursor(self.line_start).visit_until(self.offset, |piece| {
            if piece.is_ascii() {
                column += piece.len() as u64;
                previous = 0;
                return;
            }
            for &byte in piece {
                // A stray continuation byte is shown as a character of its own.
                column += u64::from(!is_continuation(byte) || previous.is_ascii());
                previous = byte;
            }
        });
        column
    }

    fn next_token(&self) -> Self {
        Self {
            offset: self.offset + self.content.cursor(self.offset).skip_while(is_space),
            ..*self
        }
    }

    /// How many lines there are from this one to the end.
    fn lines_left(&self) -> u64 {
        let end = self.content.len();
        let mut lines = u64::from(end > self.line_start && self.content.before(end, 1) != b"\n");
        let count_breaks = |piece: &[u8]| lines += memchr::memchr_iter(b'\n', piece).count() as u64;
        self.content.cursor(self.line_start).visit_until(end, count_breaks);
        lines
    }

    /// What stands here, in words: the token that this is in or just after, or the white space.
    pub fn describe(&self) -> String {
        let before = self.content.before(self.offset, TOKEN_BYTES);
        let after = self.content.slice(self.offset, TOKEN_BYTES);
        let start = before.iter().rposition(|&byte| is_space(byte)).map(|space| space + 1);
        let end = after.iter().position(|&byte| is_space(byte));
        let mut token =
            [&before[start.unwrap_or(0)..], &after[..end.unwrap_or(after.len())]].concat();
        if token.is_empty() {
            return self.describe_byte();
        }
        let (mut opening, mut closing) = ("", "");
        if start.is_none() && self.offset > TOKEN_BYTES as u64 {
            token.drain(..token.iter().take(3).take_while(|&&byte| is_continuation(byte)).count());
            opening = "…";
        }
        if end.is_none() && self.offset + (TOKEN_BYTES as u64) < self.content.len() {
            token.truncate(token.len() - unfinished_bytes(&token));
            closing = "…";
        }
        format!("\"{opening}{}{closing}\"", text::visible(token))
    }

    fn describe_byte(&self) -> String {
        match self.content.slice(self.offset, 2).as_slice() {
            [] => "the end of the output".to_owned(),
            [b'\n', ..] => "the end of the line".to_owned(),
            b"\r\n" => "a CRLF line ending".to_owned(),
            [b' ', ..] => "a space".to_owned(),
            [b'\t', ..] => "a tab".to_owned(),
            [byte, ..] if is_space(*byte) => format!("the byte {}", text::visible([*byte])),
            _ => self.describe(),
        }
    }

    fn describe_invisible(&self) -> String {
        let before = self.content.before(self.offset, 16);
        let bytes = self.content.slice(self.offset, 64);
        let begun = memchr::memrchr(0x1b, &before).map(|start| &before[start..]);
        if bytes.starts_with(b"\x1b[") || begun.is_some_and(|begun| escape_length(begun).is_none())
        {
            return "a terminal colour or control code".to_owned();
        }
        if crate::util::files::has_utf16_bom(&bytes) {
            return "the byte order mark of UTF-16".to_owned();
        }
        match String::from_utf8_lossy(&bytes).chars().next().unwrap_or_default() {
            '\0' => "a NUL byte (\\0)".to_owned(),
            '\u{feff}' => "a byte order mark (BOM)".to_owned(),
            '\u{a0}' => "a no-break space".to_owned(),
            other => format!("the character {}", text::visible(other.to_string())),
        }
    }

    fn is_at_invisible(&self) -> bool {
        let bytes = self.content.slice(self.offset, 4);
        crate::util::files::has_utf16_bom(&bytes)
            || String::from_utf8_lossy(&bytes).starts_with(text::is_invisible)
    }

    fn start_of_line(&self) -> Vec<u8> {
        let bytes = self.content.slice(self.line_start, PROMPT_BYTES);
        bytes.split(|&byte| byte == b'\n').next().unwrap_or_default().to_vec()
    }
}

/// The outputs must first differ at `offset`.
pub fn explain(expected: &Content<'_>, actual: &Content<'_>, offset: u64) -> Difference {
    let (kind, places) = classify(expected, actual, offset);
    let expected = Spot::locate(expected, offset);
    let actual = Spot { content: actual, ..expected };
    Difference {
        mismatch: Mismatch { kind, line: actual.line, column: actual.column() },
        cause: cause(kind, places, &expected, &actual),
        hint: (kind == MismatchKind::Content).then(|| prompt_hint(&expected, &actual)).flatten(),
        diff: diff::around(&expected, &actual, kind == MismatchKind::Spacing),
    }
}

/// Explains the first difference that counts. The outputs first differ at `offset`, harmlessly.
pub fn explain_unforgiven(
    expected: &Content<'_>,
    actual: &Content<'_>,
    offset: u64,
    found: &Unforgiven,
    comparison: &Comparison,
) -> Difference {
    let (overall, places) = classify(expected, actual, offset);
    let (expected, actual) =
        (Spot::locate(expected, found.in_expected), Spot::locate(actual, found.in_actual));
    let has_only_spaces_left = |spot: &Spot<'_>| {
        spot.offset + spot.content.cursor(spot.offset).skip_while(is_space) == spot.content.len()
    };
    let is_whole = |spot: &Spot<'_>| {
        spot.content.before(spot.offset, 1).iter().all(|&byte| is_space(byte))
            || spot.content.slice(spot.offset, 1).iter().all(|&byte| is_space(byte))
    };
    let (kind, cause) = match overall {
        MismatchKind::Content | MismatchKind::TooShort
            if has_only_spaces_left(&actual) && is_whole(&expected) =>
        {
            (
                MismatchKind::TooShort,
                format!(
                    "The output stops early: {} should come next",
                    expected.next_token().describe()
                ),
            )
        }
        MismatchKind::Content | MismatchKind::TooLong
            if has_only_spaces_left(&expected) && is_whole(&actual) =>
        {
            (
                MismatchKind::TooLong,
                format!(
                    "The output goes on after the expected end, with {}",
                    actual.next_token().describe()
                ),
            )
        }
        MismatchKind::TooShort | MismatchKind::TooLong => {
            (overall, cause(MismatchKind::Content, places, &expected, &actual))
        }
        _ => (overall, cause(overall, places, &expected, &actual)),
    };
    let tolerances =
        [(comparison.absolute_tolerance, "absolute"), (comparison.relative_tolerance, "relative")];
    let tolerances = tolerances
        .iter()
        .filter_map(|(tolerance, name)| Some(format!("{:e} {name}", (*tolerance)?)))
        .collect::<Vec<_>>();
    let excess = found.numbers.map(|(wanted, got)| {
        format!(
            ": it is off by {:.2e}, more than the tolerance of {}",
            (wanted - got).abs(),
            tolerances.join(" or ")
        )
    });
    Difference {
        mismatch: Mismatch { kind, line: actual.line, column: actual.column() },
        cause: cause + &excess.unwrap_or_default(),
        hint: (kind == MismatchKind::Content).then(|| prompt_hint(&expected, &actual)).flatten(),
        diff: diff::at(&expected, &actual),
    }
}

fn cause(kind: MismatchKind, places: Places, expected: &Spot<'_>, actual: &Spot<'_>) -> String {
    let lines = |number: u64, phrase: &str| {
        (number > 0).then(|| format!("{} {phrase}", count(number, "line")))
    };
    let all = |parts: &[Option<String>]| text::list(parts.iter().flatten(), parts.len());
    let line = actual.line;
    match kind {
        MismatchKind::NoOutput => {
            format!(
                "Nothing was printed, but the expected output has {}",
                count(expected.lines_left(), "line")
            )
        }
        MismatchKind::FinalNewline => {
            let should = if places.missing > 0 { "should" } else { "should not" };
            format!("Only the final newline differs: the last line {should} end in a newline")
        }
        MismatchKind::LineEndings => {
            let parts = [
                lines(places.extra, "should end in LF (\\n), not CRLF (\\r\\n)"),
                lines(places.missing, "should end in CRLF (\\r\\n), not LF (\\n)"),
            ];
            format!("Only line endings differ: {}", all(&parts))
        }
        MismatchKind::TrailingSpace => {
            let parts = [
                lines(places.missing, "should end in a space"),
                lines(places.extra, "should not end in a space"),
                lines(places.changed, "should end in other spaces or tabs"),
            ];
            format!("Only trailing spaces differ: {}", all(&parts))
        }
        MismatchKind::BlankLines => {
            let blank = |number, phrase| {
                (number > 0).then(|| format!("{} {phrase}", count(number, "empty line")))
            };
            let parts = [
                blank(places.missing, "should be added"),
                blank(places.extra, "should be removed"),
                blank(places.changed, "should end another way"),
            ];
            format!("Only empty lines differ: {}", all(&parts))
        }
        MismatchKind::Spacing => format!(
            "Only white space differs, in {}: line {line} has {} where {} was expected",
            count(places.total(), "place"),
            actual.describe_byte(),
            expected.describe_byte()
        ),
        MismatchKind::LetterCase => {
            format!(
                "Only upper and lower case differ: {} should be {}",
                actual.describe(),
                expected.describe()
            )
        }
        MismatchKind::InvisibleCharacter => {
            let (verb, spot) = if expected.is_at_invisible() && !actual.is_at_invisible() {
                ("lacks", expected)
            } else {
                ("has", actual)
            };
            format!(
                "Only invisible characters differ: line {line} {verb} {}",
                spot.describe_invisible()
            )
        }
        MismatchKind::TooShort if actual.offset == actual.line_start => {
            format!(
                "The output stops early: {} should follow line {}",
                count(expected.lines_left(), "more line"),
                line - 1
            )
        }
        MismatchKind::TooShort => {
            format!(
                "The output stops early, within line {line} of {}",
                line - 1 + expected.lines_left()
            )
        }
        MismatchKind::TooLong if actual.offset == actual.line_start => {
            format!(
                "The output goes on after the expected end, with {}",
                count(actual.lines_left(), "extra line")
            )
        }
        MismatchKind::TooLong => {
            format!("The output goes on after the expected end, which is within line {line}")
        }
        MismatchKind::Content => {
            let (mut got, mut wanted) = (actual.describe(), expected.describe());
            if got == wanted {
                (got, wanted) = (actual.describe_byte(), expected.describe_byte());
            }
            format!("Line {line} has {got} where {wanted} was expected")
        }
    }
}

/// Beginners ask for input as they would at a keyboard.
fn prompt_hint(expected: &Spot<'_>, actual: &Spot<'_>) -> Option<String> {
    let (wanted, got) = (expected.start_of_line(), actual.start_of_line());
    let ends_like_a_prompt =
        |text: &[u8]| matches!(text.trim_ascii_end().last(), Some(b':' | b'?' | b'>'));
    let is_first_line_asking = actual.line == 1 && !ends_like_a_prompt(&wanted);
    let prompt = match got.strip_suffix(wanted.as_slice()).filter(|_| !wanted.is_empty()) {
        Some(before)
            if before.iter().any(u8::is_ascii_alphabetic) || ends_like_a_prompt(before) =>
        {
            before
        }
        _ if is_first_line_asking && ends_like_a_prompt(&got) => &got,
        _ => return None,
    };
    Some(format!(
        "\"{}\" looks like a prompt or a label. Prompts count as output, so print only the answer.",
        text::clip(text::visible(prompt), 60)
    ))
}
