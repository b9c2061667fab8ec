//! Canvas: `abelann_[LATE_]USERID_FILEID_sum.c`, or `[LATE_]anon_ID_FILEID_sum.c` if anonymous.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use super::format::{EntryLabel, EntryLabels, LmsFormat, StudentNotes, TopLevelEntries, groups};
use crate::intake::assignment::Assignment;
use crate::model::Lms;
use crate::util::text;

pub struct CanvasFormat;

impl LmsFormat for CanvasFormat {
    fn parse_name(&self, name: &str) -> Option<EntryLabel> {
        let anonymous = regex!(
            r"(?s)^()((?:LATE|late)_)?anon_([0-9A-Za-z]+)_(?:([0-9]+)_(.+)|(text\.html|link\.html))$"
        );
        let named = regex!(
            r"(?s)^(.*?)_((?:LATE|late)_)?([0-9]+)_(?:([0-9]+)_(.+)|(text\.html|link\.html))$"
        );
        let [student, late, id, number, file, page] =
            groups(anonymous, name).or_else(|| groups(named, name))?;
        let file = if file.is_empty() { page } else { file };
        let mut label = EntryLabel::new(Lms::Canvas, id, student, file);
        label.student.late = !late.is_empty();
        label.upload_number = number.parse().unwrap_or(0);
        Some(label)
    }

    /// Canvas makes no folders. It also gives each file its own number, so `lab_1_2_ann.c` and
    /// `lab_1_2_bob.c` did not come from it.
    fn drop_false_matches(&self, entries: &TopLevelEntries, labels: &mut EntryLabels) {
        let numbers = labels.values().map(|label| (&label.student.id, label.upload_number));
        let is_one_number = matches!(Vec::from_iter(BTreeSet::from_iter(numbers))[..], [(_, 1..)]);
        let is_coincidence = entries.len() > 1 && labels.len() == entries.len() && is_one_number;
        labels.retain(|name, label| !(is_canvas(label) && (entries[name] || is_coincidence)));
    }

    /// Of `Main.java` and its re-upload `Main-1.java`, keeps the later one, as `Main.java`.
    fn undo_renames(
        &self,
        labels: &mut EntryLabels,
        assignment: &dyn Assignment,
        notes: &mut StudentNotes,
    ) {
        let mut versions: BTreeMap<(String, String), BTreeSet<(u64, String)>> = BTreeMap::new();
        for (entry, label) in labels.iter().filter(|(_, label)| is_canvas(label)) {
            // `problem-1.c` may be the file's real name.
            let original = without_reupload_suffix(&label.file)
                .filter(|_| !assignment.is_problem_file(&label.file));
            let key = (label.student.id.clone(), original.unwrap_or_else(|| label.file.clone()));
            versions.entry(key).or_default().insert((label.upload_number, entry.clone()));
        }
        for ((id, original), mut entries) in versions {
            // With no `part.c` and no problem called `part`, `part-1.c` and `part-2.c` are two files.
            let are_one_file = entries.len() == 1
                || entries.iter().any(|(_, entry)| labels[entry].file == original)
                || assignment.mentions_a_problem(&original);
            let Some((_, latest)) = entries.pop_last().filter(|_| are_one_file) else { continue };
            let notes = notes.entry(id).or_default();
            for older in entries.iter().filter_map(|(_, entry)| labels.remove(entry)) {
                notes.push(format!("dropped {}, an older upload", text::visible(older.file)));
            }
            if let Some(label) = labels.get_mut(&latest).filter(|label| label.file != original) {
                let renamed = text::visible(std::mem::replace(&mut label.file, original));
                notes.push(format!("renamed {renamed} to {}", text::visible(&label.file)));
            }
        }
    }
}

fn is_canvas(label: &EntryLabel) -> bool {
    label.student.lms == Some(Lms::Canvas)
}

/// Canvas turns a second `Main.java` into `Main-1.java`, and `a.tar.gz` into `a.tar-1.gz`.
/// A browser makes `Main (1).java`.
pub fn without_reupload_suffix(file: &str) -> Option<String> {
    let pattern = regex!(r"(?s)^(.+?)(?:-[0-9]{1,2}| ?\([0-9]{1,2}\))(\.[^.]*)?$");
    groups(pattern, file).map(|[stem, extension]| format!("{stem}{extension}"))
}
