//! `grader generate`.

use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;

use crate::support::{Folder, SUM_SH, eventually};

const TABLE: &str =
    "[problems.sum]\nreference = 'sum.sh'\ngenerator = 'gen.sh'\nvalidator = 'valid.sh'\n";

fn suite(entries: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("sum.sh", SUM_SH).write("gen.sh", "echo $1 $2\n");
    folder.write(
        "valid.sh",
        "read a b; [ $a -le 100 ] && exit 42; echo \"line 1: $a is over 100\" >&2; exit 1\n",
    );
    configure(&folder, entries);
    folder
}

fn configure(folder: &Folder, entries: &[&str]) {
    let entries = entries
        .iter()
        .map(|entry| format!("[[problems.sum.generate]]\n{}\n", entry.replace("; ", "\n")));
    folder.write("grader.toml", TABLE.to_owned() + &entries.collect::<String>());
}

#[test]
fn an_empty_folder_becomes_a_suite_that_passes() {
    let folder =
        suite(&["name = 'secret/a'; args = '1'; count = 2; seed = 7", "name = 'b'; args = [5]"]);
    folder.grader("run").exits(2).says("`grader generate` makes them");
    folder.grader("generate --check").exits(1).says("3 missing");
    assert!(!folder.path("cases").exists());
    folder.grader("generate").exits(0).says("3 written");
    assert_eq!(
        [folder.read("cases/sum/secret/a-2.in"), folder.read("cases/sum/secret/a-2.out")],
        ["1 8\n", "9\n"]
    );
    // Committed cases rest on this seed: the low 31 bits of the name's BLAKE3 hash, 10e5cf3d...
    assert_eq!(folder.read("cases/sum/b.in"), format!("5 {}\n", 0x3dcf_e510));
    folder.judged("run").exits(0).gives("AC AC AC");
    folder.grader("generate --check -j 1").exits(0).says("3 up to date");
}

#[test]
fn a_changed_entry_or_reference_makes_cases_stale() {
    let folder = suite(&["name = 'a'; args = '1'; count = 3; seed = 1"]);
    folder.grader("generate").exits(0);
    configure(&folder, &["name = 'a'; args = '2'; count = 2; seed = 1"]);
    folder.grader("generate --check").exits(1).says("2 stale, 1 obsolete");
    assert_eq!(folder.read("cases/sum/a-1.in"), "1 1\n");
    folder.grader("generate --case a-1").exits(0).says("1 generated case: 1 replaced");
    assert!(folder.path("cases/sum/a-3.in").exists());
    folder.grader("generate").exits(0).says("1 up to date, 1 replaced, 1 removed");
    folder.judged("run").exits(0).gives("AC AC");

    folder.write("sum.sh", "echo 0\n").grader("generate --check").exits(1).says("stale sum a-2");
    folder.grader("generate").exits(0);
    assert_eq!(folder.read("cases/sum/a-2.out"), "0\n");
}

#[test]
fn nobody_elses_case_is_replaced_or_removed() {
    let folder = suite(&["name = 'mine'; args = '1'", "name = 'a'; args = '1'; count = 2"]);
    folder.write("cases/sum/mine.IN", "2 2\n").write("cases/sum/mine.ans", "4\n");
    folder
        .grader("generate")
        .exits(2)
        .says("mine.IN differs, and was not generated")
        .says("2 written");
    assert!(!folder.path("cases/sum/mine.in").exists());

    folder.write("cases/sum/a-1.ans", "edited\n").write("cases/sum/a-2.in", "3 3\n");
    configure(&folder, &["name = 'a-1'; args = '2'"]);
    let input = folder.read("cases/sum/a-1.in");
    folder.grader("generate").exits(2).says("a-1.ans was edited after it was generated");
    assert_eq!(folder.read("cases/sum/a-1.in"), input);

    configure(&folder, &["name = 'other'; args = '2'"]);
    folder.grader("generate").exits(0).never_says("removed");
    assert_eq!(
        ["mine.IN", "a-1.ans", "a-2.in"].map(|name| folder.read(&format!("cases/sum/{name}"))),
        ["2 2\n", "edited\n", "3 3\n"]
    );
}

