//! Moodle: `Ann Abel_77_assignsubmission_file_`, as a folder or in front of a file's name.

use regex::regex;

use super::format::{EntryLabel, LmsFormat, groups};
use crate::model::Lms;

pub struct MoodleFormat;

impl LmsFormat for MoodleFormat {
    fn parse_name(&self, name: &str) -> Option<EntryLabel> {
        let pattern = regex!(r"(?s)^(.*?)_?([0-9]+)_assignsubmission_[a-z]+(?:_(.*))?$");
        let [student, id, file] = groups(pattern, name)?;
        Some(EntryLabel::new(Lms::Moodle, id, student, file))
    }
}
