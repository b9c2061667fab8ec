//! The parts of a path, and names that are safe or to be passed over.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// What systems and editors leave beside real files.
pub fn is_ignored_name(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with('.')
        || (name.starts_with('#') && name.ends_with('#'))
        || name.starts_with("~$")
        || name.ends_with('~')
        || matches!(name.as_str(), "__macosx" | "thumbs.db" | "desktop.ini" | "__pycache__")
}

/// The file's ending in lower case, without the dot.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The real path of a file that may not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.clone(),
    })
}

/// Any text as a file name of its own, which leads nowhere else.
pub fn safe_name(text: &str) -> String {
    const MOST_BYTES: usize = 200;
    let is_unsafe =
        |index, c: char| c.is_control() || "%/\\:*?\"<>|".contains(c) || (index == 0 && c == '.');
    let escape = |(index, c): (usize, char)| {
        if is_unsafe(index, c) { format!("%{:02X}", c as u32) } else { c.to_string() }
    };
    let name: String = text.char_indices().map(escape).collect();
    if name.is_empty() || name.len() > MOST_BYTES {
        blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
    } else {
        name
    }
}

const ARCHIVE_EXTENSIONS: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];

/// The name without its ending, if it is an archive's.
pub fn archive_stem(name: &str) -> Option<&str> {
    let stem = |extension: &&str| {
        let (stem, rest) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        rest.eq_ignore_ascii_case(extension).then_some(stem)
    };
    ARCHIVE_EXTENSIONS.iter().find_map(stem)
}

/// What tools generate. It is large, and holds sources and executables that are not the student's.
pub const GENERATED_NAMES: [&str; 5] =
    ["node_modules", "cmakefiles", "cmake-build-debug", "cmake-build-release", "venv"];

pub fn is_generated(folder: &Path) -> bool {
    let lower_case = name(folder).to_lowercase();
    let is_a_build_folder =
        || ["Cargo.toml", "pom.xml"].iter().any(|project| folder.with_file_name(project).exists());
    (GENERATED_NAMES.contains(&lower_case.as_str())
        || (lower_case == "target" && is_a_build_folder()))
        && folder.is_dir()
}
