//! `known_failure`, `skip` and `retries`, in the exit status, the scores and each report.

use serde_json::json;

use crate::support::Folder;

fn suite() -> Folder {
    let config = r#"
        [problems.p]
        command = "cat"
        cases.flaky = { retries = 2, shell = "echo >> tries; grep -c ^ tries" }
        cases.known.known_failure = "bug <7>"
        cases.skipped.skip = "needs a network"
    "#;
    let folder = Folder::new();
    folder.write("grader.toml", config).write("cases/p/skipped.in", "");
    folder
        .case("p/flaky", "3\n", "3\n")
        .case("p/known", "a\n", "b\n")
        .case("p/plain", "a\n", "a\n");
    folder
}

#[test]
fn every_report_shows_them_and_the_run_succeeds() {
    let folder = suite();
    let ran = folder.judged("run --fail-fast --junit j.xml --markdown m.md --html h.html").exits(0);
    let ran = ran
        .gives("AC WA AC SKIPPED")
        .says("2 of 3 tests passed (1 flaky, 1 known failure, 1 skipped)");
    let cases = ran.cases();
    let fields = json!([
        cases[0]["flaky"],
        cases[1]["known_failure"],
        cases[3]["skip"],
        ran.json()["partial"]
    ]);
    assert_eq!(fields, json!([true, "bug <7>", "needs a network", false]));
    for report in [ran.stderr, folder.read("m.md")] {
        for line in [
            "FLAKY p flaky: It passed on try 3",
            "KNOWN p known: bug <7>",
            "SKIPPED p skipped: needs a network",
        ] {
            assert!(
                report.contains(line) && !report.contains("WA") && !report.contains("FAIL"),
                "{report}"
            );
        }
    }
    let xml = folder.read("j.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let marks = document.descendants().filter(|node| {
        node.parent().is_some_and(|it| it.has_tag_name("testcase")) && node.is_element()
    });
    let marks = Vec::from_iter(
        marks.map(|node| (node.tag_name().name(), node.attribute("message").unwrap())),
    );
    assert_eq!([marks[0].0, marks[1].0], ["flakyFailure"; 2]);
    assert_eq!(marks[2..], [("skipped", "known failure: bug <7>"), ("skipped", "needs a network")]);
    assert!(
        ["KNOWN", "FLAKY", "needs a network"]
            .iter()
            .all(|word| folder.read("h.html").contains(word))
    );
}

#[test]
fn a_known_failure_that_passes_fails_the_run_and_the_check() {
    let folder = suite();
    folder.write("cases/p/known.out", "a\n");
    folder
        .grader("run --case known --junit j.xml")
        .exits(1)
        .says("remove its `known_failure`")
        .never_says("FAIL");
    assert!(folder.read("j.xml").contains("<failure message=\"It passed, but"));
    folder.grader("check --case known").exits(1).says("remove its `known_failure`");
}

#[test]
fn retries_are_bounded_and_a_case_that_never_passes_fails() {
    let folder = suite();
    folder
        .write("cases/p/flaky.out", "4\n")
        .judged("run --case flaky")
        .exits(1)
        .says("failed on all 3 tries");
    assert_eq!(folder.read("tries"), "\n\n\n");
}

#[test]
fn a_student_is_not_excused_and_a_skipped_case_leaves_the_total() {
    let folder = suite();
    folder.write("class/ann.sh", "cat").write("class/bo.sh", "read x; [ $x = a ] || echo 3");
    let ran = folder.judged("grade class --sandbox off --csv g.csv").exits(0).grades("ann", "WA");
    let ann = ran.student("ann");
    assert_eq!(
        json!([ann["score"], ann["max_score"], ran.json()["partial"]]),
        json!([50.0, 75.0, false])
    );
    assert!(folder.read("g.csv").contains("ann,,false,50,75,50,WA,2,3"));
    ran.never_says("bug <7>");
    folder
        .write("grader.toml", "defaults.skip = 'all'")
        .grader("grade class")
        .exits(2)
        .says("nothing to grade");
}

#[test]
fn an_empty_reason_takes_a_wider_one_back() {
    let folder = Folder::new();
    let config = "[problems.p]\ncommand = 'cat'\nskip = 'slow'\ncases.a.skip = ''";
    folder.case("p/a", "", "").case("p/b", "", "").write("grader.toml", config);
    folder.judged("run").gives("AC SKIPPED");
}

#[test]
fn nor_is_a_student_excused_on_gradescope() {
    let folder = suite();
    folder.write("p.sh", "cat").grader("run p.sh --sandbox off").exits(0);
    folder.grader("run p.sh --sandbox off --gradescope g.json").exits(1).never_says("bug <7>");
}
