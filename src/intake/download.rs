//! Splits each download, a folder or an archive, into its students' uploads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::archive::{self, Visitor};
use super::attempts::carry_over;
use super::file_classifier::FileClassifier;
use super::label::EntryLabel;
use super::owners::{EntryOwners, LmsCandidates};
use super::top_level::TopLevel;
use super::unpack::Unpacker;
use super::wrapper::find_students;
use crate::model::{LmsChoice, Student, Upload};
use crate::util::files::{self, archive_stem};
use crate::util::text;

pub struct Intake<'a> {
    assignment: &'a dyn FileClassifier,
    /// Gives the folder to unpack into, the same each time. Not called if nothing is unpacked.
    temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    candidates: LmsCandidates,
    unpacked_count: usize,
    /// The uploads read so far, by student id.
    uploads: BTreeMap<String, Vec<Upload>>,
    notes: Vec<String>,
}

pub struct Downloads {
    /// Each student's uploads, oldest first, in the natural order of the students' ids.
    pub uploads: Vec<Vec<Upload>>,
    pub notes: Vec<String>,
}

/// One attempt by a student or a team, while it is being unpacked.
struct PendingUpload<'a> {
    /// The labels of its top-level entries. Never empty.
    labels: Vec<&'a EntryLabel>,
    unpacker: Unpacker,
}

/// By [`EntryLabel::upload_key`].
type PendingUploads<'a> = BTreeMap<(String, String), PendingUpload<'a>>;

impl<'a> Intake<'a> {
    pub fn new(
        assignment: &'a dyn FileClassifier,
        choice: LmsChoice,
        temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    ) -> Self {
        let (candidates, uploads, notes) =
            (LmsCandidates::new(choice), BTreeMap::new(), Vec::new());
        Self { assignment, temporary_folder, candidates, unpacked_count: 0, uploads, notes }
    }

    pub fn read(mut self, downloads: &[PathBuf]) -> Result<Downloads> {
        for download in downloads {
            let unreadable = || format!("cannot read the class in {}", text::path(download));
            for mut upload in self.read_download(download).with_context(unreadable)? {
                upload.download.clone_from(download);
                upload.fault = upload.fault.take().or_else(|| self.fault_if_a_whole_class(&upload));
                self.add(upload)?;
            }
        }
        let mut uploads: Vec<Vec<Upload>> = self.uploads.into_values().collect();
        if let LmsChoice::Declared(lms) = self.candidates.choice
            && uploads.iter().flatten().all(|upload| upload.student.lms.is_none())
        {
            let downloads = text::list(downloads.iter().map(text::path), 4);
            bail!(
                "no name in {downloads} is like {lms:?}'s; give its download as it came, or change --lms"
            );
        }
        uploads.sort_by(|a, b| alphanumeric_sort::compare_str(&a[0].student.id, &b[0].student.id));
        Ok(Downloads { uploads, notes: self.notes })
    }

    /// Why an upload cannot be graded, if it is an LMS's whole download that was taken for a student.
    fn fault_if_a_whole_class(&self, upload: &Upload) -> Option<String> {
        if upload.student.lms.is_some() || !upload.path.is_dir() {
            return None;
        }
        let inside =
            find_students(&upload.path, &self.candidates, self.assignment, |_| false).ok()?;
        let lms = self.candidates.lms_of_a_whole_class(&inside)?;
        Some(format!(
            "It holds several students, as a download from {lms:?} does. Give that download itself to `grader grade`"
        ))
    }

    fn add(&mut self, upload: Upload) -> Result<()> {
        let Student { id, lms, .. } = &upload.student;
        let earlier = self.uploads.entry(id.clone()).or_default();
        let earlier_lms = earlier.iter().find_map(|other| other.student.lms);
        ensure!(
            lms.zip(earlier_lms).is_none_or(|(one, other)| one == other),
            "the id {} comes from two different systems, in which it may be two people; grade their downloads apart",
            text::visible(id)
        );
        earlier.push(upload);
        Ok(())
    }

    /// Returns the uploads, each student's oldest first.
    fn read_download(&mut self, download: &Path) -> Result<Vec<Upload>> {
        let is_known = |id: &String| self.uploads.contains_key(id);
        let top_level = find_students(download, &self.candidates, self.assignment, is_known)?;
        let owners = self.candidates.assign(&top_level, self.assignment)?;
        let cause = "it holds no submissions: each student needs a folder or a file in it";
        ensure!(!owners.labels.is_empty(), cause);
        self.note_layout(&top_level, &owners);
        if download.is_dir() && top_level.wrapper == Path::new("") && owners.lms.is_none() {
            self.read_in_place(download, &owners)
        } else {
            self.unpack(&top_level, &owners)
        }
    }

    fn note_layout(&mut self, top_level: &TopLevel<'_>, owners: &EntryOwners) {
        let wrapper = text::path(&top_level.wrapper);
        let unowned = text::list(owners.unowned.iter().map(text::visible), 20);
        let ids = HashSet::<_>::from_iter(owners.labels.values().map(|label| &label.student.id));
        let is_lone = self.uploads.is_empty()
            && self.candidates.choice == LmsChoice::Guess
            && ids.len() == 1
            && owners.labels.len() > 1;
        let notes = [
            (!wrapper.is_empty()).then(|| format!("took the students from the folder {wrapper}")),
            owners.lms.map(|lms| format!("read as a download from {lms:?}")),
            is_lone.then(|| {
                "all its files are one student's; if each is another's, add `--lms none`".to_owned()
            }),
            (!unowned.is_empty()).then(|| format!("no student's, and not graded: {unowned}")),
        ];
        let shown = text::path(top_level.download);
        self.notes.extend(notes.into_iter().flatten().map(|note| format!("{shown}: {note}")));
    }

