//! `grader check` on packages, where it agrees with problemtools.

use crate::package_scores::{polygon, validator_scored};
use crate::packages::{MODERN, package};
use crate::support::{Folder, Ran};

const SAME_SH: &str = "[ \"$(cat)\" = \"$(cat $1)\" ] && exit 42; exit 43\n";

fn check(folder: &Folder) -> Ran {
    folder.grader("check --cases p")
}

/// The answer is the input: 1 in the sample, 2 in the group `a` and 3 in `b`, each worth 50.
fn subtasks(secret_flags: &str, solutions: &[(&str, &str)]) -> Folder {
    let cases = [("sample/1", "1", "1"), ("secret/a/1", "2", "2"), ("secret/b/1", "3", "3")];
    let folder = package("type: scoring", &cases);
    folder.write(
        "p/data/testdata.yaml",
        "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample",
    );
    folder.write(
        "p/data/secret/testdata.yaml",
        format!("accept_score: 50\ngrader_flags: first_error {secret_flags}"),
    );
    for group in ["a", "b"] {
        folder.write(format!("p/data/secret/{group}/testdata.yaml"), "grader_flags: min");
    }
    for (name, source) in solutions {
        folder.write(format!("p/submissions/{name}"), source);
    }
    folder
}

#[test]
fn a_solution_that_the_grader_flags_accept_gets_a_warning_and_does_not_stand_in() {
    for flag in ["accept_if_any_accepted", "always_accept"] {
        let folder =
            subtasks(flag, &[("accepted/half.sh", "sed s/3/0/"), ("accepted/whole.sh", "cat")]);
        check(&folder)
            .exits(0)
            .says("warning: p/submissions/accepted/half.sh gets WA on secret/b/1, and is accepted with 50 / 100")
            .says("stand-in reference p/submissions/accepted/whole.sh passes 3 cases");
        folder.grader("check --cases p --case secret/b").exits(0);
    }
    check(&subtasks("", &[("accepted/half.sh", "sed s/3/0/")])).exits(1).says("allows only AC");
    check(&subtasks("", &[("accepted/sample.sh", "sed s/1/0/")]))
        .exits(0)
        .says("gets WA on sample/1");
    check(&subtasks("accept_if_any_accepted", &[("accepted/none.sh", "echo 1")])).exits(1);
}

#[test]
fn generate_takes_the_accepted_solution_that_passes_every_case() {
    let solutions = [("accepted/half.sh", "sed s/3/0/"), ("accepted/whole.sh", "cat")];
    let folder = subtasks("accept_if_any_accepted", &solutions);
    let table = "[problems.p]\ngenerator = 'make.sh'\n[[problems.p.generate]]\nname = 'secret/b/2'";
    folder.write("grader.toml", format!("cases = 'p'\n{table}")).write("make.sh", "echo 33");
    folder.grader("generate").exits(0).says("whole.sh stands in");
    assert_eq!(folder.read("p/data/secret/b/2.ans"), "33\n");
}

#[test]
fn a_partial_solution_needs_a_score_and_a_wrong_one_must_be_rejected() {
    for (flag, name, source, status, words) in [
        ("accept_if_any_accepted", "partially_accepted/a.sh", "sed s/3/0/", 0, "labels of 1"),
        ("accept_if_any_accepted", "partially_accepted/a.sh", "echo 1", 1, "earns no points"),
        ("always_accept", "partially_accepted/a.sh", "echo 1", 1, "earns no points"),
        ("", "partially_accepted/a.sh", "sed s/3/0/", 1, "the whole is WA"),
        ("accept_if_any_accepted", "wrong_answer/a.sh", "echo 1", 0, "labels of 1"),
        ("accept_if_any_accepted", "wrong_answer/a.sh", "sed s/3/0/", 1, "the whole is AC"),
    ] {
        check(&subtasks(flag, &[(name, source)])).exits(status).says(words);
    }
}

