//! Which program in a submission answers which problem.

use crate::support::{Folder, Ran, SUM_C};

const MAIN_WITH_HELPER: &str =
    "#include <stdio.h>\n#include \"five.h\"\nint main(void) { printf(\"%d\\n\", five()); }";

/// The problems `gold-miner` and `sum`, whose answers are `gold` and `5`.
fn two_problems() -> Folder {
    let folder = Folder::with_sum();
    folder
        .case("gold-miner/1", "", "gold\n")
        .write("grader.toml", "[problems.gold-miner]\nnumber = 14265\n");
    folder
}

fn graded(files: &[(&str, &str)], flags: &str) -> Ran {
    let folder = two_problems();
    for (name, content) in files {
        folder.write(format!("class/ann/{name}"), content);
    }
    folder.judged(&format!("grade class --sandbox off {flags}")).exits(0)
}

#[test]
fn programs_are_found_by_name_or_number_in_any_spelling_and_wrapper() {
    for name in ["Gold_Miner.sh", "14265.sh", "goldminer/main.sh", "hw1/src/GOLD MINER.SH"] {
        graded(&[(name, "echo gold"), ("notes.txt", ""), ("__MACOSX/._sum.sh", "")], "")
            .grades("ann", "AC MISSING");
    }
}

#[test]
fn every_guess_is_noted() {
    graded(&[("ann_goldMiner_final.sh", "echo gold")], "")
        .grades("ann", "AC MISSING")
        .says("took ann_goldMiner_final.sh");
    graded(&[("sum.sh", "echo 5"), ("old/sum.sh", "echo 4")], "")
        .grades("ann", "MISSING AC")
        .says("rather than old/sum.sh");
    graded(&[("sum.sh", "echo 5"), ("14265.sh", "echo gold"), ("x.sh", "")], "")
        .grades("ann", "AC AC")
        .says("did not run: x.sh");
}

#[test]
fn an_unclear_choice_lists_the_candidates_and_is_never_a_zero() {
    let ran = graded(&[("sum.sh", "echo 5"), ("sum.py", "print(5)")], "")
        .grades("ann", "MISSING UNCLEAR")
        .says("sum.py and sum.sh");
    assert!(
        ran.student("ann")["score"].is_null()
            && ran.student("ann")["problems"][1]["score"].is_null()
    );
    graded(&[("sum.sh", "echo 5"), ("q1.sh", "echo gold")], "")
        .grades("ann", "UNCLEAR AC")
        .says("q1.sh");
    graded(&[("sum.sh", "echo 5"), ("gold-miner.docx", "")], "")
        .grades("ann", "UNCLEAR AC")
        .says("gold-miner.docx");
    graded(&[("homework.pdf", "")], "").grades("ann", "UNCLEAR UNCLEAR");
    graded(&[("a.sh", "echo 5"), ("b.sh", "echo 6")], "-p sum")
        .grades("ann", "UNCLEAR")
        .says("a.sh and b.sh");
}

#[test]
fn with_one_problem_any_program_will_do_but_not_another_problems() {
    graded(&[("homework.sh", "echo 5")], "-p sum").grades("ann", "AC");
    graded(&[("homework.sh", "echo 5"), ("14265.sh", "echo gold")], "-p sum").grades("ann", "AC");
    graded(&[("14265.sh", "echo gold")], "-p sum").grades("ann", "MISSING");
}

#[test]
fn a_program_may_have_several_files_and_a_broken_neighbour_does_not_harm_it() {
    let helper = [("five.h", "int five(void);"), ("five.c", "int five(void) { return 5; }")];
    let other = [
        ("gold_miner.c", "#include \"pit.h\"\nint main(void) { return pit(); }"),
        ("pit.h", ""),
        ("pit.c", "broken"),
    ];
    graded(&[&[("sum.c", MAIN_WITH_HELPER)], &helper[..], &other].concat(), "")
        .grades("ann", "CE AC");
    let in_folder = [
        ("sum/a.c", MAIN_WITH_HELPER),
        ("sum/five.h", helper[0].1),
        ("sum/lib/impl.c", helper[1].1),
    ];
    graded(&in_folder, "").grades("ann", "MISSING AC");
    let included_whole = [
        ("sum.c", &*MAIN_WITH_HELPER.replace("five.h", "five.c")),
        helper[1],
        ("test.c", "int main(void) {}"),
    ];
    graded(&included_whole, "-p sum").grades("ann", "AC");
}

