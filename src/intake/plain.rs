//! A class that comes from no LMS: each file or folder is one student.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use super::file_classifier::FileClassifier;
use super::label::{EntryLabel, EntryLabels, two_alike};
use super::top_level::{TopLevel, is_staff_file};
use crate::util::files::{self, archive_stem};

/// `ann.c` is `ann`, unless `ann.zip` or `ann/` is there too.
pub fn label(top_level: &TopLevel<'_>) -> EntryLabels {
    let mut counts = BTreeMap::new();
    for (name, is_folder) in top_level.student_entries() {
        *counts.entry(short_id(name, is_folder)).or_insert(0) += 1;
    }
    let label = |(name, is_folder): (&String, bool)| {
        let short = short_id(name, is_folder);
        // `ann.c.zip` cannot be `ann.c` if an entry has that name, and may need it as its own id.
        let is_taken = counts[&short] > 1
            || top_level
                .entries
                .get(&short)
                .is_some_and(|&is_folder| !is_staff_file(&short, is_folder));
        let (id, file) = (if is_taken { name } else { &short }, if is_folder { "" } else { name });
        (name.clone(), EntryLabel::new(None, id, "", file))
    };
    top_level.student_entries().filter(|(name, _)| *name != "..").map(label).collect()
}

fn short_id(name: &str, is_folder: bool) -> String {
    let stem = || archive_stem(name).map_or_else(|| files::stem(name.as_ref()), str::to_owned);
    if is_folder { name.to_owned() } else { stem() }
}

/// Two entries that look like one student's: `ann` and `ann_v2`, or `ann_sum.c` and `ann_sort.c`.
pub fn two_entries_of_one_student<'a>(
    labels: &'a EntryLabels,
    assignment: &dyn FileClassifier,
) -> Option<[&'a str; 2]> {
    let id_of = |entry: &str, label: &EntryLabel| short_id(entry, label.file.is_empty());
    let owner_of = |id: &str| {
        Some(without_problem(without_attempt(id), assignment))
            .filter(|owner| !owner.is_empty() && owner != id)
    };
    let owners = BTreeSet::from_iter(
        labels.iter().filter_map(|(entry, label)| owner_of(&id_of(entry, label))),
    );
    two_alike(labels, |entry, label| {
        let id = id_of(entry, label);
        // Beside `ann_sum.c`, the file `ann_util.c` is ann's too.
        let start = id.rsplit_once('_').map(|(start, _)| start.to_owned());
        let start = start.filter(|start| !label.file.is_empty() && owners.contains(start));
        // `ann.zip` beside `ann/` is most likely the same work, unpacked by hand.
        let unpacked = archive_stem(&label.file)
            .filter(|stem| labels.contains_key(*stem) && labels[*stem].file.is_empty());
        // `ann.c` and `ann.py` have no date, attempt or problem in their names, and stay two
        // students.
        owner_of(&id)
            .or(start)
            .or(unpacked.map(str::to_owned))
            .unwrap_or_else(|| label.student.id.clone())
    })
}

/// The name without a date, a numbered attempt or the mark of a copy.
fn without_attempt(name: &str) -> String {
    let attempt = regex!(
        r"(?xi) [\s_.-]* (?:
            (?: (?:19|20)[0-9]{2} [-_.] [01][0-9] [-_.] [0-3][0-9]
              | (?:19|20)[0-9]{2} [01][0-9] [0-3][0-9] [t_-] [0-2][0-9] [0-5][0-9]
              | (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* [\s_][0-9]{1,2} ,? [\s_] 20[0-9]{2}
            ) (?: [\st_:.-]* [0-9]+ )* (?: [\s_]? [ap]m | z\b )?
          | [\s_.-] (?: attempt | try | version | v | revision | rev | (?:re)?submission | resubmit )
            [\s_-]? [0-9]{1,2} (?<next>$|[\s_.-])
          | [\s_.-] (?: copy | resubmission | resubmit | late | final | fixed ) $
          | \( [0-9]{1,2} \) $
        )"
    );
    attempt.replace_all(name, "$next").trim_matches([' ', '_', '-']).to_owned()
}

/// The name without a problem's name at its start or end.
fn without_problem(name: String, assignment: &dyn FileClassifier) -> String {
    // A short problem name, such as `a` or `1`, is just as likely to be a part of a student's id.
    let is_problem = |part: &str| part.len() > 2 && assignment.is_problem_file(part);
    let owner = name.match_indices(['_', '-', ' ']).find_map(|(at, _)| {
        let (start, end) = (&name[..at], &name[at + 1..]);
        is_problem(end).then_some(start).or(is_problem(start).then_some(end))
    });
    owner.unwrap_or(&name).to_owned()
}
