//! Reusing outcomes, and going on after a crash.

use std::process::Stdio;

use serde_json::Value;

use crate::support::{Folder, Ran, SUM_SH, each};

const GRADE: &str = "grade class --sandbox off --out out";

/// Its two programs note each start in the file `starts`.
fn class() -> Folder {
    let folder = Folder::with_sum();
    let note = format!("printf x >> {}\n", folder.path("starts").display());
    folder
        .case("sum/2", "1 1\n", "2\n")
        .write("class/ann.sh", note.clone() + SUM_SH)
        .write("class/bob.sh", note + "echo 5");
    folder
}

/// Grades, and checks how many cases really ran and that the JSON says so.
#[track_caller]
fn regrade(folder: &Folder, flags: &str, runs: usize) -> Ran {
    let ran = folder.write("starts", "").judged(&format!("{GRADE} {flags}")).exits(0);
    assert_eq!(folder.read("starts").len(), runs, "{}", ran.stderr);
    assert!(flags.contains("--student") || ran.stdout.matches("\"reused\": false").count() == runs);
    ran
}

#[test]
fn only_what_could_change_a_verdict_runs_again() {
    let folder = class();
    folder.write("grader.toml", "");
    regrade(&folder, "", 4);
    regrade(&folder, "", 0).says("No score changed").grades("bob", "WA");
    regrade(folder.case("sum/2", "4 1\n", "5\n"), "", 2).says("bob: 50 / 100 -> 100 / 100");
    regrade(folder.write("grader.toml", "problems.sum.points = 10"), "", 0)
        .says("ann: 100 / 100 -> 10 / 10");
    regrade(folder.write("class/bob.sh", folder.read("class/bob.sh") + "\n"), "", 2);
    regrade(&folder, "--rerun", 4);
    regrade(&folder, "--time 3s", 4);
    for config in
        ["languages.shell.time_factor = 2", "languages.shell.env.X = '1'", "sandbox.processes = 50"]
    {
        regrade(folder.write("grader.toml", config), "", 4);
    }
    folder.write("starts", "").grader("run class/ann.sh --sandbox off").exits(0);
    assert_eq!(folder.read("starts").len(), 2);
}

#[test]
#[cfg(not(portable_sandbox))]
fn an_error_is_never_reused() {
    let folder = Folder::with_sum();
    let mended = folder.path("mended");
    folder.write("class/ann.sh", format!("[ -e {} ] || kill -9 $PPID; echo 5", mended.display()));
    folder.judged(GRADE).exits(2).grades("ann", "ERROR");
    folder.write("mended", "").judged(GRADE).exits(0).grades("ann", "AC");
}

#[test]
fn one_student_is_regraded_and_the_others_are_kept() {
    let folder = class();
    regrade(&folder, "", 4);
    folder
        .write("class/bob.sh", folder.read("class/ann.sh") + "#")
        .write("class/ann.sh", "echo changed");
    let ran = regrade(&folder, "--student bob", 2).grades("ann", "AC").grades("bob", "AC");
    assert_eq!(
        [&ran.json()["partial"], &ran.json()["problems"][0]["passed_users"]],
        [&Value::from(false), &Value::from(2)]
    );
    assert!(folder.read("out/sources/ann/ann.sh").contains("read"));
    folder.grader(&format!("{GRADE} --student bo")).exits(2).says("`bob`");
    folder
        .case("sum/3", "", "")
        .grader(&format!("{GRADE} --student bob"))
        .exits(2)
        .says("regrade everybody");
}

#[test]
fn a_damaged_cache_costs_only_time() {
    let folder = class();
    folder.write("grader.toml", "");
    regrade(&folder, "", 4);
    folder.shell("sed -i 's/\"WA\"/\"AC\"/' .grader/outcomes/*").exits(0);
    regrade(&folder, "", 1).grades("bob", "WA");
}

fn busy_class() -> Folder {
    let folder = Folder::new();
    for number in 0..12 {
        folder.case(&format!("sum/{number}"), format!("{number} 1\n"), format!("{}\n", number + 1));
    }
    let code = |limit| {
        format!(
            "#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ int a; scanf(\"%d\", &a); usleep(9000); printf(\"%d\\n\", a + (a < {limit})); }}"
        )
    };
    let names: Vec<String> = (0..12).map(|id| format!("example_{id}_1_sum.c")).collect();
    folder.zip(
        "all.zip",
        &names.iter().zip(0..).map(|(name, id)| (name.as_str(), code(id))).collect::<Vec<_>>(),
    );
    folder
}

