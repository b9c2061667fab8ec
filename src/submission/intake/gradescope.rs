//! Who handed in each folder of a Gradescope export.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::submission::{Lms, Student};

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

/// The students of each folder. A team's folder has several.
pub fn submitters(metadata: &[u8]) -> Result<HashMap<String, Vec<Student>>> {
    let folders: HashMap<String, Submission> = yaml_serde::from_slice(metadata)
        .with_context(|| format!("{METADATA} cannot be read; export the submissions again"))?;
    let mut emails_by_sid: HashMap<&Option<String>, Vec<&Option<String>>> = HashMap::new();
    for person in folders.values().flat_map(|folder| &folder.submitters) {
        emails_by_sid.entry(&person.sid).or_default().push(&person.email);
    }
    let student = |folder: &String, person: &Submitter| {
        // Students type their own ids, so two may have the same.
        let is_own = emails_by_sid[&person.sid].iter().all(|email| **email == person.email);
        let ids = [person.sid.as_ref().filter(|_| is_own), person.email.as_ref()];
        let id = ids.into_iter().flatten().find(|id| !id.trim().is_empty()).unwrap_or(folder);
        Student {
            id: id.trim().to_owned(),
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
