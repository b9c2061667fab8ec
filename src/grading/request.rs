//! All that `grader grade` is asked to do. A Slurm shard starts from a saved copy of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::gradebook::{ColumnChoice, FillOptions};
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
    #[serde(default)]
    pub wants_only_marks: bool,
    /// Whether a failing reference or a badly saved case file stops the grading.
    pub checks_suite: bool,
    /// Whether students may read the messages, which then show no hidden case.
    pub is_for_students: bool,
    /// A shard does not write this or the gradebook, but hides them from programs.
    pub out: Option<SavedPath>,
    pub gradebook: Option<GradebookRequest>,
    /// The file of adjustments, in place of the one in `out`.
    pub adjust: Option<SavedPath>,
    pub rulings: Rulings,
    /// Whether the downloads are those that `out` remembers.
    pub is_recalled: bool,
    pub distribution: Distribution,
}

/// What staff have decided about how single students are graded.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rulings {
    /// The settings that replace the class's, by student.
    pub limits: BTreeMap<String, Settings>,
    /// The downloads that count over all the others.
    pub corrections: Vec<SavedPath>,
    /// The downloads that become corrections if they hold only the students that are named.
    pub new_downloads: Vec<SavedPath>,
    /// The version of each corrected student's own work when the correction was made.
    pub corrected: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GradebookRequest {
    pub file: SavedPath,
    pub columns: ColumnChoice,
    pub options: FillOptions,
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
    /// Grades everybody on this machine, and saves nothing.
    pub fn plain(suite: SuiteRequest, downloads: Vec<SavedPath>) -> Self {
        Self {
            suite,
            downloads,
            lms: LmsChoice::default(),
            students: Vec::new(),
            reuses_outcomes: true,
            wants_only_marks: false,
            checks_suite: true,
            is_for_students: false,
            out: None,
            gradebook: None,
            adjust: None,
            rulings: Rulings::default(),
            is_recalled: false,
            distribution: Distribution::Local,
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || anyhow::Ok(serde_json::from_slice(&files::read_within(path, 64 << 20)?)?);
        read().with_context(|| format!("cannot read the request {}", text::path(path)))
    }

    /// The files and folders that the grading reads, besides the suite.
    pub fn inputs(&self) -> Vec<&Path> {
        let gradebook = self.gradebook.iter().map(|book| &book.file);
        self.downloads.iter().chain(gradebook).chain(&self.adjust).map(|path| &**path).collect()
    }
}
