//! Random access to an output of any length, and a buffered cursor over it.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use tempfile::SpooledData;

const WINDOW_BYTES: usize = 64 << 10;

/// One output, `length` bytes long: the first `from_file` bytes of the expected file, then `rest`.
pub struct OutputBytes<'a> {
    file: Option<&'a File>,
    from_file: u64,
    rest: &'a SpooledData,
    length: u64,
    /// How many bytes [`Read`] has returned.
    consumed: u64,
    /// Other reads record an error here instead of returning it, which keeps their callers simple.
    read_error: Cell<Option<io::Error>>,
}

impl<'a> OutputBytes<'a> {
    pub fn new(file: Option<&'a File>, from_file: u64, rest: &'a SpooledData, length: u64) -> Self {
        Self { file, from_file, rest, length, consumed: 0, read_error: Cell::new(None) }
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn cursor(&self, position: u64) -> Cursor<'_> {
        Cursor { content: self, window: Vec::new(), window_start: position, offset: 0 }
    }

    pub fn to_vec(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        self.try_fill(&mut bytes, 0).map(|()| bytes)
    }

    /// Up to `most` bytes from `start`.
    pub fn slice(&self, start: u64, most: usize) -> Vec<u8> {
        let mut bytes = vec![0; self.len().saturating_sub(start).min(most as u64) as usize];
        self.fill(&mut bytes, start);
        bytes
    }

    /// Up to `most` bytes that end at `end`.
    pub fn before(&self, end: u64, most: usize) -> Vec<u8> {
        let start = end.saturating_sub(most as u64);
        self.slice(start, (end - start) as usize)
    }

    /// Returns the error if any read failed. Call it before trusting a result.
    pub fn check(&self) -> io::Result<()> {
        self.read_error.take().map_or(Ok(()), Err)
    }

    /// The range must lie inside the content.
    fn fill(&self, buffer: &mut [u8], position: u64) {
        if let Err(error) = self.try_fill(buffer, position) {
            self.read_error.set(Some(error));
        }
    }

    fn try_fill(&self, buffer: &mut [u8], position: u64) -> io::Result<()> {
        let in_file = self.from_file.saturating_sub(position).min(buffer.len() as u64);
        let (first, second) = buffer.split_at_mut(in_file as usize);
        if let Some(file) = self.file {
            file.read_exact_at(first, position)?;
        }
        let offset = position.saturating_sub(self.from_file);
        match self.rest {
            _ if second.is_empty() => Ok(()),
            SpooledData::OnDisk(file) => file.read_exact_at(second, offset),
            SpooledData::InMemory(data) => (&data.get_ref()[offset as usize..]).read_exact(second),
        }
    }
}

impl Read for OutputBytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (self.length - self.consumed).min(buffer.len() as u64) as usize;
        self.try_fill(&mut buffer[..count], self.consumed)?;
        self.consumed += count as u64;
        Ok(count)
    }
}

/// Two outputs that differ, and the offset of their first differing byte.
pub struct OutputPair<'a> {
    pub expected: OutputBytes<'a>,
    pub actual: OutputBytes<'a>,
    pub offset: u64,
}

pub struct Cursor<'a> {
    content: &'a OutputBytes<'a>,
    window: Vec<u8>,
    window_start: u64,
    offset: usize,
}

impl Cursor<'_> {
    pub fn position(&self) -> u64 {
        self.window_start + self.offset as u64
    }

    /// The bytes from here on: at least `least` of them, unless the content ends sooner.
    #[inline]
    pub fn ahead(&mut self, least: usize) -> &[u8] {
        if self.window.len() - self.offset < least {
            self.refill();
        }
        &self.window[self.offset..]
    }

    #[cold]
    fn refill(&mut self) {
        let position = self.position();
        let length = self.content.len().saturating_sub(position).min(WINDOW_BYTES as u64) as usize;
        if length > self.window.len() - self.offset {
            self.window.resize(length, 0);
            self.content.fill(&mut self.window, position);
            (self.window_start, self.offset) = (position, 0);
        }
    }

    /// Moves over bytes that `ahead` has returned.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.offset += count;
    }

    pub fn retreat(&mut self, count: usize) {
        if count <= self.offset {
            self.offset -= count;
        } else {
            self.window_start = self.position() - count as u64;
            self.window.clear();
            self.offset = 0;
        }
    }

    /// Up to `most` of the bytes just passed.
    pub fn behind(&self, most: usize) -> std::borrow::Cow<'_, [u8]> {
        match self.offset.checked_sub(most) {
            Some(start) => self.window[start..self.offset].into(),
            None => self.content.before(self.position(), most).into(),
        }
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.ahead(1).first().copied()
    }

    pub fn is_at(&mut self, bytes: &[u8]) -> bool {
        self.ahead(bytes.len()).starts_with(bytes)
    }

    pub fn skip(&mut self, bytes: &[u8]) -> bool {
        let is_there = self.is_at(bytes);
        if is_there {
            self.advance(bytes.len());
        }
        is_there
    }

    /// Returns how many bytes it passed.
    #[inline]
    pub fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) -> u64 {
        let start = self.position();
        loop {
            let ahead = self.ahead(1);
            let stop = ahead.iter().position(|&byte| !is_skipped(byte));
            let count = stop.unwrap_or(ahead.len());
            self.advance(count);
            if stop.is_some() || count == 0 {
                return self.position() - start;
            }
        }
    }

    /// Calls `visit` with the bytes from here to `end`, one chunk at a time.
    pub fn visit_until(&mut self, end: u64, mut visit: impl FnMut(&[u8])) {
        while self.position() < end {
            let remaining = end - self.position();
            let ahead = self.ahead(1);
            let count = remaining.min(ahead.len() as u64) as usize;
            if count == 0 {
                return;
            }
            visit(&ahead[..count]);
            self.advance(count);
        }
    }
}

/// Moves both cursors to their next difference. Returns false if both reach the end instead.
pub fn skip_equal(one: &mut Cursor, other: &mut Cursor) -> bool {
    loop {
        let (left, right) = (one.ahead(1), other.ahead(1));
        let shared = common_prefix(left, right);
        if shared == 0 {
            return !(left.is_empty() && right.is_empty());
        }
        one.advance(shared);
        other.advance(shared);
    }
}

pub fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let blocks = left.as_chunks::<BLOCK>().0.iter().zip(right.as_chunks::<BLOCK>().0);
    let start = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    start + left[start..].iter().zip(&right[start..]).take_while(|(a, b)| a == b).count()
}

pub fn common_suffix(left: &[u8], right: &[u8]) -> usize {
    left.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| a == b).count()
}

pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// How many bytes at the end are the start of an unfinished UTF-8 character.
pub fn unfinished_bytes(bytes: &[u8]) -> usize {
    let length = 1 + bytes.iter().rev().take(3).take_while(|&&byte| is_continuation(byte)).count();
    match bytes.iter().rev().nth(length - 1) {
        Some(lead @ 0xC2..=0xF4) if lead.leading_ones() as usize > length => length,
        _ => 0,
    }
}

/// C's `isspace`, which unlike Rust's counts the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// How many bytes at the start come before any white space.
#[inline]
pub fn token_length(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| is_space(byte)).unwrap_or(bytes.len())
}
