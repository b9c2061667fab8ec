//! Puts a difference into words.

use std::io::Cursor;

use tempfile::SpooledData;

use super::bytes::{OutputBytes, OutputPair, common_prefix};
use super::classify::{DiffCounts, classify};
use super::diff;
use super::modes::Violation;
use super::position::Position;
use crate::model::{Comparison, DiffLine, Mismatch, MismatchKind};
use crate::util::text::{self, count};

/// So many characters of a line are quoted.
const QUOTED: usize = 40;

#[derive(Debug)]
pub struct Difference {
    pub mismatch: Mismatch,
    /// One plain sentence.
    pub cause: String,
    pub hint: Option<String>,
    pub diff: Vec<DiffLine>,
    /// How many more lines or values differ, as far as they were counted.
    pub more: usize,
}

/// Explains why two outputs in memory are not the same.
pub fn explain_bytes(expected: &[u8], actual: &[u8]) -> Difference {
    let offset = common_prefix(expected, actual) as u64;
    let stored = [expected, actual]
        .map(|bytes| (SpooledData::InMemory(Cursor::new(bytes.to_vec())), bytes.len()));
    let [expected, actual] =
        stored.each_ref().map(|(data, length)| OutputBytes::new(None, 0, data, *length as u64));
    explain(&OutputPair { expected, actual, offset })
}

/// Explains a failed exact comparison.
pub fn explain(pair: &OutputPair) -> Difference {
    let (kind, counts) = classify(pair);
    let expected = Position::locate(&pair.expected, pair.offset);
    let actual = Position { content: &pair.actual, ..expected };
    Difference {
        mismatch: Mismatch { kind, line: actual.line, column: actual.column() },
        cause: cause(kind, counts, &expected, &actual),
        hint: (kind == MismatchKind::Content).then(|| prompt_hint(&expected, &actual)).flatten(),
        diff: diff::exact_diff(&expected, &actual, kind == MismatchKind::Spacing),
        more: 0,
    }
}

/// Explains a failed looser comparison. The violation may come after differences that are allowed.
pub fn explain_violation(pair: &OutputPair, found: &Violation, rules: &Comparison) -> Difference {
    let (overall, counts) = classify(pair);
    let expected = Position::locate(&pair.expected, found.in_expected);
    let actual = Position::locate(&pair.actual, found.in_actual);
    let stops_early = || actual.has_only_spaces_left() && expected.is_at_token_edge();
    let goes_on = || expected.has_only_spaces_left() && actual.is_at_token_edge();
    let (kind, cause) = match overall {
        MismatchKind::Content | MismatchKind::TooShort if stops_early() => {
            let next = expected.next_token().describe();
            (MismatchKind::TooShort, format!("The output stops early: {next} should come next"))
        }
        MismatchKind::Content | MismatchKind::TooLong if goes_on() => {
            let next = actual.next_token().describe();
            let cause = format!("The output goes on after the expected end, with {next}");
            (MismatchKind::TooLong, cause)
        }
        MismatchKind::TooShort | MismatchKind::TooLong => {
            (overall, cause(MismatchKind::Content, counts, &expected, &actual))
        }
        _ => (overall, cause(overall, counts, &expected, &actual)),
    };
    Difference {
        mismatch: Mismatch { kind, line: actual.line, column: actual.column() },
        cause: cause + &excess(found, rules).unwrap_or_default(),
        hint: (kind == MismatchKind::Content).then(|| prompt_hint(&expected, &actual)).flatten(),
        diff: diff::violation_diff(&expected, &actual),
        more: 0,
    }
}

/// Says by how much a number misses the tolerance.
fn excess(found: &Violation, comparison: &Comparison) -> Option<String> {
    let error = found.numbers.map(|(wanted, got)| (wanted - got).abs())?;
    let absolute = comparison.absolute_tolerance.map(|limit| format!("{limit:e} absolute"));
    let relative = comparison.relative_tolerance.map(|limit| format!("{limit:e} relative"));
    let allowed = absolute.into_iter().chain(relative).collect::<Vec<_>>().join(" or ");
    Some(format!(": it is off by {error:.2e}, more than the tolerance of {allowed}"))
}

