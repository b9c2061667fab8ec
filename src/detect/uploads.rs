//! Picks each problem's program from all that one student uploaded.

use std::path::Path;
use std::sync::Arc;

use super::choose::{Choice, Detector};
use crate::model::{Entry, Place, Program, Student, Submission, Upload};
use crate::suite::ProblemInfo;
use crate::util::text;

impl Detector<'_> {
    /// `uploads` are one student's, oldest first.
    pub fn merge_uploads(&self, uploads: &[Upload], selected: &[Arc<ProblemInfo>]) -> Submission {
        let choose = |upload: &Upload| match &upload.fault {
            Some(fault) => Choice::unclear(fault, selected),
            None => self.submission(&upload.path, selected),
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
