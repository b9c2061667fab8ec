//! Marks by hand: the adjustments, criteria and groups.

use crate::support::{Folder, Ran, SUM_SH, zipped};

const STYLE: &str = "[manual.style]\npoints = 10\n";

fn class(config: &str) -> Folder {
    let folder = Folder::with_sum();
    folder
        .write("grader.toml", config)
        .write("class/ann/sum.sh", SUM_SH)
        .write("class/bob/sum.sh", "echo 1");
    folder
}

fn grade(folder: &Folder, adjustments: impl AsRef<[u8]>, flags: &str) -> Ran {
    folder
        .write("out/adjustments.csv", adjustments)
        .grader(&format!("grade class --sandbox off --out out {flags}"))
}

#[test]
fn the_order_is_cases_rules_criteria_add_and_lateness_and_score_replaces_them_all() {
    let late = "[late]\ndue = 2026-10-02T23:59:00Z\nper_day = '10%'\n";
    let rule = "[problems.sum]\nrules = [{ check = 'forbid', names = 'read', deduct = 20 }]\n";
    let folder = class(&[STYLE, late, rule].concat());
    let rows = "id,style,add,submitted,score\nann,8,+3,2026-10-03T12:00Z,\nbob,,-50,2026-10-09T12:00Z,42\n";
    let ran = grade(&folder, rows, "--json -").exits(0);
    let ann = ran.student("ann");
    assert_eq!(
        ["raw_score", "late_penalty", "score", "max_score"].map(|key| ann[key].as_f64().unwrap()),
        [100.0, 11.0, 80.0, 110.0]
    );
    let steps = ann["breakdown"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| format!("{} {}", step["label"].as_str().unwrap(), step["points"]));
    assert_eq!(
        Vec::from_iter(steps),
        [
            "Cases 100.0",
            "The forbid rule -20.0",
            "style (out of 10) 8.0",
            "Adjusted by staff 3.0",
            "Late by 1 day -11.0"
        ]
    );
    assert_eq!(folder.scores(), "ann=80 bob=42");
    assert_eq!(folder.table("out/grades.csv")[1][9..], ["100", "2026-10-03T12:00:00Z", "11", "8"]);
    assert!(folder.read("out/feedback/bob.txt").contains("Set to 42 by staff"));
}

#[test]
fn a_score_settles_one_problem_or_the_whole() {
    let folder = class("");
    folder.case("echo/1", "", "hi\n").write("class/ann/echo.sh", "echo hi");
    folder.write("class/cy/sum.zip", "not a zip").write("class/cy/echo.sh", "echo hi");
    grade(&folder, "id\n", "").exits(0).says("UNCLEAR");
    assert_eq!(folder.scores(), "ann=200 bob=0 cy=");
    grade(
        &folder,
        "id,problem,score,add,comment\ncy,SUM,60,,Read by eye\ncy,echo,100,,\nann,echo,,-500,\nbob,,,-5,\n",
        "",
    )
    .exits(0)
    .never_says("until a person has looked");
    assert_eq!(folder.scores(), "ann=100 bob=0 cy=160");
    assert!(folder.read("out/feedback/cy.txt").contains("sum: Read by eye"));
    folder.write("out/adjustments.csv", "id\n").grader("report out --out out").exits(0);
    assert_eq!(folder.scores(), "ann=200 bob=0 cy=");
}

#[test]
fn every_faulty_line_is_named_and_nothing_changes() {
    let folder = class(STYLE);
    grade(&folder, "id,style\nann,1\nbob,2\n", "").exits(0);
    let before = folder.read("out/results.json");
    for (rows, words) in [
        ("id,add\nann,1\nanne,1\n", ":3: no student has the id `anne`; did you mean `ann`?"),
        ("id,add\nann,1\n\nANN,2\n", ":4: `ann` has a row on line 2 already"),
        ("id,add\nann,five\nbob,1e3\n", ":3: `1e3` under `add` is not a number"),
        ("id,style\nann,11\n", ":2: `11` under `style` is out of range; give 0 to 10"),
        ("id,score\nann,111\n", "give 0 to 110"),
        ("id,problem,score\nann,sum,101\n", "give 0 to 100"),
        ("id,problem,add\nann,summ,1\n", "did you mean `sum`?"),
        ("id,problem,style\nann,sum,1\n", "in a row with no `problem`"),
        ("id,due\nann,2026-10-05\n", "there is no deadline"),
        ("id,submitted\nann,10/5/2026 10:00\n", "could have the day or the month first"),
        ("id,add\n,1\n", ":2: the row has no id"),
        ("id,add\nann,1,5\n", ":2: `5` is under no heading"),
        ("id,stlye\nann,1\n", ":1: there is no column `stlye`; did you mean `style`"),
        ("id,add,Add\nann,1,2\n", "two columns `add`"),
        ("add\n1\n", "no column `id`"),
        ("id,comment\nann,\"open\n", "line 2 opens a quote"),
    ] {
        grade(&folder, rows, "").exits(2).says("adjustments.csv").says(words);
        folder.grader("report out --out out").exits(2).says(words);
        assert_eq!(folder.read("out/results.json"), before, "{rows}");
    }
}

