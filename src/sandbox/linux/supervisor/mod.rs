//! A thread of the server that answers the system calls which a seccomp filter cannot decide.
//!
//! A filter sees only numbers, so it cannot tell a program's own files and processes from others'.
//! It passes such calls on to this thread, which allows them, does them for the program, or refuses
//! them and records that. A program that makes none of them never wakes the thread.

mod caller;
mod files;
mod listener;
mod locks;
mod sockets;

use std::collections::BTreeSet;
use std::os::fd::OwnedFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, mem, thread};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rustix::io::Errno;

use self::caller::{Answer, Caller};
use self::listener::{Call, SeccompListener};
use self::locks::Locks;
use super::calls::{CallKind, kind_of};
use super::identity::Identity;
use crate::model::Refusal;

/// How often a call that waits, as for a lock, is tried again.
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

pub struct Supervisor(Arc<Mutex<CaseState>>);

#[derive(Default)]
struct CaseState {
    has_namespaces: bool,
    /// The folders that the program may write in, as the server sees them. Scratch comes first.
    own_folders: Vec<PathBuf>,
    is_build: bool,
    /// Whether the server's child has yet to make its process group, which it does before exec.
    is_starting: bool,
    has_bound_a_socket: bool,
    locks: Locks,
    refused: BTreeSet<Refusal>,
}

impl Supervisor {
    /// Starts the thread, and then calls `install_filters`, so that the thread is free of them.
    /// Returns `None` if that gives no listener.
    pub fn start(
        identity: Identity,
        has_namespaces: bool,
        install_filters: impl FnOnce() -> Result<Option<OwnedFd>>,
    ) -> Result<Option<Self>> {
        let state = Arc::new(Mutex::new(CaseState { has_namespaces, ..CaseState::default() }));
        let (thread_state, (sender, receiver)) = (Arc::clone(&state), mpsc::channel());
        let (ready, readiness) = mpsc::channel();
        let work = move || {
            // With the program's user and capabilities, the thread can do no more to a file.
            let _ = ready.send(identity.apply());
            let Ok(listener) = receiver.recv() else { return };
            let _ = catch_unwind(AssertUnwindSafe(|| serve(&listener, &thread_state)));
            // Programs' calls would now fail for no fault of theirs. The runner replaces the helper.
            std::process::exit(1);
        };
        let thread = thread::Builder::new().spawn(work).context("cannot start a thread")?;
        readiness.recv()?.context("cannot change user")?;
        let Some(listener) = install_filters()? else {
            drop(sender);
            // It has nothing left to do but return.
            let _ = thread.join();
            return Ok(None);
        };
        sender.send(SeccompListener::new(listener))?;
        Ok(Some(Self(state)))
    }

    pub fn set_own_folders(&self, folders: Vec<PathBuf>, is_build: bool) {
        let mut state = self.0.lock();
        (state.own_folders, state.is_build) = (folders, is_build);
    }

    /// Call it just before each spawn.
    pub fn expect_spawn(&self) {
        self.0.lock().is_starting = true;
    }

    /// Call it once all of a case's processes have ended. Returns what they were refused.
    pub fn end_case(&self) -> BTreeSet<Refusal> {
        let mut state = self.0.lock();
        state.locks = Locks::default();
        if mem::take(&mut state.has_bound_a_socket) && !sockets::clear_namespace() {
            // The runner then starts a new helper, which has a new namespace.
            std::process::exit(1);
        }
        mem::take(&mut state.refused)
    }
}

fn serve(listener: &SeccompListener, state: &Mutex<CaseState>) -> ! {
    let server = rustix::process::getpid().as_raw_pid();
    let mut waiting: Vec<Call> = Vec::new();
    loop {
        match listener.receive((!waiting.is_empty()).then_some(RETRY_INTERVAL)) {
            // The server shares the filter, and makes and removes the scratch folders.
            Some(call) if call.thread == server => listener.let_run(&call),
            call => waiting.extend(call),
        }
        // Oldest first, so that a lock goes to the process that has waited longest.
        waiting.retain(|call| {
            let mut state = state.lock();
            listener.is_pending(call) && !state.try_to_answer(&Caller { call, listener })
        });
    }
}

impl CaseState {
    /// Returns false if the call has to wait.
    fn try_to_answer(&mut self, caller: &Caller) -> bool {
        let Caller { call, listener } = caller;
        match self.decide(caller) {
            Ok(Answer::Wait) => return false,
            Ok(Answer::Run) => listener.let_run(call),
            Ok(Answer::Done(value)) => listener.answer(call, Ok(value)),
            Ok(Answer::Refused(refusal, errno)) => {
                self.refused.insert(refusal);
                listener.answer(call, Err(errno));
            }
            Err(error) => listener.answer(call, Err(error.raw_os_error().unwrap_or(libc::EIO))),
        }
        true
    }

    fn decide(&mut self, caller: &Caller) -> io::Result<Answer> {
        let (call, folders) = (caller.call, &self.own_folders);
        // Build tools give up if they cannot set a mode or a time, and the build needs neither.
        let in_a_build = |answer| match answer {
            Ok(Answer::Refused(..)) | Err(_) if self.is_build => Ok(Answer::Done(0)),
            answer => answer,
        };
        Ok(match kind_of(call.number) {
            CallKind::Connect => sockets::connect(caller, folders, self.has_namespaces)?,
            // The mounts and the network namespace keep the name inside the sandbox.
            CallKind::Bind if self.has_namespaces => {
                self.has_bound_a_socket = true;
                Answer::Run
            }
            CallKind::Bind => Answer::not_permitted(Refusal::Network),
            CallKind::LockWholeFile => locks::lock_whole_file(caller, folders)?,
            CallKind::LockRange => self.locks.lock_range(caller, folders)?,
            CallKind::ChangeMode => in_a_build(files::change_mode(caller, folders))?,
            CallKind::ChangeTimes => in_a_build(files::change_times(caller, folders))?,
            CallKind::OpenTemporary => files::open_temporary(caller, folders)?,
            CallKind::NewGroup if mem::take(&mut self.is_starting) => Answer::Run,
            CallKind::NewGroup => Answer::not_permitted(Refusal::ProcessGroups),
            CallKind::OnThread(position) if self.is_own_thread(call, call.int(position)) => {
                Answer::Run
            }
            CallKind::OnThread(_) => Answer::not_permitted(Refusal::OtherProcesses),
            // As on a file system without them. `cp -p` tries unasked, and goes on after this error.
            CallKind::ExtendedAttribute => return Err(Errno::NOTSUP.into()),
            CallKind::Forbidden(refusal) => Answer::not_permitted(refusal),
        })
    }

    fn is_own_thread(&self, call: &Call, thread: i32) -> bool {
        if self.has_namespaces {
            return !Path::new(&format!("/proc/self/task/{thread}")).exists();
        }
        // SAFETY: the call takes only a number. rustix cannot return the group 0 of a kernel thread.
        let group = |thread| unsafe { libc::getpgid(thread) };
        // Without namespaces, a program's processes cannot leave their group.
        thread > 0 && group(thread) > 0 && group(thread) == group(call.thread)
    }
}
