//! Gives a file that was uploaded again its name back: Canvas stores a second `Main.java` as
//! `Main-1.java`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use regex::regex;

use crate::intake::file_classifier::FileClassifier;
use crate::intake::imports::{imports, read_start};
use crate::intake::label::{EntryLabel, EntryLabels};
use crate::intake::lms::format::captured;
use crate::intake::top_level::TopLevel;
use crate::util::text;

/// Of several versions of one file, only the latest is kept.
pub fn restore_names(
    labels: &mut EntryLabels,
    top_level: &TopLevel<'_>,
    assignment: &dyn FileClassifier,
) -> io::Result<()> {
    let in_use = names_in_use(labels, top_level, assignment)?;
    let taken = BTreeSet::from_iter(
        labels.values().map(|label| (label.student.id.clone(), label.file.clone())),
    );
    let mut versions: BTreeMap<_, Vec<&mut EntryLabel>> = BTreeMap::new();
    for label in labels.values_mut() {
        let (id, names) = (label.student.id.clone(), possible_names(&label.file));
        // `utf-8.h` and `problem-1.c` may be real names.
        let is_real = |pair: &&[String]| {
            in_use.contains(&(id.clone(), pair[0].clone()))
                || assignment.is_problem_file(&pair[0])
                || (assignment.mentions_a_problem(&pair[0])
                    && !assignment.mentions_a_problem(&pair[1]))
        };
        let original =
            names.windows(2).find(is_real).map_or(&names[names.len() - 1], |pair| &pair[0]);
        // A program may work out the names of its data, such as `table-1.txt`.
        let own = (id.clone(), original.clone());
        let is_needed =
            assignment.may_be_code(original) || (in_use.contains(&own) && !taken.contains(&own));
        let original = if is_needed { original.clone() } else { label.file.clone() };
        versions.entry((id, label.question, original)).or_default().push(label);
    }
    for ((id, _, original), mut files) in versions {
        // With no sign of a `part.c`, `part-1.c` and `part-2.c` are two files.
        let are_one_file = files.len() == 1
            || files.iter().any(|label| label.file == original)
            || assignment.mentions_a_problem(&original)
            || in_use.contains(&(id, original.clone()));
        files.sort_by_key(|label| label.upload_number);
        let mut seen = BTreeSet::new();
        for label in files.into_iter().rev() {
            let name = if are_one_file { original.clone() } else { label.file.clone() };
            let shown = text::visible(&label.file);
            if !seen.insert(name.clone()) {
                label.is_left_out = true;
                label.notes.push(format!("dropped {shown}, an older upload"));
            } else if label.file != name {
                label.notes.push(format!("renamed {shown} to {}", text::visible(&name)));
                label.file = name;
            }
        }
    }
    Ok(())
}

/// The name, and then the name without one suffix after another. A suffix is Canvas's number or,
/// from the eighth upload on, its UUID, or the ` (1)` of a browser.
fn possible_names(file: &str) -> Vec<String> {
    let pattern = regex!(
        r"(?sx) ^ (.+?) (?: -[1-9][0-9]? | -[0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12} | \x20?\([0-9]{1,2}\) )
        ( (?:\.[A-Za-z][A-Za-z0-9]*)* \.[^.]* )? $"
    );
    let shorter = |name: &String| captured::<2>(pattern, name).map(|parts| parts.concat());
    std::iter::successors(Some(file.to_owned()), shorter).collect()
}

/// Each student's id, with each possible name of a file that another of their files uses.
fn names_in_use(
    labels: &EntryLabels,
    top_level: &TopLevel<'_>,
    assignment: &dyn FileClassifier,
) -> io::Result<BTreeSet<(String, String)>> {
    let mut renamed: BTreeMap<&String, Vec<Vec<String>>> = BTreeMap::new();
    for label in labels.values() {
        let names = Some(possible_names(&label.file)).filter(|names| names.len() > 1);
        renamed.entry(&label.student.id).or_default().extend(names);
    }
    let mut in_use = BTreeSet::new();
    if renamed.values().all(Vec::is_empty) {
        return Ok(in_use);
    }
    top_level.read_files(|entry, content| {
        let Some(EntryLabel { student, file, .. }) = labels.get(entry) else { return Ok(()) };
        let own = possible_names(file).pop();
        let of_others = renamed[&student.id].iter().filter(|names| names.last() != own.as_ref());
        let names = Vec::from_iter(of_others.flatten());
        if !names.is_empty() {
            let start = read_start(content);
            let used = names.into_iter().filter(|name| {
                start.contains(*name) || (assignment.may_be_code(name) && imports(&start, name))
            });
            in_use.extend(used.map(|name| (student.id.clone(), name.clone())));
        }
        Ok(())
    })?;
    Ok(in_use)
}
