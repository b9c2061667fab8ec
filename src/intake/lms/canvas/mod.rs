//! Canvas: `abelann_[LATE_]USERID_FILEID_sum.c`, or `[LATE_]anon_ID_FILEID_sum.c` if anonymous. A
//! quiz has `abel_annUSERID_question_QUESTIONID_FILEID_sum.c`.

mod group_names;
mod reuploads;

use std::collections::BTreeSet;

use anyhow::Result;
use regex::regex;

use super::format::{LmsFormat, captured, label_each};
use crate::intake::file_classifier::FileClassifier;
use crate::intake::label::{EntryLabel, EntryLabels, two_alike, two_that_differ};
use crate::intake::top_level::TopLevel;
use crate::model::Lms;

pub struct CanvasFormat {
    pub is_declared: bool,
}

impl LmsFormat for CanvasFormat {
    fn lms(&self) -> Lms {
        Lms::Canvas
    }

    fn label(&self, top_level: &TopLevel<'_>) -> EntryLabels {
        // Canvas makes no folders.
        let label_files = |parse: fn(&str) -> Option<EntryLabel>| {
            label_each(top_level, |entry, is_folder| parse(entry).filter(|_| !is_folder))
        };
        let (of_quiz, mut labels) = (label_files(parse_quiz_name), label_files(parse_name));
        // A student may name a file in the other way, so the download as a whole decides.
        if of_quiz.len() > labels.keys().filter(|entry| !of_quiz.contains_key(*entry)).count() {
            return of_quiz;
        }
        group_names::correct(&mut labels);
        // Canvas gives each file its own number, so `lab_1_2_ann.c` and `lab_1_2_bob.c` are not its.
        let numbers = BTreeSet::from_iter(
            labels.values().map(|label| (&label.student.id, label.upload_number)),
        );
        let is_chance = labels.len() > 1 && matches!(Vec::from_iter(numbers)[..], [(_, 1..)]);
        if is_chance && !self.is_declared { EntryLabels::new() } else { labels }
    }

    /// A user has one name, and each of their files has a number and a name of its own.
    fn contradiction<'a>(&self, labels: &'a EntryLabels) -> Option<[&'a str; 2]> {
        let number = |_: &str, label: &EntryLabel| {
            let page = (label.upload_number == 0).then(|| label.file.clone());
            (label.student.id.clone(), label.upload_number, page)
        };
        let file = |_: &str, label: &EntryLabel| {
            (label.student.id.clone(), label.question, label.file.clone())
        };
        // Classes that staff name by hand often repeat a number, and still tell the students apart.
        let has_one_name =
            BTreeSet::from_iter(labels.values().map(|label| &label.student.name)).len() == 1;
        two_that_differ(labels, |_, label| label.student.name.clone())
            .or_else(|| two_alike(labels, number).filter(|_| has_one_name))
            .or_else(|| two_alike(labels, file))
    }

    fn complete(
        &mut self,
        labels: &mut EntryLabels,
        top_level: &TopLevel<'_>,
        assignment: &dyn FileClassifier,
    ) -> Result<()> {
        reuploads::restore_names(labels, top_level, assignment)?;
        keep_questions_apart(labels);
        for label in labels.values_mut().filter(|it| it.question == 0 && it.upload_number > 0) {
            label.student.upload = Some(label.upload_number.to_string());
        }
        Ok(())
    }
}

fn parse_name(entry: &str) -> Option<EntryLabel> {
    let anonymous = regex!(
        r"(?s)^()((?:LATE|late)_)?anon_([0-9A-Za-z]+)_(?:([0-9]+)_(.+)|(text\.html|link\.html))$"
    );
    let named =
        regex!(r"(?s)^(.*?)_((?:LATE|late)_)?([0-9]+)_(?:([0-9]+)_(.+)|(text\.html|link\.html))$");
    let [name, late, id, number, file, page] =
        captured(anonymous, entry).or_else(|| captured(named, entry))?;
    // In a quiz's name, the number after this word is the question's and not the user's.
    if regex!(r"[0-9]_question$").is_match(name) {
        return None;
    }
    let mut label =
        EntryLabel::new(Some(Lms::Canvas), id, name, if file.is_empty() { page } else { file });
    label.student.set_lateness(Some(!late.is_empty()));
    Some(EntryLabel { upload_number: number.parse().unwrap_or(0), ..label })
}

fn parse_quiz_name(entry: &str) -> Option<EntryLabel> {
    let pattern = regex!(r"(?s)^([-\w]*?)([0-9]+)_question_([0-9]+)_([0-9]+)_(.+)$");
    let [name, id, question, number, file] = captured(pattern, entry)?;
    let label = EntryLabel::new(Some(Lms::Canvas), id, name.trim_matches('_'), file);
    Some(EntryLabel {
        question: question.parse().ok()?,
        upload_number: number.parse().ok()?,
        ..label
    })
}

/// Gives each question a folder, if a student used one file name for two of them.
fn keep_questions_apart(labels: &mut EntryLabels) {
    let mut seen = BTreeSet::new();
    let graded = labels.values().filter(|label| !label.is_left_out);
    let repeated = graded.filter(|label| !seen.insert((&label.student.id, &label.file)));
    let students = BTreeSet::from_iter(repeated.map(|label| label.student.id.clone()));
    for label in labels.values_mut().filter(|label| students.contains(&label.student.id)) {
        label.file = format!("question_{}/{}", label.question, label.file);
    }
}
