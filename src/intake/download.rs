//! Splits one folder or archive into its students' uploads.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;

use super::Intake;
use super::archive::{self, Content};
use super::gradescope::{self, METADATA};
use super::lms::{self, Label};
use super::owners::{self, EntryOwners, TopLevelEntries};
use super::unpack::Unpacker;
use crate::model::{Lms, Student, Upload};
use crate::util::files::{self, archive_stem, is_generated};
use crate::util::text;

const MOST_WRAPPERS: usize = 3;
const LARGEST_METADATA: u64 = 256 << 20;
/// Only the first line of Blackboard's page is needed.
const PAGE_START: u64 = 4 << 10;

/// A student's id as the label has it, and the attempt.
type Key = (String, String);

type Unpackers = BTreeMap<Key, (Student, Unpacker)>;

fn key(label: &Label) -> Key {
    (label.student.id.clone(), label.attempt.clone())
}

/// What the LMS itself put in the download.
#[derive(Default)]
struct Metadata {
    gradescope: Option<Vec<u8>>,
    /// A name and a username, by the label's id.
    blackboard: HashMap<String, (String, String)>,
}

impl Intake<'_> {
    /// Returns the uploads, each student's oldest first.
    pub(super) fn open(&mut self, download: &Path) -> Result<Vec<Upload>> {
        let names = if download.is_dir() {
            self.shallow_names(download)?
        } else {
            archive::names(download).map_err(|error| {
                if download.is_file() && self.assignment.is_program(download) {
                    anyhow!("{error}; for one program, use `grader run {}`", text::path(download))
                } else {
                    error.into()
                }
            })?
        };

        let is_wrapped = |depth: &usize| {
            owners::is_wrapper(
                download,
                &owners::tops(&names, *depth),
                &owners::tops(&names, depth + 1),
                self.assignment,
                &self.ids,
            )
        };
        let depth = (0..MOST_WRAPPERS).take_while(is_wrapped).count();
        let tops = owners::tops(&names, depth);
        let mut roll = EntryOwners::call(&tops, self.assignment);
        let shown = text::path(download);
        ensure!(
            !roll.labels.is_empty(),
            "it holds no submissions: each student needs a folder or a file in it"
        );
        if let Some(inner) = names.iter().find(|name| {
            depth > 0 && owners::parts(name).nth(depth).is_some_and(|top| tops.contains_key(top))
        }) {
            let wrapper: PathBuf = owners::parts(inner).take(depth).collect();
            self.notes.push(format!(
                "{shown}: took the students from the folder {}",
                text::path(wrapper)
            ));
        }
        self.notes.extend(
            roll.system.map(|system| format!("{shown}: read as a download from {system:?}")),
        );
        if !roll.passed_over.is_empty() {
            self.notes.push(format!(
                "{shown}: no student's, and not graded: {}",
                text::list(roll.passed_over.iter().map(text::visible), 20)
            ));
        }

        let mut uploads = Vec::new();
        let (unpackers, metadata) = if download.is_dir() && depth == 0 && roll.system.is_none() {
            (self.read_in_place(download, &tops, &roll, &mut uploads)?, Metadata::default())
        } else {
            self.unpack(download, depth, &roll)?
        };
        let teams = metadata
            .gradescope
            .map(|text| gradescope::submitters(&text))
            .transpose()?
            .unwrap_or_default();
        let owners: Vec<&str> =
            roll.labels.values().map(|label| label.student.id.as_str()).collect();
        for ((_, attempt), (student, mut unpacker)) in unpackers {
            unpacker.finish()?;
            let notes =
                [roll.notes.remove(&student.id).unwrap_or_default(), unpacker.notes].concat();
            let origin = if student.lms == Some(Lms::Blackboard) {
                format!("{shown} ({attempt})")
            } else {
                shown.clone()
            };
            let team = teams.get(&student.id).filter(|team| !team.is_empty()).cloned();
            for student in team
                .unwrap_or_else(|| vec![self.identified(student, &metadata.blackboard, &owners)])
            {
                let (path, fault) = (unpacker.folder.clone(), unpacker.fault.clone());
                uploads.push((
                    attempt.clone(),
                    Upload {
                        student,
                        origin: origin.clone(),
                        path,
                        is_in_place: false,
                        fault,
                        notes: notes.clone(),
                    },
                ));
            }
        }
        uploads.sort_by(|(one, _), (other, _)| one.cmp(other));
        Ok(uploads.into_iter().map(|(_, upload)| upload).collect())
    }

    /// Enough of a folder's names to tell its layout. A link at the top is the staff's own.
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
                && inside.iter().count() < MOST_WRAPPERS
                && fs::read_dir(folder.join(&folders[0])).is_ok()
            {
                pending = folders;
            }
        }
        Ok(names)
    }

    fn new_unpacker(&mut self) -> Result<Unpacker> {
        self.unpacked += 1;
        Ok(Unpacker::new((self.temporary_folder)()?.join(self.unpacked.to_string()))?)
    }

    /// Plain files and folders are graded where they are. Only those with archives need a copy.
    fn read_in_place(
        &mut self,
        folder: &Path,
        tops: &TopLevelEntries,
        roll: &EntryOwners,
        uploads: &mut Vec<(String, Upload)>,
    ) -> Result<Unpackers> {
        let mut unpackers = BTreeMap::new();
        let real_paths: HashMap<String, PathBuf> = fs::read_dir(folder)?
            .flatten()
            .map(|entry| (files::name(&entry.path()), entry.path()))
            .collect();
        for (top, label) in &roll.labels {
            let path = real_paths.get(top).cloned().unwrap_or_else(|| folder.join(top));
            let walk = WalkDir::new(&path).into_iter().filter_entry(|entry| {
                !files::is_ignored_name(entry.file_name())
                    && (entry.depth() == 0 || !is_generated(entry.path()))
            });
            let is_an_archive =
                |path: &Path| archive_stem(&files::name(path)).is_some() && path.is_file();
            if !walk.flatten().any(|entry| is_an_archive(entry.path())) {
                let student = label.student.clone();
                uploads.push((
                    String::new(),
                    Upload {
                        student,
                        origin: text::path(folder),
                        path,
                        is_in_place: true,
                        fault: None,
                        notes: Vec::new(),
                    },
                ));
                continue;
            }
            let mut unpacker = self.new_unpacker()?;
            if tops[top] {
                archive::visit(&path, &mut |name, content| unpacker.add(name, content))?;
            } else {
                match File::open(&path) {
                    Ok(mut file) => unpacker.add(top, Content::File(&mut file)),
                    Err(error) => {
                        unpacker.add(top, Content::Unreadable(format!("cannot be read ({error})")))
                    }
                }?;
            }
            unpackers.insert(key(label), (label.student.clone(), unpacker));
        }
        Ok(unpackers)
    }

    fn unpack(
        &mut self,
        download: &Path,
        depth: usize,
        roll: &EntryOwners,
    ) -> Result<(Unpackers, Metadata)> {
        let mut unpackers: Unpackers = BTreeMap::new();
        for label in roll.labels.values() {
            match unpackers.get_mut(&key(label)) {
                Some((student, _)) => student.late |= label.student.late,
                None => drop(
                    unpackers.insert(key(label), (label.student.clone(), self.new_unpacker()?)),
                ),
            }
        }
        let mut metadata = Metadata::default();
        let mut take = |name: &str, content: Content<'_>| {
            let mut parts = owners::parts(name).skip(depth);
            let (top, below) =
                (parts.next().unwrap_or_default(), parts.collect::<Vec<_>>().join("/"));
            match (roll.labels.get(top), content) {
                (None, Content::File(reader)) if top == METADATA => {
                    let bytes = files::drain_within(reader, LARGEST_METADATA)
                        .map_err(|error| io::Error::other(format!("{METADATA}: {error}")))?;
                    metadata.gradescope = Some(files::without_bom(bytes));
                }
                (None, _) => {}
                (Some(label), Content::File(reader))
                    if label.student.lms == Some(Lms::Blackboard) && label.file.is_empty() =>
                {
                    let mut start = Vec::new();
                    // Without the page, the username is worked out from the file's name.
                    let _ = reader.take(PAGE_START).read_to_end(&mut start);
                    let start = files::without_bom(start);
                    let person = lms::blackboard_person(&String::from_utf8_lossy(&start));
                    metadata
                        .blackboard
                        .extend(person.map(|person| (label.student.id.clone(), person)));
                }
                (Some(label), content) => {
                    let inside = [label.file.as_str(), &below].join("/");
                    let inside = if inside == "/" { top } else { inside.trim_matches('/') };
                    if let Some((_, unpacker)) = unpackers.get_mut(&key(label)) {
                        unpacker.add(inside, content)?;
                    }
                }
            }
            Ok(())
        };
        archive::visit(download, &mut take).context("cannot unpack it")?;
        Ok((unpackers, metadata))
    }
}

impl Intake<'_> {
    /// Completes a Blackboard student, whose label could not tell the username from the assignment.
    fn identified(
        &mut self,
        mut student: Student,
        people: &HashMap<String, (String, String)>,
        owners: &[&str],
    ) -> Student {
        if student.lms == Some(Lms::Blackboard) {
            let owner = std::mem::take(&mut student.id);
            let person =
                people.get(&owner).filter(|(_, username)| owner.ends_with(&format!("_{username}")));
            // A download with one student cannot show where the assignment's name ends.
            let as_before =
                || self.assignments.iter().find_map(|assignment| owner.strip_prefix(assignment));
            let username = person.map(|(_, username)| username.as_str()).or_else(as_before);
            student.id =
                username.unwrap_or_else(|| lms::blackboard_username(&owner, owners)).to_owned();
            student.name = person.map(|(name, _)| name.clone());
            self.assignments.insert(owner[..owner.len() - student.id.len()].to_owned());
        }
        student
    }
}
