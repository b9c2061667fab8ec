//! Says whose each top-level entry of a download is, from the names alone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::assignment::Assignment;
use super::gradescope::METADATA;
use super::lms::{self, Label};
use crate::model::{Lms, Student};
use crate::util::files::{self, archive_stem};
use crate::util::text;

/// Reports and notes that staff keep beside the submissions.
const NOT_STUDENTS: [&str; 7] = ["md", "txt", "csv", "json", "xml", "html", "toml"];
/// What lies at the top of one student's project.
const PROJECT_PARTS: [&str; 5] = ["src", "include", "lib", "main", "makefile"];

/// A download's top-level names, each with whether it is a folder.
pub type TopLevelEntries = BTreeMap<String, bool>;

pub fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split('/').filter(|part| !matches!(*part, "" | "."))
}

/// The names found after skipping `depth` folders.
pub fn tops(names: &[String], depth: usize) -> TopLevelEntries {
    let mut tops = TopLevelEntries::new();
    for name in names.iter().filter(|name| {
        !parts(name)
            .take(depth + 1)
            .any(|part| part != ".." && files::is_ignored_name(part.as_ref()))
    }) {
        if let Some(top) = parts(name).nth(depth) {
            *tops.entry(top.to_owned()).or_default() |=
                name.ends_with('/') || parts(name).count() > depth + 1;
        }
    }
    tops
}

fn is_paperwork(name: &str, is_folder: bool) -> bool {
    !is_folder
        && (name == METADATA || NOT_STUDENTS.contains(&files::extension(name.as_ref()).as_str()))
}

/// The system that named more than half of the entries.
fn system(tops: &TopLevelEntries) -> Option<Lms> {
    let labels: Vec<Option<Label>> = tops.keys().map(|name| lms::read(name)).collect();
    // Canvas gives each file a number of its own, so `lab_1_2_ann.c` and `lab_1_2_bob.c` are not its.
    let numbers: BTreeSet<_> =
        labels.iter().flatten().map(|label| (&label.student.id, label.upload_number)).collect();
    if tops.len() > 1
        && numbers.len() == 1
        && numbers.iter().all(|(_, number)| *number > 0)
        && labels.iter().all(Option::is_some)
    {
        return None;
    }
    let mut counts = BTreeMap::new();
    for ((name, &is_folder), label) in tops.iter().zip(&labels) {
        let lms = label
            .as_ref()
            .and_then(|label| label.student.lms)
            .filter(|&lms| !(is_folder && lms == Lms::Canvas));
        if lms.is_some() || !is_paperwork(name, is_folder) {
            *counts.entry(lms).or_insert(0) += 1;
        }
    }
    counts.into_iter().max_by_key(|&(_, count)| count)?.0
}

/// Whether the one folder at the top holds the class, rather than being its only student.
/// `ids` are those of the students in earlier downloads.
pub fn is_wrapper(
    download: &Path,
    outer: &TopLevelEntries,
    inner: &TopLevelEntries,
    assignment: &dyn Assignment,
    ids: &BTreeSet<String>,
) -> bool {
    let mut entries = outer.iter().filter(|(name, is_folder)| !is_paperwork(name, **is_folder));
    let (Some((folder, true)), None) = (entries.next(), entries.next()) else { return false };
    if system(outer).is_some() {
        return false;
    }
    if system(inner).is_some() {
        return true;
    }
    if !ids.contains(folder) && inner.keys().any(|name| ids.contains(name)) {
        return true;
    }
    let is_a_students_file = |name: &String| {
        let stem = files::stem(name.as_ref()).to_lowercase();
        PROJECT_PARTS.contains(&stem.as_str()) || assignment.is_problem_file(name)
    };
    let has_the_archives_name = archive_stem(&files::name(download)) == Some(folder);
    let holds_only_bundles = inner.iter().all(|(name, &is_folder)| {
        is_folder || is_paperwork(name, false) || archive_stem(name).is_some()
    });
    // Zipping a folder wraps it in its own name. A folder that is given by hand has no such excuse.
    !download.is_dir()
        && !inner.keys().any(is_a_students_file)
        && (has_the_archives_name || (inner.len() > 1 && holds_only_bundles))
}

