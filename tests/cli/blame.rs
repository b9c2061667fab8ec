//! What a student wrote never blames the machine, and is never silently changed.

use crate::support::Folder;

const SENTENCES: [&str; 5] = [
    "No space left on device",
    "disk quota exceeded",
    "[boss] Killed",
    "gcc: fatal error: Killed signal terminated program cc1",
    "make: *** [all] Error 127",
];

#[test]
fn a_sentence_that_the_compiler_quotes_from_the_source_is_a_compile_error() {
    let folder = Folder::with_sum();
    for (number, sentence) in SENTENCES.iter().enumerate() {
        let (start, end) = sentence.split_at(7);
        folder
            .write(
                format!("class/string{number}/sum.c"),
                format!("int main(void) {{ puts(\"{sentence}\")\n oops; }}"),
            )
            .write(
                format!("class/joined{number}/sum.c"),
                format!("_Static_assert(0, \"{start}\"\n\"{end}\"); int main(void) {{}}"),
            )
            .write(format!("class/name{number}/sum/{sentence}.c"), "int main(void) { oops; }");
    }
    let results = folder.judged("grade class --sandbox off").exits(0).json();
    let students = results["submissions"].as_array().unwrap();
    assert_eq!(students.len(), 3 * SENTENCES.len());
    for student in students {
        assert!(student["problems"][0]["verdict"] == "CE" && student["score"] == 0.0, "{student}");
    }
}

#[test]
fn the_same_sentence_from_the_compiler_itself_is_an_error() {
    let folder = Folder::with_sum();
    folder.write("class/ann.z", "the boss was killed");
    for sentence in [
        "as: error writing to a.o: No space left on device",
        "gcc: fatal error: Killed signal terminated program cc1",
        "make[1]: *** [Makefile:2: all] Killed",
        "go build: compile: signal: killed",
        "error: linking with cc failed: signal: 9 (SIGKILL)",
    ] {
        let compile = format!("compile = ['sh', '-c', 'echo \"{sentence}\"; exit 1']");
        folder.write(
            "grader.toml",
            format!("[languages.z]\nextensions = ['z']\nrun = 'true'\n{compile}"),
        );
        folder.judged("grade class --sandbox off").exits(2).gives("ERROR");
    }
}

#[test]
fn a_stack_trace_that_a_checker_quotes_from_the_output_is_a_wrong_answer() {
    let folder = Folder::with_sum();
    let trace = "echo 'Traceback (most recent call last)'";
    folder.write("grader.toml", "defaults.checker = { program = 'check.sh', protocol = 'simple' }");
    folder.write("check.sh", "cat \"$2\" >&2; exit 1").write("class/ann.sh", trace);
    folder.judged("grade class --sandbox off").exits(0).gives("WA");
    folder.write("check.sh", format!("{trace} >&2; exit 1")).write("class/ann.sh", "echo 5");
    folder.judged("grade class --sandbox off").exits(2).gives("ERROR");
}

#[test]
#[ignore = "needs Python"]
fn a_source_whose_encoding_is_guessed_gets_a_note_and_only_a_real_declaration_counts() {
    let folder = Folder::new();
    folder
        .case("p/1", "", "£5\n")
        .write("class/plain.py", b"print(\"\xa35\")\n")
        .write("class/saysword.py", b"# coding exercise 1, by Jos\xe9\nprint(\"\\u00a35\")\n")
        .write("class/noword.py", b"# exercise 1, by Jos\xe9\nprint(\"\\u00a35\")\n")
        .write(
            "class/declared.py",
            b"#!/usr/bin/python3\r\n# -*- coding: latin-1 -*-\r\nprint(\"\xa35\")\r\n",
        )
        .write("class/utf8.py", "print(\"£5\")\n");
    // The second time, the builds and the outcomes are reused.
    for _ in 0..2 {
        let mut ran = folder.judged("grade class --sandbox off --out out").exits(0);
        for (id, is_guessed) in
            [("saysword", true), ("noword", true), ("declared", false), ("utf8", false)]
        {
            assert_eq!(
                ran.student(id)["notes"].to_string().contains("a guess"),
                is_guessed,
                "{id}"
            );
            ran = ran.grades(id, "AC");
        }
        assert!(folder.read("out/feedback/plain.txt").contains("save it as UTF-8"));
    }
}
