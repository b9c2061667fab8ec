//! `grader check`: faults in the suite itself, and the strength of its cases.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Folder, SUM_C, SUM_SH};

const DIFFERENCE_SH: &str = "read a b; echo $((a - b))\n";
const VALIDATOR_SH: &str =
    "read a b; [ \"$a\" -ge 0 ] || { echo \"line 1: $a is negative\" >&2; exit 43; }; exit 42\n";
/// Process ids repeat in the sandbox, so they would not do.
const NOISE: &str = "od -An -N16 -tx1 /dev/urandom";

/// The problem `sum`, with these keys in its table and the cases 2 + 3 and 4 + 0.
fn suite(keys: &str) -> Folder {
    let folder = Folder::with_sum();
    folder.case("sum/2", "4 0\n", "4\n").write("sum.sh", SUM_SH);
    folder.write("grader.toml", format!("[problems.sum]\n{keys}\n"));
    folder
}

fn with_reference(source: &str) -> Folder {
    let folder = suite("reference = 'sum.sh'");
    folder.write("sum.sh", source);
    folder
}

fn with_solutions(solutions: &[(&str, &str)]) -> Folder {
    let folder = suite("solutions = 'known'");
    for (name, source) in solutions {
        folder.write(format!("known/{name}"), source);
    }
    folder
}

fn package(problem_yaml: &str) -> Folder {
    let folder = Folder::new();
    folder.write("problem.yaml", problem_yaml).write("submissions/accepted/sum.sh", SUM_SH);
    folder.write("data/sample/1.in", "2 3\n").write("data/sample/1.ans", "5\n");
    folder.write("data/secret/2.in", "4 0\n").write("data/secret/2.ans", "4\n");
    folder
}

#[test]
fn says_what_it_could_not_check() {
    Folder::with_sum()
        .grader("check")
        .exits(0)
        .says("not checked: whether the inputs are valid")
        .says("not checked: whether the expected outputs are right")
        .says("not checked: whether the cases catch wrong solutions")
        .says("1 problem, 1 case: no faults found, 3 things not checked.");
}

#[test]
fn finds_every_fault_in_one_pass() {
    let folder = suite("reference = 'sum.sh'\nvalidator = 'valid.sh'\nsolutions = 'known'");
    folder.write("valid.sh", VALIDATOR_SH).write("known/wrong_answer/right.sh", SUM_SH);
    folder.write("cases/sum/lone.in", "-7 1\n").write("cases/sum/stray.out", "1\n");
    folder.case("sum/again", "2 3\n", "5\n").case("sum/negative", "-1 1\n", "0\n");
    folder.case("sum/files", "9 1\n", "10\n").write("cases/sum/files.expected/.gitkeep", "");
    folder
        .case("other/1", "1\r\n", "1\n")
        .case("other/2", "2\n", "2\n")
        .case("other/3", "2\n", "3\n");
    folder
        .grader("check")
        .exits(1)
        .says("fault: cases/sum/lone.in has no expected output")
        .says("fault: cases/sum/stray.out has no input")
        .says("fault: cases/sum/again.in repeats cases/sum/1.in")
        .says("fault: cases/sum/lone.in is not a valid input")
        .says("line 1: -1 is negative")
        .says("fault: cases/sum/files.expected is empty")
        .says("fault: known/wrong_answer/right.sh passes every case")
        .says("fault: cases/other/1.in has Windows line endings")
        .says("fault: cases/other/3.in has the same input as cases/other/2.in")
        .says("9 faults");
}

#[test]
fn a_repeat_is_a_fault_only_within_a_group_and_with_the_same_settings() {
    let folder = Folder::new();
    folder.case("p/sample/1", "1\n", "1\n").case("p/secret/2", "1\n", "2\n");
    folder.write("cases/p/secret/2.toml", "args = ['--double']");
    folder.case("p/secret/3", "1\n", "3\n").write("cases/p/secret/3.files/factor", "3");
    folder.case("p/secret/1", "1\n", "1\n");
    folder.grader("check").exits(0).says("warning: cases/p/secret/1.in repeats").says("1 warning");
}

