//! What a student gets in a kit, and does with it.

use std::fs::File;

use crate::support::{Folder, SUM_SH};

fn suite() -> Folder {
    let folder = Folder::with_sum();
    folder
        .write(
            "grader.toml",
            "[problems.sum]\nreference = 'right.sh'\nstatement = 'task.md'\nstarter = 'start'",
        )
        .write("right.sh", SUM_SH)
        .write("task.md", "Add them.")
        .write("start/sum.sh", "echo 0")
        .write("start/secret/answer.sh", SUM_SH);
    folder
}

#[test]
fn a_zip_has_the_readme_whose_command_works_and_replaces_only_a_kit() {
    let (folder, home) = (suite(), Folder::new());
    for _ in ["new", "again"] {
        folder.grader("export kit.zip").exits(0);
    }
    let files = folder.unzipped("kit.zip");
    assert_eq!(files["kit/statement/sum/task.md"], "Add them.");
    assert!(files.keys().all(|name| !name.contains("answer")));
    for (name, text) in files.iter().filter(|(name, _)| !name.ends_with('/')) {
        home.write(name, text);
    }
    let command = format!("cd kit && {}", files["kit/README.md"].lines().last().unwrap());
    home.shell(&command).exits(1).says("WA sum");
    home.write("kit/starter/sum/sum.sh", SUM_SH).shell(&command).exits(0);
    folder.zip("mine.zip", &[("a", "b")]).grader("export mine.zip").exits(2).says("is no kit");
}

#[test]
fn a_kit_is_written_over_itself_unless_someone_has_changed_it() {
    let folder = suite();
    folder.case("sum/2", "1 1\n", "2\n").grader("export kit").exits(0);
    folder
        .write("kit/.git/HEAD", "mine")
        .write("cases/sum/2.toml", "hidden = true")
        .grader("export kit")
        .exits(0);
    assert!(!folder.path("kit/cases/sum/2.in").exists() && folder.read("kit/.git/HEAD") == "mine");
    folder
        .write("kit/starter/sum/sum.sh", "my work")
        .grader("export kit")
        .exits(2)
        .says("kit/starter changed");
    assert_eq!(folder.read("kit/starter/sum/sum.sh"), "my work");
    folder.write("grader.toml", "[problems.sum]\nreference = 'start/sum.sh'\nstarter = 'start'");
    folder.grader("export other").exits(2).says("which is a reference");
}

#[test]
fn an_input_of_ones_own_is_run_and_judged_where_there_is_a_reference() {
    let folder = suite();
    folder
        .write("mine.txt", "20 22\n")
        .write("sum.sh", SUM_SH)
        .write("crash.sh", "echo so far; exit 3");
    assert_eq!(folder.grader("run sum.sh --input mine.txt").exits(0).says("AC sum").stdout, "42\n");
    folder.grader("run start/sum.sh --input mine.txt").exits(1).says("\"0\" where \"42\"");
    folder.write("grader.toml", "");
    assert_eq!(
        folder.shell("echo 1 2 | grader run sum.sh --input -").exits(0).never_says("AC").stdout,
        "3\n"
    );
    folder.grader("run crash.sh --input mine.txt").exits(1).says("so far").says("exit status 3");
    folder.grader("run sum.sh --input absent").exits(2).says("cannot read the input absent");
    folder.grader("run sum.sh --input mine.txt --json -").exits(2);
}

#[test]
fn a_zip_that_someone_has_added_to_is_not_replaced() {
    let folder = suite();
    folder.grader("export kit.zip").exits(0);
    let file = File::options().read(true).write(true).open(folder.path("kit.zip")).unwrap();
    let mut zip = zip::ZipWriter::new_append(file).unwrap();
    zip.start_file("kit/notes.txt", zip::write::SimpleFileOptions::DEFAULT).unwrap();
    zip.finish().unwrap();
    folder.grader("export kit.zip").exits(2).says("kit.zip changed");
    assert!(folder.unzipped("kit.zip").contains_key("kit/notes.txt"));
}

#[test]
fn starter_code_that_comes_along_with_a_kit_is_not_taken_for_the_work() {
    for (key, own_name) in [("submit = 'sum.sh'", "sum.sh"), ("", "homework.sh")] {
        let folder = suite();
        // The starter passes this case, so taking it would give a mark and no doubt.
        folder
            .case("sum/zero", "0 0\n", "0\n")
            .write("grader.toml", folder.read("grader.toml") + "\n" + key);
        for student in ["beside", "inside"] {
            folder.grader(&format!("export class/{student}")).exits(0);
        }
        folder
            .write(format!("class/beside/{own_name}"), SUM_SH)
            .write("class/inside/starter/sum/sum.sh", SUM_SH);
        folder.grader("grade class --sandbox off --out out").says("ignored the unchanged starter");
        assert_eq!(folder.scores(), "beside=100 inside=100");
        folder
            .write("class/beside/sum.sh", SUM_SH)
            .shell("cd class/beside && grader run . -p sum")
            .exits(0);
    }
}

#[test]
fn a_kit_that_comes_back_untouched_is_said_to_be_so() {
    let folder = suite();
    folder.grader("export class/idle").exits(0);
    folder.grader("grade class --sandbox off --out out");
    assert!(folder.read("out/feedback/idle.txt").contains("only the starter code, unchanged"));
}

