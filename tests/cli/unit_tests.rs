//! Unit tests as cases.

use crate::support::{Folder, each, without_measurements};

const RIGHT: &str = "def half(n):\n    return n // 2\n";
const TESTS: &str = "import unittest\nfrom half import half\n\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(half(2), 1)\n    def test_b(self): self.assertEqual(half(4), 2)\n    def test_c(self): self.assertEqual(half(6), 3)\n";
const HIDDEN: &str = "import unittest\nfrom half import half\n\nclass T(unittest.TestCase):\n    def test_giveaway(self): self.assertEqual(half(86420), 43210)\n";

fn python(framework: &str) -> Folder {
    let folder = Folder::new();
    let tests = format!("tests = {{ framework = \"{framework}\", files = [\"tests\"] }}");
    let keys = "submit = [\"half.py\"]\nreference = \"solution/half.py\"\ntime = \"300ms\"";
    folder.write("grader.toml", format!("[problems.half]\n{keys}\n{tests}\n"));
    folder.write("solution/half.py", RIGHT).write("tests/test_half.py", TESTS);
    folder
}

fn on_4(slip: &str) -> String {
    format!(
        "import os, sys, unittest\ndef half(n):\n    if n == 4:\n        {slip}\n    return n // 2\n"
    )
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_hangs_crashes_or_exits_costs_only_itself() {
    for framework in ["unittest", "pytest"] {
        let folder = python(framework);
        for (slip, verdicts) in [
            ("return 0", "AC WA AC"),
            ("1 / 0", "AC RE AC"),
            ("while True: pass", "AC TLE AC"),
            ("sys.exit(0)", "AC RE AC"),
            ("os._exit(0)", "AC RE AC"),
            ("os.abort()", "AC RE AC"),
        ] {
            folder.write("half.py", on_4(slip)).judged("run half.py").exits(1).gives(verdicts);
        }
        let ran = folder.write("half.py", on_4("1 / 0")).grader("run half.py");
        ran.says("half.py:4: 1 / 0").says("self.assertEqual(half(4), 2)");
        folder.write("half.py", on_4("raise unittest.SkipTest")).grader("run half.py").exits(1);
        folder.write("half.py", "raise SystemExit\n").judged("run half.py").gives("RE RE RE");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_hidden_test_reaches_no_feedback_and_no_kit() {
    let folder = python("unittest");
    folder.write("tests/secret/test_more.py", HIDDEN);
    let spy = "import glob\ndef half(n):\n    raise Exception([open(f).read() for f in glob.glob('**/test_m*.py', recursive=True)])\n";
    folder.write("class/spy/half.py", spy);
    folder
        .grader("grade class -v --out results --gradescope scope.json")
        .exits(0)
        .says("test_giveaway");
    folder.grader("export kit").exits(0).says("left out 1 hidden case");
    folder.shell("grep -rE 'giveaway|86420|test_more' kit results/feedback scope.json").exits(1);
    folder.shell("cd kit && grader run ../solution").exits(0).says("3 of 3 cases passed");

    let hidden = "groups.\"test_half/T\".hidden = true\n";
    folder.write("grader.toml", folder.read("grader.toml") + hidden);
    folder.grader("export other").exits(2).says("its file would be in the kit");
}

#[test]
#[ignore = "needs Python"]
fn regrades_and_shards_give_the_same_results() {
    let folder = python("unittest");
    folder.write("class/ann/half.py", RIGHT).write("class/bob/half.py", on_4("return 0"));
    let whole = without_measurements(folder.judged("grade class").json());
    let again = folder.judged("grade class");
    assert!(again.cases().iter().all(|case| case["reused"] == true));
    assert_eq!(without_measurements(again.json()), whole);
    for shard in [1, 2] {
        folder.grader(&format!("grade class --shard {shard}/2 --json {shard}.json")).exits(0);
    }
    let merged = without_measurements(folder.judged("report 1.json 2.json").json());
    assert_eq!(merged["submissions"], whole["submissions"]);
    folder.write("tests/test_half.py", TESTS.replace("half(4), 2", "half(5), 2"));
    folder.judged("grade class --out results").grades("bob", "AC");
}

#[test]
#[ignore = "needs Python"]
fn a_missing_framework_is_an_error_that_says_how_to_install_it() {
    let folder = python("pytest");
    let bare = "[languages.python]\nrun = \"bare/bin/python3 {main}\"\nread = [\"bare\"]\n";
    folder.shell("/usr/bin/python3 -m venv --without-pip bare").exits(0);
    folder.write("grader.toml", folder.read("grader.toml") + bare);
    folder.grader("run solution").exits(2).says("ERROR").says("install pytest");
}

#[test]
#[ignore = "needs JUnit"]
fn junit_4_and_5_name_the_students_line() {
    for imports in [
        "import org.junit.Test; import static org.junit.Assert.*;",
        "import org.junit.jupiter.api.Test; import static org.junit.jupiter.api.Assertions.*;",
    ] {
        let folder = Folder::new();
        let tests = "tests = { framework = \"junit\", files = [\"HalfTest.java\"] }";
        folder.write("grader.toml", format!("[problems.half]\nreference = \"solution\"\n{tests}"));
        let methods =
            String::from_iter([("a", 2), ("b", 4), ("c", 6), ("d", 8)].map(|(name, n)| {
                format!("@Test public void {name}() {{ assertEquals({}, Half.of({n})); }}\n", n / 2)
            }));
        folder.write("HalfTest.java", format!("{imports}\npublic class HalfTest {{\n{methods}}}"));
        let class = |slips| {
            format!("public class Half {{ static int of(int n) {{\n{slips}\nreturn n / 2; }} }}")
        };
        folder.write("solution/Half.java", class(""));
        folder.write("ann/Half.java", class("if (n == 2) return 7; if (n == 4) System.exit(0);\nif (n == 6) return 1 / (n - 6);"));
        let ran = folder.judged("run ann").exits(1).gives("WA RE RE AC");
        ran.says("but was").says("Half.java:3: if (n == 6)");
    }
}

#[test]
fn a_command_may_print_tap_or_write_junit_xml() {
    let folder = Folder::new();
    let tap = "#include <stdio.h>\nint half(int);\nint main(void) {\nputs(\"1..2\");\nprintf(\"%s 1 - small\\n\", half(2) == 1 ? \"ok\" : \"not ok\");\nprintf(\"%s 2 - large\\n\", half(80) == 40 ? \"ok\" : \"not ok\");\n}\n";
    let keys = "[problems.half]\nsubmit = [\"half.c\"]\nreference = \"solution\"\n";
    folder.write(
        "grader.toml",
        format!("{keys}tests = {{ command = \"{{exe}}\", files = [\"tests.c\"] }}"),
    );
    folder.write("tests.c", tap).write("solution/half.c", "int half(int n) { return n / 2; }");
    folder.write("half.c", "int half(int n) { return 1; }");
    let ran = folder.judged("run half.c").exits(1);
    let outcomes = |field| each(&ran.cases(), field);
    let mut pairs = Vec::from_iter(outcomes("name").into_iter().zip(outcomes("verdict")));
    pairs.sort();
    assert_eq!(pairs, [("large".into(), "WA".into()), ("small".into(), "AC".into())]);
    folder.write("half.c", "#include <stdlib.h>\nint half(int n) { exit(0); }");
    folder.judged("run half.c").exits(1).gives("RE RE");

    let xml = "[ \"$(sh half.sh 8)\" = 4 ] || fault='<failure message=\"not 4\"/>'\necho \"<testsuite><testcase name='eight'>$fault</testcase></testsuite>\" > \"$1\"\n";
    let tests = "tests = { command = \"sh tests.sh {report}\", names = [\"eight\"] }";
    folder
        .write("grader.toml", format!("[problems.half]\nsubmit = [\"half.sh\"]\n{tests}"))
        .write("tests.sh", xml);
    folder.write("half.sh", "echo $(($1 / 2))").judged("run half.sh").exits(0).gives("AC");
    folder.write("half.sh", "echo 3").judged("run half.sh").exits(1).gives("WA").says("not 4");
}