#[test]
fn a_file_that_only_agrees_with_a_generated_one_stays_its_authors() {
    let folder = suite(&["name = 'a'; args = '1'; count = 3; seed = 1"]);
    folder
        .case("sum/a-1", "1 1\n", "2\n")
        .grader("generate")
        .exits(0)
        .says("1 up to date, 2 written");
    folder.write("cases/sum/a-2.out", "3.0\n").write("cases/sum/a-3.toml", "time = 5\n");
    folder.grader("generate --tolerance 1e-6").exits(0).says("3 up to date");
    configure(&folder, &["name = 'b'; args = '1'"]);
    folder.grader("generate").exits(0).never_says("removed");
    folder.judged("run --tolerance 1e-6").gives("AC AC AC AC");

    let record = folder.read("cases/sum/.generated.toml");
    folder.write("cases/sum/.generated.toml", format!("<<<<<<< HEAD\n{record}"));
    folder.grader("generate").exits(2).says(".generated.toml:1").says("delete it");
}

#[test]
fn a_failure_at_any_step_writes_nothing_for_that_case() {
    let folder = suite(&["name = 'old'; args = '1'"]);
    folder.grader("generate").exits(0);
    configure(&folder, &["name = 'a'; args = '101'"]);
    folder
        .grader("generate")
        .exits(2)
        .says("the validator rejects")
        .says("line 1: 101 is over 100");
    configure(&folder, &["name = 'a'; args = '1'; seed = 4"]);
    folder
        .write("sum.sh", "echo 1; exit 3\n")
        .grader("generate")
        .exits(2)
        .says("the reference gets RE");
    folder.write("gen.sh", "echo 1 1; echo oops >&2; exit 9\n");
    folder.grader("generate").exits(2).says("exit status 9 when given `1 4`").says("oops");
    assert!(!folder.path("cases/sum/a.in").exists() && folder.path("cases/sum/old.in").exists());
}

#[test]
fn a_copy_of_the_suite_without_the_setters_programs_still_grades() {
    let folder = suite(&["name = 'a'; args = '1'"]);
    folder.grader("generate").exits(0);
    folder.shell("rm gen.sh valid.sh && grader run").exits(0);
    for command in ["generate", "check", "stress sum.sh"] {
        folder.grader(command).exits(2).says("grader.toml:3: gen.sh does not exist");
    }
}

#[test]
fn a_bad_entry_is_refused_at_its_line() {
    for (entries, message) in [
        (&["name = '../up'"][..], "grader.toml:6: `../up` cannot name a case"),
        (&["name = 'a'; count = '2'"], "expected a whole number"),
        (&["name = 'a.in'"], "drop the .in"),
        (&["name = 'a'; count = 0"], "grader.toml:7: `count` is a whole number from 1 to 10000"),
        (&["name = 'a'; count = 2", "name = 'A-2'"], "an earlier entry makes `A-2` too"),
        (&["name = 'a'; arg = '1'"], "did you mean `args`?"),
        (&[], "there is nothing to generate"),
    ] {
        suite(entries).grader("generate").exits(2).says(message);
    }
}

#[test]
fn a_package_gets_answers_in_its_own_form_from_an_accepted_solution() {
    let folder = Folder::new();
    folder
        .write("cases/sum/problem.yaml", "")
        .write("cases/sum/.timelimit", "2")
        .write("gen.sh", "echo 1 $1\n");
    folder.write("cases/sum/data/sample/1.in", "1 1\n").write("cases/sum/data/sample/1.ans", "2\n");
    folder.write("cases/sum/submissions/accepted/sum.sh", SUM_SH);
    let config = |name| {
        format!(
            "[problems.sum]\ngenerator = 'gen.sh'\ngenerate = [{{ name = '{name}', seed = 5 }}]\n"
        )
    };
    folder
        .write("grader.toml", config("big"))
        .grader("generate")
        .exits(2)
        .says("call it `secret/big`");
    folder
        .write("grader.toml", config("secret/big"))
        .grader("generate")
        .exits(0)
        .says("sum.sh stands in");
    assert_eq!(folder.read("cases/sum/data/secret/big.ans"), "6\n");
    folder.judged("run cases/sum/submissions/accepted/sum.sh").exits(0).gives("AC AC");
}

