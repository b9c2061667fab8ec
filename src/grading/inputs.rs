//! `inputs.toml`, in which an `--out` folder remembers what it was graded from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::request::{GradeRequest, GradebookRequest};
use crate::config::{SandboxChoice, Settings, TomlFile};
use crate::gradebook::{ColumnChoice, FillOptions};
use crate::model::{Lms, LmsChoice};
use crate::store::{Change, INPUTS, OutFolder};
use crate::util::{files, text};
use crate::workspace::{SavedPath, Workspace};

/// Raised only when an older grader would misread the file.
const FORMAT: u32 = 1;
const HEADER: &str = "\
# What this folder was graded from. `grader grade --out` reads it, and you may edit it.
# Paths are relative to this file.
";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SavedInputs {
    format: u32,
    pub downloads: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<String>,
    pub config: Option<String>,
    pub cases: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
    pub lms: Option<SavedLms>,
    pub sandbox: Option<SandboxChoice>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_check: bool,
    pub adjust: Option<String>,
    pub limits: Option<Settings>,
    pub gradebook: Option<SavedGradebook>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub students: BTreeMap<String, Settings>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub corrected: BTreeMap<String, String>,
    /// The `--out` folder.
    #[serde(skip)]
    folder: PathBuf,
}

/// As `--lms` spells it.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SavedLms {
    None,
    #[serde(untagged)]
    Declared(Lms),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SavedGradebook {
    pub file: String,
    column: Option<String>,
    id_column: Option<String>,
    out_of: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    overwrite: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    comments: bool,
    missing: Option<String>,
}

impl SavedInputs {
    /// Empty if the folder remembers nothing.
    pub fn read(out: &OutFolder) -> Result<Self> {
        let (path, folder) = (out.path.join(INPUTS), out.path.clone());
        if !out.contents().contains(&path) {
            return Ok(Self { format: FORMAT, folder, ..Self::default() });
        }
        let file = TomlFile::read(&path)?;
        files::ensure_known_format(&path, file.format()?, FORMAT)?;
        Ok(Self { format: FORMAT, folder, ..file.parse()? })
    }

    /// The change that saves these inputs, unless the file says the same already.
    pub fn change(&self, out: &OutFolder) -> Result<Option<(PathBuf, Change)>> {
        let text = toml::to_string(self)?;
        let is_saved = toml::to_string(&Self::read(out)?)? == text;
        let bytes = [HEADER, &text].concat().into_bytes();
        Ok((!is_saved).then(|| (out.path.join(INPUTS), Change::Write(bytes))))
    }

    pub fn path(&self, saved: &str) -> SavedPath {
        text::relative(&with_real_folder(&self.folder.join(saved))).to_owned().into()
    }

    pub fn existing_path(&self, saved: &str) -> Result<SavedPath> {
        let path = self.path(saved);
        ensure!(
            path.exists(),
            "{} names {}, which is gone; put it back, or edit that line",
            text::path(self.folder.join(INPUTS)),
            text::path(&*path)
        );
        Ok(path)
    }

    fn relative(&self, path: &Path) -> String {
        let path = with_real_folder(path);
        let relative = pathdiff::diff_paths(&path, &self.folder).unwrap_or(path);
        if relative.as_os_str().is_empty() {
            ".".to_owned()
        } else {
            relative.to_string_lossy().into_owned()
        }
    }

    pub fn lms(&self) -> LmsChoice {
        match self.lms {
            None => LmsChoice::Guess,
            Some(SavedLms::None) => LmsChoice::Plain,
            Some(SavedLms::Declared(lms)) => LmsChoice::Declared(lms),
        }
    }

    pub fn gradebook(&self) -> Option<GradebookRequest> {
        let SavedGradebook { file, column, id_column, out_of, overwrite, comments, missing } =
            self.gradebook.clone()?;
        Some(GradebookRequest {
            file: self.path(&file),
            columns: ColumnChoice { marks: column, ids: id_column, out_of },
            options: FillOptions { overwrite, comments, missing },
        })
    }

    /// Keeps those that are remembered, if none is given.
    pub fn remember_tables(&mut self, gradebook: Option<&GradebookRequest>, adjust: Option<&Path>) {
        if let Some(GradebookRequest { file, columns, options }) = gradebook.cloned() {
            let ColumnChoice { marks: column, ids: id_column, out_of } = columns;
            let (file, FillOptions { overwrite, comments, missing }) =
                (self.relative(&file), options);
            self.gradebook = Some(SavedGradebook {
                file,
                column,
                id_column,
                out_of,
                overwrite,
                comments,
                missing,
            });
        }
        self.adjust = adjust.map(|path| self.relative(path)).or(self.adjust.take());
    }

    /// Takes in a grading, which has these `corrections` in the end.
    pub fn remember(
        &mut self,
        request: &GradeRequest,
        workspace: &Workspace<'_>,
        corrections: &[SavedPath],
    ) {
        let corrections = Vec::from_iter(corrections.iter().map(|path| self.relative(path)));
        let read = request.downloads.iter().map(|path| self.relative(path));
        let mut downloads = Vec::new();
        let earlier = self.downloads.iter().filter(|_| !request.students.is_empty()).cloned();
        for path in earlier.chain(read).filter(|path| !corrections.contains(path)) {
            downloads.extend((!downloads.contains(&path)).then_some(path));
        }
        let (config, suite) = (workspace.config.path(), &request.suite);
        let names_cases = config.is_none() || suite.cases.is_some();
        self.config = config.map(|path| self.relative(path));
        self.cases = names_cases.then(|| self.relative(&workspace.catalog.folder));
        (self.downloads, self.corrections) = (downloads, corrections);
        self.problems.clone_from(&suite.problems);
        self.limits = Some(suite.overrides.clone()).filter(|limits| !limits.is_unset());
        self.students.clone_from(&request.rulings.limits);
        self.remember_tables(request.gradebook.as_ref(), request.adjust.as_deref());
        // What one student needed says nothing about the others.
        if request.students.is_empty() {
            self.lms = match request.lms {
                LmsChoice::Guess => None,
                LmsChoice::Plain => Some(SavedLms::None),
                LmsChoice::Declared(lms) => Some(SavedLms::Declared(lms)),
            };
            self.sandbox = Some(suite.sandbox).filter(|sandbox| *sandbox != SandboxChoice::Auto);
            self.no_check = !request.checks_suite;
        }
    }
}

/// A link keeps its own name, so that it may be pointed at a newer download.
fn with_real_folder(path: &Path) -> PathBuf {
    match std::path::absolute(path)
        .ok()
        .as_deref()
        .and_then(|path| path.parent().zip(path.file_name()))
    {
        Some((folder, name)) => files::resolve(folder).join(name),
        None => files::resolve(path),
    }
}
