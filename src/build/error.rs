//! Why a program could not be built.

use crate::util::text;

#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildFailure {
    /// The program's own fault.
    #[error("{cause}:\n{messages}")]
    Rejected { cause: Rejection, messages: String },
    /// It was built, or could be, but a person must say what to run.
    #[error("{0}")]
    Unclear(String),
    /// A fault of the toolchain, the machine or the grader.
    #[error("{0}")]
    Broken(String),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Rejection {
    #[error("The program did not compile")]
    CompileError,
    #[error("The compiler was stopped at its limit of {0}")]
    OverLimit(String),
    #[error("No class has a `public static void main(String[] args)` method")]
    NoMainClass,
}

impl From<anyhow::Error> for BuildFailure {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(text::visible_lines(&format!("{error:#}")))
    }
}
