//! Reads a problem's input token by token, however an editor or a shell saved it.
//!
//! Spacing is free, but each record must fill exactly one line. That way a short row is
//! reported where it is, instead of silently borrowing tokens from the next one.
//! A validator reads with the same grammar, but allows only one way to write each input.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::{FromStr, SplitWhitespace};

use super::layout;

/// The largest accepted input: room for any valid one, even indented and in UTF-16.
pub const MAX_INPUT_BYTES: usize = 32 << 20;

const MAX_QUOTED_CHARS: usize = 60;

/// Why an input is not valid for its problem.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InputError {
    #[error(
        "the input is larger than {} MiB, more than any built-in problem needs",
        MAX_INPUT_BYTES >> 20
    )]
    TooLarge,
    #[error("line {line}: expected {expected}, found {found}")]
    Unexpected { line: usize, expected: String, found: String },
}

/// A solver reads leniently, and a validator strictly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// Any encoding, spacing and line endings.
    Lenient,
    /// Only what [`check_layout`] allows, and no `+1`, `01` or `-0`.
    Strict,
}

/// Runs `parse` over `input`, and refuses whatever it leaves unread.
pub fn read<T>(
    input: &[u8],
    strictness: Strictness,
    parse: impl FnOnce(&mut InputReader) -> Result<T, InputError>,
) -> Result<T, InputError> {
    if input.len() > MAX_INPUT_BYTES {
        return Err(InputError::TooLarge);
    }
    if strictness == Strictness::Strict {
        check_layout(input)?;
    }
    let text = decode(input);
    let mut reader =
        InputReader { unread: text.trim_start_matches('\u{feff}'), lines_read: 0, strictness };
    let parsed = parse(&mut reader)?;
    match reader.next_nonblank_line() {
        None => Ok(parsed),
        Some(extra) => Err(unexpected(reader.lines_read, "the end of the input", quote(extra))),
    }
}

/// Reports the first line that has a [`layout::fault`].
pub fn check_layout(input: &[u8]) -> Result<(), InputError> {
    for (line, number) in input.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        if let Some((expected, found)) = layout::fault(line) {
            return Err(unexpected(number, expected, found));
        }
    }
    Ok(())
}

/// The lines of an input that have not been read yet.
pub struct InputReader<'a> {
    unread: &'a str,
    lines_read: usize,
    strictness: Strictness,
}

impl<'a> InputReader<'a> {
    /// Runs `parse` over the next line that is not blank, and refuses tokens left on it.
    pub fn line<T>(
        &mut self,
        parse: impl FnOnce(&mut InputLine<'a>) -> Result<T, InputError>,
    ) -> Result<T, InputError> {
        let text = self.next_nonblank_line();
        let mut line = InputLine {
            tokens: text.unwrap_or_default().split_whitespace(),
            number: self.lines_read + usize::from(text.is_none()),
            past_the_end: text.is_none(),
            strictness: self.strictness,
        };
        let parsed = parse(&mut line)?;
        match line.tokens.next() {
            None => Ok(parsed),
            Some(extra) => Err(line.error("the end of the line", quote(extra))),
        }
    }

    fn next_nonblank_line(&mut self) -> Option<&'a str> {
        while !self.unread.is_empty() {
            let length = self.unread.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
            let (line, rest) = self.unread.split_at(length.unwrap_or(self.unread.len()));
            // Text-mode output on Windows turns a CRLF into CR CR LF, which is still one break.
            self.unread = ["\n", "\r\n", "\r\r\n", "\r"]
                .into_iter()
                .find_map(|ending| rest.strip_prefix(ending))
                .unwrap_or(rest);
            self.lines_read += 1;
            let line = line.trim();
            if !line.is_empty() {
                return Some(line);
            }
        }
        None
    }
}

/// The tokens of one line that have not been read yet.
pub struct InputLine<'a> {
    tokens: SplitWhitespace<'a>,
    number: usize,
    past_the_end: bool,
    strictness: Strictness,
}

impl InputLine<'_> {
    /// Converts the next token. `expected` describes a token that `convert` accepts.
    pub fn token<T>(
        &mut self,
        expected: impl Display,
        convert: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, InputError> {
        match self.tokens.next() {
            Some(token) => convert(token).ok_or_else(|| self.error(expected, quote(token))),
            None if self.past_the_end => Err(self.error(expected, "the end of the input")),
            None => Err(self.error(expected, "the end of the line")),
        }
    }

    /// Reads a decimal integer within `bounds`.
    pub fn integer<T>(&mut self, name: &str, bounds: RangeInclusive<T>) -> Result<T, InputError>
    where
        T: FromStr + PartialOrd + Display,
    {
        if self.strictness == Strictness::Strict
            && let Some(token) = self.tokens.clone().next()
            && matches!(token.as_bytes(), [b'+', ..] | [b'-', b'0', ..] | [b'0', b'0'..=b'9', ..])
        {
            let expected = format_args!("{name} with no plus sign, leading zero or minus zero");
            return Err(self.error(expected, quote(token)));
        }
        self.token(format_args!("{name} from {} to {}", bounds.start(), bounds.end()), |token| {
            token.parse().ok().filter(|value| bounds.contains(value))
        })
    }

    /// An error on this line, for rules that span several tokens.
    pub fn error(&self, expected: impl Display, found: impl Display) -> InputError {
        unexpected(self.number, expected, found)
    }
}

fn unexpected(line: usize, expected: impl Display, found: impl Display) -> InputError {
    InputError::Unexpected { line, expected: expected.to_string(), found: found.to_string() }
}

