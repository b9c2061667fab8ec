//! Finding executables.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Finds a command as a shell would, in a list of folders such as `PATH` holds.
pub fn find_command(command: &OsStr, folders: &OsStr) -> Option<PathBuf> {
    let found = if command.as_encoded_bytes().contains(&b'/') {
        Some(PathBuf::from(command)).filter(|path| is_executable(path))
    } else {
        std::env::split_paths(folders)
            .map(|folder| folder.join(command))
            .find(|path| is_executable(path))
    };
    std::path::absolute(found?).ok()
}

pub fn user_path() -> std::ffi::OsString {
    std::env::var_os("PATH").unwrap_or_default()
}
