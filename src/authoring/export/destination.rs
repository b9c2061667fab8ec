//! Writes a kit whole, or not at all.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Content, Kit};
use crate::suite::Catalog;
use crate::util::files;
use crate::util::text;

impl Kit {
    /// Nothing is left if `go_on` fails.
    pub fn write(
        &self,
        folder: &Path,
        suite: &Catalog,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let (real, shown) = (files::resolve(folder), text::path(folder));
        ensure!(
            !real.components().any(|part| part == Component::ParentDir),
            "{shown} leads through a folder that does not exist; give it without the `..`"
        );
        // A link can put a problem's folder outside the cases folder.
        let mut homes =
            std::iter::once(&suite.folder).chain(suite.problems.iter().map(|info| &info.folder));
        if let Some(cases) = homes.find(|cases| real.starts_with(files::resolve(cases))) {
            bail!(
                "{shown} is inside {}, which holds the suite's cases; export to a folder outside it",
                text::path(cases)
            );
        }
        refuse_if_in_use(folder)?;
        let made: Vec<&Path> = real.ancestors().take_while(|path| !path.exists()).collect();
        let written = self.write_into(&real, go_on);
        if written.is_err() {
            // The first error is the one to report.
            made.into_iter().for_each(|path| drop(fs::remove_dir(path)));
        }
        written.with_context(|| format!("nothing was written to {shown}"))
    }

    /// The draft is inside the folder, which may be a mount point or the current folder.
    fn write_into(&self, folder: &Path, go_on: &dyn Fn() -> Result<()>) -> Result<()> {
        fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new().prefix(".grader-").tempdir_in(folder)?;
        for (place, content) in &self.contents {
            go_on()?;
            put(&draft.path().join(place), content)
                .with_context(|| format!("cannot write {}", text::path(place)))?;
        }
        self.verify(draft.path())?;
        let mut moved: Vec<(PathBuf, PathBuf)> = Vec::new();
        for entry in fs::read_dir(draft.path())?.collect::<io::Result<Vec<_>>>()? {
            let (from, to) = (entry.path(), folder.join(entry.file_name()));
            let outcome = match to.symlink_metadata() {
                Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
                Err(_) => fs::rename(&from, &to),
            };
            if let Err(error) = outcome {
                moved.iter().for_each(|(from, to)| drop(fs::rename(to, from)));
                bail!("cannot write {}: {error}", text::path(to));
            }
            moved.push((from, to));
        }
        Ok(())
    }
}

/// An older kit may hold a case that is hidden now. A `.git` folder and the like may stay.
fn refuse_if_in_use(folder: &Path) -> Result<()> {
    let shown = text::path(folder);
    if folder.symlink_metadata().is_err() {
        return Ok(());
    }
    let entries = fs::read_dir(folder)
        .with_context(|| format!("cannot use {shown} for the kit; give a new or empty folder"))?;
    ensure!(
        entries.flatten().all(|entry| files::is_ignored_name(&entry.file_name())),
        "{shown} is not empty, and a kit is never mixed with other files; empty it, or give a new folder"
    );
    Ok(())
}

fn put(path: &Path, content: &Content) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match content {
        Content::Folder => fs::create_dir_all(path),
        Content::Text(text) => fs::write(path, text),
        Content::CopyOf(original) => fs::copy(original, path).map(drop),
    }
}
