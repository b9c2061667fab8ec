//! Turns Ctrl-C, and the other signals that ask the grader to stop, into a cancelled token.
//!
//! Until one of these is called, a signal ends the grader at once, which is right while there is
//! nothing to clear up.

use std::sync::Once;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use super::status::Status;
use crate::sandbox::is_signal_ignored;
use crate::util::CancelToken;

/// The first signal stops the work in good order. A second ends the grader, and leaves the
/// clearing up to the sandbox's helpers.
pub fn cancel_or_exit(token: &CancelToken) {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        let status = Status::Interrupted as i32;
        for signal in stop_signals() {
            // This fails only for signals that cannot be handled, which these are not.
            let _ = flag::register_conditional_shutdown(signal, status, token.flag());
        }
        cancel(token);
    });
}

/// Signals only cancel the token, and never end the grader, which alone can cancel Slurm's jobs.
pub fn cancel(token: &CancelToken) {
    stop_signals().for_each(|signal| drop(flag::register(signal, token.flag())));
}

fn stop_signals() -> impl Iterator<Item = i32> {
    [SIGINT, SIGTERM].into_iter().chain(Some(SIGHUP).filter(|_| !is_signal_ignored(SIGHUP)))
}
