//! Each student's files: the copy that `--out` keeps, and the text that the results hold.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config;
use crate::detect::Detector;
use crate::model::{SourceFile, Submission, SubmissionPath};
use crate::store::{Change, OutFolder};
use crate::util::{digest, files, text};

/// The most text, and the most files, that the results hold of one student.
const MAX_TEXT: usize = 128 << 10;
const MAX_LISTED: usize = 100;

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

/// Changes with the files' contents, but not with their names. The `v` keeps a spreadsheet from
/// taking it for a number.
pub fn version_of(files: &[(PathBuf, PathBuf)]) -> String {
    let mut digests = Vec::from_iter(files.iter().map(|(file, _)| digest::of_file(file).ok()));
    digests.sort();
    format!("v{}", &digest::of(&digests)[..10])
}

/// A submission's files for the web page, code first, and their version.
pub fn read_sources(submission: &Submission, detector: &Detector<'_>) -> (Vec<SourceFile>, String) {
    let mut uploads: Vec<&Path> = Vec::new();
    for place in &submission.paths {
        uploads.extend((!uploads.contains(&&*place.path)).then_some(&*place.path));
    }
    let in_upload = |(upload, number): (&&Path, usize)| {
        let folder = PathBuf::from(if uploads.len() > 1 {
            format!("upload {number}")
        } else {
            String::new()
        });
        detector.files_of(upload).into_iter().map(move |(file, inside)| (file, folder.join(inside)))
    };
    let mut files = Vec::from_iter(uploads.iter().zip(1..).flat_map(in_upload));
    let version = version_of(&files);
    let language = |file: &Path| {
        let (name, extension) = (files::name(file), files::extension(file));
        detector
            .languages
            .by_marker(&name)
            .or(detector.languages.by_extension(&extension))
            .or(detector.languages.iter().find(|it| it.uses(&extension)))
    };
    let built = Vec::from_iter(submission.files());
    files.sort_by_cached_key(|(file, inside)| {
        (!built.contains(file), language(file).is_none(), inside.clone())
    });
    let mut room = MAX_TEXT;
    let read = |(file, inside): &(PathBuf, PathBuf)| {
        let mut bytes = files::head(file, room + 1).unwrap_or_default();
        let is_cut = bytes.len() > room;
        if is_cut {
            bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1).min(room));
        }
        let text = Some(files::decode(&bytes).text.into_owned());
        let text = text.filter(|text| !(text.contains('\0') || is_cut && text.is_empty()));
        room -= if text.is_some() { bytes.len() } else { 0 };
        SourceFile {
            name: text::path(inside),
            language: language(file).map(|it| it.id.clone()),
            text,
            is_cut,
        }
    };
    (files.iter().take(MAX_LISTED).map(read).collect(), version)
}
