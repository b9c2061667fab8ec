//! Several generators, a validator's arguments, and what `check` says of groups and lenient judging.

use std::os::unix::fs::symlink;

use crate::support::{Folder, SUM_SH};

#[test]
fn each_entry_may_have_its_own_generator_and_each_group_its_validators_arguments() {
    let folder = Folder::new();
    let config = "[problems.p]\nreference = 'cat.sh'\nvalidator = 'valid.sh'\ngroups.small.validator_args = '9'\n\
        generate = [{ name = 'small/1', generator = 'five.sh' }, { name = 'large/1', generator = 'fifty.sh' }]";
    folder
        .write("grader.toml", config)
        .write("cat.sh", "cat")
        .write("valid.sh", "read n; [ \"$n\" -le \"${1:-99}\" ]")
        .write("five.sh", "echo 5")
        .write("fifty.sh", "echo 50");
    folder.grader("generate").exits(0);
    assert_eq!(folder.read("cases/p/small/1.in") + &folder.read("cases/p/large/1.out"), "5\n50\n");
    folder.write("p.sh", "read n; echo $((n % 10))").grader("stress p.sh --runs 20").exits(1);
    folder
        .case("p/small/2", "40\n", "40\n")
        .grader("check")
        .exits(1)
        .says("small/2.in is not a valid input");
}

#[test]
fn a_group_whose_cases_are_still_to_be_generated_stops_grading_but_not_bless() {
    let folder = Folder::new();
    let config = "[problems.p]\nreference = 'cat.sh'\ngenerator = 'cat.sh'\ngenerate = [{ name = 'secret/a' }]\ngroups.secret.points = 100";
    folder.write("grader.toml", config).write("cat.sh", "cat").write("cases/p/sample/1.in", "1\n");
    folder.grader("bless").exits(0);
    assert_eq!(folder.read("cases/p/sample/1.out"), "1\n");
    folder.grader("run").exits(2).says("`grader generate`");
}

#[test]
fn check_warns_of_a_tolerance_that_covers_a_count() {
    let folder = Folder::new();
    folder
        .case("count/1", "", "80000 5714.285714\n")
        .write("grader.toml", "defaults.tolerance = 1e-4");
    folder.grader("check").exits(0).says("the tolerance covers the whole number 80000");
    folder
        .write("grader.toml", "defaults.absolute_tolerance = 1e-4")
        .grader("check")
        .exits(0)
        .never_says("covers");
}

#[test]
fn check_feeds_junk_to_the_checker_and_the_validator() {
    let folder = Folder::with_sum();
    let config = "[problems.sum]\nchecker = { program = 'check.sh', protocol = 'simple' }\nvalidator = 'valid.sh'";
    let check = |checker: &str, validator: &str| {
        folder
            .write("grader.toml", config)
            .write("check.sh", checker)
            .write("valid.sh", validator)
            .grader("check")
            .exits(0)
    };
    check("[ ! -s $2 ] || cmp -s $2 $3", "true")
        .says("checker accepts an empty output")
        .says("validator accepts");
    check("cmp -s $2 $3 || exit 7", "grep -q '^2 3$'")
        .says("breaks down on an empty output")
        .never_says("validator accepts");
    check("cmp -s $2 $3", "grep -q '^2 3$'").never_says("warning");
}

#[test]
fn check_shows_points_by_group_and_lets_a_linked_case_be() {
    let folder = Folder::new();
    let groups = "groups = { small = { points = 30, scoring = 'all' }, large = { points = 70, scoring = 'all' } }";
    folder
        .write("grader.toml", format!("[problems.sum]\nsolutions = 'known'\n{groups}"))
        .case("sum/small/1", "2 3\n", "5\n")
        .case("sum/large/2", "20 30\n", "50\n")
        .write("known/accepted/sum.sh", SUM_SH)
        .write("known/partially_accepted/five.sh", "echo 5");
    for name in ["1.in", "1.out"] {
        symlink(format!("../small/{name}"), folder.path("cases/sum/large").join(name)).unwrap();
    }
    let said = folder.grader("check").exits(0).never_says("repeats").stdout;
    let said = Vec::from_iter(said.split_whitespace()).join(" ");
    assert!(
        said.contains("Points large small Total")
            && said.contains("five.sh 0 / 70 30 / 30 30 / 100"),
        "{said}"
    );
}

#[test]
fn check_says_that_a_repeat_counts_twice_only_where_it_earns_points_of_its_own() {
    let folder = Folder::new();
    folder.case("sum/small/1", "2 3\n", "5\n").case("sum/small/2", "2 3\n", "5\n");
    for (scoring, effect) in [("each", "counts twice"), ("all", "tests nothing new")] {
        let config = format!("[problems.sum.groups.small]\npoints = 100\nscoring = '{scoring}'");
        let fault = format!("repeats cases/sum/small/1.in, so it {effect}");
        folder.write("grader.toml", config).grader("check").exits(1).says(&fault);
    }
}

/// The group `small` allows numbers up to 9. The wrong solution fails only on 7.
fn subtasks() -> Folder {
    let folder = Folder::new();
    let config = "[problems.p]\nreference = 'right.sh'\nsolutions = 'all'\ngenerator = 'make.sh'\nvalidator = 'valid.sh'\n\
        generate = [{ name = 'large/1', args = '1000' }, { name = 'small/1', args = '0', seed = 1 }]\n\
        groups.small = { points = 40, validator_args = '9' }\ngroups.large.points = 60";
    folder
        .write("grader.toml", config)
        .write("right.sh", "cat")
        .write("all/wrong_answer/seven.sh", "sed s/^7$/0/")
        .write("make.sh", "echo $(($1 + $2 % 10))")
        .write("valid.sh", "read n; [ $n -le ${1:-2000} ]");
    folder.grader("generate").exits(0);
    folder
}

#[test]
fn a_case_is_found_for_a_group_with_its_own_limits_and_one_without_points_is_warned_of() {
    let folder = subtasks();
    folder
        .case("p/other", "7\n", "7\n")
        .grader("check")
        .exits(0)
        .says("seven.sh earns all the points");
    folder.grader("stress all/wrong_answer/seven.sh --save small/found").exits(1);
    assert_eq!(folder.read("cases/p/small/found.in"), "7\n");
    folder.grader("check").exits(0).never_says("earns all the points");
}

#[test]
fn bless_passes_over_an_interactive_problem_among_others() {
    let folder = Folder::new();
    let talk = "[problems.talk]\ninteractor = { program = 'cat.sh', protocol = 'kattis' }";
    folder.write("grader.toml", talk).write("cat.sh", "cat");
    folder.write("cases/talk/1.in", "1\n").write("cases/plain/1.in", "2\n");
    folder.grader("bless -- cat").exits(0);
    assert!(folder.read("cases/plain/1.out") == "2\n" && !folder.path("cases/talk/1.out").exists());
}
