//! A case that exists only for as long as programs are tried on it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::judge::{BuiltPrograms, CapturedOutput, Judge};
use crate::model::{Outcome, Verdict};
use crate::sandbox::Worker;
use crate::suite::Case;

/// A file that is written again and again.
pub struct Sheet {
    pub path: PathBuf,
    file: File,
}

impl Sheet {
    fn new(path: PathBuf) -> io::Result<Self> {
        Ok(Self { file: File::create_new(&path)?, path })
    }

    pub fn write(&mut self, mut content: impl Read) -> Result<(), String> {
        // Emptying the file first would make some file systems flush it to disk each time.
        let written = self.file.rewind().and_then(|()| io::copy(&mut content, &mut self.file));
        written.and_then(|length| self.file.set_len(length)).map_err(unwritable)
    }
}

pub struct TempCase {
    pub input: Sheet,
    pub expected: Sheet,
    _folder: TempDir,
}

fn unwritable(error: io::Error) -> String {
    format!(
        "cannot keep an input or its output in {}: {error}; make room there, or set TMPDIR",
        crate::util::text::path(std::env::temp_dir())
    )
}

impl TempCase {
    pub fn new(scratch: &Path) -> Result<Self, String> {
        let make = || {
            let folder = TempDir::new_in(scratch)?;
            let sheet = |name| Sheet::new(folder.path().join(name));
            Ok(Self { input: sheet("input")?, expected: sheet("expected")?, _folder: folder })
        };
        make().map_err(unwritable)
    }

    /// A case like `model` with this input, of which nothing is expected yet.
    pub fn case_like(&self, model: &Case) -> Case {
        let mut case = model.clone();
        case.input = Some(self.input.path.clone());
        case.expected.clear();
        // These hold for the model's own input only.
        (case.options.stderr, case.options.expected_files) = (None, None);
        case
    }
}

/// The reference's output, which an interactive problem does not have. The error is its failure.
pub fn answer(
    judge: &Judge<'_>,
    worker: &mut Worker<'_>,
    reference: &BuiltPrograms,
    case: &Case,
) -> Result<Option<CapturedOutput>, Outcome> {
    let result = judge.run(worker, &reference.spec(case), &|| false);
    let outcome = result.outcome();
    match result.outputs.and_then(|products| products.into_iter().next()) {
        Some(output) if output.exists => Ok(Some(output)),
        None if outcome.verdict == Verdict::Ac => Ok(None),
        _ => Err(outcome),
    }
}
