//! Picks each problem's program from all that one student uploaded.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::choose::DetectedEntries;
use super::detector::Detector;
use crate::model::{
    Doubt, Entry, Program, SourceProgram, Student, Submission, SubmissionPath, Symptom, Upload,
};
use crate::suite::ProblemInfo;
use crate::util::{files, text};

impl Detector<'_> {
    /// `uploads` are one student's, oldest first. Each problem comes from the latest that has it.
    pub fn merge_uploads(&self, uploads: &[Upload], selected: &[Arc<ProblemInfo>]) -> Submission {
        let choose = |upload| self.choose_in_upload(upload, selected);
        let mut choices: Vec<DetectedEntries> = uploads.iter().map(choose).collect();
        let latest = uploads.len() - 1;
        // For each problem, `sources` has the index of the upload that it is taken from.
        let (mut entries, mut sources, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, problem) in selected.iter().enumerate() {
            let has_problem = |&at: &usize| !choices[at].entries[index].is_missing();
            let mut older: Vec<usize> = (0..=latest).filter(has_problem).collect();
            sources.push(older.pop());
            let last = sources[index].unwrap_or(latest);
            let mut entry = std::mem::replace(&mut choices[last].entries[index], Entry::MISSING);
            let mut taken = "the attempt";
            if let Entry::Program(Program::Source(source)) = &mut entry {
                source.shown = text::path(main_file_within(source, &uploads[last].path));
                let attempts = older
                    .iter()
                    .rev()
                    .filter(|&&at| [at, last].iter().all(|&at| uploads[at].student.lms.is_some()));
                let mut doubts = attempts.filter_map(|&at| {
                    doubt_if_incomplete(&uploads[last], &choices[at].entries[index], &uploads[at])
                });
                source.doubts.extend(doubts.next());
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
        let student = merged_student(uploads, is_used);
        // A missing problem points at an upload that is used anyway, so that no other is saved.
        let fallback = sources.iter().find_map(|&at| at).unwrap_or(latest);
        let place = |at: &Option<usize>| {
            let upload = &uploads[at.unwrap_or(fallback)];
            SubmissionPath { path: upload.path.clone(), is_permanent: upload.is_in_place }
        };
        Submission { student, paths: sources.iter().map(place).collect(), entries, notes }
    }

    fn choose_in_upload(&self, upload: &Upload, selected: &[Arc<ProblemInfo>]) -> DetectedEntries {
        if let Some(fault) = &upload.fault {
            return DetectedEntries::unclear(fault, selected);
        }
        let mut detected = self.submission(&upload.path, selected);
        if let Some(cause) = &upload.unread {
            let without_program =
                detected.entries.iter_mut().filter(|entry| !matches!(entry, Entry::Program(_)));
            without_program.for_each(|entry| *entry = Entry::Unclear(cause.clone()));
        }
        detected
    }
}

/// The student, with the time and lateness of the uploads that count. A correction by hand has
/// neither, so it takes those of the LMS's upload before it.
fn merged_student(uploads: &[Upload], is_used: impl Fn(usize) -> bool) -> Student {
    let students = Vec::from_iter(uploads.iter().map(|upload| &upload.student));
    let from_lms = |at: usize| students[..=at].iter().rev().find(|student| student.lms.is_some());
    let latest = students.len() - 1;
    let mut counting = Vec::from_iter((0..=latest).filter(|&at| is_used(at)).filter_map(from_lms));
    if counting.is_empty() {
        counting.extend(from_lms(latest));
    }
    let late = counting.iter().any(|student| student.late);
    Student {
        id: students[latest].id.clone(),
        name: students.iter().rev().find_map(|student| student.name.clone()),
        late,
        late_unknown: !late
            && (counting.is_empty() || counting.iter().any(|student| student.late_unknown)),
        submitted_at: counting.last().and_then(|student| student.submitted_at.clone()),
        lms: students.iter().find_map(|student| student.lms),
        upload: students.iter().rev().find_map(|student| student.upload.clone()),
    }
}

/// A doubt about `later`, if it lacks a file of the earlier program. The student may have handed in
/// only the file that they changed.
fn doubt_if_incomplete(later: &Upload, earlier_entry: &Entry, earlier: &Upload) -> Option<Doubt> {
    let Entry::Program(Program::Source(source)) = earlier_entry else { return None };
    let present = WalkDir::new(&later.path).into_iter().flatten();
    let present = HashSet::<_>::from_iter(present.map(|entry| files::name(entry.path())));
    let needed = BTreeSet::from_iter(source.recipes[0].files().map(|file| files::name(file)));
    let absent = Vec::from_iter(needed.iter().filter(|name| !present.contains(*name)));
    (!absent.is_empty()).then(|| Doubt {
        cause: format!(
            "It may need {} from the attempt in {}",
            text::list(absent.iter().map(text::visible), 4),
            earlier.origin
        ),
        symptom: Symptom::NoPoints,
    })
}

/// The path of the program's main file inside its upload.
fn main_file_within(source: &SourceProgram, upload: &Path) -> PathBuf {
    let folder = if upload.is_dir() { upload } else { upload.parent().unwrap_or(upload) };
    // The first recipe may be a Makefile that several problems share.
    let recipe = &source.recipes[source.recipes.len() - 1];
    let main = recipe.path_of(&recipe.main);
    main.strip_prefix(folder).unwrap_or(&main).to_owned()
}
