//! The comparisons that read an output as a stream: which differences each one allows.

use super::bytes::{Cursor, OutputPair, is_space, skip_equal, token_length};
use crate::model::{CompareMode, Comparison};

/// A longer token is never taken for a number.
const MAX_NUMBER_BYTES: usize = 2048;
const WORD: usize = size_of::<u64>();

pub struct Violation {
    pub in_expected: u64,
    pub in_actual: u64,
    /// The expected and the actual number, if both are numbers and a tolerance applies.
    pub numbers: Option<(f64, f64)>,
}

/// Whether the comparison allows no difference at all.
pub fn is_exact(comparison: &Comparison) -> bool {
    match comparison.mode {
        CompareMode::Exact => *comparison == Comparison::default(),
        CompareMode::Lines
        | CompareMode::Tokens
        | CompareMode::Wildcards
        | CompareMode::Json
        | CompareMode::Numbers => false,
    }
}

/// The first difference that `comparison` does not allow.
pub fn first_violation(pair: &OutputPair, comparison: &Comparison) -> Option<Violation> {
    let mut expected = pair.expected.cursor(pair.offset);
    let mut actual = pair.actual.cursor(pair.offset);
    let ignores_spacing = comparison.mode == CompareMode::Tokens && !comparison.exact_spacing;
    let has_tolerance = comparison.absolute_tolerance.or(comparison.relative_tolerance).is_some();
    loop {
        if ignores_spacing {
            skip_spacing_fast(&mut expected, &mut actual);
        }
        if !skip_equal(&mut expected, &mut actual) {
            return None;
        }
        let (in_expected, in_actual) = (expected.position(), actual.position());
        let mut here = Violation { in_expected, in_actual, numbers: None };
        if comparison.ignore_case && skip_letter_case(&mut expected, &mut actual) {
            continue;
        }
        let is_allowed = match comparison.mode {
            CompareMode::Lines => skip_line_end(&mut expected, &mut actual),
            CompareMode::Tokens if ignores_spacing && skip_spacing(&mut expected, &mut actual) => {
                true
            }
            CompareMode::Tokens | CompareMode::Exact => {
                here.numbers =
                    has_tolerance.then(|| read_numbers(&mut expected, &mut actual)).flatten();
                here.numbers.is_some_and(|(wanted, got)| is_close(wanted, got, comparison))
            }
            // These hold the output, and never come here.
            CompareMode::Wildcards | CompareMode::Json | CompareMode::Numbers => false,
        };
        if !is_allowed {
            return Some(here);
        }
    }
}

/// A fast path that skips equal bytes and differences in spacing, 8 bytes at a time. It stops at
/// the end of either buffer, or at any other difference.
fn skip_spacing_fast(expected: &mut Cursor, actual: &mut Cursor) {
    let (left, right) = (expected.ahead(1), actual.ahead(1));
    let word = |bytes: &[u8], at: usize| {
        Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk::<WORD>()?))
    };
    let after_spaces =
        |bytes: &[u8], at: usize| Some(at + bytes[at..].iter().position(|&byte| !is_space(byte))?);
    let (mut i, mut j) = (0, 0);
    while let Some((one, other)) = word(left, i).zip(word(right, j)) {
        let equal = ((one ^ other).trailing_zeros() / 8) as usize;
        (i, j) = (i + equal, j + equal);
        if equal < WORD {
            let is_between_tokens =
                (is_space(left[i]) && is_space(right[j])) || (i > 0 && is_space(left[i - 1]));
            match after_spaces(left, i).zip(after_spaces(right, j)) {
                Some(next) if is_between_tokens && next != (i, j) => (i, j) = next,
                _ => break,
            }
        }
    }
    expected.advance(i);
    actual.advance(j);
}

/// Skips the white space between two tokens. Returns whether there was any.
pub fn skip_spacing(expected: &mut Cursor, actual: &mut Cursor) -> bool {
    let is_between_tokens = expected.behind(1).first().is_none_or(|&byte| is_space(byte))
        || (expected.peek().is_none_or(is_space) && actual.peek().is_none_or(is_space));
    is_between_tokens && expected.skip_while(is_space) + actual.skip_while(is_space) > 0
}

fn skip_letter_case(expected: &mut Cursor, actual: &mut Cursor) -> bool {
    let Some((wanted, got)) = expected.peek().zip(actual.peek()) else { return false };
    wanted.eq_ignore_ascii_case(&got) && expected.skip(&[wanted]) && actual.skip(&[got])
}

fn skip_line_end(expected: &mut Cursor, actual: &mut Cursor) -> bool {
    let is_blank = |byte| byte != b'\n' && is_space(byte);
    expected.skip_while(is_blank);
    actual.skip_while(is_blank);
    match (expected.peek(), actual.peek()) {
        (Some(b'\n'), Some(b'\n')) => true,
        (Some(_), Some(_)) => false,
        _ => {
            expected.skip_while(is_space);
            actual.skip_while(is_space);
            expected.peek().is_none() && actual.peek().is_none()
        }
    }
}

/// Reads the tokens that the cursors are in, and moves past them if both are numbers.
fn read_numbers(expected: &mut Cursor, actual: &mut Cursor) -> Option<(f64, f64)> {
    let prefix =
        expected.behind(MAX_NUMBER_BYTES).iter().rev().take_while(|&&byte| !is_space(byte)).count();
    let has_more = |cursor: &mut Cursor<'_>| cursor.peek().is_some_and(|byte| !is_space(byte));
    // If both tokens have ended, they were equal, and only the white space after them differs.
    if prefix == MAX_NUMBER_BYTES || !(has_more(expected) || has_more(actual)) {
        return None;
    }
    let read = |cursor: &mut Cursor<'_>| {
        cursor.retreat(prefix);
        let ahead = cursor.ahead(MAX_NUMBER_BYTES + 1);
        let length = token_length(&ahead[..ahead.len().min(MAX_NUMBER_BYTES + 1)]);
        let number: f64 = str::from_utf8(&ahead[..length]).ok()?.parse().ok()?;
        cursor.advance(length);
        // `inf` and `nan` are words, which only the same word matches.
        (number.is_finite() && length <= MAX_NUMBER_BYTES).then_some(number)
    };
    read(expected).zip(read(actual))
}

/// Whether both tokens are numbers, and a tolerance allows their difference.
pub fn are_close_numbers(expected: &[u8], actual: &[u8], comparison: &Comparison) -> bool {
    let number = |token: &[u8]| {
        let number: f64 = str::from_utf8(token).ok()?.parse().ok()?;
        (number.is_finite() && token.len() <= MAX_NUMBER_BYTES).then_some(number)
    };
    let numbers = || number(expected).zip(number(actual));
    comparison.absolute_tolerance.or(comparison.relative_tolerance).is_some()
        && numbers().is_some_and(|(wanted, got)| is_close(wanted, got, comparison))
}

fn is_close(wanted: f64, got: f64, comparison: &Comparison) -> bool {
    let relative = comparison.relative_tolerance.map(|tolerance| tolerance * wanted.abs());
    // 0.3 - 0.2 comes out above 0.1, yet a difference of exactly the tolerance must pass.
    let rounding = f64::EPSILON * wanted.abs().max(got.abs());
    let allows = |tolerance: f64| {
        let slack = if tolerance > 0.0 { rounding.min(tolerance / 1000.0) } else { 0.0 };
        (wanted - got).abs() <= tolerance + slack
    };
    comparison.absolute_tolerance.into_iter().chain(relative).any(allows)
}
