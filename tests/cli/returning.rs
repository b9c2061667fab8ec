//! Feedback on its way back to the LMS: `feedback.zip`, `--comments` and `--missing`.

use crate::support::{Folder, SUM_SH};

const GRADE: &str = "grade all.zip --sandbox off --out out";
const MOODLE: &str = "Identifier,Full name,Group,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments\n";

fn download(names: &[&str]) -> Folder {
    let folder = Folder::with_sum();
    folder.zip("all.zip", &Vec::from_iter(names.iter().map(|name| (*name, SUM_SH))));
    folder
}

fn names_in_the_zip(folder: &Folder) -> Vec<String> {
    folder.unzipped("out/feedback.zip").into_keys().collect()
}

#[test]
fn each_system_gets_the_names_that_it_takes_back() {
    for (names, expected) in [
        (
            &["abelann_LATE_101_9001_sum.sh", "bob_102_text.html"][..],
            "abelann_101_9001_feedback.txt",
        ),
        (&["anon_Ab3x_9001_sum.sh"], "anon_Ab3x_9001_feedback.txt"),
        (
            &["Ann_B Abel_11_assignsubmission_file_/sum.sh"],
            "Ann B Abel_11_assignsubmission_file/feedback.txt",
        ),
        (
            &["5-77 - Ann Abel - Mar 2, 2026 915 AM/sum.sh"],
            "5-77 - Ann Abel - Mar 2, 2026 915 AM/feedback.txt",
        ),
        (
            &["5-77 - Ann Abel - Mar 2, 2026 915 AM - sum.sh"],
            "5-77 - Ann Abel - Mar 2, 2026 915 AM/feedback.txt",
        ),
    ] {
        let folder = download(names);
        folder.grader(GRADE).exits(0).says("feedback.zip has 1 file");
        assert_eq!(names_in_the_zip(&folder), [expected]);
        assert!(folder.unzipped("out/feedback.zip")[expected].contains("Score: 100 / 100"));
        folder.grader("grade --out out").exits(0);
        assert!(!folder.path("out/history/1/feedback.zip").exists());
    }
}

#[test]
fn the_zip_holds_nothing_that_is_not_final() {
    let folder = download(&["ann_101_1_sum.sh", "bob_102_2_sum.sh"]);
    folder.grader(GRADE).exits(0);
    folder
        .write("grader.toml", "[manual.style]\npoints = 1")
        .grader(GRADE)
        .says("Not in feedback.zip, since there is no score yet");
    assert!(!folder.path("out/feedback.zip").exists());
    folder.write("out/adjustments.csv", "id,style\n102,1").grader(GRADE).exits(0);
    assert_eq!(names_in_the_zip(&folder), ["bob_102_2_feedback.txt"]);
}

#[test]
fn moodle_gets_a_file_and_a_comment_for_each_member_of_a_group() {
    let folder = download(&["Reds_12_assignsubmission_file/sum.sh"]);
    let rows = "Participant 11,Ann,Reds,,10,Yes,-,\"See me, Ann\"\nParticipant 12,Bob,Blues,,10,Yes,-,Keep this\nParticipant 13,Cy,Reds,,10,Yes,-,\n";
    folder
        .write("sheet.csv", [MOODLE, rows].concat())
        .write("out/adjustments.csv", "id,comment\n12,Use <b> & é\n");
    folder
        .grader(&format!("{GRADE} --gradebook sheet.csv --comments"))
        .exits(0)
        .says("Added the feedback to 2 comments");
    assert_eq!(
        names_in_the_zip(&folder),
        ["Ann_11", "Cy_13"].map(|who| format!("{who}_assignsubmission_file/feedback.txt"))
    );
    let table = folder.table("out/gradebook.csv");
    assert!(
        table[1][7].starts_with("See me, Ann\n<pre>Feedback for")
            && table[1][7].contains("Use &lt;b&gt; &amp; &#233;")
    );
    assert_eq!((&*table[2][7], &table[3][7][..5]), ("Keep this", "<pre>"));

    let uploaded = folder.read("out/gradebook.csv");
    folder.write("sheet.csv", &uploaded).grader("grade --out out").exits(0);
    assert_eq!(folder.read("out/gradebook.csv"), uploaded);
    folder
        .write("out/adjustments.csv", "id,add\n13,1\n")
        .grader("grade --out out")
        .exits(2)
        .says("shares the submission `12`");
}

#[test]
fn blackboard_gets_comments_as_html_and_other_gradebooks_are_refused() {
    let folder = download(&["ann/sum.sh", "bob/sum.sh"]);
    let heading = "Last Name,Username,Lab [Total Pts: 10 Score] |5,Grading Notes,Notes Format,Feedback to Learner,Feedback Format\n";
    folder.write(
        "book.csv",
        format!("{heading}A,ann,,,,a < b,PLAIN_TEXT\nB,bob,3,,,Old,SMART_TEXT\n"),
    );
    folder.grader(&format!("{GRADE} --gradebook book.csv --column Lab --comments")).exits(0);
    let table = folder.table("out/gradebook.csv");
    assert!(table[1][5].starts_with("a &lt; b\n<pre>") && table[1][6] == "HTML", "{table:?}");
    assert_eq!(table[2][2..], ["3", "", "", "Old", "SMART_TEXT"]);
    folder
        .write("book.csv", "id,Lab\nann,\n")
        .grader("grade --out out")
        .exits(2)
        .says("--comments finds no column");
}

#[test]
fn the_mark_for_missing_work_goes_only_where_it_is_safe() {
    let folder = download(&["ann/sum.sh"]);
    folder
        .write("grader.toml", "[late]\ndue = 2026-10-02T23:59:00Z")
        .write("out/adjustments.csv", "id,due\neve,2026-12-01T12:00Z");
    folder.write("book.csv", "id,Lab\nann,\nbob,\ncy,EX\ndee,7\neve,\n");
    folder
        .grader(&format!("{GRADE} --gradebook book.csv --missing 0 --overwrite"))
        .exits(0)
        .says("they have an extension");
    assert_eq!(folder.read("out/gradebook.csv"), "id,Lab\nann,100\nbob,0\ncy,EX\ndee,7\neve,\n");
    assert!(folder.read("out/report.html").contains(r#""absent":["bob","cy","dee","eve"]"#));

    folder
        .write("more/bobby/sum.sh", SUM_SH)
        .grader("grade --out out --add more")
        .exits(0)
        .says("--missing filled nothing");
    assert!(folder.read("out/gradebook.csv").contains("\nbob,\n"));
    folder.grader("grade --out out --missing =1").exits(2).says("write a number");
}
