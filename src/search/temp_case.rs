//! A case in a temporary folder, for running programs on an input that is not stored yet.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};
use tempfile::NamedTempFile;

use crate::judge::{CapturedOutput, Ending, RunResult};
use crate::model::{Outcome, Verdict};
use crate::suite::{Case, Expectation};
use crate::util::text;

pub struct TempCase {
    input: NamedTempFile,
    expected: NamedTempFile,
}

impl TempCase {
    pub fn new(folder: &Path) -> Result<Self> {
        let builder = tempfile::Builder::new();
        // Made by hand to get an ordinary mode, since a program may run as another user.
        let create = || builder.make_in(folder, |path| File::create_new(path)).map_err(unwritable);
        Ok(Self { input: create()?, expected: create()? })
    }

    /// A copy of `template` that has this input, and expects no output yet.
    pub fn with_input(&self, template: &Case, input: &[u8]) -> Result<Case> {
        let mut case = template.clone();
        case.replace_input(overwrite(&self.input, input)?);
        // Only a rule can be right for more than the template's own input.
        for expected in [&mut case.expected, &mut case.options.stderr] {
            if !matches!(expected, Expectation::Rule(_)) {
                *expected = Expectation::default();
            }
        }
        case.options.expected_files = None;
        Ok(case)
    }

    pub fn set_expected(&self, case: &mut Case, output: Option<&[u8]>) -> Result<()> {
        if let Some(bytes) = output.filter(|_| case.expected.is_missing()) {
            case.expected = Expectation::Files(vec![overwrite(&self.expected, bytes)?]);
        }
        Ok(())
    }
}

fn overwrite(temp: &NamedTempFile, content: &[u8]) -> Result<PathBuf> {
    // Emptying the file first would make some file systems flush it to disk each time.
    temp.as_file().write_all_at(content, 0).map_err(unwritable)?;
    temp.as_file().set_len(content.len() as u64).map_err(unwritable)?;
    Ok(temp.path().to_owned())
}

fn unwritable(error: io::Error) -> Error {
    let (folder, fix) = (text::path(std::env::temp_dir()), "make room there, or set TMPDIR");
    anyhow!("cannot keep an input or its output in {folder}: {error}; {fix}")
}

/// A run's main output, which an interactive problem does not have. The error is a failed run.
pub fn main_output(result: RunResult) -> Result<Option<CapturedOutput>, Box<Outcome>> {
    let outcome = result.outcome();
    match result.outputs.into_iter().next() {
        Some(output) if output.exists && result.ending == Ending::AsExpected => Ok(Some(output)),
        None if outcome.verdict == Verdict::Ac => Ok(None),
        _ => Err(Box::new(outcome)),
    }
}

pub fn bytes_of(output: &CapturedOutput) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::copy(&mut output.outputs.actual(), &mut bytes)?;
    Ok(bytes)
}
