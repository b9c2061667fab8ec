//! `--redact` covers all that a command writes, or the command is refused.

use crate::support::Folder;

fn suite() -> Folder {
    let folder = Folder::with_sum();
    folder.case("sum/secret/tricky", "XYLOPHONE\n", "ZITHER\n").write("class/ann.sh", "cat");
    folder
}

fn assert_no_secret(shown: &str) {
    assert!(
        !["tricky", "XYLOPHONE", "ZITHER"].iter().any(|secret| shown.contains(secret)),
        "{shown}"
    );
}

#[test]
fn out_is_refused_and_every_other_report_is_redacted() {
    let folder = suite();
    folder.grader("grade class --sandbox off --json full.json").exits(0);
    for command in ["grade class --sandbox off", "report full.json"] {
        folder
            .grader(&format!("{command} --redact --out out"))
            .exits(2)
            .says("cannot go with --redact");
        assert!(!folder.path("out").exists());
        let reports = "--json r/a.json --csv r/a.csv --junit r/a.xml --html r/a.html --markdown r/a.md --gradescope r/g.json";
        assert_no_secret(
            &folder.grader(&format!("{command} -v --redact {reports}")).exits(0).all(),
        );
        assert_no_secret(&folder.shell("cat r/*").exits(0).says("hidden case 1").stdout);
    }
}

#[test]
fn a_fault_of_the_suite_shows_no_hidden_case() {
    let folder = suite();
    folder.write("grader.toml", "problems.sum.reference = 'wrong.sh'").write("wrong.sh", "cat");
    let grade = |flags: &str| folder.grader(&format!("grade class --sandbox off {flags}")).exits(2);
    grade("").says("tricky");
    assert_no_secret(&grade("--redact").says("does not pass its own cases").all());
    folder.write("cases/sum/secret/tricky.in", "XYLOPHONE\r\n");
    assert_no_secret(&grade("--redact").says("CRLF").all());
}

#[test]
fn every_page_says_whether_it_holds_hidden_cases() {
    let folder = suite();
    let page = |command: &str| folder.grader(&format!("{command} --html -")).exits(0);
    page("grade class --sandbox off").says("this page holds hidden cases");
    page("grade class --sandbox off --case 1").says("holds no hidden cases");
    page("grade class --sandbox off --redact --json redacted.json")
        .says("Hidden cases are redacted");
    page("report redacted.json").says("Hidden cases are redacted");
}