#[test]
fn a_checker_allows_other_answers_and_a_reference_that_varies() {
    let folder =
        suite("reference = 'sum.sh'\nchecker = { program = 'any.sh', protocol = 'simple' }");
    folder.write("any.sh", "exit 0\n").write("sum.sh", NOISE).case("sum/more/1", "2 3\n", "five\n");
    folder.grader("check").exits(0).says("warning: the reference sum.sh varies between runs");
}

#[test]
fn explains_and_folds_outputs_that_the_reference_does_not_reproduce() {
    let folder = with_reference(SUM_SH);
    for number in 3..8 {
        folder.case(&format!("sum/{number}"), format!("{number} 1\n"), "0\n");
    }
    folder
        .grader("check")
        .exits(1)
        .says("the reference sum.sh does not reproduce cases/sum/3.out")
        .says("expected 1 | 0")
        .says("3 more: 5, 6 and 7")
        .says("5 faults");
    folder.grader("check -v").exits(1).says("does not reproduce cases/sum/7.out");
}

#[test]
fn finds_a_reference_that_varies_or_crashes() {
    with_reference(NOISE).grader("check").exits(1).says("fault: the reference sum.sh varies");
    with_reference("exit 3").grader("check").exits(1).says("gets RE on cases/sum/1.in");
}

#[test]
fn finds_a_reference_that_uses_over_half_of_a_limit() {
    let folder = suite("reference = 'heavy.c'\ntime = '1s'\nmemory = '64MiB'\noutput_limit = '3B'");
    folder.write(
        "heavy.c",
        "#include <stdio.h>\n#include <time.h>\nvolatile char big[40 << 20];\n\
         int main(void) { for (int i = 0; i < 40 << 20; i += 512) big[i] = 1;\n\
         while (clock() < CLOCKS_PER_SEC * 0.55) {} puts(\"5\"); }\n",
    );
    folder
        .grader("check --case 1")
        .exits(1)
        .says("raise `time`")
        .says("raise `memory`")
        .says("raise `output_limit`");
}

#[test]
fn a_missing_compiler_is_an_error_and_stops_the_mending() {
    let folder = suite("reference = 'sum.c'\n[languages.c]\ncompile = 'no-such-cc {sources}'");
    folder.write("sum.c", SUM_C).write("cases/sum/1.out", "5\r\n");
    folder.grader("check --fix").exits(2).says("no-such-cc").says("--fix changed nothing");
    assert_eq!(folder.read("cases/sum/1.out"), "5\r\n");
}

#[test]
fn mends_how_files_are_saved_and_then_checks() {
    let folder = with_reference(SUM_SH);
    folder.case("sum/crlf", "1 1\r\n", "2\r\n").case("sum/bom", "\u{feff}1 2\n", "3");
    folder.case("sum/wide", "1 3", b"\xFF\xFE4\0\r\0\n\0");
    folder
        .grader("check")
        .exits(1)
        .says("cases/sum/crlf.out has Windows line endings")
        .says("cases/sum/bom.in has a byte order mark")
        .says("cases/sum/wide.in has no newline at the end")
        .says("cases/sum/wide.out has UTF-16");
    assert_eq!(folder.read("cases/sum/crlf.in"), "1 1\r\n");

    folder
        .grader("check --fix")
        .exits(0)
        .says("mended: cases/sum/bom.out had no newline at the end")
        .says("no faults found, 6 files mended");
    for (name, input, output) in
        [("crlf", "1 1\n", "2\n"), ("bom", "1 2\n", "3\n"), ("wide", "1 3\n", "4\n")]
    {
        assert_eq!(folder.read(&format!("cases/sum/{name}.in")), input);
        assert_eq!(folder.read(&format!("cases/sum/{name}.out")), output);
    }
}

