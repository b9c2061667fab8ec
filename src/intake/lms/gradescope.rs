//! Gradescope: folders `submission_NUMBER`, and a YAML file that says who handed in each.

use std::collections::{HashMap, HashSet};
use std::io;

use anyhow::{Context, Result};
use regex::regex;
use serde::Deserialize;

use super::format::{DownloadFile, EntryLabel, EntryLabels, LmsFormat, StudentsById, groups};
use crate::model::{Lms, Student};
use crate::util::files;

pub const METADATA: &str = "submission_metadata.yml";
const MAX_METADATA_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub struct GradescopeFormat {
    metadata: Option<Vec<u8>>,
}

impl LmsFormat for GradescopeFormat {
    /// The folder's name is the provisional id.
    fn parse_name(&self, name: &str) -> Option<EntryLabel> {
        let [number] = groups(regex!(r"^submission_([0-9]+)$"), name)?;
        let label = EntryLabel::new(Lms::Gradescope, name, "", "");
        Some(EntryLabel { attempt: format!("{number:0>20}"), ..label })
    }

    fn metadata_file(&self) -> Option<&'static str> {
        Some(METADATA)
    }

    fn read_metadata(&mut self, file: DownloadFile<'_>) -> io::Result<bool> {
        let is_metadata = file.entry == METADATA && file.label.is_none();
        if is_metadata {
            let bytes = files::read_limited(file.content, MAX_METADATA_BYTES)
                .map_err(|error| io::Error::other(format!("{METADATA}: {error}")))?;
            self.metadata = Some(files::without_bom(bytes));
        }
        Ok(is_metadata)
    }

    fn identify_students(&mut self, _: &EntryLabels) -> Result<StudentsById> {
        self.metadata.take().map_or(Ok(StudentsById::new()), |metadata| submitters(&metadata))
    }
}

#[derive(Deserialize)]
struct SubmissionRecord {
    #[serde(rename = ":submitters", default)]
    submitters: Vec<Submitter>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

fn non_blank(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// The students of each folder, by the folder's name.
pub fn submitters(metadata: &[u8]) -> Result<StudentsById> {
    let folders: HashMap<String, SubmissionRecord> = yaml_serde::from_slice(metadata)
        .with_context(|| format!("{METADATA} cannot be read; export the submissions again"))?;
    let mut people_by_sid: HashMap<Option<&str>, HashSet<Option<&str>>> = HashMap::new();
    for person in folders.values().flat_map(|folder| &folder.submitters) {
        let identity = non_blank(&person.email).or(non_blank(&person.name));
        people_by_sid.entry(non_blank(&person.sid)).or_default().insert(identity);
    }
    let mut students = StudentsById::new();
    for (folder, record) in &folders {
        let student = |person: &Submitter| {
            // Students type their own ids, so two may have the same.
            let sid = non_blank(&person.sid).filter(|&sid| people_by_sid[&Some(sid)].len() == 1);
            let id = sid.or(non_blank(&person.email)).unwrap_or(folder).to_owned();
            Student { id, name: person.name.clone(), late: false, lms: Some(Lms::Gradescope) }
        };
        students.insert(folder.clone(), record.submitters.iter().map(student).collect());
    }
    Ok(students)
}
