//! Classes in archives and in each system's layout.

use std::fs;

use serde_json::json;

use crate::support::{Folder, Ran, zipped};

const RIGHT: &str = "echo 5";
const WRONG: &str = "echo 6";

fn graded(entries: &[(&str, impl AsRef<[u8]>)]) -> Ran {
    Folder::with_sum().zip("all.zip", entries).judged("grade all.zip --sandbox off").exits(0)
}

#[test]
fn canvas_names_give_id_name_and_lateness_and_lose_their_suffix() {
    let ran = graded(&[
        ("exampleann_11_500_sum-1.sh", RIGHT.into()),
        ("exampleann_LATE_12_501_sum.sh", RIGHT.into()),
        ("examplecy_13_400_sum.sh", WRONG.into()),
        ("examplecy_13_502_sum-2.sh", RIGHT.into()),
        (
            "exampledee_14_503_work.zip",
            zipped(&[("work/sum.sh", RIGHT), ("__MACOSX/work/._sum.sh", "")]),
        ),
        ("exampleeve_15_text.html", Vec::new()),
        ("stray.pdf", Vec::new()),
    ]);
    let ran = ["11", "12", "13", "14"]
        .iter()
        .fold(ran, |ran, id| ran.grades(id, "AC"))
        .grades("15", "UNCLEAR");
    let ran = ran
        .says("renamed sum-1.sh to sum.sh")
        .says("dropped sum.sh")
        .says("unpacked work.zip")
        .says("not graded: stray.pdf");
    let fields = |id| ["name", "late", "score"].map(|field| ran.student(id)[field].clone());
    assert_eq!(fields("11"), [json!("exampleann"), json!(false), json!(100.0)]);
    assert_eq!(fields("12"), [json!("exampleann"), json!(true), json!(100.0)]);
}

#[test]
fn a_problems_own_number_is_not_taken_for_canvas_suffix() {
    let folder = Folder::new();
    folder.case("q-1/1", "", "5\n").case("q-2/1", "", "6\n");
    folder.zip("all.zip", &[("ann_1_1_q-1.sh", RIGHT), ("ann_1_2_q-2-1.sh", WRONG)]);
    folder.judged("grade all.zip --sandbox off").grades("1", "AC AC");
}

#[test]
fn moodle_is_read_in_folders_and_flat() {
    let ran = graded(&[
        ("Ann Example_71_assignsubmission_file_/sum.sh", RIGHT),
        ("Ann Example_72_assignsubmission_file/deep/sum.sh", WRONG),
        ("Zoë Example_73_assignsubmission_file_sum.sh", RIGHT),
    ]);
    let ran = ran.grades("71", "AC").grades("72", "WA").grades("73", "AC");
    assert_eq!([&ran.student("73")["name"], &ran.student("73")["lms"]], ["Zoë Example", "moodle"]);
}

#[test]
fn blackboard_counts_the_latest_attempt() {
    let ran = graded(&[
        ("Lab_1_a_example_attempt_2026-03-02-09-00-00_sum.sh", RIGHT),
        (
            "Lab_1_a_example_attempt_2026-03-02-09-00-00.txt",
            "Name: Ann Example (a_example)\r\nAssignment: Lab_1",
        ),
        ("Lab_1_a_example_attempt_2026-03-01-23-00-00_sum.sh", WRONG),
        ("Lab_1_bob_attempt_2026-03-01-10-00-00_sum.sh", WRONG),
    ]);
    let ran = ran
        .grades("a_example", "AC")
        .grades("bob", "WA")
        .says("not the older one in all.zip (2026-03-01");
    assert_eq!(ran.student("a_example")["name"], "Ann Example");
}

