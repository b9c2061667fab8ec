//! `[late]`, with the times of downloads, worksheets and adjustments.

use crate::support::{Folder, Ran, SUM_SH};

const NEW_YORK: &str =
    "due = 2026-10-30T23:59:00\ntime_zone = 'America/New_York'\nper_day = '10%'\n";

fn grade(folder: &Folder, late: &str, flags: &str) -> Ran {
    folder
        .write("grader.toml", format!("[late]\n{late}"))
        .grader(&format!("grade class --sandbox off --out out {flags}"))
}

/// A Brightspace download, with students numbered from 1.
fn handed_in_at(times: &[&str]) -> Folder {
    let folder = Folder::with_sum();
    for (time, id) in times.iter().zip(1..) {
        folder.write(format!("class/{id}-77 - Sample S{id} - {time}/sum.sh"), SUM_SH);
    }
    folder
}

#[test]
fn days_are_calendar_days_across_the_end_of_summer_time() {
    // The clocks go back on 1 November, which has 25 hours.
    let folder = handed_in_at(&[
        "Oct 30, 2026 1159 PM",
        "Oct 31, 2026 1214 AM",
        "Oct 31, 2026 1215 AM",
        "Nov 1, 2026 130 AM",
        "Nov 1, 2026 1159 PM",
        "Nov 2, 2026 1159 PM",
        "Nov 3, 2026 1200 AM",
    ]);
    grade(&folder, &format!("{NEW_YORK}grace = '15m'\nlimit = '3d'"), "")
        .exits(0)
        .says("Late by more than 3d");
    assert_eq!(folder.scores(), "1=100 2=100 3=90 4=80 5=80 6=70 7=0");
    let late =
        Vec::from_iter(folder.table("out/grades.csv")[1..4].iter().map(|row| row[2].clone()));
    assert_eq!(late, ["false", "false", "true"]);
}

#[test]
fn a_time_with_two_readings_needs_a_person_only_if_they_cost_differently() {
    let folder = handed_in_at(&["Oct 20, 2026 900 AM", "Nov 1, 2026 130 AM"]);
    grade(
        &folder,
        "due = 2026-11-01T01:45:00-04:00\ntime_zone = 'America/New_York'\nper_day = 5",
        "",
    )
    .says("when the clocks changed");
    assert_eq!(folder.scores(), "1=100 2=");
    grade(&folder, "due = 2026-11-01T01:45:00-04:00\nper_day = 5", "")
        .says("set `time_zone` under [late]");
    assert_eq!(folder.scores(), "1=100 2=");
    folder
        .write("out/adjustments.csv", "id,submitted\n2,2026-11-01 15:30 +09:00\n")
        .grader("grade --out out")
        .exits(0);
    assert_eq!(folder.scores(), "1=100 2=95");
}

#[test]
fn an_extension_can_be_given_and_taken_back() {
    let folder = handed_in_at(&["Nov 2, 2026 900 AM"]);
    grade(&folder, NEW_YORK, "").exits(0);
    let without = folder.read("out/results.json");
    for (due, score) in [("2026-11-02", "1=100"), ("2026-11-01 08:00", "1=80"), ("", "1=70")] {
        folder
            .write("out/adjustments.csv", format!("id,due\n1,{due}\n"))
            .grader("report out --out out")
            .exits(0);
        assert_eq!(folder.scores(), score);
    }
    folder.write("out/adjustments.csv", "").grader("report out --out out").exits(0);
    assert_eq!(folder.read("out/results.json"), without);
}

#[test]
fn a_moodle_worksheets_times_count_in_every_later_grading() {
    let folder = Folder::with_sum();
    folder
        .write("class/Ann_11_assignsubmission_file/sum.sh", SUM_SH)
        .write("class/Bob_12_assignsubmission_file/sum.sh", SUM_SH);
    grade(&folder, NEW_YORK, "").says("no time is known, so it counts as on time");
    folder.write(
        "sheet.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission)\n\
        Participant 11,Ann,Submitted - 9 hours late,,10,Yes,\"Saturday, 31 October 2026, 9:00 AM\"\n\
        Participant 12,Bob,Submitted,,10,Yes,\"Sunday, 1 November 2026, 9:00 AM\"\n",
    );
    grade(&folder, NEW_YORK, "--gradebook sheet.csv")
        .exits(0)
        .says("12 Bob\n  the LMS has it on time");
    assert_eq!(folder.scores(), "11=90 12=80");
    folder
        .write("fix/11/sum.sh", "echo 5")
        .grader("grade fix --student 11 --sandbox off --out out")
        .exits(0)
        .says("No score changed");
    grade(&folder, NEW_YORK, "").exits(0).says("No score changed");
}

#[test]
fn a_faulty_policy_is_refused_with_its_line() {
    let folder = handed_in_at(&["Oct 20, 2026 900 AM"]);
    for (late, words) in [
        ("per_day = '10%'", "due"),
        ("due = 2026-10-02T23:59:00", ":2: `due` states no zone"),
        ("due = 'Friday'", ":2: `Friday` is not a date and time"),
        ("due = 2026-10-02\ntime_zone = 'America/NewYork'", "write it like \"America/New_York\""),
        ("due = 2026-10-02T23:59:00Z\nper_day = '110%'", ":3: `110%` is no penalty"),
        ("due = 2026-10-02T23:59:00Z\ngrace = 15", ":3: `15` is not a time"),
        ("due = 2026-10-02T23:59:00Z\nlimit = '-3d'", ":3: `-3d` is not a time"),
        ("due = 2026-10-02T23:59:00Z\n[manual.Score]\npoints = 1", ":3: a criterion is a column"),
    ] {
        grade(&folder, late, "").exits(2).says("grader.toml").says(words);
    }
}
