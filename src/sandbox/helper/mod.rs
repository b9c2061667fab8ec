//! The helper, which is two processes. The server runs programs. Its parent, the reaper, waits for
//! it and then cleans up, so that nothing is left behind whichever process is killed.

mod home;
mod monitor;

use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use self::home::HelperHome;
use super::os::{self, Executor};
use super::protocol::{Channel, Reply, Request};
use crate::model::SandboxLevel;

/// The first argument that makes the grader's executable act as a helper.
pub const HELPER_ARGUMENT: &str = "__sandbox-helper";

/// Serves the runner at the other end of standard input. No thread may have been started.
pub fn helper_main() -> ExitCode {
    os::close_inherited_files();
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned() else { return ExitCode::FAILURE };
    let channel = Channel(socket.into());
    match run_reaper(&channel) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If this fails too, the grader has gone and there is nobody to tell.
            let _ = channel.send(&Reply::<()>::Err(format!("{error:#}")), &[]);
            ExitCode::FAILURE
        }
    }
}

fn run_reaper(channel: &Channel) -> Result<()> {
    // Outside the grader's process group, the helper outlives a signal sent to that group.
    rustix::process::setsid()?;
    set_signals(libc::SIG_IGN, [libc::SIGHUP, libc::SIGINT, libc::SIGTERM]);
    set_signals(libc::SIG_DFL, [libc::SIGCHLD]);
    let (Request::Start(level), _) = channel.receive()? else {
        bail!("the helper was not told its level");
    };
    let home = HelperHome::create()?;
    match os::fork_server(level)? {
        Some(server) => {
            home.remove_abandoned_homes();
            wait_for_server(server);
            os::kill_orphans();
            Ok(())
        }
        None => serve(channel, level, &home.leave_to_reaper()),
    }
}

fn wait_for_server(server: Pid) {
    loop {
        match waitpid(Some(server), WaitOptions::UNTRACED) {
            // An unconfined program can send SIGSTOP to the server, which would then never reply.
            Ok(Some((_, status))) if status.stopped() => drop(kill_process(server, Signal::KILL)),
            Err(Errno::INTR) => {}
            _ => return,
        }
    }
}

fn serve(channel: &Channel, level: SandboxLevel, home: &Path) -> Result<()> {
    // Ignored signals survive exec, and a program must not depend on how the grader was started.
    set_signals(libc::SIG_DFL, 1..=64);
    let mut executor = Executor::new(level, home)?;
    channel.send(&Reply::Ok((home.as_os_str(), executor.lacks_supervisor())), &[])?;
    while let Ok((request, streams)) = channel.receive() {
        if let Request::Run { launch, limits } = request {
            let loaded = launch.map_or(Ok(()), |launch| executor.load(*launch));
            let result =
                loaded.and_then(|()| monitor::run(&mut executor, channel, &limits, streams));
            channel.send(&result.map_err(|error| format!("{error:#}")), &[])?;
        }
    }
    Ok(())
}

fn set_signals(disposition: libc::sighandler_t, signals: impl IntoIterator<Item = i32>) {
    for signal in signals {
        // SAFETY: the disposition is SIG_DFL or SIG_IGN, so no code runs as a handler. A number
        // that cannot be set only makes the call fail.
        unsafe { libc::signal(signal, disposition) };
    }
}
