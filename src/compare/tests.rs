use std::io::{Read, Write};

use proptest::prelude::*;

use super::explain::Difference;
use super::*;
use crate::model::{CompareMode, Comparison, Mismatch, MismatchKind, Side};

fn outputs(expected: &[u8], actual: &[u8], chunk: usize) -> ComparedOutput {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(expected).unwrap();
    let mut capture = OutputComparer::new(Some(file.reopen().unwrap())).unwrap();
    for piece in actual.chunks(chunk) {
        capture.write_all(piece).unwrap();
    }
    capture.finish()
}

fn difference(expected: impl AsRef<[u8]>, actual: impl AsRef<[u8]>) -> Difference {
    let outputs = outputs(expected.as_ref(), actual.as_ref(), 4096);
    outputs.difference(&Comparison::default(), DiffDetail::First).unwrap().unwrap()
}

#[test]
fn each_kind_is_named_and_explained() {
    let rows: &[(&str, &str, MismatchKind, &str)] = &[
        ("5\n", "", MismatchKind::NoOutput, "Nothing was printed"),
        ("\n", "", MismatchKind::NoOutput, "has 1 line"),
        ("5\n", "5", MismatchKind::FinalNewline, "should end in a newline"),
        ("5", "5\n", MismatchKind::FinalNewline, "should not end in a newline"),
        ("a\nb\n", "a\r\nb\r\n", MismatchKind::LineEndings, "2 lines should end in LF"),
        ("a \nb \n", "a\nb\n", MismatchKind::TrailingSpace, "2 lines should end in a space"),
        ("a\nb\n", "a\nb  \n", MismatchKind::TrailingSpace, "1 line should not end in a space"),
        ("a \n", "a\t\n", MismatchKind::TrailingSpace, "other spaces or tabs"),
        ("5\n", "\n5\n", MismatchKind::BlankLines, "1 empty line should be removed"),
        ("5\n", "5\n\n", MismatchKind::BlankLines, "1 empty line should be removed"),
        ("a\n\n\nb\n", "a\nb\n", MismatchKind::BlankLines, "2 empty lines should be added"),
        ("a b\n", "a\nb\n", MismatchKind::Spacing, "line 1 should go on after \"a\""),
        ("a\nb\n", "a \nb", MismatchKind::Spacing, "in 2 places"),
        ("a b\n", "a\x0b\x0cb\n", MismatchKind::Spacing, "\\x0B"),
        ("Yes é\n", "YES É\n", MismatchKind::LetterCase, "\"YES\" should be \"Yes\""),
        ("b\n", "b\0\n", MismatchKind::InvisibleCharacter, "has a NUL byte"),
        ("\u{feff}b\n", "b\n", MismatchKind::InvisibleCharacter, "lacks a byte order mark"),
        ("a b\n", "a\u{a0}b\n", MismatchKind::InvisibleCharacter, "no-break space"),
        ("ok\n", "\x1b[32mok\x1b[0m\n", MismatchKind::InvisibleCharacter, "colour"),
        ("\x1b[31mok\n", "\x1b[32mok\n", MismatchKind::InvisibleCharacter, "colour"),
        ("1\n2\n3\n", "1\n", MismatchKind::TooShort, "2 more lines should follow line 1"),
        ("1\n23\n", "1\n2", MismatchKind::TooShort, "within line 2 of 2"),
        ("1\n", "1\n2\n", MismatchKind::TooLong, "1 extra line"),
        ("a b\n", "ab\n", MismatchKind::Content, "has \"ab\" where \"a\""),
        ("a\n1\n", "a \n2\n", MismatchKind::Content, "is \"a \", but should be \"a\""),
        ("Yes\n", "yes \n", MismatchKind::Content, "Line 1"),
    ];
    for &(expected, actual, kind, words) in rows {
        let found = difference(expected, actual);
        assert_eq!(found.mismatch.kind, kind, "{expected:?} against {actual:?}");
        assert!(found.cause.contains(words), "{expected:?} against {actual:?}: {}", found.cause);
    }
}

#[test]
fn a_column_counts_characters_even_when_they_share_a_first_byte() {
    let Mismatch { line, column, .. } = difference("x\n你好é\n", "x\n你好è\n").mismatch;
    assert_eq!((line, column), (2, 3));
}

