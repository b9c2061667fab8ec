//! Says why a program could not be built.

use super::sandbox_hints::build_hint;
use crate::build::BuildFailure;
use crate::model::{CompileClue, Failure, SandboxLevel, Verdict};

/// Why no case can run, with the verdict that they all get.
pub struct NotBuilt {
    pub verdict: Verdict,
    pub failure: Box<Failure>,
}

impl NotBuilt {
    pub fn new(verdict: Verdict, cause: impl Into<String>) -> Self {
        Self { verdict, failure: Box::new(Failure::because(cause)) }
    }

    pub(super) fn of(failure: BuildFailure, clues: &[CompileClue], level: SandboxLevel) -> Self {
        let (cause, messages) = match failure {
            BuildFailure::Unclear(cause) => return Self::new(Verdict::Unclear, cause),
            BuildFailure::Broken(cause) => return Self::new(Verdict::Error, cause),
            BuildFailure::Rejected { cause, messages } => (cause.to_string(), messages),
        };
        let is_seen = |clue: &&CompileClue| {
            clue.sign.regex().is_some_and(|it| it.is_match(messages.as_bytes()))
        };
        match clues.iter().filter(is_seen).max_by_key(|clue| clue.blames_staff) {
            Some(clue) if clue.blames_staff => {
                Self::new(Verdict::Error, format!("{}\n{messages}", clue.cause))
            }
            clue => {
                let hints = Vec::from_iter(build_hint(&messages, level));
                let cause = clue.map_or(cause, |clue| clue.cause.clone());
                Self {
                    verdict: Verdict::Ce,
                    failure: Box::new(Failure { hints, messages, ..Failure::because(cause) }),
                }
            }
        }
    }

    pub(super) fn for_lack_of_hidden_files() -> Self {
        let cause = "The program needs a provided file below secret/ or hidden/, which visible cases do not get. Move that file, or hide the cases";
        Self::new(Verdict::Error, cause)
    }

    /// Keeps a hidden build's messages for staff. Students get those of a `visible` build, unless
    /// that only lacks the hidden main function.
    pub(super) fn without_hidden_text(mut self, visible: Option<Self>) -> Self {
        let messages = visible
            .map(|it| it.failure.messages)
            .filter(|it| !it.contains("undefined reference to `main"));
        self.failure.judge_message =
            std::mem::replace(&mut self.failure.messages, messages.unwrap_or_default());
        self.failure.hints.clear();
        self
    }
}
