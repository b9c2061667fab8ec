//! One change to what a suite expects, and how it is made.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tempfile::{NamedTempFile, TempPath};

use crate::authoring::parallel::JobResult;
use crate::authoring::record::CaseWriter;
use crate::compare::ComparedOutput;
use crate::config::EditedToml;
use crate::judge::{BuiltPrograms, NotBuilt};
use crate::model::{Failure, LineRegex, Mismatch};
use crate::suite::{Catalog, with_inline_output};
use crate::util::files;

/// For each case of one problem, a change for each thing that it expects.
pub type BlessJob = JobResult<BuiltPrograms, Vec<SuiteChange>, NotBuilt>;

#[derive(Clone, Copy, PartialEq)]
pub enum ChangeKind {
    UpToDate,
    /// The case is skipped or known to fail.
    Excused,
    Create,
    Replace,
    Remove,
    /// It differs, but only a person can say what it should be now.
    ByHand,
    /// The run failed, or the file could not be written. Nothing was changed.
    Failed,
}

pub struct SuiteChange {
    /// How messages name it: mostly a file's path.
    pub subject: String,
    pub kind: ChangeKind,
    /// The difference from what was expected, or what went wrong.
    pub explanation: Option<Box<(Option<Mismatch>, Failure)>>,
    /// Said even with `--quiet`, if the change is made.
    pub warning: Option<String>,
    pub edit: Option<Box<SuiteEdit>>,
    pub is_made: bool,
}

pub enum SuiteEdit {
    /// There are two `paths` if the case has both a `.out` and an `.ans`. With `input`, the file
    /// counts as generated if that does.
    Write {
        paths: Vec<PathBuf>,
        content: NewContent,
        input: Option<PathBuf>,
    },
    /// Folders that this leaves empty go too, up to `below`.
    Remove {
        path: PathBuf,
        below: PathBuf,
    },
    SetKey {
        file: PathBuf,
        table: Vec<String>,
        key: &'static str,
        value: toml_edit::Value,
    },
    /// Puts new lines in the places of an input where the pattern finds the old ones.
    RewriteInline {
        path: PathBuf,
        pattern: LineRegex,
        lines: Vec<u8>,
    },
}

pub enum NewContent {
    Output(ComparedOutput),
    Bytes(Vec<u8>),
    Saved(TempPath),
}

impl NewContent {
    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.read_to_end(&mut bytes).map(|_| bytes)
    }

    fn reader(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Output(output) => Box::new(output.actual()),
            Self::Bytes(bytes) => Box::new(bytes.as_slice()),
            Self::Saved(path) => Box::new(File::open(path)?),
        })
    }
}

impl SuiteChange {
    pub fn new(subject: String, kind: ChangeKind) -> Self {
        Self { subject, kind, explanation: None, warning: None, edit: None, is_made: false }
    }

    pub fn with_edit(self, edit: SuiteEdit) -> Self {
        Self { edit: Some(Box::new(edit)), ..self }
    }

    /// Keeps any advice that it has already.
    pub fn explained(mut self, mismatch: Option<Mismatch>, mut failure: Failure) -> Self {
        failure.hints.extend(self.explanation.take().into_iter().flat_map(|old| old.1.hints));
        Self { explanation: Some(Box::new((mismatch, failure))), ..self }
    }

    /// Turns it into one that is not made, with advice on what to do.
    pub fn refused(mut self, kind: ChangeKind, advice: impl Into<String>) -> Self {
        self.explanation.get_or_insert_default().1.hints.push(advice.into());
        Self { kind, edit: None, ..self }
    }

    /// Moves the new content to a temporary file, so that any number of changes can wait.
    pub fn put_aside(&mut self) {
        let Some(SuiteEdit::Write { content, .. }) = self.edit.as_deref_mut() else { return };
        let save = || {
            let mut file = NamedTempFile::new()?;
            io::copy(&mut content.reader()?, &mut file)?;
            io::Result::Ok(file.into_temp_path())
        };
        match save() {
            Ok(path) => *content = NewContent::Saved(path),
            Err(error) => self.fail(&error.into()),
        }
    }

    fn fail(&mut self, error: &anyhow::Error) {
        let failure = Failure::because(format!("The file could not be written: {error:#}"));
        *self = Self::new(self.subject.clone(), ChangeKind::Failed).explained(None, failure);
    }
}

pub struct Editor {
    writer: CaseWriter,
    /// The files with unsaved keys. Thousands of cases may share `grader.toml`.
    edited: Mutex<BTreeMap<PathBuf, EditedToml>>,
}

impl Editor {
    pub fn new(catalog: &Catalog) -> Self {
        Self { writer: CaseWriter::new(catalog), edited: Mutex::default() }
    }

    pub fn apply(&self, change: &mut SuiteChange) {
        match change.edit.take().map(|edit| self.make(*edit)) {
            Some(Ok(())) => change.is_made = true,
            Some(Err(error)) => change.fail(&error),
            None => {}
        }
    }

    fn make(&self, edit: SuiteEdit) -> Result<()> {
        match edit {
            SuiteEdit::Write { paths, content, input } => {
                for path in paths {
                    self.writer.write(&path, content.reader()?, input.as_deref())?;
                }
            }
            SuiteEdit::Remove { path, below } => {
                fs::remove_file(&path)?;
                let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != below);
                // This stops at the first folder that holds something else.
                let _ = folders.try_for_each(fs::remove_dir);
            }
            SuiteEdit::SetKey { file, table, key, value } => {
                let mut edited = self.edited.lock();
                let toml = edited.remove(&file).map_or_else(|| EditedToml::open(&file), Ok)?;
                edited.entry(file).or_insert(toml).set(&table, key, value)?;
            }
            SuiteEdit::RewriteInline { path, pattern, lines } => {
                let edited = with_inline_output(&fs::read(&path)?, &pattern, &lines);
                files::write_atomically(&path, &*edited.context("it has changed since the run")?)?;
            }
        }
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        let edited = std::mem::take(&mut *self.edited.lock());
        edited.into_values().try_for_each(EditedToml::save).and(self.writer.save())
    }
}
