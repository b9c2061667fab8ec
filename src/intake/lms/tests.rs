//! Random classes in each LMS's naming must give back every student and every file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::Result;
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use regex::regex;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::gradescope;
use crate::intake::tests::zipped;
use crate::intake::{FileClassifier, Intake};
use crate::model::{Lms, LmsChoice, Upload};
use crate::reference::testing::{joined, seeded, spliced};
use crate::util::files;

#[rustfmt::skip]
const NAME_PIECES: &[&str] = &[
    "_", "_", "7", "99999999999999999999999", "ann", "林", "\n", ".c", "-1", " (2)", "LATE", "anon",
    "_12_345_", "text.html", "_assignsubmission_file", "_attempt_2026-01-02-03-04-05", ".txt",
    "submission_", "3_question_4_5_", "1-2 - ", " - Mar 2, 2026 915 AM", " - 2026 15", " - ", "/a",
];
#[rustfmt::skip]
const RECEIPT_PIECES: &[&str] = &[
    "Name: ", "Ann (ann)", " (", ")", "\n", "\n\tFile: ", "a.c", "../", "_", "林", "L_ann", "\r", "：",
];
const METADATA: &str = "submission_1:\n  :submitters:\n  - :name: Ann\n    :sid: 007\n    :email: a@b\n  :score: 0.0\n";
const YAML_PIECES: &[&str] =
    &["", "\n", " ", "- ", ": ", "[", "{", "'", "&a ", "*a", "!x ", "~", "\0"];

struct NoProblems;

impl FileClassifier for NoProblems {
    fn is_problem_file(&self, _: &str) -> bool {
        false
    }

    fn mentions_a_problem(&self, _: &str) -> bool {
        false
    }

    fn may_be_code(&self, _: &str) -> bool {
        true
    }

    fn is_program(&self, _: &Path) -> bool {
        false
    }

    fn is_suite_path(&self, _: &Path) -> bool {
        false
    }
}

/// What a zip with these entries was read as.
struct ReadClass {
    uploads: Vec<Upload>,
    notes: String,
    /// Each student's files, by their content, with their names.
    files: BTreeMap<String, BTreeMap<String, String>>,
}

fn read(entries: &[(String, String)], choice: LmsChoice) -> Result<ReadClass> {
    let home = TempDir::new().unwrap();
    let download = home.path().join("class.zip");
    fs::write(&download, zipped(entries)).unwrap();
    let mut unpacked = || Ok(home.path().join("unpacked"));
    let class = Intake::new(&NoProblems, choice, &mut unpacked).read(&[download])?;
    let uploads = Vec::from_iter(class.uploads.into_iter().flatten());
    let mut files: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for upload in &uploads {
        let paths = WalkDir::new(&upload.path).into_iter().map(|entry| entry.unwrap().into_path());
        let own =
            paths.filter_map(|path| Some((fs::read_to_string(&path).ok()?, files::name(&path))));
        files.entry(upload.student.id.clone()).or_default().extend(own);
    }
    Ok(ReadClass { uploads, notes: class.notes.concat(), files })
}

/// By id: a name, a number for a group's name to end in, and the names of some files.
type Class = BTreeMap<u32, (String, u8, BTreeSet<String>)>;

fn class() -> impl Strategy<Value = Class> {
    let name = "[A-Zé林Ж][a-z0-9林]{0,3}((_| |-| - |\\.|'|, )[a-z0-9Ж]{0,2}){0,2}[a-zé林]";
    let file = "([0-9]{1,6}_){0,2}[a-zé林][_0-9a-zЖ .-]{0,6}[a-z]\\.(c|py|txt)";
    // Canvas would take `a-1.b.c` for a second upload of `a.b.c`.
    let file = file.prop_filter("no suffix", |file| !regex!(r"-[0-9]+\.").is_match(file));
    btree_map(100..999_999_u32, (name, 1..40_u8, btree_set(file, 1..4)), 2..6)
}

/// One of a student's files, with all that an LMS may put in its name.
struct Handed<'a> {
    id: u32,
    name: &'a str,
    group: u8,
    number: usize,
    file: &'a str,
}

