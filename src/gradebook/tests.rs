use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

const SAMPLES: &[&str] = &[
    "Student,ID,Section,Quiz (12)\n Points Possible,,,10.00\n\"Example, Ann\",101,A,\nBo,102,A,EX\n",
    "ID;Name;Status;Note;Max;Änderbar;Datum\r\nTeilnehmer/in101;Ann;x;;10,00;Ja;-\r\n",
    "sep=\t\nTitle\n\nid\tname\tQuiz (10 pts)\n101\t\"Ann \"\"A\"\"\"\t\n102\tBo\n",
];
const PIECES: &[&[u8]] = &[
    b"",
    b"\"",
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b" ",
    b"0",
    b".",
    b"(",
    b"\0",
    b"\xFF\xFE",
    b"\xEF\xBB\xBF",
    b"\xC3",
    b"\xC4\xB0",
    b"101",
    b"sep=",
    b"Points Possible",
];

fn mangled() -> impl Strategy<Value = Vec<u8>> {
    let edits = prop::collection::vec((any::<Index>(), 0..6_usize, select(PIECES)), 0..6);
    (select(SAMPLES), edits).prop_map(|(sample, edits)| {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, length, piece) in edits {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), piece.iter().copied());
        }
        bytes
    })
}

fn results() -> Results {
    let problem = json!({"id": "sum", "verdict": "WA", "score": 1, "max_score": 4, "cases": []});
    let submission = |lms: Option<&str>| json!({"id": "101", "lms": lms, "score": 1, "max_score": 4, "notes": [], "problems": [problem]});
    let submissions = json!([submission(None), submission(Some("moodle"))]);
    Results {
        cases_digest: None,
        machines: Vec::new(),
        shard: None,
        format: crate::results::FORMAT,
        subject: crate::results::Subject::Class,
        sandbox: serde_json::from_value(json!("off")).unwrap(),
        partial: false,
        notes: Vec::new(),
        problems: Vec::new(),
        submissions: serde_json::from_value(submissions).unwrap(),
    }
}

#[test]
fn numbers_are_read_only_when_they_are_clear() {
    for (cell, value) in [("7,5", 7.5), ("1,000.00", 1e3), ("1.000,00", 1e3), ("0.125", 0.125)] {
        assert_eq!(marks::number(cell), Some(value), "{cell}");
    }
    for cell in ["1,000", "1.000", "1.2.3", "1,2.5", "inf", "1e3", "50%", "-", "."] {
        assert_eq!(marks::number(cell), None, "{cell}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_copy_without_marks_is_the_file(bytes in mangled()) {
        if let Ok(sheet) = Sheet::parse(bytes.clone()) {
            prop_assert_eq!(sheet.copy(0, |_| true, 0, &BTreeMap::new()), bytes);
        }
    }

    #[test]
    fn a_mangled_gradebook_is_filled_or_refused_in_one_line(bytes in mangled(), overwrite: bool) {
        let gradebook = Gradebook::parse(Path::new("book.csv"), bytes, None, None);
        match gradebook.and_then(|gradebook| gradebook.fill(&results(), overwrite)) {
            Ok(filled) => prop_assert!(filled.account.starts_with("Filled ")),
            Err(error) => {
                let message = format!("{error:#}");
                prop_assert!(message.contains("; ") && !message.contains('\n'), "{}", message);
            }
        }
    }
}
