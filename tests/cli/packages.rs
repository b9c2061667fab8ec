//! Kattis and Polygon packages, and the layouts that number their cases.

use std::os::unix::fs::symlink;

use crate::support::{Folder, Ran, SUM_SH, each};

pub const MODERN: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 2}\n";
/// Accepts the output that its first flag names. The input, if it is no `-`, is the score.
const VALIDATOR_SH: &str = "read out; read score < $1\n[ \"$out\" = \"$4\" ] || exit 43\n\
    [ \"$score\" = - ] || echo $score > $3/score.txt\nexit 42\n";

/// The package `p`. Each case is a name, an input and an answer.
pub fn package(yaml: &str, cases: &[(&str, &str, &str)]) -> Folder {
    let folder = Folder::new();
    folder.write("p/problem.yaml", yaml);
    for (name, input, answer) in cases {
        folder.write(format!("p/data/{name}.in"), format!("{input}\n"));
        folder.write(format!("p/data/{name}.ans"), format!("{answer}\n"));
    }
    folder
}

pub fn cat(folder: &Folder) -> Ran {
    folder.judged("run --cases p -- cat")
}

pub fn score(ran: &Ran) -> (f64, f64) {
    let submission = &ran.json()["submissions"][0];
    (submission["score"].as_f64().unwrap(), submission["max_score"].as_f64().unwrap())
}

#[test]
fn a_bare_package_compares_tokens_in_any_case_and_in_its_own_order() {
    let folder = package("", &[("secret/2", "a", "b"), ("secret/10", "Yes  1", "YES 1")]);
    folder.write("p/data/sample/1.out", "not the answer");
    for ending in ["in", "ans"] {
        let link = folder.path(format!("p/data/sample/1.{ending}"));
        symlink(format!("../secret/10.{ending}"), link).unwrap();
    }
    folder.write("p/problem_statement/problem.tex", "\\problemname{Say Yes}\n");
    let ran = cat(&folder).gives("AC AC WA").says("--time").says("Say Yes");
    assert_eq!(each(&ran.cases(), "name"), ["sample/1", "secret/10", "secret/2"]);
    folder.grader("run --cases p --time 1s -- cat").never_says("no time limit");
    folder.shell("cd p && grader run --json - -- cat").gives("AC AC WA");
    folder.judged("run --cases p/data --case 'secret/*' -- cat").gives("WA WA");
}

#[test]
fn validator_flags_are_inherited_and_outranked() {
    let cases =
        [("secret/a/1", "1.05", "1"), ("secret/b/c/1", "a", "A"), ("secret/d/1", " 1", "1")];
    let folder = package("name: Pi\r\nvalidator_flags: float_tolerance 0.1\r\n", &cases);
    cat(&folder).gives("AC AC AC").says("Pi");
    folder.write("p/data/secret/b/testdata.yaml", "output_validator_flags: case_sensitive");
    folder.write("p/data/secret/d/testdata.yaml", "output_validator_flags: space_change_sensitive");
    cat(&folder).gives("AC WA WA");
    folder.write("grader.toml", "cases = 'p'\n[problems.p]\ntolerance = 0.01\n");
    folder.judged("run --case secret/a -- cat").gives("WA");
    folder.judged("run --case secret/a --tolerance 0.5 -- cat").gives("AC");
    folder.write("grader.toml", "cases = 'p'\n[defaults]\ntolerance = 0.5\n");
    folder.write("p/problem.yaml", "").judged("run --case secret/a -- cat").gives("WA");
}

#[test]
fn a_case_may_have_flags_and_arguments_of_its_own() {
    let folder =
        package(MODERN, &[("secret/1", "", "A"), ("secret/2", "", "A"), ("secret/3", "", "b")]);
    folder.write("p/data/secret/test_group.yaml", "args: [a]");
    folder.write("p/data/secret/2.yaml", "output_validator_args: [case_sensitive]");
    folder.write("p/data/secret/3.yaml", "args: [b]").write("p/data/invalid_input/1.in", "");
    folder.judged("run --cases p -- echo").gives("AC WA AC").never_says("no time limit");
}