    fn start_upload<'l>(&mut self, label: &'l EntryLabel) -> Result<PendingUpload<'l>> {
        self.unpacked_count += 1;
        let folder = (self.temporary_folder)()?.join(self.unpacked_count.to_string());
        Ok(PendingUpload { labels: vec![label], unpacker: Unpacker::new(folder)? })
    }

    /// Plain files and folders are graded where they are. Only those with archives need a copy.
    fn read_in_place(&mut self, folder: &Path, owners: &EntryOwners) -> Result<Vec<Upload>> {
        let mut uploads = Vec::new();
        // A name that is not UTF-8 was changed when it became a string.
        let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        let real_paths: HashMap<_, _> = paths.map(|path| (files::name(&path), path)).collect();
        for (name, label) in &owners.labels {
            let path = real_paths.get(name).cloned().unwrap_or_else(|| folder.join(name));
            if holds_an_archive(&path) {
                let mut upload = self.start_upload(label)?;
                let add: &mut Visitor = &mut |name, content| upload.unpacker.add(name, content);
                if path.is_dir() {
                    archive::visit(&path, add)?;
                } else {
                    archive::visit_file(&path, name, add)?;
                }
                uploads.extend(upload.finish(folder)?);
            } else {
                let (student, origin) = (label.student.clone(), text::path(folder));
                uploads.push(Upload {
                    student,
                    origin,
                    path,
                    is_in_place: true,
                    ..Upload::default()
                });
            }
        }
        Ok(uploads)
    }

    /// Copies each file of the download to its upload's folder.
    fn unpack(&mut self, top_level: &TopLevel<'_>, owners: &EntryOwners) -> Result<Vec<Upload>> {
        let mut pending = PendingUploads::new();
        for label in owners.labels.values() {
            match pending.get_mut(&label.upload_key()) {
                Some(upload) => upload.labels.push(label),
                None => drop(pending.insert(label.upload_key(), self.start_upload(label)?)),
            }
        }
        let add: &mut Visitor = &mut |name, content| {
            let Some((entry, inside)) = top_level.split(name) else { return Ok(()) };
            let Some(label) = owners.labels.get(entry).filter(|label| !label.is_left_out) else {
                return Ok(());
            };
            let path = format!("{}/{inside}", label.file);
            let path = if path == "/" { entry } else { path.trim_matches('/') };
            pending
                .get_mut(&label.upload_key())
                .map_or(Ok(()), |own| own.unpacker.add(path, content))
        };
        archive::visit(top_level.download, add).context("cannot unpack it")?;
        if owners.has_partial_attempts {
            let mut latest = HashMap::new();
            for ((_, id), upload) in &mut pending {
                if let Some(earlier) = latest.insert(id, upload.unpacker.folder.clone()) {
                    carry_over(&earlier, &mut upload.unpacker, self.assignment)?;
                }
            }
        }
        if owners.lms.is_some() {
            flag_empty_uploads(&mut pending);
        }
        let uploads = pending.into_values().map(|upload| upload.finish(top_level.download));
        Ok(uploads.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

impl PendingUpload<'_> {
    /// Finishes unpacking, and gives each member of a team an upload of their own.
    fn finish(self, download: &Path) -> Result<Vec<Upload>> {
        let Self { labels, mut unpacker } = self;
        unpacker.finish()?;
        let EntryLabel { student, team, .. } = labels[0];
        let mut origin = text::path(download);
        origin.extend(student.submitted_at.iter().map(|time| format!(" ({time})")));
        let notes = labels.iter().flat_map(|label| &label.notes).chain(&unpacker.notes);
        let mut notes = Vec::from_iter(notes.cloned());
        notes.dedup();
        let upload = |student: &Student| Upload {
            student: Student {
                late: labels.iter().any(|label| label.student.late),
                upload: student
                    .upload
                    .clone()
                    .or_else(|| labels.iter().find_map(|label| label.student.upload.clone())),
                ..student.clone()
            },
            origin: origin.clone(),
            download: download.to_owned(),
            path: unpacker.folder.clone(),
            is_in_place: false,
            fault: labels.iter().find_map(|label| label.fault.clone()).or(unpacker.fault.clone()),
            unread: labels
                .iter()
                .find_map(|label| label.unread.clone())
                .or(unpacker.unread.clone()),
            notes: notes.clone(),
        };
        Ok(if team.is_empty() { vec![upload(student)] } else { team.iter().map(upload).collect() })
    }
}

/// An LMS lists only those who handed something in, so an upload without files is not `MISSING`.
fn flag_empty_uploads(pending: &mut PendingUploads<'_>) {
    let with_files = pending.iter().filter(|(_, upload)| !upload.unpacker.is_empty());
    let with_files: HashSet<String> = with_files.map(|((_, id), _)| id.clone()).collect();
    for ((_, id), PendingUpload { unpacker, .. }) in pending {
        if unpacker.is_empty() && with_files.contains(id) {
            unpacker.notes.push("ignored an attempt that has no files".to_owned());
        } else if unpacker.is_empty() {
            unpacker.unread =
                Some("Something was handed in, but the download has no files for it".to_owned());
        }
    }
}

fn holds_an_archive(path: &Path) -> bool {
    let walk = WalkDir::new(path).into_iter().filter_entry(|entry| archive::is_submitted(entry, 0));
    let is_an_archive = |path: &Path| archive_stem(&files::name(path)).is_some() && path.is_file();
    walk.flatten().any(|entry| is_an_archive(entry.path()))
}
