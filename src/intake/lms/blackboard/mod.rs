//! Blackboard: `ASSIGNMENT_USERNAME_attempt_TIME_sum.c`, and a receipt `..._attempt_TIME.txt`.
//!
//! Both parts of `ASSIGNMENT_USERNAME` may hold underscores, so it serves whole as the id until the
//! receipts are read. A group's name may stand in place of the username.

mod receipt;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use regex::regex;

use self::receipt::Receipt;
use super::format::{LmsFormat, captured, label_each};
use crate::intake::file_classifier::FileClassifier;
use crate::intake::imports::read_start;
use crate::intake::label::{EntryLabel, EntryLabels};
use crate::intake::top_level::TopLevel;
use crate::model::{Lms, Student};
use crate::util::{text, time};

#[derive(Default)]
pub struct BlackboardFormat {
    /// Each `ASSIGNMENT_` seen so far. A download with one student cannot show where it ends.
    prefixes: BTreeSet<String>,
}

/// By the receipt's own name in the download.
type Receipts = BTreeMap<String, Receipt>;

impl LmsFormat for BlackboardFormat {
    fn lms(&self) -> Lms {
        Lms::Blackboard
    }

    fn label(&self, top_level: &TopLevel<'_>) -> EntryLabels {
        // `attempt` is translated, but is the same word throughout a download. A word that varies
        // is a part of the students' names in some other scheme.
        let mut owners: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        let mut words = BTreeSet::from(["attempt"]);
        for [owner, word, _, file] in top_level.entries.keys().filter_map(|entry| parts(entry)) {
            let sharing = owners.entry(word).or_default();
            sharing.insert(owner);
            words.extend((file.is_empty() || sharing.len() > 1).then_some(word));
        }
        label_each(top_level, |entry, _| {
            let [owner, _, time, file] =
                parts(entry).filter(|[_, word, ..]| words.contains(word))?;
            let mut label = EntryLabel::new(Some(Lms::Blackboard), owner, "", file);
            label.student.submitted_at = time::to_iso(time);
            Some(EntryLabel { attempt: time.to_owned(), is_left_out: file.is_empty(), ..label })
        })
    }

    fn complete(
        &mut self,
        labels: &mut EntryLabels,
        top_level: &TopLevel<'_>,
        _: &dyn FileClassifier,
    ) -> Result<()> {
        let mut receipts = Receipts::new();
        top_level.read_files(|entry, content| {
            if labels.get(entry).is_some_and(|label| label.is_left_out) {
                // If the receipt is unreadable, the username is worked out from the file names.
                receipts.insert(entry.to_owned(), Receipt::parse(&read_start(content)));
            }
            Ok(())
        })?;
        claim_files(labels, top_level, &receipts);
        self.identify_students(labels, &receipts)
    }
}

impl BlackboardFormat {
    fn identify_students(&mut self, labels: &mut EntryLabels, receipts: &Receipts) -> Result<()> {
        let owner_of = |entry: &String| labels[entry].student.id.clone();
        let by_owner =
            BTreeMap::from_iter(receipts.iter().map(|(entry, receipt)| (owner_of(entry), receipt)));
        let stated = by_owner.iter().filter_map(|(owner, receipt)| receipt.prefix(owner));
        self.prefixes.extend(stated.map(str::to_owned));
        let owners = BTreeSet::from_iter(labels.keys().map(owner_of));
        let mut guessed = BTreeMap::new();
        for label in labels.values_mut() {
            let owner = label.student.id.clone();
            let receipt = by_owner.get(&owner);
            let known = || {
                self.prefixes
                    .iter()
                    .rev()
                    .find(|prefix| owner.starts_with(*prefix) && owner != **prefix)
            };
            let prefix = receipt
                .and_then(|receipt| receipt.prefix(&owner))
                .or_else(|| known().map(String::as_str));
            let username = &owner[prefix.unwrap_or_else(|| guess_prefix(&owner, &owners)).len()..];
            if let Some(other) = guessed
                .insert(username.to_owned(), owner.clone())
                .filter(|other| *other != owner && prefix.is_none())
            {
                let both = text::list([other, owner].map(text::visible), 2);
                bail!(
                    "without receipts, nothing tells whether {both} are one student; download the attempts again, or use `--lms none`"
                );
            }
            let people = receipt
                .filter(|receipt| !receipt.names_a_group(&owner))
                .map(|receipt| receipt.people());
            let member = |[name, id]: [&str; 2]| Student {
                id: id.to_owned(),
                name: Some(name.to_owned()),
                ..label.student.clone()
            };
            label.team = people.into_iter().flatten().map(member).collect();
            label.student.id = username.to_owned();
        }
        self.prefixes.extend(
            guessed
                .iter()
                .map(|(username, owner)| owner[..owner.len() - username.len()].to_owned()),
        );
        Ok(())
    }
}

/// `ASSIGNMENT_USERNAME`, the word for "attempt", the time, and the file's name or "" for a receipt.
fn parts(entry: &str) -> Option<[&str; 4]> {
    captured(regex!(r"(?s)^(.+?_.+?)_([^_0-9]+)_([0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(.+))$"), entry)
}

/// Gives each file that a receipt lists to that attempt, under the name that the student gave it.
/// Blackboard mangles some names so far that nothing else tells whose they are.
fn claim_files(labels: &mut EntryLabels, top_level: &TopLevel<'_>, receipts: &Receipts) {
    let listed = |name: &String| {
        receipts.values().flat_map(|one| &one.files).filter(|(_, stored)| stored == name).count()
    };
    for (entry, receipt) in receipts {
        let attempt = labels[entry].clone();
        let is_own = |label: &EntryLabel| {
            (&label.attempt, &label.student.id) == (&attempt.attempt, &attempt.student.id)
                && !label.is_left_out
        };
        let mut absent = Vec::new();
        for (original, stored) in &receipt.files {
            let is_there = top_level.entries.contains_key(stored);
            if labels.get(stored).map_or_else(|| is_there && listed(stored) == 1, is_own) {
                // Some browsers send the file's whole path.
                let file = original
                    .rsplit(['/', '\\'])
                    .next()
                    .filter(|name| !name.is_empty())
                    .unwrap_or(stored);
                labels.insert(
                    stored.clone(),
                    EntryLabel { file: file.to_owned(), is_left_out: false, ..attempt.clone() },
                );
            } else {
                absent.push(text::visible(original));
            }
        }
        // A zip may spell a name in another way than the receipt does, so the files are counted.
        let count = labels.values().filter(|label| is_own(label)).count();
        if let Some(label) = labels.get_mut(entry).filter(|_| count < receipt.files.len()) {
            let cause = format!(
                "The receipt lists {}, which is not in the download",
                text::list(absent, 4)
            );
            label.notes.push(label.unread.insert(cause).clone());
        }
    }
}

/// The longest prefix that all `owners` share: `Lab_1_` for `Lab_1_ann` and `Lab_1_bo_b`.
fn guess_prefix<'a>(owner: &'a str, owners: &BTreeSet<String>) -> &'a str {
    let prefixes =
        || owner.rmatch_indices('_').map(|(at, _)| &owner[..=at]).filter(|prefix| *prefix != owner);
    let shared = prefixes().find(|prefix| owners.iter().all(|other| other.starts_with(prefix)));
    shared.or_else(|| prefixes().next()).unwrap_or_default()
}