#[test]
fn a_legacy_label_is_held_against_the_first_failure() {
    let folder = package("", &[("sample/1", "1", "1"), ("secret/1", "2", "2")]);
    let solution = "p/submissions/wrong_answer/mixed.sh";
    folder.write(solution, "read n; echo 0; [ $n = 1 ]");
    check(&folder)
        .exits(0)
        .says("warning: p/submissions/wrong_answer/mixed.sh gets RE on secret/1");
    check(folder.write("p/data/testdata.yaml", "on_reject: continue")).exits(1);
    check(folder.write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: first_error"))
        .exits(0);
    check(folder.write("p/submissions/submissions.yaml", "wrong_answer: {permitted: [AC, WA]}"))
        .exits(1);
    folder.write("p/submissions/submissions.yaml", "").write("p/data/testdata.yaml", "");
    check(folder.write("p/problem.yaml", MODERN)).exits(1).says("allows only AC or WA");
    check(folder.write("p/problem.yaml", "").write(solution, "read n; echo 0; [ $n = 2 ]"))
        .exits(1);
}

#[test]
fn a_score_outside_its_range_is_a_fault() {
    let with_range = |range: &str, solutions| {
        let yaml = format!("grader_flags: min\nrange: {range}");
        check(subtasks("always_accept", solutions).write("p/data/secret/b/testdata.yaml", yaml))
    };
    with_range("0 +inf", &[]).exits(0);
    with_range("0 40", &[("accepted/a.sh", "cat")])
        .exits(1)
        .says("scores 50, outside the `range` of 0 to 40")
        .says("1 fault");
    with_range("10 50", &[("partially_accepted/a.sh", "sed s/3/0/")])
        .exits(1)
        .says("a.sh scores 0");
    with_range("50", &[]).exits(1).says("must be two numbers");

    let folder = validator_scored("range: 0 100", &[("secret/a/1", "40"), ("secret/b/1", "60")]);
    check(folder.write("p/submissions/accepted/a.sh", "cat")).exits(0);
    check(folder.write("p/data/secret/b/testdata.yaml", "range: 0 50")).exits(1).says("scores 60");
}

#[test]
fn a_packages_validator_confirms_an_input_only_by_its_formats_status() {
    let validator = "read n; [ $n = 1 ] || [ $n = 01 ] && exit 42; echo too large";
    let folder = package("", &[("sample/1", "1", "1"), ("secret/1", "2", "2")]);
    check(folder.write("p/input_validators/v.sh", validator))
        .exits(1)
        .says("secret/1.in is not a valid input")
        .says("too large")
        .says("only 42 confirms");
    let listed =
        "<validators><validator><source path='files/v.sh'/></validator></validators></assets>";
    let folder = polygon("true", &[("</assets>", listed)]);
    check(folder.write("p/files/v.sh", validator)).exits(1).says("tests/01 is not a valid input");
}

#[test]
fn the_checker_must_accept_a_samples_answer() {
    let folder =
        package("validation: custom", &[("sample/1", "1", "1"), ("secret/1", "2", "hint")]);
    folder.write("p/output_validators/v.sh", SAME_SH);
    check(&folder).exits(0).says("warning: p/data/secret/1.ans is rejected");
    check(folder.write("p/data/sample/1.ans", "9\n"))
        .exits(1)
        .says("fault: p/data/sample/1.ans is rejected");
    check(folder.write("p/problem.yaml", "")).exits(1).says("output_validators: it is not used");

    let folder = package(MODERN, &[("sample/1", "1", "hint"), ("secret/1", "2", "2")]);
    folder.write("p/output_validator/v.sh", SAME_SH);
    check(folder.write("p/data/sample/1.out", "1\n")).exits(0);
    check(folder.write("p/data/sample/1.out", "9\n")).exits(1).says("sample/1.out is rejected");
}

#[test]
fn invalid_inputs_must_be_rejected() {
    let folder = package(MODERN, &[("secret/1", "1", "1")]);
    folder.write("p/data/invalid_input/big.in", "7\n");
    check(&folder).exits(0).says("not checked: the inputs in invalid_input");
    folder.write("p/input_validators/v.sh", "read n; [ $n -le ${1:-9} ] && exit 42; exit 43");
    check(&folder).exits(1).says("no validator rejects p/data/invalid_input/big.in");
    folder.write("p/data/invalid_input/big.yaml", "input_validator_args: ['5']");
    check(&folder).exits(0).says("the validators reject 1 invalid input");
    folder
        .write("p/data/invalid_input/big.yaml", "")
        .write("p/input_validators/more.viva", "<n(0 <= n, n <= 5)>;");
    check(&folder).exits(0).says("not checked: whether p/data/invalid_input/big.in");
}

#[test]
fn known_outputs_must_get_their_verdicts_from_either_validator() {
    for has_validator in [false, true] {
        let cases =
            [("secret/1", "1", "1"), ("valid_output/1", "2", "2"), ("invalid_output/1", "3", "3")];
        let folder = package(MODERN, &cases);
        if has_validator {
            folder.write("p/output_validator/v.sh", SAME_SH);
        }
        check(&folder).exits(1).says("needs both an .ans and an .out file");
        let with_outputs = |valid: &str, invalid: &str| {
            check(
                folder
                    .write("p/data/valid_output/1.out", valid)
                    .write("p/data/invalid_output/1.out", invalid),
            )
        };
        with_outputs("2", "4").exits(0);
        with_outputs("5", "3")
            .exits(1)
            .says("data/valid_output/1.out is rejected")
            .says("invalid_output/1.out should be invalid, but is accepted");
    }
}

#[test]
#[ignore = "needs pyctd, from `pip install checktestdata`"]
fn a_ctd_file_validates_inputs_in_a_package_and_as_a_key() {
    let folder = package(MODERN, &[("secret/1", "1", "1"), ("secret/2", "7", "7")]);
    folder.write("p/input_validators/v.ctd", "INT(0, 9) NEWLINE\n");
    check(&folder).exits(0).says("every input is valid");
    folder.write("p/input_validators/v.ctd", "INT(0, 5) NEWLINE\n");
    check(&folder).exits(1).says("secret/2.in is not a valid input").never_says("secret/1.in");
    folder.write("p/input_validators/v.ctd", "INT(0, NEWLINE\n");
    check(&folder).exits(2).says("v.ctd cannot be built");

    let folder = Folder::with_sum();
    folder.write("grader.toml", "problems.sum.validator = 'v.ctd'");
    folder.write("v.ctd", "INT(0, 9) SPACE INT(0, 9) NEWLINE\n");
    folder.grader("check").exits(0).says("every input is valid");
    folder.write("cases/sum/1.toml", "validator_args = '5'");
    folder.grader("check").exits(2).says("takes no `validator_args`");
}

#[test]
fn without_checktestdata_a_packages_ctd_file_is_named_with_the_way_to_get_it() {
    let folder = package(MODERN, &[("secret/1", "1", "1")]);
    folder.write("p/input_validators/v.ctd", "INT(0, 9) NEWLINE\n");
    let ran = Ran::of(folder.command("check --cases p").env("PATH", folder.path("empty")));
    ran.exits(0).says("v.ctd needs checktestdata").says("pip install");
}