fn cause(kind: MismatchKind, counts: DiffCounts, expected: &Position, actual: &Position) -> String {
    let DiffCounts { missing, extra, changed, is_lone_cr } = counts;
    // Gives "2 lines should ... and 1 line should ...", without the parts whose number is zero.
    let list = |noun: &str, parts: &[(u64, &str)]| {
        let present = parts.iter().filter(|(number, _)| *number > 0);
        text::list(present.map(|(number, fix)| format!("{} {fix}", count(*number, noun))), 3)
    };
    let line = actual.line;
    match kind {
        MismatchKind::NoOutput => {
            let lines = count(expected.lines_left(), "line");
            format!("Nothing was printed, but the expected output has {lines}")
        }
        MismatchKind::FinalNewline => {
            let should = if missing > 0 { "should" } else { "should not" };
            format!("Only the final newline differs: the last line {should} end in a newline")
        }
        MismatchKind::LineEndings => {
            let (lf, other) = ("LF (\\n)", if is_lone_cr { "CR (\\r)" } else { "CRLF (\\r\\n)" });
            let fix = |wanted, got| format!("should end in {wanted}, not {got}");
            let parts = [(extra, &*fix(lf, other)), (missing, &*fix(other, lf))];
            format!("Only line endings differ: {}", list("line", &parts))
        }
        MismatchKind::TrailingSpace => {
            let parts = [
                (missing, "should end in a space"),
                (extra, "should not end in a space"),
                (changed, "should end in other spaces or tabs, or in none"),
            ];
            format!("Only trailing spaces differ: {}", list("line", &parts))
        }
        MismatchKind::BlankLines => {
            let parts = [
                (missing, "should be added"),
                (extra, "should be removed"),
                (changed, "should end another way"),
            ];
            format!("Only empty lines differ: {}", list("empty line", &parts))
        }
        MismatchKind::Spacing => {
            let (got, wanted) = (actual.describe_byte(), expected.describe_byte());
            let how = match actual.describe_previous() {
                Some(last) if expected.is_at_line_end() => format!("should end after {last}"),
                Some(last) if actual.is_at_line_end() => format!("should go on after {last}"),
                _ if expected.is_at_line_end() => "should be empty".to_owned(),
                _ if actual.is_at_line_end() => "should not be empty".to_owned(),
                _ => format!("has {got} where {wanted} was expected"),
            };
            format!(
                "Only white space differs, in {}: line {line} {how}",
                count(missing + extra + changed, "place")
            )
        }
        MismatchKind::LetterCase => {
            let (got, wanted) = (actual.describe(), expected.describe());
            format!("Only upper and lower case differ: {got} should be {wanted}")
        }
        MismatchKind::InvisibleCharacter => {
            let is_missing = expected.is_at_invisible() && !actual.is_at_invisible();
            let (verb, position) = if is_missing { ("lacks", expected) } else { ("has", actual) };
            let character = position.describe_invisible();
            format!("Only invisible characters differ: line {line} {verb} {character}")
        }
        MismatchKind::TooShort if actual.offset == actual.line_start => {
            let lines = count(expected.lines_left(), "more line");
            format!("The output stops early: {lines} should follow line {}", line - 1)
        }
        MismatchKind::TooShort => {
            let last = line - 1 + expected.lines_left();
            let next = match expected.rest_of_line() {
                rest if rest.is_empty() => "a newline".to_owned(),
                rest => quoted(&rest),
            };
            format!("The output stops early, within line {line} of {last}: {next} should come next")
        }
        MismatchKind::TooLong if actual.offset == actual.line_start => {
            let lines = count(actual.lines_left(), "extra line");
            format!("The output goes on after the expected end, with {lines}")
        }
        MismatchKind::TooLong => match actual.rest_of_line() {
            rest if rest.is_empty() => {
                format!("The output goes on, but should end with line {line}")
            }
            rest => format!("The output goes on after the expected end, with {}", quoted(&rest)),
        },
        MismatchKind::Content => {
            if let Some(cause) = missing_or_extra(expected, actual) {
                return cause;
            }
            let (mut got, mut wanted) = (actual.describe(), expected.describe());
            // A line's text says more than "a space" or "the end of the line".
            let lines = [actual, expected].map(Position::start_of_line);
            let are_short = lines.iter().all(|line| line.len() <= QUOTED) && lines[0] != lines[1];
            if are_short && (got == wanted || !(got.starts_with('"') && wanted.starts_with('"'))) {
                let [got, wanted] = without_nested_quotes(lines.map(|line| quoted(&line)));
                return format!("Line {line} is {got}, but should be {wanted}");
            } else if got == wanted {
                (got, wanted) = (actual.describe_byte(), expected.describe_byte());
            }
            let [got, wanted] = without_nested_quotes([got, wanted]);
            format!("Line {line} has {got} where {wanted} was expected")
        }
    }
}

