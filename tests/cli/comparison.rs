//! Verdicts on output, and how a wrong one is explained.

use serde_json::json;

use crate::support::{Folder, Ran};

/// Judges a program that prints `actual`.
fn judged(expected: impl AsRef<[u8]>, actual: impl AsRef<[u8]>) -> Ran {
    Folder::new().case("p/1", "", expected).write("actual", actual).judged("run -- cat actual")
}

#[test]
fn a_one_byte_difference_is_named_and_made_visible() {
    for (actual, kind, line, column, shown) in [
        ("5", "final-newline", 1, 2, "5 (no newline at the end)"),
        ("\n5\n", "blank-lines", 1, 1, "(empty line)"),
        ("5 \n", "trailing-space", 1, 2, "got 1 | 5·"),
        ("5\r\n", "line-endings", 1, 2, "got 1 | 5\\r"),
        ("5\0\n", "invisible-character", 1, 2, "got 1 | 5\\0"),
        ("5\n6\n", "too-long", 2, 1, "got 2 | 6"),
        ("", "no-output", 1, 1, "expected 1 | 5"),
    ] {
        let ran = judged("5\n", actual).exits(1).gives("WA").says(shown);
        assert_eq!(
            ran.cases()[0]["mismatch"],
            json!({"kind": kind, "line": line, "column": column})
        );
    }
}

#[test]
fn text_with_quotes_in_it_is_not_put_in_more_quotes() {
    judged("age: \"30\"\n", "age: 30\n").says("has `30` where `\"30\"` was expected");
}

#[test]
fn the_excerpt_of_a_long_line_is_centred_on_the_difference() {
    let line = |middle| format!("{}{middle}{}\n", "a".repeat(49_999), "b".repeat(50_000));
    let shown = format!("…{}Y{}…", "a".repeat(32), "b".repeat(31));
    let ran = judged(line("X"), line("Y")).exits(1).says("column 50000").says(&shown);
    assert!(ran.stderr.len() < 1500, "{}", ran.stderr);
}

#[test]
fn outputs_with_no_line_in_common_get_a_short_diff() {
    let lines = |mark| (0..250_000).map(|number| format!("{mark}{number}\n")).collect::<String>();
    let ran = judged(lines("a"), lines("b")).exits(1).gives("WA");
    assert!(ran.all().len() < 6000, "{}", ran.all());
}

#[test]
fn raw_bytes_are_compared_as_bytes_and_leave_every_report_intact() {
    let raw = b"\xff\x0b\x0c\x1b[2J]]><&\xef\xbf\xbf\n";
    judged(raw, raw).exits(0);
    let folder = Folder::new();
    folder.case("p/\x1b[31m<1>", raw, "5\n");
    let ran = folder
        .judged("run --junit r.xml -- sh -c 'tee /dev/stderr'")
        .exits(1)
        .gives("WA")
        .says("\\xFF\\x0B\\x0C\\x1B[2J");
    assert!(!ran.all().contains(['\x1b', '\x0b', '\x0c']));
    roxmltree::Document::parse(&folder.read("r.xml")).unwrap();
}

#[test]
fn debug_text_on_stderr_is_no_fault() {
    Folder::with_sum()
        .judged("run --output-limit 2B -- sh -c 'seq 5000 >&2; echo 5'")
        .exits(0)
        .gives("AC");
}

#[test]
fn a_prompt_gets_a_hint_and_a_wrong_number_does_not() {
    judged("5\n", "Number? 5\n").gives("WA").says("Prompts count as output");
    judged("5\n", "Enter a number:\n5\n").gives("WA").says("Prompts count as output");
    judged("5\n", "15\n").gives("WA").never_says("Prompts");
}

#[test]
fn failures_of_one_kind_fold_and_verbose_unfolds_them() {
    let folder = Folder::new();
    for number in 1..=20 {
        folder.case(&format!("p/{number}"), "a\n", "a \n");
    }
    folder.case("p/other", "a\n", "b\n");
    let count = |flags: &str| {
        folder.grader(&format!("run {flags} -- cat")).exits(1).stdout.matches("rerun:").count()
    };
    assert_eq!([count(""), count("-v"), count("-q")], [2, 21, 0]);
    folder.grader("run -- cat").says("19 more cases: 2, 3,");
}

