//! Filling Canvas exports, Moodle worksheets and rosters.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Folder, Ran, SUM_SH};

const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 10 (77),Quiz 1 (1234),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
\"Example, Ann\",101,102,ann,A,4.00,,80.00
\"Example, Bo\",102,900,bo,A,,EX,
\"Example, Cy\",103,901,cy,A,,3.00,
\"Example, Di\",104,902,di,A,,,
\"Example, Ed\",105,903,ed,A,,N/A,
\"Student, Test\",999,,0a1b,A,,,
";
const MOODLE: &str = "\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade)
Participant 101,Ann Example,ann@example.edu,Submitted,,50.00,Yes,-
Participant 102,Bo Example,bo@example.edu,Submitted,,50.00,No,-
";

struct Class(Folder, Value);

/// Everyone has 3 of 4 points.
fn class(lms: Option<&str>, ids: &str) -> Class {
    static GRADED: LazyLock<Value> = LazyLock::new(|| {
        let folder = Folder::with_sum();
        folder.write("class/ann/sum.sh", SUM_SH);
        folder.judged("grade class --sandbox off").exits(0).json()
    });
    let student = |id| {
        let mut student = GRADED["submissions"][0].clone();
        (student["id"], student["lms"]) = (json!(id), json!(lms));
        (student["score"], student["max_score"]) = (json!(3), json!(4));
        student
    };
    let mut results = GRADED.clone();
    results["submissions"] = ids.split(' ').map(student).collect();
    Class(Folder::new(), results)
}

impl Class {
    fn fill(&self, book: impl AsRef<[u8]>, flags: &str) -> Ran {
        self.0.write("results.json", self.1.to_string()).write("book.csv", book);
        self.0.grader(&format!("report results.json --gradebook book.csv --out out {flags}"))
    }

    /// In `book`, `{}` is an empty cell that must become `mark`. Nothing else may change.
    #[track_caller]
    fn fills(&self, book: &str, flags: &str, mark: &str) -> Ran {
        let ran = self.fill(book.replace("{}", ""), flags).exits(0);
        assert_eq!(self.copy(), book.replace("{}", mark));
        ran
    }

    #[track_caller]
    fn refuses(&self, book: impl AsRef<[u8]>, flags: &str, cause: &str) {
        self.fill(book, flags).exits(2).says("book.csv").says(cause);
        assert!(!self.0.path("out/gradebook.csv").exists());
    }

    fn copy(&self) -> String {
        self.0.read("out/gradebook.csv")
    }
}

#[test]
fn canvas_keeps_the_identity_columns_and_ours() {
    let class = class(Some("canvas"), "101 102 103 105 555");
    let ran = class.fill(CANVAS, "--column 'Quiz 1'").exits(0).says("scaled to 20");
    let ran = ran.says("no row (1):\n  555").says("nothing in (1):\n  104 Example, Di");
    ran.says("103: has `3.00`, earned 15").says("cannot be changed (1):\n  105");
    let expected = "\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (1234)
,,,,,Manual Posting
    Points Possible,,,,,20.00
\"Example, Ann\",101,102,ann,A,15
\"Example, Bo\",102,900,bo,A,EX
\"Example, Cy\",103,901,cy,A,3.00
\"Example, Di\",104,902,di,A,
\"Example, Ed\",105,903,ed,A,N/A
\"Student, Test\",999,,0a1b,A,
";
    assert_eq!(class.copy(), expected);
    class.fill(CANVAS, "--column 'quiz 1' --overwrite").exits(0).says("103: `3.00` -> 15");
    assert_eq!(class.copy(), expected.replace("3.00", "15"));
    let split =
        "LastName,FirstName,ID,Section,Quiz (9)\nPoints Possible,,,,2\nExample,Ann,101,A,{}\n";
    class.fills(split, "", "1.5");
}