#[test]
fn a_stated_time_limit_holds() {
    for (name, content) in
        [(".timelimit", "0.1\n"), ("domjudge-problem.ini", "timelimit='0.1'\r\n")]
    {
        let folder = package("", &[("secret/1", "", "")]);
        folder.write(format!("p/{name}"), content);
        folder.judged("run --cases p -- sleep 3").gives("TLE");
    }
}

#[test]
fn custom_and_interactive_validators_rule() {
    let cases = [("secret/1", "-", "x"), ("secret/2", "5", "x")];
    let folder = package("validation: custom\nvalidator_flags: '-'", &cases);
    folder.write("p/output_validators/v/v.sh", VALIDATOR_SH);
    cat(&folder).gives("AC WA");
    folder.write("p/problem.yaml", "validation: custom interactive");
    folder.write("p/output_validators/v/v.sh", "cat $1; read a; [ $a = 5 ] && exit 42; exit 43");
    folder.write("echo.sh", "read a; echo $a").judged("run echo.sh --cases p").gives("WA AC");
}

#[test]
fn legacy_subtasks_are_scored() {
    let cases = [
        ("sample/1", "1", "1"),
        ("secret/a/1", "1", "1"),
        ("secret/b/1", "1", "1"),
        ("secret/b/2", "1", "2"),
    ];
    let folder = package("type: scoring", &cases);
    assert_eq!(score(&cat(&folder)), (3.0, 4.0));
    folder.write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample");
    folder.write("p/data/secret/a/testdata.yaml", "accept_score: 20\ngrader_flags: min");
    folder.write("p/data/secret/b/testdata.yaml", "accept_score: 30\ngrader_flags: min");
    assert_eq!(score(&cat(&folder)), (20.0, 50.0));
    folder.write("grader.toml", "cases = 'p'\n[problems.p]\npoints = 10\n");
    assert_eq!(score(&folder.judged("run -- cat")), (4.0, 10.0));
}

#[test]
fn modern_groups_take_the_validators_scores() {
    let cases = [
        ("sample/1", "9", ""),
        ("secret/a/1", "10", ""),
        ("secret/a/2", "-", ""),
        ("secret/b/1", "15", ""),
        ("secret/b/2", "-", ""),
    ];
    let folder = package(&format!("{MODERN}type: scoring"), &cases);
    folder.write("p/output_validator/v.sh", VALIDATOR_SH);
    folder.write("p/data/secret/a/test_group.yaml", "max_score: 40\nscore_aggregation: sum");
    folder.write("p/data/secret/b/test_group.yaml", "max_score: 60\nscore_aggregation: min");
    assert_eq!(score(&folder.judged("run --cases p -- true")), (45.0, 100.0));
}

#[test]
fn what_we_lack_is_refused_by_name_and_stops_no_other_package() {
    for (file, content, named) in [
        ("problem.yaml", "problem_format_version: 2025-09\ntype: multi-pass", "multi-pass"),
        ("problem.yaml", "problem_format_version: 2025-09\ntype: [submit-answer]", "submit-answer"),
        ("problem.yaml", "problem_format_version: 2031-01", "2031-01"),
        ("problem.yaml", "validator_flags: sloppy", "sloppy"),
        ("problem.yaml", "validator_flags: float_tolerance", "put a number"),
        ("problem.yaml", "validation: custom", "output_validators"),
        ("problem.yaml", "limits: {memory: lots}", "must be a number"),
        ("problem.yaml", "a: [", "problem.yaml"),
        (".timelimit", "-1", "no time limit"),
        ("data/testdata.yaml", "grading: custom", "custom graders"),
        ("problem.yaml", "type: scoring\ngrading: {acept_score: 5}", "`acept_score`"),
        ("problem.yaml", "type: scoring\ngrading: {on_reject: skip}", "`on_reject: skip`"),
        ("problem.yaml", "type: scoring\ngrading: {reject_score: -1}", "`reject_score`"),
        ("problem.yaml", "limits: {code: 0}", "KiB"),
        ("data/testdata.yaml", "output_validator_flags: {name: other}", "`other`"),
    ] {
        let folder = package("", &[("secret/1", "1", "1")]);
        folder
            .write("q/problem.yaml", "")
            .write("q/data/secret/1.in", "")
            .write("q/data/secret/1.ans", "");
        folder.write(format!("p/{file}"), content);
        folder.grader("run -- cat").exits(2).says(named);
        folder.judged("run -p q -- cat").gives("AC");
    }
}

