//! Downloads as each LMS really names them, and names that only look so.

use serde_json::json;

use crate::support::{Folder, Ran, each};

const RIGHT: &str = "echo 5";
const WRONG: &str = "echo 6";

fn graded(entries: &[(&str, &str)], flags: &str) -> Ran {
    Folder::with_sum()
        .zip("all.zip", entries)
        .judged(&format!("grade all.zip --sandbox off {flags}"))
}

/// Checks every student's id and verdict, given as `101:AC 102:WA`.
#[track_caller]
fn gives(entries: &[(&str, &str)], flags: &str, expected: &str) -> Ran {
    let ran = graded(entries, flags).exits(0);
    let students = ran.json()["submissions"].as_array().unwrap().clone();
    let verdicts = students.iter().map(|one| one["problems"][0]["verdict"].as_str().unwrap());
    let found = each(&students, "id")
        .into_iter()
        .zip(verdicts)
        .map(|(id, verdict)| format!("{id}:{verdict}"));
    assert_eq!(found.collect::<Vec<_>>().join(" "), expected, "{}", ran.stderr);
    ran
}

#[test]
fn a_canvas_quiz_has_the_user_id_in_front_of_the_question() {
    let quiz = [
        ("abel_ann101_question_55_9001_sum.sh", RIGHT),
        ("_102_question_55_9002_sum-1.sh", WRONG),
        ("cole_cy103_question_55_9003_sum.sh", WRONG),
        ("cole_cy103_question_56_9004_sum-1.sh", RIGHT),
    ];
    // Two answers to two questions are not two versions of one file.
    let ran = gives(&quiz, "", "101:AC 102:WA 103:UNCLEAR");
    assert_eq!(ran.student("101")["late_unknown"], true);
}

#[test]
fn a_number_may_end_a_canvas_groups_name_or_start_a_files() {
    gives(
        &[("team_1_101_9001_sum.sh", RIGHT), ("team_2_103_9002_sum.sh", WRONG)],
        "",
        "101:AC 103:WA",
    );
    let mixed = [
        ("class_2026_101_9001_sum.sh", RIGHT),
        ("abelann_102_9002_20230001_sum.sh", RIGHT),
        ("red_7_103_9003_sum.sh", WRONG),
        ("red_7_103_9004_notes.txt", ""),
        ("blue_LATE_104_9005_1_sum.sh", RIGHT),
        ("green_3_105_text.html", ""),
    ];
    gives(&mixed, "", "101:AC 102:AC 103:WA 104:AC 105:UNCLEAR")
        .says("read red_7 as the name of a group");
    gives(
        &[("ann_101_9001_14265_sum.sh", RIGHT), ("bob_102_9002_14265_sum.sh", WRONG)],
        "",
        "101:AC 102:WA",
    );
}

#[test]
fn a_reupload_suffix_is_undone_unless_another_file_uses_the_name() {
    let program = |header| {
        format!("#include <stdio.h>\n#include \"{header}\"\nint main(void) {{ puts(FIVE); }}")
    };
    let (five, uuid) = ("#define FIVE \"5\"", "3f2b8c1e-7a4d-4e0b-9c55-1d2e3f4a5b6c");
    let entries = [
        ("ann_101_1_sum.c", &*program("utf-8.h")),
        ("ann_101_2_utf-8.h", five),
        ("bob_102_3_sum-1.c", &program("utf-8.h")),
        ("bob_102_4_utf-8-1.h", five),
        (&format!("cy_103_5_sum-{uuid}.c"), &program("five.h")),
        (&format!("cy_103_6_five-{uuid}.h"), five),
        ("dee_104_7_sum.c", &program("five.h")),
        ("dee_104_8_five-1.h", "#define FIVE \"6\""),
        ("dee_104_9_five-2.h", five),
    ];
    gives(&entries, "", "101:AC 102:AC 103:AC 104:AC");
}

