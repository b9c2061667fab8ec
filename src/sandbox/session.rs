//! The workers of one command, and what keeps their measurements fair to each other.

use parking_lot::{Mutex, RwLock};

use super::runner::{RunError, Runner};
use super::spec::{Execution, Limits, Stop, Termination};
use crate::model::SandboxLevel;
use crate::util::CancelToken;

/// How often a run is tried when its helper keeps dying.
const TRIES: u32 = 3;

pub struct Session {
    level: SandboxLevel,
    /// The helper that proved the level, for the first worker to take.
    proven: Mutex<Option<Runner>>,
    /// Every run holds this shared, and a run that must be alone holds it exclusively.
    cores: RwLock<()>,
    cancel: CancelToken,
}

impl Session {
    /// Fails, with the reason, if the level does not work here.
    pub fn start(level: SandboxLevel, cancel: CancelToken) -> Result<Self, RunError> {
        let proven = Mutex::new(Some(Runner::start(level)?));
        Ok(Self { level, proven, cores: RwLock::new(()), cancel })
    }

    pub fn level(&self) -> SandboxLevel {
        self.level
    }

    pub fn is_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
    }

    pub fn worker(&self) -> Worker<'_> {
        let proven = self.proven.lock().take();
        Worker {
            session: self,
            side: Runner::new(self.level),
            runner: proven.unwrap_or_else(|| Runner::new(self.level)),
        }
    }
}

pub struct Worker<'a> {
    session: &'a Session,
    runner: Runner,
    /// For a checker or an interactor, which must share nothing with the program.
    side: Runner,
}

impl<'a> Worker<'a> {
    pub fn session(&self) -> &'a Session {
        self.session
    }

    /// Makes an attempt, and makes it once more, alone, if load may have decided how it ended.
    pub fn retry_alone_if_noisy<T>(
        &mut self,
        limits: Limits,
        mut attempt: impl FnMut(&mut Runner, Limits) -> Result<(Execution, T), RunError>,
    ) -> Result<(Execution, T), RunError> {
        self.retry_pair_alone_if_noisy(limits, |runner, _, limits| attempt(runner, limits))
    }

    /// Like [`Self::fairly`], with the side runner too.
    pub fn retry_pair_alone_if_noisy<T>(
        &mut self,
        limits: Limits,
        mut attempt: impl FnMut(&mut Runner, &mut Runner, Limits) -> Result<(Execution, T), RunError>,
    ) -> Result<(Execution, T), RunError> {
        let mut despite_deaths = |limits| {
            for _ in 1..TRIES {
                match attempt(&mut self.runner, &mut self.side, limits) {
                    Err(RunError::HelperDied) => {}
                    outcome => return outcome,
                }
            }
            attempt(&mut self.runner, &mut self.side, limits)
        };
        let shared = self.session.cores.read();
        let first = despite_deaths(limits)?;
        drop(shared);
        if !is_doubtful(&first.0, &limits) {
            return Ok(first);
        }
        drop(first);
        let _alone = self.session.cores.write();
        despite_deaths(Limits { patient: true, ..limits })
    }
}

fn is_doubtful(execution: &Execution, limits: &Limits) -> bool {
    let is_slow = execution.cpu > limits.cpu;
    match execution.stop {
        Some(Stop::Starved) => true,
        // A sample can count a process twice as it ends.
        Some(Stop::Cpu) => !is_slow,
        Some(_) => false,
        None if is_slow => {
            execution.termination != Termination::Signal(libc::SIGXCPU)
                && execution.cpu < limits.cpu_at_kill()
        }
        None => execution.termination.is_a_kill(),
    }
}
