//! Completes what was typed with what the `--out` folder remembers.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::inputs::SavedInputs;
use super::request::{GradeRequest, GradebookRequest};
use super::rerun::as_flags;
use crate::config::SandboxChoice;
use crate::gradebook::{ColumnChoice, FillOptions};
use crate::model::LmsChoice;
use crate::store::{INPUTS, OutFolder};
use crate::util::{files, text};
use crate::workspace::{Event, Listener, SavedPath};

/// The flags about the gradebook, as they were typed.
#[derive(Default)]
pub struct TypedGradebook {
    pub file: Option<SavedPath>,
    pub columns: ColumnChoice,
    pub options: FillOptions,
}

impl TypedGradebook {
    /// The gradebook to fill. Without a `file`, the other flags change those that are remembered.
    pub(super) fn complete(
        self,
        saved: &SavedInputs,
        is_recalled: bool,
    ) -> Result<Option<GradebookRequest>> {
        let Self { file, columns, options } = self;
        if let Some(file) = file {
            return Ok(Some(GradebookRequest { file, columns, options }));
        }
        let has_flags = columns != ColumnChoice::default() || options != FillOptions::default();
        let Some((mut book, written)) =
            saved.gradebook().zip(saved.gradebook.as_ref()).filter(|_| is_recalled || has_flags)
        else {
            ensure!(
                !has_flags,
                "--column, --id-column, --out-of, --overwrite, --comments and --missing are about a gradebook; add --gradebook <FILE>"
            );
            return Ok(None);
        };
        saved.existing_path(&written.file)?;
        book.columns.marks = columns.marks.or(book.columns.marks);
        book.columns.ids = columns.ids.or(book.columns.ids);
        book.columns.out_of = columns.out_of.or(book.columns.out_of);
        book.options.overwrite |= options.overwrite;
        book.options.comments |= options.comments;
        book.options.missing = options.missing.or(book.options.missing);
        Ok(Some(book))
    }
}

/// What was typed that a request has no place for.
pub struct TypedExtras {
    /// `--add`.
    pub added: Vec<SavedPath>,
    pub sandbox: Option<SandboxChoice>,
    pub gradebook: TypedGradebook,
}

impl GradeRequest {
    /// With no downloads typed, all that is not typed is recalled. Rulings and adjustments always are.
    pub fn recall(mut self, extras: TypedExtras, listener: &dyn Listener) -> Result<Self> {
        let TypedExtras { added, sandbox, gradebook } = extras;
        let out = self.out.as_deref().map(OutFolder::at);
        let saved = out.as_ref().map(SavedInputs::read).transpose()?.unwrap_or_default();
        self.is_recalled = self.downloads.is_empty();
        if let Some(out) = out.filter(|_| self.is_recalled && saved.downloads.is_empty()) {
            bail!(
                "{} has no {INPUTS} that says what it was graded from; name the submissions once, and it will",
                text::path(&out.path)
            );
        }
        let typed = Vec::from_iter(self.downloads.drain(..).chain(added));
        if self.is_recalled {
            self.recall_settings(&saved, sandbox)?;
        }
        self.take_downloads(typed, &saved)?;
        self.take_limits(&saved);
        self.gradebook = gradebook.complete(&saved, self.is_recalled)?.filter(|_| {
            // The remembered gradebook waits for whole results.
            self.suite.case_patterns.is_empty() || !self.is_recalled
        });
        if self.adjust.is_none() {
            self.adjust =
                saved.adjust.as_ref().map(|path| saved.existing_path(path)).transpose()?;
        }
        if self.is_recalled {
            listener.notify(Event::Note(&format!("grading as remembered: {}", self.as_typed())));
        }
        Ok(self)
    }