#[test]
fn names_that_only_half_fit_an_lms_stop_the_grading() {
    for names in [
        &["lab_3_1001_sum.sh", "lab_3_1002_sum.sh"][..],
        &["ann_3_1_sum.sh", "bob_3_2_main.sh"],
        &["ann_101_9001_sum.sh", "bob_102_9002_sum.sh", "cy.sh", "dee.sh"],
        &["ann_101_9001_sum.sh", "Bob_12_assignsubmission_file/sum.sh"],
        &["88-501 - Ann - Mar 2, 2026 915 AM/sum.sh", "88-502 - Bob - Mar 2, 2026 920 AM/sum.sh"],
        &["ann 2026-03-02 09.15/sum.sh", "ann 2026-03-03 10.00/sum.sh"],
        &["ann_attempt1_sum.sh", "ann_attempt2_sum.sh"],
        &["ann.sh", "ann (1).sh"],
        &["ann_sum.sh", "ann_util.sh", "bob_sum.sh"],
        &["ann/sum.sh", "ann_v2/sum.sh"],
        &["ann/sum.sh", "ann_late/sum.sh"],
        &["ann/sum.sh", "ann.zip"],
    ] {
        let entries = Vec::from_iter(names.iter().map(|name| (*name, RIGHT)));
        graded(&entries, "").exits(2).says("all.zip").says("--lms none");
        let plain = graded(&entries, "--lms none").exits(0).json();
        assert_eq!(plain["submissions"].as_array().unwrap().len(), names.len());
    }
}

#[test]
fn one_students_files_for_two_problems_are_not_two_students() {
    let folder = Folder::with_sum();
    folder
        .case("six/1", "", "6\n")
        .write("class/ann_sum.sh", RIGHT)
        .write("class/bob_six.sh", WRONG);
    folder.grader("grade class --sandbox off").exits(0);
    folder
        .write("class/ann_six.sh", WRONG)
        .grader("grade class --sandbox off")
        .exits(2)
        .says("ann_six.sh and ann_sum.sh");
}

#[test]
fn numbered_students_and_one_chance_name_are_still_a_plain_class() {
    let names = ["s_20230101.sh", "s_20230102.sh", "team_1.sh", "team_2.sh", "x_1_2_y.sh"];
    let expected = "s_20230101:AC s_20230102:AC team_1:AC team_2:AC x_1_2_y:AC";
    gives(&names.map(|name| (name, RIGHT)), "", expected);
}

#[test]
fn a_declared_lms_is_taken_at_its_word_and_other_files_are_unclear() {
    let entries = [
        ("ann_101_1_sum.sh", WRONG),
        ("ann_101_2_sum.sh", RIGHT),
        ("cy.sh", RIGHT),
        ("README.md", ""),
    ];
    gives(&entries, "--lms Canvas", "101:AC cy.sh:UNCLEAR").says("not graded: README.md and cy.sh");
    graded(&entries, "--lms moodle").exits(2).says("no name in all.zip is like Moodle's");

    let folder = Folder::with_sum();
    folder.zip("all.zip", &entries[..1]).write("by-hand/101/sum.sh", RIGHT);
    folder.judged("grade all.zip by-hand --lms canvas --sandbox off").grades("101", "AC");
}

#[test]
fn work_that_leaves_no_file_to_grade_is_unclear_and_not_missing() {
    let entries =
        [("ann_101_1_sum.sh", RIGHT), ("bob_102_2_.sum.sh", RIGHT), ("cy_103_3_sum.sh~", RIGHT)];
    gives(&entries, "", "101:AC 102:UNCLEAR 103:UNCLEAR");
    let record = |n| {
        format!(
            "submission_{n}:\n  :submitters:\n  - :sid: s{n}\n  :created_at: 2026-03-02 09:15:00.000000000 Z\n"
        )
    };
    let export =
        [("submission_metadata.yml", &*(record(1) + &record(2))), ("submission_1/sum.sh", RIGHT)];
    let ran = gives(&export, "", "s1:AC s2:UNCLEAR");
    assert_eq!(ran.student("s1")["submitted_at"], "2026-03-02T09:15:00Z");
}

