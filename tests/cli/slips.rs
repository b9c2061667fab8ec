//! A newcomer's slips, each of which is answered with its mend.

use crate::support::{Folder, SUM_SH};

#[test]
fn a_slip_on_the_command_line_names_the_mend() {
    let folder = Folder::with_sum();
    folder.write("sum.sh", SUM_SH).zip("hello.zip", &[("1.in", "")]);
    for (arguments, mend) in [
        ("run sh sum.sh", "put -- before it: grader run -- "),
        ("bless sh sum.sh", "put -- before it: grader bless -- "),
        ("run sum.sh --cases hello.zip", "hello.zip is an archive; unpack it first"),
        ("run sum.sh --case 1.in", "has no ending, so try `1`"),
        ("grade sum.sh", "for one program, use `grader run sum.sh`"),
        ("grade class --out sum.sh", "--out sum.sh is a file; give a folder"),
        ("init sum.sh", "sum.sh is a file; give a folder"),
        ("report .", "give the folder that --out wrote"),
    ] {
        folder.grader(arguments).exits(2).says(mend);
    }
    folder.grader("check a").exits(2).never_says("put --");
    folder.grader("grade hello.tar").exits(2).never_says("grader run");
}

#[test]
fn a_slip_in_the_config_names_the_mend() {
    let entry = "generator = 'sum.sh'\n[[problems.sum.generate]]\nname = 'a'";
    let misnamed = format!("[problems.summ]\n{}", entry.replace("problems.sum", "problems.summ"));
    for (config, mend) in [
        ("tolerance = 0.1", "belongs under [defaults] or [problems.ID]\n"),
        ("reference = 'sum.sh'", "belongs under [problems.ID]\n"),
        (&format!("[problems.sum]\n{entry}\ntime = 1"), "[problems.ID], above the generate"),
        ("defaults.checker = { program = 'sum.sh' }", "`testlib`, `kattis`, `cms` and `simple`"),
        (&misnamed, "or remove [problems.summ]; did you mean [problems.sum]?"),
    ] {
        let folder = Folder::with_sum();
        folder.write("sum.sh", SUM_SH).write("grader.toml", config);
        folder.grader("run -- cat").exits(2).says(mend);
    }
}

#[test]
fn cases_notes_an_unread_config_only_if_they_are_its_own() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "").write("other/1.in", "").write("other/1.out", "5\n");
    let note = "grader.toml is not read; `--config grader.toml` adds it";
    for own in ["cases", "cases/sum", "."] {
        folder.grader(&format!("run --cases {own} -- echo 5")).exits(0).says(note);
    }
    folder.grader("run --cases other -- echo 5").exits(0).never_says("not read");
    folder.grader("run --cases cases --config . -- echo 5").exits(0).never_says("not read");
    let export = folder.grader("export kit --cases cases").exits(0);
    assert_eq!(export.all().matches("is not read").count(), 1);
}

#[test]
fn settings_with_no_case_get_a_warning_that_students_never_see() {
    let folder = Folder::with_sum();
    folder.write("cases/sum/help.toml", "args = ['-h']").write("cases/sum/Cargo.toml", "[package]");
    let warning = "add cases/sum/help.in, which may be empty";
    for command in ["run", "bless"] {
        folder.grader(&format!("{command} -- echo 5")).exits(0).says(warning).never_says("more");
    }
    folder.grader("run --redact -- echo 5").exits(0).never_says("help");
}

#[test]
fn with_no_reference_the_advice_names_a_program() {
    let folder = Folder::with_sum();
    folder.write("known/accepted/a.sh", SUM_SH);
    folder.write("grader.toml", "problems.sum.solutions = 'known'");
    for command in ["run", "bless"] {
        folder.grader(command).exits(2).says("a program to run, such as known/accepted/a.sh");
    }
    folder.write("cases/sum/2.in", "1 1\n");
    folder.grader("run").exits(2).says("run `grader bless PROGRAM`");
    folder.write("grader.toml", "problems.sum.reference = 'known/accepted/a.sh'");
    folder.grader("run").exits(2).says("run `grader bless`");
}

#[test]
fn one_folder_above_a_suite_says_where_it_is() {
    for case in ["quiz/cases/sum/1", "quiz/cases/1"] {
        let folder = Folder::new();
        folder.write("quiz/grader.toml", "");
        folder.write(format!("{case}.in"), "").write(format!("{case}.out"), "");
        folder.grader("run").exits(2).says("quiz/ holds a suite: cd there, or give --config quiz");
        folder.grader("run --cases quiz").exits(2).never_says("cd there");
    }
}

#[test]
fn a_folder_with_no_cases_is_said_to_be_skipped() {
    let folder = Folder::with_sum();
    folder.write("cases/notes/a.md", "");
    folder.grader("run -- echo 5").exits(0).says("cases/notes holds no cases, so it is skipped");
}

#[test]
fn gradescope_for_a_class_is_refused_before_anything_is_written() {
    let folder = Folder::with_sum();
    folder.write("class/ann.sh", SUM_SH).write("class/bob.sh", SUM_SH);
    folder.grader("grade class --sandbox off --out results").exits(0);
    folder.grader("report results --gradescope g.json --csv g.csv").exits(2).says("add --student");
    assert!(!folder.path("g.csv").exists());
}

#[test]
fn a_script_that_a_fresh_folder_lacks_gets_the_hint() {
    let folder = Folder::with_sum();
    folder.write("sum.sh", SUM_SH).write("cases/sum/1.files/data", "");
    folder.grader("bless -- sh sum.sh").exits(2).says("write \"$PWD/sum.sh\"");
    folder.grader("run -- sh sum.sh").exits(1).says("write \"$PWD/sum.sh\"");
    folder.shell("grader run -- sh \"$PWD/sum.sh\"").exits(0).never_says("$PWD");
}

#[test]
fn generate_says_wrote_as_bless_does() {
    let folder = Folder::new();
    let table = "generator = 'one.sh'\nreference = 'one.sh'\ngenerate = [{ name = 'a' }]";
    folder.write("one.sh", "echo 1").write("grader.toml", format!("[problems.p]\n{table}"));
    folder.grader("generate").exits(0).says("wrote p a\n");
}
