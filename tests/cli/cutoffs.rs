//! Cases that need no run: after timeouts, in a lost group, and after a label is settled.

use crate::support::{Folder, each};

/// Six cases, with the inputs 1 to 6, that expect their input.
fn suite(config: &str) -> Folder {
    let folder = Folder::new();
    for number in 1..=6 {
        let text = format!("{number}\n");
        folder.case(&format!("echo/{}/{number}", if number < 5 { "a" } else { "b" }), &text, &text);
    }
    folder.write("grader.toml", format!("[problems.echo]\ntime = '200ms'\n{config}"));
    folder
}

fn verdicts(folder: &Folder, arguments: &str) -> String {
    each(&folder.judged(arguments).cases(), "verdict").join(" ")
}

const SLOW_ON_EVEN: &str = "read n; while [ $((n % 2)) = 0 ]; do :; done; echo $n";

#[test]
fn after_so_many_timeouts_the_rest_count_as_timeouts_with_any_number_of_jobs() {
    let folder = suite("give_up_after = 2");
    folder.write("class/ann.sh", SLOW_ON_EVEN);
    for jobs in [1, 6] {
        assert_eq!(
            verdicts(&folder, &format!("grade class --sandbox off --rerun -j {jobs}")),
            "AC TLE AC TLE TLE TLE"
        );
    }
    folder.grader("grade class --sandbox off -v").says("since 2 cases had timed out before it");
    folder.write("grader.toml", "defaults.time = '200ms'");
    assert_eq!(verdicts(&folder, "grade class --sandbox off"), "AC TLE AC TLE AC TLE");
    folder
        .write("grader.toml", "defaults.give_up_after = 0")
        .grader("grade class")
        .exits(2)
        .says("grader.toml");
}

#[test]
fn marks_only_skips_the_rest_of_a_lost_group_and_gives_the_same_final_marks() {
    let folder = suite("groups.a = { points = 60, scoring = 'all' }\ngroups.b.points = 40");
    folder.write("class/ann.sh", "read n; [ $n = 2 ] || [ $n = 5 ] || echo $n");
    folder.grader("grade class --sandbox off --out out").exits(0);
    assert_eq!(folder.scores(), "ann=20");
    for jobs in [1, 6] {
        let grade = format!("grade class --sandbox off --out out --marks-only --rerun -j {jobs}");
        assert_eq!(verdicts(&folder, &grade), "AC WA SKIPPED SKIPPED WA AC");
        assert_eq!(folder.scores(), "ann=20");
    }
    folder.shell("cat out/feedback/*").says("were not run").never_says("not final");
}

#[test]
fn check_stops_a_solution_that_has_shown_itself_too_slow_unless_it_is_verbose() {
    let folder = suite("solutions = 'solutions'");
    folder
        .write("solutions/accepted/cat.sh", "cat")
        .write("solutions/time_limit_exceeded/slow.sh", SLOW_ON_EVEN);
    folder.grader("check").exits(0).says("2 AC, 2 TLE, 2 not run");
    folder.grader("check -v").exits(0).says("3 AC, 3 TLE");
}
