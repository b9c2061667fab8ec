//! The pipes that carry a program's output to the grader.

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

/// One output stream of one run, which passes at most `limit` bytes on to its sink.
pub(super) struct Stream<'a> {
    reader: PipeReader,
    /// Held open so that the program's exit wakes the worker once, through the helper's reply.
    writer: PipeWriter,
    sink: &'a mut dyn Write,
    limit: u64,
    received: u64,
}

impl<'a> Stream<'a> {
    pub fn new(sink: &'a mut dyn Write, limit: u64) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader, writer, sink, limit, received: 0 })
    }

    pub fn read_end(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }

    pub fn write_end(&self) -> BorrowedFd<'_> {
        self.writer.as_fd()
    }

    pub fn is_over_limit(&self) -> bool {
        self.received > self.limit
    }

    /// Reads once, so the pipe must be ready.
    pub fn pump(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let count = self.reader.read(buffer)?;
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
