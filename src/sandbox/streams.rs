//! The pipes that carry a program's output to the grader.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;

use super::os;

const DEFAULT_PIPE_BYTES: u64 = 64 << 10;

/// Where a program's input comes from and its output goes.
pub struct Io<'a> {
    pub input: File,
    pub stdout: &'a mut dyn Write,
    /// Receives all of standard error. The `Execution` keeps only its start and end.
    pub stderr: Option<&'a mut dyn Write>,
    /// Gives the program one pipe for both streams, so that `stdout` gets them in their order.
    pub merges_stderr: bool,
    /// Flushes `stdout` when the program closes it, which is how an interactor learns of that.
    pub flushes_on_close: bool,
}

impl<'a> Io<'a> {
    pub fn new(input: File, stdout: &'a mut dyn Write) -> Self {
        Self { input, stdout, stderr: None, merges_stderr: false, flushes_on_close: false }
    }

    pub fn relaying(input: File, stdout: &'a mut dyn Write) -> Self {
        Self { flushes_on_close: true, ..Self::new(input, stdout) }
    }
}

/// A program's standard output or error. At most `limit` bytes are passed on to each sink.
pub(super) struct Stream<'a> {
    pub reader: PipeReader,
    /// Keeping this open means that the program's exit wakes the worker once, not once per pipe.
    pub writer: Option<PipeWriter>,
    sinks: Vec<&'a mut dyn Write>,
    limit: u64,
    pub received: u64,
}

impl<'a> Stream<'a> {
    pub fn new(sinks: Vec<&'a mut dyn Write>, limit: u64) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader, writer: Some(writer), sinks, limit, received: 0 })
    }

    pub fn is_over_limit(&self) -> bool {
        self.received > self.limit
    }

    /// Blocks unless the pipe is readable.
    pub fn read_once(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let count = self.reader.read(buffer)?;
        if count == 0 {
            // A closed pipe always polls as ready, so replace it with an idle one.
            let (reader, writer) = io::pipe()?;
            (self.reader, self.writer) = (reader, Some(writer));
            return self.sinks.iter_mut().try_for_each(|sink| sink.flush());
        }
        let before = self.received;
        self.received += count as u64;
        if before < DEFAULT_PIPE_BYTES && self.received >= DEFAULT_PIPE_BYTES {
            os::widen_pipe(self.reader.as_fd());
        }
        let allowed = self.limit.saturating_sub(before).min(count as u64) as usize;
        self.sinks.iter_mut().try_for_each(|sink| sink.write_all(&buffer[..allowed]))
    }

    /// Reads what the program left in the pipe.
    pub fn drain(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        while !self.is_over_limit() && rustix::io::ioctl_fionread(&self.reader)? > 0 {
            self.read_once(buffer)?;
        }
        Ok(())
    }
}