#[test]
fn cr_line_ends_are_treated_as_crlf_is() {
    let folder = with_reference("read a b; echo $a; echo $b\n");
    folder.case("sum/1", "2 3\n", "2\r3\r").case("sum/2", "4 0\r", "4\n0\n");
    folder
        .grader("run --case 1")
        .exits(1)
        .says("2 lines should end in CR")
        .says("old Mac line endings");
    folder.grader("run --case 1 --compare lines").exits(1).says("old Mac line endings");
    folder.grader("run --case 1 --compare tokens").exits(0).never_says("old Mac");
    folder.grader("check").exits(1).says("fault: cases/sum/1.out has old Mac line endings");
    folder.grader("check --fix").exits(0).says("2 files mended");
    assert_eq!(
        [folder.read("cases/sum/1.out"), folder.read("cases/sum/2.in")],
        ["2\n3\n", "4 0\n"]
    );

    // A progress bar may redraw its line for longer than one block of the scan.
    let bar = "1%\r".repeat(30_000) + "done\n";
    let folder = Folder::new();
    folder.case("bar/1", &bar, &bar).write("class/ann/bar.sh", "cat");
    folder.judged("grade class --sandbox off").exits(0).grades("ann", "AC");
    folder.grader("run -- cat").exits(0).never_says("old Mac");
}

#[test]
fn leaves_files_that_are_meant_as_they_are() {
    let folder = with_reference("cat\n");
    let contents: [&[u8]; 6] = [b"a\n", b"b\n", b"c\r\n", b"d", b"", b"\x89PNG\r\n\x1a\0"];
    for (index, content) in contents.iter().enumerate() {
        folder.case(&format!("sum/{}", index + 1), content, content);
    }
    folder.grader("check --fix").exits(0).says("--fix leaves it").never_says("mended");
    for (index, content) in contents.iter().enumerate() {
        for ending in ["in", "out"] {
            let path = folder.path(format!("cases/sum/{}.{ending}", index + 1));
            assert_eq!(fs::read(path).unwrap(), *content);
        }
    }
}

#[test]
fn with_no_reference_an_accepted_solution_shows_what_is_meant() {
    let folder = Folder::new();
    folder.write("grader.toml", "[problems.size]\nsolutions = 'known'");
    folder.write("known/accepted/size.sh", "echo $(wc -c)\n").case("size/1", "a\r\n", "3\n");
    folder.grader("check --fix").exits(0).says("--fix leaves it");
    assert_eq!(folder.read("cases/size/1.in"), "a\r\n");
}

#[test]
fn with_no_reference_a_missing_newline_is_odd_only_among_the_other_files() {
    let folder = Folder::new();
    folder.case("bare/1", "1", "1").case("bare/2", "2", "2");
    folder.case("mixed/1", "1\n", "1\n").case("mixed/2", "2\n", "2");
    folder.grader("check -p bare").exits(0);
    folder.grader("check -p mixed --case 2").exits(1).says("mixed/2.out has no newline");
}

#[test]
fn shows_which_cases_catch_which_solution() {
    let folder = with_solutions(&[
        ("accepted/sum.c", SUM_C),
        ("accepted/sum.scala", "object Sum"),
        ("accepted/sum.zz", "#!/usr/bin/env no-such-language\n"),
        ("wrong_answer/difference.sh", DIFFERENCE_SH),
        ("run_time_error/crash/main.sh", "exit 1"),
        ("rejected/silent.sh", "true"),
        ("brute_force/flood.sh", "head -c 5000 /dev/zero"),
        ("old/draft.sh", "true"),
    ]);
    folder
        .grader("check --output-limit 1KiB")
        .exits(0)
        .says("ok: the labels of 5 solutions hold")
        .says("1 AC, 1 WA")
        .says("only 1")
        .says("2 OLE")
        .says("not checked: accepted/sum.scala and accepted/sum.zz")
        .says("not checked: old/draft.sh")
        .says("Suggested time limit: 1 s");
    folder.grader("check --time 3s --output-limit 1KiB").says("The current limit of 3 s fits too");
    folder.grader("check -v --output-limit 1KiB").says("wrong_answer/difference.sh (WA)");
}

