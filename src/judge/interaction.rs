//! Runs a program and an interactor against each other, each in a sandbox of its own.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::checker::{Referee, Sitting};
use super::dialogue::{Dialogue, Relay, Speaker, lock};
use super::folder::Folder;
use super::protocol::Ruling;
use crate::sandbox::{Execution, Io, Launch, Limits, RunError, Runner, Stop};
use crate::suite::Case;

/// Each turn of a dialogue costs wall time that is not the program's. One that is still going when
/// the wall time ends is run again with this many times as much.
const MORE_WALL_TIME: u32 = 10;
const STILL_TALKING: Duration = Duration::from_millis(100);

pub struct Interaction {
    /// The error is the interactor's own fault.
    pub ruling: Result<Ruling, String>,
    /// Whether the interactor's word stands whatever became of the program, which may only have
    /// been reacting to its end.
    pub is_decisive: bool,
    pub transcript: String,
    /// The interactor's, with the file that it wrote for a checker.
    pub folder: Folder,
}

pub struct Pair<'a> {
    pub program: &'a mut Runner,
    pub interactor: &'a mut Runner,
}

pub fn interact(
    runners: Pair<'_>,
    (launch, mut limits): (&Arc<Launch>, Limits),
    referee: &Referee,
    case: &Case,
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> Result<(Execution, Interaction), RunError> {
    if limits.patient {
        limits.wall *= MORE_WALL_TIME;
    }
    let Sitting { folder, launch: referee_launch } =
        referee.prepare(runners.interactor, case, io::empty())?;
    let own_limits = referee.limits(case);
    let referee_limits =
        Limits { wall: own_limits.wall + limits.wall, patient: true, ..own_limits };
    let ((to_program, for_program), (to_interactor, for_interactor)) = (pipe()?, pipe()?);
    let dialogue = Mutex::new(Dialogue::default());
    let relay =
        |speaker, listener| Relay { speaker, listener: Some(listener), dialogue: &dialogue };
    let is_settled = AtomicBool::new(false);

    let (of_program, of_interactor) = std::thread::scope(|scope| {
        let interactor = scope.spawn(|| {
            let mut relay = relay(Speaker::Interactor, to_program);
            let outcome = runners.interactor.run(
                &referee_launch,
                referee_limits,
                Io::relaying(for_interactor, &mut relay),
                is_cancelled,
            );
            drop(relay);
            let outcome = outcome
                .map(|execution| (execution.cpu, referee.ruling(case, &folder, execution, b"")));
            let is_accepted = matches!(&outcome, Ok((_, Ok(ruling))) if ruling.credit > 0.0);
            is_settled.store(
                !is_accepted && lock(&dialogue).first_to_end == Some(Speaker::Interactor),
                Ordering::Relaxed,
            );
            outcome
        });
        let mut relay = relay(Speaker::Program, to_interactor);
        let is_called_off = || is_cancelled() || is_settled.load(Ordering::Relaxed);
        let of_program = runners.program.run(
            launch,
            limits,
            Io::relaying(for_program, &mut relay),
            &is_called_off,
        );
        let was_talking =
            lock(&dialogue).last_word.is_some_and(|then: Instant| then.elapsed() < STILL_TALKING);
        drop(relay);
        (of_program.map(|execution| (execution, was_talking)), interactor.join())
    });
    let (mut execution, was_talking) = of_program?;
    let (referee_cpu, mut ruling) =
        of_interactor.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;

    let mut is_decisive = is_settled.into_inner();
    if execution.stop == Some(Stop::Wall) && !is_decisive {
        if was_talking && !limits.patient {
            execution.stop = Some(Stop::Starved);
        } else if referee_cpu > limits.wall / 2 && !was_talking {
            (ruling, is_decisive) = (
                Err("The interactor kept the program waiting until its wall time ran out"
                    .to_owned()),
                true,
            );
        }
    }
    let transcript = lock(&dialogue).transcript();
    Ok((execution, Interaction { ruling, is_decisive, transcript, folder }))
}

fn pipe() -> io::Result<(io::PipeWriter, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((writer, OwnedFd::from(reader).into()))
}
