//! What comes of trying one input on a program.

use std::time::{Duration, Instant};

use super::error::{TrialError, TrialResult};
use crate::judge::RunResult;
use crate::model::{Outcome, Verdict};

/// So much of a wrong output is kept.
pub const OUTPUT_BYTES: usize = 8 << 10;

pub struct FailingInput {
    pub input: Vec<u8>,
    /// The reference's output, unless the problem is interactive.
    pub expected: Option<Vec<u8>>,
    /// The start of the program's output.
    pub got: Vec<u8>,
    pub outcome: Outcome,
}

impl FailingInput {
    pub fn new(result: &RunResult, input: &[u8], expected: Option<Vec<u8>>) -> Self {
        let got =
            result.outputs.first().map(|main| main.outputs.actual().slice(0, OUTPUT_BYTES + 1));
        Self {
            input: input.to_vec(),
            expected,
            got: got.unwrap_or_default(),
            outcome: result.outcome(),
        }
    }
}

/// The result of trying one input.
pub enum Trial {
    /// Has the CPU time.
    Passed(Duration),
    Failed(Box<FailingInput>),
    Invalid(String),
    ReferenceFailed(Outcome),
    Broken(TrialError),
    /// Ctrl-C or the deadline ended it.
    Stopped,
}

impl Trial {
    pub(super) fn of(result: &RunResult, input: &[u8], expected: Option<Vec<u8>>) -> Self {
        let outcome = result.outcome();
        let unjudged = || "the program could not be judged".to_owned();
        match outcome.verdict {
            Verdict::Ac => Self::Passed(outcome.cpu()),
            Verdict::Skipped => Self::Stopped,
            Verdict::Error => Self::Broken(TrialError::new(unjudged(), outcome.failure)),
            _ => Self::Failed(Box::new(FailingInput::new(result, input, expected))),
        }
    }

    /// For an input that ought to be good, so that only the program may fail on it.
    pub fn into_failure(self, origin: &str, input: &[u8]) -> TrialResult<Option<FailingInput>> {
        Err(match self {
            Self::Passed(_) | Self::Stopped => return Ok(None),
            Self::Failed(failure) => return Ok(Some(*failure)),
            Self::Invalid(reason) => TrialError::invalid_input(origin, &reason, input),
            Self::ReferenceFailed(outcome) => TrialError::reference_failed(origin, outcome),
            Self::Broken(error) => {
                TrialError { cause: format!("{} (on {origin})", error.cause), ..error }
            }
        })
    }
}

#[derive(Clone, Copy)]
pub struct TrialOptions {
    /// Otherwise an input is validated only if the program does not pass it, which saves a run.
    pub validates_first: bool,
    /// The program's time limit.
    pub time: Duration,
    pub deadline: Option<Instant>,
}
