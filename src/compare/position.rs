//! A position in an output, and how messages describe what is there.

use super::bytes::{OutputBytes, is_continuation, is_space, token_length, unfinished_bytes};
use super::classify::escape_length;
use crate::util::{files, text};

const TOKEN_BYTES: usize = 24;
const PROMPT_BYTES: usize = 200;
/// How much is compared to tell that only one line differs.
const REST_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub content: &'a OutputBytes<'a>,
    /// Never inside a character.
    pub offset: u64,
    pub line: u64,
    pub line_start: u64,
}

impl<'a> Position<'a> {
    pub fn locate(content: &'a OutputBytes<'a>, offset: u64) -> Self {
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

    pub fn next_token(&self) -> Self {
        let spaces = self.content.cursor(self.offset).skip_while(is_space);
        Self { offset: self.offset + spaces, ..*self }
    }

    pub fn has_only_spaces_left(&self) -> bool {
        self.next_token().offset == self.content.len()
    }

    pub fn is_at_token_edge(&self) -> bool {
        let sides = [self.content.before(self.offset, 1), self.content.slice(self.offset, 1)];
        sides.iter().any(|side| side.iter().all(|&byte| is_space(byte)))
    }

    /// How many lines there are from this one to the end.
    pub fn lines_left(&self) -> u64 {
        let end = self.content.len();
        let mut lines = u64::from(end > self.line_start && self.content.before(end, 1) != b"\n");
        let count_breaks = |piece: &[u8]| lines += memchr::memchr_iter(b'\n', piece).count() as u64;
        self.content.cursor(self.line_start).visit_until(end, count_breaks);
        lines
    }

    /// Quotes the token at or just before this position, or else names the white space here.
    pub fn describe(&self) -> String {
        let before = self.content.before(self.offset, TOKEN_BYTES);
        let after = self.content.slice(self.offset, TOKEN_BYTES);
        let start = before.iter().rposition(|&byte| is_space(byte)).map(|space| space + 1);
        let end = token_length(&after);
        let mut token = [&before[start.unwrap_or(0)..], &after[..end]].concat();
        if token.is_empty() {
            return self.describe_byte();
        }
        let (mut opening, mut closing) = ("", "");
        if start.is_none() && self.offset > TOKEN_BYTES as u64 {
            token.drain(..token.iter().take(3).take_while(|&&byte| is_continuation(byte)).count());
            opening = "…";
        }
        if end == after.len() && self.offset + (TOKEN_BYTES as u64) < self.content.len() {
            token.truncate(token.len() - unfinished_bytes(&token));
            closing = "…";
        }
        format!("\"{opening}{}{closing}\"", text::visible(token))
    }

    pub fn describe_byte(&self) -> String {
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

    pub fn describe_invisible(&self) -> String {
        let before = self.content.before(self.offset, 16);
        let bytes = self.content.slice(self.offset, 64);
        let prefix = memchr::memrchr(0x1b, &before).map(|start| &before[start..]);
        let is_inside_escape = prefix.is_some_and(|prefix| escape_length(prefix).is_none());
        if is_inside_escape || bytes.starts_with(b"\x1b[") {
            return "a terminal colour or control code".to_owned();
        }
        if files::has_utf16_bom(&bytes) {
            return "the byte order mark of UTF-16".to_owned();
        }
        match String::from_utf8_lossy(&bytes).chars().next().unwrap_or_default() {
            '\0' => "a NUL byte (\\0)".to_owned(),
            '\u{feff}' => "a byte order mark (BOM)".to_owned(),
            '\u{a0}' => "a no-break space".to_owned(),
            other => format!("the character {}", text::visible(other.to_string())),
        }
    }

    pub fn is_at_invisible(&self) -> bool {
        let bytes = self.content.slice(self.offset, 4);
        files::has_utf16_bom(&bytes)
            || String::from_utf8_lossy(&bytes).starts_with(text::is_invisible)
    }

    /// Quotes the last token before this position on its line.
    pub fn describe_previous(&self) -> Option<String> {
        let before = self
            .content
            .before(self.offset, TOKEN_BYTES.min((self.offset - self.line_start) as usize));
        let spaces = before.iter().rev().position(|&byte| !is_space(byte))?;
        Some(Self { offset: self.offset - spaces as u64, ..*self }.describe())
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.content.slice(self.offset, 2).as_slice(), [] | [b'\n', ..] | b"\r\n")
    }

    /// Whether a word or a number goes on here, as in "12", "1.5" or "-1".
    pub fn is_inside_a_word(&self) -> bool {
        let (before, after) =
            (self.content.before(self.offset, 1), self.content.slice(self.offset, 2));
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let goes_on =
            after.first().is_some_and(is_letter) || matches!(after[..], [b'.', b'0'..=b'9']);
        goes_on && before.iter().any(|byte| is_letter(byte) || b".-".contains(byte))
    }

    pub fn rest_of_line(&self) -> Vec<u8> {
        Self { line_start: self.offset, ..*self }.start_of_line()
    }

    /// This line, if all that follows it is what the other output has from its line on.
    pub fn line_before_the_same_rest(&self, other: &Self) -> Option<Vec<u8>> {
        let [own, rest] = [self, other].map(|it| it.content.slice(it.line_start, REST_BYTES));
        let end = memchr::memchr(b'\n', &own).filter(|_| own.len() < REST_BYTES)?;
        (own[end + 1..] == rest).then(|| own[..end].to_vec())
    }

    pub fn start_of_line(&self) -> Vec<u8> {
        let bytes = self.content.slice(self.line_start, PROMPT_BYTES);
        bytes.split(|&byte| byte == b'\n').next().unwrap_or_default().to_vec()
    }
}
