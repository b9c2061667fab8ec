//! What a student gets in a kit, and does with it.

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