/// A workbook as Excel saves it. `date 46308.5` is a date, by its serial number.
fn workbook(rows: &[&[&str]]) -> Vec<u8> {
    let cell = |text: &&str| match (text.parse::<f64>(), text.strip_prefix("date ")) {
        (Ok(_), _) => format!("<c><v>{text}</v></c>"),
        (_, Some(days)) => format!("<c s='1'><v>{days}</v></c>"),
        _ => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
    };
    let rows =
        rows.iter().map(|row| format!("<row>{}</row>", String::from_iter(row.iter().map(cell))));
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |name, target| {
        format!(
            "<Relationships><Relationship Id='r1' Type='{kind}/{name}' Target='{target}'/></Relationships>"
        )
    };
    zipped(&[
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        (
            "xl/workbook.xml",
            format!(
                "<workbook xmlns:r='{kind}'><sheets><sheet name='Marks' sheetId='1' r:id='r1'/></sheets></workbook>"
            ),
        ),
        (
            "xl/styles.xml",
            "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='22'/></cellXfs></styleSheet>"
                .to_owned(),
        ),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData>{}</sheetData></worksheet>", String::from_iter(rows)),
        ),
    ])
}

#[test]
fn adjustments_and_rosters_are_read_as_spreadsheets_save_them() {
    let folder = Folder::with_sum();
    let late = "[late]\ndue = 2026-10-12T23:59:00\ntime_zone = 'Europe/Oslo'\nper_day = 5\n";
    folder.write("grader.toml", [STYLE, late].concat()).write("class/007/sum.sh", SUM_SH);
    folder.write("roster.xlsx", workbook(&[&["Student ID", "Name", "Lab"], &["7", "Ann Example"]]));
    let utf16 = "\u{feff}id\tstyle\tsubmitted\r\n007\t7.13\t2026-10-13 12:00\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    for bytes in [
        "\u{feff}ID;Style;Submitted;Notes\r\n7;7,13;13.10.2026 12:00;asked\r\n;;;\r\n".into(),
        "id,name,style,submitted\n'007,Ann,7.13,10/13/26 12:00 PM\n".into(),
        utf16.collect(),
        workbook(&[&["id", "style", "submitted"], &["7", "7.125", "date 46308.5"]]),
    ] {
        folder
            .write("marks", bytes)
            .grader("grade class --sandbox off --out out --adjust marks --gradebook roster.xlsx")
            .exits(0);
        assert_eq!(folder.read("out/gradebook.csv"), "Student ID,Name,Lab\n7,Ann Example,102.13\n");
    }
    folder.grader("review out").exits(2).says("is a workbook");
}

#[test]
fn a_change_of_the_work_after_marking_is_told_until_it_is_confirmed() {
    const TOLD: &str = "the work changed after it was marked";
    let folder = class(STYLE);
    grade(&folder, "id\n", "").exits(0);
    // The marks are typed for the first version, and first read with the second.
    folder.write("class/bob/sum.sh", SUM_SH);
    let rows = "id,style,checked\nann,5,\nbob,2,";
    grade(&folder, rows, "").exits(0).says(&format!("bob\n  {TOLD}"));
    let again = grade(&folder, rows, "--json -").says(TOLD);
    assert!(!folder.read("out/feedback/bob.txt").contains(TOLD));
    let version = again.student("bob")["version"].as_str().unwrap().to_owned();
    grade(&folder, format!("{rows}{version}"), "").exits(0).never_says(TOLD);
    folder.write("class/ann/sum.sh", "echo 5");
    grade(&folder, format!("{rows}{version}"), "").says(&format!("ann\n  {TOLD}"));
    grade(&folder, format!("{rows}{version}").replace("ann,5", "ann,1"), "")
        .exits(0)
        .never_says(TOLD);
}

