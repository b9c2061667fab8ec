//! The learning management systems (LMSs) whose downloads can be read.
//!
//! To add one, implement [`LmsFormat`] in a new file here, list it in [`formats`], and add a variant
//! to `model::Lms`.

pub mod blackboard;
pub mod canvas;
mod format;
pub mod gradescope;
mod moodle;

pub use self::format::{
    DownloadFile, EntryLabel, EntryLabels, LmsFormat, StudentNotes, TopLevelEntries,
};

/// The first format that can parse a name gets it. Canvas is last, as its pattern is the loosest.
pub fn formats() -> Vec<Box<dyn LmsFormat>> {
    vec![
        Box::new(gradescope::GradescopeFormat::default()),
        Box::new(moodle::MoodleFormat),
        Box::new(blackboard::BlackboardFormat::default()),
        Box::new(canvas::CanvasFormat),
    ]
}

pub fn parse_name(name: &str) -> Option<EntryLabel> {
    formats().iter().find_map(|format| format.parse_name(name))
}

pub fn is_metadata_file(name: &str) -> bool {
    formats().iter().any(|format| format.metadata_file() == Some(name))
}
