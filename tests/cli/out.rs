//! The folder that `--out` fills, feedback, and `grader report`.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, SUM_SH};

const GRADE: &str = "grade class --sandbox off --out out";

fn class() -> Folder {
    let folder = Folder::with_sum();
    folder
        .case("sum/secret/tricky-name", "918273645 1\n", "918273646\n")
        .write("class/ann/sum.sh", SUM_SH);
    folder
        .write("class/bob/sum.sh", "read a b; echo $a; echo $a >&2; [ $a = 2 ] || exit 47")
        .write("class/cy/sum.c", "oops");
    folder
}

#[test]
fn feedback_explains_visible_cases_and_shows_nothing_of_hidden_ones() {
    let folder = class();
    folder.grader(GRADE).exits(0);
    assert!(folder.read("out/feedback/cy.txt").contains("oops"));
    let bob = folder.read("out/feedback/bob.txt");
    assert!(
        ["Score: 0 / 100", "got 1 | 2", "hidden case 1: RE"]
            .iter()
            .all(|words| bob.contains(words)),
        "{bob}"
    );
    let for_student = folder
        .grader("report out --student bob --json - --junit bob.xml --html bob.html")
        .exits(0)
        .never_says("ann");
    folder.write("cases/sum/secret/tricky-name.in", "918273645 1\r\n");
    let redacted = folder.grader("run class/bob -v --redact --sandbox off").exits(1);
    for shown in
        [bob, for_student.all(), redacted.all(), folder.read("bob.xml"), folder.read("bob.html")]
    {
        assert!(
            !["tricky", "918273645", "918273646", "status 47", "\": 47,"]
                .iter()
                .any(|secret| shown.contains(secret)),
            "{shown}"
        );
    }
    assert!(
        ["tricky", "918273645", "status 47"]
            .iter()
            .all(|secret| folder.read("out/results.json").contains(secret))
    );
}

#[test]
fn the_sources_are_kept_and_rerun_commands_work_from_anywhere() {
    let folder = Folder::with_sum();
    folder
        .case("six/1", "", "6\n")
        .zip("a.zip", &[("ann_1_1_sum.sh", "echo 4"), ("ann_1_2_six.sh", "echo 7")]);
    folder.zip(
        "b.zip",
        &[
            ("ann_1_3_sum.sh", "echo 3"),
            ("bob_2_4_sum.sh", "echo 2"),
            ("bob_2_5_grader.toml", "broken ="),
        ],
    );
    let ran = folder.judged("grade a.zip b.zip --sandbox off --out out").exits(0);
    assert_eq!(folder.shell("ls out/sources/2").stdout, "sum.sh\n");
    for (id, problem, printed) in [("1", 0, 7), ("1", 1, 3), ("2", 1, 2)] {
        let student = ran.student(id);
        let rerun = student["problems"][problem]["cases"][0]["failure"]["rerun"].as_str().unwrap();
        for place in [".".to_owned(), format!("out/sources/{id}")] {
            folder
                .shell(&format!("cd {place} && {rerun}"))
                .exits(1)
                .says(&format!("got 1 | {printed}"));
        }
    }
}

