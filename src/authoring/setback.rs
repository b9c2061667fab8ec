//! Why the work could not go on: a fault of the setter's programs, or of the machine.

use crate::judge::NotBuilt;
use crate::model::{Failure, Outcome};
use crate::report::{Style, failure};
use crate::util::text;

const INPUT_LINES: usize = 40;
const INPUT_WIDTH: usize = 100;

pub struct AuthoringError {
    pub cause: String,
    /// The build or the run that shows it.
    pub failure: Option<Box<Failure>>,
}

impl From<String> for AuthoringError {
    fn from(cause: String) -> Self {
        Self { cause, failure: None }
    }
}

impl AuthoringError {
    pub fn of_build(role: &str, NotBuilt { failure, .. }: NotBuilt) -> Self {
        Self { cause: format!("the {role} cannot be run"), failure: Some(failure) }
    }

    /// `origin` says which input it was, as in "the input of `gen 7`".
    pub fn of_reference(origin: &str, outcome: Outcome) -> Self {
        Self {
            cause: format!("the reference gets {} on {origin}", outcome.verdict),
            failure: outcome.failure,
        }
    }

    pub fn of_invalid(origin: &str, objection: &str, input: &[u8]) -> Self {
        let failure = Failure {
            input: text::excerpt(input, 5, 0, INPUT_WIDTH),
            ..Failure::because(objection)
        };
        Self { cause: format!("the validator rejects {origin}"), failure: Some(Box::new(failure)) }
    }
}

/// As much of an input as anyone would read, and whether that is all of it.
pub fn shown_input(input: &[u8]) -> (String, bool) {
    let shown = text::excerpt(input, INPUT_LINES, 0, INPUT_WIDTH);
    let is_whole = !shown.contains('…');
    (shown, is_whole)
}

impl AuthoringError {
    /// Its cause on the first line, and the details below.
    pub fn render(&self, style: Style) -> String {
        let cause = text::visible_lines(&self.cause).replace('\n', "\n  ");
        let details = self.failure.as_ref().map(|found| failure::details(found, None, style));
        format!("{cause}\n{}", details.unwrap_or_default())
    }
}
