//! Decides which LMS made a download, and so which student each top-level entry belongs to.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::file_classifier::FileClassifier;
use super::label::{EntryLabel, EntryLabels, two_alike};
use super::lms::{self, LmsFormat};
use super::plain;
use super::top_level::{TopLevel, is_staff_file};
use crate::model::{Lms, LmsChoice};
use crate::util::{files, text};

/// In an LMS's download, such a file without an owner cannot change a mark, and is only listed.
const DOCUMENT_EXTENSIONS: [&str; 9] =
    ["pdf", "doc", "docx", "odt", "xls", "xlsx", "tsv", "png", "jpg"];

/// The LMSs that a class's downloads may come from.
pub struct LmsCandidates {
    pub choice: LmsChoice,
    formats: Vec<Box<dyn LmsFormat>>,
}

pub struct EntryOwners {
    pub lms: Option<Lms>,
    /// Whether a later attempt may hold only the files that changed.
    pub has_partial_attempts: bool,
    pub labels: EntryLabels,
    /// The entries that belong to no student. Those that may be someone's work also have a label,
    /// which makes them `UNCLEAR`.
    pub unowned: Vec<String>,
}

impl LmsCandidates {
    pub fn new(choice: LmsChoice) -> Self {
        let mut formats = lms::formats(choice);
        formats.retain(|format| {
            [LmsChoice::Guess, LmsChoice::Declared(format.lms())].contains(&choice)
        });
        Self { choice, formats }
    }

    /// The index and labels of the format that matches the most entries, if any matches one.
    fn best_fit(&self, top_level: &TopLevel<'_>) -> Option<(usize, EntryLabels)> {
        let fits = self.formats.iter().map(|format| format.label(top_level)).enumerate();
        fits.rev().filter(|(_, labels)| !labels.is_empty()).max_by_key(|(_, labels)| labels.len())
    }

    /// Whether at least half of the entries have one LMS's names.
    pub fn has_lms_names(&self, top_level: &TopLevel<'_>) -> bool {
        self.best_fit(top_level)
            .is_some_and(|(_, labels)| labels.len() >= unlabelled(top_level, &labels).len())
    }

    /// The LMS whose names all the entries have, if those are of several people.
    pub fn lms_of_a_whole_class(&self, top_level: &TopLevel<'_>) -> Option<Lms> {
        let (index, labels) = self.best_fit(top_level)?;
        let names = BTreeSet::from_iter(labels.values().map(|label| &label.student.name));
        let ids = BTreeSet::from_iter(labels.values().map(|label| &label.student.id));
        let are_several = ids.len() > 1 && (names.len() > 1 || names.contains(&None));
        let is_sure =
            self.formats[index].lms() != Lms::GitHub && unlabelled(top_level, &labels).is_empty();
        (are_several && is_sure).then(|| self.formats[index].lms())
    }

    pub fn assign(
        &mut self,
        top_level: &TopLevel<'_>,
        assignment: &dyn FileClassifier,
    ) -> Result<EntryOwners> {
        let is_a_guess = self.choice == LmsChoice::Guess;
        let Some((index, mut labels)) = self.best_fit(top_level) else {
            return plain_owners(top_level, assignment, is_a_guess);
        };
        let format = &mut *self.formats[index];
        let (lms, flag) = (format.lms(), format.lms().flag_value());
        let contradiction =
            format.contradiction(&labels).map(|pair| text::list(pair.map(text::visible), 2));
        format.complete(&mut labels, top_level, assignment)?;
        let others = unlabelled(top_level, &labels);
        if is_a_guess {
            let is_chance = labels.len() * 3 <= others.len()
                && two_alike(&labels, |_, label| label.student.id.clone()).is_none();
            if is_chance {
                return plain_owners(top_level, assignment, true);
            }
            let fix = format!(
                "say what it is with `--lms {flag}`, or with `--lms none` if each file or folder is one student"
            );
            if labels.len() < others.len() * 2 {
                let others = text::list(others.iter().map(text::visible), 3);
                bail!("only some of its names are like {lms:?}'s, and not {others}; {fix}");
            }
            if let Some(pair) = contradiction {
                bail!(
                    "its names are like {lms:?}'s, but {lms:?} would not write both {pair}; {fix}"
                );
            }
        }
        Ok(lms_owners(format, labels, top_level))
    }
}

/// The entries without a label that may be a student's.
fn unlabelled<'a>(top_level: &'a TopLevel<'_>, labels: &EntryLabels) -> Vec<&'a String> {
    top_level
        .student_entries()
        .map(|(name, _)| name)
        .filter(|name| !labels.contains_key(*name))
        .collect()
}

fn plain_owners(
    top_level: &TopLevel<'_>,
    assignment: &dyn FileClassifier,
    is_a_guess: bool,
) -> Result<EntryOwners> {
    let labels = plain::label(top_level);
    if let Some(pair) =
        plain::two_entries_of_one_student(&labels, assignment).filter(|_| is_a_guess)
    {
        bail!(
            "{} look like one student's, in a naming that grader does not know; put the work that counts in one folder for each student, or add `--lms none` if they are two students",
            text::list(pair.map(text::visible), 2)
        );
    }
    let unowned =
        top_level.entries.keys().filter(|name| !labels.contains_key(*name)).cloned().collect();
    Ok(EntryOwners { lms: None, has_partial_attempts: false, labels, unowned })
}

fn lms_owners(
    format: &dyn LmsFormat,
    mut labels: EntryLabels,
    top_level: &TopLevel<'_>,
) -> EntryOwners {
    let lms = format.lms();
    let mut unowned = Vec::new();
    for (name, &is_folder) in &top_level.entries {
        if labels.contains_key(name) || format.metadata_file() == Some(name) {
            continue;
        }
        unowned.push(name.clone());
        let extension = files::extension(name.as_ref());
        let is_document = is_staff_file(name, is_folder)
            || (!is_folder && DOCUMENT_EXTENSIONS.contains(&&*extension));
        // Students hand in code as `.txt` too.
        if !is_document || extension == "txt" {
            let fault = format!(
                "Its name is not one of {lms:?}'s, so nothing tells whose it is. If it is a student's, put it in by-hand/ID/ and grade by-hand after this download"
            );
            let label = EntryLabel::new(None, name, "", if is_folder { "" } else { name });
            labels.insert(name.clone(), EntryLabel { fault: Some(fault), ..label });
        }
    }
    EntryOwners {
        lms: Some(lms),
        has_partial_attempts: format.has_partial_attempts(),
        labels,
        unowned,
    }
}