#[test]
fn gradescope_gives_each_member_of_a_team_the_result() {
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Ann Example\n    :sid: '007'\n    :email: ann@example.org\n  \
        - :name: Bob Example\n    :sid: 8\n    :email: bob@example.org\n  :created_at: 2026-01-01 00:00:00.000000000 Z\n  \
        :results:\n    output: !binary |-\n      /w==\nsubmission_2:\n  :submitters:\n  - :name: Cy Example\n    :sid:\n    :email: cy@example.org\n";
    let ran = graded(&[
        ("assignment_9_export/submission_metadata.yml", metadata),
        ("assignment_9_export/submission_1/sum.sh", RIGHT),
        ("assignment_9_export/submission_2/sum.sh", WRONG),
    ]);
    ran.grades("007", "AC").grades("8", "AC").grades("cy@example.org", "WA");
}

#[test]
fn a_download_reads_the_same_as_zip_tar_or_folder_and_is_left_as_it_was() {
    let folder = Folder::with_sum();
    let long = format!("all/ann_1_1_{}.sh", "long".repeat(30));
    folder.write(&long, RIGHT).write("work/sum.sh", WRONG);
    folder.shell("tar czf all/bob_2_2_work.tar-1.gz work && tar czf all.tar.gz all && tar --format=pax -cf all.tar -C all .").exits(0);
    let before = folder.shell("ls -lR all").stdout;
    for download in ["all", "all.tar.gz", "all.tar"] {
        folder
            .judged(&format!("grade {download} --sandbox off"))
            .exits(0)
            .grades("1", "AC")
            .grades("2", "WA");
    }
    assert_eq!(folder.shell("ls -lR all").stdout, before);
    assert_eq!(fs::read_dir(folder.path(".tmp")).unwrap().count(), 0);
}

#[test]
fn a_wrapper_folder_is_told_from_a_lone_student() {
    graded(&[("class/ann/sum.sh", RIGHT), ("class/bob/sum.sh", WRONG)])
        .grades("ann", "AC")
        .says("from the folder class");
    graded(&[("all/ann.sh", RIGHT)]).grades("ann", "AC");
    graded(&[("ann/src/main.sh", RIGHT), ("ann/docs/notes.txt", "")]).grades("ann", "AC");
    graded(&[("ann/sum.sh", RIGHT)]).grades("ann", "AC");
}

#[test]
fn the_last_download_that_holds_a_problem_counts() {
    let folder = Folder::with_sum();
    folder.case("six/1", "", "6\n").zip(
        "first.zip",
        &[("ann_1_1_sum.sh", WRONG), ("ann_1_2_six.sh", WRONG), ("bob_2_3_sum.sh", RIGHT)],
    );
    folder.zip("late.zip", &[("ann_LATE_1_4_sum.sh", RIGHT)]).write("by-hand/2/six.sh", WRONG);
    let ran = folder
        .judged("grade first.zip late.zip by-hand --sandbox off")
        .grades("1", "AC AC")
        .grades("2", "AC AC");
    assert_eq!([&ran.student("1")["late"], &ran.student("2")["late"]], [true, false]);
    assert_eq!(
        folder.judged("grade late.zip first.zip --sandbox off").grades("1", "AC WA").student("1")["late"],
        false
    );
    folder.zip("moodle.zip", &[("Cy Example_1_assignsubmission_file_/sum.sh", RIGHT)]);
    folder
        .grader("grade first.zip moodle.zip --sandbox off")
        .exits(2)
        .says("two different systems");
}

#[test]
fn names_in_old_code_pages_are_read() {
    let gbk = encoding_rs::GBK.encode("示例学生张三").0.into_owned();
    let big5 = encoding_rs::BIG5.encode("範例學生許功蓋").0.into_owned();
    for (bytes, name) in [
        (b"Ren\x82e Example".to_vec(), "Renée Example"),
        (gbk, "示例学生张三"),
        (big5, "範例學生許功蓋"),
    ] {
        let stand_in = "Z".repeat(bytes.len());
        let mut zip = zipped(&[(&format!("{stand_in}/sum.sh"), RIGHT)]);
        while let Some(at) = memchr::memmem::find(&zip, stand_in.as_bytes()) {
            zip[at..at + bytes.len()].copy_from_slice(&bytes);
        }
        Folder::with_sum()
            .write("all.zip", zip)
            .judged("grade all.zip --sandbox off")
            .grades(name, "AC");
    }
}

