//! Short digests of values and files, for cache keys.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::{Serialize, Serializer};
use walkdir::WalkDir;

use super::files::{self, Stamp};

/// The digest of a value's JSON, as 32 hexadecimal digits.
pub fn of(value: &impl Serialize) -> String {
    let mut hasher = blake3::Hasher::new();
    // Only a map with keys that are not text can fail here, which is a bug, and would weaken a key.
    serde_json::to_writer(BufWriter::new(&mut hasher), value).expect("the value is serialisable");
    short(hasher.finalize())
}

pub fn of_bytes(bytes: &[u8]) -> String {
    short(blake3::hash(bytes))
}

pub fn of_reader(content: impl io::Read) -> io::Result<String> {
    Ok(short(blake3::Hasher::new().update_reader(content)?.finalize()))
}

/// The digest of a file's content. It is read again only if it has changed since the last call.
pub fn of_file(path: &Path) -> io::Result<String> {
    static KNOWN: Mutex<BTreeMap<PathBuf, (Stamp, String)>> = Mutex::new(BTreeMap::new());
    let stamp = Stamp::of(&path.metadata()?);
    if let Some((_, digest)) = KNOWN.lock().get(path).filter(|(then, _)| *then == stamp) {
        return Ok(digest.clone());
    }
    let digest = short(files::digest(path)?);
    KNOWN.lock().insert(path.to_owned(), (stamp, digest.clone()));
    Ok(digest)
}

/// The digest of all that a copy of the folder would have: names, contents, executable bits and
/// empty folders.
pub fn of_folder(folder: &Path) -> io::Result<String> {
    let mut entries = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path();
        let content = entry.file_type().is_file().then(|| of_file(path)).transpose()?;
        let name = path.strip_prefix(folder).unwrap_or(path).as_os_str().to_owned();
        entries.push((name, content, files::is_executable(path)));
    }
    Ok(of(&entries))
}

/// Serialises a value by its `Debug` form, which, unlike JSON, can spell any path.
pub fn by_debug<S: Serializer>(value: &impl Debug, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{value:?}"))
}

fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}
