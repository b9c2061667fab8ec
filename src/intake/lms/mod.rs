//! The learning management systems (LMSs) whose downloads can be read. docs/architecture.md says
//! how to add one.

mod blackboard;
mod brightspace;
mod canvas;
mod format;
mod github;
mod gradescope;
mod moodle;
#[cfg(test)]
mod tests;

pub use self::format::LmsFormat;
use crate::model::{Lms, LmsChoice};

/// If two formats match the same number of entries, the first wins. So the loosest patterns come
/// last.
pub fn formats(choice: LmsChoice) -> Vec<Box<dyn LmsFormat>> {
    vec![
        Box::new(gradescope::GradescopeFormat),
        Box::new(moodle::MoodleFormat),
        Box::new(brightspace::BrightspaceFormat),
        Box::new(blackboard::BlackboardFormat::default()),
        Box::new(canvas::CanvasFormat { is_declared: choice == LmsChoice::Declared(Lms::Canvas) }),
        Box::new(github::GitHubFormat::new(choice == LmsChoice::Declared(Lms::GitHub))),
    ]
}
