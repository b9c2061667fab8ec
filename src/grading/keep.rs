//! Saves what a program wrote, for `run --keep`.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;

use crate::judge::{CapturedOutput, OutputKind};
use crate::suite::{Case, Problem};
use crate::util::{files, text};

/// The endings for standard output, standard error and the folder of other files.
const ENDINGS: [&str; 3] = ["stdout", "stderr", "actual"];

pub struct KeptOutputs {
    folder: PathBuf,
    first_error: Mutex<Option<anyhow::Error>>,
}

impl KeptOutputs {
    /// Fails if the folder cannot be written, or if an output would replace a file of a case.
    pub fn new(folder: &Path, problems: &[Problem]) -> Result<Self> {
        let kept = Self { folder: files::resolve(folder), first_error: Mutex::default() };
        let shown = text::path(folder);
        let writable = files::check_writable(&kept.folder.join("probe"));
        writable.with_context(|| format!("cannot write --keep {shown}"))?;
        let cases = || problems.iter().flat_map(|one| std::iter::repeat(one).zip(&one.cases));
        let places: HashSet<PathBuf> =
            cases().flat_map(|(one, case)| kept.places(one, case)).collect();
        let mut parts =
            cases().flat_map(|(_, case)| case.parts()).map(|(_, path)| files::resolve(path));
        if let Some(part) = parts.find(|path| path.ancestors().any(|it| places.contains(it))) {
            bail!(
                "--keep {shown} would replace {}, which is a part of a case; give another folder",
                text::path(part)
            );
        }
        Ok(kept)
    }

    fn places(&self, problem: &Problem, case: &Case) -> [PathBuf; 3] {
        let stem = self.folder.join(files::safe_name(&problem.info.id)).join(&case.name);
        ENDINGS.map(|ending| stem.with_added_extension(ending))
    }

    /// Replaces what an earlier run kept for this case.
    pub fn save(&self, problem: &Problem, case: &Case, outputs: &[CapturedOutput]) {
        let [stdout, stderr, folder] = self.places(problem, case);
        let write_all = || {
            for removed in
                [fs::remove_file(&stdout), fs::remove_file(&stderr), fs::remove_dir_all(&folder)]
            {
                removed.or_else(|it| {
                    if it.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(it) }
                })?;
            }
            for output in outputs.iter().filter(|output| output.exists) {
                let path = match &output.kind {
                    OutputKind::Main => stdout.clone(),
                    OutputKind::Stderr if output.outputs.actual().len() == 0 => continue,
                    OutputKind::Stderr => stderr.clone(),
                    OutputKind::File(name) => folder.join(name),
                };
                files::write_atomically(&path, output.outputs.actual())?;
            }
            io::Result::Ok(())
        };
        if let Err(error) =
            write_all().with_context(|| format!("cannot keep {}", text::path(&stdout)))
        {
            self.first_error.lock().get_or_insert(error);
        }
    }

    pub fn finish(self) -> Result<()> {
        self.first_error.into_inner().map_or(Ok(()), Err)
    }
}
