use std::io::{Seek, Write};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{DiffDetail, with_kept_wildcards};
use crate::compare::ComparedOutput;
use crate::compare::explain::Difference;
use crate::model::{CompareMode, Comparison, DiffLine, Side};
use crate::reference::testing::{joined, seeded};

fn difference(
    expected: &str,
    actual: &str,
    mode: CompareMode,
    detail: DiffDetail,
) -> Option<Difference> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(expected.as_bytes()).unwrap();
    file.rewind().unwrap();
    let outputs = ComparedOutput::of(Some(file), actual.as_bytes()).unwrap();
    outputs.difference(&Comparison { mode, ..Comparison::default() }, detail).unwrap()
}

fn changed_rows(rows: &[DiffLine]) -> Vec<String> {
    let changed = rows.iter().filter(|row| row.side != Side::Both);
    let sign = |row: &DiffLine| if row.side == Side::Expected { '-' } else { '+' };
    changed
        .map(|row| format!("{}{}<{}>{}", sign(row), row.before, row.changed, row.after))
        .collect()
}

#[test]
fn a_wildcard_diff_shows_only_what_does_not_match() {
    let expected = "took [..] ms for 3 items\n...\nid [..]\ndone\n";
    let actual = "took 17 ms for 4 items\nnoise\nmore\nid 7\nfailed\n";
    let found = difference(expected, actual, CompareMode::Wildcards, DiffDetail::Whole).unwrap();
    assert_eq!(found.cause, "Line 1 has \"4\" where \"3\" was expected");
    let rows = ["-took [..] ms for <3> items", "+took 17 ms for <4> items", "-<done>", "+<failed>"];
    assert_eq!(changed_rows(&found.diff), rows);
}

#[test]
fn blessing_keeps_the_wildcards_that_still_match() {
    for (expected, actual, updated, dropped) in [
        ("took [..] ms, 3 items\n", "took 9 ms, 4 items\n", "took [..] ms, 4 items\n", 0),
        ("a\n...\nat [..]\nold\n", "a\nx\ny\nat 5\nnew\n", "a\n...\nat [..]\nnew\n", 0),
        ("id=[..]\n", "error: boom\n", "error: boom\n", 1),
        ("pid [..]\n", "new\npid 12\n", "new\npid [..]\n", 0),
    ] {
        let kept = with_kept_wildcards(expected.as_bytes(), actual.as_bytes(), false);
        assert_eq!((str::from_utf8(&kept.0).unwrap(), kept.1), (updated, dropped));
    }
}

#[test]
fn patterns_that_make_a_backtracker_hang_are_decided() {
    let within_a_line = ("a[..]".repeat(200) + "b\n", "a".repeat(5000) + "\n");
    let across_lines = ("...\na\n".repeat(200) + "b\n", "a\n".repeat(5000));
    for (expected, actual) in [within_a_line, across_lines] {
        assert!(
            difference(&expected, &actual, CompareMode::Wildcards, DiffDetail::Counted).is_some()
        );
    }
}

#[test]
fn long_outputs_with_wildcards_still_get_a_true_diff() {
    let expected = String::from_iter((0..5000).map(|n| format!("line {n}\nat [..]\n")));
    let actual = expected.replace("[..]", "now").replace("line 4321\n", "other\nextra\n");
    let found = difference(&expected, &actual, CompareMode::Wildcards, DiffDetail::Whole).unwrap();
    assert_eq!(changed_rows(&found.diff), ["-<line 4321>", "+<other>", "+<extra>"]);
}

