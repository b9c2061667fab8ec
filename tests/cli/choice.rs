//! `files` and an exact name outrank every guess, and a guess that earns nothing goes to a person.

use crate::submissions::grade_class;
use crate::support::{Folder, SUM_C, SUM_SH};

const OFF: &str = "--sandbox off";
const ADD: &str = "int add(int a, int b) { return a + b; }";
const CALLER: &str =
    "#include <stdio.h>\nint add(int, int);\nint main(void) { printf(\"%d\\n\", add(2, 3)); }";
const SCRATCH: &str = "int add(int, int); int main(void) { return add(0, 0); }";

#[test]
fn a_listed_or_named_file_is_linked_with_the_staffs_main_and_not_the_students() {
    let folder = Folder::with_sum();
    folder.write("staff/driver.c", CALLER).write(
        "grader.toml",
        "problems.sum.files = ['add.c', 'sub.c']\nsandbox.read = ['staff']\n[languages.c]\n\
         compile = 'gcc -o {exe} {sources} {config_dir}/staff/driver.c'\nhello = ''",
    );
    let scratch = ("my_try.c", SCRATCH);
    let ran = grade_class(
        &folder,
        OFF,
        &[
            ("listed", "AC", &[("add.c", ADD), scratch]),
            ("two", "AC", &[("add.c", ADD), ("sub.c", "int sub;"), ("main.c", SCRATCH)]),
            ("named", "AC", &[("sum.c", ADD), scratch]),
            (
                "made",
                "AC",
                &[("add.c", ADD), scratch, ("Makefile", "try: my_try.c add.c\n\tcc -o try $^")],
            ),
            ("wrong", "WA", &[("add.c", &ADD.replace('+', "*")), scratch]),
            ("broken", "CE", &[("add.c", "broken"), scratch]),
        ],
    );
    assert_eq!(ran.student("listed")["problems"][0]["program"], "add.c");
}

#[test]
fn a_named_file_that_does_not_build_alone_gives_way_to_its_caller() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "languages.c.compile = 'gcc -Wall -o {exe} {sources}'");
    let ran = grade_class(
        &folder,
        OFF,
        &[
            ("right", "AC", &[("sum.c", ADD), ("main.c", CALLER)]),
            ("scratch", "UNCLEAR", &[("sum.c", ADD), ("my_try.c", SCRATCH)]),
            ("broken", "CE", &[("sum.c", ADD), ("main.c", "int main(void) { oops; }")]),
        ],
    );
    assert_eq!(ran.student("right")["problems"][0]["program"], "main.c");
    ran.says("took main.c as the program").says("oops");
}

#[test]
fn an_exact_name_is_no_guess_unless_its_file_does_nothing() {
    let uses_it = ". \"$(dirname \"$0\")/sum.sh\"\n";
    let (library, scratch) = ("add() { echo $(($1 + $2)); }\n", format!("{uses_it}echo my test"));
    let caller = format!("{uses_it}read a b; add $a $b");
    grade_class(
        &Folder::with_sum(),
        OFF,
        &[
            ("right", "AC", &[("sum.sh", SUM_SH), ("run.sh", &scratch)]),
            ("wrong", "WA", &[("sum.sh", "read a b; echo $a"), ("run.sh", &scratch)]),
            ("library", "AC", &[("sum.sh", library), ("app.sh", &caller)]),
            ("only_a_test", "UNCLEAR", &[("sum.sh", library), ("run.sh", &scratch)]),
            (
                "self_test",
                "UNCLEAR",
                &[("sum.sh", &format!("{library}add 1 1")), ("main.sh", &caller)],
            ),
            ("in_folder", "AC", &[("Sum/S_U_M.sh", SUM_SH), ("Sum/main.sh", "echo 4")]),
        ],
    );
}

#[test]
fn files_outrank_a_usual_name_and_a_problems_name() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "problems.sum.files = ['q1*']");
    grade_class(
        &folder,
        OFF,
        &[
            (
                "usual",
                "AC",
                &[("q1.sh", SUM_SH), ("q1_lib.sh", "f() { :; }"), ("main.sh", "echo 4")],
            ),
            ("named", "AC", &[("q1.sh", SUM_SH), ("sum.sh", "echo 4")]),
            ("wrong", "WA", &[("q1.sh", "echo 4"), ("sum.sh", SUM_SH)]),
        ],
    );
}

