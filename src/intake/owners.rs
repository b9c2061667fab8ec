//! Decides from the names alone which student each top-level entry of a download belongs to.

use std::collections::BTreeMap;

use super::assignment::Assignment;
use super::lms::{self, EntryLabel, EntryLabels, StudentNotes, TopLevelEntries};
use super::unpack::path_parts;
use crate::model::{Lms, Student};
use crate::util::files::{self, archive_stem};

/// The extensions of reports and notes that staff keep beside the submissions.
const STAFF_EXTENSIONS: [&str; 7] = ["md", "txt", "csv", "json", "xml", "html", "toml"];

/// The entries found after skipping `depth` folders.
pub fn top_level_entries(names: &[String], depth: usize) -> TopLevelEntries {
    let is_ignored = |part: &str| part != ".." && files::is_ignored_name(part.as_ref());
    let mut entries = TopLevelEntries::new();
    for name in names.iter().filter(|name| !path_parts(name).take(depth + 1).any(is_ignored)) {
        if let Some(entry) = path_parts(name).nth(depth) {
            let is_folder = name.ends_with('/') || path_parts(name).count() > depth + 1;
            *entries.entry(entry.to_owned()).or_default() |= is_folder;
        }
    }
    entries
}

fn is_staff_file(name: &str, is_folder: bool) -> bool {
    let extension = files::extension(name.as_ref());
    !is_folder && (STAFF_EXTENSIONS.contains(&extension.as_str()) || lms::is_metadata_file(name))
}

pub fn student_entries(entries: &TopLevelEntries) -> impl Iterator<Item = (&String, bool)> {
    let all = entries.iter().map(|(name, &is_folder)| (name, is_folder));
    all.filter(|&(name, is_folder)| !is_staff_file(name, is_folder))
}

fn lms_labels(entries: &TopLevelEntries) -> EntryLabels {
    entries.keys().filter_map(|name| Some((name.clone(), lms::parse_name(name)?))).collect()
}

/// The LMS that named the most entries, or `None` if more of them have plain names.
pub fn detect_lms(entries: &TopLevelEntries) -> Option<Lms> {
    let mut labels = lms_labels(entries);
    for format in lms::formats() {
        format.drop_false_matches(entries, &mut labels);
    }
    let mut counts = BTreeMap::new();
    for (name, &is_folder) in entries {
        let lms = labels.get(name).and_then(|label| label.student.lms);
        if lms.is_some() || !is_staff_file(name, is_folder) {
            *counts.entry(lms).or_insert(0) += 1;
        }
    }
    counts.into_iter().max_by_key(|&(_, count)| count)?.0
}

pub struct EntryOwners {
    pub lms: Option<Lms>,
    pub labels: EntryLabels,
    pub notes: StudentNotes,
    /// The entries that belong to no student.
    pub unowned: Vec<String>,
}

impl EntryOwners {
    pub fn assign(entries: &TopLevelEntries, assignment: &dyn Assignment) -> Self {
        let lms = detect_lms(entries);
        let mut labels = if lms.is_some() { lms_labels(entries) } else { plain_labels(entries) };
        labels.retain(|_, label| label.student.lms == lms);
        let unlabelled = entries.keys().filter(|name| !labels.contains_key(*name));
        let unowned = unlabelled.filter(|name| !lms::is_metadata_file(name)).cloned().collect();
        let mut notes = StudentNotes::new();
        for format in lms::formats() {
            format.undo_renames(&mut labels, assignment, &mut notes);
        }
        Self { lms, labels, notes, unowned }
    }
}

/// With no LMS, each entry is a student. `ann.c` is `ann`, unless `ann.zip` or `ann/` is there too.
fn plain_labels(entries: &TopLevelEntries) -> EntryLabels {
    let mut counts = BTreeMap::new();
    for (name, is_folder) in student_entries(entries) {
        *counts.entry(short_id(name, is_folder)).or_insert(0) += 1;
    }
    let label = |(name, is_folder): (&String, bool)| {
        let short = short_id(name, is_folder);
        // `ann.c.zip` cannot be `ann.c` if an entry has that name, and may need it as its own id.
        let is_taken = counts[&short] > 1
            || entries.get(&short).is_some_and(|&is_folder| !is_staff_file(&short, is_folder));
        let student = Student::with_id(if is_taken { name } else { &short });
        let file = if is_folder { String::new() } else { name.clone() };
        (name.clone(), EntryLabel { student, file, ..EntryLabel::default() })
    };
    student_entries(entries).filter(|(name, _)| *name != "..").map(label).collect()
}

fn short_id(name: &str, is_folder: bool) -> String {
    let stem = || archive_stem(name).map_or_else(|| files::stem(name.as_ref()), str::to_owned);
    if is_folder { name.to_owned() } else { stem() }
}