#[test]
fn the_printed_command_reruns_just_that_case() {
    let folder = Folder::new();
    folder
        .case("it's $p/-a b*", "in\n", "5\n")
        .case("it's $p/-a bc", "", "6\n")
        .write("-my {a,b}.sh", "echo 6; echo oops >&2");
    for (target, total) in [
        ("'./-my {a,b}.sh'", "0 of 1 case passed (1 WA)"),
        ("-- sh -c 'echo 6; echo oops >&2'", "0 of 1 test passed (1 failed)"),
    ] {
        let ran = folder
            .judged(&format!("run --time 1.5s {target}"))
            .exits(1)
            .says("input: in")
            .says("stderr: oops");
        let rerun = ran.cases()[0]["failure"]["rerun"].as_str().unwrap().to_owned();
        assert!(rerun.contains("--time 1.5s"), "{rerun}");
        folder.shell(&rerun).exits(1).says(total);
    }
}

#[test]
fn fail_fast_gives_the_same_result_with_any_number_of_jobs() {
    let folder = Folder::new();
    folder.case("a/1", "echo 5", "5\n").case("a/3", "echo $$ > third; echo 6", "5\n");
    folder.case("a/4", "echo 5", "5\n").case("b/1", "echo 5", "5\n");
    // With several jobs, the second case fails only after the third has.
    let wait_for_third = "until [ -s third ] && ! kill -0 $(cat third); do sleep 0.01; done";
    for (jobs, wait) in [(1, ""), (5, wait_for_third)] {
        folder.case("a/2", format!("{wait}\necho 6"), "5\n");
        folder
            .judged(&format!("run --fail-fast -j {jobs} -- sh"))
            .exits(1)
            .gives("AC WA SKIPPED SKIPPED")
            .grades("command", "WA SKIPPED");
    }
}

#[test]
fn cases_really_run_side_by_side() {
    let folder = Folder::new();
    let meet = |mine, theirs| {
        format!("touch {mine}; until [ -e {theirs} ]; do sleep 0.05; done; echo met")
    };
    folder.case("p/1", meet("one", "two"), "met\n").case("p/2", meet("two", "one"), "met\n");
    folder.judged("run -j 2 -- sh").gives("AC AC");
}

#[test]
fn each_mode_forgives_just_what_it_says_and_explains_the_rest() {
    let (lines, tokens, near) = ("compare = 'lines'", "compare = 'tokens'", "tolerance = 0.1");
    for (setting, expected, actual, verdict, words) in [
        (lines, "a b\nc\n", "a b \t\r\nc\n\n \n", "AC", ""),
        (lines, "a b\nc d\n", "a b \nc  d\n", "WA", "line 2, column 3"),
        (lines, "a\n", "\na\n", "WA", "empty line"),
        (tokens, "a b\n", "\n a\n\tb", "AC", ""),
        (tokens, "1 2 3\n", "1\n2\n4\n", "WA", "Line 3 has \"4\" where \"3\""),
        (tokens, "1 2 3\n", "1  2\n", "WA", "stops early: \"3\""),
        (tokens, "1\n", "1 2\n", "WA", "goes on"),
        (tokens, "1.0\n", "1\n", "WA", ""),
        (tokens, "Yes\n", "yes\n", "WA", "upper and lower"),
        ("ignore_case = true", "Yes\n", "yES\n", "AC", ""),
        (near, "0.2 1000 x\n", "0.3 1.09e3 x", "AC", ""),
        (near, "0.2\n", "0.31\n", "WA", "off by 1.10e-1"),
        (near, "1.0\n", "nan\n", "WA", ""),
        (near, "inf\n", "0\n", "WA", ""),
        (near, "inf\n", "inf\n", "AC", ""),
        ("absolute_tolerance = 0.1", "1000\n", "1001\n", "WA", ""),
        ("relative_tolerance = 0.1", "0\n", "0.01\n", "WA", ""),
    ] {
        let folder = Folder::new();
        folder
            .case("p/1", actual, expected)
            .write("grader.toml", format!("[problems.p]\n{setting}"));
        folder.judged("run -- cat").gives(verdict).says(words);
    }
}

#[test]
fn a_flag_outranks_the_suites_comparison_whole() {
    let folder = Folder::new();
    folder
        .case("p/1", "a 1.01\n", "A 1\n")
        .write("grader.toml", "[defaults]\ntolerance = 0.1\nignore_case = true");
    for (flags, verdict) in [("", "AC"), ("--compare exact", "WA"), ("--tolerance 1e-6", "WA")] {
        folder.judged(&format!("run {flags} -- cat")).gives(verdict);
    }
    folder.grader("run --compare exact --tolerance 1 -- cat").exits(2).says("compares tokens");
}
