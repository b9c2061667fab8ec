//! Everyone's feedback in one archive, named as Canvas, Moodle or Brightspace takes it back.

use std::io::{Cursor, Write};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::feedback;
use super::style::Style;
use crate::model::{Lms, Results, Student, SubmissionResult};
use crate::util::text;

pub struct FeedbackZip {
    /// `None` if nobody is in it.
    pub bytes: Option<Vec<u8>>,
    /// A summary for staff: where to upload it, and who is left out.
    pub summary: String,
}

/// `None` for partial results, and for a class from any other system.
pub fn render(results: &Results) -> Result<Option<FeedbackZip>> {
    let place = results.students().find_map(|student| match student.lms? {
        Lms::Canvas => Some("Canvas's Re-Upload Submissions"),
        Lms::Moodle => Some("Moodle's Upload multiple feedback files in a zip"),
        Lms::Brightspace => Some("Brightspace's Add Feedback Files"),
        Lms::Blackboard | Lms::Gradescope | Lms::GitHub => None,
    });
    let Some(place) = place.filter(|_| !results.partial) else { return Ok(None) };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let (mut written, mut open, mut unplaced) = (0_usize, Vec::new(), Vec::new());
    for one in results.submissions.iter().filter(|one| !one.is_empty()) {
        let names = entry_names(results, one);
        if one.score.is_none() || names.is_empty() {
            let list = if one.score.is_none() { &mut open } else { &mut unplaced };
            list.push(one.student.to_string());
            continue;
        }
        let feedback = feedback::render(results, one, Style::PLAIN);
        for name in names {
            archive.start_file(name, SimpleFileOptions::DEFAULT)?;
            archive.write_all(feedback.as_bytes())?;
            written += 1;
        }
    }
    let mut lines = Vec::new();
    if written > 0 {
        lines.push(format!("feedback.zip has {}, for {place}.", text::count(written, "file")));
        if results.roster.is_empty() && results.students().any(|it| it.lms == Some(Lms::Moodle)) {
            lines.push("If this is group work, do not upload it before you have graded with the worksheet as --gradebook.".to_owned());
        }
    }
    for (who, cause) in [
        (open, "there is no score yet"),
        (unplaced, "the download has no upload of theirs to attach it to"),
    ] {
        if !who.is_empty() {
            lines.push(format!("Not in feedback.zip, since {cause}: {}.", text::list(who, 12)));
        }
    }
    let bytes = archive.finish()?.into_inner();
    Ok(Some(FeedbackZip { bytes: (written > 0).then_some(bytes), summary: lines.join("\n") }))
}

fn entry_names(results: &Results, one: &SubmissionResult) -> Vec<String> {
    let Student { id, name, lms, upload, .. } = &one.student;
    let name = name.as_deref().unwrap_or_default();
    match (lms, upload) {
        (Some(Lms::Canvas), Some(attachment)) if name.is_empty() => {
            vec![format!("anon_{id}_{attachment}_feedback.txt")]
        }
        // Canvas takes the first two numbers between underscores, so the name must have none.
        (Some(Lms::Canvas), Some(attachment)) => {
            let name: String = name.chars().filter(|c| c.is_alphabetic() || *c == '-').collect();
            let name = if name.is_empty() { "student" } else { &name };
            vec![format!("{name}_{id}_{attachment}_feedback.txt")]
        }
        // A group's download has the group's number, but feedback goes to each participant's.
        (Some(Lms::Moodle), _) => {
            let path = |name: &str, id: &str| {
                let name = name.replace(['_', '/', '\\'], " ");
                let name =
                    Some(name.trim_start_matches(['.', '~', ' '])).filter(|it| !it.is_empty());
                format!("{}_{id}_assignsubmission_file/feedback.txt", name.unwrap_or("Participant"))
            };
            if results.roster.is_empty() {
                return vec![path(name, id)];
            }
            let is_own =
                |entry| results.submission_of(entry).is_some_and(|own| own.student.id == *id);
            let members = results.roster.iter().filter(|entry| is_own(entry));
            let mut names =
                Vec::from_iter(members.map(|it| path(it.name.as_deref().unwrap_or(name), &it.id)));
            names.sort();
            names.dedup();
            names
        }
        (Some(Lms::Brightspace), Some(folder)) => vec![format!("{folder}/feedback.txt")],
        _ => Vec::new(),
    }
}
