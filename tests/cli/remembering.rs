//! What an `--out` folder remembers: its inputs, and rulings for single students.

use crate::support::{Folder, SUM_SH};

const FIRST: &str = "grade class --sandbox off --out out";

fn class() -> Folder {
    let folder = Folder::with_sum();
    folder.write("class/ann/sum.sh", SUM_SH).write("class/bob/sum.sh", "echo ' 5'");
    folder
}

#[test]
fn a_regrade_works_from_any_folder_and_after_the_course_is_moved() {
    let folder = class();
    folder.case("other/1", "", "").write("roster.csv", "id,Lab\nann,\nbob,\n");
    folder
        .grader(&format!("{FIRST} -p sum --compare tokens --gradebook roster.csv --out-of 10"))
        .exits(0);
    folder.write("class/ann/sum.sh", "echo 0");
    folder
        .shell("mkdir moved elsewhere && mv class cases out roster.csv moved && cd elsewhere && grader grade --out ../moved/out")
        .exits(0)
        .says("-p sum --compare tokens --sandbox off --gradebook");
    assert_eq!(folder.read("moved/out/gradebook.csv"), "id,Lab\nann,0\nbob,10\n");
    folder
        .grader("grade --out moved/out --compare exact")
        .exits(0)
        .says("bob: 100 / 100 -> 0 / 100");
    folder.grader("grade --out moved/out").exits(0).says("No score changed");
}

#[test]
fn a_students_own_limits_last_and_show_until_they_are_edited_out() {
    let folder = class();
    folder
        .write("class/bob/sum.sh", "sleep 1.3; echo 5")
        .write("grader.toml", "[defaults]\ntime = '10ms'");
    folder.write("class/ann/sum.sh", "sleep 1.3; echo 5").grader(FIRST).exits(0);
    folder.grader("grade --out out --student bob --time 5s").exits(0);
    for command in ["grade --out out", FIRST] {
        folder.grader(command).exits(0).says("Graded with --time 5s.");
        assert_eq!(folder.scores(), "ann=0 bob=100");
    }
    for file in ["feedback/bob.txt", "report.html"] {
        assert!(folder.read(&format!("out/{file}")).contains("Graded with --time 5s."));
    }
    let edited =
        folder.read("out/inputs.toml").replace("[students.bob]\ntime = \"5s\"", "# Withdrawn.");
    folder.write("out/inputs.toml", &edited).grader("grade --out out").exits(0);
    assert_eq!(
        (folder.scores(), folder.read("out/inputs.toml")),
        ("ann=0 bob=0".to_owned(), edited)
    );
}

#[test]
fn a_correction_outlasts_later_downloads_and_newer_work_is_pointed_out() {
    const TOLD: &str = "bob has handed in other work since the correction";
    let folder = class();
    folder.write("fixes/bob/sum.sh", SUM_SH).grader(FIRST).exits(0);
    folder.grader("grade class fixes --student bob --sandbox off --out out").exits(0);
    folder.shell("cp -r class again").exits(0);
    for command in [FIRST, "grade --out out", "grade --out out --add again"] {
        folder.grader(command).exits(0).says("the files that staff gave in fixes").never_says(TOLD);
        assert_eq!(folder.scores(), "ann=100 bob=100");
    }
    folder.write("again/bob/sum.sh", "echo 6");
    folder.grader("grade --out out").exits(0).says(TOLD);
    folder.grader("grade --out out").exits(0).says(TOLD);
    folder.grader("grade --out out --student bob --add fixes").exits(0);
    folder.grader("grade --out out").exits(0).never_says(TOLD);
    assert_eq!(folder.scores(), "ann=100 bob=100");
}

#[test]
fn what_cannot_be_recalled_is_refused() {
    let folder = class();
    folder.grader("grade --out out").exits(2).says("name the submissions once");
    folder.grader("grade").exits(2).says("SUBMISSIONS");
    folder.grader(FIRST).exits(0);
    folder.grader("grade --out out --missing 0").exits(2).says("add --gradebook");
    folder
        .shell("mv class/bob bob && grader grade --out out")
        .exits(2)
        .says("would drop: bob (sum)");
    folder
        .shell("mv class gone && grader grade --out out")
        .exits(2)
        .says("out/inputs.toml names class, which is gone");
    folder
        .write("out/inputs.toml", "download = []")
        .grader("grade --out out")
        .exits(2)
        .says("inputs.toml:1");
    folder
        .write("out/inputs.toml", "format = 2")
        .grader("grade --out out")
        .exits(2)
        .says("upgrade grader");
    assert_eq!(folder.scores(), "ann=100 bob=0");
}