#[test]
fn a_student_is_told_what_the_cases_are_worth_and_what_a_rule_costs() {
    let folder = suite();
    let rules = "\nrules = [{ check = 'forbid', names = ['read'], deduct = 10 }]";
    folder.case("sum/secret/1", "1 1\n", "2\n");
    folder.write("grader.toml", folder.read("grader.toml") + rules).grader("export kit").exits(0);
    let readme = folder.read("kit/README.md");
    assert!(
        readme.contains("2 s of CPU time and 256 MiB") && !readme.contains("Name your"),
        "{readme}"
    );
    assert!(readme.contains("worth 50 of its 100 points"), "{readme}");
    assert!(readme.contains("You lose 10 points for using what is forbidden: `read`"), "{readme}");
    folder
        .grader("run right.sh --config kit --diagnose")
        .exits(1)
        .says("100.0%")
        .never_says(" AC ")
        .says("sum scores 40 / 50 on these cases.\nLost: 10 points for rules.")
        .says("found no faulty line");
    folder
        .grader("run right.sh --input cases/sum/1.in")
        .says("rules are checked only on its cases");
}

#[test]
fn a_skipped_case_is_not_passed_off_as_a_hidden_one() {
    let folder = suite();
    folder.case("sum/2", "1 1\n", "2\n").write("cases/sum/2.toml", "skip = 'unfair'");
    folder.grader("export kit").exits(0);
    assert!(!folder.read("kit/README.md").contains("cannot see"));
}

#[test]
fn a_students_slips_in_a_kit_get_a_students_advice() {
    let folder = suite();
    folder
        .write("grader.toml", folder.read("grader.toml") + "\nsubmit = 'sum.sh'\nextract = '\\d+'");
    folder.grader("export kit").exits(0);
    let in_kit = |line: &str| folder.shell(&format!("cd kit && {line}"));
    folder
        .write("kit/hw.sh", "read a b; echo Sum: $((a + b))")
        .write("kit/cases/sum/mine.in", "1 1\n");
    in_kit("grader run hw.sh").exits(2).says("with the right answer").never_says("bless");
    folder.write("kit/cases/sum/mine.out", "2\n");
    in_kit("grader run hw.sh").exits(0).says("rename hw.sh before");
    in_kit("grader run").exits(2).says("name your program");
    for command in ["hw.sh", "test hw.sh", "check hw.sh"] {
        in_kit(&format!("grader {command}")).exits(2).says("grader run hw.sh");
    }
    folder.write("grader.toml", "").grader("export plain").exits(0);
    assert!(folder.read("plain/README.md").contains("Name your program `sum`"));
    folder.grader("run kit/hw.sh").says("It would pass with");
    folder.grader("run kit/hw.sh --config plain").exits(1).never_says("It would pass with");

    let home = Folder::new();
    home.zip("hw3.zip", &[("a", "b")])
        .grader("run sum.sh")
        .exits(2)
        .says("hw3.zip is your course's kit");
    home.grader("run sum.sh --config hw3.zip").exits(2).says("unpack it first");
}

#[test]
#[ignore = "needs AddressSanitizer"]
fn an_input_of_ones_own_can_be_diagnosed_even_if_the_run_looks_right() {
    let folder = Folder::with_sum();
    let source = "#include <stdio.h>\nint all[64];\nint main(void) {\n  int at;\n  scanf(\"%d\", &at);\n  printf(\"%d\", all[at]);\n}\n";
    folder.write("sum.c", source).write("inside", "63").write("outside", "64");
    folder.grader("run sum.c --input inside --diagnose").exits(0).says("0\nNo faulty line");
    folder.grader("run sum.c --input outside --diagnose").exits(1).says("sum.c:6:");
}

#[test]
fn a_problem_that_is_untouched_in_a_whole_kit_is_missing() {
    let folder = suite();
    let more = "\nsubmit = 'sum.sh'\nprovided = 'given'\n[problems.echo]";
    folder.write("grader.toml", folder.read("grader.toml") + more).case("echo/1", "a", "a");
    folder.write("given/help.sh", "").grader("export class/ann/kit").exits(0);
    folder.write("class/ann/kit/echo.sh", "cat");
    folder
        .judged("grade class --sandbox off")
        .grades("ann", "AC MISSING")
        .never_says("not a program");
    // Work in a file of the staff's needs a person.
    folder.write("class/ann/kit/provided/sum/help.sh", SUM_SH);
    folder.judged("grade class --sandbox off").grades("ann", "AC UNCLEAR");

    let in_kit = |line: &str| folder.shell(&format!("cd class/ann/kit && {line}"));
    in_kit("grader run sum.sh").exits(2).says("did you mean starter/sum/sum.sh?");
    folder.write("class/ann/kit/my_sum.sh", SUM_SH);
    in_kit("grader run . -p sum").says("rather than my_sum.sh");
}

#[test]
fn work_is_found_wherever_it_was_done_in_a_kit_with_several_files() {
    let folder = Folder::with_sum();
    let main = "#include <stdio.h>\n#include \"add.h\"\nint other(void);\nint main(void) { printf(\"%d\\n\", ADD + other()); }\n";
    folder.write(
        "grader.toml",
        "[problems.sum]\nstarter = 'start'\nsubmit = ['main.c', 'add.h', 'other.c']",
    );
    folder.write("start/main.c", main).write("start/add.h", "#define ADD 0\n");
    folder.write("start/other.c", "int other(void) { return 0; }\n");
    for student in ["header", "partly-copied", "stale-copy"] {
        folder.grader(&format!("export class/{student}")).exits(0);
    }
    let right = "int other(void) { return 5; }\n";
    folder
        .write("class/header/starter/sum/add.h", "#define ADD 5\n")
        .write("class/partly-copied/other.c", right)
        .write("class/stale-copy/other.c", folder.read("start/other.c"))
        .write("class/stale-copy/starter/sum/other.c", right);
    folder.grader("grade class --sandbox off --out out").exits(0);
    assert_eq!(folder.scores(), "header=100 partly-copied=100 stale-copy=100");
}