fn grades(folder: &Folder) -> (String, Vec<Vec<String>>) {
    let results: Value = serde_json::from_str(&folder.read("out/results.json")).unwrap();
    let verdicts =
        |student: &Value| each(student["problems"][0]["cases"].as_array().unwrap(), "verdict");
    (
        folder.read("out/grades.csv"),
        results["submissions"].as_array().unwrap().iter().map(verdicts).collect(),
    )
}

#[test]
fn run_twice_at_once_it_ends_with_the_same_grades() {
    let start = |folder: &Folder| {
        folder
            .command("grade all.zip --sandbox off -j 2 --out out")
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    let (calm, crowded) = (busy_class(), busy_class());
    assert!(start(&calm).wait().unwrap().success());

    for mut grader in [start(&crowded), start(&crowded)] {
        assert!(grader.wait().unwrap().success());
    }

    assert_eq!(grades(&crowded), grades(&calm));
}

#[test]
#[ignore = "needs g++"]
fn a_header_that_many_include_is_precompiled_and_changes_no_verdict() {
    let folder = Folder::with_sum();
    let code = |before: &str, body: &str| {
        format!(
            "{before}#include <bits/stdc++.h>\n#include <bits/stdc++.h>\nint main() {{ {body} }}"
        )
    };
    for number in 0..4 {
        folder.write(
            format!("class/fine{number}/sum.cpp"),
            code(&format!("// {number}\n"), "std::cout << 5 << std::endl;"),
        );
    }
    folder
        .write("class/broken/sum.cpp", code("", "oops"))
        .write("class/macro/sum.cpp", code("#define NDEBUG\n", "assert(0); puts(\"5\");"));
    folder.write("class/own/sum.cpp", code("", "say();")).write(
        "class/own/bits/stdc++.h",
        "#pragma once\n#include <cstdio>\nvoid say() { puts(\"5\"); }",
    );
    // With -H, the compiler lists the headers that it reads, and marks a precompiled one with "!".
    let log = folder.path("log");
    folder.write("grader.toml", format!("languages.cpp.compile = ['sh', '-c', 'g++ -H -I. \"$@\" 2>> {}', 'sh', '-o', '{{exe}}', '{{sources}}']", log.display()));
    folder
        .judged("grade class --sandbox off")
        .grades("fine3", "AC")
        .grades("broken", "CE")
        .grades("macro", "AC")
        .grades("own", "AC");
    assert!(folder.read("log").lines().filter(|line| line.starts_with("! ")).count() >= 4);
}

/// As a scheduler does: the program gets the signal, and the grader a moment later.
#[test]
fn a_failure_that_a_stop_of_the_whole_job_caused_is_never_reused() {
    let folder = Folder::with_sum();
    folder.case("sum/2", "1 4\n", "5\n").write("stopping", "");
    let (stopping, waiting) = (folder.path("stopping"), folder.path("waiting"));
    let program = format!(
        "read a b; [ -e '{}' ] || exec echo 5; [ $a = 2 ] && exit 143; touch '{}'; sleep 50\n",
        stopping.display(),
        waiting.display()
    );
    folder.write("class/ann/sum.sh", program);
    let mut grader = folder
        .command("grade class --sandbox off -j 1 --time 60")
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    crate::support::eventually("the second case runs", || waiting.exists());
    folder.shell(&format!("kill {}", grader.id())).exits(0);
    assert_eq!(grader.wait().unwrap().code(), Some(130));
    std::fs::remove_file(stopping).unwrap();
    folder.judged("grade class --sandbox off --time 60").gives("AC AC");
}

#[test]
fn a_compiler_that_is_killed_is_no_compile_error() {
    let folder = Folder::with_sum();
    folder.write(
        "grader.toml",
        "[languages.z]\nextensions = ['z']\ncompile = ['sh', '-c', 'kill $$']\nrun = 'true'\n",
    );
    folder
        .write("class/ann/sum.z", "x")
        .judged("grade class --sandbox off")
        .exits(2)
        .gives("ERROR")
        .says("was killed");
}
