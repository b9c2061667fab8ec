//! The exit statuses.

use crate::authoring::Conclusion;
use crate::model::{Results, Verdict};

#[derive(Clone, Copy)]
pub enum Status {
    Success = 0,
    Failure = 1,
    Error = 2,
    Interrupted = 130,
}

impl Status {
    /// Students' failures do not fail the command. Only an `ERROR` does.
    pub fn of_a_class(results: &Results) -> Self {
        if results.has_errors() { Self::Error } else { Self::Success }
    }

    pub fn of_one_program(results: &Results) -> Self {
        if results.has(Verdict::needs_review) {
            Self::Error
        } else if results.cases().any(|case| case.standing().fails_the_run())
            || results.entries().any(|(_, problem)| !problem.deductions.is_empty())
        {
            Self::Failure
        } else {
            Self::Success
        }
    }
}

impl From<Conclusion> for Status {
    fn from(conclusion: Conclusion) -> Self {
        match conclusion {
            Conclusion::Success => Self::Success,
            Conclusion::Failure => Self::Failure,
            Conclusion::Error => Self::Error,
            Conclusion::Interrupted => Self::Interrupted,
        }
    }
}
