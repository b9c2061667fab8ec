//! `diagnose` names the line at which a program goes wrong, and changes no mark.

use serde_json::Value;

use crate::support::{Folder, SUM_C};

const START: &str = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n  int a, b;\n  scanf(\"%d %d\", &a, &b);\n";

fn diagnosis_of(folder: &Folder, name: &str, source: &str) -> Value {
    let results = folder.write(name, source).judged(&format!("run {name} --diagnose")).json();
    results["submissions"][0]["problems"][0]["diagnosis"].clone()
}

fn assert_finds(found: &Value, line: u64, words: &str) {
    assert!(found["line"] == line && found["cause"].as_str().unwrap().contains(words), "{found}");
}

#[test]
#[ignore = "needs Valgrind and the sanitizers"]
fn each_kind_of_fault_in_c_has_its_line() {
    let folder = Folder::with_sum();
    let faults = [
        (
            "int count;\ncount += a;\nif (count > b) puts(\"big\");",
            8,
            "reads `count` before it is given a value",
        ),
        ("int n;\nsscanf(\"1\", \"%d\", n);", 7, "without `&`. Write `&n`"),
        ("int *n;\nsscanf(\"1\", \"%d\", n);", 7, "reads `n` before"),
        ("char word[2];\nsscanf(\"abc\", \"%s\", word);", 7, "lets scanf write past"),
        ("int n;\nint list[n];\nlist[0] = a;", 7, "given a value"),
        ("int list[2] = {0};\nlist[a + b] = 1;", 7, "index that is outside its array"),
        ("int *none = a > b + 999 ? &a : 0;\nprintf(\"%d\", *none);", 7, "null pointer"),
        ("int *one = malloc(4);\nfree(one);\n*one = a;", 8, "has been freed"),
        ("a += 2147483600;\nprintf(\"%d\", a * b);", 7, "too large for its type"),
        ("b -= b;\nprintf(\"%d\", a / b);", 7, "divides by zero"),
        (
            "int down(int n) {\nreturn n < 0 ? 0 : down(n + 1) % 7 + 1;\n}\nprintf(\"%d\", down(a));",
            7,
            "recursion",
        ),
    ];
    for (body, line, words) in faults {
        assert_finds(&diagnosis_of(&folder, "sum.c", &format!("{START}{body}\n}}\n")), line, words);
    }
    let vector =
        "#include <vector>\nint main() {\n  std::vector<int> list(2);\n  return list[2] * 0;\n}\n";
    assert_finds(&diagnosis_of(&folder, "sum.cpp", vector), 4, "index");
    // Wrong, and clean.
    assert!(diagnosis_of(&folder, "sum.c", &SUM_C.replace("a + b", "a - b")).is_null());
}

#[test]
#[ignore = "needs Python, Java and Node"]
fn an_exception_has_the_students_own_line() {
    let folder = Folder::with_sum();
    let python = "import json\n\njson.loads(input())\n";
    assert_finds(&diagnosis_of(&folder, "sum.py", python), 3, "JSONDecodeError");
    let java = "public class Sum {\n  public static void main(String[] args) {\n    new java.util.ArrayList<String>().get(4);\n  }\n}\n";
    assert_finds(&diagnosis_of(&folder, "Sum.java", java), 3, "the index is 4");
    let node = "let none;\nconsole.log(none.length);\n";
    assert_finds(&diagnosis_of(&folder, "sum.js", node), 2, "`undefined`");
}

#[test]
#[ignore = "needs Valgrind, the sanitizers and Python"]
fn a_hidden_case_gives_the_kind_and_the_line_and_no_value() {
    let folder = Folder::with_sum();
    let c = format!(
        "{START}int list[99] = {{0}};\nprintf(\"%d\\n\", a + b + list[a] + (a > 99));\n}}\n"
    );
    folder
        .case("sum/secret/big", "86421 1\n", "86422\n")
        .write("grader.toml", "feedback.diagnose = true")
        .write("class/ann.c", c)
        .write("class/bob.py", "a, b = map(int, input().split())\nif a > 99: raise type(f'E{a}Error', (Exception,), {})(a)\nprint(a + b)\n");
    folder.case("sum/secret/bigger", "986421000 1\n", "986421001\n");
    folder
        .grader("grade class --sandbox off --out out")
        .exits(0)
        .says("1 student (ann): An index is out of range.");
    folder
        .shell("cat out/feedback/*")
        .says("Line 7 uses an index that is outside its array.\n    ann.c:7: printf(")
        .says("Line 2 ends the program with an exception")
        .never_says("86421");
}

#[test]
#[ignore = "needs Valgrind and the sanitizers"]
fn staff_are_told_who_passes_by_luck_and_the_mark_stays() {
    let folder = Folder::with_sum();
    let lucky =
        format!("{START}int unset;\nif (unset == 123456789) a++;\nprintf(\"%d\\n\", a + b);\n}}\n");
    folder
        .write("grader.toml", "feedback.diagnose = true")
        .write("class/ann.c", lucky)
        .write("class/bob.c", SUM_C);
    for _ in ["found", "cached"] {
        let ran = folder.grader("grade class --sandbox off --out out -q").exits(0);
        ran.says("depend on unset memory")
            .says("ann (sum, AC), ann.c: Line 7 reads `unset`")
            .never_says("bob");
    }
    folder.shell("cat out/feedback/ann*").says("Score: 100 / 100").never_says("unset");
}

#[test]
fn a_missing_tool_leaves_a_note_for_staff_and_the_marks() {
    let folder = Folder::with_sum();
    // This compiler knows no sanitizer, and makes nothing that Valgrind could be tried on.
    let compile = r#"['sh', '-c', 'case "$*" in *sanitize*) exit 1;; esac; cc "$@"', 'cc', '-o', '{exe}', '{sources}']"#;
    folder
        .write("grader.toml", format!("feedback.diagnose = true\nlanguages.c.compile = {compile}"))
        .write("class/ann.c", format!("{START}return a / (b - b);\n}}\n"));
    let ran = folder.grader("grade class --sandbox off --out out").exits(0);
    ran.says("note: diagnose: most faults are not found");
    folder
        .shell("cat out/feedback/*")
        .says("Score: 0 / 100")
        .never_says("diagnose")
        .never_says("Line 6");
}

#[test]
#[cfg(not(portable_sandbox))]
#[ignore = "needs namespaces"]
fn a_program_has_the_same_addresses_on_every_run() {
    let folder = Folder::with_sum();
    folder.write("sum.c", format!("{START}printf(\"%p %p %p\\n\", &a, malloc(1), puts);\n}}\n"));
    let printed = || folder.judged("run sum.c --sandbox full").cases()[0]["output_digest"].clone();
    let first = printed();
    assert!(first.is_string() && (0..3).all(|_| printed() == first));
}
