//! Suites for command-line tools: arguments, environment, exit status, standard error and files.

use crate::support::{Folder, REPOSITORY};

#[test]
fn the_graders_own_suite_passes() {
    let folder = Folder::new();
    // A copy, since the run keeps its cache beside the config.
    let ran =
        folder.shell(&format!("cp -R '{REPOSITORY}/tests/suite' . && cd suite && grader run"));
    ran.exits(0).says("command-line   6 / 6").says("scripts  ");
}

#[test]
fn a_case_gives_arguments_environment_status_and_stderr() {
    let folder = Folder::new();
    folder
        .write("tool.sh", "echo \"$1|$2|$MODE\"; echo careful >&2; exit 3")
        .write("cases/p/other.toml", "not a case");
    folder
        .write("cases/p/1.toml", "args = ['a b', '-c']\nenv.MODE = 'fast'\nexit = 3")
        .write("cases/p/1.out", "a b|-c|fast\n");
    for target in ["tool.sh", "-- sh tool.sh"] {
        folder.write("cases/p/1.err", "careful\n").judged(&format!("run {target}")).gives("AC");
        folder
            .write("cases/p/1.err", "careless\n")
            .judged(&format!("run {target}"))
            .gives("WA")
            .says("In standard error");
    }
    folder.judged("run -- true").gives("RE").says("exit status 0, not 3");
    folder
        .write("cases/p/1.toml", "\narg = []")
        .grader("run tool.sh")
        .exits(2)
        .says("1.toml:2")
        .says("`args`");
}

#[test]
fn a_cases_own_limits_beat_the_problems_but_not_a_flag() {
    let folder = Folder::with_sum();
    folder
        .write("grader.toml", "problems.sum.output_limit = '2B'")
        .write("cases/sum/1.toml", "output_limit = '9B'\ncompare = 'tokens'");
    folder.judged("run -- echo ' 5 '").gives("AC");
    folder.judged("run --output-limit 3B -- echo ' 5 '").gives("OLE");
}

fn with_files() -> Folder {
    let folder = Folder::new();
    folder
        .case("p/1", "", "")
        .write("cases/p/1.files/data/a.in", "b\na\n")
        .write("cases/p/1.expected/data/sorted.out", "a\nb\n");
    folder
        .write("tool.sh", "#!/bin/sh\nsort data/a.in > data/sorted.out; rm data/a.in")
        .shell("chmod +x tool.sh")
        .exits(0);
    folder
}

#[test]
fn files_are_copied_in_and_compared_afterwards() {
    let folder = with_files();
    for target in ["tool.sh", "-- ./tool.sh"] {
        folder.judged(&format!("run {target}")).gives("AC");
    }
    folder.judged("run -- true").gives("WA").says("did not write the file data/sorted.out");
    folder
        .judged("run -- cp data/a.in data/sorted.out")
        .gives("WA")
        .says("In the file data/sorted.out");
    let answer = folder.path("cases/p/1.expected/data/sorted.out");
    folder.judged(&format!("run -- ln -s {} data/sorted.out", answer.display())).gives("WA");
    assert_eq!(folder.read("cases/p/1.files/data/a.in"), "b\na\n");
}

#[test]
fn named_files_can_stand_in_for_the_standard_streams() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "[problems.sum]\ninput_file = 'sum.in'\noutput_file = 'sum.out'");
    folder
        .write("sum.sh", "read a b < sum.in; echo noise; echo $((a + b)) > sum.out")
        .judged("run sum.sh")
        .gives("AC");
    folder.judged("run -- echo 5").gives("WA").says("did not write the file sum.out");
    folder
        .write("grader.toml", "problems.sum.output_file = '../x'")
        .grader("run sum.sh")
        .exits(2)
        .says("grader.toml:1");
}

#[test]
fn bless_needs_overwrite_for_another_status_and_updates_stderr_and_files() {
    let folder = with_files();
    folder.write("cases/p/1.err", "old\n").write("cases/p/1.toml", "exit = 4");
    let bless = |flag, status| {
        folder.grader(&format!(
            "bless {flag} -- sh -c 'echo new >&2; echo z > data/sorted.out; exit {status}'"
        ))
    };
    let held =
        || ["cases/p/1.err", "cases/p/1.expected/data/sorted.out"].map(|file| folder.read(file));
    bless("", 0).exits(2).says("`--overwrite -p p --case 1`");
    bless("--check", 4).exits(1);
    assert_eq!(held(), ["old\n", "a\nb\n"]);
    bless("--overwrite", 4).exits(0);
    assert_eq!(held(), ["new\n", "z\n"]);
}
