//! Report files, colour and the progress bar.

use crate::support::{Folder, Ran};

#[test]
fn a_report_never_destroys_another_file() {
    let folder = Folder::with_sum();
    folder
        .write("sol.sh", "echo 5")
        .write("other.cpp", "mine")
        .write("grades.csv", "mine")
        .write("grader.toml", "");
    for flags in [
        "--json sol.sh",
        "--json other.cpp",
        "--json grades.csv",
        "--csv grader.toml",
        "--junit cases/sum/1.out",
        "--json cases",
    ] {
        folder.grader(&format!("run sol.sh {flags}")).exits(2).never_says("passed");
    }
    assert_eq!(
        ["sol.sh", "other.cpp", "grades.csv", "cases/sum/1.out"].map(|file| folder.read(file)),
        ["echo 5", "mine", "mine", "5\n"]
    );
    folder.write("roster.txt", "id,name\n1,Ann\n").grader("run sol.sh --csv roster.txt").exits(2);
    folder.grader("run sol.sh --json - --csv -").exits(2).says("both write");
    folder.grader("run sol.sh --json sol.sh/r.json").exits(2).says("cannot write");
}

#[test]
fn a_report_may_replace_an_earlier_one() {
    let folder = Folder::with_sum();
    for (output, verdict) in [(6, "WA"), (5, "AC")] {
        folder.grader(&format!(
            "run --json out/r.txt --csv out/r.csv --junit out/r -- echo {output}"
        ));
        assert!(
            folder.read("out/r.txt").contains(verdict)
                && folder.read("out/r.csv").contains(verdict)
        );
    }
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 3);
}

#[test]
fn names_stay_text_in_csv_and_xml() {
    let folder = Folder::with_sum();
    for name in ["=1+1", "<b>&", "a,\"b\""] {
        folder.write(format!("class/{name}/sum.sh"), "echo 6");
    }
    folder.grader("grade class --sandbox off --csv r.csv --junit r.xml").exits(0);
    let ids: Vec<String> = csv::Reader::from_path(folder.path("r.csv"))
        .unwrap()
        .records()
        .map(|row| row.unwrap()[0].to_owned())
        .collect();
    assert_eq!(ids, ["<b>&", "'=1+1", "a,\"b\""]);
    let xml = folder.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let suite = document.descendants().find(|node| node.has_tag_name("testsuite")).unwrap();
    assert_eq!(
        [suite.attribute("name"), suite.attribute("failures")],
        [Some("<b>&.sum"), Some("1")]
    );
    assert!(
        suite.descendants().filter_map(|node| node.text()).any(|text| text.contains("got 1 | 6"))
    );
}

#[test]
fn a_pipe_gets_no_colour_and_no_progress_bar_unless_asked() {
    let folder = Folder::with_sum();
    assert_eq!(folder.grader("run -- echo 6").never_says("\x1b").stderr, "");
    folder.grader("run --color always -- echo 6").says("\x1b[");
}

#[test]
fn a_closed_pipe_is_no_error_but_a_full_disk_is() {
    let folder = Folder::with_sum();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Ran::of(folder.command("run -- echo 5").stdout(writer)).exits(0).stderr, "");
    folder.grader("run --json /dev/full -- echo 5").exits(2).says("No space left");
}

#[test]
#[ignore = "needs script from util-linux, for a terminal"]
fn a_terminal_gets_a_progress_bar_and_colour_unless_no_color_is_set() {
    let folder = Folder::with_sum();
    // The program runs until the bar is on the screen.
    folder.write("wait.sh", "until grep -q '0/1 cases' screen; do sleep 0.01; done; echo 6");
    let on_terminal = |variables| {
        folder.shell(&format!(
            "TERM=xterm {variables} script -qfec 'grader run -- sh wait.sh' screen"
        ))
    };
    on_terminal("").says("0/1 cases").says("\x1b[31m");
    on_terminal("NO_COLOR=1").says("0/1 cases").never_says("\x1b[31m").never_says("\x1b[1m");
}
