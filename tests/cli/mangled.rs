//! Damaged, endless and oversized files, where the grader expects a user's own.

use std::fs::{self, File};
use std::os::unix::fs::{FileTypeExt, symlink};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::{Folder, Ran, SUM_SH};

const CONFIG: &str = r#"
cases = "cases"
defaults = { time = "2s", memory = "64MiB", output_limit = "1MiB", compare = "tokens", tolerance = 0.1 }
sandbox = { read = ["sum.sh"], processes = 64, scratch = "1MiB" }
build = { time = "9s", memory = "1GiB" }
languages.shell = { time_factor = 2, extra_memory = "1MiB", imports = "source (.+)", extensions = ["sh"] }
[problems.sum]
number = 7
title = "Sum"
points = 10
files = ["s*"]
reference = "sum.sh"
groups.secret = { points = 4, scoring = "all", hidden = true }
"#;

/// Every place in a document, as a JSON pointer.
fn places(value: &Value, here: &str) -> Vec<String> {
    let members: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => (0..).map(|index: u32| index.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    let below = |(key, value): (String, &Value)| {
        let place = format!("{here}/{key}");
        [places(value, &place), vec![place]].concat()
    };
    members.into_iter().flat_map(below).collect()
}

/// Tries copies of a document in which a few values are odd. Most keep their type, or hardly any
/// would get past the parser.
fn for_each_mangled(document: &Value, cases: u32, check: impl Fn(Value)) {
    let odd = json!([
        0,
        1,
        -1,
        0.0001,
        1e308,
        -1e308,
        4_294_967_295_u32,
        i64::MAX,
        "",
        "0s",
        "1B",
        "1e30s",
        "16EiB",
        "\u{1b}[2J\0",
        "林(*",
        "AC",
        "ERROR",
        "sum",
        true,
        false,
        [],
        [[]],
        [""],
        {}
    ]);
    let (odd, places) = (odd.as_array().unwrap(), places(document, ""));
    let edits = vec((select(places), any::<Index>(), proptest::bool::weighted(0.85)), 1..3);
    let seeded = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let outcome =
        TestRunner::new(proptest::test_runner::contextualize_config(seeded)).run(&edits, |edits| {
            let mut copy = document.clone();
            for (place, choice, keeps_type) in edits {
                let Some(value) = copy.pointer_mut(&place) else { continue };
                let kind = std::mem::discriminant(&*value);
                let fits = |other: &&Value| {
                    !keeps_type || value.is_null() || std::mem::discriminant(*other) == kind
                };
                *value = (*choice.get(&odd.iter().filter(fits).collect::<Vec<_>>())).clone();
            }
            check(copy);
            Ok(())
        });
    outcome.unwrap();
}

#[track_caller]
fn ends_in_order(ran: Ran) -> Ran {
    assert!(matches!(ran.status, Some(0..=2)), "{}", ran.all());
    ran.never_says("panicked").never_says("\u{1b}").never_says("\0")
}

fn class() -> Folder {
    let folder = Folder::with_sum();
    folder.case("sum/secret/1", "1 1\n", "2\n").write("sum.sh", SUM_SH);
    folder.write("class/ann.sh", "echo 5\n").write("class/bo.sh", "exit 3\n");
    folder
}

#[test]
fn a_mangled_config_is_obeyed_or_refused_by_name() {
    let folder = class();
    folder.write("grader.toml", CONFIG).judged("run --sandbox off").exits(0).gives("AC AC");
    for_each_mangled(&toml::from_str(CONFIG).unwrap(), 60, |config| {
        folder.write("grader.toml", toml::to_string(&config).unwrap());
        let ran = ends_in_order(folder.judged("run --sandbox off"));
        if ran.stdout.is_empty() {
            let names_a_file =
                ["grader.toml", "cases", "sum.sh"].iter().any(|name| ran.stderr.contains(name));
            assert!(names_a_file && ran.status == Some(2), "{}", ran.stderr);
        } else if ran.status == Some(0) {
            let submission = &ran.json()["submissions"][0];
            assert!(submission["score"].is_number(), "{submission}");
            assert_eq!(submission["score"], submission["max_score"]);
        }
    });
}

#[test]
fn mangled_results_are_drawn_in_every_format_or_refused_by_name() {
    let folder = class();
    let results = folder.judged("grade class --sandbox off").exits(0).json();
    folder.write("book.csv", "id,Quiz (10 pts)\nann,\nbo,\n");
    for_each_mangled(&results, 60, |results| {
        folder.write("saved.json", results.to_string());
        let _ = fs::remove_dir_all(folder.path("out"));
        let reports = "--junit out/r.xml --markdown out/r.md --out out --gradebook book.csv";
        let ran = ends_in_order(folder.grader(&format!("report -v saved.json {reports}")));
        if folder.path("out/results.json").exists() {
            let written = ends_in_order(
                folder.grader("report out/results.json --student ann --gradescope out/g.json"),
            );
            written.never_says("does not hold results");
            roxmltree::Document::parse(&folder.read("out/r.xml")).unwrap();
        } else {
            assert!(
                ["saved.json", "gradebook"].iter().any(|name| ran.stderr.contains(name)),
                "{}",
                ran.all()
            );
        }
    });
}

fn make_pipe(folder: &Folder, name: &str) {
    Ran::of(folder.command_of("mkfifo").arg(name)).exits(0);
}

#[test]
fn a_huge_or_endless_file_is_refused_unread() {
    for (name, command, limit) in [
        ("grader.toml", "run sum.sh --config grader.toml", "4 MiB"),
        ("book.csv", "grade class --sandbox off --out out --gradebook book.csv", "16 MiB"),
        ("saved.json", "report saved.json", "2 GiB"),
        ("p/problem.yaml", "run sum.sh --cases p", "16 MiB"),
        ("p/domjudge-problem.ini", "run sum.sh --cases p", "16 MiB"),
        ("p/problem.xml", "run sum.sh --cases p", "16 MiB"),
    ] {
        let folder = class();
        folder.write("p/data/secret/1.in", "2 3\n").write("p/data/secret/1.ans", "5\n");
        let refused = |cause| {
            folder.grader(command).exits(2).says(name).says(cause);
            fs::remove_file(folder.path(name)).unwrap();
        };
        // It is sparse, so it takes no room.
        File::create(folder.path(name)).unwrap().set_len(3 << 30).unwrap();
        refused(limit);
        symlink("/dev/zero", folder.path(name)).unwrap();
        refused("it is a device");
        make_pipe(&folder, name);
        refused("a pipe that nothing writes to");
    }
}

#[test]
fn a_pipe_with_a_writer_is_read_up_to_the_limit() {
    let folder = class();
    folder.shell("grader run sum.sh --json - | grader report /dev/stdin").exits(0);
    folder.shell("yes | grader run sum.sh --config /dev/stdin").exits(2).says("4 MiB");
}

#[test]
fn a_pipe_is_no_class_program_or_case_and_is_never_replaced() {
    let folder = class();
    make_pipe(&folder, "pipe.zip");
    folder.grader("grade pipe.zip --sandbox off").exits(2).says("pipe.zip").says("a pipe");
    make_pipe(&folder, "class/cy.sh");
    folder.grader("run class/cy.sh").exits(2).says("cy.sh");
    folder.judged("grade class --sandbox off").grades("cy", "UNCLEAR").grades("bo", "RE");

    folder.grader("grade class --sandbox off --out out");
    fs::remove_file(folder.path("out/grades.csv")).unwrap();
    symlink("../pipe.zip", folder.path("out/grades.csv")).unwrap();
    folder.grader("grade class --sandbox off --out out").exits(2).says("grades.csv");

    folder.write("cases/sum/2.in", "1 1\n");
    symlink("../../pipe.zip", folder.path("cases/sum/2.out")).unwrap();
    folder.grader("bless sum.sh").exits(2).says("2.out: it is not an ordinary file");
    assert!(folder.path("pipe.zip").metadata().unwrap().file_type().is_fifo());

    folder.write("p/problem.yaml", "").write("p/data/secret/1.ans", "5\n");
    make_pipe(&folder, "p/data/secret/1.in");
    folder.grader("run sum.sh --cases p").exits(2).says("1.in: it is not an ordinary file");
}

#[test]
fn a_program_past_the_limit_is_unclear_for_that_student_alone() {
    let folder = class();
    File::create(folder.path("class/cy.sh")).unwrap().set_len(3 << 30).unwrap();
    let ran = folder.judged("grade class --sandbox off").says("limit of 256 MiB");
    ran.grades("cy", "UNCLEAR").grades("bo", "RE");
}
