//! The pipes that carry a program's output to the grader.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};

use super::os;

const HEAD_BYTES: usize = 16 << 10;
const TAIL_BYTES: usize = 2 << 10;
const DEFAULT_PIPE_BYTES: u64 = 64 << 10;

/// The start and the end of a stream of any length. Runtimes name a fatal error last.
#[derive(Clone, Debug, Default)]
pub struct Captured {
    head: Vec<u8>,
    tail: Vec<u8>,
    has_gap: bool,
}

impl Captured {
    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.has_gap {
            self.head.extend_from_slice(b"\n...\n");
        }
        self.head.append(&mut self.tail);
        self.head
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        self.has_gap |= self.tail.len() + rest.len() > TAIL_BYTES;
        self.tail.extend_from_slice(&rest[rest.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where a program's input comes from and its output goes.
pub struct Io<'a> {
    pub input: File,
    pub stdout: &'a mut dyn Write,
    /// Gets all of standard error, of which the execution keeps only the start and the end.
    pub stderr: Option<&'a mut dyn Write>,
    /// Has `stdout` flushed as soon as the program closes it, for someone who is waiting on that.
    pub tells_of_the_end: bool,
}

impl<'a> Io<'a> {
    pub fn new(input: File, stdout: &'a mut dyn Write) -> Self {
        Self { input, stdout, stderr: None, tells_of_the_end: false }
    }

    pub fn relaying(input: File, stdout: &'a mut dyn Write) -> Self {
        Self { tells_of_the_end: true, ..Self::new(input, stdout) }
    }
}

/// Writes to one sink, and to a second if there is one.
pub(super) struct Both<'a, 'b>(pub &'a mut Captured, pub Option<&'b mut dyn Write>);

impl Write for Both<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.iter_mut().try_for_each(|sink| sink.write_all(bytes))?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One output stream of one run, which passes at most `limit` bytes on to its sink.
pub(super) struct Stream<'a> {
    reader: PipeReader,
    /// While the grader holds this too, the program's exit wakes the worker only once.
    pub writer: Option<PipeWriter>,
    sink: &'a mut dyn Write,
    limit: u64,
    received: u64,
}

impl<'a> Stream<'a> {
    pub fn new(sink: &'a mut dyn Write, limit: u64) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader, writer: Some(writer), sink, limit, received: 0 })
    }

    pub fn read_end(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }

    pub fn is_over_limit(&self) -> bool {
        self.received > self.limit
    }

    /// Reads once, so the pipe must be ready.
    pub fn pump(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let count = self.reader.read(buffer)?;
        if count == 0 {
            // A closed pipe is always ready, so a silent one takes its place.
            let (reader, writer) = io::pipe()?;
            (self.reader, self.writer) = (reader, Some(writer));
            return self.sink.flush();
        }
        let before = self.received;
        self.received += count as u64;
        if before < DEFAULT_PIPE_BYTES && self.received >= DEFAULT_PIPE_BYTES {
            os::widen_pipe(self.reader.as_fd());
        }
        let allowed = self.limit.saturating_sub(before).min(count as u64) as usize;
        self.sink.write_all(&buffer[..allowed])
    }

    /// Reads what the program left in the pipe.
    pub fn drain(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        while !self.is_over_limit() && rustix::io::ioctl_fionread(&self.reader)? > 0 {
            self.pump(buffer)?;
        }
        Ok(())
    }
}
