//! The keys that judge a run: `exit`, `stdout`, `stderr`, `scrub`, wildcards and JSON.

use crate::support::{Folder, Ran};

/// Runs a shell line on one case with these keys. `expected` may be overruled by them.
fn judged(keys: &str, expected: &str, line: &str) -> Ran {
    let folder = Folder::new();
    folder
        .case("p/1", "", expected)
        .write("grader.toml", format!("[defaults]\nshell = '''{line}'''\n{keys}"));
    folder.judged("run")
}

#[test]
fn only_a_status_that_the_program_chose_is_nonzero_or_any() {
    let traceback = "echo 'Traceback (most recent call last):' >&2; exit 1";
    let endings = [
        "exit 0",
        "exit 1",
        "exit 3",
        "kill -SEGV $$",
        "sh -c 'kill -ABRT $$'; exit $?",
        "no-such-command",
        traceback,
    ];
    for (rule, verdicts) in [
        ("'nonzero'", "RE AC AC RE RE RE RE"),
        ("'any'", "AC AC AC RE RE RE AC"),
        ("[0, 3, 134]", "AC RE AC RE AC RE RE"),
        ("1", "RE AC RE RE RE RE AC"),
    ] {
        for (ending, verdict) in endings.iter().zip(verdicts.split(' ')) {
            judged(&format!("exit = {rule}"), "", &format!("{ending} ")).gives(verdict);
        }
    }
    judged("exit = 'nonzero'\nstderr = 'merge'\nstdout = 'ignore'", "", traceback)
        .gives("RE")
        .says("uncaught");
}

#[test]
fn a_script_that_cannot_start_has_not_failed_as_expected() {
    for complaint in [
        "printf '  File \"t.py\", line 1\\nSyntaxError: invalid syntax\\n' >&2; exit 1",
        "echo \"python3: can't open file 't.py'\" >&2; exit 2",
    ] {
        judged("exit = 'nonzero'", "", complaint).gives("RE");
    }
    judged("exit = 'nonzero'", "", "printf 'a\\nSyntaxError: b\\n' >&2; exit 1").gives("AC");
}

#[test]
fn a_problems_own_checker_outranks_a_default_rule_and_takes_one_expected_output() {
    let folder = Folder::new();
    let config = "defaults.stdout = 'ignore'\n\
        [problems.p]\ncommand = 'cat'\nchecker = { program = 'no.sh', protocol = 'simple' }";
    folder.case("p/1", "", "").write("no.sh", "exit 1").write("grader.toml", config);
    folder.judged("run").gives("WA");
    folder.write("cases/p/1.toml", "expected = ['{stem}.out', '{stem}.alt']");
    folder.write("cases/p/1.alt", "").grader("run").exits(2).says("reads only one expected output");
}

#[test]
fn rules_take_the_place_of_expected_files() {
    let line = "echo Usage: tool; echo version 1.2; echo warning >&2";
    for (keys, verdict, said) in [
        ("stdout = 'ignore'", "AC", ""),
        (
            r"stdout = { contains = ['Usage', '1.2'], lacks = 'warning', matches = '^version \d\.\d$' }",
            "AC",
            "",
        ),
        ("stdout.contains = 'usage'", "WA", "The output does not contain \"usage\""),
        ("stdout.contains = 'usage'\nignore_case = true", "AC", ""),
        ("stdout = { contains = 'x', lacks = 'sion' }", "WA", "but line 2 has \"sion 1.2\""),
        ("stdout.matches = '^tool'", "WA", "no match for `^tool`"),
        ("stdout = 'ignore'\nstderr.matches = '\\A\\z'", "WA", "Standard error has no match"),
        ("stdout.contains = \"1.2\\nwarning\"\nstderr = 'merge'", "AC", ""),
    ] {
        judged(keys, "unused\n", line).gives(verdict).says(said);
    }
}

#[test]
fn merged_streams_keep_their_order_in_a_confined_program_too() {
    let (folder, line) = (Folder::new(), "for n in 1 2 3; do echo o$n; echo e$n >&2; done");
    folder.case("p/1", "", "o1\ne1\no2\ne2\no3\ne3\n").write("p.sh", line);
    folder.write("grader.toml", "defaults.stderr = 'merge'");
    folder.judged("run p.sh").gives("AC");
    folder.judged("run -- sh p.sh").gives("AC");
}

#[test]
fn scrub_applies_in_order_to_every_output_but_not_to_the_expected_one() {
    let keys = r#"scrub = [['(\w+) \d+ ms', "${1} [TIME]"], ['\[TIME\]$', "T"]]"#;
    judged(keys, "took T\n", "echo took $$ ms").gives("AC");
    judged(keys, "took 5 ms\n", "echo took 5 ms").gives("WA").says("got 1 | took T");
    let folder = Folder::new();
    folder
        .case("p/1", "", "")
        .write("cases/p/1.err", "a T\n")
        .write("cases/p/1.expected/f", "b T\n");
    folder
        .write("cases/p/1.toml", keys)
        .judged("run -- sh -c 'echo a 1 ms >&2; echo b 2 ms > f'")
        .gives("AC");
}

#[test]
fn wildcards_and_json_explain_the_difference_that_counts() {
    let (keys, expected) = ("compare = 'wildcards'", "pid [..] ok\n...\n3 files\n");
    judged(keys, expected, "echo pid $$ ok; seq 9; echo 3 files").gives("AC");
    let ran = judged(keys, expected, "echo pid $$ ok; seq 9; echo 4 files").gives("WA");
    ran.says("Line 11 has \"4\" where \"3\" was expected").never_says("got  1 |");

    let (keys, expected) = ("compare = 'json'", "{\n  \"a\": [1, 2.0],\n  \"b\": 0.5\n}\n");
    judged(keys, expected, r#"echo '{"b":5e-1,"a":[1,2]}' "#).gives("AC");
    let near = r#"echo '{"b":0.51,"a":[1,2]}' "#;
    judged(keys, expected, near).gives("WA").says("expected 3 | .b: 0.5").says("got 1 | .b: 0.51");
    judged(&format!("{keys}\ntolerance = 0.1"), expected, near).gives("AC");
    judged(keys, "{oops", "echo {}")
        .exits(2)
        .gives("ERROR")
        .says("cases/p/1.out: the expected output is not JSON");
}

#[test]
fn an_output_that_must_be_held_has_a_lower_limit() {
    let line = "head -c 17000000 /dev/zero";
    for keys in
        ["compare = 'wildcards'", "compare = 'json'", "scrub = [['a', 'b']]", "stdout.lacks = 'a'"]
    {
        judged(keys, "", line).gives("OLE").says("16 MiB");
    }
    judged("stdout.lacks = 'a'\noutput_limit = '20MB'", "", line).gives("AC");
    judged("stdout = 'ignore'", "", line).gives("AC");
}

#[test]
fn a_large_input_from_the_suite_reaches_a_confined_program() {
    let folder = Folder::new();
    let config = "[problems.p]\ninputs = 't/*.x'\ninline.stdout = '^=(.*)'";
    folder
        .write("grader.toml", config)
        .write("t/a.x", "=2000001\n".to_owned() + &"line\n".repeat(2_000_000));
    folder.write("p.sh", "grep -c ^ /dev/stdin").judged("run p.sh").gives("AC");
}
