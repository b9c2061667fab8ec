//! Splits each download, a folder or an archive, into its students' uploads.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::archive::{self, EntryContent, Visitor};
use super::assignment::Assignment;
use super::lms::{self, DownloadFile, EntryLabel, LmsFormat, TopLevelEntries};
use super::owners::{EntryOwners, detect_lms, student_entries, top_level_entries};
use super::unpack::{Unpacker, path_parts};
use crate::model::{Student, Upload};
use crate::util::files::{self, archive_stem};
use crate::util::text;

/// How many folders may be wrapped around the students' entries, as in `course/hw1/ann/`.
const MAX_WRAPPERS: usize = 3;
/// Names that show a folder to be one student's project, and not a class.
const PROJECT_NAMES: [&str; 5] = ["src", "include", "lib", "main", "makefile"];

pub struct Intake<'a> {
    assignment: &'a dyn Assignment,
    /// Gives the folder to unpack into, the same each time. Not called if nothing is unpacked.
    temporary_folder: &'a mut dyn FnMut() -> Result<PathBuf>,
    formats: Vec<Box<dyn LmsFormat>>,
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
        let (formats, uploads, notes) = (lms::formats(), BTreeMap::new(), Vec::new());
        Self { assignment, temporary_folder, formats, unpacked_count: 0, uploads, notes }
    }

    pub fn read(mut self, downloads: &[PathBuf]) -> Result<Downloads> {
        for download in downloads {
            let unreadable = || format!("cannot read the class in {}", text::path(download));
            for upload in self.read_download(download).with_context(unreadable)? {
                let Student { id, lms, .. } = &upload.student;
                let earlier = self.uploads.entry(id.clone()).or_default();
                let earlier_lms = earlier.iter().find_map(|other| other.student.lms);
                ensure!(
                    lms.zip(earlier_lms).is_none_or(|(one, other)| one == other),
                    "the id {} comes from two different systems, in which it may be two people; grade their downloads apart",
                    text::visible(id)
                );
                earlier.push(upload);
            }
        }
        let mut uploads: Vec<Vec<Upload>> = self.uploads.into_values().collect();
        uploads.sort_by(|a, b| alphanumeric_sort::compare_str(&a[0].student.id, &b[0].student.id));
        Ok(Downloads { uploads, notes: self.notes })
    }

    /// Returns the uploads, each student's oldest first.
    fn read_download(&mut self, download: &Path) -> Result<Vec<Upload>> {
        let names = self.list_names(download)?;
        let is_wrapper = |depth: &usize| self.is_wrapper(download, &names, *depth);
        let depth = (0..MAX_WRAPPERS).take_while(is_wrapper).count();
        let entries = top_level_entries(&names, depth);
        let owners = EntryOwners::assign(&entries, self.assignment);
        let cause = "it holds no submissions: each student needs a folder or a file in it";
        ensure!(!owners.labels.is_empty(), cause);
        self.note_layout(download, wrapper_path(&names, depth, &entries), &owners);
        if download.is_dir() && depth == 0 && owners.lms.is_none() {
            self.read_in_place(download, owners)
        } else {
            self.unpack(download, depth, owners)
        }
    }

    /// Whether the only folder at `depth` holds the whole class, as `hw1/` does in `hw1/ann/sum.c`,
    /// rather than being its only student.
    fn is_wrapper(&self, download: &Path, names: &[String], depth: usize) -> bool {
        let (outer, inner) = (top_level_entries(names, depth), top_level_entries(names, depth + 1));
        let [(folder, true)] = Vec::from_iter(student_entries(&outer))[..] else { return false };
        if detect_lms(&outer).is_some() {
            return false;
        }
        let is_known = |id: &String| self.uploads.contains_key(id);
        if (!is_known(folder) && inner.keys().any(is_known)) || detect_lms(&inner).is_some() {
            return true;
        }
        let is_project_file = |name: &String| {
            let stem = files::stem(name.as_ref()).to_lowercase();
            PROJECT_NAMES.contains(&stem.as_str()) || self.assignment.is_problem_file(name)
        };
        let has_the_archives_name = archive_stem(&files::name(download)) == Some(folder);
        let is_loose = |(name, is_dir): (&String, bool)| !is_dir && archive_stem(name).is_none();
        let looks_like_a_class = inner.len() > 1 && !student_entries(&inner).any(is_loose);
        // Zipping a folder adds a wrapper by accident, so only an archive's layout is guessed at.
        let may_guess = !download.is_dir() && !inner.keys().any(is_project_file);
        may_guess && (has_the_archives_name || looks_like_a_class)
    }

    fn list_names(&self, download: &Path) -> Result<Vec<String>> {
        if download.is_dir() {
            return Ok(self.shallow_names(download)?);
        }
        match archive::names(download) {
            Err(error) if download.is_file() && self.assignment.is_program(download) => {
                bail!("{error}; for one program, use `grader run {}`", text::path(download))
            }
            names => Ok(names?),
        }
    }

    /// Lists the top level, and goes deeper only into a lone folder, which may be a wrapper. Links
    /// are followed, since at this level they are the staff's.
    fn shallow_names(&self, folder: &Path) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        let mut pending = vec![PathBuf::new()];
        while let Some(inside) = pending.pop() {
            let mut folders = Vec::new();
            for entry in fs::read_dir(folder.join(&inside))? {
                let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
                if !files::is_ignored_name(&name) && !self.assignment.is_suite_path(&path) {
                    let (name, is_folder) = (inside.join(name), path.is_dir());
                    names.push(format!("{}{}", name.display(), if is_folder { "/" } else { "" }));
                    folders.extend(is_folder.then_some(name));
                }
            }
            let is_lone = matches!(&folders[..], [only] if folder.join(only).read_dir().is_ok());
            if is_lone && inside.iter().count() < MAX_WRAPPERS {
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
            (!unowned.is_empty()).then(|| format!("no student's, and not graded: {unowned}")),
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
        let unpacker = Unpacker::new(folder)?;
        Ok(PendingUpload { student: label.student.clone(), origin, unpacker })
    }

    /// Plain files and folders are graded where they are. Only those with archives need a copy.
    fn read_in_place(&mut self, folder: &Path, owners: EntryOwners) -> Result<Vec<Upload>> {
        let (mut uploads, mut pending) = (Vec::new(), PendingUploads::new());
        // A name that is not UTF-8 was changed when it became a string.
        let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        let real_paths: HashMap<_, _> = paths.map(|path| (files::name(&path), path)).collect();
        for (name, label) in &owners.labels {
            let path = real_paths.get(name).cloned().unwrap_or_else(|| folder.join(name));
            if holds_an_archive(&path) {
                let mut upload = self.start_upload(folder, label)?;
                let add: &mut Visitor = &mut |name, content| upload.unpacker.add(name, content);
                if path.is_dir() {
                    archive::visit(&path, add)?;
                } else {
                    archive::visit_file(&path, name, add)?;
                }
                pending.insert(key(label), upload);
                continue;
            }
            let (student, origin, notes) = (label.student.clone(), text::path(folder), Vec::new());
            uploads.push(Upload { student, origin, path, is_in_place: true, fault: None, notes });
        }
        uploads.extend(self.finish(pending, owners)?);
        Ok(uploads)
    }

    /// Copies each file of the download to its upload's folder, or hands it to the LMS that wrote it.
    fn unpack(&mut self, path: &Path, depth: usize, owners: EntryOwners) -> Result<Vec<Upload>> {
        let mut pending = PendingUploads::new();
        for label in owners.labels.values() {
            match pending.get_mut(&key(label)) {
                Some(upload) => upload.student.late |= label.student.late,
                None => drop(pending.insert(key(label), self.start_upload(path, label)?)),
            }
        }
        let mut add = |name: &str, mut content: EntryContent<'_>| {
            let mut parts = path_parts(name).skip(depth);
            let entry = parts.next().unwrap_or_default();
            let label = owners.labels.get(entry);
            for format in &mut self.formats {
                if let EntryContent::File(content) = &mut content
                    && format.read_metadata(DownloadFile { entry, label, content })?
                {
                    return Ok(());
                }
            }
            let Some(label) = label else { return Ok(()) };
            let inside = format!("{}/{}", label.file, Vec::from_iter(parts).join("/"));
            let inside = if inside == "/" { entry } else { inside.trim_matches('/') };
            pending.get_mut(&key(label)).map_or(Ok(()), |own| own.unpacker.add(inside, content))
        };
        archive::visit(path, &mut add).context("cannot unpack it")?;
        self.finish(pending, owners)
    }

    /// Finishes unpacking, and gives each member of a team an upload of their own.
    fn finish(&mut self, pending: PendingUploads, mut owners: EntryOwners) -> Result<Vec<Upload>> {
        let identify = |format: &mut Box<dyn LmsFormat>| format.identify_students(&owners.labels);
        let identified: Vec<_> = self.formats.iter_mut().map(identify).collect::<Result<_>>()?;
        let mut uploads = Vec::new();
        for PendingUpload { student, origin, mut unpacker } in pending.into_values() {
            unpacker.finish()?;
            let lms_notes = owners.notes.remove(&student.id).unwrap_or_default();
            let mut teams = identified.iter().filter_map(|by_id| by_id.get(&student.id));
            let team = teams.find(|team| !team.is_empty()).cloned();
            uploads.extend(team.unwrap_or(vec![student]).into_iter().map(|student| Upload {
                student,
                origin: origin.clone(),
                path: unpacker.folder.clone(),
                is_in_place: false,
                fault: unpacker.fault.clone(),
                notes: [&lms_notes[..], &unpacker.notes].concat(),
            }));
        }
        Ok(uploads)
    }
}

/// The `depth` folders around `entries`, if there are any.
fn wrapper_path(names: &[String], depth: usize, entries: &TopLevelEntries) -> Option<PathBuf> {
    let is_entry = |part| entries.contains_key(part);
    let name = names.iter().find(|name| path_parts(name).nth(depth).is_some_and(is_entry))?;
    (depth > 0).then(|| path_parts(name).take(depth).collect())
}

fn holds_an_archive(path: &Path) -> bool {
    let walk = WalkDir::new(path).into_iter().filter_entry(|entry| archive::is_submitted(entry, 0));
    let is_an_archive = |path: &Path| archive_stem(&files::name(path)).is_some() && path.is_file();
    walk.flatten().any(|entry| is_an_archive(entry.path()))
}
