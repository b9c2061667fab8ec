//! The workers of one command. A run that load may have disturbed is repeated with no others going.

use parking_lot::{Mutex, RwLock};

use super::runner::{RunError, Runner};
use super::spec::{Execution, Limits, Stop, Termination};
use crate::model::SandboxLevel;
use crate::util::CancelToken;

/// How many times a run is tried if its helper keeps dying.
const TRIES: u32 = 3;

pub struct Session {
    level: SandboxLevel,
    lacks_supervisor: bool,
    /// The runner that was started to test the level. The first worker reuses it.
    first_runner: Mutex<Option<Runner>>,
    /// Normal runs take a read lock. A run that must be alone takes the write lock.
    exclusive_run_lock: RwLock<()>,
    cancel: CancelToken,
}

impl Session {
    /// Fails, with the reason, if the level does not work here.
    pub fn start(level: SandboxLevel, cancel: CancelToken) -> Result<Self, RunError> {
        let runner = Runner::start(level)?;
        let (lacks_supervisor, first_runner) =
            (runner.lacks_supervisor(), Mutex::new(Some(runner)));
        Ok(Self {
            level,
            lacks_supervisor,
            first_runner,
            exclusive_run_lock: RwLock::new(()),
            cancel,
        })
    }

    /// Whether the kernel gave no seccomp listener, so that all that the supervisor allows is refused.
    pub fn lacks_supervisor(&self) -> bool {
        self.lacks_supervisor
    }

    pub fn level(&self) -> SandboxLevel {
        self.level
    }

    pub fn is_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
    }

    pub fn worker(&self) -> Worker<'_> {
        let first_runner = self.first_runner.lock().take();
        let runner = first_runner.unwrap_or_else(|| Runner::new(self.level));
        Worker {
            session: self,
            runner,
            checker_runner: Runner::new(self.level),
            unconfined_runner: None,
        }
    }
}

pub struct Worker<'a> {
    session: &'a Session,
    runner: Runner,
    /// Runs checkers and interactors, which must share nothing with the program.
    checker_runner: Runner,
    /// Runs the user's own commands, in a session that confines other programs.
    unconfined_runner: Option<Runner>,
}

impl<'a> Worker<'a> {
    pub fn session(&self) -> &'a Session {
        self.session
    }

    /// Does the work with no sandbox around the program. A checker keeps its own.
    pub fn unconfined<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.session.level == SandboxLevel::Off {
            return work(self);
        }
        let unconfined =
            self.unconfined_runner.take().unwrap_or_else(|| Runner::new(SandboxLevel::Off));
        let confined = std::mem::replace(&mut self.runner, unconfined);
        let result = work(self);
        self.unconfined_runner = Some(std::mem::replace(&mut self.runner, confined));
        result
    }

    /// Calls `attempt`. If load may have caused its result, calls it again with no other run going.
    pub fn run_with_load_retry<T>(
        &mut self,
        limits: Limits,
        mut attempt: impl FnMut(&mut Runner, Limits) -> Result<(Execution, T), RunError>,
    ) -> Result<(Execution, T), RunError> {
        self.run_pair_with_load_retry(limits, |runner, _, limits| attempt(runner, limits))
    }

    /// Like [`Self::run_with_load_retry`], but `attempt` also gets the checker's runner.
    pub fn run_pair_with_load_retry<T>(
        &mut self,
        limits: Limits,
        mut attempt: impl FnMut(&mut Runner, &mut Runner, Limits) -> Result<(Execution, T), RunError>,
    ) -> Result<(Execution, T), RunError> {
        let mut with_retries = |limits| {
            for _ in 1..TRIES {
                match attempt(&mut self.runner, &mut self.checker_runner, limits) {
                    Err(RunError::HelperDied) => {}
                    outcome => return outcome,
                }
            }
            attempt(&mut self.runner, &mut self.checker_runner, limits)
        };
        let shared = self.session.exclusive_run_lock.read();
        let first = with_retries(limits)?;
        drop(shared);
        if !may_be_due_to_load(&first.0, &limits) {
            return Ok(first);
        }
        log::debug!("retrying alone, since load may have caused this result: {}", first.0);
        drop(first);
        let _alone = self.session.exclusive_run_lock.write();
        with_retries(Limits { excludes_cpu_wait: true, ..limits })
    }
}

fn may_be_due_to_load(execution: &Execution, limits: &Limits) -> bool {
    let is_slow = execution.cpu > limits.cpu;
    match execution.stop {
        Some(Stop::Starved) => true,
        // A sample can count a process twice as it ends.
        Some(Stop::Cpu) => !is_slow,
        Some(_) => false,
        None if execution.termination == Termination::Signal(libc::SIGXCPU) => false,
        None if is_slow => execution.cpu < limits.cpu_at_kill(),
        None => execution.termination.is_external_kill(),
    }
}