#[test]
fn a_package_is_never_read_as_a_group() {
    let folder = package("", &[("secret/1", "1", "1")]);
    folder.write("1.in", "").write("1.out", "");
    folder.grader("run -- cat").exits(2).says("is a problem package");
}

#[test]
#[cfg(not(portable_sandbox))]
fn the_whole_package_is_hidden() {
    let folder = package("", &[("secret/1", "", "42")]);
    let notes = folder.write("p/notes", "42\n").path("p/notes");
    folder.write("p/submissions/peek.sh", format!("cat {} || true", notes.display()));
    folder.judged("run p/submissions/peek.sh --cases p").gives("WA");
}

#[test]
fn bless_keeps_each_layouts_names() {
    for (input, output) in [
        ("test/sample-1.in", "test/sample-1.out"),
        ("input/input0.txt", "output/output0.txt"),
        ("input_1.txt", "output_1.txt"),
        ("tests/01", "tests/01.a"),
        ("data/secret/1.in", "data/secret/1.ans"),
    ] {
        let folder = Folder::new();
        folder
            .write("p/problem.yaml", "")
            .write(format!("p/{input}"), "2 3\n")
            .write("sum.sh", SUM_SH);
        folder.grader("run sum.sh --cases p").exits(2).says(output);
        folder.grader("bless sum.sh --cases p").exits(0);
        assert_eq!(folder.read(&format!("p/{output}")), "5\n");
        folder.judged("run sum.sh --cases p").gives("AC");
    }
}

#[test]
fn numbered_answers_do_not_travel_with_a_submission() {
    let folder = Folder::with_sum();
    folder.write("ann/sum.sh", "cat \"$(dirname \"$0\")/output1.txt\" || true");
    folder.write("ann/output1.txt", "5\n").judged("run ann").gives("WA");
}

#[test]
fn a_polygon_package_brings_its_files_checker_and_points() {
    let xml = r#"<problem><names><name language="english" value="Twice"/></names>
        <judging input-file="in.txt" output-file="out.txt"><testset name="tests">
        <time-limit>2000</time-limit><memory-limit>268435456</memory-limit><test-count>3</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test sample="true" points="10"/><test points="20" group="g"/><test points="20" group="g"/></tests>
        <groups><group name="g" points-policy="complete-group"/></groups></testset></judging>
        <assets><checker type="testlib"><source path="files/check.sh"/></checker></assets></problem>"#;
    let folder = Folder::new();
    folder.write("p/problem.xml", xml).write("p/files/check.sh", "grep -q yes $2");
    for (name, input) in [("01", "yes"), ("02", "yes"), ("03", "no")] {
        folder.write(format!("p/tests/{name}"), input).write(format!("p/tests/{name}.a"), "other");
    }
    folder.write("copy.sh", "cat in.txt > out.txt");
    let ran = folder.judged("run copy.sh --cases p").gives("AC AC WA").says("Twice");
    assert_eq!(score(&ran), (10.0, 50.0));
    assert_eq!([&ran.cases()[0]["hidden"], &ran.cases()[1]["hidden"]], [false, true]);
}

#[test]
fn names_that_the_format_does_not_allow_are_ignored_with_a_warning() {
    let stale = ["secret/-old", "secret/1 copy", "secret/größe", "secret/old (2)/1"];
    let folder =
        package("validation: custom\nvalidator_flags: '-'", &stale.map(|name| (name, "1", "2")));
    folder.write("p/data/secret/_1.a-b.in", "-\n").write("p/data/secret/_1.a-b.ans", "-\n");
    folder
        .write("p/output_validators/v.sh", VALIDATOR_SH)
        .write("p/output_validators/v copy.sh", "");
    folder.write("p/data/secret/lone copy.ans", "").write("p/include/-notes", "");
    cat(&folder).gives("AC").says("ignoring p/data/secret/-old.in, p/data/secret/1 copy.in");
    folder
        .write("p/submissions/accepted/a copy.sh", "false")
        .write("p/submissions/accepted/b.sh", "cat");
    folder.grader("check --cases p").exits(0).says("not checked: accepted/a copy.sh: a name in");
    let stress =
        "stress p/submissions/accepted/b.sh --cases p --from secret/_1.a-b --save 'secret/a b'";
    folder.grader(stress).exits(2).says("would be ignored");
}

