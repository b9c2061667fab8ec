//! `provided`, `submit`, `language`, `main` and `compile_flags`.

use crate::support::{Folder, SUM_C, SUM_SH};

const DRIVER: &str = "#include <stdio.h>\nint add(int, int);\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
const ADD: &str = "int add(int a, int b) { return a + b; }\n";

fn with_a_driver(keys: &str) -> Folder {
    let folder = Folder::with_sum();
    folder.write("staff/driver.c", DRIVER);
    folder.write("grader.toml", format!("[problems.sum]\nprovided = \"staff\"\n{keys}"));
    folder
}

#[test]
fn the_staffs_copy_wins_and_a_students_slip_is_the_students() {
    let folder = with_a_driver("submit = [\"add.c\"]");
    folder.write("class/plain/add.c", ADD).write("class/renamed/Homework 1.c", ADD);
    folder.write("class/cheat/add.c", "int add(int a, int b) { return 0; }\n");
    folder.write("class/cheat/driver.c", "#include <stdio.h>\nint main(void) { puts(\"5\"); }\n");
    folder.write("class/typo/add.c", ADD.replace("add", "ad"));
    folder.write("class/leftover/add.c", format!("{ADD}int main(void) {{}}\n"));
    let ran = folder
        .judged("grade class --sandbox off")
        .exits(0)
        .grades("plain", "AC")
        .grades("renamed", "AC");
    let ran = ran.grades("cheat", "WA").grades("typo", "CE").grades("leftover", "CE");
    assert!(ran.student("renamed")["notes"].to_string().contains("add.c"));
    assert!(ran.student("leftover").to_string().contains("add.c has a main function"));
}

#[test]
fn a_typo_is_a_compile_error_when_the_compile_command_names_the_driver() {
    let folder = Folder::with_sum();
    let compile = "gcc -o {exe} {sources} {config_dir}/staff/driver.c";
    let config = format!(
        "[sandbox]\nread = [\"staff\"]\n[languages.c]\ncompile = \"{compile}\"\n[problems.sum]\nfiles = [\"add.c\"]"
    );
    folder.write("grader.toml", config).write("staff/driver.c", DRIVER);
    folder.write("class/right/add.c", ADD).write("class/typo/add.c", ADD.replace("add", "ad"));
    folder.judged("grade class --sandbox off").exits(0).grades("right", "AC").grades("typo", "CE");
}

#[test]
fn no_makefile_or_other_language_gets_round_the_flags() {
    let folder = Folder::with_sum();
    folder.write(
        "grader.toml",
        "[problems.sum]\nlanguage = \"c\"\ncompile_flags = \"-Wall -Werror -Wno-unused-result\"",
    );
    let sloppy = SUM_C.replace("int a, b;", "int a, b, unused;");
    folder.write("class/clean/sum.c", SUM_C).write("class/sloppy/sum.c", &sloppy);
    folder
        .write("class/make/sum.c", &sloppy)
        .write("class/make/Makefile", "sum: sum.c\n\tcc -o sum sum.c\n");
    folder.write("class/shell/sum.sh", SUM_SH);
    let ran =
        folder.judged("grade class --sandbox off").grades("clean", "AC").grades("sloppy", "CE");
    ran.grades("make", "CE").grades("shell", "UNCLEAR");
}

#[test]
fn a_regrade_sees_a_change_to_the_staffs_files_or_flags() {
    let folder = with_a_driver("");
    folder.write("class/ann/add.c", ADD);
    folder.judged("grade class --sandbox off --out results").exits(0).grades("ann", "AC");
    folder.write("staff/driver.c", DRIVER.replace("add(a, b)", "add(a, a)"));
    folder.judged("grade class --sandbox off --out results").exits(0).grades("ann", "WA");
    folder.write(
        "grader.toml",
        folder.read("grader.toml") + "compile_flags = \"-Werror=missing-prototypes\"",
    );
    folder.judged("grade class --sandbox off --out results").grades("ann", "CE");
}

#[test]
fn a_hidden_file_is_there_for_hidden_cases_alone_and_in_no_kit() {
    let folder = Folder::new();
    folder.case("peek/sample/1", "", "open\n").case("peek/secret/1", "", "open\nclosed\n");
    folder.write("given/data.txt", "open\n").write("given/secret/more.txt", "closed\n");
    folder.write("shared/notes.txt", "").write("shared/hidden/answers.txt", "closed\n");
    folder.write(
        "grader.toml",
        "[sandbox]\nread = [\"shared\"]\n[problems.peek]\nprovided = \"given\"",
    );
    folder.write("peek.sh", "cat data.txt secret/more.txt 2>/dev/null; true\n");
    folder.judged("run peek.sh").exits(0).gives("AC AC");
    folder.grader("export kit").exits(0).says("shared/hidden/answers.txt");
    folder.shell("grep -r closed kit").exits(1);
    folder.shell("cd kit; test -f shared/notes.txt && grader run ../peek.sh").exits(0);
}

#[test]
fn declarations_that_cannot_work_are_refused_with_their_line() {
    for (keys, cause) in [
        ("submit = [\"driver.c\"]", "the staff's copy would win"),
        ("submit = [\"*.c\"]", "is not a file's name"),
        ("submit = [\"add.c\"]\nmain = \"start.c\"", "neither in `provided` nor in `submit`"),
        ("language = \"pyton\"", "there is no language `pyton`"),
        ("rules = [{ check = \"forbid\", deduct = 1 }]", "needs `names`"),
        ("tests = { framework = \"pytest\" }", "say where the tests are"),
    ] {
        let folder = with_a_driver(keys);
        folder.write("add.c", ADD).grader("run add.c").exits(2).says("grader.toml:").says(cause);
    }
}

#[test]
fn a_packages_include_folder_is_laid_over_each_program() {
    let folder = Folder::new();
    folder.write("sum/problem.yaml", "name: Sum\n").write("sum/include/c/driver.c", DRIVER);
    folder.write("sum/data/secret/1.in", "2 3\n").write("sum/data/secret/1.ans", "5\n");
    folder.write("add.c", ADD).judged("run add.c --cases sum").exits(0).gives("AC");
}

#[test]
#[ignore = "needs Python"]
fn a_provided_script_that_imports_the_program_is_its_driver() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "[problems.sum]\nprovided = \"staff\"");
    folder.write("staff/start.py", "import sum\nprint(sum.add(*map(int, input().split())))\n");
    folder.write("sum.py", "def add(a, b):\n    return a + b\n").judged("run sum.py").gives("AC");
    folder.write("staff/other.py", folder.read("staff/start.py"));
    folder.judged("run sum.py").gives("UNCLEAR").says("staff must set `main`");
}
