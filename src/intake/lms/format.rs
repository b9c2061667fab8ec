//! What each LMS must tell the rest of `intake` about its downloads.

use anyhow::Result;
use regex::Regex;

use crate::intake::file_classifier::FileClassifier;
use crate::intake::label::{EntryLabel, EntryLabels};
use crate::intake::top_level::TopLevel;
use crate::model::Lms;

/// One value lasts for all the downloads of a class. Only the first two methods are required, and
/// the others are called only for the format that labels the most entries.
pub trait LmsFormat {
    fn lms(&self) -> Lms;

    /// Labels the entries that have this LMS's names, without reading a file.
    fn label(&self, top_level: &TopLevel<'_>) -> EntryLabels;

    /// Two entries that this LMS would not both write, which show that the names fit by chance.
    fn contradiction<'a>(&self, _labels: &'a EntryLabels) -> Option<[&'a str; 2]> {
        None
    }

    /// Corrects the labels, and adds more, from what the download's files say.
    fn complete(
        &mut self,
        _: &mut EntryLabels,
        _: &TopLevel<'_>,
        _: &dyn FileClassifier,
    ) -> Result<()> {
        Ok(())
    }

    /// The name of a top-level file in which the LMS describes the download.
    fn metadata_file(&self) -> Option<&'static str> {
        None
    }

    /// Whether a later attempt may hold only the files that changed.
    fn has_partial_attempts(&self) -> bool {
        false
    }
}

/// Labels each entry for which `parse`, given its name and whether it is a folder, has a label.
pub fn label_each(
    top_level: &TopLevel<'_>,
    parse: impl Fn(&str, bool) -> Option<EntryLabel>,
) -> EntryLabels {
    let entries = top_level.entries.iter();
    entries.filter_map(|(name, &is_folder)| Some((name.clone(), parse(name, is_folder)?))).collect()
}

/// The pattern's groups, with "" for one that took no part in the match.
pub fn captured<'a, const N: usize>(pattern: &Regex, name: &'a str) -> Option<[&'a str; N]> {
    let found = pattern.captures(name)?;
    Some(std::array::from_fn(|index| found.get(index + 1).map_or("", |group| group.as_str())))
}
