//! The grader's side of a helper: starts it, hands it programs and reads their output.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, io};

use rustix::event::{PollFd, PollFlags};

use super::helper::{HELPER_ARGUMENT, poll_for, remove_tree};
use super::os;
use super::protocol::{Channel, Greeting, Reply, Request};
use super::spec::{Execution, Launch, Limits, Stop};
use super::streams::{Both, Captured, Io, Stream};
use crate::model::SandboxLevel;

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

    /// Starts the helper now, which proves that the level works here.
    pub fn start(level: SandboxLevel) -> Result<Self, RunError> {
        let helper = Some(Helper::start(level)?);
        Ok(Self { helper, ..Self::new(level) })
    }

    /// An empty folder to build or unpack in, in place of the last. The helper removes it however the grader ends.
    pub fn fresh_folder(&mut self) -> Result<PathBuf, RunError> {
        let helper = self.take_helper()?;
        let folder = self.helper.insert(helper).home.join("build");
        remove_tree(&folder)?;
        fs::create_dir(&folder)?;
        // The build may run as another user. The folder above keeps everyone else out.
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o777))?;
        Ok(folder)
    }

    /// Returns once the program and all that it started have ended.
    pub fn run(
        &mut self,
        launch: &Arc<Launch>,
        limits: Limits,
        io: Io<'_>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Execution, RunError> {
        let mut stderr = Captured::default();
        let mut both = Both(&mut stderr, io.stderr);
        let mut streams = [
            Stream::new(io.stdout, limits.output_bytes)?,
            Stream::new(&mut both, limits.stderr_bytes())?,
        ];
        let pipes: Vec<_> =
            streams.iter().flat_map(|stream| &stream.writer).map(AsFd::as_fd).collect();
        let input = os::prepare_streams(self.level, io.input, &pipes)?;

        // On an error the helper is dropped, which ends the program and leaves no stale reply.
        let mut helper = self.take_helper()?;
        helper.begin(launch, limits, &[&[input.as_fd()], &pipes[..]].concat())?;
        // Whoever writes to this input must learn when the program has gone.
        drop(input);
        streams[0].writer.take_if(|_| io.tells_of_the_end);
        // Some AMD processors copy five times slower to just past the start of a page, which is
        // where the allocator puts a large buffer.
        let to_page_start = self.buffer.as_ptr().align_offset(PAGE_BYTES).min(PAGE_BYTES);
        let buffer = &mut self.buffer[to_page_start..][..BUFFER_BYTES];
        let mut execution = helper.attend(&mut streams, buffer, is_cancelled)?;
        self.helper = Some(helper);

        execution.stderr = stderr;
        Ok(execution)
    }

    fn take_helper(&mut self) -> Result<Helper, RunError> {
        self.helper.take().map_or_else(|| Helper::start(self.level), Ok)
    }
}

struct Helper {
    process: Child,
    channel: Channel,
    home: PathBuf,
    loaded: Option<Arc<Launch>>,
}

impl Helper {
    fn start(level: SandboxLevel) -> Result<Self, RunError> {
        let (ours, theirs) = UnixStream::pair()?;
        let process = Command::new(os::own_executable()?)
            .arg0("grader")
            .arg(HELPER_ARGUMENT)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| {
                RunError::Sandbox(format!("cannot start a helper process: {error}"))
            })?;
        let channel = Channel::new(ours);
        let mut helper = Self { process, channel, home: PathBuf::new(), loaded: None };
        helper.channel.send(&Request::Start(level), &[]).map_err(|_| RunError::HelperDied)?;
        let (greeting, _) =
            helper.channel.receive::<Greeting>().map_err(|_| RunError::HelperDied)?;
        helper.home = greeting.map_err(RunError::Sandbox)?.into();
        Ok(helper)
    }

    fn begin(
        &mut self,
        launch: &Arc<Launch>,
        limits: Limits,
        streams: &[BorrowedFd<'_>],
    ) -> Result<(), RunError> {
        let is_loaded = self.loaded.as_ref().is_some_and(|loaded| Arc::ptr_eq(loaded, launch));
        let request =
            Request::Run { launch: (!is_loaded).then(|| Box::new(Launch::clone(launch))), limits };
        self.loaded = Some(Arc::clone(launch));
        self.channel.send(&request, streams).map_err(|_| RunError::HelperDied)
    }

    /// Passes the program's output on until the helper reports its end.
    fn attend(
        &self,
        streams: &mut [Stream<'_>; 2],
        buffer: &mut [u8],
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Execution, RunError> {
        let mut is_stopping = false;
        let is_relaying = streams[0].writer.is_none();
        let mut has_stalled = false;
        let mut last_turn = Instant::now();
        loop {
            let mut watched = [streams[0].read_end(), streams[1].read_end(), self.channel.as_fd()]
                .map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::IN));
            poll_for(&mut watched, CANCEL_CHECK_INTERVAL)?;
            let waited = last_turn.elapsed();
            let ready = watched.map(|descriptor| !descriptor.revents().is_empty());
            for (stream, is_ready) in streams.iter_mut().zip(ready) {
                if is_ready {
                    stream.pump(buffer)?;
                }
            }
            // Relaying can block for as long as the other side does not read, which is no stall.
            let turn = std::mem::replace(&mut last_turn, Instant::now()).elapsed();
            has_stalled |= if is_relaying { waited } else { turn } > STALL;
            if ready[2] {
                break;
            }
            if !is_stopping && (streams.iter().any(Stream::is_over_limit) || is_cancelled()) {
                is_stopping = true;
                self.channel.send(&Request::Stop, &[]).map_err(|_| RunError::HelperDied)?;
            }
        }

        let (reply, _) = self.channel.receive::<Reply>().map_err(|_| RunError::HelperDied)?;
        let mut execution = reply.map_err(RunError::Sandbox)?;
        for stream in streams.iter_mut() {
            stream.drain(buffer)?;
        }
        if streams[0].is_over_limit() {
            execution.stop = Some(Stop::Stdout);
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
        self.channel.close();
        // Waiting means that its folder and its processes are gone when the grader exits.
        let _ = self.process.wait();
    }
}
