//! `extract`, `compare = "numbers"` and `typing`.

use crate::support::Folder;

fn with_keys(keys: &str, input: &str, expected: &str) -> Folder {
    let folder = Folder::new();
    folder.case("sum/1", input, expected).write("grader.toml", format!("[problems.sum]\n{keys}"));
    folder
}

#[test]
fn numbers_count_whatever_stands_around_them() {
    let folder = with_keys("compare = \"numbers\"\ntolerance = 0.01", "", "Root: (1.50, -2)\n");
    for (printed, verdict) in
        [("x=1.501; y=-2.", "AC"), ("1.5 2", "WA"), ("1.5", "WA"), ("1.5 -2 0", "WA")]
    {
        folder.write("sum.sh", format!("echo '{printed}'")).judged("run sum.sh").gives(verdict);
    }
}

#[test]
fn extract_compares_the_matches_and_must_find_something() {
    let folder = with_keys("extract = 'sum is (\\d+)'", "", "Enter 2 numbers: the sum is 5\n");
    for (printed, verdict) in [("1: 2: Your sum is 5!", "AC"), ("the sum is 55", "WA"), ("5", "WA")]
    {
        folder.write("sum.sh", format!("echo '{printed}'")).judged("run sum.sh").gives(verdict);
    }
    folder.write("grader.toml", "[problems.sum]\nextract = 'total'");
    folder.grader("run sum.sh").exits(2).says("every program would pass");
}

#[test]
fn staff_hear_of_a_setting_that_would_help_and_students_do_not() {
    let folder = with_keys("", "", "Total: 5\n");
    folder
        .write("class/ann/sum.sh", "echo 'It is 5.'")
        .write("class/bob/sum.sh", "echo 'It is 6.'");
    let ran = folder.grader("grade class --sandbox off --out results").exits(0);
    ran.says(
        "With compare = \"numbers\", 1 student would pass more cases (ann), and 1 would pass all.",
    );
    folder.shell("grep -r numbers results/feedback").exits(1);
}

#[cfg(not(portable_sandbox))]
mod typing {
    use super::with_keys;

    const C: &str = "#include <stdio.h>\nint main(void) { int a, b; printf(\"First: \"); scanf(\"%d\", &a); printf(\"Second: \"); scanf(\"%d\", &b); printf(\"%d\\n\", a + b); }\n";
    const OTHERS: [(&str, &str); 4] = [
        (
            "sum.cpp",
            "#include <iostream>\nint main() { int a, b; std::cout << \"First: \"; std::cin >> a; std::cout << \"Second: \"; std::cin >> b; std::cout << a + b << '\\n'; }\n",
        ),
        ("sum.py", "print(int(input('First: ')) + int(input('Second: ')))\n"),
        (
            "Sum.java",
            "import java.util.Scanner;\npublic class Sum { static int ask(String prompt) { System.out.print(prompt); return new Scanner(System.in).nextInt(); }\npublic static void main(String[] args) { System.out.println(ask(\"First: \") + ask(\"Second: \")); } }\n",
        ),
        (
            "sum.js",
            "const lines = require('readline').createInterface({ input: process.stdin, output: process.stdout });\nlines.question('First: ', (a) => lines.question('Second: ', (b) => { console.log(+a + +b); lines.close(); }));\n",
        ),
    ];
    const FORMS: [(&str, &str); 3] = [
        ("plain", "First: Second: 5\n"),
        ("echo", "First: 2\nSecond: 3\n5\n"),
        ("ignore-prompts", "5\n"),
    ];

    #[test]
    fn each_form_gives_its_own_text_however_slow_the_program_is() {
        let slow = C.replace("printf(\"Second", "usleep(300000); printf(\"Second");
        for (form, expected) in FORMS {
            let folder = with_keys(&format!("typing = \"{form}\""), "2\r\n3", expected);
            folder.write("sum.c", format!("#include <unistd.h>\n{slow}"));
            folder.judged("run sum.c").exits(0).gives("AC");
        }
    }

    #[test]
    fn an_input_of_ones_own_says_where_the_prompts_went() {
        let folder = with_keys("typing = 'ignore-prompts'", "2\n3\n", "5\n");
        folder.write("sum.c", C).write("mine.txt", "4\n5\n");
        let ran = folder.grader("run sum.c --input mine.txt").exits(0).says("prompts are left out");
        assert_eq!(ran.stdout, "9\n");
    }

    #[test]
    #[ignore = "needs every built-in language, user namespaces and Landlock"]
    fn works_in_each_language_at_each_level() {
        for (form, expected) in FORMS {
            let folder = with_keys(&format!("typing = \"{form}\""), "2\n3\n", expected);
            for (file, code) in OTHERS {
                folder.write(format!("class/{}/{file}", file.replace('.', "-")), code);
            }
            for level in ["full", "basic", "off"] {
                folder.grader(&format!("grade class --sandbox {level}")).says("4 / 4   100.0%");
            }
        }
    }

    #[test]
    fn a_program_that_wants_more_gets_the_end_of_the_input() {
        let folder = with_keys("typing = \"plain\"", "2\r3\r", "2\n3\nend\n");
        folder.write("sum.sh", "cat; cat; echo end").judged("run sum.sh").exits(0).gives("AC");
    }

    #[test]
    fn an_answer_that_is_taken_for_a_prompt_gets_a_hint() {
        let folder = with_keys("typing = \"ignore-prompts\"", "2\n", "5\n");
        folder
            .write("sum.sh", "read a; printf 5; read pause; true")
            .grader("run sum.sh")
            .exits(1)
            .says("counts as a prompt");
    }

    #[test]
    fn a_transcript_without_typing_gets_a_hint() {
        let folder = with_keys("", "2\n3\n", FORMS[1].1);
        folder
            .write("sum.c", C)
            .grader("run sum.c")
            .exits(1)
            .says("It would pass with typing = \"echo\".");
    }

    #[test]
    #[ignore = "needs Java"]
    fn a_second_scanner_without_typing_gets_a_hint() {
        let folder = with_keys("", "2\n3\n", FORMS[0].1);
        let ran = folder.write(OTHERS[2].0, OTHERS[2].1).grader("run Sum.java").exits(1);
        ran.says("Scanner").says("It would pass with typing = \"plain\".");
    }

    #[test]
    fn a_prompt_on_a_line_of_its_own_is_explained() {
        let folder = with_keys("typing = 'ignore-prompts'", "2 3\n", "5\n");
        let hint = "only if it does not end in a newline";
        folder
            .write("sum.sh", "echo Numbers?; read a b; echo 5")
            .grader("run sum.sh")
            .exits(1)
            .says(hint);
        folder
            .write("sum.sh", "read a b; echo 5; echo Bye")
            .grader("run sum.sh")
            .exits(1)
            .never_says(hint);
    }

    #[test]
    #[ignore = "needs Python"]
    fn a_python_traceback_has_only_the_students_lines() {
        let folder = with_keys("typing = 'ignore-prompts'", "2\n", "5\n");
        let ran = folder.write("sum.py", "input('? ')\ninput()").grader("run sum.py").exits(1);
        ran.says("sum.py\", line 2").says("more input than there is").never_says("<string>");
    }
}