#[test]
fn a_group_shares_the_work_and_the_marks_of_the_member_who_handed_it_in() {
    let folder = class(STYLE);
    folder.write("roster.csv", "id,Lab\nann,\nbob,\ncy,\ndee,\neve,\n");
    let rows = "id,group,style,score\nann,red,8,\ncy,Red,,\ndee,red,2,\nbob,,1,\neve,,,50\n";
    grade(&folder, rows, "--gradebook roster.csv")
        .exits(0)
        .says("Group work, handed in by ann")
        .says("1 / 2");
    assert_eq!(
        folder.read("out/gradebook.csv"),
        "id,Lab\nann,108\nbob,1\ncy,108\ndee,102\neve,50\n"
    );
    grade(&folder, rows, "--student bob").exits(0).says("No score changed");

    grade(&folder, "id,group,style\nann,red,8\nbob,red,\n", "--gradebook roster.csv")
        .says("handed in different work");
    assert_eq!(folder.scores(), "ann= bob=");
    grade(&folder, "id,group,style\nann,ann,8\nbob,ann,\n", "").exits(0);
    assert_eq!(folder.scores(), "ann=108 bob=108");
    folder
        .write("out/adjustments.csv", "id,style\nann,8\nbob,1\n")
        .grader("report out --out out")
        .exits(0);
    assert_eq!(folder.scores(), "ann=108 bob=1");
    grade(&folder, "id,group\nann,red\ncyy,red\n", "").exits(2).says("no student has the id `cyy`");
}

#[test]
fn adjustments_apply_without_a_folder_and_after_a_merge_and_stay_out_of_redacted_results() {
    let folder = class(STYLE);
    folder.write("marks.csv", "id,style,comment\nann,4,Only for Ann\nbob,6,\n");
    assert_eq!(
        folder.judged("grade class --sandbox off --adjust marks.csv").student("ann")["score"],
        104.0
    );
    for shard in 1..=2 {
        folder
            .grader(&format!("grade class --sandbox off --shard {shard}/2 --json {shard}.json"))
            .exits(0);
    }
    folder.grader("report 1.json 2.json --adjust marks.csv --out out").exits(0);
    assert_eq!(folder.scores(), "ann=104 bob=6");
    folder.grader("report out --student bob --json bob.json").exits(0);
    assert!(
        !folder.read("bob.json").contains("Ann") && !folder.read("bob.json").contains("echo 1")
    );
    assert_eq!(folder.judged("report bob.json").student("bob")["score"], 6.0);
    folder.grader("report bob.json --adjust marks.csv").exits(2).says("without --redact");
    folder
        .grader("grade class --adjust gone.csv")
        .exits(2)
        .says("cannot read the adjustments in gone.csv");
}

#[test]
fn a_group_that_is_named_like_an_outsider_gets_nothing_of_theirs() {
    let folder = class("");
    grade(&folder, "id,group,comment\nann,,Private\nbob,ann,\n", "").exits(0);
    assert_eq!(folder.scores(), "ann=100 bob=0");
    assert!(!folder.read("out/feedback/bob.txt").contains("Private"));
}

#[test]
fn marks_in_any_members_row_are_questioned_when_the_groups_work_changes() {
    let (folder, rows) = (class(STYLE), "id,group,style\nann,ann,\nbob,ann,9\n");
    grade(&folder, rows, "").exits(0).never_says("changed after");
    folder.write("class/ann/sum.sh", "echo 0");
    grade(&folder, rows, "").says("the work changed after it was marked");
}

#[test]
fn a_time_by_hand_does_not_pass_on_to_newer_work() {
    let folder = class("[late]\ndue = 2026-10-02T23:59:00Z\nper_day = 10\n");
    let rows = "id,submitted\nann,2026-10-01T12:00Z\n";
    grade(&folder, rows, "").exits(0);
    folder.write("class/ann/sum.sh", format!("{SUM_SH}# later\n"));
    grade(&folder, rows, "").says("the work changed after `submitted` was given");
    assert_eq!(folder.scores(), "ann= bob=0");
    grade(&folder, rows.replace("10-01", "10-04"), "").exits(0);
    assert_eq!(folder.scores(), "ann=80 bob=0");
    grade(&folder, "id,due\nann,2026-09-30T12:00Z\n", "").says("is earlier than the class's");
}

#[test]
fn rows_that_would_go_unread_are_told_of() {
    let folder = class("");
    grade(&folder, "id,add,comment\nann,0,\"Good\nbob,-50,Copied\"\n", "")
        .exits(2)
        .says("starts like the row of bob");
    folder.write("other.csv", "id,add\nbob,1\n");
    grade(&folder, "id,add\nann,-20\n", "--adjust other.csv")
        .says("adjustments.csv in the results folder is not read");
}
