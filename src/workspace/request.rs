//! Which suite to work on, and how to run its cases.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::{SandboxChoice, Settings};

#[derive(Clone, Serialize, Deserialize)]
pub struct SuiteRequest {
    pub config: Option<SavedPath>,
    pub cases: Option<SavedPath>,
    /// Ids, numbers or titles. Empty for all.
    pub problems: Vec<String>,
    pub case_patterns: Vec<String>,
    /// These outrank every setting in the suite.
    pub overrides: Settings,
    pub sandbox: SandboxChoice,
    pub jobs: Option<NonZeroUsize>,
}

impl SuiteRequest {
    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

/// A path that can be serialised even if it is not UTF-8.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedPath(OsString);

impl From<OsString> for SavedPath {
    fn from(path: OsString) -> Self {
        Self(path)
    }
}

impl From<PathBuf> for SavedPath {
    fn from(path: PathBuf) -> Self {
        Self(path.into())
    }
}

impl std::ops::Deref for SavedPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        Path::new(&self.0)
    }
}
