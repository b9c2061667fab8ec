use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::archive::{self, EntryContent};
use super::assignment::Assignment;
use super::lms::{self, blackboard, canvas, gradescope};
use super::owners::EntryOwners;
use super::unpack::Unpacker;
use crate::model::Lms;
use crate::reference::testing::{joined, seeded, spliced};

#[rustfmt::skip]
const LABEL_PIECES: &[&str] = &[
    "_", "_", "7", "99999999999999999999999", "ann", "林", "\n", ".c", "-1", " (2)", "LATE", "anon",
    "_12_345_", "text.html", "_assignsubmission_file", "_attempt_2026-01-02-03-04-05", ".txt",
    "submission_",
];
const PATH_PIECES: &[&str] = &["a", "b.c", "/", "/", "/", "..", ".", "\\", "é", "\0", " ", ".zip"];
const METADATA: &str = "submission_1:\n  :submitters:\n  - :name: Ann\n    :sid: 007\n    :email: a@b\n  :score: 0.0\n";
const YAML_PIECES: &[&str] =
    &["", "\n", " ", "- ", ": ", "[", "{", "'", "&a ", "*a", "!x ", "~", "\0"];

fn zipped(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Names go in as GNU's long ones, which the crate does not check.
fn tarred(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    let mut append = |kind, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        tar.append(&header, bytes).unwrap();
    };
    for (name, content) in entries {
        append(tar::EntryType::GNULongName, name.as_ref().as_bytes());
        append(tar::EntryType::Regular, content.as_ref());
    }
    tar.into_inner().unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Gives the upload's fault, or else the content of each file that came of it.
fn unpacked(add: impl FnOnce(&mut Unpacker) -> io::Result<()>) -> Result<Vec<Vec<u8>>, String> {
    let home = TempDir::new().unwrap();
    // Deep enough that even a name that got out would stay in the test's own folder.
    let own = home.path().join("1/2/3/4/5/6/own");
    let mut unpacker = Unpacker::new(own.clone()).unwrap();
    add(&mut unpacker).and_then(|()| unpacker.finish()).expect("the machine is not at fault");
    let mut contents = Vec::new();
    for entry in WalkDir::new(home.path()).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let is_inside = path.starts_with(&own) || own.starts_with(&path);
        assert!(is_inside && !path.is_symlink(), "{path:?}");
        contents.extend(fs::read(path));
    }
    assert!(unpacker.fault.is_none() || contents.is_empty());
    unpacker.fault.map_or(Ok(contents), Err)
}

fn unpacked_archive(bytes: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    unpacked(|unpacker| unpacker.add("work.zip", EntryContent::File(&mut &*bytes)))
}

#[test]
fn a_submission_may_reach_each_limit_but_not_pass_it() {
    // Links count as files, and those that lead nowhere cost no writing.
    let link = || EntryContent::Link("x".into());
    let files = |count| unpacked(|to| (0..count).try_for_each(|n| to.add(&format!("{n}"), link())));
    let depth = |levels: usize| {
        let name = &"/a".repeat(levels)[1..];
        unpacked(|unpacker| unpacker.add(name, EntryContent::File(&mut io::empty())))
    };
    let nesting = |archives: usize| {
        let wrap = |inner, _| zipped(&[("inner.zip", inner)]);
        unpacked_archive(&(1..archives).fold(zipped(&[("a.c", "")]), wrap))
    };
    for (at_the_limit, past_it, limit) in [
        (files(5000), files(5001), "5000 files"),
        (depth(16), depth(17), "16 levels"),
        (nesting(3), nesting(4), "3 archives"),
    ] {
        at_the_limit.unwrap();
        assert!(past_it.unwrap_err().contains(limit));
    }
}

#[test]
#[ignore = "needs some seconds and 128 MiB of memory"]
fn a_download_with_endless_names_is_refused() {
    let home = TempDir::new().unwrap();
    let entry = tarred(&[("n".repeat(64 << 10), "")]);
    // Without the two blocks that end an archive, so that copies can follow each other.
    let member = gzipped(&entry[..entry.len() - 1024]);
    fs::write(home.path().join("class.tgz"), member.repeat(2049)).unwrap();
    let error = archive::names(&home.path().join("class.tgz")).unwrap_err();
    assert!(error.to_string().contains("names are over the limit of 128 MiB"), "{error}");
}

#[test]
fn endless_metadata_is_refused_not_cut_short() {
    let error = crate::util::files::read_limited(io::repeat(b' '), 1024).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::FileTooLarge);
    assert_eq!(crate::util::files::read_limited(io::repeat(b' ').take(9), 9).unwrap().len(), 9);
}

