use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::archive::{self, EntryContent};

use super::unpack::Unpacker;

use crate::reference::testing::{joined, seeded, spliced};

const PATH_PIECES: &[&str] = &["a", "b.c", "/", "/", "/", "..", ".", "\\", "é", "\0", " ", ".zip"];

pub fn zipped(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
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

fn seven_zipped(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    archive.set_content_methods(vec![
        sevenz_rust2::encoder_options::Lzma2Options::from_level(0).into(),
    ]);
    for (name, content) in entries {
        let entry = sevenz_rust2::ArchiveEntry::new_file(name.as_ref());
        archive.push_archive_entry(entry, Some(content.as_ref())).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The entries as each kind of archive.
fn archives(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<Vec<u8>> {
    let tar = tarred(entries);
    let mut xz =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    let mut bz2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    xz.write_all(&tar).and(bz2.write_all(&tar)).unwrap();
    vec![
        zipped(entries),
        seven_zipped(entries),
        gzipped(&tar),
        xz.finish().unwrap(),
        bz2.finish().unwrap(),
        tar,
    ]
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
        files in btree_map("(d/|林/){0,2}[a-cé][a-c -]{0,120}\\.c", vec(any::<u8>(), 0..20), 1..4), kind in 0..6_usize,
    ) {
        let entries: Vec<_> = files.iter().collect();
        let bytes = archives(&entries).swap_remove(kind);
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &bytes).unwrap();
        prop_assert!(archive::names(file.path()).unwrap().iter().eq(files.keys()));
        prop_assert_eq!(unpacked_archive(&bytes), Ok(files.into_values().collect()));
    }

    #[test]
    fn a_damaged_archive_is_the_uploads_fault_or_has_the_right_bytes(
        bytes in spliced(
            // A bare tar has no checksum of its content.
            select(archives(&[("d/a.c", "int main;")])[..5].to_vec()),
            vec(any::<u8>(), 0..4),
            1..3,
        ),
    ) {
        if let Ok(contents) = unpacked_archive(&bytes) {
            prop_assert!(contents.iter().all(|content| content == b"int main;"), "{:?}", contents);
        }
    }
}
