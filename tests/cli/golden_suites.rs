//! Suites in their own layout: `inputs`, `expected`, `inline`, levels, and cases in the config.

use crate::support::{Folder, each};

fn names(folder: &Folder, arguments: &str) -> String {
    each(&folder.judged(arguments).cases(), "name").join(" ")
}

#[test]
fn inputs_are_named_below_the_fixed_part_and_their_companions_are_no_cases() {
    let folder = Folder::new();
    for name in ["t/10.x", "t/2.x", "t/deep/a.b.x", "t/old/a.x", "t/deep/skip.x", "t/.hidden.x"] {
        folder.write(name, "same\n").write(name.replace(".x", ".ok"), "same\n");
    }
    folder.write("t/2.toml", "title = 'two'").write("t/10.files/inner.x", "");
    let config =
        "[problems.p]\nexpected = '{stem}.ok'\ncommand = 'cat'\nexclude = ['t/old', 'skip.*']";
    for pattern in ["t/**/*.x", "t/**", r"t\**\*.x", "./t/**/*.x"] {
        folder.write("grader.toml", format!("{config}\ninputs = '{pattern}'"));
        assert_eq!(names(&folder, "run"), "2 10 deep/a.b", "{pattern}");
    }
    folder.judged("run").exits(0).gives("AC AC AC").says("\"title\": \"two\"");
    assert_eq!(names(&folder, "run --case t/deep/a.b.x"), "deep/a.b");
}

#[test]
fn any_expected_file_may_match_and_stdin_may_be_absent() {
    let folder = Folder::new();
    let config = "[problems.p]\ninputs = 't/*.sh'\ncommand = 'sh {input}'\nstdin = '{stem}.txt'\n\
        expected = ['gold/{case}.ok', '{input}.ok2']\nexpected_stderr = '{stem}.stderr'";
    folder.write("grader.toml", config).write("t/a.sh", "cat; echo e >&2").write("t/b.sh", "cat");
    folder.write("t/a.txt", "fed\n").write("gold/a.ok", "other\n").write("t/a.sh.ok2", "fed\n");
    folder.grader("run").exits(2).says("t/b.sh has no expected output: add gold/b.ok");
    folder.grader("bless").exits(0).says("wrote gold/b.ok").says("wrote t/a.stderr");
    assert_eq!([folder.read("gold/b.ok"), folder.read("gold/a.ok")], ["", "other\n"]);
    folder.judged("run").gives("AC AC");
    folder.write("t/a.txt", "third\n").judged("run").gives("WA AC");
    folder.grader("bless --overwrite").exits(0);
    assert_eq!([folder.read("gold/a.ok"), folder.read("t/a.sh.ok2")], ["third\n", "fed\n"]);
}

#[test]
fn an_input_states_its_own_output_arguments_command_and_status() {
    let folder = Folder::new();
    let config = "[problems.p]\ninputs = 't/*.sh'\ncommand = 'sh {input}'\n[problems.p.inline]\n\
        stdout = '# out: ?(.*)'\nstderr = '# err: (.*)'\nargs = '# args: (.*)'\n\
        shell = '# run: (.*)'\nexit = '# exit: (.*)'\nreplace = { '%s' = '{input}', '%sx' = 'X' }";
    folder.write("grader.toml", config);
    folder.write("t/a.sh", "echo \"$2\" # out: b c\necho # out:\n# args: a 'b c'\n");
    folder.write("t/b.sh", "\u{feff}# out: X\r\n# out: 1\r\n# run: echo %sx # note\r\n# run: grep -c note \\\r\n# run: %s | tr 2 1\r\n");
    folder.write("t/c.sh", "echo no >&2; exit 3 # err: no\n# exit: 3\n");
    folder.write("t/d.sh", "echo unexpected\n");
    folder.write("t/e.sh", "# run: false; true && false\n# run: true\n");
    folder.judged("run").gives("AC AC AC WA RE");
    folder.write("t/c.toml", "exit = 4").judged("run --case c").gives("RE");
    folder.write("t/d.sh", "\n# exit: soon\n").grader("run").exits(2).says("t/d.sh:2: `soon`");
}

