//! Why a case could not be made or tried: a fault of the setter's programs, or of the machine.

use crate::judge::NotBuilt;
use crate::model::{Failure, Outcome};
use crate::report::{Style, failure};
use crate::util::text;

pub const INPUT_WIDTH: usize = 100;

pub type TrialResult<T> = Result<T, TrialError>;

pub struct TrialError {
    pub cause: String,
    /// What a failed generator printed on standard error.
    pub stderr: String,
    /// The details of the build or run that failed.
    pub failure: Option<Box<Failure>>,
}

impl<E: Into<anyhow::Error>> From<E> for TrialError {
    fn from(error: E) -> Self {
        Self::new(format!("{:#}", error.into()), None)
    }
}

impl TrialError {
    pub fn new(cause: String, failure: Option<Box<Failure>>) -> Self {
        Self { cause, stderr: String::new(), failure }
    }

    /// For `map_err` on the build of the program that has this role.
    pub fn not_built(role: &str) -> impl Fn(NotBuilt) -> Self {
        move |error| Self::new(format!("the {role} cannot be run"), Some(error.failure))
    }

    /// `origin` says which input it was, as in "the generator's input for `7`".
    pub fn reference_failed(origin: &str, outcome: Outcome) -> Self {
        Self::new(format!("the reference gets {} on {origin}", outcome.verdict), outcome.failure)
    }

    pub fn invalid_input(origin: &str, reason: &str, input: &[u8]) -> Self {
        let input = text::excerpt(input, 5, 0, INPUT_WIDTH);
        let failure = Failure { input, ..Failure::because(reason) };
        Self::new(format!("the validator rejects {origin}"), Some(Box::new(failure)))
    }

    /// The cause on the first line, and the details below.
    pub fn render(&self, style: Style) -> String {
        let message = format!("{}\n{}", self.cause, self.stderr);
        let message = text::visible_lines(message.trim_end()).replace('\n', "\n  ");
        let details = self.failure.as_ref().map(|found| failure::details(found, None, style));
        format!("{message}\n{}", details.unwrap_or_default())
    }
}