#[test]
fn a_guess_that_earns_nothing_is_unclear() {
    let folder = Folder::with_sum();
    folder.case("sum/2", "1 1\n", "2\n");
    let (right, wrong) = (("hw.sh", SUM_SH), "echo 4");
    let ran = grade_class(
        &folder,
        OFF,
        &[
            ("usual", "UNCLEAR", &[("main.sh", wrong), right]),
            ("loose", "UNCLEAR", &[("sum_demo.sh", wrong), right]),
            ("shallow", "UNCLEAR", &[("sum.sh", wrong), ("final/sum.sh", SUM_SH)]),
            ("importer", "UNCLEAR", &[("try.sh", ". ./hw.sh; echo done"), right]),
            ("compiled", "UNCLEAR", &[("gen.c", "int main(void) {}"), right]),
            ("half", "WA", &[("main.sh", "echo 5"), right]),
            ("its_test", "AC", &[("test_sum.sh", wrong), right]),
            ("alone", "WA", &[("my_sum.sh", wrong)]),
            ("tested", "WA", &[("hw.sh", wrong), ("test.sh", "sh hw.sh")]),
        ],
    );
    assert!(ran.student("usual")["score"].is_null() && ran.student("half")["score"] == 50.0);
    ran.says("main.sh earns nothing. The real program may be hw.sh");
    // The command that repeats one failed case must show that failure.
    folder.judged("run class/half --case 2").gives("WA");
    for (student, verdict) in [("usual", "UNCLEAR"), ("half", "WA")] {
        for shard in [1, 2] {
            folder.grader(&format!("run class/{student} --shard {shard}/2 --json {shard}.json"));
        }
        folder.judged("report 1.json 2.json").grades(student, verdict);
    }
}

#[test]
fn a_configured_language_need_not_have_the_comments_of_c() {
    let folder = Folder::with_sum();
    let language = "[languages.z]\nextensions = ['z']\nrun = 'sh {main}'\nmain = 'main\\(\\)'\n";
    let program = "ls /none/* 2>&-\nx=a//b; main() { echo 5; }\nmain\n: */";
    let files = [("a.z", program), ("b.z", "# main() is in a.z\nf() { :; }")];
    for comments in ["", "comments = ['#']"] {
        folder.write("grader.toml", format!("{language}{comments}"));
        grade_class(&folder, OFF, &[("ann", "AC", &files)]);
    }
    folder.write("grader.toml", format!("{language}comments = ['REM', 'BEGIN END']"));
    grade_class(
        &folder,
        OFF,
        &[("bob", "AC", &[files[0], ("b.z", "BEGIN\nmain()\nEND REM main()")])],
    );
    folder.write("grader.toml", format!("{language}comments = ['']"));
    folder.grader("grade class").exits(2).says("each of `comments`");
}

#[test]
fn a_student_whose_work_the_config_names_is_still_graded() {
    for (file, key) in [
        ("best/sum.sh", "reference = 'class/best/sum.sh'"),
        ("best/sum.sh", "reference = 'class/best'"),
        ("best.sh", "reference = 'class/best.sh'"),
        ("best/sum/a.sh", "reference = 'class/best/sum'"),
        ("best/sum.sh", "generator = 'class/best/sum.sh'"),
        ("best/accepted/sum.sh", "solutions = 'class/best'"),
    ] {
        let folder = Folder::with_sum();
        folder.write(format!("class/{file}"), SUM_SH).write("class/other/sum.sh", "echo 4");
        folder.write("grader.toml", format!("problems.sum.{key}"));
        folder
            .judged("grade class --sandbox off --out out")
            .grades("best", "AC")
            .grades("other", "WA");
        folder.judged("run out/sources/best").gives("AC");
        folder.judged(&format!("run class/{}", file.split('/').next().unwrap())).gives("AC");
    }
}

#[test]
fn beside_the_config_the_suites_own_programs_are_nobodys_work() {
    let folder = Folder::with_sum();
    folder.write("model/sum.c", SUM_C).write("gen.sh", "echo 5").write("ann.sh", "echo 4");
    folder.write("grader.toml", "[problems.sum]\nreference = 'model/sum.c'\ngenerator = 'gen.sh'");
    folder.judged("run .").gives("WA");
    let ran = folder.judged("grade . --sandbox off").grades("ann", "WA");
    assert_eq!(ran.json()["submissions"].as_array().unwrap().len(), 1);
    ran.says("not graded: gen.sh and model/sum.c");
}