#[test]
fn the_narrower_level_wins() {
    let folder = Folder::new();
    let config = r#"
        defaults = { shell = 'echo $A$B$C', env = { A = "default", B = "-", C = "-" } }
        [problems.p]
        env.B = "problem"
        groups.g.env.A = "group"
        groups."g/h".env.A = "inner"
        cases."g/h/exact".env.A = "exact"
        cases."*t".env = { A = "first", C = "kept" }
        cases."g/h/*t".env.A = "last"
    "#;
    folder.write("grader.toml", config).write("cases/p/g/h/own-t.toml", "env.A = 'own'");
    for (name, printed) in [
        ("plain", "defaultproblem-"),
        ("g/a", "groupproblem-"),
        ("g/h/a", "innerproblem-"),
        ("t", "firstproblemkept"),
        ("g/h/t", "lastproblemkept"),
        ("g/h/exact", "exactproblemkept"),
        ("g/h/own-t", "ownproblemkept"),
    ] {
        folder.case(&format!("p/{name}"), "", format!("{printed}\n"));
    }
    folder.grader("run").exits(0).says("7 of 7 tests passed");
}

#[test]
fn cases_in_the_config_have_points_titles_and_hints_however_it_is_saved() {
    let config = r#"[problems.cash]
[problems.cash.cases.easy]
title = "adds <two>"
hint = "Read both numbers."
points = 2
input = "1 2\n"
output = """
3
"""
[problems.cash.cases."secret/big"]
title = "a secret title"
hint = "a secret hint"
points = 5
input = "40 2\n"
output = "42\n"
"#;
    for config in [config.to_owned(), config.replace('\n', "\r\n")] {
        let folder = Folder::new();
        folder.write("grader.toml", config).write("class/ann.sh", "read a b; echo $((a + b))");
        folder.write("class/bo.sh", "echo 42").write("class/cy.sh", "echo 0");
        let ran = folder.judged("grade class --sandbox off --out out").exits(0);
        let scores = ["ann", "bo", "cy"].map(|id| ran.student(id)["score"].as_f64().unwrap());
        assert_eq!((scores, &ran.student("cy")["max_score"]), ([7.0, 5.0, 0.0], &7.0.into()));
        let feedback = folder.grader("report out --student cy").says("easy: adds <two>");
        feedback.says("hint: Read both numbers.").never_says("a secret");
    }
}

#[test]
fn a_submission_gets_copies_of_its_files_but_no_answers() {
    let folder = Folder::new();
    let config = "[problems.lang]\ninputs = 't/**/*.src'\nargs = '{input} --data={stem}.csv {stem}.out'\n\
        command = 'false'\nsetup = 'false'\ninline.stdout = '# expect: (.*)'";
    folder.write("grader.toml", config).write("t/x/a.csv", "data\n");
    folder.write("t/x/a.src", "say hi # expect: hi\n# expect: t/x/a.src data\n");
    folder.write("t/b.src", "say b\n").write("t/b.out", "b\nt/b.src\n");
    let honest = "sed -n 's/^say \\([a-z]*\\).*/\\1/p' \"$1\"; echo $1 $(cat \"${2#*=}\" -)";
    folder.write("class/ann.sh", honest);
    folder.write("class/bo.sh", "sed -n 's/.*expect: //p' \"$1\" -; cat \"$3\"; true");
    let ran = folder.judged("grade class --sandbox off").exits(0).grades("ann", "AC");
    assert_eq!(ran.student("bo")["score"], 0.0);

    folder.grader("export kit").exits(0);
    let in_kit =
        |program: &str| folder.judged(&format!("run --config kit --sandbox off {program}"));
    in_kit("class/ann.sh").gives("AC AC");
    in_kit("class/bo.sh").gives("WA WA");
    assert!(!folder.read("kit/grader.toml").contains("false"));
}

