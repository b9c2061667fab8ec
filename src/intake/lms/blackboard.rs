//! Blackboard: `ASSIGNMENT_USERNAME_attempt_TIME_sum.c`, and a receipt `..._attempt_TIME.txt`.
//!
//! Both parts of `ASSIGNMENT_USERNAME` may hold underscores, so it serves whole as a provisional id.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read};

use anyhow::Result;
use regex::regex;

use super::format::{DownloadFile, EntryLabel, EntryLabels, LmsFormat, StudentsById, groups};
use crate::model::{Lms, Student};
use crate::util::files;

/// Only a receipt's first line is needed.
const RECEIPT_BYTES: u64 = 4 << 10;

#[derive(Default)]
pub struct BlackboardFormat {
    /// The name and username on this download's receipts, by provisional id.
    receipts: HashMap<String, (String, String)>,
    /// Each `ASSIGNMENT_` seen so far. A download with one student cannot show where it ends.
    prefixes: BTreeSet<String>,
}

impl LmsFormat for BlackboardFormat {
    fn parse_name(&self, name: &str) -> Option<EntryLabel> {
        let pattern = regex!(r"(?s)^(.+_.+)_attempt_([0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(.+))$");
        let [id, time, file] = groups(pattern, name)?;
        let label = EntryLabel::new(Lms::Blackboard, id, "", file);
        Some(EntryLabel { attempt: time.to_owned(), attempt_is_a_time: true, ..label })
    }

    fn read_metadata(&mut self, file: DownloadFile<'_>) -> io::Result<bool> {
        let receipt = file.label.filter(|label| is_blackboard(label) && label.file.is_empty());
        let Some(label) = receipt else { return Ok(false) };
        let mut start = Vec::new();
        // If the receipt is unreadable, the username is worked out from the file names.
        let _ = file.content.take(RECEIPT_BYTES).read_to_end(&mut start);
        let person = parse_receipt(&String::from_utf8_lossy(&files::without_bom(start)));
        self.receipts.extend(person.map(|person| (label.student.id.clone(), person)));
        Ok(true)
    }

    fn identify_students(&mut self, labels: &EntryLabels) -> Result<StudentsById> {
        let mut receipts = std::mem::take(&mut self.receipts);
        let own_labels = labels.values().filter(is_blackboard);
        let ids = Vec::from_iter(BTreeSet::from_iter(own_labels.map(|label| &*label.student.id)));
        let mut students = StudentsById::new();
        for &id in &ids {
            let fits_id = |(_, username): &(_, String)| id.ends_with(&format!("_{username}"));
            let (name, username) = receipts.remove(id).filter(fits_id).unzip();
            let known = || self.prefixes.iter().find_map(|prefix| id.strip_prefix(prefix));
            let username =
                username.as_deref().or_else(known).unwrap_or_else(|| guess_username(id, &ids));
            self.prefixes.insert(id[..id.len() - username.len()].to_owned());
            let student =
                Student { name, lms: Some(Lms::Blackboard), ..Student::with_id(username) };
            students.insert(id.to_owned(), vec![student]);
        }
        Ok(students)
    }
}

fn is_blackboard(label: &&EntryLabel) -> bool {
    label.student.lms == Some(Lms::Blackboard)
}

/// The name and username from a first line such as `Name: Ann Abel (aabel)`, in any language.
pub fn parse_receipt(receipt: &str) -> Option<(String, String)> {
    let (_, person) = receipt.lines().next()?.split_once([':', '：'])?;
    let (name, username) = person.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim().to_owned(), username.to_owned()))
}

/// Drops the prefix that `all_ids` share: `Lab_1_ann` and `Lab_1_bo_b` give `ann` and `bo_b`.
pub fn guess_username<'a>(id: &'a str, all_ids: &[&str]) -> &'a str {
    let mut ends = id.rmatch_indices('_').map(|(at, _)| at + 1).filter(|&end| end < id.len());
    let shared = ends.find(|&end| all_ids.iter().all(|other| other.starts_with(&id[..end])));
    &id[shared.or_else(|| Some(id.rfind('_')? + 1)).unwrap_or(0)..]
}
