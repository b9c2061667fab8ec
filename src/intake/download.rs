//! Splits each download, a folder or an archive, into its students' uploads.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;

use super::archive::{self, EntryContent};
use super::assignment::Assignment;
use super::lms::{self, EntryLabel, EntryLabels, LmsFormat, TopLevelEntries};
use super::owners::{self, EntryOwners};
use super::unpack::{Unpacker, path_parts};
use crate::model::{Student, Upload};
use crate::util::files::{self, archive_stem, is_generated};
use crate::util::text;

/// How many folders may be wrapped around the students' entries, as in `course/hw1/ann/`.
const MAX_WRAPPERS: usize = 3;

pub struct Intake<'a> {
    assignment: &'a dyn Assignment,
    /// Gives the folder to unpack into, the same each time. Not called if nothing is unpacked.
    temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    formats: Vec<Box<dyn LmsFormat>>,
    unpacked_count: usize,
    /// The students of earlier downloads.
    known_ids: BTreeSet<String>,
    notes: Vec<String>,
}

pub struct Downloads {
    /// Each student's uploads, oldest first, in the natural order of the students' ids.
    pub uploads: Vec<Vec<Upload>>,
    pub notes: Vec<String>,
}

/// One attempt by a student or a team, while it is being unpacked.
struct PendingUpload {
    student: Student,
    origin: String,
    unpacker: Unpacker,
}

/// By [`key`].
type PendingUploads = BTreeMap<(String, String), PendingUpload>;

/// The entries with one key make up one upload. Keys sort oldest first.
fn key(label: &EntryLabel) -> (String, String) {
    (label.attempt.clone(), label.student.id.clone())
}

impl<'a> Intake<'a> {
    pub fn new(
        assignment: &'a dyn Assignment,
        temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    ) -> Self {
        Self {
            assignment,
            temporary_folder,
            formats: lms::formats(),
            unpacked_count: 0,
            known_ids: BTreeSet::new(),
            notes: Vec::new(),
        }
    }

    pub fn read(mut self, downloads: &[PathBuf]) -> Result<Downloads> {
        let mut by_student: BTreeMap<String, Vec<Upload>> = BTreeMap::new();
        for download in downloads {
            let unreadable = || format!("cannot read the class in {}", text::path(download));
            for upload in self.read_download(download).with_context(unreadable)? {
                let Student { id, lms, .. } = &upload.student;
                let earlier = by_student.entry(id.clone()).or_default();
                let earlier_lms = earlier.iter().find_map(|other| other.student.lms);
                ensure!(
                    lms.zip(earlier_lms).is_none_or(|(one, other)| one == other),
                    "the id {} comes from two different systems, in which it may be two people; grade their downloads apart",
                    text::visible(id)
                );
                self.known_ids.insert(id.clone());
                earlier.push(upload);
            }
        }
        let mut uploads: Vec<Vec<Upload>> = by_student.into_values().collect();
        uploads.sort_by(|a, b| alphanumeric_sort::compare_str(&a[0].student.id, &b[0].student.id));
        Ok(Downloads { uploads, notes: self.notes })
    }

    /// Returns the uploads, each student's oldest first.
    fn read_download(&mut self, download: &Path) -> Result<Vec<Upload>> {
        let names = self.list_names(download)?;
        let is_wrapper = |&depth: &usize| {
            owners::is_wrapper(download, &names, depth, self.assignment, &self.known_ids)
        };
        let depth = (0..MAX_WRAPPERS).take_while(is_wrapper).count();
        let entries = owners::top_level_entries(&names, depth);
        let owners = EntryOwners::assign(&entries, self.assignment);
        ensure!(
            !owners.labels.is_empty(),
            "it holds no submissions: each student needs a folder or a file in it"
        );
        self.note_layout(download, wrapper_path(&names, depth, &entries), &owners);
        let (mut uploads, pending) = if download.is_dir() && depth == 0 && owners.lms.is_none() {
            self.read_in_place(download, &entries, &owners.labels)?
        } else {
            (Vec::new(), self.unpack(download, depth, &owners.labels)?)
        };
        uploads.extend(self.finish(pending, owners)?);
        Ok(uploads)
    }

