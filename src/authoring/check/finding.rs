//! A fault, a warning or any other result that `check` reports.

use std::path::Path;

use crate::model::{Failure, Mismatch, Outcome};
use crate::suite::Case;
use crate::util::text;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Fixed,
    Passed,
    /// So that silence is never taken for a pass.
    NotChecked,
    Warning,
    Fault,
    /// Something should have been checked, and could not be.
    Error,
}

pub struct Finding {
    pub severity: Severity,
    /// The file, the cause and the fix. Any further lines are what a program printed.
    pub message: String,
    pub failure: Option<(Option<Mismatch>, Box<Failure>)>,
    /// A kind and a short name. Past the first few of a kind, findings are listed by name only.
    pub fold: Option<(String, String)>,
}

impl Severity {
    pub fn of(self, message: impl Into<String>) -> Finding {
        Finding { severity: self, message: message.into(), failure: None, fold: None }
    }
}

impl Finding {
    pub fn folded(self, kind: impl Into<String>, name: impl Into<String>) -> Self {
        Self { fold: Some((kind.into(), name.into())), ..self }
    }

    /// Folds it under the case's name.
    pub fn folded_case(self, kind: impl Into<String>, case: &Case) -> Self {
        self.folded(kind, text::visible(&case.name))
    }

    pub fn is_same_kind(&self, other: &Self) -> bool {
        let folds = self.fold.as_ref().zip(other.fold.as_ref());
        self.severity == other.severity && folds.is_some_and(|(own, its)| own.0 == its.0)
    }

    pub fn with_outcome(self, outcome: &Outcome) -> Self {
        Self { failure: outcome.failure.clone().map(|failure| (outcome.mismatch, failure)), ..self }
    }
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> Finding {
    let shown = text::path(path);
    Severity::Error.of(format!("cannot read {shown}: {error}")).folded("unreadable", shown)
}