#[test]
fn braces_in_the_arguments_of_a_released_suite_stay_text() {
    let folder = Folder::new();
    folder
        .case("p/1", "", "{stem} {input} {inptu}\n")
        .write("cases/p/1.toml", "args = '{input} {inptu}'");
    folder.judged("run -- echo {stem}").gives("AC");
}

#[test]
fn the_config_that_is_printed_for_a_foreign_layout_works() {
    for files in [
        &["t/a.awk", "t/a.ok", "t/b.awk", "t/b.ok", "t/b.in", "t/new.awk", "README.md"][..],
        &[
            "tests/x/1.c",
            "tests/x/1.c.expected",
            "tests/x/1.c.tags",
            "tests/y/2.c",
            "tests/y/2.c.expected",
        ],
        &["sql/a.sql", "expected/a.out", "sql/b.sql", "expected/b.out"],
        &["tests/a/input.txt", "tests/a/expected.txt", "tests/b/input.txt", "tests/b/expected.txt"],
        &["a.bril", "a.out", "b.bril", "b.out"],
        &["my [tests]/a.lox", "my [tests]/b.lox"],
    ] {
        let folder = Folder::new();
        for name in files {
            folder.write(name, if name.ends_with(".lox") { "// expect: x\n" } else { "x\n" });
        }
        let advice = folder.grader("run -- cat").exits(2).says("make 2 cases").stderr;
        folder.write("grader.toml", &advice[advice.find("[problems.").unwrap()..]);
        folder.judged("run -- echo x").exits(0).gives("AC AC");
    }
}

#[test]
fn three_pairs_of_documents_get_a_config_too() {
    let folder = Folder::new();
    for name in ["a.text", "a.html", "b.text", "b.html", "c.text", "c.html"] {
        folder.write(format!("pages/{name}"), "x\n");
    }
    let advice = folder.grader("run -- cat").exits(2).says("inputs = \"pages/*.text\"").stderr;
    folder.write("grader.toml", &advice[advice.find("[problems.").unwrap()..]);
    folder.judged("run -- cat").gives("AC AC AC");
}

#[test]
fn what_has_no_effect_gets_a_warning() {
    let folder = Folder::new();
    folder.write("t/a.x", "").write("t/a.out", "").write("class/ann.sh", "cat");
    let run = |line: &str, arguments: &str| {
        let config = format!("[problems.p]\n{line}\ninputs = 't/*.x'\ncommand = 'cat {{input}}'");
        folder.write("grader.toml", config).grader(arguments).exits(0)
    };
    run("", "run").never_says("warning");
    for (line, said) in [
        ("stdin = '{stem}.inn'", "grader.toml:2: `stdin` finds nothing"),
        ("expected_stderr = '{stem}.sterr'", "grader.toml:2: `expected_stderr` finds nothing"),
        ("inline.exit = 'exti: (.*)'", "grader.toml:2: `inline.exit` finds nothing"),
        ("stdout.lacks = 'x'", "nothing is compared with t/a.out"),
        ("skip = 'later'", "every case of p has a `skip`"),
    ] {
        run(line, "run").says(said);
    }
    let graded = run("known_failure = 'bug'", "grade class --sandbox off");
    graded.says("move {input} to `args`").says("they lose points for a of p");
    folder.write("t/b.X", "");
    run("", "check").says("`inputs` leaves out t/b.X");
    run("exclude = 'b.X'", "run").never_says("warning");
}