#[test]
fn a_single_file_runs_on_the_problem_that_it_is_named_after_with_what_it_includes() {
    let folder = two_problems();
    folder
        .write("Sum.c", MAIN_WITH_HELPER)
        .write("five.h", "#define five() 5")
        .write("other.c", "broken");
    folder.judged("run Sum.c").exits(0).grades("Sum", "AC");
    folder
        .write("mine.sh", "echo gold")
        .grader("run mine.sh")
        .exits(2)
        .says("gold-miner and sum with -p");
    folder.grader("run mine.sh -p 14265").exits(0);
    folder.grader("run absent.c").exits(2).says("cannot open absent.c");
}

#[test]
fn a_link_out_of_a_submission_is_not_followed() {
    let folder = two_problems();
    folder.write("class/ann/sum.sh", "echo 5").write("class/bob/readme.txt", "");
    std::os::unix::fs::symlink("../ann/sum.sh", folder.path("class/bob/sum.sh")).unwrap();
    folder
        .judged("grade class --sandbox off -p sum")
        .grades("ann", "AC")
        .grades("bob", "UNCLEAR")
        .says("link");
}

#[test]
fn a_student_with_one_file_gets_none_of_the_others() {
    let folder = Folder::with_sum();
    folder.write("class/ann.sh", ". \"$(dirname \"$0\")/bob.sh\"").write("class/bob.sh", "echo 5");
    folder.judged("grade class --sandbox off").grades("ann", "RE").grades("bob", "AC");
}

#[test]
fn a_program_is_built_however_its_files_are_laid_out() {
    let (header, five) = ("int five(void);", "int five(void) { return 5; }");
    let with_own_main = format!("{five}\n#ifdef TEST\nint main(void) {{}}\n#endif");
    let from_above = MAIN_WITH_HELPER.replace("five.h", "../common/five.h");
    let layouts: [&[(&str, &str)]; 9] = [
        &[("src/main.c", MAIN_WITH_HELPER), ("include/five.h", header), ("src/impl.c", five)],
        &[("sum/main.c", &from_above), ("common/five.h", header), ("common/five.c", five)],
        &[("sum.c", MAIN_WITH_HELPER), ("five.h", header), ("five.c", &with_own_main)],
        &[("sum.c", MAIN_WITH_HELPER), ("five.h", header), ("five.c", five), ("old/five.c", five)],
        &[("sum.c", MAIN_WITH_HELPER), ("five.h", header), ("impl.c", five), ("gold_miner.sh", "")],
        &[("main.c", MAIN_WITH_HELPER), ("five.h", header), ("sum.c", five), ("gold_miner.sh", "")],
        &[("sum.c", SUM_C), ("notes.c", "not code")],
        &[("hw.c", SUM_C), ("Makefile", "report.pdf: report.tex\n\tpdflatex report")],
        &[("hw.c", SUM_C), ("run.sh", "gcc hw.c && ./a.out"), ("sum_report.pdf", "")],
    ];
    for files in layouts {
        graded(files, "-p sum").grades("ann", "AC");
    }
}