#[test]
fn blackboards_receipts_tie_files_and_members_to_an_attempt_in_any_language() {
    let attempt = |owner: &str| format!("Uge_3_{owner}_forsøg_2026-03-02-09-00-00");
    let receipt = |owner: &str, people: &str, stored: &str| {
        let text = format!(
            "{people}\nOpgave: Uge_3\n\nFiler:\n\tOprindeligt navn: sum.sh\n\tFilnavn: {stored}\n\n"
        );
        (attempt(owner) + ".txt", text)
    };
    let file = |owner: &str| attempt(owner) + "_sum.sh";
    let entries = [
        receipt("a_abel", "Navn: Ann Abel (a_abel)", "Uge_35f3a9c0e.sh"),
        ("Uge_35f3a9c0e.sh".to_owned(), RIGHT.to_owned()),
        receipt("bob", "Navn: Bob Bloom (bob)", "Uge_3lost.sh"),
        receipt("Hold_1", "Navn: Cy Cole (cy)\nNavn: Di Dunn (di)", &file("Hold_1")),
        (file("Hold_1"), WRONG.to_owned()),
        receipt("Hold_2", "Navn: Hold_2", &file("Hold_2")),
        (file("Hold_2"), RIGHT.to_owned()),
        (file("e_eve"), RIGHT.to_owned()),
    ];
    let entries = Vec::from_iter(entries.iter().map(|(name, content)| (&**name, &**content)));
    let ran = gives(&entries, "", "Hold_2:AC a_abel:AC bob:UNCLEAR cy:WA di:WA e_eve:AC");
    assert_eq!(
        ran.says("receipt lists sum.sh").student("di")["submitted_at"],
        "2026-03-02T09:00:00"
    );
}

#[test]
fn brightspaces_latest_attempt_counts_with_the_files_that_it_did_not_change() {
    let main = "#include <stdio.h>\n#include \"five.h\"\nint main(void) { puts(FIVE); }";
    let (five, six) = ("#define FIVE \"5\"", "#define FIVE \"6\"");
    let entries = [
        ("501-88 - Ann Abel - Mar 2, 2026 915 AM/sum.sh", WRONG),
        ("501-88 - Ann Abel - Mar 2, 2026 1105 AM/final.sh", RIGHT),
        ("502-88 - Bob - Bloom - Feb 28, 2026 1105 PM - sum.c", main),
        ("502-88 - Bob - Bloom - Feb 28, 2026 1105 PM - five.h", six),
        ("502-88 - Bob - Bloom - Mar 1, 2026 1205 AM - five.h", five),
        ("503-88 - Cy Cole - 2 maart 2026 9_15/five.h", five),
        ("503-88 - Cy Cole - 2 maart 2026 9_15/sum.sh", WRONG),
        ("503-88 - Cy Cole - 10 maart 2026 9_15/final.c", main),
        ("504-88 - Di Dunn - 2.3.2026 9.15/sum.sh", WRONG),
        ("504-88 - Di Dunn - 10.3.2026 9.15/sum.sh", RIGHT),
        ("index.html", "<html></html>"),
    ];
    let ran = gives(&entries, "", "501:AC 502:AC 503:AC 504:UNCLEAR").never_says("index.html");
    let bob = ran.says("kept sum.c from an earlier attempt").student("502");
    assert_eq!([&bob["name"], &bob["submitted_at"]], ["Bob - Bloom", "2026-03-01T00:05:00"]);
}

#[test]
fn github_classrooms_clones_are_known_by_their_folder_or_by_the_flag() {
    let clones = [
        ("lab-1-submissions/lab-1-a-ann/sum.sh", RIGHT),
        ("lab-1-submissions/lab-1-a-bob/sum.sh", WRONG),
    ];
    gives(&clones, "", "a-ann:AC a-bob:WA");
    let loose = [("lab-1-ann-a/sum.sh", RIGHT), ("lab-1-bob/sum.sh", WRONG)];
    gives(&loose, "--lms github", "ann-a:AC bob:WA");
    gives(&loose, "", "lab-1-ann-a:AC lab-1-bob:WA");
}

#[test]
fn a_correction_by_hand_keeps_the_time_and_the_lateness() {
    let folder = Folder::with_sum();
    folder.zip("all.zip", &[("ann_LATE_101_1_sum.sh", WRONG), ("bob_102_2_sum.sh", WRONG)]);
    for id in ["101", "102", "103"] {
        folder.write(format!("by-hand/{id}/sum.sh"), RIGHT);
    }
    let ran = folder.judged("grade all.zip by-hand --sandbox off").grades("101", "AC");
    let lateness = |id| ["late", "late_unknown"].map(|field| ran.student(id)[field].clone());
    assert_eq!(
        ["101", "102", "103"].map(lateness),
        [[json!(true), json!(null)], [json!(false), json!(null)], [json!(false), json!(true)]]
    );
}

