//! `grader stress`, on problems that are not built in.

use crate::support::{Folder, REPOSITORY};

/// A count, and then that many numbers from 0 to 999. The answer is their sum.
const GENERATOR: &str = "x=$2; echo $1; i=0; while [ $i -lt $1 ]; do x=$(((x * 1103515245 + 12345) % 2147483648)); echo $((x / 65536 % 1000)); i=$((i + 1)); done\n";
const VALIDATOR: &str = "read n; [ \"$n\" -ge 1 ] || exit 1; while read x; do [ \"$x\" -ge 0 ] && [ $x -le 999 ] || exit 1; n=$((n - 1)); done; [ $n = 0 ]\n";

/// `step` sees each number as `x` before it is added.
fn adder(step: &str) -> String {
    format!("read n; s=0; while read x; do {step}; s=$((s + x)); done; echo $s\n")
}

fn suite(more: &str) -> Folder {
    let folder = Folder::new();
    folder.write("gen.sh", GENERATOR).write("valid.sh", VALIDATOR).write("right.sh", adder(":"));
    folder.write("wrong.sh", adder("[ $x -lt 900 ] || x=0"));
    let entries = "generate = [{ name = 'large', args = '300' }, { name = 'small', args = '4' }]";
    folder.write(
        "grader.toml",
        format!(
            "[problems.sum]\nreference = 'right.sh'\ngenerator = 'gen.sh'\n{entries}\n{more}\n"
        ),
    );
    folder
}

fn validated() -> Folder {
    suite("validator = 'valid.sh'")
}

#[test]
fn a_failure_is_found_shrunk_explained_and_saved() {
    let folder = validated();
    let ran = folder.grader("stress wrong.sh --save secret/found").exits(1);
    ran.says("input for `4 ").says("Line 1 has \"0\" where \"900\" was expected");
    assert_eq!(
        [folder.read("cases/sum/secret/found.in"), folder.read("cases/sum/secret/found.out")],
        ["1\n900\n", "900\n"]
    );
    folder.judged("run wrong.sh").exits(1).gives("WA");
    folder.grader("stress wrong.sh --save secret/found").exits(2).says("never replaces a case");
    folder
        .grader("stress wrong.sh --save again")
        .exits(1)
        .says("Students can see")
        .says("secret/found has the same input");
    folder.grader("stress wrong.sh --save small").exits(2).says("a `generate` entry makes `small`");
    folder.grader("stress right.sh --runs 30").exits(0).says("No failure on 30 inputs");
    folder.grader("stress -- sh wrong.sh").exits(1).says("to 2 lines (6 bytes)");
}

#[test]
fn a_seed_gives_one_result_for_any_number_of_jobs() {
    let folder = validated();
    let said =
        |flags: &str| folder.grader(&format!("stress wrong.sh --args 40 {flags}")).exits(1).stdout;
    let alone = said("--seed 5 -j 1");
    assert_eq!(alone, said("--seed 5 -j 4"));
    assert_ne!(alone, said("--seed 6 -j 1"));
}

#[test]
fn shrinking_keeps_to_the_first_kind_of_failure() {
    let folder = validated();
    folder.write(
        "two-bugs.sh",
        adder("[ $n -ge 2 ] || x=7; [ $x -lt 500 ] || [ $n -lt 3 ] || exit 3"),
    );
    folder.case("sum/big", "5\n100\n200\n700\n300\n400\n", "1700\n");
    folder.grader("stress two-bugs.sh --from big --save least").exits(1).says("exit status 3");
    let mut numbers: Vec<String> =
        folder.read("cases/sum/least.in").lines().map(str::to_owned).collect();
    numbers.sort();
    assert_eq!(numbers, ["0", "0", "3", "500"]);
}

#[test]
fn an_endless_loop_is_shrunk_and_confirmed_under_the_real_limit() {
    let folder = validated();
    folder.write("spin.c", "#include <stdio.h>\n#include <unistd.h>\nint main(void) { int x, s = 0; alarm(20); scanf(\"%*d\"); while (scanf(\"%d\", &x) == 1) { for (volatile int y = x; y == 7;) {} s += x; } printf(\"%d\\n\", s); }\n");
    folder.write("in.txt", "3\n1\n7\n2\n");
    folder
        .grader("stress spin.c --from in.txt --time 500ms --save loop")
        .exits(1)
        .says("TLE")
        .says("limit of 500 ms");
    assert_eq!(folder.read("cases/sum/loop.in"), "1\n7\n");
}

