//! Unit tests as cases.

use crate::support::{Folder, each, without_measurements};

const RIGHT: &str = "def half(n):\n    return n // 2\n";
const TESTS: &str = "import unittest\nfrom half import half\n\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(half(2), 1)\n    def test_b(self): self.assertEqual(half(4), 2)\n    def test_c(self): self.assertEqual(half(6), 3)\n";
const HIDDEN: &str = "import unittest\nfrom half import half\n\nclass T(unittest.TestCase):\n    def test_giveaway(self): self.assertEqual(half(918273644), 459136822)\n";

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
    folder
        .shell("grep -rE 'giveaway|918273644|test_more' kit results/feedback scope.json")
        .exits(1);
    folder.shell("cd kit && grader run ../solution").exits(0).says("3 of 3 cases passed");

    let hidden = "groups.\"test_half/T\".hidden = true\n";
    folder.write("grader.toml", folder.read("grader.toml") + hidden);
    for command in ["export other", "grade class"] {
        folder.grader(command).exits(2).says("is hidden and its file is not");
    }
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

#[test]
#[ignore = "needs Python"]
fn state_that_a_program_keeps_gives_the_same_verdict_however_the_tests_are_picked() {
    let folder = python("unittest");
    folder.write(
        "class/ann/half.py",
        "def half(n, seen=[]):\n    seen.append(n)\n    return seen[0] // 2\n",
    );
    folder.judged("grade class --case test_half/T/test_b").gives("WA");
    folder.judged("grade class").gives("AC WA WA");
}

#[test]
#[ignore = "needs Python"]
fn no_staff_file_stands_in_for_a_students_module() {
    let folder = python("unittest");
    folder
        .write("tests/half.py", RIGHT)
        .grader("run solution")
        .exits(2)
        .says("has a name in `submit`");

    let folder = python("unittest");
    folder.write("grader.toml", folder.read("grader.toml").replace("submit = [\"half.py\"]", ""));
    folder.write("tests/secret/helpers.py", "").write("tests/secret/test_more.py", HIDDEN);
    folder.write("ann/half.py", "from helpers import half\n").write("ann/helpers.py", RIGHT);
    folder.grader("run ann --case 'test_half/*'").exits(0);
}

#[test]
fn every_c_test_counts_or_the_suite_is_refused() {
    let tap = |call: &str| {
        format!(
            "#include <stdio.h>\nint half(int), other(void);\nint main(void) {{ printf(\"%s 1 - halves\\n\", {call} ? \"ok\" : \"not ok\"); }}\n"
        )
    };
    let folder = Folder::new();
    let keys = "submit = [\"half.c\"]\nreference = \"solution\"\nrules = [{ check = \"forbid\", names = [\"goto\"], deduct = 1 }]";
    folder.write(
        "grader.toml",
        format!(
            "[problems.half]\n{keys}\ntests = {{ command = \"{{exe}}\", files = [\"checks\"] }}"
        ),
    );
    folder
        .write("checks/open.c", tap("half(2) == other()"))
        .write("checks/secret/more.c", tap("half(8) == 4"));
    let other = "#include <stdio.h>\nint other(void) { return 1; }\n";
    folder.write("solution/half.c", format!("{other}int half(int n) {{ return n / 2; }}"));
    for (code, verdicts) in [
        (format!("{other}int half(int n) {{ return 1; }}"), "AC WA"),
        (format!("{other}int half(int n) {{ printf(\"n=%d\", n); return n / 2; }}"), "AC AC"),
        (format!("{other}int half(int n) {{ printf(\"n=%d\", n); return 0; }}"), "WA WA"),
        ("int half(int n) { return n / 2; }".to_owned(), "CE AC"),
    ] {
        folder.write("half.c", code).judged("run half.c").gives(verdicts);
    }
    folder
        .write("checks/second.c", tap("1"))
        .grader("run half.c")
        .exits(2)
        .says("both have a main function");
}

#[test]
#[ignore = "needs Node.js"]
fn each_subtest_is_a_case_with_its_own_message() {
    let folder = Folder::new();
    let tests =
        "tests = { command = \"node --test-reporter=tap {files}\", files = [\"half.test.js\"] }";
    folder.write(
        "grader.toml",
        format!("[problems.half]\nsubmit = [\"half.js\"]\nreference = \"solution\"\n{tests}"),
    );
    let start = "const { describe, it } = require('node:test'), assert = require('assert'), half = require('./half');";
    let both = "it('a', () => assert.equal(half(2), 1)); it('b', () => assert.equal(half(8), 4));";
    folder.write("half.test.js", format!("{start}\ndescribe('half', () => {{ {both} }});"));
    folder
        .write("solution/half.js", "module.exports = (n) => n / 2;")
        .write("half.js", "module.exports = () => 1;");
    let ran = folder.judged("run half.js").exits(1).gives("AC WA").says("The test failed: 1 == 4");
    assert_eq!(each(&ran.cases(), "name"), ["half/a", "half/b"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_program_that_runs_when_imported_is_told_so() {
    for framework in ["unittest", "pytest"] {
        for (code, verdicts) in [("input()", "RE RE RE"), ("while True: pass", "TLE TLE TLE")] {
            let folder = python(framework);
            let ran = folder.write("half.py", format!("{RIGHT}{code}")).judged("run half.py");
            ran.gives(verdicts).says("if __name__ ==").never_says("`-s`");
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn check_tells_a_test_that_ended_late_from_one_that_was_stopped() {
    let folder = python("unittest");
    let keys = "solutions = 'known'\n[languages.python]\ntime_factor = 1\n";
    folder.write("grader.toml", folder.read("grader.toml") + keys);
    let late = "import time; end = time.process_time() + 0.32\n        while time.process_time() < end: pass";
    for (slip, is_stopped) in [(late, false), ("while True: pass", true)] {
        let ran = folder.write("known/time_limit_exceeded/half.py", on_4(slip)).grader("check");
        let ran = ran.says("should be too slow");
        assert_eq!(ran.stdout.contains("takes over"), is_stopped, "{}", ran.stdout);
    }
}
