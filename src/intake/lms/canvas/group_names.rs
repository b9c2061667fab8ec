//! Tells a group whose name ends in a number from a file whose name starts with one.
//!
//! `team_2_101_9001_sum.c` is user 101's `sum.c` for the group `team_2`, but
//! `ann_101_9001_2_sum.c` is user 101's `2_sum.c`. The rest of the download decides.

use std::collections::BTreeMap;

use regex::regex;

use crate::intake::label::{EntryLabel, EntryLabels};
use crate::intake::lms::format::groups;
use crate::util::text;

/// `labels` take the first number for the user's. This corrects those where it is the group's.
pub fn reread(labels: &mut EntryLabels) {
    let mut by_owner: BTreeMap<_, Vec<(&String, &EntryLabel)>> = BTreeMap::new();
    for (entry, label) in labels.iter() {
        by_owner.entry((&label.student.name, &label.student.id)).or_default().push((entry, label));
    }
    let (mut doubtful, mut file_numbers) = (Vec::new(), Vec::new());
    for files in by_owner.values() {
        // All of a group's files have the same second number, which is then the user's.
        let second = files[0].1.upload_number;
        let reread = files.iter().map(|&(entry, label)| {
            Some((entry.clone(), as_group(label).filter(|_| label.upload_number == second)?))
        });
        match reread.collect::<Option<Vec<_>>>() {
            Some(reread) => doubtful.push((files[0].1, reread)),
            None => file_numbers.extend(
                files.iter().map(|(_, label)| label.upload_number).filter(|&number| number > 0),
            ),
        }
    }
    let is_numbered = |label: &EntryLabel| {
        let namesakes = by_owner.keys().filter(|(name, _)| **name == label.student.name).count();
        label.student.id.len() <= 2 || namesakes > 1
    };
    let are_groups =
        doubtful.iter().filter(|(label, _)| is_numbered(label)).count() * 2 > doubtful.len();
    // The files of one download were uploaded at about the same time, so their numbers are close.
    let distance = |label: &EntryLabel| {
        file_numbers.iter().map(|other| other.abs_diff(label.upload_number)).min()
    };
    doubtful.retain(|(label, reread)| match &reread[..] {
        [(_, one)] if one.upload_number > 0 && !file_numbers.is_empty() => {
            distance(one) < distance(label)
        }
        [(_, one)] if one.upload_number > 0 => are_groups,
        _ => true,
    });
    let corrected = Vec::from_iter(doubtful.into_iter().flat_map(|(_, reread)| reread));
    labels.extend(corrected);
}

/// The label if its first number ends a group's name, unless that cannot be.
fn as_group(label: &EntryLabel) -> Option<EntryLabel> {
    let pattern = regex!(r"(?s)^(?:([0-9]+)_(.+)|(text\.html|link\.html))$");
    let [number, file, page] = groups(pattern, &label.file)?;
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