#[test]
fn the_advice_on_the_time_limit_says_how_many_cases_it_leaves_out() {
    let folder = with_solutions(&[("accepted/sum.sh", SUM_SH)]);
    folder.case("sum/3", "7 7\n", "14\n");
    folder.grader("check").exits(0).says("Suggested time limit").never_says("leaves out");
    folder.write("cases/sum/3.toml", "time = '9s'");
    folder.grader("check").exits(0).says("leaves out 1 case with a different time limit");
}

#[test]
fn a_solution_that_is_stopped_has_no_known_time() {
    with_solutions(&[
        ("accepted/sum.sh", SUM_SH),
        ("time_limit_exceeded/waits.sh", "exec sleep 20"),
    ])
    .grader("check --time 0.2s")
    .says("waits.sh, takes over")
    .says("a slow solution may then pass");
}

#[test]
fn finds_each_way_in_which_a_label_is_false() {
    with_solutions(&[
        ("accepted/difference.sh", DIFFERENCE_SH),
        ("accepted/broken.c", "int main( {"),
        ("wrong_answer/crash.sh", "exit 1"),
        ("wrong_answer/right.sh", SUM_SH),
        ("time_limit_exceeded/fast.sh", SUM_SH),
        ("partially_accepted/right.sh", SUM_SH),
        ("partially_accepted/silent.sh", "true"),
    ])
    .grader("check")
    .exits(1)
    .says("accepted/difference.sh gets WA on 1, but its label allows only AC")
    .says("accepted/broken.c does not compile")
    .says("wrong_answer/crash.sh gets RE on 1, but its label allows only AC or WA")
    .says("`grader stress known/wrong_answer/right.sh -p sum --save NAME`")
    .says("fast.sh passes every case, though it should be too slow")
    .says("partially_accepted/right.sh earns every point")
    .says("partially_accepted/silent.sh passes no case")
    .says("7 faults");
}

#[test]
fn times_the_solution_that_is_too_slow() {
    let spin = "#include <time.h>\nint main(void) { while (clock() < 3 * CLOCKS_PER_SEC) {} }\n";
    with_solutions(&[("accepted/sum.c", SUM_C), ("time_limit_exceeded/spin.c", spin)])
        .grader("check --time 200ms")
        .exits(0)
        .says("2 TLE")
        .says("too slow, time_limit_exceeded/spin.c, takes ");
}

#[test]
fn a_part_of_the_cases_can_break_a_label_but_not_prove_one() {
    let folder = with_solutions(&[("wrong_answer/difference.sh", DIFFERENCE_SH)]);
    folder.grader("check --case 2").exits(0).says("not checked: the label of wrong_answer/");
    folder.write("known/accepted/silent.sh", "true");
    folder.grader("check --case 2").exits(1).says("silent.sh gets WA on 2");
}

#[test]
fn a_package_brings_its_validators_solutions_and_rules() {
    let mixed = "read a b; [ $b = 0 ] && exit 1; echo 0\n";
    let folder = package("");
    folder.write("submissions/run_time_error/mixed.sh", mixed);
    folder.write("input_validators/valid.sh", VALIDATOR_SH);
    folder.grader("check").exits(0).says("every input is valid").says("derived as Kattis does");

    folder.write("problem.yaml", "problem_format_version: 2025-09\n");
    folder.write("data/secret/stray.ans", "1\n");
    folder
        .grader("check")
        .exits(1)
        .says("mixed.sh gets WA on sample/1")
        .says("stray.ans: it has no input");
}

