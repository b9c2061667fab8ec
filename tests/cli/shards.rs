//! `--shard`, and merging with `report`.

use serde_json::Value;

use crate::support::{Folder, SUM_SH, each, without_measurements};

/// Twelve students with all kinds of results, on `sum` with three cases, and a roster.
pub fn class(pause: &str) -> Folder {
    let folder = Folder::with_sum();
    folder
        .case("sum/2", "0 0\n", "0\n")
        .case("sum/secret/3", "1 1\n", "2\n")
        .write("grader.toml", "");
    let programs =
        [("sum.sh", SUM_SH), ("sum.sh", "echo 5\n"), ("sum.sh", "exit 3\n"), ("sum.c", "oops\n")];
    let mut roster = "id,Quiz\n".to_owned();
    for number in 1..=12 {
        let (name, program) = programs[number % 4];
        folder.write(format!("class/student{number}/{name}"), format!("{pause}\n{program}"));
        roster += &format!("student{number},\n");
    }
    folder.write("roster.csv", roster);
    folder
}

/// Runs every shard of a command, into 1.json and so on.
fn split(folder: &Folder, command: &str, count: usize) -> Vec<Value> {
    let shard = |index| {
        let json = folder.judged(&format!("{command} --shard {index}/{count}")).json();
        folder.write(format!("{index}.json"), json.to_string());
        json
    };
    (1..=count).map(shard).collect()
}

#[track_caller]
fn merges_into_the_whole(folder: &Folder, command: &str, count: usize) -> Value {
    split(folder, command, count);
    let names: Vec<String> = (1..=count).rev().map(|index| format!("{index}.json")).collect();
    let merged = folder.judged(&format!("report {}", names.join(" "))).never_says("warning").json();
    assert_eq!(
        without_measurements(merged.clone()),
        without_measurements(folder.judged(command).json())
    );
    merged
}

const GRADE: &str = "grade class --sandbox off";

#[test]
fn a_class_in_shards_gives_the_results_and_gradebook_of_one_machine() {
    let folder = class("");
    let merged = merges_into_the_whole(&folder, GRADE, 3);
    assert!(merged["machines"][0]["host"].is_string() && merged["machines"][0]["cpu"].is_string());
    let fill = "--gradebook roster.csv --column Quiz";
    folder.grader(&format!("report 1.json 2.json 3.json 2.json --out merged {fill}")).exits(0);
    folder.grader(&format!("{GRADE} --out local {fill}")).exits(0);
    assert!(folder.read("merged/gradebook.csv").contains("student1,33.33"));
    for name in ["gradebook.csv", "grades.csv", "feedback/student1.txt"] {
        assert_eq!(folder.read(&format!("merged/{name}")), folder.read(&format!("local/{name}")));
    }

    std::fs::remove_dir_all(folder.path("class/student4")).unwrap();
    split(&folder, GRADE, 2);
    folder
        .grader(&format!("report 1.json 2.json --out merged {fill}"))
        .exits(2)
        .says("would drop: student4");
}

#[test]
fn a_student_keeps_one_shard_for_ever_and_a_shard_may_be_empty() {
    let folder = class("");
    let shards = split(&folder, GRADE, 3);
    assert_eq!(
        each(shards[0]["submissions"].as_array().unwrap(), "id"),
        ["student4", "student6", "student9"]
    );
    assert!(shards.iter().all(|shard| shard["partial"] == true));
    let empty = folder
        .judged(&format!("{GRADE} --shard 1/9999"))
        .exits(0)
        .says("This is shard 1/9999")
        .json();
    assert_eq!(empty["submissions"].as_array().unwrap().len(), 0);
}

#[test]
fn cases_in_shards_earn_what_they_would_together() {
    let folder = Folder::new();
    for (name, number) in ["all/1", "all/2", "all/3", "all/4", "a", "b", "c"].into_iter().zip(1..) {
        folder.case(&format!("sum/{name}"), format!("{number} 0\n"), format!("{number}\n"));
    }
    folder
        .case("echo/1", "", "")
        .case("echo/2", "", "")
        .case("lost/1", "", "")
        .write("ann/echo.c", "oops\n");
    folder.write("grader.toml", "[problems.sum.groups.all]\nscoring = 'all'\n");
    folder.write("ann/sum.sh", "read a b; [ $a = 2 ] || echo $a\n");
    let merged = merges_into_the_whole(&folder, "run ann", 12);
    assert_eq!(merged["submissions"][0]["score"], 42.86);
    merges_into_the_whole(&folder, "run ann --fail-fast", 3);
    merges_into_the_whole(&folder, "run ann -p sum --fail-fast", 3);
    merges_into_the_whole(&folder, "run ann --case all", 2);
}

#[test]
fn a_program_is_in_doubt_only_if_it_is_hopeless_in_every_shard() {
    let folder = Folder::new();
    for number in 1..=6 {
        folder.case(&format!("sum/{number}"), format!("{number}\n"), "x\n");
    }
    folder.case("other/1", "", "").write("ann/other.sh", "").write("ann/real.sh", "echo x\n");
    for (program, verdict) in [("true\n", "UNCLEAR"), ("read a; [ $a != 6 ] || echo x\n", "WA")] {
        folder.write("ann/sum.sh", program);
        assert_eq!(
            merges_into_the_whole(&folder, "run ann", 3)["submissions"][0]["problems"][1]["verdict"],
            verdict
        );
    }
}

#[test]
fn a_missing_or_foreign_shard_is_refused_by_name() {
    let folder = class("");
    split(&folder, GRADE, 3);
    folder.grader("report 1.json 3.json 1.json --out out").exits(2).says("shard 2/3 is missing");
    folder.grader("report 2.json").exits(2).says("shards 1/3 and 3/3 are missing");
    assert!(!folder.path("out").exists());
    let refuses = |flags: &str, message: &str| {
        folder.grader(&format!("{GRADE} {flags} --json odd.json")).exits(0);
        folder
            .grader("report 1.json odd.json 3.json")
            .exits(2)
            .says(&format!("odd.json {message}"));
    };
    refuses("", "is not a shard");
    refuses("--shard 2/4", "is shard 2/4, not one of 3");
    refuses("--shard 2/3 --time 5s", "is from a different suite");
    folder.write("class/student4/sum.sh", "echo late\n");
    refuses("--shard 2/3", "is from a different class");
    folder.write("cases/sum/2.toml", "exit = 1\n");
    refuses("--shard 2/3", "is from a different suite");
    for typed in ["0/3", "4/3", "2", "1/0"] {
        folder.grader(&format!("{GRADE} --shard {typed}")).exits(2).says("K from 1 to N");
    }
}

#[test]
fn shards_from_two_checkouts_merge_and_other_machines_are_warned_of() {
    let (here, there) = (class(""), class(""));
    split(&here, GRADE, 2);
    let mut other = split(&there, GRADE, 2).remove(1);
    other["machines"][0] = serde_json::json!({"host": "node7", "cpu": "Abacus"});
    here.write("2.json", other.to_string());
    let ran = here
        .judged("report 1.json 2.json")
        .exits(0)
        .says("different CPUs")
        .says("Abacus (2)")
        .says("node7 (2)");
    assert_eq!(ran.json()["machines"].as_array().unwrap().len(), 2);
}

#[test]
fn a_slurm_job_with_too_little_memory_grades_nobody() {
    let folder = class("");
    let mut grade = folder.command(&format!("{GRADE} --shard 1/2 -j 2"));
    crate::support::Ran::of(grade.env("SLURM_MEM_PER_NODE", "1000")).exits(2).says("--mem=1536M");
}