/// Kills `generate` between its second case and its third, where the generator never ends.
fn kill_after_two_cases(folder: &Folder, first: u32) {
    folder.write("gen.sh", format!("[ $2 = 3 ] && sleep 25; echo {first} $2\n"));
    let mut grader = folder.command("generate -j 1").spawn().unwrap();
    let holds = |name: &str, content: String| {
        std::fs::read_to_string(folder.path("cases/sum").join(name)).is_ok_and(|is| is == content)
    };
    eventually("the second case was written", || holds("a-2.out", format!("{}\n", first + 2)));
    grader.kill().unwrap();
    assert_eq!(grader.wait().unwrap().signal(), Some(9));
    assert!(!holds("a-3.in", format!("{first} 3\n")), "the kill came too late");
}

#[test]
fn every_file_is_still_known_as_generated_after_a_kill() {
    let folder = suite(&["name = 'a'; args = '1'; count = 4; seed = 1"]);
    kill_after_two_cases(&folder, 10);
    assert!(!folder.path("cases/sum/.generated.toml").exists());
    kill_after_two_cases(&folder, 20);
    folder.write("gen.sh", "echo 30 $2\n");
    folder.grader("generate --check").exits(1).says("2 missing, 2 stale");
    folder.grader("generate").exits(0).says("2 written, 2 replaced");
    assert!(!folder.path("cases/sum/.generated.journal").exists());

    kill_after_two_cases(&folder, 40);
    folder.write("gen.sh", "echo 50 $2\n").write("cases/sum/a-1.out", "edited\n");
    folder.grader("generate").exits(2).says("a-1.out was edited").says("3 replaced, 1 left alone");
    assert_eq!(folder.read("cases/sum/a-1.out"), "edited\n");
}

#[test]
fn a_write_that_was_journalled_but_never_made_leaves_the_old_file_known() {
    let folder = suite(&["name = 'a'; args = '1'"]);
    folder.grader("generate").exits(0);
    folder.write("cases/sum/.generated.journal", format!("\n{} a.in\n01", "0".repeat(32)));
    folder.write("gen.sh", "echo 2 2\n").grader("generate").exits(0).says("1 replaced");
}

#[test]
fn what_bless_writes_is_no_hand_edit() {
    let folder = suite(&["name = 'a'; args = '1'; count = 3; seed = 1"]);
    folder.grader("generate").exits(0);
    std::fs::remove_file(folder.path("cases/sum/a-2.out")).unwrap();
    folder.write("cases/sum/a-3.in", "7 7\n").write("sum.sh", "cat\n");
    folder.grader("bless --overwrite").exits(0).says("1 written, 2 replaced");
    assert!(!folder.path("cases/sum/.generated.journal").exists());

    folder.write("gen.sh", "echo 2 $2\n");
    folder.grader("generate").exits(2).says("a-3.in was edited").says("2 replaced, 1 left alone");
    assert_eq!(folder.read("cases/sum/a-1.out"), "2 1\n");
    assert_eq!(folder.read("cases/sum/a-3.in"), "7 7\n");
}

#[test]
fn blessing_through_a_link_keeps_the_file_generated_and_adopts_no_other() {
    let folder = suite(&["name = 'a'; args = '1'; seed = 1"]);
    folder.grader("generate").exits(0);
    folder.write("cases/sum/mine.in", "1 1\n").write("cases/sum/other.in", "4 4\n");
    symlink("a.out", folder.path("cases/sum/mine.out")).unwrap();
    folder.write("sum.sh", "cat\n").grader("bless --overwrite --case mine --case other").exits(0);
    assert_eq!(folder.read("cases/sum/a.out"), "1 1\n");
    assert!(!folder.read("cases/sum/.generated.toml").contains("other"));
    folder.write("gen.sh", "echo 2 2\n").grader("generate").exits(0).says("1 replaced");
}

#[test]
fn what_check_fixes_is_no_hand_edit_unless_it_was_one_before() {
    let entry = "name = 'a'; args = '1'; count = 2; seed = 1";
    let folder = suite(&[entry]);
    folder.write("sum.sh", "echo 0\n").write("gen.sh", "printf '1 %s\\r\\n' $2\n");
    folder.grader("generate").exits(0);
    // `--fix` leaves generated files alone for as long as the problem has an entry.
    configure(&folder, &[]);
    folder.write("cases/sum/a-2.in", "7 7\r\n").grader("check --fix").says("2 files mended");

    configure(&folder, &[entry]);
    folder.grader("generate").exits(2).says("a-2.in was edited").says("1 replaced, 1 left alone");
}