#[test]
fn honours_submissions_yaml() {
    let folder = package("problem_format_version: 2025-09\n");
    folder.write("submissions/own/difference.sh", DIFFERENCE_SH);
    let with_rule = |rule: &str| {
        folder
            .write("submissions/submissions.yaml", format!("own/*.sh:\n  {rule}\n"))
            .grader("check")
    };
    with_rule("sample: { required: [WA], message: x }").exits(0).says("not checked: `message` in");
    with_rule("secret: { required: [WA] }").exits(1).says("gets WA on no case of `secret`");
    with_rule("permitted: [AC, TLE]").exits(1).says("allows only AC or TLE");
    with_rule("permitted: [OK]").exits(2).says("submissions.yaml: `own/*.sh`: `permitted` must be");
}

#[test]
fn checks_an_interactive_problem() {
    let folder = suite(
        "reference = 'sum.sh'\nsolutions = 'known'\ninteractor = { program = 'ask.sh', protocol = 'kattis' }",
    );
    folder.write(
        "ask.sh",
        "cat \"$1\"; read got; [ \"$got\" = \"$(cat \"$2\")\" ] && exit 42; exit 43\n",
    );
    folder.write("known/wrong_answer/difference.sh", DIFFERENCE_SH);
    folder.grader("check").exits(0).says("passes 2 cases twice").says("only 1");
}

#[test]
fn a_problem_that_cannot_be_read_stops_no_other() {
    let folder = suite("[problems.sum.groups.absent]\npoints = 1");
    folder.case("twice/1", "1\n", "1\n").case("twice/2", "1\n", "1\n");
    folder.grader("check").exits(2).says("has no group `absent`").says("twice/2.in repeats");
    folder.grader("check -p twice --case nothing").exits(2).says("no case matches");
}

/// Wants digits and spaces, and one newline at the end.
const STRICT_SH: &str =
    "read line || exit 1; case $line in *[!0-9\\ ]*) echo not digits; exit 1;; esac\n";

#[test]
fn a_bad_input_is_not_blamed_on_the_reference_or_the_expected_output() {
    let folder = with_reference("read a b; case $a in [0-9]) echo $((a + b));; *) echo 0;; esac\n");
    folder.write("cases/sum/1.in", "\u{feff}2 3\n");
    let check = || folder.grader("check").exits(1).never_says("bless");
    check().says("not checked: the reference sum.sh on cases/sum/1.in, until that input is valid");

    folder.write("grader.toml", "[problems.sum]\nreference = 'sum.sh'\nvalidator = 'valid.sh'");
    folder.write("valid.sh", STRICT_SH).write("cases/sum/1.in", "-2 7\n");
    check().says("1.in is not a valid input").says("1 fault");

    // Blessed as it is, the reference passes it only with the BOM.
    folder.case("sum/1", "\u{feff}2 3\n", "0\n");
    folder.grader("check --fix").exits(1).says("does not reproduce cases/sum/1.out");
    assert_eq!(folder.read("cases/sum/1.in"), "2 3\n");
}

#[test]
fn two_outputs_contradict_each_other_only_if_the_comparison_says_so() {
    for (keys, alike) in [("tolerance = 1e-6", "5.0000001\n"), ("compare = 'tokens'", " 5 \n")] {
        let folder = suite(keys);
        folder.case("sum/secret/1", "2 3\n", alike);
        folder.grader("check").exits(0).says("secret/1.in repeats");
        folder.write("cases/sum/secret/1.toml", "exit = 1");
        folder.grader("check").exits(1).says("expects something else");
        folder.write("cases/sum/secret/1.toml", "").write("cases/sum/secret/1.out", "5.1\n");
        folder.grader("check").exits(1).says("expects something else");
    }
}