/// Quotes untrusted text so that it can neither flood a terminal nor control it.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        None => format!("{text:?}"),
        Some((cut, _)) => format!("{:?}... ({} characters)", &text[..cut], text.chars().count()),
    }
}

/// Undecodable bytes become U+FFFD, which no token accepts, so they are reported with their line.
fn decode(input: &[u8]) -> Cow<'_, str> {
    // Inputs start with an ASCII character, so a zero byte reveals UTF-16 that has no BOM.
    match input {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => encoding_rs::UTF_16LE.decode(input).0,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => encoding_rs::UTF_16BE.decode(input).0,
        _ => encoding_rs::UTF_8.decode(input).0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads two digits on one line and a third on the next.
    fn three_digits(input: impl AsRef<[u8]>) -> Result<[u8; 3], String> {
        let digit = |line: &mut InputLine| line.integer("a digit", 0..=9);
        read(input.as_ref(), Strictness::Lenient, |reader| {
            let (first, second) = reader.line(|line| Ok((digit(line)?, digit(line)?)))?;
            Ok([first, second, reader.line(digit)?])
        })
        .map_err(|error| error.to_string())
    }

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn spacing_and_line_endings_are_free() {
        for input in [
            "1 2\n3\n",
            "1 2\n3",
            "1 2\r\n3\r\n",
            "1 2\r3\r",
            "\u{feff}1 2\n3\n",
            "\n\n  1\t2  \n \t\n\t3\n\n\n",
            "1\u{a0}2\n\u{3000}3\n",
        ] {
            assert_eq!(three_digits(input), Ok([1, 2, 3]), "{input:?}");
        }
    }

    #[test]
    fn utf16_is_read_in_either_byte_order_with_or_without_a_bom() {
        for text in ["\u{feff}1 2\r\n3\r\n", "1 2\n3"] {
            assert_eq!(three_digits(utf16(text, u16::to_le_bytes)), Ok([1, 2, 3]));
            assert_eq!(three_digits(utf16(text, u16::to_be_bytes)), Ok([1, 2, 3]));
        }
    }

    #[test]
    fn line_numbers_count_blank_lines_under_any_line_ending() {
        for ending in ["\n", "\r\n", "\r\r\n", "\r"] {
            assert_eq!(
                three_digits("\n1 2\n\nx\n".replace('\n', ending)).unwrap_err(),
                r#"line 4: expected a digit from 0 to 9, found "x""#
            );
        }
    }

    #[test]
    fn a_number_must_be_a_whole_decimal_within_its_bounds() {
        for token in ["10", "-1", "1.0", "1,", "0x1", "99999999999999999999999"] {
            assert_eq!(
                three_digits(format!("1 {token}\n3\n")).unwrap_err(),
                format!("line 1: expected a digit from 0 to 9, found \"{token}\"")
            );
        }
    }

    #[test]
    fn only_strict_reading_wants_integers_written_the_shortest_way() {
        let number = |token: &str, strictness| {
            let input = format!("{token}\n");
            read(input.as_bytes(), strictness, |reader| {
                reader.line(|line| line.integer("N", -10..=10))
            })
        };
        for (token, value) in [("0", 0), ("10", 10), ("-10", -10)] {
            assert_eq!(number(token, Strictness::Strict), Ok(value));
        }
        for (token, value) in [("+1", 1), ("01", 1), ("00", 0), ("-0", 0), ("-01", -1)] {
            assert_eq!(number(token, Strictness::Lenient), Ok(value));
            assert_eq!(
                number(token, Strictness::Strict).unwrap_err().to_string(),
                format!(
                    "line 1: expected N with no plus sign, leading zero or minus zero, \
                     found \"{token}\""
                )
            );
        }
    }

    #[test]
    fn missing_input_is_reported_where_it_belongs() {
        for (input, line, end) in [("", 1, "input"), ("1 2\n", 2, "input"), ("1\n2 3", 1, "line")] {
            assert_eq!(
                three_digits(input).unwrap_err(),
                format!("line {line}: expected a digit from 0 to 9, found the end of the {end}")
            );
        }
    }

    #[test]
    fn extra_input_is_refused() {
        assert_eq!(
            three_digits("1 2 3\n").unwrap_err(),
            r#"line 1: expected the end of the line, found "3""#
        );
        assert_eq!(
            three_digits("1 2\n3\n\n 4 5\n").unwrap_err(),
            r#"line 4: expected the end of the input, found "4 5""#
        );
    }

    #[test]
    fn undecodable_bytes_are_reported_with_their_line() {
        let message = "line 2: expected a digit from 0 to 9, found \"3\u{fffd}\"";
        assert_eq!(three_digits(b"1 2\n3\xff").unwrap_err(), message);
        let cut_short = [utf16("1 2\n3", u16::to_le_bytes), vec![b'\n']].concat();
        assert_eq!(three_digits(cut_short).unwrap_err(), message);
    }

    #[test]
    fn quoted_text_is_escaped_and_cut() {
        assert_eq!(quote("\x1b[2J\0\u{202e}"), r#""\u{1b}[2J\0\u{202e}""#);
        assert_eq!(
            quote(&"é".repeat(5000)),
            format!("\"{}\"... (5000 characters)", "é".repeat(MAX_QUOTED_CHARS))
        );
    }

    #[test]
    fn input_of_exactly_the_largest_size_reaches_the_parser() {
        let mut input = b"1 2\nx\n".to_vec();
        input.resize(MAX_INPUT_BYTES, b' ');
        assert!(three_digits(input).unwrap_err().starts_with("line 2: "));
    }
}
