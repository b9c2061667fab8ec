//! Receives a program's output as it arrives.

use std::fs::File;
use std::io::{self, Read, Write};

use tempfile::{SpooledData, SpooledTempFile};

use super::bytes::{OutputBytes, OutputPair, common_prefix};
use super::explain::{self, Difference};
use super::held::{DiffDetail, HeldOutputs};
use super::modes;
use crate::model::{CompareMode, Comparison};
use crate::util::text;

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
    /// Compares an output that is complete already.
    pub fn of(expected: Option<File>, mut actual: impl Read) -> io::Result<Self> {
        let mut comparer = OutputComparer::new(expected)?;
        io::copy(&mut actual, &mut comparer)?;
        Ok(comparer.finish())
    }

    pub fn are_identical(&self) -> bool {
        self.matched == self.actual_bytes && self.matched == self.expected_bytes
    }

    /// What `comparison` does not allow, or `None` if the output passes.
    pub fn difference(
        &self,
        comparison: &Comparison,
        detail: DiffDetail,
    ) -> io::Result<Option<Difference>> {
        if self.are_identical() {
            return Ok(None);
        }
        let read = || io::Result::Ok((self.expected().to_vec()?, self.actual().to_vec()?));
        if comparison.mode.holds_output() {
            let (expected, actual) = &read()?;
            let held = HeldOutputs { expected, actual, comparison, detail };
            return match comparison.mode {
                CompareMode::Json => held.json_difference(),
                CompareMode::Numbers => Ok(held.number_difference()),
                _ => Ok(held.wildcard_difference()),
            };
        }
        let Some(mut first) = self.first_difference(comparison)? else { return Ok(None) };
        if self.expected_bytes.max(self.actual_bytes) <= detail.most_bytes() {
            let (expected, actual) = &read()?;
            HeldOutputs { expected, actual, comparison, detail }.add_later_differences(&mut first);
        } else if detail != DiffDetail::First {
            let most = text::size(detail.most_bytes());
            let fix =
                if detail == DiffDetail::Whole { "--keep DIR saves it" } else { "-v goes further" };
            first.hint.get_or_insert(format!(
                "An output over {most} is not searched for more differences; {fix}."
            ));
        }
        Ok(Some(first))
    }

    fn first_difference(&self, comparison: &Comparison) -> io::Result<Option<Difference>> {
        let pair =
            OutputPair { expected: self.expected(), actual: self.actual(), offset: self.matched };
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

    pub fn expected(&self) -> OutputBytes<'_> {
        self.view(self.expected_bytes, self.expected_bytes)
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