#[test]
#[ignore = "needs xz, bzip2 and 7-Zip"]
fn xz_bzip2_and_7z_are_unpacked_as_their_own_tools_write_them() {
    let folder = Folder::with_sum();
    folder.write("work/real.txt", RIGHT).write("class/README.md", "");
    let pack = "ln -s real.txt work/sum.sh && tar cJf class/xz.tar.xz work && tar cjf class/bz.tar.bz2 work
        7zz a -snl class/seven.7z work && 7zz a -psecret class/locked.7z work && 7zz a all.7z class && tar cJf all.txz class";
    folder.shell(pack).exits(0);
    for download in ["class", "all.7z", "all.txz"] {
        let ran = folder.judged(&format!("grade {download} --sandbox off")).exits(0);
        ran.grades("xz", "AC").grades("bz", "AC").grades("seven", "AC").grades("locked", "UNCLEAR");
    }
}

#[test]
fn a_rar_is_named_and_may_hold_any_problem_that_seems_missing() {
    let (folder, rar) = (Folder::with_sum(), b"Rar!\x1a\x07\x01\x00");
    folder
        .case("six/1", "", "6\n")
        .write("class/ann.zip", rar)
        .write("class/bob/work.rar", rar)
        .write("class/bob/sum.sh", RIGHT);
    let ran = folder
        .judged("grade class --sandbox off")
        .grades("ann", "UNCLEAR UNCLEAR")
        .grades("bob", "UNCLEAR AC");
    ran.says("work.rar was not unpacked: it is a rar archive");
    folder.grader("grade class/bob/work.rar").exits(2).says("it is a rar archive");
}

#[test]
fn canvas_leaves_the_name_of_data_that_no_file_names() {
    let entries = [
        ("ann_101_1_sum.sh", "cat t.txt t-$((1 + 1)).txt"),
        ("ann_101_2_t.txt", "5"),
        ("ann_101_3_t-2.txt", "\n"),
        ("bob_102_4_sum.sh", "cat five.txt"),
        ("bob_102_5_five-1.txt", "5\n"),
    ];

    gives(&entries, "", "101:AC 102:AC");
}

#[test]
fn an_attempt_with_only_a_part_of_the_program_is_completed_or_unclear() {
    let main = ". \"$(dirname \"$0\")/util.sh\"; answer";
    let (right, wrong) = ("answer() { echo 5; }", "answer() { echo 6; }");
    let brightspace = [
        ("501-88 - Ann - Mar 2, 2026 915 AM/sum.sh", main),
        ("501-88 - Ann - Mar 2, 2026 915 AM/util.sh", wrong),
        ("501-88 - Ann - Mar 3, 2026 915 AM/util.sh", right),
        ("501-88 - Ann - Mar 3, 2026 915 AM/README.md", ""),
        ("502-88 - Bob - Mar 2, 2026 915 AM/sum.sh", main),
        ("502-88 - Bob - Mar 3, 2026 915 AM/util.sh", right),
    ];
    gives(&brightspace, "", "501:AC 502:AC");
    let blackboard = [
        ("L_ann_attempt_2026-03-02-09-00-00_sum.sh", main),
        ("L_ann_attempt_2026-03-02-09-00-00_util.sh", wrong),
        ("L_ann_attempt_2026-03-03-09-00-00_util.sh", right),
        ("L_bob_attempt_2026-03-02-09-00-00_sum.sh", RIGHT),
        ("L_bob_attempt_2026-03-03-09-00-00_sum.sh", WRONG),
    ];
    gives(&blackboard, "", "ann:UNCLEAR bob:WA").says("may need sum.sh");
}

#[test]
fn a_download_inside_a_class_is_not_one_student() {
    let folder = Folder::with_sum();
    folder
        .zip("both/all.zip", &[("ann_101_1_sum.sh", RIGHT), ("bob_102_2_main.sh", WRONG)])
        .write("both/cy/sum.sh", RIGHT);
    folder
        .judged("grade both --sandbox off")
        .grades("all", "UNCLEAR")
        .grades("cy", "AC")
        .says("It holds several students");
    gives(&[("cs_2026_1001_sum.sh", RIGHT), ("cs_2026_1002_main.sh", WRONG)], "", "2026:AC")
        .says("all its files are one student's");
}
