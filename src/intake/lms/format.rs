//! What each LMS must tell the rest of `intake` about its downloads.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read};

use anyhow::Result;
use regex::Regex;

use crate::intake::assignment::Assignment;
use crate::model::{Lms, Student};

/// A download's top-level names, each with whether it is a folder.
pub type TopLevelEntries = BTreeMap<String, bool>;
/// By top-level name.
pub type EntryLabels = BTreeMap<String, EntryLabel>;
/// By student id.
pub type StudentNotes = BTreeMap<String, Vec<String>>;
/// The students that each label's id stands for. A team has several.
pub type StudentsById = HashMap<String, Vec<Student>>;

/// What the name of a top-level entry says, such as `abelann_12_345_sum.c` in Canvas.
#[derive(Default)]
pub struct EntryLabel {
    /// The id may be provisional, until [`LmsFormat::identify_students`] replaces it.
    pub student: Student,
    /// Sorts one student's attempts as text, oldest first.
    pub attempt: String,
    /// Whether `attempt` is a time, which notes then show.
    pub attempt_is_a_time: bool,
    /// The name that the student gave the file. Empty for a folder of their files, or a receipt.
    pub file: String,
    /// Rises with each uploaded file. 0 if the LMS does not number them.
    pub upload_number: u64,
}

impl EntryLabel {
    /// `name` is the student's, or empty.
    pub fn new(lms: Lms, id: &str, name: &str, file: &str) -> Self {
        let name = (!name.is_empty()).then(|| name.to_owned());
        let student = Student { name, lms: Some(lms), ..Student::with_id(id) };
        Self { student, file: file.to_owned(), ..Self::default() }
    }
}

/// A file of a download, while it is being unpacked.
pub struct DownloadFile<'a> {
    /// Its top-level name, or that of the folder that it is in.
    pub entry: &'a str,
    pub label: Option<&'a EntryLabel>,
    pub content: &'a mut dyn Read,
}

/// The methods are in the order of use, and only the first is required. Each is called for every
/// download, whichever LMS that came from. One value lasts for all the downloads of a class.
pub trait LmsFormat {
    fn parse_name(&self, name: &str) -> Option<EntryLabel>;

    /// The name of a top-level file in which the LMS describes the download.
    fn metadata_file(&self) -> Option<&'static str> {
        None
    }

    /// Removes labels that fit the pattern by chance, before the download's LMS is chosen.
    fn drop_false_matches(&self, _entries: &TopLevelEntries, _labels: &mut EntryLabels) {}

    /// Gives files that the LMS renamed their names back, and drops those that were replaced.
    fn undo_renames(&self, _: &mut EntryLabels, _: &dyn Assignment, _: &mut StudentNotes) {}

    /// Reads the file if the LMS wrote it, and returns whether it did. Such a file is not graded.
    fn read_metadata(&mut self, _file: DownloadFile<'_>) -> io::Result<bool> {
        Ok(false)
    }

    /// Replaces provisional ids, once the whole download is read. An id that is left out stays.
    fn identify_students(&mut self, _labels: &EntryLabels) -> Result<StudentsById> {
        Ok(StudentsById::new())
    }
}

/// The pattern's groups, with "" for one that took no part in the match.
pub fn groups<'a, const N: usize>(pattern: &Regex, name: &'a str) -> Option<[&'a str; N]> {
    let found = pattern.captures(name)?;
    Some(std::array::from_fn(|index| found.get(index + 1).map_or("", |group| group.as_str())))
}
