//! The names that Canvas, Moodle, Blackboard and Gradescope give the entries of a download.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Lms, Student};

/// What one top-level name of a download says.
#[derive(Clone, Debug)]
pub struct Label {
    /// For Blackboard the id still has the assignment's name in front, and for Gradescope it is
    /// the folder's name. Both need the rest of the download.
    pub student: Student,
    /// Sorts one student's attempts, oldest first.
    pub attempt: String,
    /// The name that the student gave the file. It is empty for a folder of the student's files,
    /// and for Blackboard's page about an attempt.
    pub file: String,
    /// Canvas numbers files in the order of their upload.
    pub upload_number: u64,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub fn read(name: &str) -> Option<Label> {
    static MOODLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)^(.*?)_?([0-9]+)_assignsubmission_[a-z]+(?:_(.*))?$"));
    static BLACKBOARD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^(.+_.+)_attempt_([0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(.+))$")
    });
    static GRADESCOPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^submission_([0-9]+)$"));
    static ANONYMOUS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?s)^()((?:LATE|late)_)?anon_([0-9A-Za-z]+)_(?:([0-9]+)_(.+)|(text\.html|link\.html))$",
        )
    });
    static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^(.*?)_((?:LATE|late)_)?([0-9]+)_(?:([0-9]+)_(.+)|(text\.html|link\.html))$")
    });

    let label = |lms, id: &str, name: &str, attempt: &str, file: &str| Label {
        student: Student {
            id: id.to_owned(),
            name: Some(name.to_owned()).filter(|name| !name.is_empty()),
            late: false,
            lms: Some(lms),
        },
        attempt: attempt.to_owned(),
        file: file.to_owned(),
        upload_number: 0,
    };
    let parts = |pattern: &Regex| {
        Some(
            pattern
                .captures(name)?
                .iter()
                .map(|part| part.map_or("", |part| part.as_str()))
                .collect::<Vec<_>>(),
        )
    };
    if let Some([_, name, id, file]) = parts(&MOODLE).as_deref() {
        return Some(label(Lms::Moodle, id, name, "", file));
    }
    if let Some([_, owner, time, file]) = parts(&BLACKBOARD).as_deref() {
        return Some(label(Lms::Blackboard, owner, "", time, file));
    }
    if let Some([folder, number]) = parts(&GRADESCOPE).as_deref() {
        return Some(label(Lms::Gradescope, folder, "", &format!("{number:0>20}"), ""));
    }
    let found = parts(&ANONYMOUS).or_else(|| parts(&CANVAS))?;
    let [_, name, late, id, number, file, page] = found.as_slice() else { return None };
    let mut label = label(Lms::Canvas, id, name, "", if file.is_empty() { page } else { file });
    label.student.late = !late.is_empty();
    label.upload_number = number.parse().unwrap_or(0);
    Some(label)
}

/// Canvas turns a second `Main.java` into `Main-1.java`, and `a.tar.gz` into `a.tar-1.gz`.
/// A browser makes `Main (1).java`.
pub fn without_canvas_suffix(file: &str) -> Option<String> {
    static SUFFIXED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)^(.+?)(?:-[0-9]{1,2}| ?\([0-9]{1,2}\))(\.[^.]*)?$"));
    let found = SUFFIXED.captures(file)?;
    Some(format!("{}{}", &found[1], found.get(2).map_or("", |extension| extension.as_str())))
}

/// The name and username on Blackboard's page about an attempt, whatever its language.
pub fn blackboard_person(page: &str) -> Option<(String, String)> {
    let (_, person) = page.lines().next()?.split_once([':', '：'])?;
    let (name, username) = person.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim().to_owned(), username.to_owned()))
}

/// Both the assignment's name and a username may hold underscores. What all `owners` start with
/// is taken for the assignment.
pub fn blackboard_username<'a>(owner: &'a str, owners: &[&str]) -> &'a str {
    let mut ends = owner.rmatch_indices('_').map(|(at, _)| at + 1).filter(|&end| end < owner.len());
    let shared = ends.find(|&end| owners.iter().all(|other| other.starts_with(&owner[..end])));
    &owner[shared.or_else(|| Some(owner.rfind('_')? + 1)).unwrap_or(0)..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_systems_names_are_read() {
        for (name, lms, id, late, file) in [
            ("exampleann_12_345_q_1_2_a.c", Lms::Canvas, "12", false, "q_1_2_a.c"),
            ("exampleann_LATE_12_345_a.c", Lms::Canvas, "12", true, "a.c"),
            ("exampleann_12_text.html", Lms::Canvas, "12", false, "text.html"),
            ("LATE_anon_aB3x9_345_a.c", Lms::Canvas, "aB3x9", true, "a.c"),
            ("Ann Example_77_assignsubmission_file_", Lms::Moodle, "77", false, ""),
            ("Ann Example 2_77_assignsubmission_file_my_a.c", Lms::Moodle, "77", false, "my_a.c"),
            (
                "Lab_1_2_ann_attempt_2026-01-02-03-04-05_a.c",
                Lms::Blackboard,
                "Lab_1_2_ann",
                false,
                "a.c",
            ),
            ("submission_9", Lms::Gradescope, "submission_9", false, ""),
        ] {
            let Label { student, file: found, .. } = read(name).unwrap();
            assert_eq!(
                (student.lms, &*student.id, student.late, &*found),
                (Some(lms), id, late, file),
                "{name}"
            );
        }
        assert!(["ann", "ann_2.c", "submission_x"].iter().all(|name| read(name).is_none()));
    }

    proptest! {
        #![proptest_config(crate::reference::testing::seeded(256))]

        #[test]
        fn a_canvas_name_gives_back_its_id_and_file_whatever_the_file_is_called(
            name in "[a-zé林]{0,8}", id in 1..u32::MAX, file in "[_0-9a-zé .\\-]{1,20}",
        ) {
            let label = read(&format!("{name}_{id}_5_{file}")).unwrap();
            prop_assert_eq!((label.student.id, &label.file), (id.to_string(), &file));
            prop_assert!(without_canvas_suffix(&file).is_none_or(|shorter| shorter.len() < file.len()));
            prop_assert!(file.ends_with(blackboard_username(&file, &[&name, &file])));
        }
    }
}