fn quoted(text: &[u8]) -> String {
    format!("\"{}\"", text::clip(text::visible(text), QUOTED))
}

/// Changes both from double quotes to backticks if either holds a double quote, as JSON output may.
fn without_nested_quotes(pair: [String; 2]) -> [String; 2] {
    let inside = |text: &str| Some(text.strip_prefix('"')?.strip_suffix('"')?.to_owned());
    let is_nested = pair.iter().filter_map(|it| inside(it)).any(|it| it.contains('"'));
    pair.map(|text| inside(&text).filter(|_| is_nested).map_or(text, |it| format!("`{it}`")))
}

/// For a line that is right but for words that it lacks, or that it has too many.
fn missing_or_extra(expected: &Position, actual: &Position) -> Option<String> {
    let line = actual.line;
    if let Some(missing) = expected.line_before_the_same_rest(actual) {
        return Some(format!("A line is missing: line {line} should be {}", quoted(&missing)));
    } else if let Some(extra) = actual.line_before_the_same_rest(expected) {
        return Some(format!("Line {line}, {}, should not be there", quoted(&extra)));
    }
    let (wanted, got) = (expected.rest_of_line(), actual.rest_of_line());
    let is_line_empty = |position: &Position| position.offset == position.line_start;
    // "1" for "12" is another number, not one that lacks a digit.
    let splits_a_word = expected.is_inside_a_word() || actual.is_inside_a_word();
    match (wanted.trim_ascii().is_empty(), got.trim_ascii().is_empty()) {
        _ if splits_a_word => None,
        (false, true) if is_line_empty(actual) => {
            Some(format!("Line {line} is empty, but should be {}", quoted(&wanted)))
        }
        (true, false) if is_line_empty(expected) => {
            Some(format!("Line {line} should be empty, but is {}", quoted(&got)))
        }
        (false, true) => Some(format!("{} is missing at the end of line {line}", quoted(&wanted))),
        (true, false) => Some(format!("{} should not be at the end of line {line}", quoted(&got))),
        _ => None,
    }
}

/// Spots a prompt such as "Enter n:", which beginners often print before reading input.
fn prompt_hint(expected: &Position, actual: &Position) -> Option<String> {
    let (wanted, got) = (expected.start_of_line(), actual.start_of_line());
    let ends_like_a_prompt =
        |text: &[u8]| matches!(text.trim_ascii_end().last(), Some(b':' | b'?' | b'>'));
    let is_expected =
        wanted.to_ascii_lowercase().starts_with(&got.trim_ascii_end().to_ascii_lowercase());
    let may_be_a_prompt =
        actual.line == 1 && !is_expected && !wanted.iter().any(|byte| b":?>".contains(byte));
    let has_letters = |text: &[u8]| text.iter().any(u8::is_ascii_alphabetic);
    // "not " before "prime" is another answer.
    let is_label =
        |text: &[u8]| has_letters(text) && (ends_like_a_prompt(text) || !has_letters(&wanted));
    let prompt = match got.strip_suffix(wanted.as_slice()).filter(|_| !wanted.is_empty()) {
        Some(before) if is_label(before) || before.trim_ascii() == b">" => before,
        _ if may_be_a_prompt && has_letters(&got) && ends_like_a_prompt(&got) => &got,
        _ => return None,
    };
    let shown = text::clip(text::visible(prompt), 60);
    let advice = "Prompts count as output, so print only the answer.";
    Some(format!("\"{shown}\" looks like a prompt or a label. {advice}"))
}
