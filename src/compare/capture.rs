//! Takes in a program's output as it arrives.

use std::fs::File;
use std::io::{self, Read, Write};

use super::content::{Content, Spool, common_prefix};
use super::{Difference, explain, relaxed};
use crate::model::Comparison;

/// Checks output against the expected file, and keeps only what that file does not hold already.
pub struct Capture {
    outputs: Outputs,
    buffer: Vec<u8>,
}

/// The expected and the actual output of a finished run.
pub struct Outputs {
    expected: Option<File>,
    expected_bytes: u64,
    /// The length of the start that the two share.
    matched: u64,
    /// The actual output after that.
    rest: Spool,
}

impl Capture {
    /// With no file, nothing is expected.
    pub fn new(expected: Option<File>) -> io::Result<Self> {
        let expected_bytes =
            expected.as_ref().map(File::metadata).transpose()?.map_or(0, |file| file.len());
        let outputs = Outputs { expected, expected_bytes, matched: 0, rest: Spool::default() };
        Ok(Self { outputs, buffer: Vec::new() })
    }

    pub fn finish(self) -> Outputs {
        self.outputs
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let outputs = &mut self.outputs;
        let mut shared = 0;
        if let Some(expected) = outputs.expected.as_mut().filter(|_| outputs.rest.is_empty()) {
            let length =
                (outputs.expected_bytes - outputs.matched).min(bytes.len() as u64) as usize;
            self.buffer.resize(self.buffer.len().max(length), 0);
            let wanted = &mut self.buffer[..length];
            expected.read_exact(wanted)?;
            shared = if *wanted == bytes[..length] { length } else { common_prefix(wanted, bytes) };
            outputs.matched += shared as u64;
        }
        outputs.rest.push(&bytes[shared..]).map_err(|error| {
            let folder = std::env::temp_dir();
            io::Error::new(
                error.kind(),
                format!("cannot keep the output in {}: {error}", folder.display()),
            )
        })?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Outputs {
    pub fn are_identical(&self) -> bool {
        self.rest.is_empty() && self.matched == self.expected_bytes
    }

    /// `None` if the comparison finds none.
    pub fn difference(&self, comparison: &Comparison) -> io::Result<Option<Difference>> {
        if self.are_identical() {
            return Ok(None);
        }
        let (expected, actual) = (self.expected_content(), self.actual_content());
        let difference = if *comparison == Comparison::default() {
            Some(explain::explain(&expected, &actual, self.matched))
        } else {
            relaxed::first_unforgiven(&expected, &actual, self.matched, comparison).map(|found| {
                explain::explain_unforgiven(&expected, &actual, self.matched, &found, comparison)
            })
        };
        expected.check()?;
        actual.check()?;
        Ok(difference)
    }

    /// Tells outputs for one expected file apart. The part that matched need not be read again.
    pub fn digest(&self) -> io::Result<String> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.matched.to_le_bytes());
        hasher.update_reader(Content::new(None, 0, Some(&self.rest)).into_reader())?;
        Ok(hasher.finalize().to_hex()[..16].to_owned())
    }

    /// All that the program printed.
    pub fn actual(&self) -> impl Read + '_ {
        self.actual_content().into_reader()
    }

    fn expected_content(&self) -> Content<'_> {
        Content::new(self.expected.as_ref(), self.expected_bytes, None)
    }

    fn actual_content(&self) -> Content<'_> {
        Content::new(self.expected.as_ref(), self.matched, Some(&self.rest))
    }
}