#[test]
fn without_a_validator_the_smallest_generated_failure_is_picked() {
    let folder = suite("");
    let ran = folder
        .grader("stress wrong.sh --runs 150 --args 1 --args 2 --args 30 --save found")
        .exits(1);
    ran.says("no `validator`").says("only the smallest generated input");
    assert!(folder.read("cases/sum/found.in").starts_with("1\n9"));
}

#[test]
fn the_budget_ends_shrinking() {
    validated()
        .grader("stress wrong.sh --args 200 --shrink-runs 3")
        .exits(1)
        .says("in 3 runs. That was cut short");
}

#[test]
fn a_duration_ends_the_search() {
    validated().grader("stress right.sh --duration 2s").exits(0).says("No failure on");
}

#[test]
fn the_problems_comparison_and_checker_decide() {
    let spaced = adder(":").replace("echo $s", "echo \"$s \"");
    validated()
        .write("spaced.sh", &spaced)
        .grader("stress spaced.sh")
        .exits(1)
        .says("trailing space");
    suite("compare = 'tokens'")
        .write("spaced.sh", &spaced)
        .grader("stress spaced.sh --runs 10")
        .exits(0);
    let folder =
        suite("validator = 'valid.sh'\nchecker = { program = 'check.sh', protocol = 'simple' }");
    folder.write("check.sh", "[ $(($(cat $3) - $(cat $2))) -lt 950 ]\n");
    folder.grader("stress wrong.sh --args 1 --save found").exits(1).says("checker rejected");
    assert_eq!(folder.read("cases/sum/found.in"), "1\n950\n");
}

#[test]
fn a_cases_own_settings_hold_while_it_is_shrunk_and_are_saved_with_it() {
    let folder = validated();
    folder.write("moody.sh", adder("[ \"$1\" != grumpy ] || x=0"));
    folder.case("sum/a", "2\n5\n6\n", "11\n").write("cases/sum/a.toml", "args = 'grumpy'\n");
    folder.grader("stress moody.sh --from cases/sum/a.in --save b").exits(1);
    assert_eq!(folder.read("cases/sum/b.in"), "1\n1\n");
    folder.judged("run moody.sh").gives("WA WA");
    folder.grader("stress right.sh --from a").exits(0).says("nothing to shrink");
    folder.grader("stress right.sh --from '*'").exits(2).says("--from takes one case");
}

#[test]
fn the_setters_faults_are_never_the_programs() {
    let with = |name, content| {
        validated().write(name, content).grader("stress wrong.sh").exits(2).never_says("WA sum")
    };
    with("right.sh", "exit 4\n").says("the reference gets RE on the generator's input for `4 ");
    with("gen.sh", "echo 1; echo 1000\n").says("the validator rejects");
    with("gen.sh", "echo no >&2; exit 1\n").says("gen.sh ended with exit status 1");
    // This reference's answer is the time of day.
    with("right.sh", "date +%s%N\n").says("varies between runs");
    let folder = suite("checker = { program = 'check.sh', protocol = 'simple' }");
    folder
        .write("check.sh", "exit 1\n")
        .grader("stress right.sh --save a")
        .exits(2)
        .says("the reference gets WA");
    assert!(!folder.path("cases/sum/a.in").exists());
    let folder = validated();
    folder
        .write("gen.sh", "echo 1; echo 5\n")
        .grader("stress wrong.sh --runs 9")
        .exits(0)
        .says("must use the seed");
    folder.write("broken.c", "oops").grader("stress broken.c").exits(2).says("did not compile");
    Folder::with_sum().write("a.sh", "").grader("stress a.sh").exits(2).says("has no reference");
}

#[test]
#[ignore = "needs Python"]
fn the_example_problems_wrong_solutions_shrink_to_near_the_smallest_input() {
    let folder = Folder::new();
    folder
        .shell(&format!(
            "cp -r '{REPOSITORY}/examples/streak/.' . && grader generate && grader check"
        ))
        .exits(0);
    for (name, smallest) in [
        ("empty-streak", "1\n-1\n"),
        ("stops-at-a-loss", "3\n2 -1 2\n"),
        ("int-overflow", "3\n715827883 715827883 715827882\n"),
    ] {
        let solution = format!("solutions/wrong_answer/{name}.c");
        folder
            .write("mine.txt", smallest)
            .grader(&format!("stress {solution} --from mine.txt --shrink-runs 0"))
            .exits(1);
        folder.grader(&format!("stress {solution} --save {name}")).exits(1);
        let found = folder.read(&format!("cases/streak/{name}.in"));
        assert!(found.len() <= 2 * smallest.len(), "{name}: {found}");
        folder.shell(&format!("python3 validate.py < cases/streak/{name}.in")).exits(0);
    }
}
