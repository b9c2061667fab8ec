//! Keeps an excerpt of an output stream.

use std::io::{self, Write};

const HEAD_BYTES: usize = 16 << 10;
const TAIL_BYTES: usize = 2 << 10;

/// The first and last bytes of a stream. The end matters because runtimes print a fatal error last.
#[derive(Clone, Debug, Default)]
pub struct StreamExcerpt {
    head: Vec<u8>,
    tail: Vec<u8>,
    has_gap: bool,
}

impl StreamExcerpt {
    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.has_gap {
            self.head.extend_from_slice(b"\n...\n");
        }
        self.head.append(&mut self.tail);
        self.head
    }
}

impl Write for StreamExcerpt {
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
