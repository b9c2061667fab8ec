//! Receives a program's output as it arrives.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::{SpooledData, SpooledTempFile};

use super::bytes::{OutputBytes, OutputPair, common_prefix};
use super::explain::{self, Difference};
use super::modes;
use crate::model::Comparison;

const IN_MEMORY_BYTES: usize = 256 << 10;

/// Compares output with the expected file as it arrives. Stores it from the first difference on.
pub struct OutputComparer {
    outputs: ComparedOutput<SpooledTempFile>,
    buffer: Vec<u8>,
}

/// The expected and the actual output of a run.
pub struct ComparedOutput<Storage = SpooledData> {
    expected: Option<File>,
    expected_bytes: u64,
    actual_bytes: u64,
    /// The length of the prefix that the two share.
    matched: u64,
    /// The actual output after that prefix: in memory if it is short, else in a temporary file.
    rest: Storage,
}

impl OutputComparer {
    /// With no file, the expected output is empty.
    pub fn new(expected: Option<File>) -> io::Result<Self> {
        let expected_bytes = if let Some(file) = &expected { file.metadata()?.len() } else { 0 };
        let rest = SpooledTempFile::new(IN_MEMORY_BYTES);
        let outputs =
            ComparedOutput { expected, expected_bytes, actual_bytes: 0, matched: 0, rest };
        Ok(Self { outputs, buffer: Vec::new() })
    }

    pub fn finish(self) -> ComparedOutput {
        let ComparedOutput { expected, expected_bytes, actual_bytes, matched, rest } = self.outputs;
        ComparedOutput { expected, expected_bytes, actual_bytes, matched, rest: rest.into_inner() }
    }
}

impl Write for OutputComparer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let ComparedOutput { expected, expected_bytes, actual_bytes, matched, rest } =
            &mut self.outputs;
        let mut shared = 0;
        if let Some(expected) = expected.as_mut().filter(|_| matched == actual_bytes) {
            let length = (*expected_bytes - *matched).min(bytes.len() as u64) as usize;
            self.buffer.resize(self.buffer.len().max(length), 0);
            let wanted = &mut self.buffer[..length];
            expected.read_exact(wanted)?;
            shared = if *wanted == bytes[..length] { length } else { common_prefix(wanted, bytes) };
            *matched += shared as u64;
        }
        *actual_bytes += bytes.len() as u64;
        rest.write_all(&bytes[shared..]).map_err(|error| {
            let folder = std::env::temp_dir();
            let message = format!("cannot keep the output in {}: {error}", folder.display());
            io::Error::new(error.kind(), message)
        })?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl ComparedOutput {
    pub fn are_identical(&self) -> bool {
        self.matched == self.actual_bytes && self.matched == self.expected_bytes
    }

    /// The first difference that `comparison` does not allow, or `None` if the output passes.
    pub fn difference(&self, comparison: &Comparison) -> io::Result<Option<Difference>> {
        if self.are_identical() {
            return Ok(None);
        }
        let expected = self.view(self.expected_bytes, self.expected_bytes);
        let actual = self.view(self.matched, self.actual_bytes);
        let pair = OutputPair { expected, actual, offset: self.matched };
        let difference = if modes::is_exact(comparison) {
            Some(explain::explain(&pair))
        } else {
            let violation = modes::first_violation(&pair, comparison);
            violation.map(|found| explain::explain_violation(&pair, &found, comparison))
        };
        pair.expected.check()?;
        pair.actual.check()?;
        Ok(difference)
    }

    /// Identifies the actual output among those for the same expected file. The matching prefix is
    /// hashed by its length alone, so it need not be read again.
    pub fn digest(&self) -> io::Result<String> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.matched.to_le_bytes());
        let rest = OutputBytes::new(None, 0, &self.rest, self.actual_bytes - self.matched);
        hasher.update_reader(rest)?;
        Ok(hasher.finalize().to_hex()[..16].to_owned())
    }

    /// All that the program printed.
    pub fn actual(&self) -> OutputBytes<'_> {
        self.view(self.matched, self.actual_bytes)
    }

    /// The first `from_file` bytes of the expected file, followed by `rest` up to `length`.
    fn view(&self, from_file: u64, length: u64) -> OutputBytes<'_> {
        OutputBytes::new(self.expected.as_ref(), from_file, &self.rest, length)
    }
}

/// The first difference between two files that `comparison` does not allow.
pub fn compare_files(
    expected: &Path,
    actual: &Path,
    comparison: &Comparison,
) -> io::Result<Option<Difference>> {
    let mut comparer = OutputComparer::new(Some(File::open(expected)?))?;
    io::copy(&mut File::open(actual)?, &mut comparer)?;
    comparer.finish().difference(comparison)
}
