//! The suite, solvers and examples that come with the grader.

use std::fs;

use crate::support::{Folder, GRADER, REPOSITORY, Ran};

#[test]
fn the_starter_suite_passes_from_the_binary_alone() {
    let folder = Folder::new();
    folder.grader("init demo").exits(0).says("cd demo && grader run");
    let ran = Ran::of(folder.command("run --json -").current_dir(folder.path("demo/cases")));
    let ran = ran.exits(0).says("reference").says("14265   Gold Miner (Hacked)").says("100.0%");
    for problem in ran.json()["problems"].as_array().unwrap() {
        assert!(problem["total_cases"].as_u64() >= Some(25));
        assert_eq!(problem["passed_cases"], problem["total_cases"]);
    }
}

#[test]
fn the_starter_suite_has_what_generate_would_make() {
    let folder = Folder::new();
    folder.grader("init").exits(0);
    folder.grader("generate --check").exits(0);
    // Only its record lets `generate` replace a case.
    folder.write("grader.toml", folder.read("grader.toml").replace("minutes=20", "minutes=21"));
    folder.grader("generate -p minions --case secret/largest-grid").exits(0);
    assert!(folder.read("cases/minions/secret/largest-grid.in").starts_with("1\n50 50 21 "));
}

#[test]
fn init_overwrites_nothing() {
    let folder = Folder::new();
    folder.write("grader.toml", "# mine\n");
    folder.grader("init").exits(2).says("grader.toml");
    assert_eq!(folder.read("grader.toml"), "# mine\n");
    assert!(!folder.path("cases").exists());
}

#[test]
fn solve_prints_the_answer_or_names_the_bad_line() {
    let solve = |problem, input| -> Ran {
        assert_cmd::Command::new(GRADER)
            .args(["solve", problem])
            .write_stdin(input)
            .output()
            .unwrap()
            .into()
    };
    assert_eq!(
        solve("minions", "\u{feff}1\r\n 1 2 1 1\r\n\r\n11\r\n1 1 2").exits(0).stdout,
        "0X\n"
    );
    assert_eq!(solve("minions", "1\n1 2 1 1\n12\n1 1 2\n").exits(2).says("line 3").stdout, "");
    solve("minion", "").exits(2).says("did you mean `minions`?");
}

#[test]
fn solve_validates_strictly() {
    let folder = Folder::new();
    let validate = |input| folder.write("in", input).shell("grader solve minions --validate < in");
    assert_eq!(validate("1\n1 2 1 1\n11\n1 1 2\n").exits(0).all(), "");
    assert_eq!(
        validate("1\n1 2 1 1\n11 \n1 1 2\n").exits(1).stderr,
        "line 3: expected no space at the end of a line, found one\n"
    );
    validate("1\n1 2 1 1\n11\n2 1 2\n").exits(1).says("line 4: expected the minute T from 1 to 1");
}

#[test]
fn solve_generates_what_its_arguments_ask_for() {
    let folder = Folder::new();
    let generate = |arguments| folder.grader(&format!("solve gold-miner --generate {arguments}"));
    let input = generate("columns=7 rows=3 actions=5 1").exits(0).stdout;
    assert!(input.starts_with("7 3 5\n"), "{input}");
    assert_ne!(generate("columns=7 rows=3 actions=5 2").stdout, input);
    generate("width=7 1").exits(2).says("unknown key").says("columns=1..1000");
    generate("rows=3 x").exits(2).says("must be a seed");
    assert_ne!(generate("rows=300").exits(0).stdout, generate("rows=300").stdout);
    folder.grader("solve --help").exits(0).says("minutes=1..1000");
}

#[test]
fn the_shipped_inputs_are_valid() {
    for problem in ["gold-miner", "minions"] {
        let each_input = format!("for input in '{REPOSITORY}'/cases/{problem}/*/*.in");
        let validate = format!("grader solve {problem} --validate < \"$input\" || echo \"$input\"");
        assert_eq!(Folder::new().shell(&format!("{each_input}; do {validate}; done")).all(), "");
    }
}

#[test]
fn the_shipped_cases_are_small() {
    let files = walkdir::WalkDir::new(format!("{REPOSITORY}/cases")).into_iter().flatten();
    assert!(files.map(|file| fs::metadata(file.path()).unwrap().len()).sum::<u64>() < 2_000_000);
}

#[test]
#[ignore = "needs g++ and Python"]
fn each_example_gets_the_verdict_that_its_name_promises() {
    let folder = Folder::new();
    folder.grader("init").exits(0);
    // Without the slow search for feedback. The README's command grades this class with it.
    folder.write("grader.toml", folder.read("grader.toml").replace("= true", "= false"));
    let mut ran = folder.judged(&format!("grade '{REPOSITORY}/examples/class'")).exits(0);
    for (student, verdicts) in [
        ("correct-c", "AC AC"),
        ("correct-cpp", "AC AC"),
        ("correct-python", "AC AC"),
        ("trailing-space", "WA AC"),
        ("off-by-one", "AC WA"),
        ("endless-loop", "TLE AC"),
        ("crash", "RE AC"),
        ("compile-error", "AC CE"),
        ("one-problem-missing", "MISSING AC"),
    ] {
        ran = ran.grades(student, verdicts);
    }
    assert_eq!(
        ran.student("trailing-space")["problems"][0]["cases"][0]["mismatch"]["kind"],
        "trailing-space"
    );
}

#[test]
fn doctor_tells_what_works_and_how_to_get_the_rest() {
    let folder = Folder::new();
    folder.write(
        "grader.toml",
        "[languages.zork]\nextensions = ['z']\nrun = 'zork-vm {main}'\ninstall = 'the Zork kit'\n",
    );
    let ran = Ran::of(
        folder.command("doctor").env("PATH", folder.path("")).env("GRADER_LANDLOCK_ABI", "0"),
    );
    let ran = ran.exits(0).says("install the Zork kit");
    let state = |name: &str| {
        ran.stdout.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next())
    };
    assert_eq!(
        ["basic ", "off ", "shell ", "zork "].map(state),
        ["fails", "works", "works", "missing"].map(Some)
    );
}