#[derive(Default)]
pub struct EntryOwners {
    pub system: Option<Lms>,
    pub labels: BTreeMap<String, Label>,
    /// By student id.
    pub notes: BTreeMap<String, Vec<String>>,
    /// Entries that are nobody's.
    pub passed_over: Vec<String>,
}

impl EntryOwners {
    pub fn call(tops: &TopLevelEntries, assignment: &dyn Assignment) -> Self {
        let system = system(tops);
        let mut short_ids = BTreeMap::new();
        for (name, &is_folder) in
            tops.iter().filter(|(name, is_folder)| !is_paperwork(name, **is_folder))
        {
            *short_ids.entry(short_id(name, is_folder)).or_insert(0) += 1;
        }
        let mut roll = Self { system, ..Self::default() };
        for (name, &is_folder) in tops {
            let plain = || {
                let short = short_id(name, is_folder);
                // An entry that is called `short` in full may need that for its own id.
                let is_taken = short_ids[&short] > 1
                    || tops.get(&short).is_some_and(|&is_folder| !is_paperwork(&short, is_folder));
                let id = if is_taken { name.clone() } else { short };
                let file = if is_folder { String::new() } else { name.clone() };
                Label {
                    student: Student::called(id),
                    attempt: String::new(),
                    file,
                    upload_number: 0,
                }
            };
            let label = match system {
                Some(_) => lms::read(name).filter(|label| label.student.lms == system),
                None => (!is_paperwork(name, is_folder) && name != "..").then(plain),
            };
            match label {
                Some(label) => drop(roll.labels.insert(name.clone(), label)),
                None if name == METADATA => {}
                None => roll.passed_over.push(name.clone()),
            }
        }
        if system == Some(Lms::Canvas) {
            roll.undo_canvas_suffixes(assignment);
        }
        roll
    }

    fn undo_canvas_suffixes(&mut self, assignment: &dyn Assignment) {
        let mut versions: BTreeMap<(String, String), BTreeSet<(u64, String)>> = BTreeMap::new();
        for (top, label) in &self.labels {
            // `problem-1.c` may be just what the student called it.
            let original = lms::without_canvas_suffix(&label.file)
                .filter(|_| !assignment.is_problem_file(&label.file));
            let key = (label.student.id.clone(), original.unwrap_or_else(|| label.file.clone()));
            versions.entry(key).or_default().insert((label.upload_number, top.clone()));
        }
        for ((id, original), mut tops) in versions {
            let has_the_original = tops.iter().any(|(_, top)| self.labels[top].file == original);
            // Otherwise `part-1.c` and `part-2.c` are two files.
            let are_one_file =
                tops.len() == 1 || has_the_original || assignment.mentions_a_problem(&original);
            let Some((_, latest)) = tops.pop_last().filter(|_| are_one_file) else { continue };
            let notes = self.notes.entry(id).or_default();
            for older in tops.iter().filter_map(|(_, top)| self.labels.remove(top)) {
                notes.push(format!("dropped {}, an older upload", text::visible(older.file)));
            }
            if let Some(label) = self.labels.get_mut(&latest).filter(|label| label.file != original)
            {
                notes.push(format!(
                    "renamed {} to {}",
                    text::visible(&label.file),
                    text::visible(&original)
                ));
                label.file = original;
            }
        }
    }
}

fn short_id(name: &str, is_folder: bool) -> String {
    match archive_stem(name) {
        _ if is_folder => name.to_owned(),
        Some(stem) => stem.to_owned(),
        None => files::stem(name.as_ref()),
    }
}
