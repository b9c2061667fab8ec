//! The helper, which is two processes. The server runs programs. Its parent, the keeper, only
//! waits and then clears up, so that nothing stays behind whichever process is killed.

mod command;
mod folders;
mod home;
mod watch;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use self::home::Home;
use super::os::{self, Host};
use super::protocol::{Channel, Greeting, Reply, Request};
use super::spec::{Execution, Launch, Limits};
use crate::model::SandboxLevel;

pub(super) use self::command::{Prepared, ResourceLimits};
pub(super) use self::folders::{Scratch, remove_tree};
pub(super) use self::watch::{Sample, Tally};

/// The first argument that makes the grader's executable act as a helper.
pub const HELPER_ARGUMENT: &str = "__sandbox-helper";

/// Serves the runner at the other end of standard input. No thread may have been started.
pub fn helper_main() -> ExitCode {
    os::close_inherited_files();
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned() else {
        return ExitCode::FAILURE;
    };
    let channel = Channel::new(socket.into());
    match keep(&channel) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If this fails too, the grader has gone and there is nobody to tell.
            let _ = channel.send(&Greeting::Err(format!("{error:#}")), &[]);
            ExitCode::FAILURE
        }
    }
}

fn keep(channel: &Channel) -> Result<()> {
    // Outside the grader's process group, the helper outlives a signal sent to that group.
    rustix::process::setsid()?;
    set_signal_dispositions(libc::SIG_IGN, [libc::SIGHUP, libc::SIGINT, libc::SIGTERM]);
    set_signal_dispositions(libc::SIG_DFL, [libc::SIGCHLD]);
    let (Request::Start(level), _) = channel.receive()? else {
        bail!("the helper was not told its level");
    };
    let home = Home::create()?;
    match os::fork_server(level)? {
        Some(server) => {
            home.sweep_abandoned_neighbours();
            outlast(server);
            os::end_orphans();
            Ok(())
        }
        None => serve(channel, level, &home.leave_to_keeper()),
    }
}

fn outlast(server: Pid) {
    loop {
        match waitpid(Some(server), WaitOptions::UNTRACED) {
            // An unconfined program can stop its parent, which would then never reply.
            Ok(Some((_, status))) if status.stopped() => drop(kill_process(server, Signal::KILL)),
            Err(Errno::INTR) => {}
            _ => return,
        }
    }
}

fn serve(channel: &Channel, level: SandboxLevel, home: &Path) -> Result<()> {
    // Ignored signals survive exec, and a program must not depend on how the grader was started.
    set_signal_dispositions(libc::SIG_DFL, 1..=64);
    let mut host = Host::new(level, home)?;
    channel.send(&Greeting::Ok(home.into()), &[])?;
    while let Ok((request, streams)) = channel.receive() {
        if let Request::Run { launch, limits } = request {
            let reply: Reply =
                run(&mut host, channel, launch.map(|boxed| *boxed), &limits, streams)
                    .map_err(|error| format!("{error:#}"));
            channel.send(&reply, &[])?;
        }
    }
    Ok(())
}

fn run(
    host: &mut Host,
    channel: &Channel,
    launch: Option<Launch>,
    limits: &Limits,
    streams: Vec<OwnedFd>,
) -> Result<Execution> {
    let streams = <[OwnedFd; 3]>::try_from(streams).ok().context("too many open files")?;
    if let Some(launch) = launch {
        host.load(launch)?;
    }
    watch::run_to_end(host, channel, limits, streams)
}

fn set_signal_dispositions(
    disposition: libc::sighandler_t,
    signals: impl IntoIterator<Item = i32>,
) {
    for signal in signals {
        // SAFETY: the disposition is SIG_DFL or SIG_IGN, so no code runs as a handler. A number
        // that cannot be set only makes the call fail.
        unsafe { libc::signal(signal, disposition) };
    }
}

/// Waits until a descriptor is ready, a signal arrives or the time is up.
pub(super) fn poll_for(descriptors: &mut [PollFd<'_>], timeout: Duration) -> io::Result<()> {
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    match rustix::event::poll(descriptors, Some(&timeout)) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
