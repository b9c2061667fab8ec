//! Who handed in each folder of a Gradescope export.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::model::{Lms, Student};

pub const METADATA: &str = "submission_metadata.yml";

#[derive(Deserialize)]
struct Submission {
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

fn filled(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// The students of each folder. A team's folder has several.
pub fn submitters(metadata: &[u8]) -> Result<HashMap<String, Vec<Student>>> {
    let folders: HashMap<String, Submission> = yaml_serde::from_slice(metadata)
        .with_context(|| format!("{METADATA} cannot be read; export the submissions again"))?;
    let mut owners: HashMap<Option<&str>, HashSet<Option<&str>>> = HashMap::new();
    for person in folders.values().flat_map(|folder| &folder.submitters) {
        let owner = filled(&person.email).or(filled(&person.name));
        owners.entry(filled(&person.sid)).or_default().insert(owner);
    }
    let student = |folder: &String, person: &Submitter| {
        // Students type their own ids, so two may have the same.
        let sid = filled(&person.sid).filter(|&sid| owners[&Some(sid)].len() == 1);
        Student {
            id: sid.or(filled(&person.email)).unwrap_or(folder).to_owned(),
            name: person.name.clone(),
            late: false,
            lms: Some(Lms::Gradescope),
        }
    };
    let students = |(folder, submission): (&String, &Submission)| {
        (
            folder.clone(),
            submission.submitters.iter().map(|person| student(folder, person)).collect(),
        )
    };
    Ok(folders.iter().map(students).collect())
}