#[test]
fn the_kind_covers_differences_far_beyond_the_first() {
    let expected = "12345 \n".repeat(100_000);
    let stripped = expected.replace(' ', "");
    assert!(difference(&expected, &stripped).cause.contains("100000 lines should end in a space"));
    assert_eq!(difference(expected + "1\n", stripped + "2\n").mismatch.kind, MismatchKind::Content);
}

#[test]
fn a_dropped_line_shows_as_one_row() {
    let diff = difference("a\nb\nc\nd\n", "a\nc\nd\n").diff;
    let rows = diff.iter().map(|row| (row.side, format!("{}{}", row.before, row.changed)));
    let wanted = [(Side::Both, "a".into()), (Side::Expected, "b".into()), (Side::Both, "c".into())];
    assert_eq!(rows.collect::<Vec<_>>(), wanted);
}

/// The table of kinds, worked out the slow and obvious way. Covers the white space and case rows.
fn plain_kind(expected: &str, actual: &str) -> MismatchKind {
    let trim_line = |line: &str| line.trim_end_matches([' ', '\t']).to_owned();
    type Reduce<'a> = &'a dyn Fn(&str) -> String;
    let rows: [(MismatchKind, Reduce<'_>); 6] = [
        (MismatchKind::FinalNewline, &|text| match text.strip_suffix('\n') {
            Some(rest) if !rest.is_empty() && !rest.ends_with('\n') => rest.to_owned(),
            _ => text.to_owned(),
        }),
        (MismatchKind::LineEndings, &|text| text.replace("\r\n", "\n")),
        (MismatchKind::TrailingSpace, &|text| {
            let trim_lines =
                |part: &str| part.split('\n').map(trim_line).collect::<Vec<_>>().join("\n");
            text.split("\r\n").map(trim_lines).collect::<Vec<_>>().join("\r\n")
        }),
        (MismatchKind::BlankLines, &|text| {
            text.split_inclusive('\n').filter(|line| !matches!(*line, "\n" | "\r\n")).collect()
        }),
        (MismatchKind::Spacing, &|text| {
            text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
        }),
        (MismatchKind::LetterCase, &str::to_lowercase),
    ];
    match rows.iter().find(|(_, reduce)| reduce(expected) == reduce(actual)) {
        _ if actual.is_empty() => MismatchKind::NoOutput,
        Some((kind, _)) => *kind,
        None if expected.starts_with(actual) => MismatchKind::TooShort,
        None if actual.starts_with(expected) => MismatchKind::TooLong,
        None => MismatchKind::Content,
    }
}

/// Up to five of the `choices`, which have `|` between them, joined together.
fn pieces(choices: &'static [u8]) -> impl Strategy<Value = Vec<u8>> {
    let choices: Vec<&[u8]> = choices.split(|&byte| byte == b'|').collect();
    prop::collection::vec(prop::sample::select(choices), 0..6).prop_map(|pieces| pieces.concat())
}

const PLAIN: &[u8] = "a|A| |\t|\n|\n|\r\n|é|É".as_bytes();
/// Pieces of escape sequences, of invisible characters and of invalid UTF-8.
const AWKWARD: &[u8] = b"a| |\n|\r|\0|\x1b|[|3|m|\xC2|\xA0|\xE2\x80|\x8B|\xFF\xFE";

const NUMBERS: &[&str] =
    &["1", "1.0", "1.125", "10", "1e1", "1E1", "inf", "INF", "nan", "yes", "Yes"];
const GAPS: &[&str] = &[" ", "\n", "  ", " \n", "\r\n", "\n\n", "\t", ""];

fn plainly_passes(expected: &str, actual: &str, comparison: &Comparison) -> bool {
    let fold =
        |text: &str| if comparison.ignore_case { text.to_lowercase() } else { text.to_owned() };
    let (expected, actual) = (fold(expected), fold(actual));
    let number = |token: &str| token.parse::<f64>().ok().filter(|number| number.is_finite());
    let is_close = |a, b| Some((number(a)? - number(b)?).abs() <= comparison.absolute_tolerance?);
    let gaps = |text: &str| {
        let mut shape: Vec<char> =
            text.chars().map(|c| if c.is_whitespace() { c } else { 'x' }).collect();
        shape.dedup_by(|a, b| (*a, *b) == ('x', 'x'));
        shape
    };
    let lines = |text: &str| -> Vec<String> {
        text.trim_end().split('\n').map(|line| line.trim_end().to_owned()).collect()
    };
    match comparison.mode {
        CompareMode::Exact => expected == actual,
        CompareMode::Lines => lines(&expected) == lines(&actual),
        CompareMode::Tokens => {
            let (wanted, got) = (expected.split_whitespace(), actual.split_whitespace());
            wanted.clone().count() == got.clone().count()
                && wanted.zip(got).all(|(a, b)| a == b || is_close(a, b) == Some(true))
                && (!comparison.exact_spacing || gaps(&expected) == gaps(&actual))
        }
        CompareMode::Wildcards | CompareMode::Json | CompareMode::Numbers => {
            unreachable!("these have tests of their own")
        }
    }
}

proptest! {
    #![proptest_config(crate::reference::testing::seeded(20_000))]

    #[test]
    fn kinds_agree_with_the_plain_definitions(expected in pieces(PLAIN), actual in pieces(PLAIN)) {
        let found = outputs(&expected, &actual, 3).difference(&Comparison::default(), DiffDetail::First).unwrap().map(|found| found.mismatch.kind);
        let plain = (expected != actual).then(|| plain_kind(str::from_utf8(&expected).unwrap(), str::from_utf8(&actual).unwrap()));
        prop_assert_eq!(found, plain);
    }

    #[test]
    fn relaxed_comparisons_agree_with_the_plain_definitions(
        tokens in prop::collection::vec((0..NUMBERS.len(), 0..NUMBERS.len() * 8, 0..GAPS.len(), 0..GAPS.len() * 2), 0..10),
        mode in prop::sample::select(&[CompareMode::Exact, CompareMode::Lines, CompareMode::Tokens]),
        ignore_case: bool, is_tolerant: bool, exact_spacing: bool,
    ) {
        let (mut expected, mut actual) = (String::new(), String::new());
        for (token, other_token, gap, other_gap) in tokens {
            expected += &format!("{}{}", NUMBERS[token], GAPS[gap]);
            actual += &format!("{}{}", NUMBERS.get(other_token).unwrap_or(&NUMBERS[token]), GAPS.get(other_gap).unwrap_or(&GAPS[gap]));
        }
        let is_by_tokens = mode == CompareMode::Tokens;
        let absolute_tolerance = (is_tolerant && is_by_tokens).then_some(0.25);
        let comparison = Comparison { mode, ignore_case, absolute_tolerance, relative_tolerance: None, exact_spacing: exact_spacing && is_by_tokens };
        let found = outputs(expected.as_bytes(), actual.as_bytes(), 5).difference(&comparison, DiffDetail::First).unwrap();
        prop_assert_eq!(found.is_none(), plainly_passes(&expected, &actual, &comparison), "{:?} against {:?}", expected, actual);
    }

    #[test]
    fn any_bytes_are_judged_exactly_kept_whole_and_shown_safely(
        start in pieces(AWKWARD), one in pieces(AWKWARD), other in pieces(AWKWARD), chunk in 1..8usize,
    ) {
        let (expected, actual) = ([&start[..], &one].concat(), [&start[..], &other].concat());
        let outputs = outputs(&expected, &actual, chunk);
        let mut kept = Vec::new();
        outputs.actual().read_to_end(&mut kept).unwrap();
        prop_assert_eq!(&kept, &actual);
        let found = outputs.difference(&Comparison::default(), DiffDetail::First).unwrap();
        prop_assert_eq!(found.is_none(), expected == actual);
        if let Some(found) = found {
            prop_assert!(found.diff.iter().any(|row| row.side != Side::Both));
            let rows = found.diff.into_iter().flat_map(|row| [row.before, row.changed, row.after]);
            prop_assert!(!rows.chain([found.cause]).any(|text| text.contains(char::is_control)));
        }
    }
}
