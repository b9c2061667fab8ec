//! Reads a zip, a tar or a folder as one list of named entries.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use crate::util::{files, text};

/// Listing a compressed tar means decompressing all of it, so its size needs a limit.
const MAX_TAR_BYTES: u64 = 8 << 30;
const MAX_ENTRIES: usize = 500_000;
/// A tar of a few megabytes can hold gigabytes of names.
const MAX_NAME_BYTES: usize = 128 << 20;
const MAX_LINK_BYTES: u64 = 4096;

pub enum EntryContent<'a> {
    File(&'a mut dyn Read),
    Folder,
    /// A symbolic link's target, relative to the link's folder.
    Link(String),
    /// The reason, worded to follow the entry's name, such as "is a broken link".
    Unreadable(String),
}

/// Every entry's name, with `/` between its parts and after a folder's.
pub fn names(path: &Path) -> io::Result<Vec<String>> {
    if is_zip(path)? {
        return zip_names(&mut ZipArchive::new(BufReader::new(File::open(path)?))?);
    }
    let (mut names, mut name_bytes) = (Vec::new(), 0);
    visit(path, &mut |name, _| {
        name_bytes += name.len();
        if name_bytes > MAX_NAME_BYTES {
            let limit = text::size(MAX_NAME_BYTES as u64);
            return Err(io::Error::other(format!("its names are over the limit of {limit}")));
        }
        names.push(name.to_owned());
        Ok(())
    })?;
    Ok(names)
}

pub type Visitor<'a> = dyn FnMut(&str, EntryContent<'_>) -> io::Result<()> + 'a;

pub fn visit(path: &Path, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let mut count = 0;
    let mut counting = |name: &str, content: EntryContent<'_>| {
        count += 1;
        check_count(count)?;
        visitor(name, content)
    };
    if path.is_dir() {
        visit_folder(path, &mut counting)
    } else if is_zip(path)? {
        visit_zip(path, &mut counting)
    } else {
        visit_tar(path, &mut counting)
    }
}

fn check_count(entries: usize) -> io::Result<()> {
    if entries > MAX_ENTRIES {
        return Err(io::Error::other(format!("it is over the limit of {MAX_ENTRIES} entries")));
    }
    Ok(())
}

/// Checks the first bytes, since archives often have the wrong extension.
fn is_zip(path: &Path) -> io::Result<bool> {
    // An archive is read more than once, which a pipe does not allow.
    if files::is_special(path) {
        return Err(io::Error::other("it is a device or a pipe; give a file or a folder"));
    }
    Ok(!path.is_dir() && files::head(path, 2)? == b"PK")
}

fn zip_names(zip: &mut ZipArchive<BufReader<File>>) -> io::Result<Vec<String>> {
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

fn visit_zip(path: &Path, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let mut zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
    for (index, name) in zip_names(&mut zip)?.iter().enumerate() {
        let mut entry = zip.by_index(index);
        let content = match &mut entry {
            Err(error) => EntryContent::Unreadable(format!("cannot be unpacked ({error})")),
            Ok(_) if name.ends_with('/') => EntryContent::Folder,
            Ok(link) if link.is_symlink() => match io::read_to_string(link.take(MAX_LINK_BYTES)) {
                Ok(target) => EntryContent::Link(target),
                Err(_) => EntryContent::Unreadable("is a broken link".to_owned()),
            },
            Ok(file) => EntryContent::File(file),
        };
        visitor(name, content)?;
    }
    Ok(())
}

fn visit_tar(path: &Path, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let head = files::head(path, 512)?;
    let file = BufReader::new(File::open(path)?);
    let reader: Box<dyn Read> = match head.as_slice() {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
        _ if head.get(257..262) == Some(b"ustar") => Box::new(file),
        _ => return Err(io::Error::other("it is not a zip or tar archive")),
    };
    let mut archive = tar::Archive::new(reader.take(MAX_TAR_BYTES));
    // Long names are read here, as the crate would load one of any length into memory.
    let mut long_name = None;
    let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    for entry in archive.entries()?.raw(true) {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        if kind.is_gnu_longname() || kind.is_pax_local_extensions() {
            let mut bytes = Vec::new();
            entry.take(16 * MAX_LINK_BYTES).read_to_end(&mut bytes)?;
            let name = if kind.is_gnu_longname() {
                bytes.split(|&byte| byte == 0).next()
            } else {
                let mut fields = tar::PaxExtensions::new(&bytes).flatten();
                fields.find(|field| field.key_bytes() == b"path").map(|field| field.value_bytes())
            };
            long_name = name.map(lossy).or(long_name);
            continue;
        }
        if kind.is_pax_global_extensions() || kind.is_gnu_longlink() {
            continue;
        }
        let mut name = long_name.take().unwrap_or_else(|| lossy(&entry.path_bytes()));
        let content = if kind.is_dir() {
            name = format!("{}/", name.trim_end_matches('/'));
            EntryContent::Folder
        } else if kind.is_file() {
            EntryContent::File(&mut entry)
        } else if kind.is_symlink() {
            EntryContent::Link(lossy(&entry.link_name_bytes().unwrap_or_default()))
        } else {
            EntryContent::Unreadable("is not an ordinary file".to_owned())
        };
        visitor(&name, content)?;
    }
    // Only the end of a gzip stream holds its checksum.
    let mut rest = archive.into_inner();
    io::copy(&mut rest, &mut io::sink())?;
    if rest.limit() == 0 { Err(io::Error::other("it is over the limit of 8 GiB")) } else { Ok(()) }
}

fn visit_folder(folder: &Path, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let name_of = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| is_submitted(entry, 1)) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let name = error.path().map(name_of).filter(|name| !name.is_empty());
                visitor(&name.ok_or(error)?, EntryContent::Unreadable("cannot be read".into()))?;
                continue;
            }
        };
        let (path, name, kind) = (entry.path(), name_of(entry.path()), entry.file_type());
        if kind.is_dir() {
            visitor(&format!("{name}/"), EntryContent::Folder)?;
        } else if kind.is_file() {
            visit_file(path, &name, visitor)?;
        } else if kind.is_symlink() {
            visitor(&name, EntryContent::Link(path.read_link()?.display().to_string()))?;
        } else {
            visitor(&name, EntryContent::Unreadable("is not an ordinary file".to_owned()))?;
        }
    }
    Ok(())
}

pub fn visit_file(path: &Path, name: &str, visitor: &mut Visitor<'_>) -> io::Result<()> {
    match File::open(path) {
        Ok(mut file) => visitor(name, EntryContent::File(&mut file)),
        Err(error) => visitor(name, EntryContent::Unreadable(format!("cannot be read ({error})"))),
    }
}

/// False for what systems and tools leave behind. A folder at `student_depth` is a student's, even
/// if it has a name such as `venv`.
pub fn is_submitted(entry: &DirEntry, student_depth: usize) -> bool {
    !files::is_ignored_name(entry.file_name())
        && (entry.depth() <= student_depth || !files::is_generated(entry.path()))
}
