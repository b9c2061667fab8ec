//! Tells a group whose name ends in a number from a file whose name starts with one.
//!
//! `team_2_101_9001_sum.c` is user 101's `sum.c` for the group `team_2`, but
//! `ann_101_9001_2_sum.c` is user 101's `2_sum.c`. The rest of the download decides.

use std::collections::BTreeMap;

use regex::regex;

use crate::intake::label::{EntryLabel, EntryLabels};
use crate::intake::lms::format::captured;
use crate::util::text;

/// Groups are numbered from 1, but the students of a real site have longer ids.
const MAX_GROUP_DIGITS: usize = 2;

/// One owner's files, whose names can be read in both ways.
struct TwoReadings<'a> {
    /// The first file, with its first number as the user's.
    as_user: &'a EntryLabel,
    /// All the files, with that number as a part of the group's name.
    as_group: EntryLabels,
}

/// `labels` take the first number for the user's. This corrects those where it is the group's.
pub fn correct(labels: &mut EntryLabels) {
    let mut by_owner: BTreeMap<_, Vec<(&String, &EntryLabel)>> = BTreeMap::new();
    for (entry, label) in labels.iter() {
        by_owner.entry((&label.student.name, &label.student.id)).or_default().push((entry, label));
    }
    let (mut owners, mut sure_file_numbers) = (Vec::new(), Vec::new());
    for files in by_owner.values() {
        match two_readings(files) {
            Some(readings) => owners.push(readings),
            None => sure_file_numbers.extend(files.iter().map(|(_, label)| label.upload_number)),
        }
    }
    sure_file_numbers.retain(|&number| number > 0);

    let looks_like_a_group = |TwoReadings { as_user, .. }: &&TwoReadings<'_>| {
        let namesakes = by_owner.keys().filter(|(name, _)| **name == as_user.student.name).count();
        as_user.student.id.len() <= MAX_GROUP_DIGITS || namesakes > 1
    };
    let most_look_like_groups = owners.iter().filter(looks_like_a_group).count() * 2 > owners.len();
    // The files of one download were uploaded at about the same time, so their numbers are close.
    let distance = |label: &EntryLabel| {
        sure_file_numbers.iter().map(|sure| sure.abs_diff(label.upload_number)).min()
    };
    owners.retain(|owner| match Vec::from_iter(owner.as_group.values())[..] {
        [file] if file.upload_number > 0 && sure_file_numbers.is_empty() => most_look_like_groups,
        [file] if file.upload_number > 0 => distance(file) < distance(owner.as_user),
        // No two files share a number, and a text entry has none.
        _ => true,
    });
    let corrected = Vec::from_iter(owners.into_iter().flat_map(|owner| owner.as_group));
    labels.extend(corrected);
}

/// All of a group's files have the same second number, since that is the user's.
fn two_readings<'a>(files: &[(&String, &'a EntryLabel)]) -> Option<TwoReadings<'a>> {
    let as_user = files[0].1;
    let read = |&(entry, label): &(&String, &EntryLabel)| {
        let group = as_group(label).filter(|_| label.upload_number == as_user.upload_number)?;
        Some((entry.clone(), group))
    };
    Some(TwoReadings { as_user, as_group: files.iter().map(read).collect::<Option<_>>()? })
}

/// The label if its first number ends a group's name, unless that cannot be.
fn as_group(label: &EntryLabel) -> Option<EntryLabel> {
    let pattern = regex!(r"(?s)^(?:([0-9]+)_(.+)|(text\.html|link\.html))$");
    let [number, file, page] = captured(pattern, &label.file)?;
    let (user, upload_number) = (label.upload_number, number.parse().unwrap_or(0));
    // `LATE` stands right before the user's number, and a site has more files than users.
    let is_possible = !label.student.late && user > 0 && (upload_number > user || !page.is_empty());
    let name =
        format!("{}_{}", label.student.name.as_ref().filter(|_| is_possible)?, label.student.id);
    let mut group = EntryLabel { file: [file, page].concat(), upload_number, ..label.clone() };
    group.notes.push(format!("read {} as the name of a group", text::visible(&name)));
    (group.student.id, group.student.name) = (user.to_string(), Some(name));
    Some(group)
}
