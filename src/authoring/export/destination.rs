//! Writes a kit whole, or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind::AlreadyExists;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};

use super::kit::{Kit, KitFile};
use super::settings::expressible;
use super::{archive, replacing};
use crate::config::{Config, Settings};
use crate::judge::{RunSpec, files_below};
use crate::suite::{CaseFilter, Catalog, Content, Problem};
use crate::util::{digest, files, text};

impl Kit<'_> {
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let (real, shown) = (files::resolve(folder), text::path(folder));
        ensure!(
            !real.components().any(|part| part == Component::ParentDir),
            "{shown} leads through a folder that does not exist; give it without the `..`"
        );
        // A link can put a problem's folder outside the cases folder.
        let catalog = &self.workspace.catalog;
        let problem_folders = catalog.problems.iter().map(|info| &info.folder);
        for cases in [&catalog.folder].into_iter().chain(problem_folders) {
            ensure!(
                !real.starts_with(files::resolve(cases)),
                "{shown} is inside {}, which holds the suite's cases; export to a folder outside it",
                text::path(cases)
            );
        }
        if files::extension(folder) == "zip" && !folder.is_dir() {
            archive::ensure_replaceable(folder)?;
            let draft = tempfile::tempdir()?;
            let written = self
                .write_into(draft.path(), &[])
                .and_then(|()| archive::pack(draft.path(), folder));
            return written.with_context(|| format!("nothing was written to {shown}"));
        }
        let earlier = replacing::earlier_kit(folder)?;
        let made: Vec<&Path> = real.ancestors().take_while(|path| !path.exists()).collect();
        let written = self.write_into(&real, &earlier);
        if written.is_err() {
            // The first error is the one to report.
            made.into_iter().for_each(|path| drop(fs::remove_dir(path)));
        }
        written.with_context(|| format!("nothing was written to {shown}"))
    }

    /// Drafts the kit inside `folder`, which may be a mount point and so cannot be renamed over.
    fn write_into(&self, folder: &Path, earlier: &[PathBuf]) -> Result<()> {
        fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new().prefix(".grader-").tempdir_in(folder)?;
        for (place, file) in &self.files {
            self.workspace.listener.cancel_token().check()?;
            write_file(&draft.path().join(place), file)
                .with_context(|| format!("cannot write {}", text::path(place)))?;
        }
        self.verify(draft.path())?;
        replacing::record(draft.path())?;
        let replaced = tempfile::Builder::new().prefix(".grader-").tempdir_in(folder)?;
        let old =
            earlier.iter().map(|path| (path.clone(), replaced.path().join(files::name(path))));
        let new = fs::read_dir(draft.path())?.collect::<io::Result<Vec<_>>>()?;
        let mut moved: Vec<(PathBuf, PathBuf)> = Vec::new();
        for (from, to) in
            old.chain(new.iter().map(|entry| (entry.path(), folder.join(entry.file_name()))))
        {
            let is_free = !files::is_taken(&to);
            let outcome = if is_free { fs::rename(&from, &to) } else { Err(AlreadyExists.into()) };
            if let Err(error) = outcome {
                moved.iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
                bail!("cannot write {}: {error}", text::path(to));
            }
            moved.push((from, to));
        }
        Ok(())
    }

    /// Reads the written kit as a student's grader will, and compares each case with its original.
    fn verify(&self, folder: &Path) -> Result<()> {
        let catalog = Catalog::read(&Config::read(folder)?, None)?;
        let filter = CaseFilter { cases: &[], flags: &Settings::default(), needs_expected: true };
        let (copies, originals) =
            (digests(&filter.load(&catalog.problems)?), digests(&self.problems));
        let mut names = originals.keys().chain(copies.keys());
        let differing = names.find(|name| originals.get(*name) != copies.get(*name));
        let Some((id, case)) = differing else { return Ok(()) };
        let (id, case) = (text::visible(id), text::visible(case));
        bail!(
            "a grader.toml cannot say how the case {case} of {id} is judged; leave it out with -p or --case"
        )
    }
}

/// A digest of all that decides each case's verdict, by problem and case name.
fn digests(problems: &[Problem]) -> BTreeMap<(String, String), String> {
    let mut digests = BTreeMap::new();
    for problem in problems {
        for mut case in problem.cases.iter().cloned() {
            // A kit gives points to whole groups, so one case's share may be rounded differently.
            (case.settings, case.scoring.points) = (expressible(&case.settings), 0.0);
            case.options.score_rules = None;
            let mut spec = RunSpec::without_programs(problem, &case);
            spec.hide_answers(&case);
            // A kit has in `NAME.files/` and `NAME.stdin` what placeholders gave.
            let (given, folder) = (&mut spec.given, case.options.files.as_deref());
            let stdin = given.standard_input(given.copies_input());
            let names =
                folder.iter().flat_map(|folder| files_below(folder, true).unwrap_or_default());
            let own = names
                .filter_map(|name| Some((digest::of(&Content::File(&folder?.join(&name))), name)));
            let copies =
                given.copies().into_iter().map(|(name, content)| (digest::of(&content), name));
            let files = BTreeSet::from_iter(
                own.chain(copies).map(|(digest, name)| (digest, name.into_os_string())),
            );
            (given.stdin, given.files, given.invocation) = (Some(stdin), None, None);
            given.input.get_or_insert(Content::EMPTY);
            let digest = digest::of(&(spec, files, case.scoring.is_hidden));
            digests.insert((problem.info.id.clone(), case.name), digest);
        }
    }
    digests
}

fn write_file(path: &Path, file: &KitFile) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match file {
        KitFile::Folder => fs::create_dir_all(path),
        KitFile::Bytes(bytes) => fs::write(path, bytes),
        KitFile::CopyOf(original) => fs::copy(original, path).map(drop),
    }
}
