//! Submissions that are the same apart from comments, spacing and names.

use serde_json::json;

use crate::support::{Folder, SUM_C};

const LONG: &str = r#"#include <stdio.h>
int add(int left, int right) {
    int total = left;
    for (int step = 0; step < right; step++) { total = total + 1; }
    for (int step = 0; step > right; step--) { total = total - 1; }
    return total;
}
int main(void) { int a, b; if (scanf("%d %d", &a, &b) != 2) return 1; printf("%d\n", add(a, b)); }
"#;

#[test]
fn disguised_copies_are_pointed_out_and_cost_nothing() {
    let folder = Folder::with_sum();
    let disguised = LONG
        .replace("total", "résultat")
        .replace("add", "plus")
        .replace("; ", "; /* mine */\r\n\t");
    folder
        .write("class/ann/sum.c", LONG)
        .write("class/bob/main.c", format!("// By Bob\n{disguised}"));
    folder.write("class/cy/sum.c", LONG.replace("total + 1", "1 + total"));
    folder.write("class/tiny1/sum.c", SUM_C).write("class/tiny2/sum.c", SUM_C);
    let ran = folder
        .judged("grade class --sandbox off --out out")
        .exits(0)
        .says("It costs no points:\n  ann and bob\n");
    assert_eq!(ran.json()["problems"][0]["insights"]["same_code"], json!([["ann", "bob"]]));
    assert_eq!(folder.scores(), "ann=100 bob=100 cy=100 tiny1=100 tiny2=100");
    assert!(!folder.read("out/feedback/bob.txt").contains("ann"));
    let index = folder.table("out/sources/info.csv");
    assert_eq!(
        index[..3],
        [
            ["filename", "full_name", "created_at"],
            ["./ann/sum.c", "ann", ""],
            ["./bob/main.c", "bob", ""]
        ]
    );
    folder.judged("report out --redact").never_says("same_code").never_says("code_digest");
}

#[test]
fn provided_code_is_left_out() {
    let folder = Folder::with_sum();
    let driver =
        LONG.replace("add(a, b)", "mine(a, b)").replace("int add", "int mine(int, int);\nint add");
    folder
        .write("staff/main.c", &driver)
        .write("grader.toml", "[problems.sum]\nprovided = 'staff'");
    for student in ["ann", "bob"] {
        folder.write(format!("class/{student}/main.c"), &driver);
        folder.write(format!("class/{student}/mine.c"), "int mine(int a, int b) { return a + b; }");
    }
    folder.judged("grade class --sandbox off").grades("ann", "AC").never_says("same_code");
}
