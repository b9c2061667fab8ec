//! One thing that a check has to say.

use std::path::Path;

use crate::model::{Failure, Mismatch, Outcome};
use crate::suite::Case;
use crate::util::text;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Mended,
    Sound,
    /// So that silence is never taken for a pass.
    NotChecked,
    Warning,
    Fault,
    /// It should have been checked, and could not be.
    Error,
}

#[derive(Clone)]
pub struct Finding {
    pub severity: Severity,
    /// The file, the cause and the mend. Any further lines are what a program said.
    pub message: String,
    pub failure: Option<(Option<Mismatch>, Box<Failure>)>,
    /// Findings of one kind are folded under the first. Each is then listed by its short name.
    pub fold: Option<(String, String)>,
}

impl Severity {
    pub fn of(self, message: impl Into<String>) -> Finding {
        Finding { severity: self, message: message.into(), failure: None, fold: None }
    }
}

impl Finding {
    pub(super) fn folded(self, kind: impl Into<String>, name: impl Into<String>) -> Self {
        Self { fold: Some((kind.into(), name.into())), ..self }
    }

    pub(super) fn because(self, failure: &Failure) -> Self {
        Self { failure: Some((None, Box::new(failure.clone()))), ..self }
    }

    pub(super) fn showing(self, outcome: &Outcome) -> Self {
        Self { failure: outcome.failure.clone().map(|failure| (outcome.mismatch, failure)), ..self }
    }
}

/// The file by which a message names a case.
pub(super) fn file_of(case: &Case) -> String {
    text::path(case.input.as_ref().or(case.expected.first()).unwrap_or(&case.stem))
}

pub(super) fn unreadable(path: &Path, error: &std::io::Error) -> Finding {
    let shown = text::path(path);
    Severity::Error.of(format!("cannot read {shown}: {error}")).folded("unreadable", shown)
}
