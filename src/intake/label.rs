//! What is known about each top-level entry of a download.

use std::collections::BTreeMap;

use crate::model::{Lms, Student};

/// By top-level name.
pub type EntryLabels = BTreeMap<String, EntryLabel>;

/// Whose an entry is, as a name such as Canvas's `abelann_12_345_sum.c` says.
#[derive(Clone, Default)]
pub struct EntryLabel {
    pub student: Student,
    /// The members who each get the result in place of `student`, if the download names them.
    pub team: Vec<Student>,
    /// Sorts one student's attempts as text, oldest first.
    pub attempt: String,
    /// The name that the student gave the file. Empty for a folder of their files.
    pub file: String,
    /// Rises with each uploaded file. 0 if the LMS does not number them.
    pub upload_number: u64,
    /// The number of the quiz question that the file answers, or 0.
    pub question: u64,
    /// True for a receipt, and for a file that a later upload replaced.
    pub is_left_out: bool,
    pub notes: Vec<String>,
    /// Why none of the upload can be graded.
    pub fault: Option<String>,
    /// Why a part of the upload cannot be looked at.
    pub unread: Option<String>,
}

impl EntryLabel {
    /// `name` is the student's, or empty.
    pub fn new(lms: Option<Lms>, id: &str, name: &str, file: &str) -> Self {
        let name = (!name.is_empty()).then(|| name.to_owned());
        let student = Student { name, lms, late_unknown: true, ..Student::with_id(id) };
        Self { student, file: file.to_owned(), ..Self::default() }
    }

    /// The entries with one key make up one upload. Each student's keys sort oldest first.
    pub fn upload_key(&self) -> (String, String) {
        (self.attempt.clone(), self.student.id.clone())
    }
}

/// Two entries with the same `key`, if there are any.
pub fn two_alike<K: Ord>(
    labels: &EntryLabels,
    key: impl Fn(&str, &EntryLabel) -> K,
) -> Option<[&str; 2]> {
    let mut seen = BTreeMap::new();
    labels
        .iter()
        .find_map(|(entry, label)| Some([seen.insert(key(entry, label), &**entry)?, entry]))
}

/// Two entries with one id that differ in `part`, if there are any.
pub fn two_that_differ<P: PartialEq>(
    labels: &EntryLabels,
    part: impl Fn(&str, &EntryLabel) -> P,
) -> Option<[&str; 2]> {
    let mut seen = BTreeMap::new();
    labels.iter().find_map(|(entry, label)| {
        let (other, its_label) = seen.insert(&label.student.id, (&**entry, label))?;
        (part(other, its_label) != part(entry, label)).then_some([other, entry])
    })
}
