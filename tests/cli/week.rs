//! A whole week with one class, with every kind of decision, and with the grader killed on the way.

use crate::reviewing::Reviewing;
use crate::support::{Folder, SUM_SH};

const REGRADE: &str = "grade --out out";
const CONFIG: &str = "\
[problems.sum]
points = 90
[manual.style]
points = 10
[late]
due = 2026-10-02T23:59:00
time_zone = 'America/New_York'
per_day = '10%'
";

/// Graded, with a late download. The second case's expected output is wrong.
fn graded_class() -> Folder {
    let folder = Folder::with_sum();
    folder.case("sum/2", "4 4\n", "9\n").write("grader.toml", CONFIG);
    folder.zip("all.zip", &[("ann_101_1_sum.sh", SUM_SH), ("bob_102_2_sum.sh", "echo oops")]);
    folder.zip("late.zip", &[("cy_LATE_103_3_sum.sh", SUM_SH), ("dee_LATE_104_4_sum.sh", SUM_SH)]);
    let rows =
        ["Ann,101", "Bob,102", "Cy,103", "Dee,104", "Eve,105"].map(|who| format!("{who},A,\n"));
    folder.write(
        "export.csv",
        format!("Student,ID,Section,Lab (7)\nPoints Possible,,,10\n{}", rows.concat()),
    );
    let first =
        folder.grader("grade all.zip --gradebook export.csv --column Lab --out out --sandbox off");
    first
        .exits(0)
        .says("`style` is not marked")
        .says("Filled 0 marks")
        .says("Canvas may take a late penalty");
    folder
        .grader("grade --out out --add late.zip")
        .exits(0)
        .says("it is late, but its time is not known");
    folder
}

fn kill_shim() -> Folder {
    let shim = Folder::new();
    shim.write("kill.c", include_str!("../fixtures/kill_mid_write.c"));
    shim.shell("cc -shared -fPIC -o kill.so kill.c").exits(0);
    shim
}

fn decide(folder: &Folder) {
    let times = "id,due,submitted\n103,2026-10-05,2026-10-04 10:00\n104,,2026-10-04 10:00\n";
    folder.write("out/adjustments.csv", times).write("fixes/102/sum.sh", SUM_SH);
    folder.grader("grade --out out --student 102 --add fixes").exits(0);
    let review = Reviewing::start(&mut folder.command("review out"));
    for (id, mark) in [("101", "10"), ("102", "8"), ("103", "6.5"), ("104", "7")] {
        assert_eq!(review.save(id, "style", mark), 200);
    }
    assert_eq!(review.save("102", "add", "-5"), 200);
    assert_eq!(review.save("102", "comment", "We mended it, so −5."), 200);
    // Dropping it kills it, with no time to write anything more.
}

#[test]
fn every_decision_of_a_week_reaches_the_gradebook_and_the_feedback() {
    let folder = graded_class();
    assert_eq!(folder.scores(), "101= 102= 103= 104=");
    decide(&folder);
    folder.grader(REGRADE).exits(0).says("the expected output may be wrong");
    assert_eq!(folder.scores(), "101=55 102=48 103=51.5 104=32");

    folder.case("sum/2", "4 4\n", "8\n");
    folder.grader("grade --out out --missing 0").exits(0).says("4 scores changed");
    let marks =
        Vec::from_iter(folder.table("out/gradebook.csv")[2..].iter().map(|row| row[3].clone()));
    assert_eq!(marks, ["10", "9.3", "9.65", "7.7", "0"]);
    let feedback = folder.unzipped("out/feedback.zip");
    let names = ["ann_101_1", "bob_102_2", "cy_103_3", "dee_104_4"]
        .map(|name| format!("{name}_feedback.txt"));
    assert!(feedback.keys().eq(&names), "{feedback:?}");
    for (student, words) in [
        (1, "staff gave in fixes"),
        (1, "We mended it, so −5."),
        (1, "Adjusted by staff -5"),
        (2, "Extended to 2026-10-05T23:59:59"),
        (3, "23:59:00 in America/New_York. Each day begun after that costs 10 points."),
        (3, "Cases +90 style (out of 10) +7 Late by 2 days -20"),
    ] {
        let text = Vec::from_iter(feedback[&names[student]].split_whitespace()).join(" ");
        assert!(text.contains(words), "{words} is not in {text}");
    }
}

#[test]
fn a_regrade_that_is_killed_in_any_write_loses_no_decision() {
    let (shim, folder) = (kill_shim(), graded_class());
    decide(&folder);
    folder.case("sum/2", "4 4\n", "8\n");
    folder.shell("cp -a out before").exits(0);
    for write in 1.. {
        folder.shell("rm -r out && cp -a before out").exits(0);
        let mut command = folder.command("grade --out out --missing 0");
        command.env("LD_PRELOAD", shim.path("kill.so")).env("KILL_AT_WRITE", write.to_string());
        let has_finished = command.output().unwrap().status.success();
        assert_eq!(folder.read("out/adjustments.csv"), folder.read("before/adjustments.csv"));
        folder.grader(REGRADE).exits(0);
        assert_eq!(folder.scores(), "101=100 102=93 103=96.5 104=77", "at write {write}");
        if has_finished {
            assert!(write > 8, "only {write} writes");
            break;
        }
    }
}

#[test]
fn a_review_that_is_killed_in_any_write_keeps_every_mark_that_it_confirmed() {
    let (shim, folder) = (kill_shim(), graded_class());
    folder.write("out/adjustments.csv", "id,style\n101,10\n").shell("cp -a out before").exits(0);
    for write in 1.. {
        folder.shell("rm -r out && cp -a before out").exits(0);
        let mut command = folder.command("review out");
        command.env("LD_PRELOAD", shim.path("kill.so")).env("KILL_AT_WRITE", write.to_string());
        let mut review = Reviewing::start(&mut command);
        let confirmed = Vec::from_iter(
            ["102", "103"].into_iter().filter(|id| review.save(id, "style", "4") == 200),
        );
        // Ctrl-C makes it write the other files.
        let _ = rustix::process::kill_process(
            rustix::process::Pid::from_child(&review.child),
            rustix::process::Signal::INT,
        );
        let has_finished = review.child.wait().unwrap().success();
        let report = folder.judged("report out").exits(0).json();
        for id in confirmed.iter().chain(&["101"]) {
            let rows = report["adjustments"].as_array().unwrap();
            assert!(
                rows.iter().any(|row| row["id"] == *id && row["marks"]["style"].is_number()),
                "{id} at write {write}"
            );
        }
        if has_finished {
            assert!(write > 6 && confirmed.len() == 2, "only {write} writes");
            break;
        }
    }
}
