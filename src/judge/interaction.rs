//! Runs a program and an interactor against each other, each in a sandbox of its own.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::dialogue::{Dialogue, Relay, Speaker};
use super::folder::WorkFolder;
use super::protocol::CheckerVerdict;
use super::spec::{CheckerSpec, RunSpec};
use crate::build::Runnable;
use crate::sandbox::{Execution, Io, Launch, Limits, RunError, Runner, Stop, Termination};
use crate::util::IsCancelled;

/// Each turn of a dialogue costs wall time that is not the program's. One that is still going when
/// the wall time ends is run again with this many times as much.
const RETRY_WALL_FACTOR: u32 = 10;
const RECENT_WRITE_WINDOW: Duration = Duration::from_millis(100);
/// After the program crashes, the interactor's input stays open this long. If the interactor fails
/// meanwhile, it had rejected the program already, and was only slower to exit.
const INTERACTOR_EXIT_GRACE: Duration = Duration::from_millis(400);
/// If the program still runs this long after closing its output, the interactor is sent the end of
/// its input.
const DELIBERATE_CLOSE_DELAY: Duration = Duration::from_millis(40);

/// Delays the end of the program's output, until it is clear whether the program has crashed.
struct ProgramRelay<'a> {
    relay: Relay<'a>,
    closed: Option<Instant>,
}

impl ProgramRelay<'_> {
    fn pass_on_a_deliberate_close(&mut self) {
        if self.closed.take_if(|closed| closed.elapsed() > DELIBERATE_CLOSE_DELAY).is_some() {
            self.relay.end();
        }
    }
}

struct RelayWriter<'a, 'b>(&'a RefCell<ProgramRelay<'b>>);

impl Write for RelayWriter<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().relay.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.borrow_mut().closed = Some(Instant::now());
        Ok(())
    }
}

pub struct Interaction {
    /// The error is the interactor's own fault.
    pub verdict: Result<CheckerVerdict, String>,
    /// The interactor ended first, so its verdict counts even if the program then crashed.
    pub is_decisive: bool,
    pub transcript: String,
    /// The interactor's, with the file that it wrote for a checker.
    pub folder: WorkFolder,
}

pub fn interact(
    (program_runner, interactor_runner): (&mut Runner, &mut Runner),
    (launch, mut limits): (&Arc<Launch>, Limits),
    checker: &CheckerSpec<&Runnable>,
    spec: &RunSpec<'_>,
    is_cancelled: IsCancelled<'_>,
) -> Result<(Execution, Interaction), RunError> {
    if limits.excludes_cpu_wait {
        limits.wall *= RETRY_WALL_FACTOR;
    }
    let (folder, own_launch) = checker.prepare(interactor_runner, spec, io::empty())?;
    let own_limits = checker.limits();
    let interactor_limits =
        Limits { wall: own_limits.wall + limits.wall, excludes_cpu_wait: true, ..own_limits };
    let ((to_program, for_program), (to_interactor, for_interactor)) = (pipe()?, pipe()?);
    let dialogue = Mutex::new(Dialogue::default());
    let relay = |speaker, pipe| Relay {
        speaker,
        peer_stdin: Some(pipe),
        dialogue: &dialogue,
        is_cancelled,
    };
    let has_rejected = AtomicBool::new(false);

    let (of_program, of_interactor) = std::thread::scope(|scope| {
        let interactor = scope.spawn(|| {
            let mut relay = relay(Speaker::Interactor, to_program);
            let io = Io::relaying(for_interactor, &mut relay);
            let run = interactor_runner.run(&own_launch, interactor_limits, io, is_cancelled);
            drop(relay);
            let outcome = run.map(|run| (run.cpu, checker.verdict(&folder, run, b"")));
            let is_accepted = matches!(&outcome, Ok((_, Ok(verdict))) if verdict.credit > 0.0);
            let has_ended_first = dialogue.lock().first_to_end == Some(Speaker::Interactor);
            has_rejected.store(!is_accepted && has_ended_first, Ordering::Relaxed);
            outcome
        });
        let relay = relay(Speaker::Program, to_interactor);
        let program_relay = RefCell::new(ProgramRelay { relay, closed: None });
        let must_stop = || {
            program_relay.borrow_mut().pass_on_a_deliberate_close();
            is_cancelled() || has_rejected.load(Ordering::Relaxed)
        };
        let mut writer = RelayWriter(&program_relay);
        let io = Io::relaying(for_program, &mut writer);
        let of_program = program_runner.run(launch, limits, io, &must_stop);
        let was_talking =
            dialogue.lock().last_write.is_some_and(|then| then.elapsed() < RECENT_WRITE_WINDOW);
        let has_crashed = of_program.as_ref().is_ok_and(|run| {
            run.stop.is_none() && !matches!(run.termination, Termination::Exit(status) if spec.expected.exit.accepts(status))
        });
        let ended = Instant::now();
        while has_crashed && !interactor.is_finished() && ended.elapsed() < INTERACTOR_EXIT_GRACE {
            std::thread::sleep(Duration::from_millis(2));
        }
        drop(program_relay);
        (of_program.map(|execution| (execution, was_talking)), interactor.join())
    });
    let (mut execution, was_talking) = of_program?;
    let (interactor_cpu, mut verdict) =
        of_interactor.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;

    let mut is_decisive = has_rejected.into_inner();
    if execution.stop == Some(Stop::Wall) && !is_decisive {
        if was_talking && !limits.excludes_cpu_wait {
            execution.stop = Some(Stop::Starved);
        } else if interactor_cpu > limits.wall / 2 && !was_talking {
            let cause = "The interactor kept the program waiting until its wall time ran out";
            (verdict, is_decisive) = (Err(cause.to_owned()), true);
        }
    }
    let transcript = dialogue.lock().transcript();
    Ok((execution, Interaction { verdict, is_decisive, transcript, folder }))
}

fn pipe() -> io::Result<(io::PipeWriter, File)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&writer, true)?;
    Ok((writer, OwnedFd::from(reader).into()))
}
