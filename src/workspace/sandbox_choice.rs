//! Picks the sandbox level for a command.

use anyhow::{Context, Result, bail, ensure};

use super::events::{Event, Listener, NoSandbox};
use crate::config::SandboxChoice;
use crate::model::SandboxLevel;
use crate::sandbox::Session;

/// Whose programs are about to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// The user's own command, which is never confined.
    OwnCommand,
    /// Confined where possible, with a warning where not.
    OneProgram,
    /// Never unconfined, unless the user says so.
    Students,
}

pub fn start_session(
    choice: SandboxChoice,
    trust: Trust,
    listener: &dyn Listener,
) -> Result<Session> {
    listener.notify(Event::SandboxStarting);
    let start = |level| Session::start(level, listener.cancel_token().clone());
    let start_named = |level| {
        start(level).with_context(|| {
            format!("the {level} sandbox does not work here (`grader doctor` says more)")
        })
    };
    match (choice, trust) {
        (SandboxChoice::Off, _) | (SandboxChoice::Auto, Trust::OwnCommand) => {
            return Ok(start(SandboxLevel::Off)?);
        }
        (_, Trust::OwnCommand) => bail!(
            "a command after -- is your own and is never confined; drop --sandbox, or give the program's file or folder"
        ),
        (SandboxChoice::Full, _) => return start_named(SandboxLevel::Full),
        (SandboxChoice::Basic, _) => return start_named(SandboxLevel::Basic),
        (SandboxChoice::Auto, _) => {}
    }
    let full = match start(SandboxLevel::Full) {
        Ok(session) => return Ok(session),
        Err(reason) => reason,
    };
    let no_sandbox = match start(SandboxLevel::Basic) {
        Ok(session) => {
            listener.notify(Event::BasicSandbox { why_not_full: &full });
            return Ok(session);
        }
        Err(basic) => NoSandbox { full, basic },
    };
    // If not even this level starts, the cause is not the sandbox.
    let unconfined = start(SandboxLevel::Off)?;
    ensure!(
        trust != Trust::Students,
        "{no_sandbox}. Submissions could read the answers and change your files. See `grader doctor`, or accept that with --sandbox off"
    );
    listener.notify(Event::Unconfined(&no_sandbox));
    Ok(unconfined)
}
