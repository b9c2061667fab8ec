//! `--out` loses nothing: not to a later run, a refused one or a crash.

use std::os::unix::process::ExitStatusExt;

use crate::formats::saved;
use crate::support::{Folder, SUM_SH};

const GRADE: &str = "grade class --sandbox off --out out";

fn class() -> Folder {
    let folder = Folder::with_sum();
    folder
        .write("class/ann.sh", SUM_SH)
        .write("class/bob.sh", "echo 5")
        .write("class/cy.sh", "echo 2");
    folder
}

/// Every file but the cache's, with its checksum, and every folder.
fn listing(folder: &Folder) -> String {
    folder.shell("find * | sort; find * -type f | sort | xargs cksum").exits(0).stdout
}

#[test]
fn what_a_person_typed_stays_in_place_or_is_kept_where_the_output_says() {
    let folder = class();
    let grade = format!("{GRADE} --gradebook book.csv");
    folder.write("class/dee/sum.pdf", "x").write("book.csv", "id,Quiz (10 pts)\nann,\ndee,\n");
    folder.grader(&grade).exits(0).never_says("by hand");
    folder
        .shell(
            "sed -i 's/^dee,$/dee,7/' out/gradebook.csv; echo 'well done' >> out/feedback/ann.txt",
        )
        .exits(0);
    folder.write("out/feedback/all.txt", "mine");

    folder
        .grader(&grade)
        .exits(0)
        .says("left as it is: out/gradebook.csv and out/feedback/ann.txt");
    assert!(folder.read("out/gradebook.csv").contains("dee,7"));
    assert!(folder.read("out/feedback/ann.txt").contains("well done"));

    folder.write("class/ann.sh", "echo 0").write("out/sources/bob/notes.txt", "ask bob");
    let mut ran = folder.grader(&grade).exits(0);
    for (file, typed) in [
        ("gradebook.csv", "dee,7"),
        ("feedback/ann.txt", "well done"),
        ("sources/bob/notes.txt", "ask bob"),
    ] {
        let copy = format!("out/history/2/{file}");
        assert!(folder.read(&copy).contains(typed), "{file}");
        ran = ran.says(&copy);
    }
    assert!(folder.read("out/gradebook.csv").contains("ann,0"));
    assert_eq!(folder.read("out/feedback/all.txt"), "mine");
    folder.grader(&grade).exits(0).never_says("by hand");
}

#[test]
fn an_edit_is_kept_in_a_folder_that_the_first_release_wrote() {
    let folder = class();
    folder.grader(GRADE).exits(0);
    folder.shell("rm out/.grader-files.json; echo 'well done' >> out/feedback/ann.txt").exits(0);
    folder.grader(GRADE).exits(0).says("are in out/history/1");
    assert!(folder.read("out/history/1/feedback/ann.txt").contains("well done"));
}

#[test]
fn a_forgotten_download_leaves_the_others_results_feedback_and_sources_to_be_had() {
    let folder = class();
    folder.write("late/dee.sh", SUM_SH).grader(GRADE).exits(0);
    let feedback = folder.read("out/feedback/ann.txt");
    for _ in 0..3 {
        folder
            .grader("grade late -q --sandbox off --out out --rerun")
            .exits(0)
            .says("are in out/history/");
    }
    folder.judged("report out/history/1").exits(0).grades("ann", "AC").grades("cy", "WA");
    assert_eq!(folder.read("out/history/1/feedback/ann.txt"), feedback);
    assert_eq!(folder.read("out/history/1/sources/ann/ann.sh"), SUM_SH);
}

#[test]
fn a_refused_run_writes_nothing() {
    let folder = class();
    let reports = "--csv marks.csv --json all.json --html new/page.html";
    folder
        .write("others.csv", "id,Quiz (10 pts)\nzed,\n")
        .write("book.csv", "id,Quiz (10 pts)\nann,\n");
    folder
        .write("late/dee.sh", SUM_SH)
        .grader(&format!("{GRADE} --csv marks.csv --json all.json"))
        .exits(0);
    folder.case("sum/2", "1 1\n", "2\n");
    let before = listing(&folder);
    for (command, cause) in [
        ("grade class --out out --student bob", "regrade everybody"),
        ("grade class --out out --gradebook others.csv", "no submission matches"),
        ("grade class --out fresh/out --gradebook others.csv", "no submission matches"),
        ("grade class --out fresh/out --gradebook book.csv --student ann", "partial"),
        ("grade late --out out --gradebook book.csv", "would drop"),
        ("grade class --out fresh/out --student nobody", "no submission has"),
        ("report out --out fresh/out --gradebook others.csv", "no submission matches"),
    ] {
        let sandbox = if command.starts_with("grade") { "--sandbox off" } else { "" };
        folder.grader(&format!("{command} {sandbox} {reports}")).exits(2).says(cause);
        assert_eq!(listing(&folder), before, "{command}");
    }
}

