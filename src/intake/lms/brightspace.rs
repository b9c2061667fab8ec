//! Brightspace: `USER-ASSIGNMENT - Ann Abel - Mar 2, 2026 915 AM`, as a folder or in front of
//! ` - sum.c`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use regex::regex;

use super::format::{LmsFormat, captured, label_each};
use crate::intake::file_classifier::FileClassifier;
use crate::intake::label::{EntryLabel, EntryLabels, two_that_differ};
use crate::intake::top_level::TopLevel;
use crate::model::Lms;
use crate::util::{text, time};

pub struct BrightspaceFormat;

impl LmsFormat for BrightspaceFormat {
    fn lms(&self) -> Lms {
        Lms::Brightspace
    }

    fn label(&self, top_level: &TopLevel<'_>) -> EntryLabels {
        label_each(top_level, |entry, is_folder| {
            let [id, _, name, written_time, file] = parts(entry, is_folder)?;
            let mut label = EntryLabel::new(Some(Lms::Brightspace), id, name, file);
            label.student.submitted_at = time::to_iso(written_time);
            let folder = entry.strip_suffix(file).unwrap_or(entry);
            label.student.upload = Some(folder.trim_end_matches([' ', '-']).to_owned());
            label.attempt =
                label.student.submitted_at.as_deref().unwrap_or(written_time).to_owned();
            Some(label)
        })
    }

    /// A download is of one assignment, so one student's entries have the same second number.
    fn contradiction<'a>(&self, labels: &'a EntryLabels) -> Option<[&'a str; 2]> {
        two_that_differ(labels, |entry, label| {
            parts(entry, label.file.is_empty()).map(|parts| parts[1].to_owned())
        })
    }

    /// Makes a student `UNCLEAR` whose attempts cannot be put in order.
    fn complete(
        &mut self,
        labels: &mut EntryLabels,
        _: &TopLevel<'_>,
        _: &dyn FileClassifier,
    ) -> Result<()> {
        let mut attempts: BTreeMap<String, BTreeSet<(bool, String)>> = BTreeMap::new();
        for EntryLabel { student, attempt, .. } in labels.values() {
            let is_read = student.submitted_at.is_some();
            attempts.entry(student.id.clone()).or_default().insert((is_read, attempt.clone()));
        }
        for label in labels.values_mut() {
            let own = &attempts[&label.student.id];
            if let Some((false, written)) = own.first().filter(|_| own.len() > 1) {
                label.fault = Some(format!(
                    "The time `{}` cannot be read, so the latest of {} attempts is not known. Download again with Brightspace in English, or remove the older attempts",
                    text::visible(written),
                    own.len()
                ));
            }
        }
        Ok(())
    }

    fn metadata_file(&self) -> Option<&'static str> {
        Some("index.html")
    }

    fn has_partial_attempts(&self) -> bool {
        true
    }
}

/// The two numbers, the student's name, the time and the file's name.
fn parts(entry: &str, is_folder: bool) -> Option<[&str; 5]> {
    // The time is in the course's language, but always has a year and then a time of day.
    let pattern = regex!(
        r"(?sx) ^ ([0-9]+) - ([0-9]+) \x20-\x20 (.+?) \x20?-\x20
        ( (?: 20[0-9]{2}-[0-9]+- | [0-9]+-[0-9]+-20[0-9]{2} | [^-]*20[0-9]{2} ) [^-]* [0-9]{2} [^-]*? )
        (?: \x20?-\x20 (.+) )? $"
    );
    captured::<5>(pattern, entry).filter(|[.., file]| is_folder || !file.is_empty())
}