#[test]
fn a_secret_folder_in_the_fixed_part_of_a_pattern_hides_its_cases() {
    let folder = Folder::new();
    let config = "[problems.p]\ninputs = ['t/sample/*.x', 't/secret/*.x']\ninline.stdout = '=(.*)'\n\
        cases.a.args = '{config_dir}/t/secret/b.x'";
    folder.write("grader.toml", config).write("t/sample/a.x", "=open\n");
    folder.write("t/secret/b.x", "=classified\n").write("p.sh", "cat \"$@\"");
    folder.judged("run p.sh --redact").gives("WA WA").says("open").never_says("classified");
}

#[test]
fn a_marker_in_the_input_stands_for_an_exit_status() {
    let folder = Folder::new();
    let config = "[problems.p]\ninputs = 't/*.sh'\ncommand = 'sh {input}'\nstdout = 'ignore'\n\
        inline.exit_if = [['# runtime error', 70], ['# .*error', 65]]";
    folder.write("grader.toml", config).write("t/a.sh", "exit 65 # syntax error");
    folder.write("t/b.sh", "exit 70 # runtime error").write("t/c.sh", "exit 65");
    folder.write("t/d.sh", "# syntax error").judged("run").gives("AC AC RE RE");
}

#[test]
fn a_dead_link_beside_an_input_is_an_error_only_if_it_is_a_part_of_the_case() {
    let folder = Folder::new();
    folder.write("grader.toml", "[problems.p]\ninputs = 't/*.x'\ncommand = 'cat'");
    folder.write("t/a.x", "").write("t/a.out", "");
    folder.shell("ln -s gone t/other.err; grader run").exits(0);
    folder.shell("ln -s gone t/a.err; grader run").exits(2).says("cannot read t/a.err");
}

#[test]
fn a_bad_pattern_placeholder_or_path_gets_its_line() {
    let folder = Folder::new();
    folder.write("t/a.x", "").write("t/a.out", "").write("u/a.x", "");
    for (line, said) in [
        ("inputs = 't/*.y'", "no file matches `t/*.y`"),
        ("inputs = ['t/*.x', 'v/*.x']", "v does not exist"),
        ("inputs = 't'", "a folder is no input"),
        ("inputs = 't/[a.x'", "unclosed"),
        ("inputs = ['t/*.x', 'u/*.x']", "t/a.x and u/a.x would both be the case `a`"),
        ("exclude = 'nothing'", "excludes nothing"),
        ("exclude = '*.x'", "excludes every input"),
        ("cases.b.exit = 1", "no case matches `b`"),
        ("cases.'a.x'.exit = 1", "has no ending"),
        ("cases.'../b'.input = ''", "cannot name a case"),
        ("command = 'cat {inptu}'", "did you mean {input}?"),
        ("command = './absent'", "there is no command `./absent`"),
        ("command = 'cat | sort'", "call the key `shell`"),
        ("cases.'x[1]'.input = ''", "it is read as a pattern"),
        ("args = '{Stem}'", "did you mean {stem}?"),
        ("expected = '{name}.ok'", "no placeholder {name}"),
        ("cwd = 'nowhere'", "is no folder"),
        ("setup = 'make {input}'", "runs once for all cases"),
        ("scrub = [['(', '']]", "not a regular expression"),
        ("scrub = [['a', '$1']]", "no group `1`"),
        ("scrub = ['a', 'b']", "a pair inside the list"),
        ("inline.stdout = 'expect'", "has no group"),
        ("inline.stdout = 'expect: (.*)'", "matches no line of any input"),
        ("stdout = 'merge'", "\"ignore\""),
        ("stderr = {}", "checks nothing"),
        ("exit = 256", "from 0 to 255"),
        ("retries = -1", "from 0 to 100"),
    ] {
        let usual = ["inputs = 't/*.x'", "command = 'cat'"].into_iter();
        let others = Vec::from_iter(usual.filter(|other| other[..6] != line[..6])).join("\n");
        folder.write("grader.toml", format!("[problems.p]\n{line}\n{others}"));
        folder.grader("run").exits(2).says("grader.toml:2: ").says(said);
    }
}
