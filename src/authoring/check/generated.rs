//! Tells the files that `generate` wrote. It would not replace them again after any other's edit.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::authoring::record::Record;
use crate::suite::ProblemInfo;
use crate::util::files;

/// The record, and the files that it lists by their real paths, since cases may link to them.
#[derive(Default)]
pub struct Generated(Option<(Record, HashMap<PathBuf, PathBuf>)>);

impl Generated {
    /// Cases that outlive their problem's last entry are the user's.
    pub fn of(problem: &ProblemInfo) -> Result<Self, String> {
        if problem.authoring.batches.is_empty() {
            return Ok(Self::default());
        }
        let record = Record::read(problem.cases_folder()).map_err(|error| format!("{error:#}"))?;
        let listed = record.cases().into_values().flatten();
        let listed = listed.map(|path| (files::resolve(&path), path)).collect();
        Ok(Self(Some((record, listed))))
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.0.as_ref().is_some_and(|(record, listed)| {
            listed.get(&files::resolve(path)).is_some_and(|path| record.owns(path))
        })
    }
}