#[test]
fn json_values_are_compared_exactly_and_named_by_their_path() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (expected, actual, cause) in [
        (
            r#"{"a":1,"b":[1.50,"é"]}"#,
            "\u{feff}{ \"b\": [15e-1, \"\\u00e9\"],\r\n\"a\": 1.0 }\n",
            "",
        ),
        ("{\"n\":0}\n[]\n", "{\"n\":-0.0} []", ""),
        ("9007199254740993", "9007199254740992", "at the top value"),
        (r#"{"a":{"b c":[1,2]}}"#, r#"{"a":{"b c":[1,3]}}"#, r#"has 3 at .a["b c"][1], where 2"#),
        (r#"{"a":1}"#, r#"{"a":2,"a":1}"#, "has 2 at .a"),
        (r#"{"a":1}"#, r#"{"a":"1"}"#, "has \"1\" at .a"),
        (r#"{"a":null}"#, "{}", "lacks .a, which should be null"),
        ("[1,2,3]", "[1,9,2,3]", "has [1], which was not expected"),
        ("[1,2]", "[2,1]", "has 2 at [0]"),
        ("1", "1 2", "has value 2"),
        ("{}", "{} done", "not JSON"),
        ("{}", "", "Nothing was printed"),
        ("[[]]", &deep, "which was not expected"),
    ] {
        let found = difference(expected, actual, CompareMode::Json, DiffDetail::Counted);
        let said = found.map(|found| found.cause).unwrap_or_default();
        assert!(said.contains(cause) && said.is_empty() == cause.is_empty(), "{expected}: {said}");
    }
}

#[test]
fn a_whole_diff_leaves_out_what_the_comparison_allows() {
    let found = difference(
        "1 2\n3\n4 5\n6\n",
        "1  2\n9\n4   5\n6 7\n",
        CompareMode::Tokens,
        DiffDetail::Whole,
    );
    assert_eq!(changed_rows(&found.unwrap().diff), ["-<3>", "+<9>", "-6<>", "+6< 7>"]);
    let found = difference("a\nb\nc\n", "a \nx\nc\r\n\n", CompareMode::Lines, DiffDetail::Whole);
    assert_eq!(changed_rows(&found.unwrap().diff), ["-<b>", "+<x>"]);
}

/// The wildcards as one regular expression.
fn plainly_matches(expected: &str, actual: &str) -> bool {
    let line = |line: &str| match line {
        "..." | "...\n" => r"(?:.*\n|.+\z)*".to_owned(),
        _ => {
            let text = Vec::from_iter(line.split("[..]").map(regex::escape)).join(".*");
            // A last line of nothing but wildcards still needs a line to match.
            if line.replace("[..]", "").is_empty() { ".+".to_owned() } else { text }
        }
    };
    let pattern = String::from_iter(expected.split_inclusive('\n').map(line));
    regex::Regex::new(&format!(r"\A{pattern}\z")).unwrap().is_match(actual)
}

const PATTERN_PIECES: &[&str] = &["a", "b", " ", "1", "\n", "\n", "[..]", "...\n"];
const TEXT_PIECES: &[&str] = &["a", "b", " ", "1", "\n", "\n", "é"];

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn wildcards_agree_with_a_regular_expression_and_what_is_blessed_passes(
        expected in joined(PATTERN_PIECES, 7), actual in joined(TEXT_PIECES, 8),
    ) {
        let found = difference(&expected, &actual, CompareMode::Wildcards, DiffDetail::Whole);
        prop_assert_eq!(found.is_none(), plainly_matches(&expected, &actual));
        prop_assert!(found.is_none_or(|found| !changed_rows(&found.diff).is_empty()));
        let (updated, _) = with_kept_wildcards(expected.as_bytes(), actual.as_bytes(), false);
        prop_assert!(plainly_matches(str::from_utf8(&updated).unwrap(), &actual));
    }

    #[test]
    fn a_whole_diff_turns_the_expected_lines_into_the_actual_ones(
        expected in vec(0..4_u8, 0..30), actual in vec(0..4_u8, 0..30),
    ) {
        let text = |lines: &[u8]| String::from_iter(lines.iter().map(|line| format!("{line}\n")));
        let rows = difference(&text(&expected), &text(&actual), CompareMode::Exact, DiffDetail::Whole).map_or(vec![], |found| found.diff);
        let unchanged = |lines: &[u8], side| {
            let is_kept = |(_, number): &(&u8, u64)| !rows.iter().any(|row| (row.side, row.line) == (side, *number));
            Vec::from_iter(lines.iter().zip(1..).filter(is_kept).map(|(line, _)| *line))
        };
        prop_assert_eq!(unchanged(&expected, Side::Expected), unchanged(&actual, Side::Actual));
        let shown = Vec::from_iter(rows.iter().filter(|row| row.side != Side::Expected).map(|row| row.line));
        prop_assert!(shown.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn more_detail_changes_no_verdict(
        expected in joined(TEXT_PIECES, 9), actual in joined(TEXT_PIECES, 9),
        mode in select(&[CompareMode::Exact, CompareMode::Lines, CompareMode::Tokens]),
    ) {
        let [first, counted, whole] = [DiffDetail::First, DiffDetail::Counted, DiffDetail::Whole].map(|detail| difference(&expected, &actual, mode, detail));
        prop_assert!(whole.as_ref().is_none_or(|found| !changed_rows(&found.diff).is_empty()));
        let [first, counted, whole] = [first, counted, whole].map(|found| found.map(|found| found.cause));
        prop_assert!(first == counted && first == whole);
    }
}
