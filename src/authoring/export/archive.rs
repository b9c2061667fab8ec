//! A kit as a zip, with one folder in it.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::util::{digest, files, text};

/// Starts the comment of a kit's zip. A digest of its files follows.
const COMMENT: &str = "A practice kit, written by grader";

fn comment_for<R: Read + Seek>(archive: &mut ZipArchive<R>) -> Result<String> {
    let count = archive.len();
    let entry = |index| archive.by_index_raw(index).map(|it| (it.name_raw().to_vec(), it.crc32()));
    let entries: Vec<_> = (0..count).map(entry).collect::<Result<_, _>>()?;
    Ok(format!("{COMMENT} {}", digest::of(&entries)))
}

pub fn ensure_replaceable(path: &Path) -> Result<()> {
    if !files::is_taken(path) {
        return Ok(());
    }
    let (archive, shown) =
        (File::open(path).ok().and_then(|file| ZipArchive::new(file).ok()), text::path(path));
    let kit = archive.filter(|it| it.comment().starts_with(COMMENT.as_bytes()));
    let mut kit = kit.with_context(|| {
        format!("{shown} exists and is no kit, so it is not replaced; give another name")
    })?;
    ensure!(
        comment_for(&mut kit)?.as_bytes() == kit.comment(),
        "{shown} changed since the kit was written, and that would be lost; move it away, or give another name"
    );
    Ok(())
}

pub fn pack(kit: &Path, path: &Path) -> Result<()> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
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
    let mut packed = archive.finish_into_readable()?;
    let comment = comment_for(&mut packed)?;
    let mut archive = ZipWriter::new_append(packed.into_inner())?;
    archive.set_comment(comment)?;
    Ok(files::write_atomically(path, &archive.finish()?.into_inner()[..])?)
}
