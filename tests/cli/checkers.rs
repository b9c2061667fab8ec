//! Checkers and interactors.

use crate::support::{Folder, Ran, eventually};

/// The checker is a script. The case's input is `2 3`, its answer `5`, and the program prints `7`.
fn checked(protocol: &str, script: &str) -> Ran {
    let folder = Folder::with_sum();
    folder.write("grader.toml", format!("[problems.sum]\nchecker = {{ program = 'check.sh', protocol = '{protocol}', time = '300ms' }}"));
    folder.write("check.sh", script).write("sum.sh", "echo 7").judged("run sum.sh")
}

#[test]
fn each_protocol_gets_its_files_in_its_own_order() {
    let holds = |contents: &str| format!("[ \"$(cat \"$@\" | tr '\\n' /)\" = '{contents}' ]");
    checked("testlib", &holds("2 3/7/5/")).gives("AC");
    checked("simple", &holds("2 3/7/5/")).gives("AC");
    checked("cms", &format!("{} && echo 1.0", holds("2 3/5/7/"))).gives("AC");
    checked(
        "kattis",
        &format!("[ -d \"$3\" ] && set -- \"$1\" \"$2\" - && {} && exit 42", holds("2 3/5/7/")),
    )
    .gives("AC");
}

#[test]
fn each_protocols_answers_give_verdicts_and_scores() {
    for (protocol, script, verdict, score, words) in [
        (
            "testlib",
            "echo wrong answer too big >&2; exit 1",
            "WA",
            Some(0.0),
            "checker: wrong answer too big",
        ),
        ("testlib", "echo debug >&2; echo 'partially correct (0) x' >&2", "WA", Some(0.0), ""),
        (
            "testlib",
            "printf 'wrong answer\\npartially correct (1)' >&2; exit 1",
            "WA",
            Some(0.0),
            "",
        ),
        (
            "simple",
            "echo 'Traceback (most recent call last):' >&2; exit 1",
            "ERROR",
            None,
            "crashed",
        ),
        ("testlib", "exit 2", "WA", Some(0.0), ""),
        ("testlib", "echo points 0.25 half-way >&2; exit 7", "PARTIAL", Some(25.0), "25%"),
        ("testlib", "echo 'partially correct (1) x' >&2; exit 1", "PARTIAL", Some(1.0), ""),
        ("testlib", "echo points 40 >&2; exit 7", "ERROR", None, "max_points"),
        ("testlib", "echo FAIL bad answer >&2; exit 3", "ERROR", None, "FAIL bad answer"),
        ("kattis", "echo no > \"$3/teammessage.txt\"; exit 43", "WA", Some(0.0), "checker: no"),
        ("kattis", "echo 0.5 > \"$3/score_multiplier.txt\"; exit 42", "PARTIAL", Some(50.0), ""),
        ("kattis", "echo 30 > \"$3/score.txt\"; exit 42", "PARTIAL", Some(30.0), ""),
        ("kattis", "exit 0", "ERROR", None, "42"),
        ("cms", "echo 0.75; echo nearly >&2", "PARTIAL", Some(75.0), "nearly"),
        ("cms", "echo nan", "ERROR", None, ""),
        ("cms", "", "ERROR", None, "where a score should be"),
        ("simple", "exit 1", "WA", Some(0.0), ""),
        ("simple", "exit 2", "ERROR", None, ""),
        ("simple", "kill -SEGV $$", "ERROR", None, "crashed"),
        ("simple", "sleep 20", "ERROR", None, "in time"),
    ] {
        let ran = checked(protocol, script)
            .exits(if score.is_some() { 1 } else { 2 })
            .gives(verdict)
            .says(words);
        assert_eq!(ran.student("sum")["score"].as_f64(), score, "{script}");
    }
}

#[test]
#[ignore = "needs Python"]
fn an_uncaught_exception_in_a_checker_is_no_rejection() {
    let folder = Folder::with_sum();
    folder
        .write("grader.toml", "defaults.checker = { program = 'check.py', protocol = 'simple' }")
        .write("check.py", "1 / 0");
    folder.judged("run -- echo 5").exits(2).gives("ERROR").says("ZeroDivisionError");
}

#[test]
fn a_checker_that_does_not_build_is_an_error_and_an_edited_one_is_asked_again() {
    let folder = Folder::with_sum();
    folder
        .write("grader.toml", "problems.sum.checker = { program = 'check.c', protocol = 'simple' }")
        .write("class/ann.sh", "echo 7");
    let grade =
        |checker: &str| folder.write("check.c", checker).judged("grade class --sandbox off");
    grade("broken").exits(2).grades("ann", "ERROR").says("check.c cannot be built");
    grade("int main(void) { return 0; }").grades("ann", "AC");
    grade("int main(void) { return 1; }").grades("ann", "WA");
}

#[test]
fn a_judges_message_is_for_staff_alone() {
    let folder = Folder::with_sum();
    folder
        .write("grader.toml", "problems.sum.checker = { program = 'check', protocol = 'kattis' }")
        .write("class/ann.sh", "echo 7");
    folder
        .write("check/build", "#!/bin/sh\ncp script run")
        .write("check/script", "#!/bin/sh\necho for-staff > $3/judgemessage.txt; exit 43");
    folder.grader("grade class -v --sandbox off --out out").exits(0).says("for-staff");
    assert!(!folder.read("out/feedback/ann.txt").contains("for-staff"));
}

