//! Finding, pairing and selecting cases.

use crate::support::{Folder, each};

#[test]
fn odd_names_are_found_junk_is_passed_over_and_order_is_natural() {
    let folder = Folder::new();
    for name in [
        "10.in",
        "10.ans",
        "1.IN",
        "1.Out",
        "2.in",
        "2.out",
        "é b.c.in",
        "é b.c.out",
        "secret/1.in",
        "secret/1.out",
    ] {
        folder.write(format!("tests/{name}"), "x\n");
    }
    for junk in [".DS_Store", "._1.in", "1.in~", "__MACOSX/1.in", "#1.in#", "notes.txt"] {
        folder.write(format!("tests/{junk}"), "junk");
    }
    folder.write("tests/a.out", b"\x7fELF\0\0");
    let cases = folder.judged("run -- cat").exits(0).cases();
    assert_eq!(each(&cases, "name"), ["1", "2", "10", "secret/1", "é b.c"]);
    assert_eq!(
        cases.iter().map(|case| case["hidden"] == true).collect::<Vec<_>>(),
        [false, false, false, true, false]
    );
}

#[test]
fn a_folder_of_cases_is_one_problem_named_after_it_or_its_parent() {
    let folder = Folder::new();
    folder.write("hello/data/sample/1.in", "").write("hello/data/sample/1.ans", "");
    let id = |cases: &str| {
        folder.judged(&format!("run --cases {cases} -- cat")).exits(0).json()["problems"][0]["id"]
            .clone()
    };
    assert_eq!(id("hello/data"), "hello");
    assert_eq!(id("hello/data/sample/"), "sample");
}

#[test]
fn expected_files_that_disagree_or_cannot_be_met_are_faults() {
    let folder = Folder::with_sum();
    folder.write("cases/sum/1.ans", "5\n").judged("run -- echo 5").gives("AC");
    folder.grader("run --output-limit 1B -- echo 5").exits(2).says("over the output limit");
    folder
        .write("cases/sum/1.ans", "6\n")
        .grader("run -- echo 5")
        .exits(2)
        .says("1.ans and cases/sum/1.out differ");
}

#[test]
fn a_dead_link_to_cases_is_an_error_not_fewer_cases() {
    let folder = Folder::with_sum();
    std::os::unix::fs::symlink("/no/such/drive", folder.path("cases/sum/secret")).unwrap();
    folder.grader("run -- echo 5").exits(2).says("secret");
}

#[test]
fn case_patterns_pick_by_name_last_part_group_or_glob() {
    let folder = Folder::new();
    for name in ["1", "a[1]", "sample/1", "sample/2", "secret/big-2"] {
        folder.case(&format!("p/{name}"), "", "");
    }
    for (pattern, names) in [
        ("1", "1"),
        ("a[1]", "a[1]"),
        ("sample", "sample/1 sample/2"),
        ("2", "sample/2"),
        ("big*", "secret/big-2"),
    ] {
        let ran = folder.judged(&format!("run --case '{pattern}' -- cat")).exits(0);
        assert_eq!(each(&ran.cases(), "name").join(" "), names);
        assert_eq!(ran.json()["partial"], true);
    }
}

#[test]
fn badly_saved_cases_warn_in_run_and_stop_grade() {
    let saved: [(&[u8], &str); 5] = [
        (b"5\r\n", "CRLF"),
        (b"5\r", "(CR)"),
        (b"\xEF\xBB\xBF5\n", "BOM"),
        (b"\xFF\xFE5\0\n\0", "UTF-16"),
        (b"5\0\n\0", "UTF-16"),
    ];
    for (expected, cause) in saved {
        let folder = Folder::new();
        folder
            .case("sum/1", "", expected)
            .case("sum/2", "", expected)
            .write("class/ann.sh", "echo 5");
        let ran = folder
            .judged("run -- echo 5")
            .exits(1)
            .gives("WA WA")
            .says(cause)
            .says("1.out and cases/sum/2.out")
            .says("dos2unix");
        assert_eq!(ran.stderr.matches("warning:").count(), 1);
        folder.grader("grade class --sandbox off").exits(2).says(cause).says("--no-check");
        folder.judged("grade class --sandbox off --no-check").exits(0).grades("ann", "WA");
    }
}

#[test]
fn a_command_gets_the_problem_and_keeps_the_folder_and_environment() {
    let folder = Folder::new();
    folder
        .case("a/1", "", "from a\nkept\n")
        .case("b/1", "", "from b\nkept\n")
        .write("a.txt", "from a\n")
        .write("b.txt", "from b\n");
    folder
        .shell("MARK=kept grader run -- sh -c 'cat {problem}.txt; echo $MARK'")
        .exits(0)
        .says("2 of 2 tests passed");
    folder.grader("run -- no-such-tool").exits(2).says("there is no command `no-such-tool`");
    folder.grader("run").exits(2).says("has no reference");
}
