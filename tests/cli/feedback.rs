//! What a student reads is short and true, and its commands work where the student is.

use crate::support::{Folder, SUM_C};

fn feedback(folder: &Folder) -> String {
    folder.grader("grade class --sandbox off --out out").exits(0);
    folder.shell("cat out/feedback/*").stdout
}

#[test]
fn many_hidden_cases_take_a_line_for_each_verdict() {
    let folder = Folder::with_sum();
    for number in 1..=40 {
        folder.case(
            &format!("sum/secret/{number}"),
            format!("{number} 100\n"),
            format!("{}\n", number + 100),
        );
    }
    folder.write(
        "class/ann.sh",
        "read a b; [ $b = 100 ] && [ $a -gt 10 ] && [ $a != 30 ] && b=0; echo $((a + b))",
    );
    let ending = "Hidden cases: 11 of 40 passed.\nhidden cases 11-29, 31-40: WA (wrong answer)\n";
    let page = feedback(&folder);
    assert!(page.contains(ending) && page.lines().count() < 10, "{page}");
}

#[test]
fn hidden_says_how_much_of_a_hidden_case_students_see() {
    let folder = Folder::with_sum();
    folder
        .case("sum/secret/minus", "-918273645 1\n", "-918273644\n")
        .write("cases/sum/secret/minus.toml", "title = 'Below zero'\nhint = 'Keep the sign.'")
        .write("class/ann.sh", "read a b; echo $((${a#-} + b))");
    for (level, shown) in [("verdict", 0), ("title", 2), ("all", 3)] {
        folder.write("grader.toml", format!("feedback.hidden = '{level}'"));
        let page = feedback(&folder);
        let report = |flag| {
            folder.grader(&format!("report out/results.json --redact {flag} -")).exits(0).stdout
        };
        for text in [page, report("--json"), report("--gradescope"), report("--html")] {
            let has =
                ["Below zero", "Keep the sign", "918273645"].map(|words| text.contains(words));
            assert_eq!(has, [0, 1, 2].map(|index| index < shown), "{level}: {text}");
        }
    }
    folder.write("grader.toml", "feedback.hidden = 'titles'");
    folder.grader("grade class --sandbox off").exits(2).says("grader.toml").says("`title`");
}

#[test]
fn the_rerun_command_needs_only_the_students_own_file() {
    let (folder, wrong) = (Folder::new(), SUM_C.replace("a + b", "a * b"));
    folder.case("sum/1", "-3 5 it's 100% \\n\t$HOME\n", "2\n").write("class/ann/my sum.c", &wrong);
    let page = feedback(&folder);
    let command = page.lines().find_map(|line| line.trim().strip_prefix("rerun: ")).unwrap();
    let home = Folder::new();
    assert_eq!(home.write("my sum.c", wrong).shell(command).exits(0).stdout, "-15\n");
    let echo = home.write(
        "my sum.c",
        "#include <stdio.h>\nint main(void) { for (int c; (c = getchar()) >= 0;) putchar(c); }",
    );
    assert_eq!(echo.shell(command).stdout, folder.read("cases/sum/1.in"));
    assert!(!page.contains("kit"));

    folder.case("sum/1", "1 2\n".repeat(500), "3\n");
    let page = feedback(&folder);
    assert!(
        page.contains("rerun: grader run . -p sum --case 1") && page.contains("the course's kit"),
        "{page}"
    );
}

#[test]
fn a_label_that_is_expected_is_no_prompt() {
    let folder = Folder::new();
    folder
        .case("bag/1", "1\n", "Backpack: G\nInventory:\n")
        .write("bag.sh", "echo Backpack:; echo Inventory:");
    folder.grader("run bag.sh").says("\" G\" is missing at the end of line 1").never_says("prompt");
}

#[test]
fn a_program_that_returns_0_is_not_told_to() {
    let folder = Folder::with_sum();
    let ending = |code: &str| SUM_C.replace("); }", &format!("); {code} }}"));
    folder
        .write("sum.c", ending("if (a) return 3; return 0;"))
        .grader("run sum.c")
        .says("exit status 0")
        .never_says("`return 0`");
    folder.write("sum.c", ending("return 1;")).grader("run sum.c").says("`return 0`");
}

#[test]
fn a_guard_for_online_judge_is_named_with_its_fix() {
    let folder = Folder::with_sum();
    let guard =
        "int a = 0, b = 0;\n#ifndef ONLINE_JUDGE\nfreopen(\"in.txt\", \"r\", stdin);\n#endif\n";
    folder.write("class/ann.c", SUM_C.replace("int a, b;", guard));
    folder
        .grader("grade class --sandbox off")
        .says("reads in.txt")
        .says("compile_flags = \"-DONLINE_JUDGE\"");
    folder.write("grader.toml", "[defaults]\ncompile_flags = \"-DONLINE_JUDGE\"");
    assert_eq!(folder.judged("grade class --sandbox off").student("ann")["score"], 100.0);
}

#[test]
#[ignore = "needs the sanitizers"]
fn a_sanitizers_report_keeps_the_students_own_frame() {
    let folder = Folder::new();
    folder
        .case("word/1", "a".repeat(30), "ok\n")
        .write("grader.toml", "problems.word.compile_flags = '-g -fsanitize=address'")
        .write(
            "word.c",
            "#include <stdio.h>\nint main(void) { char word[4];\nscanf(\"%s\", word); }\n",
        );
    folder.grader("run word.c").exits(1).says("word.c:3");
}

#[test]
#[ignore = "needs Java"]
fn the_rerun_command_starts_a_java_class_by_its_real_name() {
    let folder = Folder::with_sum();
    let source = "package lab; public class Sum { public static void main(String[] a) { System.out.println(7); } }";
    let page = feedback(folder.write("class/ann/Sum.java", source));
    let command = page.lines().find_map(|line| line.trim().strip_prefix("rerun: ")).unwrap();
    assert_eq!(Folder::new().write("Sum.java", source).shell(command).exits(0).stdout, "7\n");
}