#[test]
#[ignore = "needs Python, Go, Java, Node.js, g++ and make"]
fn each_languages_usual_layouts_work() {
    let gold = ("gold_miner.sh", "");
    let go_main = "package main\nfunc main() { say() }";
    let go_helper = "package main\nimport \"fmt\"\nfunc say() { fmt.Println(5) }";
    let java = "public class Sum { public static void main(String[] a) { String s = \"Mine\"; System.out.println(util.U.N); } }";
    let makefile = "all: sum gold_miner\nsum: CFLAGS = -DFIVE=5\n";
    let layouts: [&[(&str, &str)]; 10] = [
        &[("hw.py", "def f(): return 5\nprint(f())"), ("test_hw.py", "from hw import f")],
        &[("sum/__init__.py", "N = 5"), ("main.py", "import sum\nprint(sum.N)")],
        &[("sum.py", "from lib import (\n u,\n)\nprint(u.N)"), ("lib/u.py", "N = 5"), gold],
        &[("sum.py", "print(open(__file__[:-6] + 'n.dat').read())"), ("n.dat", "5"), gold],
        &[("sum.go", go_main), ("main.go", go_helper), gold],
        &[
            ("a/sum.js", "console.log(require('../lib/u'))"),
            ("lib/u.js", "module.exports = 5"),
            gold,
        ],
        &[
            ("src/sum/Sum.java", java),
            ("src/util/U.java", "package util; public class U { public static int N = 5; }"),
        ],
        &[("sum.C", "#include <iostream>\nint main() { std::cout << \"5\\n\"; }")],
        &[
            ("sum.c", "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", FIVE); }"),
            ("gold_miner.c", "int main(void) {}"),
            ("Makefile", makefile),
        ],
        &[("sum.py", "print(5)"), ("ref.c", "broken"), ("Makefile", "test:\n\tfalse")],
    ];
    for files in layouts {
        graded(files, "-p sum").grades("ann", "AC");
    }
    let folder = two_problems();
    folder.write("sum.py", b"# Jos\xe9\nprint(5)").judged("run sum.py").gives("AC");
    folder
        .write("sum/Makefile", "all:\n\tzorkcc a.c")
        .judged("run sum")
        .exits(2)
        .gives("ERROR")
        .says("zorkcc");
}

#[test]
fn a_silent_program_beside_an_unused_one_is_for_a_person_to_judge() {
    graded(&[("sum.sh", "five() { echo 5; }"), ("app.sh", "echo 5")], "-p sum")
        .grades("ann", "UNCLEAR")
        .says("app.sh");
    graded(&[("sum.sh", "five() { echo 5; }")], "-p sum").grades("ann", "WA");
    graded(&[("sum/sum.sh", "echo 5"), ("sum/other.sh", "echo gold")], "")
        .grades("ann", "UNCLEAR AC");
}

#[test]
fn a_loose_folder_name_hides_no_problem_and_a_out_answers_none() {
    let folder = two_problems();
    folder.write("ann-sum-hw/sum.sh", "echo 5").write("ann-sum-hw/gold-miner.sh", "echo lead");
    folder.grader("run ann-sum-hw").exits(1);
    folder
        .case("a/1", "", "")
        .write("class/#12/sum.sh", "echo 5")
        .shell("cp /bin/true 'class/#12/a.out'")
        .exits(0);
    folder.judged("grade class --sandbox off").grades("#12", "MISSING MISSING AC");
}

#[test]
fn the_config_can_name_a_problems_files() {
    let folder = two_problems();
    folder.write(
        "grader.toml",
        "[problems.sum]\nfiles = ['q1.*', 'five.*']\n[problems.gold-miner]\nfiles = ['q2/']",
    );
    folder
        .write("class/ann/hw/Q1.c", MAIN_WITH_HELPER)
        .write("class/ann/hw/five.h", "int five(void);");
    folder
        .write("class/ann/hw/five.c", "int five(void) { return 5; }")
        .write("class/ann/hw/q2/x.sh", "echo gold");
    folder.judged("grade class --sandbox off").grades("ann", "AC AC");
    folder.grader("run class/ann/hw/Q1.c").exits(0);
}

/// A student's id, the verdict that they should get, and their files.
pub type Student<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

/// Writes the students into `class/`, grades them, and checks each verdict.
#[track_caller]
pub fn grade_class(folder: &Folder, flags: &str, students: &[Student]) -> Ran {
    for (id, _, files) in students {
        for (name, content) in *files {
            folder.write(format!("class/{id}/{name}"), content);
        }
    }
    let ran = folder.judged(&format!("grade class -v {flags}"));
    students.iter().fold(ran, |ran, (id, verdict, _)| ran.grades(id, verdict))
}
