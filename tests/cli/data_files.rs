//! A student's data files are in the working folder.

use crate::submissions::grade_class;
use crate::support::Folder;

const OFF: &str = "--sandbox off";
const READER: &str = "#include <stdio.h>\nint main(void) { printf(\"%c\\n\", fgetc(fopen(\"data/n.txt\", \"r\"))); }";

fn each_layout_finds_its_data(flags: &str) {
    let folder = Folder::with_sum();
    folder.case("sum/2", "", "5\n");
    let five = "5\n";
    grade_class(
        &folder,
        flags,
        &[
            ("compiled", "AC", &[("sum.c", READER), ("data/n.txt", five)]),
            ("same_source", "WA", &[("sum.c", READER), ("data/n.txt", "4")]),
            ("from_the_top", "AC", &[("hw/src/sum.c", READER), ("hw/data/n.txt", five)]),
            ("beside", "AC", &[("src/sum.sh", "cat n"), ("src/n", five), ("n", "4")]),
            ("by_its_folder", "AC", &[("src/sum.sh", "cat src/n"), ("src/n", five)]),
            ("changes_it", "AC", &[("sum.sh", "cat n.in; echo 4 > n.in"), ("n.in", five)]),
            ("sourced", "AC", &[("sum.sh", ". ./lib.sh"), ("lib.sh", "echo 5\r\n")]),
            ("own_answers", "RE", &[("sum.sh", "cat 1.out"), ("1.in", ""), ("1.out", five)]),
            ("above", "UNCLEAR", &[("src/sum.sh", "cat ../n.txt"), ("n.txt", five)]),
        ],
    );
}

#[test]
fn each_case_starts_with_a_fresh_copy_of_the_data() {
    each_layout_finds_its_data(OFF);
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn the_data_is_there_in_a_sandbox_too() {
    each_layout_finds_its_data("--sandbox full");
    each_layout_finds_its_data("--sandbox basic");
}

#[test]
fn a_cases_own_files_win() {
    let folder = Folder::with_sum();
    folder.write("cases/sum/1.files/n", "5\n").write("cases/sum/1.files/d/m", "");
    folder.write("grader.toml", "defaults.input_file = 'given.txt'");
    grade_class(
        &folder,
        OFF,
        &[
            ("same_name", "AC", &[("sum.sh", "cat n"), ("n", "4\n")]),
            ("clashes", "AC", &[("sum.sh", "cat n d/m"), ("n/x", ""), ("d", "")]),
            (
                "input",
                "AC",
                &[("sum.sh", "read a b < given.txt; echo $((a + b))"), ("given.txt", "1 1\n")],
            ),
        ],
    );
}

#[test]
fn a_file_that_was_handed_in_never_passes_for_one_that_the_program_wrote() {
    let folder = Folder::with_sum();
    folder.write("cases/sum/1.expected/log/a.txt", "done\n");
    folder.write("grader.toml", "defaults.output_file = './result.txt'");
    let (result, log) = (("result.txt", "5\n"), ("log/a.txt", "done\n"));
    let (write_result, write_log) = ("echo 5 >> result.txt", "echo done >> log/a.txt");
    grade_class(
        &folder,
        OFF,
        &[
            ("no_result", "WA", &[("sum.sh", write_log), result, log]),
            ("no_log", "WA", &[("sum.sh", write_result), result, log]),
            ("both", "AC", &[("sum.sh", &format!("{write_result}; {write_log}")), result, log]),
        ],
    );
}

#[test]
fn bless_does_not_take_a_programs_data_for_its_output() {
    let folder = Folder::with_sum();
    folder.write("cases/sum/1.expected/.gitkeep", "");
    folder.write("model/sum.sh", "cat n; cp n copy").write("model/n", "5\n");
    folder.grader("bless model").exits(0);
    assert_eq!(folder.read("cases/sum/1.expected/copy"), "5\n");
    assert!(!folder.path("cases/sum/1.expected/n").exists());
}

#[test]
fn an_outcome_is_reused_until_the_data_changes() {
    let folder = Folder::with_sum();
    for (data, verdict, is_reused) in [("4", "WA", false), ("5", "AC", false), ("5", "AC", true)] {
        let ran = grade_class(
            &folder,
            OFF,
            &[("ann", verdict, &[("sum.c", READER), ("data/n.txt", data)])],
        );
        assert_eq!(ran.cases()[0]["reused"], is_reused);
    }
}

#[test]
fn paperwork_and_headers_are_no_data() {
    let files = [
        ("sum.sh", "ls -A; echo 5"),
        ("README.md", ""),
        ("report.pdf", ""),
        ("old/a.c", ""),
        ("old/a.h", ""),
    ];
    grade_class(&Folder::with_sum(), OFF, &[("ann", "AC", &files)]);
}

#[test]
fn data_over_the_limit_is_noted_and_never_a_silent_zero() {
    let large = "5\n".repeat(5 << 20);
    grade_class(
        &Folder::with_sum(),
        OFF,
        &[
            ("needs_it", "UNCLEAR", &[("sum.sh", "head -1 table.txt"), ("table.txt", &large)]),
            ("wrong", "WA", &[("sum.sh", "echo 4"), ("demo.mp4", &large)]),
        ],
    )
    .says("left out: demo.mp4");
}

#[test]
fn a_single_file_brings_the_data_that_it_names_but_none_from_the_suites_folder() {
    let folder = Folder::with_sum();
    folder.write("model/sum.c", READER).write("model/data/n.txt", "5");
    folder.write("grader.toml", "problems.sum.reference = 'model/sum.c'").judged("run").gives("AC");
    folder.write("model/a.sh", "cat 'data/n.txt' other; echo").write("model/other", "4");
    folder.judged("run model/a.sh").gives("AC");
    folder
        .write("sum.sh", "cat 'marks.csv'")
        .write("marks.csv", "5\n")
        .judged("run sum.sh")
        .gives("RE");
    folder.write("class/ann.sh", "cat 'n.txt'").write("class/n.txt", "5\n");
    folder.judged("grade class --sandbox off").grades("ann", "RE");
}

#[test]
fn a_link_to_the_suites_cases_is_no_data() {
    let folder = Folder::with_sum();
    std::os::unix::fs::symlink("cases/sum/1.out", folder.path("n.txt")).unwrap();
    folder.write("sum.sh", "cat n.txt").judged("run .").gives("RE");
}
