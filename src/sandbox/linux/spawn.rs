//! Starts one program. The child borrows the server's memory until it execs, as with vfork, which
//! saves copying page tables. So everything is worked out beforehand, and the child only makes
//! system calls.

use std::ffi::{CString, OsStr, OsString, c_char, c_int, c_void};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{Mode, OFlags};
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::identity::Identity;
use super::landlock;
use super::seccomp::ProgramFilters;
use crate::sandbox::command::{ResolvedCommand, ResourceLimits};

const STACK_BYTES: usize = 128 << 10;

pub fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}

/// A null-terminated array of C strings.
struct CStringArray {
    _owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl CStringArray {
    fn new(strings: impl Iterator<Item = impl AsRef<OsStr>>) -> io::Result<Self> {
        let owned = strings.map(c_string).collect::<io::Result<Vec<_>>>()?;
        let pointers = owned.iter().map(|text| text.as_ptr()).chain([std::ptr::null()]).collect();
        Ok(Self { _owned: owned, pointers })
    }
}

/// A command in the form that the kernel takes.
pub struct ExecArguments {
    executable: CString,
    arguments: CStringArray,
    environment: CStringArray,
    folder: Option<CString>,
    /// False for a build, and for the user's own command.
    has_fixed_addresses: bool,
}

impl ExecArguments {
    pub fn new(resolved: &ResolvedCommand) -> io::Result<Self> {
        let assignment = |(name, value): &(OsString, OsString)| [&**name, value].join("=".as_ref());
        Ok(Self {
            executable: c_string(&resolved.launch.executable)?,
            arguments: CStringArray::new(resolved.launch.arguments.iter())?,
            environment: CStringArray::new(resolved.environment.iter().map(assignment))?,
            folder: resolved.folder.as_ref().map(c_string).transpose()?,
            has_fixed_addresses: resolved.launch.policy.as_ref().is_some_and(|it| !it.is_build),
        })
    }
}

pub struct Confinement<'a> {
    pub root: Option<CString>,
    pub identity: &'a Identity,
    pub ruleset: Option<&'a OwnedFd>,
    pub filters: ProgramFilters,
}

pub struct SpawnPlan<'a> {
    pub exec: &'a ExecArguments,
    pub stdio: &'a [OwnedFd; 3],
    pub resources: ResourceLimits,
    pub confinement: Option<Confinement<'a>>,
    /// In a self-test, the child does not exec. It only checks that it cannot open the executable.
    pub is_self_test: bool,
}

struct ChildState<'a, 'b> {
    plan: &'a mut SpawnPlan<'b>,
    failure: Option<io::Error>,
}

pub fn spawn(plan: &mut SpawnPlan, stack: &mut Vec<u8>) -> io::Result<Pid> {
    let mut shared = ChildState { plan, failure: None };
    stack.reserve(STACK_BYTES);
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end.map_addr(|end| end & !15);
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the server has one thread and no signal handler, and it sleeps until the child
    // execs or exits. So the child alone uses `shared` and its stack, and both outlive that use.
    let pid = unsafe { libc::clone(child_main, top.cast(), flags, (&raw mut shared).cast()) };
    let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
    let Some(error) = shared.failure else { return Ok(pid) };
    process::waitpid(Some(pid), WaitOptions::empty())?;
    Err(error)
}

extern "C" fn child_main(shared: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes a pointer to its own `ChildState`, and sleeps while we use it.
    let shared = unsafe { &mut *shared.cast::<ChildState<'_, '_>>() };
    shared.failure = become_program(shared.plan).err();
    0
}

fn become_program(plan: &mut SpawnPlan) -> io::Result<()> {
    let [stdin, stdout, stderr] = plan.stdio;
    rustix::stdio::dup2_stdin(stdin)?;
    rustix::stdio::dup2_stdout(stdout)?;
    rustix::stdio::dup2_stderr(stderr)?;
    process::setpgid(None, None)?;
    set_blocked_signals(&[]);
    plan.resources.apply()?;
    if plan.exec.has_fixed_addresses {
        // Unset memory often holds an address. Some containers refuse this, which is no error.
        // SAFETY: it takes no pointer, and only changes how the next exec lays out memory.
        unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as _) };
    }
    if let Some(root) = plan.confinement.as_ref().and_then(|policy| policy.root.as_deref()) {
        process::chroot(root)?;
    }
    if let Some(folder) = &plan.exec.folder {
        process::chdir(folder)?;
        process::umask(Mode::from_raw_mode(0o022));
    }
    if let Some(confinement) = &mut plan.confinement {
        confinement.identity.apply()?;
        confinement.ruleset.map_or(Ok(()), landlock::enforce)?;
        confinement.filters.install()?;
    }
    // A change of user clears this, so it comes last.
    process::set_parent_process_death_signal(Some(Signal::KILL))?;

    let ExecArguments { executable, arguments, environment, .. } = plan.exec;
    if plan.is_self_test {
        let can_open = rustix::fs::open(executable, OFlags::RDONLY, Mode::empty()).is_ok();
        return if can_open { Err(io::ErrorKind::Unsupported.into()) } else { Ok(()) };
    }
    let (argv, envp) = (arguments.pointers.as_ptr(), environment.pointers.as_ptr());
    // SAFETY: all three are null-terminated, and `plan.exec` keeps them alive.
    unsafe { libc::execve(executable.as_ptr(), argv, envp) };
    Err(io::Error::last_os_error())
}

/// Blocks exactly these signals, and returns them as a set.
pub fn set_blocked_signals(signals: &[c_int]) -> libc::sigset_t {
    // SAFETY: sigset_t is plain data, and every pointer is to the live local or is an allowed null.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
        set
    }
}