#[test]
#[ignore = "needs Linux with user namespaces and Landlock"]
fn a_checker_and_a_submission_cannot_reach_each_other_or_the_answers() {
    for (level, verdict) in [("full", "WA"), ("basic", "WA"), ("off", "AC")] {
        let folder = Folder::with_sum();
        folder.write("grader.toml", "sandbox.read = ['.']\nproblems.sum.checker = { program = 'check.sh', protocol = 'simple' }");
        let answer = folder.path("cases/sum/1.out");
        folder.write("check.sh", format!("[ -s output ] || cat {}", answer.display()));
        folder.write("sum.sh", format!("cat {}; true", folder.path("check.sh").display()));
        folder.judged(&format!("run sum.sh --sandbox {level}")).gives(verdict);
    }
}

const GUESSING: &str = "read secret < \"$1\"; while read guess; do
    if [ $guess = $secret ]; then echo right; exit 42; elif [ $guess -gt 9 ]; then exit 43; else echo wrong; fi; done; exit 43";

fn interacted(interactor: &str, file: &str, program: &str) -> Ran {
    interacted_with("", interactor, file, program)
}

fn interacted_with(flags: &str, interactor: &str, file: &str, program: &str) -> Ran {
    let folder = Folder::new();
    folder.write("cases/guess/1.in", "3\n").write("judge.sh", interactor).write(file, program);
    folder.write(
        "grader.toml",
        "problems.guess.interactor = { program = 'judge.sh', protocol = 'kattis' }",
    );
    folder.judged(&format!("run {file} --time 200ms {flags}"))
}

#[test]
fn an_interactive_verdict_goes_to_the_side_that_failed_first() {
    let with = |program| interacted(GUESSING, "guess.sh", program);
    with("for n in 1 2 3; do echo $n; read word; done").exits(0).gives("AC");
    with("echo 1; read word; echo 10; read word || exit 9")
        .gives("WA")
        .says("program> 1\n")
        .says("judge> wrong");
    with("echo 10; sleep 20").gives("WA");
    with("echo 1; read word; exit 9").gives("RE");
    with("echo 3; read word; read more; exit 9").gives("RE");
    with("echo 1").gives("WA");
    with("echo 1; exec >&-; cat > /dev/null").gives("WA");
    // The interactor has decided first, but exits only once the program has crashed.
    let slow_to_exit = |status| {
        let interactor =
            format!("read pid; echo bye; while kill -0 $pid; do sleep 0.01; done; exit {status}");
        interacted_with("--sandbox off", &interactor, "guess.sh", "echo $$; read word; exit 9")
    };
    slow_to_exit(43).gives("WA");
    slow_to_exit(5).gives("ERROR");
    interacted("exit 5", "guess.sh", "read word || exit 9").exits(2).gives("ERROR");
}

#[test]
fn a_deadlock_is_a_timeout_with_a_hint_about_flushing() {
    let code = "#include <stdio.h>\nint main(void) { printf(\"3\\n\"); getchar(); }";
    interacted(GUESSING, "guess.c", code).gives("TLE").says("Flush");
}

#[test]
fn a_testlib_interactors_file_goes_to_the_checker() {
    let folder = Folder::with_sum();
    let config = "[problems.sum]\ninteractor = { program = 'talk.sh', protocol = 'testlib' }\nchecker = { program = 'check.sh', protocol = 'testlib' }";
    folder
        .write("grader.toml", config)
        .write("talk.sh", "cat \"$1\"; read sum; echo $sum > \"$2\"")
        .write("check.sh", "cmp -s \"$2\" \"$3\"");
    folder.judged("run -- sh -c 'read a b; echo $((a + b))'").gives("AC");
    folder.judged("run -- sh -c 'read a b; echo $a'").gives("WA").says("checker rejected");
    folder.write("talk.sh", "echo points 0.9 >&2; exit 7").judged("run -- true").gives("WA");
    folder.grader("bless -- cat").exits(2).says("interactive");
    folder.write("cases/sum/1.err", "").grader("run -- true").exits(2).says("would not be judged");
}

#[test]
fn an_interrupt_ends_a_dialogue_in_which_neither_side_reads() {
    let folder = Folder::with_sum();
    // Each side fills the other's input, says so, and then only a signal can end the run.
    let flood = |name: &str| {
        format!("head -c 100000 /dev/zero; touch {}; sleep 60", folder.path(name).display())
    };
    folder.write("judge.sh", flood("judge-is-full")).write("sum.sh", flood("program-is-full"));
    folder.write("grader.toml", "[problems.sum]\ntime = '100s'\ninteractor = { program = 'judge.sh', protocol = 'testlib' }");
    let mut grader = folder
        .command("run sum.sh --sandbox off")
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually("both inputs are full", || {
        folder.path("judge-is-full").exists() && folder.path("program-is-full").exists()
    });
    folder.shell(&format!("kill {}", grader.id())).exits(0);
    eventually("the grader has ended", || grader.try_wait().unwrap().is_some());
    assert_eq!(grader.wait().unwrap().code(), Some(130));
}
