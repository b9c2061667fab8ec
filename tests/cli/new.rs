//! `grader new` adds a problem that works, and loses nothing of the suite.

use crate::support::{Folder, SUM_SH};

#[test]
#[ignore = "needs Python"]
fn every_template_passes_run_and_check_alone_and_beside_the_others() {
    let together = Folder::new();
    for template in ["unit-tests", "plain", "checker", "interactor", "driver", "regression"] {
        let (alone, new) = (Folder::new(), format!("new my-{template} --template {template}"));
        alone.grader(&new).exits(0);
        together.grader(&new).exits(0);
        alone.grader("run").exits(0);
        alone.grader("check").exits(0).says("no faults found").never_says("warning");
        alone.grader("export kit").exits(0);
    }
    together.grader("run").exits(0).says("16 of 16");
    together
        .grader("stress staff/my-plain/solutions/wrong_answer/drops_the_sign.py -p my-plain")
        .exits(1);
    together.grader("export kit").exits(0);
    together
        .shell("cd kit && grader run starter/my-driver -p my-driver")
        .exits(1)
        .says("WA my-driver");
}

#[test]
fn it_adds_to_a_config_as_that_was_saved() {
    let (folder, old) =
        (Folder::with_sum(), "\u{feff}# Mine\r\nproblems.sum.reference = 'sum.sh'\r\n");
    folder.write("grader.toml", old).write("sum.sh", SUM_SH);
    folder.shell("cd cases && grader new add --template driver").exits(0).says("grader run -p add");
    assert!(folder.read("grader.toml").starts_with(&format!("{old}\r\n[problems.add]\r\n")));
    folder.grader("run").exits(0).says("4 of 4");
}

#[test]
fn what_is_in_the_way_is_named_and_nothing_is_written() {
    let folder = Folder::with_sum();
    folder.write("staff/mine/notes", "").write("grader.toml", "problems = { sum = {} }");
    for (id, cause) in [
        ("Sum", "already"),
        ("mine", "staff/mine is in the way"),
        ("../up", "cannot be"),
        ("secret", "cannot be"),
        ("other", "not in braces"),
    ] {
        folder.grader(&format!("new {id}")).exits(2).says(cause);
    }
    assert_eq!(folder.shell("ls staff cases").stdout, "cases:\nsum\n\nstaff:\nmine\n");
    let flat = Folder::new();
    flat.case("1", "", "").grader("new other").exits(2).says("no place for another");
}

#[test]
fn a_suite_that_cannot_be_read_gets_no_second_folder_of_cases() {
    let folder = Folder::new();
    folder.write("tests/old/1.in", "").write("tests/old/1.out", "");
    folder.write("grader.toml", "[problems.typo]").grader("new fresh").exits(2).says("typo");
    assert!(!folder.path("cases").exists());
}
