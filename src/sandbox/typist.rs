//! Runs a program at a terminal, and types each line once the program waits for it.

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::protocol::Request;
use super::runner::{RunError, Runner};
use super::spec::{Execution, Launch, Limits, Stop};
use super::terminal::Terminal;
use super::{os, posix};

/// The pause between two looks at the program starts short, and doubles.
const PAUSES: (Duration, Duration) = (Duration::from_micros(100), Duration::from_millis(8));
/// The wall time that a program gets on top for each line.
const TIME_TO_TYPE: Duration = Duration::from_millis(20);
/// A program that reads past the end so often is in a loop, and is left to its time limit.
const MAX_ENDS_OF_FILE: usize = 1000;

/// What a program wrote until it waited for input, or until it ended.
#[derive(Default)]
pub struct Exchange {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// It was waiting for single keys, as a line editor does.
    pub reads_keys: bool,
}

struct Recording<'a> {
    terminal: &'a Terminal,
    stderr: PipeReader,
    limits: Limits,
    current: Exchange,
    totals: [u64; 2],
}

impl Recording<'_> {
    fn excess(&self) -> Option<Stop> {
        let stdout = (self.totals[0] > self.limits.output_bytes).then_some(Stop::Output);
        stdout.or((self.totals[1] > self.limits.stderr_bytes()).then_some(Stop::Stderr))
    }

    /// Reads once from each stream that has anything. Returns whether one had.
    fn read(&mut self) -> io::Result<bool> {
        let watched = [self.terminal.master.as_fd(), self.stderr.as_fd()];
        let is_ready = posix::poll(watched, Duration::ZERO)?;
        let (mut master, mut buffer) = (&self.terminal.master, [0; 16 << 10]);
        let Exchange { stdout, stderr, .. } = &mut self.current;
        let streams: [(&mut dyn Read, _); 2] = [(&mut master, stdout), (&mut self.stderr, stderr)];
        for (index, (stream, kept)) in streams.into_iter().enumerate().filter(|it| is_ready[it.0]) {
            let count = stream.read(&mut buffer)?;
            kept.extend(&buffer[..count]);
            self.totals[index] += count as u64;
        }
        Ok(is_ready.contains(&true))
    }

    fn take_exchange(&mut self) -> io::Result<Exchange> {
        while self.excess().is_none() && self.read()? {}
        Ok(std::mem::take(&mut self.current))
    }
}

impl Runner {
    /// Returns an exchange for each time that the program waited, and a last one. After the last
    /// line it gets the end of the file.
    pub fn run_at_terminal(
        &mut self,
        launch: &Arc<Launch>,
        mut limits: Limits,
        lines: &[&[u8]],
        merges_stderr: bool,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(Execution, Vec<Exchange>), RunError> {
        let no_terminal = |error| RunError::Sandbox(format!("`typing` needs a terminal: {error}"));
        let (terminal, (stderr, pipe)) = (&Terminal::open().map_err(no_terminal)?, io::pipe()?);
        let [stdin, stdout] = terminal.streams.each_ref().map(AsFd::as_fd);
        os::prepare_streams(self.level(), std::fs::File::open("/dev/null")?, &[pipe.as_fd()])?;
        limits.wall += TIME_TO_TYPE * lines.len() as u32;
        let streams = [stdin, stdout, if merges_stderr { stdout } else { pipe.as_fd() }];
        let helper = self.start_program(launch, limits, &streams)?;
        let mut watcher = os::InputWatcher::new(helper.id(), &terminal.probe)?;
        let mut recording =
            Recording { terminal, stderr, limits, current: Exchange::default(), totals: [0; 2] };
        let (mut exchanges, mut pause, mut is_stopping) = (Vec::new(), PAUSES.0, false);
        // How much longer than usual the program may have had to wait for its lines.
        let (mut last_look, mut delay) = (Instant::now(), Duration::ZERO);
        loop {
            let watched = [terminal.master.as_fd(), recording.stderr.as_fd(), helper.channel()];
            let [.., has_ended] = posix::poll(watched, pause)?;
            if has_ended {
                break;
            }
            let has_printed = recording.read()?;
            if !is_stopping && (recording.excess().is_some() || is_cancelled()) {
                is_stopping = true;
                helper.send(&Request::Stop, &[])?;
            }
            let may_type = !is_stopping && exchanges.len() < lines.len() + MAX_ENDS_OF_FILE;
            // A program that never stops printing is still looked at now and then.
            let is_due = !has_printed || last_look.elapsed() > PAUSES.1;
            pause = if has_printed { PAUSES.0 } else { PAUSES.1.min(pause * 2) };
            if may_type && is_due {
                let looked_before = std::mem::replace(&mut last_look, Instant::now());
                if watcher.is_waiting()? {
                    let (exchange, line) = (recording.take_exchange()?, lines.get(exchanges.len()));
                    exchanges.push(Exchange {
                        reads_keys: terminal.type_line(line.copied())?,
                        ..exchange
                    });
                    delay += looked_before.elapsed().saturating_sub(TIME_TO_TYPE);
                    pause = PAUSES.0;
                }
            }
        }
        let mut execution = self.finish_program(helper)?;
        exchanges.push(recording.take_exchange()?);
        let is_delayed = execution.stop == Some(Stop::Wall) && delay > limits.wall / 10;
        execution.stop =
            recording.excess().or(is_delayed.then_some(Stop::Starved)).or(execution.stop);
        Ok((execution, exchanges))
    }
}
