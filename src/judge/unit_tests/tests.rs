use super::report::TestStatus::{Error, Failed, Passed, Skipped};
use super::report::{TestReport, TestStatus};
use super::{junit_xml, tap};

fn statuses(report: &TestReport) -> Vec<(&str, TestStatus)> {
    report.results.iter().map(|result| (result.name.as_str(), result.status)).collect()
}

#[test]
fn tap_is_read_with_or_without_numbers_names_and_dashes() {
    let text = "TAP version 14\r\nok\nok 2\nnot ok 3 - a \\# b\n  ---\n  got: 4\n  ...\nokay\n\
        ok 4 c # SKIP slow\nnot ok 5 # TODO\n    not ok 1 - inner\nok 6 - c # time=3ms\n1..6\n# fail 1";
    let report = tap::parse(text);
    let expected = [
        ("test 1", Passed),
        ("test 2", Passed),
        ("a # b", Failed),
        ("c", Skipped),
        ("test 5", Skipped),
        ("c/inner", Failed),
    ];
    assert_eq!(statuses(&report), expected);
    assert_eq!((&*report.results[2].message, report.is_complete), ("got: 4\n", true));
}

#[test]
fn tap_that_stops_early_is_incomplete_and_a_second_line_cannot_mend_a_test() {
    assert!(!tap::parse("1..2\nok 1").is_complete && !tap::parse("ok 1\nBail out!").is_complete);
    for text in ["ok 1 - a\nnot ok 1 - a", "not ok 1 - a\nok 1 - a"] {
        assert_eq!(statuses(&tap::parse(text)), [("a", Failed)]);
    }
}

#[test]
fn junit_xml_is_read_at_any_depth() {
    let text = r#"<testsuites><testsuite><testcase classname="A" name="a" time="0.5"/><testsuite>
        <testcase name="b"><failure message="1 != 2">at b</failure></testcase></testsuite>
        <testcase name="c"><error/></testcase><testcase name="d"><skipped/></testcase>
        <testcase name="e" status="notrun"/></testsuite></testsuites>"#;
    let report = junit_xml::parse(text);
    assert_eq!(
        statuses(&report),
        [("A/a", Passed), ("b", Failed), ("c", Error), ("d", Skipped), ("e", Skipped)]
    );
    assert_eq!((report.results[0].wall_ms, &*report.results[1].message), (500.0, "1 != 2\nat b"));
    assert!(junit_xml::parse(&text[..80]).results.is_empty());
}

#[test]
fn a_failure_of_a_file_or_a_class_covers_only_its_own_tests() {
    let lines = br#"{"result":{"name":"a/","status":"error"}}
        {"result":{"name":"a/done"}}
        {"result":{"name":"c/"}}
        {"result":{"name":"b/cut"#;
    let report = TestReport::of_runner(lines);
    let found = ["a/x", "a/done", "ab/x", "b/cut", "c/x"]
        .map(|name| report.result_of(name).map(|it| it.status));
    assert_eq!(found, [Some(Error), Some(Passed), None, None, None]);
}