    fn recall_settings(
        &mut self,
        saved: &SavedInputs,
        sandbox: Option<SandboxChoice>,
    ) -> Result<()> {
        let existing =
            |path: &Option<String>| path.as_ref().map(|path| saved.existing_path(path)).transpose();
        if self.suite.config.is_none() && self.suite.cases.is_none() {
            (self.suite.config, self.suite.cases) =
                (existing(&saved.config)?, existing(&saved.cases)?);
        }
        if self.suite.problems.is_empty() {
            self.suite.problems.clone_from(&saved.problems);
        }
        if self.lms == LmsChoice::Guess {
            self.lms = saved.lms();
        }
        self.suite.sandbox = sandbox.or(saved.sandbox).unwrap_or_default();
        self.checks_suite &= !saved.no_check;
        self.downloads =
            saved.downloads.iter().map(|path| saved.existing_path(path)).collect::<Result<_>>()?;
        Ok(())
    }

    fn take_downloads(&mut self, typed: Vec<SavedPath>, saved: &SavedInputs) -> Result<()> {
        let corrections: Vec<SavedPath> = saved
            .corrections
            .iter()
            .map(|path| saved.existing_path(path))
            .collect::<Result<_>>()?;
        let known = Vec::from_iter(saved.downloads.iter().map(|path| saved.path(path)));
        self.rulings.corrected.clone_from(&saved.corrected);
        for path in typed {
            if is_among(&path, &corrections) {
                // Naming a correction again confirms it for these students' newest work.
                self.rulings.corrected.retain(|id, _| !self.students.contains(id));
                continue;
            }
            if !self.students.is_empty() && !known.is_empty() && !is_among(&path, &known) {
                self.rulings.new_downloads.push(path.clone());
            }
            if !(self.is_recalled && is_among(&path, &self.downloads)) {
                self.downloads.push(path);
            }
        }
        self.downloads.extend(corrections.iter().cloned());
        self.rulings.corrections = corrections;
        Ok(())
    }

    /// Limits that are typed with `--student` are a ruling for those students.
    fn take_limits(&mut self, saved: &SavedInputs) {
        let general = saved.limits.clone().unwrap_or_default();
        self.rulings.limits.clone_from(&saved.students);
        if self.students.is_empty() || self.out.is_none() {
            if self.is_recalled {
                self.suite.overrides = self.suite.overrides.over(&general);
            }
            return;
        }
        let typed = std::mem::replace(&mut self.suite.overrides, general);
        for id in self.students.iter().filter(|_| !typed.is_unset()) {
            let ruling = typed.over(&self.rulings.limits.remove(id).unwrap_or_default());
            let flags = |limits| as_flags(limits, SandboxChoice::Auto);
            if flags(&ruling.over(&self.suite.overrides)) != flags(&self.suite.overrides) {
                self.rulings.limits.insert(id.clone(), ruling);
            }
        }
    }

    /// The main part of the command that would ask for this.
    fn as_typed(&self) -> String {
        let mut words =
            Vec::from_iter(self.downloads.iter().map(|path| path.as_os_str().to_owned()));
        words.extend(self.suite.problems.iter().flat_map(|id| ["-p".into(), id.into()]));
        words.extend(as_flags(&self.suite.overrides, self.suite.sandbox));
        words.extend((!self.checks_suite).then(|| "--no-check".into()));
        if let Some(GradebookRequest { file, options, .. }) = &self.gradebook {
            words.extend(["--gradebook".into(), file.as_os_str().to_owned()]);
            words.extend(options.overwrite.then(|| "--overwrite".into()));
            words.extend(options.comments.then(|| "--comments".into()));
            words.extend(options.missing.iter().flat_map(|mark| ["--missing".into(), mark.into()]));
        }
        words.extend(
            self.adjust.iter().flat_map(|path| ["--adjust".into(), path.as_os_str().to_owned()]),
        );
        text::command_line(words)
    }
}

pub fn is_among(path: &Path, paths: &[SavedPath]) -> bool {
    paths.iter().any(|other| files::resolve(other) == files::resolve(path))
}