#[test]
fn report_draws_every_format_again_from_the_results_alone() {
    let folder = class();
    folder.grader(&format!("{GRADE} --junit first.xml")).exits(0);
    folder.shell("rm -r cases class").exits(0);
    folder
        .grader("report out/results.json --junit second.xml --out again")
        .exits(0)
        .says("Pass rate");
    for file in ["results.json", "grades.csv", "report.html", "feedback/bob.txt"] {
        assert!(
            folder.read(&format!("out/{file}")) == folder.read(&format!("again/{file}")),
            "{file}"
        );
    }
    assert_eq!(folder.read("first.xml"), folder.read("second.xml"));
    folder.grader("report out --json out/results.json").exits(2).says("is the input");
    folder.grader("report out --student bo").exits(2).says("`bob`");
    folder.write("new.json", r#"{"format": 2}"#).grader("report new.json").exits(2).says("upgrade");
    folder.grader("report out/grades.csv").exits(2).says("does not hold results");
}

#[test]
fn a_gradebook_is_scaled_from_the_unrounded_score_and_never_from_partial_results() {
    let folder = Folder::new();
    folder
        .case("p/1", "", "")
        .case("p/2", "", "x")
        .case("p/3", "", "x")
        .write("grader.toml", "problems.p.points = 1");
    folder
        .write("class/ann.sh", "")
        .write("class/bob.sh", "")
        .write("book.csv", "id,Quiz (100 pts)\nann,\n");
    let fill = "--gradebook book.csv --column 'Quiz (100 pts)'";
    folder.grader(&format!("{GRADE} --case 1 {fill}")).exits(2).says("partial");
    folder.grader(&format!("{GRADE} --student ann {fill}")).exits(2).says("partial");
    assert!(!folder.path("out/gradebook.csv").exists());
    folder.grader(GRADE).exits(0);
    folder.grader(&format!("report out --out out {fill}")).exits(0);
    assert!(folder.read("out/gradebook.csv").contains("ann,33.33"));
    folder.case("p/2", "", "").grader(GRADE).says("gradebook.outdated.csv");
    assert!(!folder.path("out/gradebook.csv").exists());
}

#[test]
fn out_replaces_only_what_the_grader_wrote() {
    let folder = class();
    folder.write("out/grades.csv", "mine").grader(GRADE).exits(2).says("did not write");
    assert_eq!(folder.read("out/grades.csv"), "mine");
    fs::remove_file(folder.path("out/grades.csv")).unwrap();
    folder.write("out/notes.txt", "mine").grader(GRADE).exits(0);
    folder.grader(&format!("{GRADE} --case 1")).exits(2).says("complete results");
    folder.grader("grade out/sources --sandbox off --out out").exits(2).says("would write over");
    folder.shell("rm -r class/cy; mv class/ann/sum.sh class/ann/main.sh").exits(0);
    folder.grader(GRADE).exits(0).says("cy: had 0 / 100");
    assert_eq!(
        folder.shell("cd out; echo notes.txt feedback/* sources/*/*").stdout,
        "notes.txt feedback/ann.txt feedback/bob.txt sources/ann/main.sh sources/bob/sum.sh\n"
    );
}

#[test]
fn the_classs_failures_point_at_a_wrong_case_and_at_white_space() {
    let folder = Folder::with_sum();
    folder
        .case("sum/2", "1 1\n", "3\n")
        .write("class/ann.sh", SUM_SH)
        .write("class/bob.sh", format!("{SUM_SH}#"));
    folder.write("class/cy.sh", "read a b; echo \"$((2 * a + 1)) \"");
    let ran = folder
        .judged("grade class --sandbox off")
        .says("the expected output may be wrong")
        .says("white space alone: 1 student (cy)");
    let insights: &Value = &ran.json()["problems"][0]["insights"];
    assert_eq!(
        [&insights["cases"][0]["passed_users"], &insights["cases"][1]["passed_users"]],
        [2, 0]
    );
    assert_eq!(insights["shared_outputs"][0]["students"], serde_json::json!(["ann", "bob"]));
    for id in ["dee", "eve"] {
        folder.write(format!("class/{id}.sh"), "read a b; echo $((2 * a + 1))");
    }
    folder.grader("grade class --sandbox off").says("same wrong output").never_says("may be wrong");
}

#[test]
fn others_results_are_stale_after_any_change_to_the_suite_but_not_after_a_flag() {
    let folder = Folder::with_sum();
    folder
        .write("class/ann/sum.sh", "echo 5")
        .write("class/bob/sum.sh", "echo 5")
        .write("check.sh", "true");
    folder.write(
        "grader.toml",
        "[defaults]\nchecker = { program = 'check.sh', protocol = 'simple' }\n",
    );
    let is_partial = |flags: &str| {
        folder.judged(&format!("grade class --sandbox off --out out {flags}")).exits(0).json()["partial"]
            == true
    };
    for (name, content) in [
        ("check.sh", "false"),
        ("cases/sum/1.toml", "exit = 1"),
        ("cases/sum/1.err", "x"),
        ("cases/sum/1.files/a", ""),
        ("grader.toml", ""),
    ] {
        assert!(!is_partial("") && !is_partial("--student ann --time 9s"));
        folder.write(name, content);
        assert!(is_partial("--student ann"), "{name}");
    }
}

#[test]
fn stale_or_dropped_work_never_reaches_a_gradebook() {
    let folder = class();
    let fill = "--sandbox off --out out --gradebook book.csv --column Quiz";
    folder
        .write("book.csv", "id,Quiz\nann,\nbob,\n")
        .write("late/bob/sum.sh", SUM_SH)
        .grader(&format!("grade class {fill}"))
        .exits(0);
    folder.grader(&format!("grade late {fill}")).exits(2).says("would drop: ann (sum)");
    folder
        .case("sum/1", "1 1\n", "2\n")
        .grader(&format!("grade class late --student bob {fill}"))
        .exits(2)
        .says("before a case, a checker or a setting changed");
    assert!(!folder.path("out/gradebook.csv").exists());
    folder.grader(&format!("grade class late {fill}")).exits(0);
}

#[test]
fn a_problem_that_nobody_handed_in_and_a_forgotten_download_are_pointed_out() {
    let folder = Folder::with_sum();
    folder
        .case("other/1", "", "")
        .write("class/ann/sum.sh", "echo 4")
        .write("by-hand/ann/sum.sh", "echo 5");
    let grade = |arguments: &str| {
        folder.grader(&format!("grade {arguments} --sandbox off --out out -q")).exits(0)
    };
    grade("class").says("Nobody handed in other, yet it is 100 of the 200 points");
    grade("class by-hand -p sum").never_says("Nobody").never_says("also read");
    grade("class -p sum").says("100 / 100 -> 0 / 100").says("The last run also read by-hand");
    folder.write("book.csv", "id,Quiz 1,Quiz 2\nann,,\n");
    folder
        .grader("grade class --out out --gradebook book.csv --column Quiz")
        .exits(2)
        .says("`Quiz 1` and `Quiz 2`");
}
