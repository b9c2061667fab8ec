//! Reads the downloads into a submission for each student.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::corrections::Corrections;
use super::request::GradeRequest;
use crate::detect::{Detector, is_problem_file, problem_named_by};
use crate::intake::{Downloads, FileClassifier, Intake};
use crate::model::{Submission, Upload};
use crate::suite::Problem;
use crate::util::files;
use crate::workspace::{TempFolder, infos};

pub struct Class {
    /// In the natural order of their ids.
    pub submissions: Vec<Submission>,
    pub notes: Vec<String>,
    pub corrections: Corrections,
    /// Those whose latest files are no correction and come from no LMS, while earlier ones do.
    pub with_an_older_time: Vec<String>,
    /// Holds the unpacked archives, if there were any.
    _unpacked: Option<TempFolder>,
}

impl Class {
    pub fn read(
        request: &GradeRequest,
        detector: &Detector<'_>,
        problems: &[Problem],
    ) -> Result<Self> {
        let mut unpacked: Option<TempFolder> = None;
        let mut temporary_folder = || match &unpacked {
            Some(folder) => Ok(folder.path.clone()),
            None => Ok(unpacked.insert(TempFolder::new()?).path.clone()),
        };
        let paths: Vec<PathBuf> = request.downloads.iter().map(|path| path.to_path_buf()).collect();
        let Downloads { mut uploads, mut notes } =
            Intake::new(detector, request.lms, &mut temporary_folder).read(&paths)?;
        let mut corrections = Corrections::find(request, &mut uploads, detector);
        notes.append(&mut corrections.notes);
        let is_added = |own: &&Vec<Upload>| {
            let last = &own[own.len() - 1].student;
            last.lms.is_none()
                && own.iter().any(|it| it.student.lms.is_some())
                && !corrections.rulings.contains_key(&last.id)
        };
        let with_an_older_time =
            uploads.iter().filter(is_added).map(|own| own[0].student.id.clone()).collect();
        let problems = infos(problems);
        let submissions = uploads.iter().map(|own| detector.merge_uploads(own, &problems));
        Ok(Self {
            submissions: submissions.collect(),
            notes,
            corrections,
            with_an_older_time,
            _unpacked: unpacked,
        })
    }
}

impl FileClassifier for Detector<'_> {
    fn is_problem_file(&self, name: &str) -> bool {
        is_problem_file(name.as_ref(), self.problems)
    }

    fn mentions_a_problem(&self, name: &str) -> bool {
        problem_named_by(name.as_ref(), self.problems).is_some()
    }

    fn may_be_code(&self, name: &str) -> bool {
        let extension = files::extension(name.as_ref());
        extension.is_empty()
            || files::archive_stem(name).is_some()
            || self.languages.iter().any(|language| language.uses(&extension))
    }

    fn is_program(&self, path: &Path) -> bool {
        self.program(path).is_ok()
    }

    fn is_suite_path(&self, path: &Path) -> bool {
        self.belongs_to_the_suite(path)
    }
}