#[test]
fn a_doubtful_column_is_refused() {
    let class = class(Some("canvas"), "101");
    class.refuses(CANVAS, "", "the choices are `Quiz 10 (77)` and `Quiz 1 (1234)`");
    class.refuses(CANVAS, "--column 'Qiuz 1 (1234)'", "did you mean `Quiz 1 (1234)`?");
    class.refuses(CANVAS.replace("Quiz 1 ", "Lab "), "--column 'Quiz 1'", "no column `Quiz 1`");
    class.refuses(CANVAS.replace("Quiz 10", "Quiz 1"), "--column 'Quiz 1'", "fits `Quiz 1 (77)`");
    class.refuses(CANVAS, "--column 'Final Score'", "read only");
    class.refuses(CANVAS, "--column ID", "says who a student is");
    class.refuses(CANVAS.replace("20.00", "0.00"), "--column 'Quiz 1'", "line 3 makes");
    let unlabelled = CANVAS.replace("Points Possible", "");
    class.refuses(unlabelled, "--column 'Quiz 1'", "no `Points Possible`");
}

#[test]
fn points_possible_are_found_among_reordered_columns() {
    let book = "Quiz (9),Section,ID,Student\n20,,,Points\u{a0}Possible\n{},A,101,Ann Example\n";
    class(Some("canvas"), "101").fills(book, "", "15");
}

#[test]
fn moodle_is_read_in_any_language() {
    let class = class(Some("moodle"), "101 102");
    class.refuses(CANVAS, "--column 'Quiz 1' --id-column ID", "participant ids");
    class.refuses(MOODLE.replace("50.00", "\"Poor\nGood\""), "", "which is a scale");
    class.fills(&MOODLE.replacen(",,", ",{},", 1), "", "37.5").says("cannot be changed (1)");
    let german = "ID,Name,Status,Bewertung,Bestwertung,Workflow,Änderbar,Geändert\n\
        Teilnehmer/in101,Ann,Abgegeben,{},\"10,00\",Offen,Ja,\"1. Mai 2024, 10:00\"\n\
        Teilnehmer/in102,Bo,Abgegeben,,\"10,00\",Offen,Nein,-\n";
    class.fills(german, "", "\"7,5\"").says("scaled to 10");
}

#[test]
fn ids_match_only_their_own_kind() {
    class(None, "101").refuses(MOODLE, "--id-column Identifier", "not from a Moodle download");
    class(None, "ANN@example.edu").fills(&MOODLE.replacen(",,", ",{},", 1), "", "37.5");
    class(Some("canvas"), "101").refuses("id,Quiz\n101,\n", "", "give a Canvas export");
    class(Some("gradescope"), "104").refuses(CANVAS, "--column 'Quiz 1'", "no submission matches");
    let mixed = "SID,Email,Quiz\n7,a@example.edu,{}\n,b@example.edu,{}\n";
    class(Some("gradescope"), "7 b@example.edu").fills(mixed, "", "3").says("`SID` and `Email`");
}

#[test]
fn the_id_column_is_never_a_guess() {
    let numbered = class(None, "102");
    numbered.refuses(CANVAS, "--column 'Quiz 1'", "`ID` and `SIS User ID` both hold");
    numbered.fill(CANVAS, "--column 'Quiz 1' --id-column 'SIS User ID'").exits(0);
    assert!(numbered.copy().contains("ann,A,15\n"));
    let named = class(None, "ann");
    named.refuses("id,First name,Quiz\n1,Ann,\n", "", "names are never matched");
    named.refuses("id,Name,Quiz\n1,Ann,\n", "--id-column Name", "column of names");
    named.refuses("Wer,Quiz\nAnn,\n", "", "appear in `Wer`");
    class(None, "s12345").fills("Wer,Quiz\ns12345,{}\n", "", "3").says("matched by `Wer`");
}

#[test]
fn duplicates_are_left_and_dropped_zeros_are_told() {
    let book = "id,Quiz\n7,{}\n8,\n8,\n9,\n05,{}\n5,\n";
    let ran = class(None, "007 8 9 09 05").fills(book, "", "3");
    ran.says("8: line 3 and line 4").says("09: line 5").says("zeros (1):\n  007: line 2");
}

