//! Grading a class: scores, pass rates and exit statuses.

use serde_json::json;

use crate::support::{Folder, SUM_SH};

fn class() -> Folder {
    let folder = Folder::with_sum();
    folder
        .case("sum/2", "1 1\n", "2\n")
        .case("sum/secret/3", "0 5\n", "5\n")
        .case("echo/1", "hi\n", "hi\n");
    folder.write("grader.toml", "[problems.echo]\npoints = 10\n");
    folder
        .write("class/ann/sum.sh", SUM_SH)
        .write("class/ann/echo.sh", "cat")
        .write("class/bob/sum.sh", "echo 5");
    folder.write("class/cy/sum.c", "broken").write("class/dee/.keep", "");
    folder
}

#[test]
fn scores_and_pass_rates_add_up() {
    let ran = class().judged("grade class --sandbox off").exits(0);
    let ran = ran
        .grades("ann", "AC AC")
        .grades("bob", "MISSING WA")
        .grades("cy", "MISSING CE")
        .grades("dee", "MISSING MISSING");
    let ran = ran
        .says("Pass rate (passed users / total users)")
        .says("1 / 3   33.3%")
        .says("66.67 / 110");
    assert_eq!(
        ["ann", "bob", "cy", "dee"].map(|id| ran.student(id)["score"].clone()),
        [110.0, 66.67, 0.0, 0.0]
    );
    let json = ran.json();
    let sum = ["passed_users", "total_users", "passed_cases", "total_cases"]
        .map(|field| &json["problems"][1][field]);
    assert_eq!((&json["format"], sum), (&json!(1), [&json!(1), &json!(3), &json!(5), &json!(9)]));
    let case = &ran.student("bob")["problems"][1]["cases"][1];
    for field in [
        "name",
        "verdict",
        "cpu_ms",
        "wall_ms",
        "memory_kib",
        "score",
        "hidden",
        "reused",
        "mismatch",
    ] {
        assert!(!case[field].is_null(), "{field}");
    }
}

#[test]
fn an_error_leaves_the_score_open_and_exits_2_after_the_reports() {
    let folder = class();
    folder.write("class/eve/sum", "#!/bin/zork\n");
    folder
        .grader("grade class --sandbox off --csv grades.csv")
        .exits(2)
        .says("until a person has looked")
        .says("eve (sum)");
    assert!(
        folder.read("grades.csv").contains("\neve,,false,,110,"),
        "{}",
        folder.read("grades.csv")
    );
}

#[test]
fn a_reference_that_fails_stops_the_grading() {
    let folder = class();
    folder
        .write("grader.toml", "[problems.sum]\nreference = 'ref.sh'")
        .write("ref.sh", SUM_SH)
        .case("sum/4", "1 1\n", "3\n");
    folder
        .grader("grade class --sandbox off --json r.json")
        .exits(2)
        .says("WA sum 4")
        .says("--no-check");
    assert!(!folder.path("r.json").exists());
    folder.grader("grade class --sandbox off --no-check").exits(0);
}

#[test]
fn two_students_with_one_name_stay_two() {
    let folder = Folder::with_sum();
    folder
        .write("class/ann.sh", "echo 5")
        .write("class/ann.bash", "echo 6")
        .write("class/README.md", "");
    folder
        .judged("grade class --sandbox off")
        .grades("ann.sh", "AC")
        .grades("ann.bash", "WA")
        .says("README.md");
}

#[test]
fn a_class_with_nobody_in_it_is_an_error() {
    let folder = Folder::with_sum();
    folder.write("class/.DS_Store", "").grader("grade class").exits(2).says("no submissions");
    folder.grader("grade nowhere").exits(2).says("nowhere");
}
