//! Reads the downloads into a submission for each student.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::detect::{Detector, is_problem_file, problem_named_by};
use crate::intake::{Assignment, Downloads, Intake};
use crate::model::Submission;
use crate::suite::ProblemInfo;
use crate::util::files;

pub struct Class {
    /// In the natural order of their ids.
    pub submissions: Vec<Submission>,
    pub notes: Vec<String>,
}

impl Class {
    pub fn read(
        downloads: &[PathBuf],
        detector: &Detector<'_>,
        problems: &[Arc<ProblemInfo>],
        temporary_folder: &mut dyn FnMut() -> Result<PathBuf>,
    ) -> Result<Self> {
        let Downloads { uploads, notes } =
            Intake::new(detector, temporary_folder).read(downloads)?;
        let submissions = uploads.iter().map(|own| detector.merge_uploads(own, problems)).collect();
        Ok(Self { submissions, notes })
    }
}

impl Assignment for Detector<'_> {
    fn is_problem_file(&self, name: &str) -> bool {
        is_problem_file(name.as_ref(), self.known)
    }

    fn mentions_a_problem(&self, name: &str) -> bool {
        problem_named_by(name.as_ref(), self.known).is_some()
    }

    fn is_program(&self, path: &Path) -> bool {
        self.program(path).is_ok()
    }

    fn is_suite_path(&self, path: &Path) -> bool {
        self.foreign.contains(&files::resolve(path))
    }
}
