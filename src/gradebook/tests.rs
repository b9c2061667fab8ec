use std::collections::BTreeMap;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::book::Gradebook;
use super::fill::FillOptions;
use super::heading_maximum::{self, HeadingMaximum};
use super::mark_column::ColumnChoice;
use crate::model::Results;
use crate::util::sheet::{CsvFile, number};

const SAMPLES: &[&str] = &[
    "Student,ID,Section,Quiz (12)\n Points Possible,,,10.00\n\"Example, Ann\",101,A,\nBo,102,A,EX\n",
    "ID;Name;Status;Note;Max;Änderbar;Datum\r\nTeilnehmer/in101;Ann;x;;10,00;Ja;-\r\n",
    "sep=\t\nTitle\n\nid\tname\tQuiz (10 pts)\n101\t\"Ann \"\"A\"\"\"\t\n102\tBo\n",
    "OrgDefinedId,Last Name,First Name,Q Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n#101,Abel,Ann,,#\n",
    "identifier,github_username,group_name,Q,Max Points\ns1,101,Red,,5\ns2,a-101,Red,,5\n",
    "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed\nParticipant 101,Bo,Done - 1 day late,Ann Abel,,5,Yes\n",
    "A\tB\tUsuario\tQ [Puntos: 10 Puntuación] |5\nAbel\tAnn\t101\t\n",
];
/// What is spliced into the samples, with `|` between. The first piece is empty.
const PIECES: &[u8] =
    b"|\"|,|;|\t|\n|\r| |0|.|(|\0|\xFF\xFE|\xEF\xBB\xBF|\xC3|\xC4\xB0|101|sep=|Points Possible";

fn mangled() -> impl Strategy<Value = Vec<u8>> {
    let pieces: Vec<&[u8]> = PIECES.split(|&byte| byte == b'|').collect();
    crate::reference::testing::spliced(select(SAMPLES), select(pieces), 0..6)
}

fn results() -> Results {
    let problem = json!({"id": "sum", "verdict": "WA", "score": 1, "max_score": 4, "cases": []});
    let submission = |lms: Option<&str>| json!({"id": "101", "name": "Ann Abel", "lms": lms, "score": 1, "max_score": 4, "notes": [], "problems": [problem]});
    let submissions = [None, Some("moodle"), Some("brightspace"), Some("github")].map(submission);
    let results = json!({
        "format": crate::model::FORMAT, "subject": "class", "sandbox": "off", "partial": false,
        "problems": [], "submissions": submissions,
    });
    serde_json::from_value(results).unwrap()
}

#[test]
fn numbers_are_read_only_when_they_are_clear() {
    for (cell, value) in [("7,5", 7.5), ("1,000.00", 1e3), ("1.000,00", 1e3), ("0.125", 0.125)] {
        assert_eq!(number(cell), Some(value), "{cell}");
    }
    for cell in ["1,000", "1.000", "1.2.3", "1,2.5", "inf", "1e3", "50%", "-", "."] {
        assert_eq!(number(cell), None, "{cell}");
    }
}

