//! Reads a class from folders and archives, as people and learning management systems lay them out.

mod archive;
mod download;
mod gradescope;
mod lms;
mod roll;
#[cfg(test)]
mod tests;
mod unpack;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

pub use self::archive::archive_stem;
use super::choose::Choice;
use super::{Chooser, Entry, Place, Program, Student, Submission};
use crate::suite::ProblemInfo;
use crate::text;

/// What one student handed in at one time.
struct Upload {
    student: Student,
    /// The download that it came from, for messages.
    origin: String,
    path: PathBuf,
    /// Whether `path` is the user's own, and so outlasts this run.
    is_in_place: bool,
    fault: Option<String>,
    notes: Vec<String>,
}

pub struct Intake<'a> {
    chooser: &'a Chooser<'a>,
    /// Gives the same folder each time, to unpack into. It is not called if nothing needs that.
    temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    unpacked: usize,
    /// What earlier downloads have shown: their students, and Blackboard's prefixes.
    ids: BTreeSet<String>,
    assignments: BTreeSet<String>,
    notes: Vec<String>,
}

pub struct Class {
    /// In the natural order of their ids.
    pub submissions: Vec<Submission>,
    pub notes: Vec<String>,
}

impl<'a> Intake<'a> {
    pub fn new(
        chooser: &'a Chooser<'a>,
        temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    ) -> Self {
        Self {
            chooser,
            temporary_folder,
            unpacked: 0,
            ids: BTreeSet::new(),
            assignments: BTreeSet::new(),
            notes: Vec::new(),
        }
    }

    /// For each student and problem, the last download that holds the problem counts.
    pub fn read(mut self, downloads: &[PathBuf], selected: &[Arc<ProblemInfo>]) -> Result<Class> {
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
        let mut submissions: Vec<Submission> =
            by_student.values().map(|uploads| self.merge(uploads, selected)).collect();
        submissions.sort_by(|a, b| alphanumeric_sort::compare_str(&a.student.id, &b.student.id));
        Ok(Class { submissions, notes: self.notes })
    }

    /// `uploads` are one student's, oldest first.
    fn merge(&self, uploads: &[Upload], selected: &[Arc<ProblemInfo>]) -> Submission {
        let choose = |upload: &Upload| match &upload.fault {
            Some(fault) => Choice::unclear(fault, selected),
            None => self.chooser.submission(&upload.path, selected),
        };
        let mut choices: Vec<Choice> = uploads.iter().map(choose).collect();
        let latest = uploads.len() - 1;
        let (mut entries, mut counted, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, problem) in selected.iter().enumerate() {
            let holders: Vec<usize> = (0..=latest)
                .filter(|&at| !matches!(choices[at].entries[index], Entry::Missing))
                .collect();
            let (&last, older) = holders.split_last().unwrap_or((&latest, &[]));
            let mut entry = std::mem::replace(&mut choices[last].entries[index], Entry::Missing);
            if let Entry::Program(Program::Source(source)) = &mut entry {
                source.shown = within(&source.shown, &uploads[last].path);
            }
            if !older.is_empty() {
                let older = text::list(older.iter().map(|&at| &uploads[at].origin), 4);
                let taken = if let Entry::Program(program) = &entry {
                    program.to_string()
                } else {
                    "the attempt".to_owned()
                };
                notes.push(format!(
                    "{}: took {taken} in {}, not the older one in {older}",
                    text::visible(&problem.id),
                    uploads[last].origin
                ));
            }
            entries.push(entry);
            counted.push((last, !holders.is_empty()));
        }

        let is_counted = |at: usize| counted.contains(&(at, true));
        for at in (0..=latest).filter(|&at| is_counted(at) || at == latest) {
            notes.extend(uploads[at].notes.iter().chain(&choices[at].notes).cloned());
        }
        let students = || uploads.iter().map(|upload| &upload.student);
        let student = Student {
            id: uploads[latest].student.id.clone(),
            name: students().rev().find_map(|student| student.name.clone()),
            late: students().enumerate().any(|(at, student)| student.late && is_counted(at)),
            lms: students().find_map(|student| student.lms),
        };
        // A problem that is missing everywhere adds no upload of its own to the sources.
        let fallback = counted.iter().find(|(_, is_held)| *is_held).map_or(latest, |&(at, _)| at);
        let place = |&(at, is_held): &(usize, bool)| {
            let upload = &uploads[if is_held { at } else { fallback }];
            Place { path: upload.path.clone(), is_lasting: upload.is_in_place }
        };
        Submission { student, places: counted.iter().map(place).collect(), entries, notes }
    }
}

/// A shown path, without the folder of the upload that it is in.
fn within(shown: &str, upload: &Path) -> String {
    let folder = if upload.is_dir() { upload } else { upload.parent().unwrap_or(upload) };
    let folder = text::path(folder.strip_prefix(".").unwrap_or(folder));
    shown.strip_prefix(&format!("{}/", folder.trim_end_matches('/'))).unwrap_or(shown).to_owned()
}
