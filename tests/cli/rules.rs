//! Rules that deduct points, and a case's `title`, `hint` and `points` in the reports.

use crate::support::{Folder, SUM_C};

fn with_rules(rules: &str) -> Folder {
    let folder = Folder::with_sum();
    folder.write("grader.toml", format!("[problems.sum]\nrules = [{rules}]\n"));
    folder
}

/// The statements are on line 4.
fn sum_after(statements: &str) -> String {
    let start = "#include <stdlib.h>\n".to_owned();
    start + &SUM_C.replace("{ int a", &format!("{{\n{statements}\nint a"))
}

#[track_caller]
fn assert_scores(folder: &Folder, flags: &str, scores: &[(&str, f64)]) -> String {
    let ran = folder.judged(&format!("grade class {flags}")).exits(0);
    for (student, score) in scores {
        assert_eq!(ran.student(student)["score"], *score, "{student} in {}", ran.all());
    }
    ran.stdout
}

#[test]
#[cfg(not(portable_sandbox))]
#[ignore = "needs AddressSanitizer, Valgrind, user namespaces and Landlock"]
fn both_memory_tools_find_the_line_at_every_level() {
    for tool in ["sanitizer", "valgrind"] {
        let folder =
            with_rules(&format!("{{ check = \"memory\", deduct = 10, tool = \"{tool}\" }}"));
        folder.write(
            "grader.toml",
            folder.read("grader.toml") + "time = \"100ms\"\nmemory = \"16MiB\"",
        );
        folder.write("class/clean/sum.c", sum_after("free(malloc(8));"));
        folder.write(
            "class/leak/sum.c",
            sum_after("for (int i = 0; i < 3; i++) *(char *)malloc(8) = 1;"),
        );
        folder.write("class/overflow/sum.c", sum_after("char *p = malloc(8); p[8] = 1; free(p);"));
        for level in ["full", "basic", "off"] {
            let scores = [("clean", 100.0), ("leak", 90.0), ("overflow", 90.0)];
            let json = assert_scores(&folder, &format!("--sandbox {level}"), &scores);
            assert!(json.contains("sum.c:4: for") && json.contains("sum.c:4: char"), "{json}");
        }
    }
}

#[test]
fn names_in_comments_strings_and_longer_names_do_not_count() {
    let folder = with_rules(
        "{ check = \"forbid\", names = [\"abs\", \"goto\"], deduct = 70 }, { check = \"require\", names = [\"free\"], deduct = 40 }",
    );
    folder.write(
        "class/good/sum.c",
        sum_after("/* goto */ free(0); (void)labs(sizeof \"abs(1)\"); // abs"),
    );
    folder.write("class/twice/sum.c", sum_after("free(0); (void)abs(1); goto on; on:;"));
    folder.write("class/both/sum.c", sum_after("/* free(0) */ (void)abs(1);"));
    assert_scores(&folder, "--sandbox off", &[("good", 100.0), ("twice", 30.0), ("both", 0.0)]);
}

#[test]
fn a_warning_costs_points_also_on_a_regrade_and_in_shards() {
    let folder = with_rules("{ check = \"warnings\", deduct = 5 }");
    folder.write("class/clean/sum.c", SUM_C).write("class/sloppy/sum.c", sum_after("int unused;"));
    for _ in 0..2 {
        assert_scores(
            &folder,
            "--sandbox off --out results",
            &[("clean", 100.0), ("sloppy", 95.0)],
        );
    }
    for shard in [1, 2] {
        folder
            .grader(&format!("grade class --sandbox off --shard {shard}/2 --json {shard}.json"))
            .exits(0);
    }
    let problem = folder.judged("report 1.json 2.json").student("sloppy")["problems"][0].take();
    assert_eq!([&problem["raw_score"], &problem["score"]], [100.0, 95.0]);
    assert!(problem["deductions"][0]["reason"].as_str().unwrap().contains("unused"));
}

#[test]
fn a_linter_decides_by_its_status_and_one_that_is_missing_is_an_error() {
    let folder = with_rules("{ check = \"command\", command = \"sh style.sh\", deduct = 5 }");
    folder.write("style.sh", "! grep -n TODO \"$@\"");
    folder.write("class/done/sum.c", SUM_C).write("class/open/sum.c", sum_after("// TODO"));
    assert!(
        assert_scores(&folder, "--sandbox off", &[("done", 100.0), ("open", 95.0)])
            .contains("4:// TODO")
    );
    folder
        .write("grader.toml", folder.read("grader.toml").replace("sh style.sh", "no-such-linter"));
    folder
        .judged("grade class --sandbox off")
        .exits(2)
        .grades("done", "ERROR")
        .says("no-such-linter");
}