#[test]
fn a_number_in_a_heading_is_a_maximum_or_a_title_or_unclear() {
    let read = |heading| heading_maximum::read(heading).unwrap();
    for heading in [
        "Lab 2 (10 puntos)",
        "Lab 2 [10 points possible]",
        "Lab 2 - 10 pts",
        "作业2（10分）",
        "Lab 2 /10",
        "Lab 2 / 10",
        "Lab 2 10pt",
        "Lab 2 out of 10",
        "Lab 2 Points Grade <Numeric MaxPoints:10 Weight:25 Category:Labs 1>",
        "Lab 2 [Puntos totales: 10 Puntuación] |51",
    ] {
        assert_eq!(read(heading), HeadingMaximum::Stated("10".to_owned()), "{heading}");
    }
    for heading in [
        "Lab (10)",
        "Lab [10]",
        "Lab 2 (10%)",
        "Lab 2/10",
        "Lab: 10",
        "Lab 10 pts",
        "Lab 20 bodů",
        "Lab 0-10",
        "Lab2_10",
        "Lab 2 x10",
        "Lab 2 aus 10",
        "Labs 1, 2 points",
        "Lab (ten points)",
        "lab2_max10",
        "Note sur 20",
        "Lab (10 pts) final",
        "Lab 2 Points Grade",
        "Lab <Numérique PointsMax:10>",
        "Lab [Puntos totales: 10 Porcentaje] |51",
    ] {
        assert_eq!(read(heading), HeadingMaximum::Unclear, "{heading}");
    }
    for heading in [
        "Lab",
        "Quiz 10",
        "hw_1",
        "CS101 Fall 2026 Lab 1",
        "Week 3 Lab 2",
        "Lab 1.2 (Real)",
        "Lab 2 Pointers",
        "HW1 P2",
        "Quiz 2026-03-02",
    ] {
        assert_eq!(read(heading), HeadingMaximum::Absent, "{heading}");
    }
}

proptest! {
    #![proptest_config(crate::reference::testing::seeded(3_000))]

    #[test]
    fn a_number_in_brackets_never_means_no_maximum(heading in r"\PC{0,8}[(\[<（][a-zé分 :/.]{0,8}[0-9]{1,3}\PC{0,8}") {
        prop_assert_ne!(heading_maximum::read(&heading).ok(), Some(HeadingMaximum::Absent));
    }


    #[test]
    fn a_copy_without_marks_is_the_file(bytes in mangled()) {
        if let Ok(sheet) = CsvFile::parse(bytes.clone(), "") {
            prop_assert_eq!(sheet.copy(0, |_| true, &BTreeMap::new()), bytes);
        }
    }

    #[test]
    fn a_mangled_gradebook_is_filled_or_refused_in_one_line(bytes in mangled(), overwrite: bool) {
        let gradebook = Gradebook::parse(Path::new("book.csv"), bytes, &ColumnChoice::default());
        let fill = |gradebook: Gradebook| {
            let mut results = results();
            gradebook.add_times(&mut results);
            gradebook.fill(&results, &FillOptions { overwrite, ..FillOptions::default() }, |_| String::new())
        };
        match gradebook.and_then(fill) {
            Ok(filled) => prop_assert!(filled.summary.starts_with("Filled ")),
            Err(error) => {
                let message = format!("{error:#}");
                prop_assert!(message.contains("; ") && !message.contains('\n'), "{}", message);
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::reference::testing::seeded(100))]

    #[test]
    fn only_the_students_own_cell_changes(
        names in prop::collection::vec("[a-z][a-zé ,;\t\n\"]{0,6}", 1..5),
        own: prop::sample::Index, separator in select(&b",;\t"[..]), quotes_all: bool, has_crlf: bool,
    ) {
        let own = own.index(names.len());
        let roster = |mark: &str| {
            let mut writer = csv::WriterBuilder::new()
                .delimiter(separator)
                .quote_style(if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary })
                .terminator(if has_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
                .from_writer(Vec::new());
            writer.write_record(["name", "id", "Quiz (8 pts)"]).unwrap();
            for (row, name) in names.iter().enumerate() {
                let (id, mark) = if row == own { ("101".to_owned(), mark) } else { (format!("101{row}"), "") };
                writer.write_record([name, &id, mark]).unwrap();
            }
            writer.into_inner().unwrap()
        };
        let cells = |bytes: &[u8]| {
            let records = csv::ReaderBuilder::new().delimiter(separator).from_reader(bytes).into_records();
            records.map(Result::unwrap).collect::<Vec<_>>()
        };
        let mut results = results();
        results.submissions.truncate(1);
        let gradebook = Gradebook::parse(Path::new("book.csv"), roster(""), &ColumnChoice::default()).unwrap();
        prop_assert_eq!(cells(&gradebook.fill(&results, &FillOptions::default(), |_| String::new()).unwrap().bytes), cells(&roster("2")));
    }
}
