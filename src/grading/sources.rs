//! The copy of each student's files that `--out` keeps.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config;
use crate::detect::Detector;
use crate::model::{Submission, SubmissionPath};
use crate::store::{Change, OutFolder};

pub struct SourceCopy {
    folder: PathBuf,
    /// Each upload that counts, with the folder that gets its files.
    uploads: Vec<(PathBuf, PathBuf)>,
}

/// Also points each submission's rerun commands at its copy, which outlasts an unpacked archive.
pub fn plan_copies(out: &OutFolder, submissions: &mut [Submission]) -> Vec<SourceCopy> {
    let plan = |submission: &mut Submission| {
        let folder = out.sources_of(&submission.student.id);
        let has_one_upload = submission.paths.iter().all(|place| *place == submission.paths[0]);
        let mut uploads: Vec<(PathBuf, PathBuf)> = Vec::new();
        for place in &mut submission.paths {
            let known = uploads.iter().position(|(upload, _)| *upload == place.path);
            let number = known.unwrap_or(uploads.len()) + 1;
            let numbered = folder.join(format!("upload {number}"));
            let copy = if has_one_upload { folder.clone() } else { numbered };
            if known.is_none() {
                uploads.push((place.path.clone(), copy.clone()));
            }
            *place = SubmissionPath { path: copy, is_permanent: true };
        }
        SourceCopy { folder, uploads }
    };
    submissions.iter_mut().map(plan).collect()
}

impl SourceCopy {
    /// The changes after which the folder holds these uploads and nothing else.
    pub fn changes(&self, detector: &Detector<'_>) -> BTreeMap<PathBuf, Change> {
        let mut changes: BTreeMap<PathBuf, Change> = removal_of(&self.folder).collect();
        for (upload, copy) in &self.uploads {
            for (file, inside) in detector.files_of(upload) {
                // A grader started in the copy would obey a student's own config. A file that
                // cannot be read has been reported as the student's `UNCLEAR`.
                if !inside.ends_with(config::FILE_NAME) && File::open(&file).is_ok() {
                    changes.insert(copy.join(inside), Change::CopyOf(file));
                }
            }
        }
        changes
    }
}

/// The changes that remove a file, or all the files in a folder.
pub fn removal_of(path: &Path) -> impl Iterator<Item = (PathBuf, Change)> + use<> {
    let entries = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.map(|entry| (entry.into_path(), Change::Remove))
}
