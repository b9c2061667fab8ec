//! The command in the config: `command`, `shell`, `cwd` and `setup`.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, SUM_SH, eventually, processes_marked, unique_mark};

fn with_inputs(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write("grader.toml", format!("[problems.p]\ninputs = 't/*.x'\n{keys}"));
    folder
}

#[test]
fn a_files_name_stays_text_in_any_place_of_a_shell_line() {
    let line = r#"shell = '''
        # It's a comment.
        printf '%s\n' {input} "<{input}>" '<{input}>' "$(printf %s {case} '{case}')" ${HOME:+set} {print}
        cat {input} | wc -c | tr -d ' '
    '''"#;
    let folder = with_inputs(line);
    for name in
        ["a b", "$(touch made)", "`touch made`", "it's", "q\"q", "-n", "*", "{stem}", "a;b#\\"]
    {
        let input = format!("t/{name}.x");
        let printed = format!("{input}\n<{input}>\n<{input}>\n{name}{name}\nset\n{{print}}\n3\n");
        folder.write(&input, "abc").write(format!("t/{name}.out"), printed);
    }
    folder.grader("run").exits(0).says("9 of 9 tests passed");
    assert!(!folder.path("made").exists());
}

#[test]
fn arguments_go_at_the_end_or_where_the_command_says() {
    for (command, printed) in [
        ("command = 'printf %s| a'", "a|b c|t/a|"),
        ("command = 'printf %s| {args} a'", "b c|t/a|a|"),
        ("shell = 'printf %s\\| a'", "a|b c|t/a|"),
        ("shell = 'printf %s\\| {args} {case} | cat'", "b c|t/a|a|"),
    ] {
        let folder = with_inputs(&format!("args = ['b c', '{{stem}}']\n{command}"));
        folder.write("t/a.x", "").write("t/a.out", printed).judged("run").gives("AC");
    }
}

#[test]
fn the_input_is_standard_input_unless_the_command_names_it() {
    let folder = with_inputs("command = 'cat'\ncases.b.command = 'cat - {input}'");
    for name in ["a", "b"] {
        folder.write(format!("t/{name}.x"), "once\n").write(format!("t/{name}.out"), "once\n");
    }
    folder.judged("run").gives("AC AC");
    folder.judged("run -- cat {input} -").gives("AC AC");
}

#[test]
fn it_starts_in_the_configs_folder_or_in_cwd_wherever_the_grader_does() {
    let keys = "command = './tool {input}'\ncases.b = { cwd = 't', command = '../tool {input}' }\ncases.c.cwd = '{tmp}'";
    let folder = with_inputs(keys);
    folder.write("tool", "#!/bin/sh\necho \"$1\" $(ls | grep -c x)").write("sub/keep", "");
    for (name, printed) in [("a", "t/a.x 0"), ("b", "b.x 3"), ("c", "{config_dir}/t/c.x 0")] {
        folder
            .write(format!("t/{name}.x"), "")
            .write(format!("t/{name}.out"), format!("{printed}\n"));
    }
    folder.grader("run").exits(2).says("./tool is not executable");
    folder.shell("chmod +x tool; cd sub; grader run").exits(0).says("3 of 3 tests passed");
}

#[test]
fn setup_runs_once_before_the_cases_and_its_failure_is_an_error() {
    let folder = Folder::new();
    folder.case("a/1", "", "1\n").case("a/2", "", "1\n").case("b/1", "", "1\n");
    folder.write("grader.toml", "defaults = { setup = 'echo >> log', command = 'grep -c ^ log' }");
    folder.grader("run").exits(0).says("3 of 3 tests passed");
    folder.write(
        "grader.toml",
        "defaults = { setup = 'echo no rule; exit 2', command = 'true', known_failure = 'x' }",
    );
    folder.judged("run").exits(2).gives("ERROR ERROR").says("exit status 2").says("no rule");
    folder.write("a.sh", "echo 0").judged("run a.sh").gives("WA WA");
}

#[test]
fn what_setup_started_lives_for_the_cases_and_no_longer() {
    let (folder, mark) = (Folder::with_sum(), format!("30.{}", unique_mark()));
    let keys = "shell = 'kill -0 $(cat pid) && echo 5'";
    folder.write(
        "grader.toml",
        format!("[defaults]\n{keys}\nsetup = 'sleep {mark} & echo $! > pid'"),
    );
    folder.grader("run").exits(0);
    eventually("the server ended", || processes_marked(&mark).is_empty());

    folder
        .write("grader.toml", format!("[defaults]\n{keys}\nsetup = 'touch started; sleep {mark}'"));
    let mut grader = folder.command("run").stderr(Stdio::null()).spawn().unwrap();
    eventually("the setup started", || folder.path("started").exists());
    kill_process(Pid::from_child(&grader), Signal::INT).unwrap();
    assert_eq!(grader.wait().unwrap().code(), Some(130));
    eventually("the setup ended", || processes_marked(&mark).is_empty());
}

#[test]
fn a_reference_outranks_the_command_and_problems_of_both_kinds_run_together() {
    let folder = Folder::with_sum();
    folder
        .case("tool/1", "", "beside the config\n")
        .write("note", "beside the config\n")
        .write("ref.sh", SUM_SH);
    let config = "problems.sum = { reference = 'ref.sh', command = 'false' }\nproblems.tool.command = 'cat note'";
    let ran =
        folder.write("grader.toml", config).judged("run").exits(0).grades("reference", "AC AC");
    assert_eq!(ran.json()["sandbox"], "off");
    folder.grader("run --sandbox full").exits(2).says("never confined");
    folder.grader("check").exits(0).says("the command cat note passes 1 case twice");
}

#[test]
fn shards_of_a_stored_command_merge_across_checkouts() {
    let folder = Folder::new();
    let config = "[problems.p]\ninputs = 't/*.x'\ncommand = 'cat {input}'\ncases.1.skip = 'slow'\ncases.2.known_failure = 'bug'";
    for checkout in ["one", "two"] {
        folder.write(format!("{checkout}/grader.toml"), config);
        for number in 1..=6 {
            folder.write(format!("{checkout}/t/{number}.x"), if number == 2 { "b" } else { "a" });
            folder.write(format!("{checkout}/t/{number}.out"), "a");
        }
    }
    folder.grader("run --config one --shard 1/2 --json 1.json").exits(0);
    folder.grader("run --config two --shard 2/2 --json 2.json").exits(0);
    folder
        .grader("report 1.json 2.json")
        .exits(0)
        .says("4 of 5 tests passed (1 known failure, 1 skipped)");
}

#[test]
fn stress_tries_the_command_by_itself_or_takes_it_for_the_reference() {
    let folder =
        with_inputs("generator = 'gen.sh'\nshell = 'read n < {input}; [ $n != 7 ] && echo $n'");
    folder.write("t/a.x", "1\n").write("t/a.out", "1\n").write("gen.sh", "echo $(($1 % 10))");
    folder.grader("stress --runs 5").exits(0).says("no reference");
    folder.grader("stress --runs 9 --save found").exits(1).says("exit status 1");
    assert_eq!(folder.read("t/found.x"), "7\n");
    folder
        .write("wrong.sh", "tr 3 4")
        .grader("stress wrong.sh --runs 5")
        .exits(1)
        .says("\"4\" where \"3\"");
}

#[test]
fn keep_never_replaces_a_file_of_a_case() {
    let folder = Folder::new();
    folder.write(
        "grader.toml",
        "[problems.t]\ninputs = 't/*.x'\nexpected = '{stem}.stdout'\ncommand = 'cat'",
    );
    folder.write("t/a.x", "new\n").write("t/a.stdout", "old\n");
    folder.grader("run --keep .").exits(2).says("would replace t/a.stdout");
    assert_eq!(folder.read("t/a.stdout"), "old\n");
}

#[test]
fn arguments_with_no_clear_place_in_a_shell_line_are_an_error() {
    for line in ["echo a # note", "echo a;", "(echo a)", "for n in a; do echo a; done", "echo a\n:"]
    {
        let folder = with_inputs(&format!("args = 'b'\nshell = '''{line}'''"));
        folder.write("t/a.x", "").write("t/a.out", "a\n");
        folder.judged("run").exits(2).gives("ERROR").says("write {args} there");
    }
}

#[test]
fn a_command_that_writes_its_own_expected_file_never_passes() {
    let folder = with_inputs("shell = ': > {stem}.out'");
    folder.write("t/a.x", "").write("t/a.out", "right\n");
    folder.judged("run").exits(2).gives("ERROR").says("the command changed t/a.out");
}

#[test]
fn a_file_that_a_fresh_folder_lacks_is_named_with_its_fix() {
    let folder = Folder::new();
    folder.write("data.txt", "a\n").write("t/copy.in", "").write("t/copy.expected/copy.txt", "a\n");
    folder.write(
        "grader.toml",
        "[problems.p]\ninputs = 't/*.in'\ncommand = 'cp'\nargs = 'data.txt copy.txt'",
    );
    folder.grader("bless").exits(2).says("write \"{config_dir}/data.txt\"");
}

#[test]
fn a_config_is_suggested_for_outputs_in_a_folder_beside_the_inputs() {
    let folder = Folder::new();
    folder.write("tests/cmd/a.args", "").write("tests/golden/a.stdout", "");
    folder
        .grader("run")
        .exits(2)
        .says("inputs = \"tests/cmd/*.args\"\nexpected = \"tests/golden/{case}.stdout\"");
}