#[test]
fn no_score_changes_no_cell() {
    let mut class = class(None, "ann bo cy di");
    class.1["submissions"][0]["score"] = Value::Null;
    class.1["submissions"][1]["problems"][0]["verdict"] = json!("MISSING");
    class.1["submissions"][2]["score"] = json!(0);
    let ran = class.fills("id,Quiz\nann,1\nbo,2\ncy,{}\ndi,3.00\n", "--overwrite", "0");
    ran.says("no score yet (1):\n  ann").says("nothing in (1):\n  bo").says("already: 1 mark");
}

#[test]
fn a_heading_scales_only_when_it_is_clear() {
    let class = class(None, "ann");
    for (heading, mark) in [
        ("Quiz 1 (10 pts)", "7.5"),
        ("Quiz 1 [Total Pts: 50 Score] |123", "37.5"),
        ("Quiz 1 (out of 1.5)", "1.13"),
        ("Quiz 1", "3"),
    ] {
        class.fills(&format!("Username,Lab,{heading}\nann,,{{}}\n"), "--column 'Quiz 1'", mark);
    }
}

#[test]
fn the_dialect_is_kept() {
    let class = class(None, "ann");
    for (book, mark) in [
        ("\u{feff}Marks, autumn\r\n\r\nid;name;Q (10 pts)\r\n;;\r\nann;Example, Ann;{}\r\n", "7,5"),
        ("sep=;\nid;Lab;Q (10 pts)\nann;1.5;{}", "7.5"),
        ("id\tQ (10 pts)\tnote\rann\t\"{}\"\t\"a\n\"\"b\"\"\"\r\r", "7.5"),
    ] {
        class.fills(book, "--column Q", mark);
    }
    class.fill("id,name,Q\nann,Ann\n", "").exits(0);
    assert_eq!(class.copy(), "id,name,Q\nann,Ann,3\n");
}

#[test]
fn the_encoding_is_kept() {
    let class = class(None, "ann");
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| encoding_rs::SHIFT_JIS.encode(text).0.into_owned(),
        |text| encoding_rs::GBK.encode(text).0.into_owned(),
    ];
    for encode in encodings {
        class.fill(encode("id,name,小表\nann,例,\n"), "--column 小表").exits(0);
        let copy = fs::read(class.0.path("out/gradebook.csv")).unwrap();
        assert_eq!(copy, encode("id,name,小表\nann,例,3\n"));
    }
}

#[test]
fn a_typed_heading_settles_the_code_page_of_a_short_file() {
    let class = class(None, "ann");
    for (encoding, heading) in [
        (encoding_rs::SHIFT_JIS, "得点"),
        (encoding_rs::BIG5, "成績"),
        (encoding_rs::EUC_KR, "점수"),
        (encoding_rs::WINDOWS_1251, "ДЗ1"),
        (encoding_rs::WINDOWS_1250, "Część"),
    ] {
        let book = |mark| encoding.encode(&format!("id,{heading}\nann,{mark}\n")).0.into_owned();
        class.fill(book(""), &format!("--column {}", heading.to_lowercase())).exits(0);
        assert_eq!(fs::read(class.0.path("out/gradebook.csv")).unwrap(), book("3"));
    }
}

#[test]
fn an_id_that_depends_on_the_guessed_code_page_is_not_matched() {
    // The last id is `šimon` in ISO 8859-2, but `ąimon` in Windows-1250.
    let class = class(None, "müller šimon ąimon");
    let book = |mark: &[u8]| [b"id,Q\nm\xFCller,", mark, b"\n\xB9imon,\n"].concat();
    class.fill(book(b""), "").exits(0).says("match no row (2)");
    assert_eq!(fs::read(class.0.path("out/gradebook.csv")).unwrap(), book(b"3"));
}

#[test]
fn a_file_that_cannot_be_read_safely_is_refused() {
    let class = class(None, "ann");
    class.refuses(b"PK\x03\x04\0", "", "save it as CSV");
    class.refuses("", "", "it is empty");
    class.refuses("id,name,Q\nann,\"Ann,\nbo,\"Bo\",\n", "", "line 2 opens a quote");
    class.refuses("id,name,Q\nann,Example, Ann,\n", "--column Q", "line 2 has 4 cells");
    class.refuses("id,\"Q (1,000 pts)\"\nann,\n", "", "not clearly one number");
    class.refuses(vec![b'a'; 17 << 20], "", "limit of 16 MiB");
}
