//! File names: their parts, which are safe or ignored, and finding a command by its name.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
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

/// The file's extension in lower case, without the dot.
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

/// Escapes any text into one file name, which cannot lead out of its folder.
pub fn safe_name(text: &str) -> String {
    const MAX_BYTES: usize = 200;
    let escape = |(index, c): (usize, char)| {
        let is_unsafe = c.is_control() || "%/\\:*?\"<>|".contains(c) || (index == 0 && c == '.');
        if is_unsafe { format!("%{:02X}", c as u32) } else { c.to_string() }
    };
    let name: String = text.char_indices().map(escape).collect();
    let digest = || blake3::hash(text.as_bytes()).to_hex()[..32].to_owned();
    if name.is_empty() || name.len() > MAX_BYTES { digest() } else { name }
}

const ARCHIVE_EXTENSIONS: [&str; 12] = [
    ".zip", ".7z", ".rar", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2",
    ".tbz", ".tar.zst",
];

/// The name without its extension, if it is an archive's.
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
    let name = name(folder).to_lowercase();
    let is_beside = |project| folder.with_file_name(project).exists();
    let is_build_folder = name == "target" && (is_beside("Cargo.toml") || is_beside("pom.xml"));
    (GENERATED_NAMES.contains(&name.as_str()) || is_build_folder) && folder.is_dir()
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Finds a command as a shell would, in a list of folders such as `PATH` holds.
pub fn find_command(command: &OsStr, folders: &OsStr) -> Option<PathBuf> {
    let found = if command.as_encoded_bytes().contains(&b'/') {
        Some(PathBuf::from(command)).filter(|path| is_executable(path))
    } else {
        let mut candidates = std::env::split_paths(folders).map(|folder| folder.join(command));
        candidates.find(|path| is_executable(path))
    };
    std::path::absolute(found?).ok()
}

pub fn find_on_path(command: impl AsRef<OsStr>) -> Option<PathBuf> {
    find_command(command.as_ref(), &user_path())
}

pub fn user_path() -> OsString {
    std::env::var_os("PATH").unwrap_or_default()
}
