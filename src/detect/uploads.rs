//! Picks each problem's program from all that one student uploaded.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::choose::DetectedEntries;
use super::detector::Detector;
use crate::model::{Entry, Program, SourceProgram, Student, Submission, SubmissionPath, Upload};
use crate::suite::ProblemInfo;
use crate::util::text;

impl Detector<'_> {
    /// `uploads` are one student's, oldest first. Each problem comes from the latest that has it.
    pub fn merge_uploads(&self, uploads: &[Upload], selected: &[Arc<ProblemInfo>]) -> Submission {
        let choose = |upload: &Upload| match &upload.fault {
            Some(fault) => DetectedEntries::unclear(fault, selected),
            None => self.submission(&upload.path, selected),
        };
        let mut choices: Vec<DetectedEntries> = uploads.iter().map(choose).collect();
        let latest = uploads.len() - 1;
        // For each problem, `sources` has the index of the upload that it is taken from.
        let (mut entries, mut sources, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, problem) in selected.iter().enumerate() {
            let has_problem = |&at: &usize| !matches!(choices[at].entries[index], Entry::Missing);
            let mut older: Vec<usize> = (0..=latest).filter(has_problem).collect();
            sources.push(older.pop());
            let last = sources[index].unwrap_or(latest);
            let mut entry = std::mem::replace(&mut choices[last].entries[index], Entry::Missing);
            let mut taken = "the attempt";
            if let Entry::Program(Program::Source(source)) = &mut entry {
                source.shown = text::path(main_file_within(source, &uploads[last].path));
                taken = &source.shown;
            }
            if !older.is_empty() {
                let (id, origin) = (text::visible(&problem.id), &uploads[last].origin);
                let older = text::list(older.iter().map(|&at| &uploads[at].origin), 4);
                notes.push(format!("{id}: took {taken} in {origin}, not the older one in {older}"));
            }
            entries.push(entry);
        }

        let is_used = |at: usize| sources.contains(&Some(at));
        for at in (0..=latest).filter(|&at| is_used(at) || at == latest) {
            notes.extend(uploads[at].notes.iter().chain(&choices[at].notes).cloned());
        }
        let students = || uploads.iter().map(|upload| &upload.student);
        let student = Student {
            id: uploads[latest].student.id.clone(),
            name: students().rev().find_map(|student| student.name.clone()),
            late: students().enumerate().any(|(at, student)| student.late && is_used(at)),
            lms: students().find_map(|student| student.lms),
        };
        // A missing problem points at an upload that is used anyway, so that no other is saved.
        let fallback = sources.iter().find_map(|&at| at).unwrap_or(latest);
        let place = |at: &Option<usize>| {
            let upload = &uploads[at.unwrap_or(fallback)];
            SubmissionPath { path: upload.path.clone(), is_permanent: upload.is_in_place }
        };
        Submission { student, paths: sources.iter().map(place).collect(), entries, notes }
    }
}

/// The path of the program's main file inside its upload.
fn main_file_within(source: &SourceProgram, upload: &Path) -> PathBuf {
    let folder = if upload.is_dir() { upload } else { upload.parent().unwrap_or(upload) };
    // The first recipe may be a Makefile that several problems share.
    let recipe = &source.recipes[source.recipes.len() - 1];
    recipe.folder.strip_prefix(folder).unwrap_or(&recipe.folder).join(&recipe.main)
}