#[test]
fn each_systems_names_are_read() {
    let blackboard_name = "Lab_1_2_ann_attempt_2026-01-02-03-04-05_a.c";
    for (name, lms, id, late, file) in [
        ("exampleann_12_345_q_1_2_a.c", Lms::Canvas, "12", false, "q_1_2_a.c"),
        ("exampleann_LATE_12_345_a.c", Lms::Canvas, "12", true, "a.c"),
        ("exampleann_12_text.html", Lms::Canvas, "12", false, "text.html"),
        ("LATE_anon_aB3x9_345_a.c", Lms::Canvas, "aB3x9", true, "a.c"),
        ("Ann Example_77_assignsubmission_file_", Lms::Moodle, "77", false, ""),
        ("Ann Example 2_77_assignsubmission_file_my_a.c", Lms::Moodle, "77", false, "my_a.c"),
        (blackboard_name, Lms::Blackboard, "Lab_1_2_ann", false, "a.c"),
        ("submission_9", Lms::Gradescope, "submission_9", false, ""),
    ] {
        let label = lms::parse_name(name).unwrap();
        let found = (label.student.lms, &*label.student.id, label.student.late, &*label.file);
        assert_eq!(found, (Some(lms), id, late, file), "{name}");
    }
    assert!(["ann", "ann_2.c", "submission_x"].iter().all(|name| lms::parse_name(name).is_none()));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_canvas_name_gives_back_its_id_and_file_whatever_the_file_is_called(
        name in "[a-zé林]{0,8}", id in 1..u32::MAX, file in "[_0-9a-zé .\\-]{1,20}",
    ) {
        let label = lms::parse_name(&format!("{name}_{id}_5_{file}")).unwrap();
        prop_assert_eq!((label.student.id, &label.file), (id.to_string(), &file));
        prop_assert!(canvas::without_reupload_suffix(&file).is_none_or(|shorter| shorter.len() < file.len()));
        prop_assert!(file.ends_with(blackboard::guess_username(&file, &[&name, &file])));
    }

    #[test]
    fn a_label_holds_only_what_its_name_does(name in joined(LABEL_PIECES, 7)) {
        if let Some(label) = lms::parse_name(&name) {
            prop_assert!(!label.student.id.is_empty() && name.contains(&label.student.id));
            prop_assert!(name.ends_with(&label.file));
        }
    }

    #[test]
    fn moodle_and_blackboard_names_give_back_their_parts(
        person in "[A-Za-zé林][a-z0-9_ .'-]{0,8}", id in 1..u32::MAX, file in "[_0-9a-zé .\\-]{1,20}",
    ) {
        let moodle = lms::parse_name(&format!("{person}_{id}_assignsubmission_file_{file}")).unwrap();
        let student = moodle.student;
        prop_assert_eq!((student.lms, student.id, &moodle.file), (Some(Lms::Moodle), id.to_string(), &file));
        prop_assert_eq!(student.name.as_ref(), Some(&person));

        let owner = format!("Lab_1_u{id}");
        let label = lms::parse_name(&format!("{owner}_attempt_2026-01-02-03-04-05_{file}")).unwrap();
        prop_assert_eq!((&label.student.id, &*label.attempt, label.file), (&owner, "2026-01-02-03-04-05", file));
        prop_assert_eq!(blackboard::guess_username(&owner, &[&owner, "Lab_1_bo_b"]), format!("u{id}"));
        let page = format!("Name: {person} (u{id})\r\nAssignment: Lab (1)\r\n");
        prop_assert_eq!(blackboard::parse_receipt(&page), Some((person.trim().to_owned(), format!("u{id}"))));
    }

    #[test]
    fn no_entry_of_a_download_goes_unmentioned(entries in btree_map(joined(LABEL_PIECES, 5), any::<bool>(), 0..6)) {
        let owners = EntryOwners::assign(&entries, &NoProblems);
        let dropped = owners.notes.values().flatten().filter(|note| note.starts_with("dropped"));
        prop_assert_eq!(owners.labels.len() + owners.unowned.len() + dropped.count(), entries.len());
    }

    #[test]
    fn two_entries_of_a_class_folder_are_never_one_student(entries in btree_map("a(\\.c|\\.zip){0,2}", any::<bool>(), 0..6)) {
        let ids: BTreeSet<String> = EntryOwners::assign(&entries, &NoProblems).labels.into_values().map(|label| label.student.id).collect();
        prop_assert_eq!(ids.len(), entries.len());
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

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn no_name_or_link_leads_out_of_the_students_folder(
        entries in vec((joined(PATH_PIECES, 6), proptest::option::of(joined(PATH_PIECES, 4))), 1..4),
    ) {
        // An absolute name that got out would land outside the test's folder.
        let names: Vec<_> = entries.iter().map(|(name, _)| (format!("./{name}"), "x")).collect();
        let outcome = unpacked(|unpacker| names.iter().zip(&entries).try_for_each(|((name, _), (_, link))| match link {
            Some(target) => unpacker.add(name, EntryContent::Link(format!("./{target}"))),
            None => unpacker.add(name, EntryContent::File(&mut &b"x"[..])),
        }));
        let climbs = |name: &str| Path::new(name).iter().any(|part| part == "..");
        prop_assert!(outcome.is_err() || !names.iter().any(|(name, _)| climbs(name)));
    }

    #[test]
    fn each_kind_of_archive_gives_back_its_names_and_bytes(
        files in btree_map("(d/|林/){0,2}[a-cé][a-c -]{0,120}\\.c", vec(any::<u8>(), 0..20), 1..4), kind in 0..3,
    ) {
        let entries: Vec<_> = files.iter().collect();
        let bytes = match kind { 0 => zipped(&entries), 1 => tarred(&entries), _ => gzipped(&tarred(&entries)) };
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &bytes).unwrap();
        prop_assert!(archive::names(file.path()).unwrap().iter().eq(files.keys()));
        prop_assert_eq!(unpacked_archive(&bytes), Ok(files.into_values().collect()));
    }

    #[test]
    fn a_damaged_archive_is_the_uploads_fault_or_has_the_right_bytes(
        bytes in spliced(
            select(vec![zipped(&[("d/a.c", "int main;")]), gzipped(&tarred(&[("d/a.c", "int main;")]))]),
            vec(any::<u8>(), 0..4),
            1..3,
        ),
    ) {
        if let Ok(contents) = unpacked_archive(&bytes) {
            prop_assert!(contents.iter().all(|content| content == b"int main;"), "{:?}", contents);
        }
    }
}

struct NoProblems;

impl Assignment for NoProblems {
    fn is_problem_file(&self, _: &str) -> bool {
        false
    }

    fn mentions_a_problem(&self, _: &str) -> bool {
        false
    }

    fn is_program(&self, _: &Path) -> bool {
        false
    }

    fn is_suite_path(&self, _: &Path) -> bool {
        false
    }
}
