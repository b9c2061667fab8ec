//! Reads a zip.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use zip::ZipArchive;

use super::entry::{EntryContent, Visitor, check_count};
use crate::util::files;

pub fn names(path: &Path) -> io::Result<Vec<String>> {
    decoded_names(&mut ZipArchive::new(BufReader::new(File::open(path)?))?)
}

fn decoded_names(zip: &mut ZipArchive<BufReader<File>>) -> io::Result<Vec<String>> {
    check_count(zip.len())?;
    let mut raw = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index)?;
        raw.push((entry.name_raw().to_vec(), entry.name()?.into_owned()));
    }
    // An old zip does not say which encoding its names are in. The crate assumes CP437, the format's
    // default, but East Asian Windows writes its own multi-byte code page.
    let names = raw.iter().map(|(bytes, _)| &bytes[..]);
    let not_utf8 = Vec::from_iter(names.filter(|name| str::from_utf8(name).is_err())).join(&b'\n');
    // In CP437, an accented letter and the next letter can look like one East Asian character.
    let has_a_run = not_utf8.windows(3).any(|run| run.iter().all(|byte| !byte.is_ascii()));
    let guess = files::decode(&not_utf8).encoding;
    // With no usable guess, decoding as UTF-8 fails, which leaves the name in CP437.
    let encoding = if has_a_run && !guess.is_single_byte() { guess } else { encoding_rs::UTF_8 };
    let decode = |(bytes, in_cp437): &(Vec<u8>, String)| {
        let guessed = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        let name = str::from_utf8(bytes).ok().or(guessed.as_deref());
        name.unwrap_or(in_cp437).replace('\\', "/")
    };
    Ok(raw.iter().map(decode).collect())
}

pub fn visit(path: &Path, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let mut zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
    for (index, name) in decoded_names(&mut zip)?.iter().enumerate() {
        let mut entry = zip.by_index(index);
        let content = match &mut entry {
            Err(error) => EntryContent::Unreadable(format!("cannot be unpacked ({error})")),
            Ok(_) if name.ends_with('/') => EntryContent::Folder,
            Ok(link) if link.is_symlink() => EntryContent::link(link),
            Ok(file) => EntryContent::File(file),
        };
        visitor(name, content)?;
    }
    Ok(())
}