#[test]
fn a_broken_upload_is_unclear_for_that_student_alone() {
    let folder = Folder::with_sum();
    let good = zipped(&[("sum.sh", RIGHT)]);
    let nested = |depth| (1..depth).fold(good.clone(), |inner, _| zipped(&[("inner.zip", inner)]));
    let many: Vec<String> = (0..5001).map(|number| format!("{number}.txt")).collect();
    folder
        .write("class/fine.zip", nested(3))
        .write("class/deep.zip", nested(4))
        .write("class/cut.zip", &good[..good.len() / 2]);
    folder
        .zip("class/escape.zip", &[("../../escaped.sh", RIGHT)])
        .zip("class/absolute.zip", &[("/escaped.sh", RIGHT)]);
    folder.zip("class/many.zip", &many.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
    let make = "ln -s /etc/hostname sum.sh && tar czf class/link.tgz sum.sh && truncate -s 257M big && tar cf - big | gzip -1 > class/bomb.tgz";
    folder.shell(make).exits(0);
    let mut ran = folder.judged("grade class --sandbox off").exits(0).grades("fine", "AC");
    for (student, reason) in [
        ("deep", "3 archives"),
        ("cut", "corrupt"),
        ("escape", "leads out"),
        ("absolute", "leads out"),
        ("many", "5000 files"),
        ("link", "link that leads out"),
        ("bomb", "256 MiB"),
    ] {
        ran = ran.grades(student, "UNCLEAR");
        assert!(
            ran.student(student)["problems"][0]["failure"]["cause"]
                .as_str()
                .unwrap()
                .contains(reason),
            "{}",
            ran.stderr
        );
    }
    assert_eq!(folder.shell("find . -name escaped.sh").stdout, "");
}

#[test]
fn a_download_that_is_no_archive_is_an_error() {
    Folder::with_sum()
        .write("all.zip", "<html>Log in</html>")
        .grader("grade all.zip")
        .exits(2)
        .says("all.zip")
        .says("not a zip");
}

#[test]
fn a_failure_inside_an_archive_can_be_rerun() {
    let folder = Folder::with_sum();
    let ran = folder
        .zip("all.zip", &[("ann_1_1_sum.sh", WRONG), ("bob_2_2_sum.sh", RIGHT)])
        .judged("grade all.zip --sandbox off");
    folder
        .shell(ran.cases()[0]["failure"]["rerun"].as_str().unwrap())
        .says("got 1 | 6")
        .never_says("bob");
}

#[test]
fn a_small_later_download_is_read_in_the_light_of_the_first() {
    let folder = Folder::with_sum();
    let attempt = |user: &str| format!("Q_{user}_attempt_2026-03-01-10-00-00_sum.sh");
    folder
        .zip("all.zip", &[(&attempt("ann"), RIGHT), (&attempt("bob"), WRONG)])
        .zip("late.zip", &[(&attempt("jo_ann"), WRONG)]);
    folder.zip("fix.zip", &[("by-hand/bob/sum.sh", RIGHT)]);
    folder
        .judged("grade all.zip late.zip fix.zip --sandbox off")
        .grades("ann", "AC")
        .grades("jo_ann", "WA")
        .grades("bob", "AC");
}

#[test]
fn a_browsers_copy_is_a_newer_upload_and_numbered_names_are_not_always_canvas() {
    graded(&[("cy_1_3_sum.sh", WRONG), ("cy_1_9_sum (1).sh", RIGHT)])
        .grades("1", "AC")
        .says("from Canvas");
    graded(&[("lab_1_2_ann.sh", RIGHT), ("lab_1_2_bob.sh", WRONG)]).grades("lab_1_2_ann", "AC");
}