#[test]
fn check_tries_the_rules_on_the_reference() {
    let folder = with_rules("{ check = \"forbid\", names = [\"abs\"], deduct = 5 }");
    folder.write("grader.toml", folder.read("grader.toml") + "reference = \"sum.c\"");
    folder.write("sum.c", SUM_C).grader("check").exits(0).says("the reference keeps 1 rule");
    folder
        .write("sum.c", sum_after("(void)abs(1);"))
        .grader("check")
        .says("breaks the `forbid` rule");
}

#[test]
fn every_report_has_the_deduction_and_the_cases_title_hint_and_points() {
    let folder =
        with_rules("{ check = \"forbid\", names = [\"abs\"], deduct = 5, hint = \"Use <if>.\" }");
    let case = "cases.more = { input = \"1 1\", output = \"3\", title = \"One more\", hint = \"Count again.\", points = 25 }";
    folder.write("grader.toml", folder.read("grader.toml") + case);
    folder.write("class/ann/sum.c", sum_after("(void)abs(1);"));
    let flags = "-v --out results --junit a.xml --markdown a.md --html a.html --gradescope a.json";
    let terminal = folder
        .grader(&format!("grade class --sandbox off {flags}"))
        .exits(0)
        .says("70 / 100")
        .stdout;
    let files = ["a.xml", "a.md", "a.html", "a.json", "results/feedback/ann.txt"];
    for report in files.map(|file| folder.read(file)).into_iter().chain([terminal]) {
        for words in ["the forbid rule, -5 points", "sum.c:4", "Use ", "One more", "Count again."] {
            assert!(report.contains(words), "{words:?} is not in {report}");
        }
        let points = ["0 of 25 points", "name=\"max_points\" value=\"25\"", "[\"WA\",0.0,25.0]"];
        assert!(points.iter().any(|words| report.contains(words)), "{report}");
    }
    folder.grader("run class/ann --case 1").exits(1).says("with 1 rule broken");
}

#[test]
fn flags_that_turn_no_warning_on_leave_the_usual_ones() {
    let folder = with_rules("{ check = \"warnings\", deduct = 5 }");
    folder.write(
        "grader.toml",
        folder.read("grader.toml") + "compile_flags = \"-Werror -Wno-unused-result\"",
    );
    folder.write("class/sloppy/sum.c", sum_after("int unused;"));
    assert_scores(&folder, "--sandbox off", &[("sloppy", 95.0)]);
}

#[test]
#[ignore = "needs Python"]
fn warnings_are_found_in_a_module_behind_a_driver() {
    let folder = with_rules("{ check = \"warnings\", deduct = 5 }");
    folder.write(
        "grader.toml",
        folder.read("grader.toml") + "provided = \"staff\"\nmain = \"driver.py\"",
    );
    folder.write("staff/driver.py", "from sum import five\nprint(five)\n");
    folder.write("class/clean/sum.py", "five = 5\n").write("class/broken/sum.py", "five = (\n");
    folder.write("class/sloppy/sum.py", "five = 5\nfive is 5\n");
    assert_scores(&folder, "", &[("clean", 100.0), ("sloppy", 95.0), ("broken", 0.0)]);
}

#[test]
#[ignore = "needs AddressSanitizer"]
fn the_memory_rule_copes_with_an_inline_function_and_a_test_that_hangs() {
    let folder = with_rules("{ check = \"memory\", deduct = 10 }");
    let inline = "inline int zero(void) { return 0; }\n".to_owned();
    folder.write("class/ann/sum.c", inline + &sum_after("if (zero()) return 1;"));
    assert_scores(&folder, "", &[("ann", 100.0)]);

    let folder = Folder::new();
    let keys = "time = \"50ms\"\nrules = [{ check = \"memory\", deduct = 10 }]\nsubmit = [\"f.c\"]";
    let tests = "tests = { command = \"{exe}\", files = [\"t.c\"], names = [\"a\", \"b\"] }";
    folder.write("grader.toml", format!("[problems.f]\n{keys}\n{tests}"));
    folder.write("t.c", "#include <stdio.h>\nvoid f(void);\nint main(void) { puts(\"ok 1 - a\"); fflush(stdout); f(); puts(\"ok 2 - b\"); }");
    folder.write(
        "class/ann/f.c",
        "#include <time.h>\nvoid f(void) { while (clock() < 60L * CLOCKS_PER_SEC); }",
    );
    assert_scores(&folder, "", &[("ann", 50.0)]);
}

#[test]
#[ignore = "needs AddressSanitizer"]
fn a_width_that_is_too_large_for_scanfs_buffer_is_named() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "problems.sum.rules = [{ check = 'memory', deduct = 10 }]");
    folder.write("sum.c", "#include <stdio.h>\nint main(void) {\n  char word[8];\n  scanf(\"%8s\", word);\n  puts(\"5\");\n}\n");
    folder.grader("run sum.c").exits(1).says("lets scanf write past the end").says("sum.c:4");
}
