//! GitHub Classroom: a folder `SLUG-submissions`, with a clone `SLUG-USERNAME` for each student.

use anyhow::Result;

use super::format::{LmsFormat, label_each};
use crate::intake::file_classifier::FileClassifier;
use crate::intake::label::{EntryLabel, EntryLabels};
use crate::intake::top_level::TopLevel;
use crate::model::Lms;

pub struct GitHubFormat {
    /// Without `--lms github`, only the folder's name shows what it is.
    is_declared: bool,
    /// The `SLUG-` of an earlier download.
    known_prefix: Option<String>,
}

impl GitHubFormat {
    pub fn new(is_declared: bool) -> Self {
        Self { is_declared, known_prefix: None }
    }

    /// The `SLUG-` that the repositories' names start with.
    fn prefix(&self, top_level: &TopLevel<'_>) -> Option<String> {
        let folders = Vec::from_iter(
            top_level.entries.iter().filter(|(_, is_folder)| **is_folder).map(|(name, _)| name),
        );
        let folder_name = top_level.folder_name();
        let stated = folder_name.strip_suffix("submissions").filter(|prefix| prefix.ends_with('-'));
        let stated = stated.filter(|prefix| folders.iter().any(|name| name.starts_with(prefix)));
        if let Some(prefix) = stated.or(self.known_prefix.as_deref()) {
            return Some(prefix.to_owned());
        }
        match folders[..] {
            _ if !self.is_declared => None,
            [] => None,
            // One name cannot show where the slug ends, so it is the id whole.
            [only] => only.contains('-').then(String::new),
            [first, ..] => {
                let mut prefixes = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
                let shared =
                    prefixes.find(|prefix| folders.iter().all(|name| name.starts_with(prefix)));
                Some(shared.unwrap_or_default().to_owned())
            }
        }
    }
}

impl LmsFormat for GitHubFormat {
    fn lms(&self) -> Lms {
        Lms::GitHub
    }

    fn label(&self, top_level: &TopLevel<'_>) -> EntryLabels {
        let Some(prefix) = self.prefix(top_level) else { return EntryLabels::new() };
        label_each(top_level, |entry, is_folder| {
            let username =
                entry.strip_prefix(&prefix).filter(|rest| is_folder && !rest.is_empty())?;
            Some(EntryLabel::new(Some(Lms::GitHub), username, entry, ""))
        })
    }

    fn complete(
        &mut self,
        _: &mut EntryLabels,
        top_level: &TopLevel<'_>,
        _: &dyn FileClassifier,
    ) -> Result<()> {
        self.known_prefix = self.prefix(top_level).filter(|prefix| !prefix.is_empty());
        Ok(())
    }
}
