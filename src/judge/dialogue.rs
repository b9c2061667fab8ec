//! Relays output between a program and its interactor, and keeps the first and last lines.

use std::collections::VecDeque;
use std::io::{self, PipeWriter, Write};
use std::time::Instant;

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::util::{IsCancelled, text};

const FIRST_LINES: usize = 8;
const LAST_LINES: usize = 6;
const LINE_BYTES: usize = 200;
const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Program,
    Interactor,
}

#[derive(Default)]
pub struct Dialogue {
    first: Vec<(Speaker, Vec<u8>)>,
    last: VecDeque<(Speaker, Vec<u8>)>,
    left_out: u64,
    /// Who has not finished the latest line.
    mid_line: Option<Speaker>,
    pub last_write: Option<Instant>,
    /// Which side closed its output first. It is set before the other side sees the end of its
    /// input.
    pub first_to_end: Option<Speaker>,
}

impl Dialogue {
    fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        self.last_write = Some(Instant::now());
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.mid_line != Some(speaker) {
                if self.first.len() < FIRST_LINES {
                    self.first.push((speaker, Vec::new()));
                } else {
                    self.last.push_back((speaker, Vec::new()));
                    self.left_out +=
                        u64::from(self.last.len() > LAST_LINES && self.last.pop_front().is_some());
                }
            }
            let words = piece.strip_suffix(b"\n");
            self.mid_line = words.is_none().then_some(speaker);
            if let Some((_, line)) = self.last.back_mut().or(self.first.last_mut()) {
                line.extend(words.unwrap_or(piece).iter().take(LINE_BYTES - line.len()));
            }
        }
    }

    pub fn transcript(&self) -> String {
        let show = |(speaker, line): &(Speaker, Vec<u8>)| {
            let name = if *speaker == Speaker::Program { "program>" } else { "  judge>" };
            format!("{name} {}", text::clip(text::visible(line), 100))
        };
        let gap =
            (self.left_out > 0).then(|| format!("… {}", text::count(self.left_out, "more line")));
        let lines = self.first.iter().map(show).chain(gap).chain(self.last.iter().map(show));
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// Where one side's output goes. Flushing it, or dropping it, ends the other side's input.
pub struct Relay<'a> {
    pub speaker: Speaker,
    /// The other side's input. It must not block.
    pub peer_stdin: Option<PipeWriter>,
    pub dialogue: &'a Mutex<Dialogue>,
    pub is_cancelled: IsCancelled<'a>,
}

impl Relay<'_> {
    pub fn end(&mut self) {
        self.dialogue.lock().first_to_end.get_or_insert(self.speaker);
        self.peer_stdin = None;
    }
}

impl Write for Relay<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.dialogue.lock().record(self.speaker, bytes);
        // If the other side has closed its input, discard the bytes and report success.
        self.peer_stdin
            .take_if(|peer_stdin| pass_on(peer_stdin, bytes, self.is_cancelled).is_err());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.end();
        Ok(())
    }
}

impl Drop for Relay<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

/// Like `write_all`, but Ctrl-C ends the wait for a reader that does not read.
fn pass_on(pipe: &mut PipeWriter, mut bytes: &[u8], cancelled: IsCancelled<'_>) -> io::Result<()> {
    while !bytes.is_empty() {
        match pipe.write(bytes) {
            Ok(count) => bytes = &bytes[count..],
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && !cancelled() => {
                // If a signal ends the wait early, the next write tells what is left to do.
                let _ = poll(&mut [PollFd::new(pipe, PollFlags::OUT)], Some(&POLL_INTERVAL));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
