//! Moodle: `Ann Abel_77_assignsubmission_file_`, as a folder or in front of a file's name.
//!
//! Group work has the group's name and number in their place. Only the worksheet tells the two
//! apart, so `gradebook` does that.

use regex::regex;

use super::format::{LmsFormat, captured, label_each};
use crate::intake::label::{EntryLabel, EntryLabels, two_that_differ};
use crate::intake::top_level::TopLevel;
use crate::model::Lms;

pub struct MoodleFormat;

impl LmsFormat for MoodleFormat {
    fn lms(&self) -> Lms {
        Lms::Moodle
    }

    fn label(&self, top_level: &TopLevel<'_>) -> EntryLabels {
        let pattern = regex!(r"(?s)^(.*?)(?:_?([0-9]+))?_assignsubmission_[a-z]+(?:_(.*))?$");
        label_each(top_level, |entry, _| {
            let [name, number, file] = captured(pattern, entry)?;
            // The default group has no number.
            let id = [number, name].into_iter().find(|id| !id.is_empty())?;
            Some(EntryLabel::new(Some(Lms::Moodle), id, name, file))
        })
    }

    fn contradiction<'a>(&self, labels: &'a EntryLabels) -> Option<[&'a str; 2]> {
        two_that_differ(labels, |_, label| label.student.name.clone())
    }
}
