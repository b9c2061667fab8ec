//! Gradescope: folders `submission_NUMBER`, and a YAML file that says who handed in each.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use regex::regex;
use serde::Deserialize;

use super::format::{LmsFormat, captured, label_each};
use crate::intake::file_classifier::FileClassifier;
use crate::intake::label::{EntryLabel, EntryLabels};
use crate::intake::top_level::TopLevel;

use crate::model::{Lms, Student};
use crate::util::{files, time};

pub const METADATA: &str = "submission_metadata.yml";
const MAX_METADATA_BYTES: u64 = 256 << 20;

pub struct GradescopeFormat;

impl LmsFormat for GradescopeFormat {
    fn lms(&self) -> Lms {
        Lms::Gradescope
    }

    /// The folder's name is the id until the metadata is read.
    fn label(&self, top_level: &TopLevel<'_>) -> EntryLabels {
        label_each(top_level, |entry, _| {
            let [number] = captured(regex!(r"^submission_([0-9]+)$"), entry)?;
            let label = EntryLabel::new(Some(Lms::Gradescope), entry, "", "");
            Some(EntryLabel { attempt: format!("{number:0>20}"), ..label })
        })
    }

    /// A submission that the metadata lists gets a label even if its folder is not there.
    fn complete(
        &mut self,
        labels: &mut EntryLabels,
        top_level: &TopLevel<'_>,
        _: &dyn FileClassifier,
    ) -> Result<()> {
        let mut metadata = None;
        let read = top_level.read_files(|entry, content| {
            if entry == METADATA {
                metadata =
                    Some(files::without_bom(files::read_limited(content, MAX_METADATA_BYTES)?));
            }
            Ok(())
        });
        read.with_context(|| format!("cannot read {METADATA}"))?;
        for (folder, team) in
            metadata.map(|bytes| submitters(&bytes)).transpose()?.unwrap_or_default()
        {
            let absent = EntryLabel::new(Some(Lms::Gradescope), &folder, "", "");
            labels.entry(folder).or_insert(absent).team = team;
        }
        Ok(())
    }

    fn metadata_file(&self) -> Option<&'static str> {
        Some(METADATA)
    }
}

#[derive(Deserialize)]
struct SubmissionRecord {
    #[serde(rename = ":submitters", default)]
    submitters: Vec<Submitter>,
    #[serde(rename = ":created_at")]
    created_at: Option<String>,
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
pub fn submitters(metadata: &[u8]) -> Result<HashMap<String, Vec<Student>>> {
    let folders: HashMap<String, SubmissionRecord> = yaml_serde::from_slice(metadata)
        .with_context(|| format!("{METADATA} cannot be read; export the submissions again"))?;
    let mut people_by_sid: HashMap<Option<&str>, HashSet<Option<&str>>> = HashMap::new();
    for person in folders.values().flat_map(|folder| &folder.submitters) {
        let identity = non_blank(&person.email).or(non_blank(&person.name));
        people_by_sid.entry(non_blank(&person.sid)).or_default().insert(identity);
    }
    let mut students = HashMap::new();
    for (folder, record) in &folders {
        let student = |person: &Submitter| {
            // Students type their own ids, so two may have the same.
            let sid = non_blank(&person.sid).filter(|&sid| people_by_sid[&Some(sid)].len() == 1);
            let id = sid.or(non_blank(&person.email)).unwrap_or(folder).to_owned();
            let submitted_at = record.created_at.as_deref().and_then(time::to_iso);
            let (name, lms) = (person.name.clone(), Some(Lms::Gradescope));
            Student {
                id,
                name,
                late: false,
                late_unknown: true,
                submitted_at,
                lms,
                upload: Some(folder.clone()),
            }
        };
        students.insert(folder.clone(), record.submitters.iter().map(student).collect());
    }
    Ok(students)
}
