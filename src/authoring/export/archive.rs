//! A kit as a zip, with one folder in it.

use std::fs::File;
use std::io::{self, Cursor};
use std::path::Path;

use anyhow::{Result, ensure};
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::util::{files, text};

/// Marks a zip that may be replaced.
const COMMENT: &str = "A practice kit, written by grader";

pub fn ensure_replaceable(path: &Path) -> Result<()> {
    let archive = File::open(path).ok().and_then(|file| ZipArchive::new(file).ok());
    ensure!(
        !files::is_taken(path) || archive.is_some_and(|it| it.comment() == COMMENT.as_bytes()),
        "{} exists and is no kit, so it is not replaced; give another name",
        text::path(path)
    );
    Ok(())
}

pub fn pack(kit: &Path, path: &Path) -> Result<()> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.set_comment(COMMENT)?;
    for entry in WalkDir::new(kit).sort_by_file_name() {
        let entry = entry?;
        let name = Path::new(&files::stem(path)).join(entry.path().strip_prefix(kit)?);
        if entry.file_type().is_dir() {
            archive.add_directory_from_path(name, SimpleFileOptions::DEFAULT)?;
        } else {
            let mode = if files::is_executable(entry.path()) { 0o755 } else { 0o644 };
            archive
                .start_file_from_path(name, SimpleFileOptions::DEFAULT.unix_permissions(mode))?;
            io::copy(&mut File::open(entry.path())?, &mut archive)?;
        }
    }
    Ok(files::write_atomically(path, &archive.finish()?.into_inner()[..])?)
}
