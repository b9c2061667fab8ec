//! All that `grader grade` is asked to do. A Slurm shard starts from a saved copy of it.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::gradebook::ColumnChoice;
use crate::model::{LmsChoice, ShardIndex};
use crate::util::{files, text};
use crate::workspace::{SavedPath, SuiteRequest};

#[derive(Clone, Serialize, Deserialize)]
pub struct GradeRequest {
    pub suite: SuiteRequest,
    /// Folders and archives. For each student and problem, the last that holds it counts.
    pub downloads: Vec<SavedPath>,
    pub lms: LmsChoice,
    /// The students to grade again. Empty for everybody.
    pub students: Vec<String>,
    pub reuses_outcomes: bool,
    /// Whether a failing reference or a badly saved case file stops the grading.
    pub checks_suite: bool,
    /// Whether students may read the messages, which then show no hidden case.
    pub is_for_students: bool,
    /// A shard does not write this or the gradebook, but hides them from programs.
    pub out: Option<SavedPath>,
    pub gradebook: Option<GradebookRequest>,
    pub distribution: Distribution,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GradebookRequest {
    pub file: SavedPath,
    pub columns: ColumnChoice,
    pub overwrite: bool,
}

/// Where the programs run.
#[derive(Clone, Serialize, Deserialize)]
pub enum Distribution {
    /// This machine does the whole class.
    Local,
    /// This machine does only a part of the class.
    Shard(ShardIndex),
    /// A Slurm job array, with a task for each shard.
    Slurm { shards: u32, sbatch_args: Vec<OsString> },
}

impl GradeRequest {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || anyhow::Ok(serde_json::from_slice(&files::read_within(path, 64 << 20)?)?);
        read().with_context(|| format!("cannot read the request {}", text::path(path)))
    }

    /// The files and folders that the grading reads, besides the suite.
    pub fn inputs(&self) -> Vec<&Path> {
        let gradebook = self.gradebook.iter().map(|book| &book.file);
        self.downloads.iter().chain(gradebook).map(|path| &**path).collect()
    }
}
