//! Reads a class from folders and archives, as people and learning management systems lay them out.

mod archive;
mod assignment;
mod download;
mod gradescope;
mod lms;
mod owners;
#[cfg(test)]
mod tests;
mod unpack;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

pub use self::assignment::Assignment;
use crate::model::Upload;
use crate::util::text;

pub struct Intake<'a> {
    assignment: &'a dyn Assignment,
    /// Gives the same folder each time, to unpack into. It is not called if nothing needs that.
    temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    unpacked: usize,
    /// What earlier downloads have shown: their students, and Blackboard's prefixes.
    ids: BTreeSet<String>,
    assignments: BTreeSet<String>,
    notes: Vec<String>,
}

pub struct Downloads {
    /// Each student's uploads, oldest first, in the natural order of the students' ids.
    pub uploads: Vec<Vec<Upload>>,
    pub notes: Vec<String>,
}

impl<'a> Intake<'a> {
    pub fn new(
        assignment: &'a dyn Assignment,
        temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    ) -> Self {
        Self {
            assignment,
            temporary_folder,
            unpacked: 0,
            ids: BTreeSet::new(),
            assignments: BTreeSet::new(),
            notes: Vec::new(),
        }
    }

    pub fn read(mut self, downloads: &[PathBuf]) -> Result<Downloads> {
        let mut by_student: BTreeMap<String, Vec<Upload>> = BTreeMap::new();
        for download in downloads {
            for upload in self
                .open(download)
                .with_context(|| format!("cannot read the class in {}", text::path(download)))?
            {
                let earlier = by_student.entry(upload.student.id.clone()).or_default();
                let is_another_system = |other: &Upload| {
                    other
                        .student
                        .lms
                        .zip(upload.student.lms)
                        .is_some_and(|(one, other)| one != other)
                };
                ensure!(
                    !earlier.iter().any(is_another_system),
                    "the id {} comes from two different systems, in which it may be two people; grade their downloads apart",
                    text::visible(&upload.student.id)
                );
                self.ids.insert(upload.student.id.clone());
                earlier.push(upload);
            }
        }
        let mut uploads: Vec<Vec<Upload>> = by_student.into_values().collect();
        uploads.sort_by(|a, b| alphanumeric_sort::compare_str(&a[0].student.id, &b[0].student.id));
        Ok(Downloads { uploads, notes: self.notes })
    }
}