    fn list_names(&self, download: &Path) -> Result<Vec<String>> {
        if download.is_dir() {
            return Ok(self.shallow_names(download)?);
        }
        archive::names(download).map_err(|error| {
            if download.is_file() && self.assignment.is_program(download) {
                anyhow!("{error}; for one program, use `grader run {}`", text::path(download))
            } else {
                error.into()
            }
        })
    }

    /// Lists the top level, and goes deeper only into a lone folder, which may be a wrapper. Links
    /// are followed, since at this level they are the staff's.
    fn shallow_names(&self, folder: &Path) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        let mut pending = vec![PathBuf::new()];
        while let Some(inside) = pending.pop() {
            let mut folders = Vec::new();
            for entry in fs::read_dir(folder.join(&inside))? {
                let entry = entry?;
                if !files::is_ignored_name(&entry.file_name())
                    && !self.assignment.is_suite_path(&entry.path())
                {
                    let (name, is_folder) = (inside.join(entry.file_name()), entry.path().is_dir());
                    names.push(format!("{}{}", name.display(), if is_folder { "/" } else { "" }));
                    folders.extend(is_folder.then_some(name));
                }
            }
            if folders.len() == 1
                && inside.iter().count() < MAX_WRAPPERS
                && fs::read_dir(folder.join(&folders[0])).is_ok()
            {
                pending = folders;
            }
        }
        Ok(names)
    }

    fn note_layout(&mut self, download: &Path, wrapper: Option<PathBuf>, owners: &EntryOwners) {
        let unowned = text::list(owners.unowned.iter().map(text::visible), 20);
        let notes = [
            wrapper.map(|path| format!("took the students from the folder {}", text::path(path))),
            owners.lms.map(|lms| format!("read as a download from {lms:?}")),
            (!owners.unowned.is_empty())
                .then(|| format!("no student's, and not graded: {unowned}")),
        ];
        let shown = text::path(download);
        self.notes.extend(notes.into_iter().flatten().map(|note| format!("{shown}: {note}")));
    }

    fn start_upload(&mut self, download: &Path, label: &EntryLabel) -> Result<PendingUpload> {
        self.unpacked_count += 1;
        let folder = (self.temporary_folder)()?.join(self.unpacked_count.to_string());
        let mut origin = text::path(download);
        if label.attempt_is_a_time {
            origin += &format!(" ({})", label.attempt);
        }
        Ok(PendingUpload {
            student: label.student.clone(),
            origin,
            unpacker: Unpacker::new(folder)?,
        })
    }

    /// Plain files and folders are graded where they are. Only those with archives need a copy.
    fn read_in_place(
        &mut self,
        folder: &Path,
        entries: &TopLevelEntries,
        labels: &EntryLabels,
    ) -> Result<(Vec<Upload>, PendingUploads)> {
        let (mut in_place, mut pending) = (Vec::new(), PendingUploads::new());
        // A name that is not UTF-8 was changed when it became a string.
        let real_paths: HashMap<String, PathBuf> = fs::read_dir(folder)?
            .flatten()
            .map(|entry| (files::name(&entry.path()), entry.path()))
            .collect();
        for (name, label) in labels {
            let path = real_paths.get(name).cloned().unwrap_or_else(|| folder.join(name));
            if !holds_an_archive(&path) {
                let (student, origin) = (label.student.clone(), text::path(folder));
                in_place.push(Upload {
                    student,
                    origin,
                    path,
                    is_in_place: true,
                    fault: None,
                    notes: Vec::new(),
                });
                continue;
            }
            let mut upload = self.start_upload(folder, label)?;
            let mut add =
                |name: &str, content: EntryContent<'_>| upload.unpacker.add(name, content);
            if entries[name] {
                archive::visit(&path, &mut add)?;
            } else {
                match File::open(&path) {
                    Ok(mut file) => add(name, EntryContent::File(&mut file)),
                    Err(error) => {
                        add(name, EntryContent::Unreadable(format!("cannot be read ({error})")))
                    }
                }?;
            }
            pending.insert(key(label), upload);
        }
        Ok((in_place, pending))
    }

    /// Copies each file of the download to its upload's folder, or hands it to the LMS that wrote it.
    fn unpack(
        &mut self,
        download: &Path,
        depth: usize,
        labels: &EntryLabels,
    ) -> Result<PendingUploads> {
        let mut pending = PendingUploads::new();
        for label in labels.values() {
            match pending.get_mut(&key(label)) {
                Some(upload) => upload.student.late |= label.student.late,
                None => drop(pending.insert(key(label), self.start_upload(download, label)?)),
            }
        }
        let mut add = |name: &str, mut content: EntryContent<'_>| {
            let mut parts = path_parts(name).skip(depth);
            let entry = parts.next().unwrap_or_default();
            for format in &mut self.formats {
                if let EntryContent::File(file) = &mut content
                    && format.read_metadata(entry, labels.get(entry), file)?
                {
                    return Ok(());
                }
            }
            let Some(label) = labels.get(entry) else { return Ok(()) };
            let inside = format!("{}/{}", label.file, Vec::from_iter(parts).join("/"));
            let inside = if inside == "/" { entry } else { inside.trim_matches('/') };
            pending.get_mut(&key(label)).map_or(Ok(()), |own| own.unpacker.add(inside, content))
        };
        archive::visit(download, &mut add).context("cannot unpack it")?;
        Ok(pending)
    }

    /// Finishes unpacking, and gives each member of a team an upload of their own.
    fn finish(&mut self, pending: PendingUploads, mut owners: EntryOwners) -> Result<Vec<Upload>> {
        let identify = |format: &mut Box<dyn LmsFormat>| format.identify_students(&owners.labels);
        let identified: Vec<_> = self.formats.iter_mut().map(identify).collect::<Result<_>>()?;
        let mut uploads = Vec::new();
        for PendingUpload { student, origin, mut unpacker } in pending.into_values() {
            unpacker.finish()?;
            let notes =
                [owners.notes.remove(&student.id).unwrap_or_default(), unpacker.notes].concat();
            let mut teams = identified.iter().filter_map(|by_id| by_id.get(&student.id));
            let team = teams.find(|team| !team.is_empty()).cloned();
            uploads.extend(team.unwrap_or(vec![student]).into_iter().map(|student| Upload {
                student,
                origin: origin.clone(),
                path: unpacker.folder.clone(),
                is_in_place: false,
                fault: unpacker.fault.clone(),
                notes: notes.clone(),
            }));
        }
        Ok(uploads)
    }
}

/// The `depth` folders around `entries`, if there are any.
fn wrapper_path(names: &[String], depth: usize, entries: &TopLevelEntries) -> Option<PathBuf> {
    let is_in_an_entry = |name: &&String| {
        path_parts(name).nth(depth).is_some_and(|entry| entries.contains_key(entry))
    };
    let name = names.iter().find(is_in_an_entry).filter(|_| depth > 0)?;
    Some(path_parts(name).take(depth).collect())
}

fn holds_an_archive(path: &Path) -> bool {
    let walk = WalkDir::new(path).into_iter().filter_entry(|entry| {
        !files::is_ignored_name(entry.file_name())
            && (entry.depth() == 0 || !is_generated(entry.path()))
    });
    let is_an_archive = |path: &Path| archive_stem(&files::name(path)).is_some() && path.is_file();
    walk.flatten().any(|entry| is_an_archive(entry.path()))
}