#[test]
fn validator_flags_may_be_a_table_that_names_the_validator() {
    for (validator, name) in [("v.sh", "v"), ("v.sh", "v.sh"), ("own/v.sh", "own")] {
        let folder = package("validation: custom", &[("secret/1", "-", "x")]);
        folder.write(format!("p/output_validators/{validator}"), VALIDATOR_SH);
        folder.write(
            "p/data/testdata.yaml",
            format!("output_validator_flags: {{name: {name}, flags: '-'}}"),
        );
        cat(&folder).gives("AC");
    }
}

#[test]
fn keys_that_change_no_score_load() {
    let folder = package(
        "grading: {show_test_data_groups: true, accept_score: 9}",
        &[("secret/1", "1", "1")],
    );
    folder.write("p/data/testdata.yaml", "grader_flags: no_errors\nrange: wide");
    assert_eq!(score(&cat(&folder)), (100.0, 100.0));
    folder.write("p/problem.yaml", format!("{MODERN}keywords: [a]\nallow_file_writing: true"));
    folder
        .write("p/data/testdata.yaml", "# The defaults.")
        .write("p/data/invalid_input/1.yaml", "[");
    folder
        .write("p/data/invalid_input/1.in", "")
        .write("p/data/secret/1.yaml", "hint: Think.\nfull_feedback: true");
    cat(&folder).gives("AC");
}

#[test]
fn a_time_factor_in_the_config_stretches_a_packages_limit() {
    let folder = package("", &[("secret/1", "", "")]);
    folder.write("p/.timelimit", "0.05").write("spin.sh", "while :; do :; done");
    folder.write("grader.toml", "cases = 'p'\n[languages.shell]\ntime_factor = 2");
    folder.judged("run spin.sh").gives("TLE").says("limit of 100 ms");
}

#[test]
#[ignore = "needs Python"]
fn a_built_in_time_factor_does_not_stretch_a_packages_limit() {
    let folder = package("", &[("secret/1", "", "")]);
    folder.write("p/.timelimit", "0.1").write("spin.py", "while True: pass");
    folder.judged("run spin.py --cases p").gives("TLE").says("limit of 100 ms");
    folder.judged("run spin.py --cases p --time 100ms").gives("TLE").says("limit of 300 ms");

    let slow = "import time\nwhile time.process_time() < 0.25: pass";
    folder.write("p/submissions/time_limit_exceeded/slow.py", slow);
    folder.grader("check --cases p").exits(0).says("1 TLE");
}

#[test]
fn the_2025_09_output_limit_includes_standard_error() {
    let noisy = "head -c 600000 /dev/zero >&2; head -c 600000 /dev/zero | tr '\\0' ' '; cat";
    let folder = package("limits: {output: 1}", &[("secret/1", "1", "1")]);
    folder.write("noisy.sh", noisy).judged("run noisy.sh --cases p").gives("AC");
    folder.write("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {output: 1}");
    folder.judged("run noisy.sh --cases p").gives("OLE").says("includes standard error");
    folder.judged("run noisy.sh --cases p --output-limit 1MiB").gives("AC");
}

#[test]
fn a_stated_limit_on_the_code_holds() {
    let folder = package("limits: {code: 1}", &[("secret/1", "1", "1")]);
    let padded = |bytes: usize| format!("cat #{}", "x".repeat(bytes - 5));
    folder.write("p.sh", padded(1024)).judged("run p.sh --cases p").gives("AC");
    folder.write("p.sh", padded(1025)).judged("run p.sh --cases p").gives("CE").says("1 KiB");
}
