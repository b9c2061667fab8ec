//! Brings the gradebook's roster and times, and staff's adjustments, into a class's results.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::inputs::SavedInputs;
use crate::gradebook::Gradebook;
use crate::model::{Adjustment, Results, RosterEntry, Student, Subject};
use crate::scoring::{apply_marking, clear_marking, track_marked_versions};
use crate::store::{AdjustmentScope, AdjustmentsFile, OutFolder};
use crate::util::files;

const UNREAD: &str = "in the results folder is not read, since --adjust names another file; move its rows there, and delete it";

/// The files that marks depend on, besides the suite and the submissions.
#[derive(Default)]
pub struct MarkSources {
    pub gradebook: Option<Gradebook>,
    pub adjustments: Option<PathBuf>,
    /// The folder's own adjustments, if they have rows and others are read in their place.
    unread: Option<PathBuf>,
    /// Whether the user named the adjustments. Only those in `--out` may be absent.
    is_named: bool,
    /// Whether the gradebook was given for this run, and is not just remembered.
    is_filled: bool,
}

impl MarkSources {
    pub fn named(adjust: Option<&Path>) -> Self {
        Self {
            adjustments: adjust.map(Path::to_owned),
            is_named: adjust.is_some(),
            ..Self::default()
        }
    }

    /// Those that are given, or else the folder's. A gradebook that it only remembers is not filled,
    /// so it may be gone.
    pub fn of(
        out: &OutFolder,
        gradebook: Option<Gradebook>,
        adjust: Option<&Path>,
    ) -> Result<Self> {
        let saved = SavedInputs::read(out)?;
        let remembered =
            || saved.gradebook().and_then(|book| Gradebook::read(&book.file, &book.columns).ok());
        let adjustments = match (adjust, &saved.adjust) {
            (Some(path), _) => path.to_owned(),
            (None, Some(path)) => saved.existing_path(path)?.to_path_buf(),
            (None, None) => out.adjustments()?,
        };
        let has_rows = |path: &PathBuf| {
            std::fs::read(path).is_ok_and(|bytes| bytes.trim_ascii_end().contains(&b'\n'))
        };
        let is_other = |own: &PathBuf| files::resolve(own) != files::resolve(&adjustments);
        Ok(Self {
            unread: out.adjustments().ok().filter(is_other).filter(has_rows),
            is_filled: gradebook.is_some(),
            gradebook: gradebook.or_else(remembered),
            adjustments: Some(adjustments),
            is_named: adjust.is_some(),
        })
    }

    pub fn roster<'a>(&self, class: impl Iterator<Item = &'a Student>) -> Option<Vec<RosterEntry>> {
        Some(self.gradebook.as_ref()?.roster(&Vec::from_iter(class)))
    }

    /// `None` if there is no file.
    pub fn rows(&self, scope: &AdjustmentScope<'_>) -> Result<Option<Vec<Adjustment>>> {
        let path = self.adjustments.as_ref().filter(|path| self.is_named || path.exists());
        path.map(|path| AdjustmentsFile::read(path, scope.policy)?.rows(scope)).transpose()
    }

    /// Works out every mark afresh. `earlier` are the results that staff last saw, and `class` has
    /// the students that `--student` may have left ungraded.
    pub fn apply(
        &self,
        results: &mut Results,
        earlier: Option<&Results>,
        class: &[Student],
    ) -> Result<()> {
        if results.subject != Subject::Class || results.redacted {
            ensure!(
                !self.is_named,
                "--adjust is for the results of `grader grade`, saved without --redact"
            );
            return Ok(());
        }
        clear_marking(results);
        if self.is_filled || results.policy.late.is_some() {
            self.gradebook.iter().for_each(|gradebook| gradebook.add_times(results));
        }
        let ungraded = Vec::from_iter(class.iter().filter(|it| results.student(&it.id).is_none()));
        if let Some(roster) = self.roster(results.students().chain(ungraded.iter().copied())) {
            results.roster = roster;
        }
        let mut scope = AdjustmentScope::of(results);
        scope.students.extend(ungraded.iter().map(|student| student.id.as_str()));
        if let Some(mut rows) = self.rows(&scope)? {
            rows.retain(|row| ungraded.iter().all(|student| student.id != row.id));
            results.adjustments = rows;
        }
        results.notes.retain(|note| !note.ends_with(UNREAD));
        results
            .notes
            .extend(self.unread.iter().map(|path| format!("{} {UNREAD}", files::name(path))));
        track_marked_versions(results, earlier);
        apply_marking(results);
        Ok(())
    }
}