#[test]
fn killed_in_the_middle_of_any_write_it_ends_with_the_same_grades() {
    let shim = Folder::new();
    shim.write("kill.c", include_str!("../fixtures/kill_mid_write.c"));
    shim.shell("cc -shared -fPIC -o kill.so kill.c").exits(0);
    let regraded = || {
        let folder = class();
        folder.grader(GRADE).exits(0);
        folder.case("sum/1", "1 1\n", "2\n");
        folder
    };
    let grades = |folder: &Folder| {
        ["grades.csv", "feedback/bob.txt", "feedback/cy.txt"].map(|file| {
            folder.read(&format!("out/{file}")).replace(&*folder.path("").to_string_lossy(), "")
        })
    };
    let calm = regraded();
    calm.grader(GRADE).exits(0);

    let mut torn = Vec::new();
    for write in 1.. {
        let folder = regraded();
        let earlier = folder.read("out/results.json");
        let mut command = folder.command(GRADE);
        command.env("LD_PRELOAD", shim.path("kill.so")).env("KILL_AT_WRITE", write.to_string());
        let output = command.output().unwrap();
        if output.status.success() {
            break;
        }
        assert_eq!(output.status.signal(), Some(libc::SIGKILL));
        torn.push(String::from_utf8(output.stderr).unwrap());
        assert!(saved(&folder, "out/results.json")["submissions"][2].is_object());

        folder.grader(GRADE).exits(0).never_says("by hand");
        assert_eq!(grades(&folder), grades(&calm), "write {write}");
        let kept = folder.shell("cat out/history/*/results.json").stdout;
        assert!(kept.contains(&earlier), "write {write}");
    }
    for place in ["/outcomes/", "/out/feedback/", "/out/.grader-"] {
        assert!(
            torn.iter().any(|path| path.contains(place)),
            "no write in {place} was cut: {torn:?}"
        );
    }
}

#[test]
#[cfg(not(portable_sandbox))]
#[ignore = "needs a working sandbox"]
fn the_results_name_the_weakest_sandbox_that_any_kept_outcome_ran_in() {
    let folder = class();
    let sandbox = |flags: &str| -> serde_json::Value {
        folder.judged(&format!("grade class --out out {flags}")).exits(0).json()["sandbox"].take()
    };
    assert_eq!(sandbox("--sandbox off"), "off");
    assert_eq!(sandbox("--sandbox basic --student bob"), "off");
    assert_eq!(sandbox("--sandbox basic --student cy"), "off");
    assert_eq!(sandbox("--sandbox basic --student ann"), "basic");
    assert_eq!(sandbox("--sandbox off --student ann"), "off");
}

#[test]
#[cfg(not(portable_sandbox))]
#[ignore = "needs namespaces and Landlock"]
fn no_program_can_read_an_earlier_out_folder_or_cache() {
    let folder = class();
    let read = |path: &str| format!("sh {}", folder.path(path).display());
    folder
        .write("grader.toml", "sandbox.read = ['.']")
        .write("open/ann.sh", SUM_SH)
        .write("old/.grader/ann.sh", SUM_SH);
    folder.grader("grade class --out old/term").exits(0);
    folder
        .write("class/ann.sh", format!("{SUM_SH} # again"))
        .grader("grade class --out old/term")
        .exits(0);
    folder
        .write("class/allowed.sh", read("open/ann.sh"))
        .write("class/cache.sh", read("old/.grader/ann.sh"))
        .write("class/history.sh", read("old/term/history/1/sources/ann/ann.sh"))
        .write("class/sources.sh", read("old/term/sources/ann/ann.sh"));
    for flags in ["--sandbox full", "--sandbox basic --out other"] {
        let ran = folder.judged(&format!("grade class {flags}")).exits(0).grades("allowed", "AC");
        ran.grades("cache", "RE").grades("history", "RE").grades("sources", "RE");
    }
    folder.write("grader.toml", "sandbox.read = ['old/term/sources/ann']");
    folder.grader("grade class").exits(2).says("which --out wrote");
}

#[test]
fn a_link_in_sources_moves_to_history_and_is_never_written_through() {
    let folder = class();
    folder.write("class/dee/src/sum.sh", SUM_SH).grader(GRADE).exits(0);
    folder.write("elsewhere/mine.txt", "mine").write("elsewhere/src/sum.sh", SUM_SH);
    let links = "ln -sf $PWD/elsewhere/mine.txt out/sources/ann/ann.sh
        rm -r out/sources/dee/src; ln -s $PWD/elsewhere/src out/sources/dee/src";
    folder.shell(links).exits(0);

    folder.grader(GRADE).exits(0);
    assert_eq!(folder.read("elsewhere/mine.txt"), "mine");
    assert_eq!(folder.read("elsewhere/src/sum.sh"), SUM_SH);
    for (link, copy) in [("ann/ann.sh", "ann/ann.sh"), ("dee/src", "dee/src/sum.sh")] {
        assert!(folder.path(format!("out/history/1/sources/{link}")).is_symlink());
        assert_eq!(folder.read(&format!("out/sources/{copy}")), SUM_SH);
    }
}
