//! Files that staff give for single students, which count over all that the students hand in.

use std::collections::BTreeMap;

use super::recall::is_among;
use super::request::GradeRequest;
use super::sources::version_of;
use crate::detect::Detector;
use crate::model::Upload;
use crate::util::{files, text};
use crate::workspace::SavedPath;

#[derive(Default)]
pub struct Corrections {
    pub downloads: Vec<SavedPath>,
    /// The version of each corrected student's own work when the correction was made.
    pub corrected: BTreeMap<String, String>,
    /// For each corrected student, the sentence that the reports show.
    pub rulings: BTreeMap<String, String>,
    /// Tells of those who have handed in new work since.
    pub notes: Vec<String>,
}

impl Corrections {
    /// Also moves each student's corrections behind their other uploads, where they count.
    pub fn find(
        request: &GradeRequest,
        class: &mut [Vec<Upload>],
        detector: &Detector<'_>,
    ) -> Self {
        let holds_only_the_named = |download: &&SavedPath| {
            let mut uploads =
                class.iter().flatten().filter(|upload| upload.download == ***download);
            uploads.all(|upload| {
                request.students.contains(&upload.student.id) && upload.student.lms.is_none()
            })
        };
        let new = Vec::from_iter(
            request.rulings.new_downloads.iter().filter(holds_only_the_named).cloned(),
        );
        let downloads = [request.rulings.corrections.clone(), new.clone()].concat();
        let mut found = Self { downloads, ..Self::default() };
        for uploads in class.iter_mut().filter(|_| !found.downloads.is_empty()) {
            let rank = |upload: &Upload| {
                found
                    .downloads
                    .iter()
                    .position(|path| is_among(&upload.download, std::slice::from_ref(path)))
            };
            uploads.sort_by_cached_key(rank);
            let Some(correction) = uploads.last().filter(|upload| rank(upload).is_some()) else {
                continue;
            };
            let (id, name) =
                (&correction.student.id, files::name(&files::resolve(&correction.download)));
            found
                .rulings
                .insert(id.clone(), format!("Graded with the files that staff gave in {name}."));
            let own = uploads.iter().rfind(|upload| rank(upload).is_none());
            let now = own.map(|upload| version_of(&detector.files_of(&upload.path)));
            let then =
                request.rulings.corrected.get(id).filter(|_| !is_among(&correction.download, &new));
            if then.zip(now.as_ref()).is_some_and(|(then, now)| then != now) {
                found.notes.push(format!(
                    "{} has handed in other work since the correction in {}, which still counts. Remove the correction, or confirm it with --student and --add",
                    correction.student,
                    text::path(&correction.download)
                ));
            }
            found.corrected.insert(id.clone(), then.cloned().or(now).unwrap_or_default());
        }
        found
    }
}
