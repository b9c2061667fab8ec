//! The grader's side of a helper: starts it, hands it programs and reads their output.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::captured::StreamExcerpt;
use super::folders::create_empty;
use super::helper::HELPER_ARGUMENT;
use super::protocol::{Channel, Reply, Request};
use super::spec::{Execution, Launch, Limits, Stop};
use super::streams::{Io, Stream};
use super::{os, posix};
use crate::model::SandboxLevel;
use crate::util::text;

const BUFFER_BYTES: usize = 256 << 10;
const PAGE_BYTES: usize = 4096;
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// A longer gap between two reads means that the grader was suspended or starved.
const STALL: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The next run starts a new helper, so trying again may succeed.
    #[error("the helper process that watches the program was killed")]
    HelperDied,
    #[error("{0}")]
    Sandbox(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Runs one program at a time, at one level.
pub struct Runner {
    level: SandboxLevel,
    helper: Option<Helper>,
    buffer: Vec<u8>,
}

impl Runner {
    /// The helper starts when it is first needed.
    pub fn new(level: SandboxLevel) -> Self {
        Self { level, helper: None, buffer: vec![0; BUFFER_BYTES + PAGE_BYTES] }
    }

    /// Starts the helper at once, to find out whether the level works on this machine.
    pub fn start(level: SandboxLevel) -> Result<Self, RunError> {
        let helper = Some(Helper::start(level)?);
        Ok(Self { helper, ..Self::new(level) })
    }

    pub(super) fn lacks_supervisor(&self) -> bool {
        self.helper.as_ref().is_some_and(|helper| helper.lacks_supervisor)
    }

    /// An empty folder to build or unpack in, which replaces the previous one. The helper removes
    /// it even if the grader is killed.
    pub fn fresh_folder(&mut self) -> Result<PathBuf, RunError> {
        let helper = self.take_helper()?;
        let folder = self.helper.insert(helper).home.join("build");
        create_empty(&folder)?;
        Ok(folder)
    }

    /// Returns once the program and all that it started have ended.
    pub fn run(
        &mut self,
        launch: &Arc<Launch>,
        limits: Limits,
        io: Io,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Execution, RunError> {
        let command = || text::command_line(&launch.arguments);
        let mut stderr = StreamExcerpt::default();
        let mut stdout_sinks: Vec<&mut dyn Write> = vec![io.stdout];
        let mut stderr_sinks = Vec::from_iter(io.stderr.map(|sink| sink as &mut dyn Write));
        if io.merges_stderr { &mut stdout_sinks } else { &mut stderr_sinks }.push(&mut stderr);
        let stdout_stream = Stream::new(stdout_sinks, limits.output_bytes)?;
        let mut streams = [stdout_stream, Stream::new(stderr_sinks, limits.stderr_bytes())?];
        let used = [&streams[0], &streams[usize::from(!io.merges_stderr)]];
        let pipes: Vec<_> =
            used.iter().flat_map(|stream| &stream.writer).map(AsFd::as_fd).collect();
        let input = os::prepare_streams(self.level, io.input, &pipes)?;

        let helper =
            self.start_program(launch, limits, &[&[input.as_fd()], &pipes[..]].concat())?;
        // Close our copy, so that a writer to this pipe sees it break when the program exits.
        drop(input);
        streams[0].writer.take_if(|_| io.flushes_on_close);
        // Align the buffer to a page. The allocator puts it just past a page boundary, and some AMD
        // processors copy to such an address five times slower.
        let to_page_start = self.buffer.as_ptr().align_offset(PAGE_BYTES).min(PAGE_BYTES);
        let buffer = &mut self.buffer[to_page_start..][..BUFFER_BYTES];
        let mut execution = helper
            .relay_output(&mut streams, buffer, is_cancelled)
            .inspect_err(|error| log::debug!("could not run {}: {error}", command()))?;
        if limits.counts_stderr && streams[0].received + streams[1].received > limits.output_bytes {
            execution.stop = Some(Stop::Output);
        }
        log::debug!("finished {}: {execution}", command());
        self.helper = Some(helper);
        Ok(Execution { stderr, ..execution })
    }

    pub(super) fn level(&self) -> SandboxLevel {
        self.level
    }

    /// An error after this drops the helper, which kills the program and leaves no stale reply.
    pub(super) fn start_program(
        &mut self,
        launch: &Arc<Launch>,
        limits: Limits,
        streams: &[BorrowedFd],
    ) -> Result<Helper, RunError> {
        log::debug!("running {} (sandbox {})", text::command_line(&launch.arguments), self.level);
        let mut helper = self.take_helper()?;
        let is_new =
            !helper.loaded.replace(launch.clone()).is_some_and(|it| Arc::ptr_eq(&it, launch));
        let launch = is_new.then(|| Box::new(Launch::clone(launch)));
        helper.send(&Request::Run { launch, limits }, streams).map(|()| helper)
    }

    /// Waits for the program's end, and keeps the helper for the next.
    pub(super) fn finish_program(&mut self, helper: Helper) -> Result<Execution, RunError> {
        let execution = helper.receive()?;
        self.helper = Some(helper);
        Ok(execution)
    }

    fn take_helper(&mut self) -> Result<Helper, RunError> {
        self.helper.take().map_or_else(|| Helper::start(self.level), Ok)
    }
}

pub(super) struct Helper {
    process: Child,
    channel: Channel,
    home: PathBuf,
    lacks_supervisor: bool,
    loaded: Option<Arc<Launch>>,
}

impl Helper {
    fn start(level: SandboxLevel) -> Result<Self, RunError> {
        let (ours, theirs) = UnixStream::pair()?;
        let cannot_start =
            |error| RunError::Sandbox(format!("cannot start a helper process: {error}"));
        let process = Command::new(os::own_executable()?)
            .arg0("grader")
            .arg(HELPER_ARGUMENT)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(cannot_start)?;
        let channel = Channel(ours);
        let mut helper =
            Self { process, channel, home: PathBuf::new(), lacks_supervisor: false, loaded: None };
        helper.send(&Request::Start(level), &[])?;
        let (home, lacks_supervisor) = helper.receive::<(OsString, bool)>()?;
        (helper.home, helper.lacks_supervisor) = (home.into(), lacks_supervisor);
        Ok(helper)
    }

    pub(super) fn id(&self) -> u32 {
        self.process.id()
    }

    /// It becomes readable when the program has ended.
    pub(super) fn channel(&self) -> BorrowedFd<'_> {
        self.channel.0.as_fd()
    }

    pub(super) fn send(&self, request: &Request, files: &[BorrowedFd]) -> Result<(), RunError> {
        self.channel.send(request, files).map_err(|_| RunError::HelperDied)
    }

    fn receive<T: DeserializeOwned>(&self) -> Result<T, RunError> {
        let (reply, _) = self.channel.receive::<Reply<T>>().map_err(|_| RunError::HelperDied)?;
        reply.map_err(RunError::Sandbox)
    }

    /// Copies the program's output to the sinks until the helper reports that it has ended.
    fn relay_output(
        &self,
        streams: &mut [Stream; 2],
        buffer: &mut [u8],
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Execution, RunError> {
        let mut is_stopping = false;
        let is_relaying = streams[0].writer.is_none();
        let mut has_stalled = false;
        let mut last_read = Instant::now();
        loop {
            let [stdout, stderr] = streams.each_ref().map(|stream| stream.reader.as_fd());
            let watched = [stdout, stderr, self.channel.0.as_fd()];
            let ready = posix::poll(watched, CANCEL_CHECK_INTERVAL)?;
            let waited = last_read.elapsed();
            for (stream, _) in streams.iter_mut().zip(ready).filter(|(_, is_ready)| *is_ready) {
                stream.read_once(buffer)?;
            }
            // A write to an interactor blocks until it reads, so that time is not a stall.
            let since_read = std::mem::replace(&mut last_read, Instant::now()).elapsed();
            has_stalled |= if is_relaying { waited } else { since_read } > STALL;
            if ready[2] {
                break;
            }
            if !is_stopping && (streams.iter().any(Stream::is_over_limit) || is_cancelled()) {
                is_stopping = true;
                self.send(&Request::Stop, &[])?;
            }
        }

        let mut execution: Execution = self.receive()?;
        streams.iter_mut().try_for_each(|stream| stream.drain(buffer))?;
        if streams[0].is_over_limit() {
            execution.stop = Some(Stop::Output);
        } else if streams[1].is_over_limit() {
            execution.stop = Some(Stop::Stderr);
        } else if has_stalled && execution.stop == Some(Stop::Wall) {
            // The program may have been blocked on a pipe that nobody was reading.
            execution.stop = Some(Stop::Starved);
        }
        Ok(execution)
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        // This tells the helper to exit. It fails only if the helper has gone already.
        let _ = self.channel.0.shutdown(std::net::Shutdown::Both);
        // Wait, so that the helper's folder and processes are gone before the grader exits.
        let _ = self.process.wait();
    }
}