#[test]
fn leaves_generated_files_to_their_generator() {
    let folder = suite(
        "reference = 'sum.sh'\ngenerator = 'make.sh'\n[[problems.sum.generate]]\nname = 'made'",
    );
    folder.write("sum.sh", "set -- $(tr -d '\\r'); echo $(($1 + $2))\n");
    folder.write("make.sh", "printf '7 1\\r\\n'").grader("generate").exits(0);
    symlink("made.in", folder.path("cases/sum/link.in")).unwrap();
    folder.write("cases/sum/link.out", "8\n");
    folder.grader("check --fix --case link").exits(1).says("mend the generator");
    folder.grader("check --fix").exits(1).says("mend the generator").never_says("mended");
    folder.write("make.sh", "echo 7 1").grader("generate").exits(0);
    assert_eq!(folder.read("cases/sum/made.in"), "7 1\n");

    folder.write("sum.sh", DIFFERENCE_SH);
    folder.grader("check --case made").exits(1).says("or the file with `grader generate`");
}

#[test]
fn the_validator_says_whether_an_input_may_lack_its_final_newline() {
    let folder = with_reference(SUM_SH);
    folder.case("sum/bare", "1 1", "2\n");
    folder.grader("check").exits(1).says("give the problem a `validator` that accepts it");
    folder.write("grader.toml", "[problems.sum]\nreference = 'sum.sh'\nvalidator = 'valid.sh'");
    for (validator, status, words, input) in [
        (VALIDATOR_SH, 0, "the validator accepts it so", "1 1"),
        ("exit 1", 1, "until the validator can say", "1 1"),
        (STRICT_SH, 0, "mended: cases/sum/bare.in", "1 1\n"),
    ] {
        folder.write("valid.sh", validator).grader("check --fix").exits(status).says(words);
        assert_eq!(folder.read("cases/sum/bare.in"), input);
    }
}

#[test]
fn warns_of_what_a_case_has_left_behind() {
    let folder = suite("generator = 'sum.sh'\n[[problems.sum.generate]]\nname = 'later'");
    for name in ["a.err", "deep/b.toml", "c.files/x.err", "d.expected/x"] {
        folder.write(format!("cases/sum/{name}"), "");
    }
    for name in ["grader.toml", ".own.toml", "later.toml", "1.toml", "2.files/x.err"] {
        folder.write(format!("cases/sum/{name}"), "");
    }
    folder.write("cases/sum/Cargo.toml", "[package]").case("sum/big.files/1", "8 8\n", "16\n");
    let mut ran = folder.grader("check -v").exits(0).says("4 warnings");
    for name in ["a.err", "deep/b.toml", "c.files", "d.expected"] {
        ran = ran.says(&format!("warning: cases/sum/{name} belongs to no case"));
    }
}

#[test]
fn doubts_a_validator_that_rejects_every_input_alike() {
    let folder = suite("validator = 'valid.sh'");
    folder.write("valid.sh", "echo no module named testlib >&2; exit 1");
    folder
        .grader("check")
        .exits(1)
        .says("the validator may be at fault: correct valid.sh")
        .says("no module named testlib")
        .says("1 fault");

    folder.write("valid.sh", STRICT_SH);
    folder.write("cases/sum/1.in", "2 3\r\n").write("cases/sum/2.in", "4 0\r\n");
    folder.grader("check").exits(1).says("2.in is not a valid input").never_says("at fault");
}

#[test]
fn every_command_takes_the_same_stand_in_and_check_tests_it() {
    let folder = suite(
        "solutions = 'known'\ncompare = 'tokens'\ngenerator = 'make.sh'\n[[problems.sum.generate]]\nname = 'made'",
    );
    folder.write("make.sh", "echo 7 1").write("known/accepted/a.py", "#!/usr/bin/python2\n");
    folder.write("known/accepted/b.sh", SUM_SH);
    folder.grader("generate").exits(0).says("known/accepted/b.sh stands in");
    folder
        .grader("check")
        .exits(0)
        .says("stand-in reference known/accepted/b.sh passes 3 cases twice");

    let blanks = "od -An -N32 -tx1 /dev/urandom | tr '0-7' ' ' | tr '89a-f' '\\t'";
    folder.write("known/accepted/b.sh", format!("{SUM_SH}{blanks}"));
    folder
        .grader("check")
        .exits(0)
        .says("warning: the stand-in reference known/accepted/b.sh varies");
}
