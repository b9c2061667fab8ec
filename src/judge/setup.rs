//! Runs each `setup` line once, and ends what it started when the grader is done.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Seek};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, WaitIdStatus, kill_process_group, waitid,
};

use super::not_built::NotBuilt;
use super::shell::{SHELL, shell_words};
use crate::model::{Failure, Placeholder, Verdict};
use crate::sandbox::StreamExcerpt;
use crate::suite::ProblemInfo;
use crate::util::{CancelToken, text};

const POLL: Duration = Duration::from_millis(5);

pub struct Setups {
    /// The config's folder.
    root: PathBuf,
    cancel: CancelToken,
    /// The failure of each line that has run, if any. They go by their words, so that problems share one.
    done: Mutex<HashMap<Vec<OsString>, Option<Failure>>>,
    started: Mutex<Vec<ProcessGroup>>,
}

/// A shell and all that it started, such as a server for the cases.
struct ProcessGroup(Child);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // The shell has not been reaped, so its id cannot belong to another group by now.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

impl Setups {
    pub fn new(root: PathBuf, cancel: CancelToken) -> Self {
        Self { root, cancel, done: Mutex::default(), started: Mutex::default() }
    }

    /// Runs the problem's line, unless it has run. `on_start` is called only if it has not.
    pub fn run(&self, problem: &ProblemInfo, on_start: impl FnOnce(&str)) -> Result<(), NotBuilt> {
        let Some(line) = &problem.setup else { return Ok(()) };
        let value_of = |placeholder| match placeholder {
            Placeholder::Problem => OsString::from(&problem.id),
            _ => self.root.clone().into(),
        };
        let mut done = self.done.lock();
        let failure =
            done.entry(shell_words(line, value_of, Vec::new())).or_insert_with_key(|words| {
                on_start(line);
                self.failure_of(line, words)
            });
        let Some(failure) = failure.clone() else { return Ok(()) };
        Err(NotBuilt { verdict: Verdict::Error, failure: Box::new(failure) })
    }

    fn failure_of(&self, line: &str, words: &[OsString]) -> Option<Failure> {
        let (end, printed) = match self.execute(words) {
            Ok((status, printed)) => match status.exit_status() {
                Some(0) => return None,
                Some(status) => (format!("ended with exit status {status}"), printed),
                None => ("was ended by a signal".to_owned(), printed),
            },
            Err(error) => (format!("could not be run: {error}"), Vec::new()),
        };
        let cause = format!("The setup `{}` {end}", text::visible(line.trim()));
        Some(Failure { stdout: text::excerpt(&printed, 10, 20, 200), ..Failure::because(cause) })
    }

    /// Also returns the start and the end of what it printed. A file takes that, since a pipe would
    /// stay open for as long as a server runs.
    fn execute(&self, words: &[OsString]) -> io::Result<(WaitIdStatus, Vec<u8>)> {
        let mut log = tempfile::tempfile()?;
        let mut command = Command::new(SHELL);
        command.arg0(&words[0]).args(&words[1..]).current_dir(&self.root).env("PWD", &self.root);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let group = ProcessGroup(command.process_group(0).spawn()?);
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = loop {
            match waitid(WaitId::Pid(Pid::from_child(&group.0)), options)? {
                Some(status) => break status,
                None if self.cancel.is_cancelled() => return Err(io::ErrorKind::Interrupted.into()),
                None => std::thread::sleep(POLL),
            }
        };
        let mut printed = StreamExcerpt::default();
        if status.exit_status() == Some(0) {
            self.started.lock().push(group);
        } else {
            drop(group);
            log.rewind()?;
            io::copy(&mut log, &mut printed)?;
        }
        Ok((status, printed.into_bytes()))
    }
}
