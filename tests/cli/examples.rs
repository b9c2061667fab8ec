//! `example` gives each failing program a small input, which never comes from a hidden case.

use serde_json::Value;

use crate::support::{Folder, Ran};

const GENERATOR: &str =
    "n=$(($1 % 7 + 3)); echo $n; for i in $(seq $n); do echo $(($1 * i * 37 % 50)); done";
const VALIDATOR: &str = "read n; [ \"$n\" -ge 1 ] && [ \"$(grep -c '^[0-9][0-9]*$')\" = \"$n\" ]";

/// Adds the numbers up, but does `slip` with each.
pub fn adder(slip: &str) -> String {
    format!("read n; s=0; for i in $(seq $n); do read x; {slip}\ns=$((s + x)); done; echo $s\n")
}

pub fn suite() -> Folder {
    let folder = Folder::new();
    let programs = "reference = 'right.sh'\ngenerator = 'make.sh'\nvalidator = 'valid.sh'";
    folder
        .write("grader.toml", format!("feedback.example = true\n[problems.total]\n{programs}"))
        .write("right.sh", adder(""))
        .write("make.sh", GENERATOR)
        .write("valid.sh", VALIDATOR)
        .case("total/sample/1", "2\n1\n2\n", "3\n");
    folder
}

fn problem(ran: &Ran, student: &str) -> Value {
    ran.student(student)["problems"][0].clone()
}

#[test]
fn a_student_who_fails_only_hidden_cases_gets_a_small_input_first() {
    let folder = suite();
    folder
        .case("total/secret/1", "3\n48\n49\n1\n", "98\n")
        .write("class/ann/total.sh", adder("[ $x -gt 40 ] && x=0"));
    folder.write("class/bob/total.sh", adder(""));
    let ran = folder.judged("grade class --sandbox off --out out").grades("ann", "WA");
    let example = &problem(&ran, "ann")["example"];
    let input = example["input"].as_str().unwrap();
    let number = input.strip_prefix("1\n").unwrap();
    assert!(example["expected"] == number && example["got"] == "0\n", "{example}");
    assert!(problem(&ran, "bob")["example"].is_null());
    let feedback = folder.shell("cat out/feedback/ann*").says("A small input that it fails").stdout;
    assert!(feedback.find("A small input") < feedback.find("hidden case 1"));
}

#[test]
fn a_hidden_input_is_never_the_example_although_the_generator_makes_it() {
    let folder = suite();
    folder
        .case("total/secret/1", "1\n918273645\n", "918273645\n")
        .write("class/ann.sh", adder("[ $x = 918273645 ] && x=0"));
    folder.write("grader.toml", folder.read("grader.toml").replace("'make.sh'", "'make.c'"));
    folder.write("make.c", "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **words) { printf(\"1\\n%d\\n\", atoi(words[1]) % 2 + 918273645); }");
    folder.case("total/secret/2", "2\n918273645\n1\n", "918273646\n");
    folder.grader("grade class --sandbox off --out out").exits(0);
    folder
        .grader("grade class --sandbox off --case secret/2 --redact --json -")
        .never_says("918273645");
    folder
        .shell("cat out/feedback/*")
        .says("No small failing input was found")
        .never_says("918273645");
}

#[test]
fn a_classmates_input_is_tried_first_and_a_regrade_runs_nothing() {
    let folder = suite();
    let log = folder.path("runs");
    folder.write("make.sh", format!("echo >> '{}'; {GENERATOR}", log.display()));
    folder.case("total/secret/1", "1\n45\n", "45\n");
    folder
        .write("class/ann.sh", adder("[ $x -gt 40 ] && x=0"))
        .write("class/bob.sh", adder("[ $x -gt 9 ] && x=1"));
    let first = folder.judged("grade class --sandbox off");
    assert_eq!(
        problem(&first, "ann")["example"]["input"],
        problem(&first, "bob")["example"]["input"]
    );
    let runs = folder.read("runs");
    let second = folder.judged("grade class --sandbox off");
    assert_eq!(problem(&first, "bob")["example"], problem(&second, "bob")["example"]);
    assert!(!runs.is_empty() && folder.read("runs") == runs);
    folder
        .grader("grade class --sandbox off")
        .says("2 students (ann and bob): Wrong answer on the input `1 / ");
}

#[test]
fn a_broken_generator_costs_no_mark_and_a_visible_case_stands_in() {
    let folder = suite();
    folder.write("make.sh", "exit 3").write("valid.sh", "exit 1").write("class/ann.sh", "echo 7");
    let ran = folder.judged("grade class --sandbox off").exits(0).grades("ann", "WA");
    assert!(ran.json()["notes"].to_string().contains("ended with exit status 3"));
    let example = &problem(&ran, "ann")["example"];
    assert!(example["case"] == "sample/1" && example["got"] == "7\n", "{example}");
}

#[test]
fn run_looks_for_an_example_only_when_asked_or_for_gradescope() {
    let folder = suite();
    folder.write("total.sh", "echo 7");
    folder.grader("run total.sh --sandbox off").exits(1).never_says("A small input");
    folder.grader("run total.sh --sandbox off --diagnose").exits(1).says("A small input");
    folder.grader("run total.sh --sandbox off --gradescope -").says("A small input");
}

#[test]
#[ignore = "needs Python"]
fn a_program_that_is_only_too_slow_is_told_how_its_time_grows() {
    let folder = Folder::new();
    let config = "[problems.pairs]\ntime = '1s'\nreference = 'right.py'\ngenerator = 'make.py'\nvalidator = 'valid.py'";
    folder
        .write("grader.toml", config)
        .write("right.py", "print(int(input()) ** 2)")
        .write("make.py", "import sys\nprint(50000 + int(sys.argv[1]) % 1000)")
        .write("valid.py", "assert int(input()) > 0")
        .case("pairs/secret/1", "90000\n", "8100000000\n")
        .write("pairs.py", "n = int(input())\nprint(sum(1 for a in range(n) for b in range(n)))");
    folder
        .grader("run pairs.py --diagnose")
        .says("When the largest number in the input doubles, it takes about");
}