/// `entry` names each file in the download, and `id` gives what a student's id must be read as.
fn check(
    class: &Class,
    lms: Option<Lms>,
    mut entries: Vec<(String, String)>,
    entry: impl Fn(&Handed<'_>) -> String,
    id: impl Fn(u32, &str) -> String,
) -> Result<(), TestCaseError> {
    let mut expected: BTreeMap<String, BTreeMap<String, String>> = BTreeMap::new();
    for (&user, (name, group, files)) in class {
        for file in files {
            let (content, number) = (format!("file {}", entries.len()), 5_000_000 + entries.len());
            entries.push((
                entry(&Handed { id: user, name, group: *group, number, file }),
                content.clone(),
            ));
            expected.entry(id(user, name)).or_default().insert(content, file.clone());
        }
    }
    let found = read(&entries, LmsChoice::Guess)
        .map_err(|error| TestCaseError::fail(format!("{error:#}")))?;
    prop_assert_eq!(found.files, expected, "{:?}", entries);
    prop_assert!(
        found
            .uploads
            .iter()
            .all(|one| one.student.lms == lms && one.fault.is_none() && one.unread.is_none())
    );
    Ok(())
}

fn number(id: u32, _: &str) -> String {
    id.to_string()
}

/// A name as Canvas puts it in front of a file's.
fn in_canvas(name: &str) -> String {
    let name = regex!(r"_([0-9]+)_").replace_all(name, "$1").to_lowercase();
    regex!(r"\W").replace_all(&name, "").into_owned()
}

fn username(id: u32, name: &str) -> String {
    format!("{}{id}", name.replace([' ', '\'', ','], ""))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_canvas_class_comes_back(class in class(), are_groups: bool) {
        let entry = |one: &Handed<'_>| {
            let group = if are_groups { format!("_{}", one.group) } else { String::new() };
            let late = if one.id.is_multiple_of(5) { "LATE_" } else { "" };
            format!("{}_{late}{}_{}_{}", in_canvas(&format!("{}{group}", one.name)), one.id, one.number, one.file)
        };
        check(&class, Some(Lms::Canvas), Vec::new(), entry, number)?;
    }

    #[test]
    fn a_canvas_quiz_comes_back(class in class()) {
        let entry = |one: &Handed<'_>| {
            let name = in_canvas(&one.name.replace(' ', "_"));
            format!("{name}{}_question_55_{}_{}", one.id, one.number, one.file)
        };
        check(&class, Some(Lms::Canvas), Vec::new(), entry, number)?;
    }

    #[test]
    fn a_moodle_class_comes_back(class in class(), joint in select(&["/", "_/", "_"][..])) {
        let entry = |one: &Handed<'_>| {
            format!("{} {}_{}_assignsubmission_file{joint}{}", one.name.replace('_', " "), one.group, one.id, one.file)
        };
        check(&class, Some(Lms::Moodle), Vec::new(), entry, number)?;
    }

    #[test]
    fn a_blackboard_class_comes_back(
        class in class(), title in "Lab[_ .-][0-9林]{1,2}(_a)?", word in select(&["attempt", "forsøg", "尝试"][..]), mangles: bool,
    ) {
        let attempt = |id, name: &str| format!("{title}_{}_{word}_2026-03-02-09-00-00", username(id, name));
        let stored = |id, name: &str, file: &str| match mangles {
            true => format!("{title}{}", crate::util::digest::of(&(id, file))),
            false => format!("{}_{}", attempt(id, name), file.replace(' ', "20")),
        };
        let receipt = |(&id, (name, _, files)): (&u32, &(String, u8, BTreeSet<String>))| {
            let listed = files.iter().map(|file| format!("\tFirst: {file}\r\n\tNow: {}\r\n\r\n", stored(id, name, file)));
            let header = format!("Navn: {name} ({})\r\nOpgave: {title}\r\n\r\nFiler:\r\n", username(id, name));
            (attempt(id, name) + ".txt", header + &listed.collect::<String>())
        };
        let entry = |one: &Handed<'_>| stored(one.id, one.name, one.file);
        check(&class, Some(Lms::Blackboard), class.iter().map(receipt).collect(), entry, username)?;
    }

    #[test]
    fn a_brightspace_class_comes_back(
        class in class(), joint in select(&["/", " - "][..]),
        time in select(&["Mar 2, 2026 915 AM", "2 maart 2026 21_15", "2026-03-02 0915", "2.3.2026 9.15"][..]),
    ) {
        let entry = |one: &Handed<'_>| format!("{}-88 - {} - {time}{joint}{}", one.id, one.name, one.file);
        check(&class, Some(Lms::Brightspace), vec![("index.html".into(), String::new())], entry, number)?;
    }

    #[test]
    fn a_github_class_comes_back(class in class(), slug in "lab(-[0-9a]){0,2}") {
        let entry = |one: &Handed<'_>| format!("{slug}-submissions/{slug}-{}/{}", username(one.id, one.name), one.file);
        check(&class, Some(Lms::GitHub), Vec::new(), entry, username)?;
    }

    #[test]
    fn a_gradescope_class_comes_back(class in class()) {
        let record = |id: &u32| format!("submission_{}:\n  :submitters:\n  - :sid: {id}\n", id + 1);
        let metadata = vec![(gradescope::METADATA.to_owned(), class.keys().map(record).collect())];
        let entry = |one: &Handed<'_>| format!("submission_{}/{}", one.id + 1, one.file);
        check(&class, Some(Lms::Gradescope), metadata, entry, number)?;
    }

    #[test]
    fn a_class_of_plain_folders_comes_back(class in class()) {
        let entry = |one: &Handed<'_>| format!("{}/{}", username(one.id, one.name), one.file);
        check(&class, None, Vec::new(), entry, username)?;
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_file_is_someones_or_is_listed_or_the_download_is_refused(
        names in btree_set(joined(NAME_PIECES, 5), 1..6), receipt in joined(RECEIPT_PIECES, 12),
        choice in select([&Lms::ALL.map(LmsChoice::Declared)[..], &[LmsChoice::Guess; 9], &[LmsChoice::Plain]].concat()),
    ) {
        let entries = Vec::from_iter(names.iter().enumerate().map(|(index, name)| (name.clone(), format!("{index}{receipt}"))));
        let class = match read(&entries, choice) {
            Ok(class) => class,
            Err(error) => {
                let message = format!("{error:#}");
                prop_assert!(message.contains("--lms") || message.contains("no submissions"), "{}", message);
                return Ok(());
            }
        };
        let is_flagged = |upload: &Upload| {
            upload.fault.is_some() || upload.unread.is_some() || upload.notes.iter().any(|note| note.starts_with("dropped"))
        };
        for (name, content) in &entries {
            let is_junk = name.split(['/', '_']).any(|part| part.is_empty() || part.starts_with('.')) || name.contains(" - .");
            let is_owned = class.files.values().any(|own| own.contains_key(content));
            let is_listed = class.notes.contains(&crate::util::text::visible(name.trim_end_matches("/a")));
            let is_a_receipt = name.ends_with("-05.txt");
            prop_assert!(is_junk || is_owned || is_listed || is_a_receipt || class.uploads.iter().any(is_flagged), "{:?}", name);
        }
    }

    #[test]
    fn two_entries_of_a_class_folder_are_never_one_student(names in btree_set("a(\\.c|\\.py){0,2}(/x)?", 2..6)) {
        let tops = BTreeSet::from_iter(names.iter().map(|name| name.trim_end_matches("/x")));
        prop_assume!(tops.len() == names.len());
        let entries = Vec::from_iter(names.iter().map(|name| (name.clone(), String::new())));
        prop_assert_eq!(read(&entries, LmsChoice::Guess).unwrap().files.len(), names.len());
    }

    #[test]
    fn two_people_in_gradescope_never_share_an_id(sids in vec(select(&["7", "'7 '", "007", "''", "~"][..]), 1..5), have_emails: bool) {
        let entry = |(n, sid)| {
            let email = if have_emails { format!("p{n}@example.org") } else { String::new() };
            format!("submission_{n}:\n  :submitters:\n  - :name: P{n}\n    :sid: {sid}\n    :email: {email}\n")
        };
        let metadata: String = sids.iter().enumerate().map(entry).collect();
        let folders = gradescope::submitters(metadata.as_bytes()).unwrap();
        let by_id: HashMap<_, _> = folders.values().flatten().map(|student| (&*student.id, student)).collect();
        prop_assert_eq!(by_id.len(), sids.len());
        prop_assert_eq!(by_id.contains_key("007"), sids.iter().filter(|sid| **sid == "007").count() == 1);
    }

    #[test]
    fn mangled_metadata_gives_tidy_ids_or_is_refused(bytes in spliced(Just(METADATA), select(YAML_PIECES), 0..4)) {
        match gradescope::submitters(&bytes) {
            Ok(folders) => for (folder, team) in folders {
                let is_tidy = |id: &str| id == folder || (!id.is_empty() && id == id.trim());
                prop_assert!(team.iter().all(|one| is_tidy(&one.id)));
            },
            Err(error) => prop_assert!(error.to_string().starts_with(gradescope::METADATA)),
        }
    }
}
