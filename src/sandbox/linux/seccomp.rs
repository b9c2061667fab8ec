//! The filters on a confined program's system calls.
//!
//! Installing a filter costs as much as starting a process. So the server installs them on itself,
//! once, and its programs inherit them. Only builds and old kernels need another for each run.

use std::collections::BTreeMap;
use std::os::fd::{FromRawFd, OwnedFd};

use anyhow::{Context, Result};
use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::calls::{
    CHANGE_MODE, ESCAPE_ROUTES, EXTENDED_ATTRIBUTES, OLD_ATTRIBUTES, ON_A_THREAD, OPENERS,
    OTHER_ATTRIBUTES, OTHER_PROCESSES, PROBED, SHARED_MEMORY,
};
use super::landlock::Landlock;

/// `fchmodat2`. The lists below cover no call from this number up, which includes the x32 ABI.
const FIRST_UNKNOWN_CALL: u32 = 452;
/// A placeholder for the program's pid, replaced after the fork. No real pid is this high.
const OWN_PID: i32 = 0x7ead_beef;
const F_SETOWN_EX: i32 = 15;
/// As an error number, zero makes a call do nothing and report success.
const FAKE_SUCCESS: i32 = 0;

/// Any other request could change a file's flags or reach a driver. The only terminal whose modes a
/// program can set is the one that `typing` makes for it.
const HARMLESS_IOCTLS: [Ioctl; 13] = [
    TCGETS, TCSETS, TCSETSW, TCSETSF, TCGETS2, TCSETS2, TCSETSW2, TCSETSF2, TIOCGWINSZ, FIONREAD,
    FIONBIO, FIOCLEX, FIONCLEX,
];

/// An argument's position, and how its low 32 bits compare with a value.
type ArgumentTest = (u8, SeccompCmpOp, i32);

/// For each call, lists of tests. A call matches if all the tests in any one list hold.
#[derive(Clone, Default)]
struct CallRules(BTreeMap<c_long, Vec<Vec<ArgumentTest>>>);

impl CallRules {
    fn always(&mut self, calls: &[c_long]) -> &mut Self {
        for &call in calls {
            self.when(call, []);
        }
        self
    }

    fn when(&mut self, call: c_long, all_of: impl IntoIterator<Item = ArgumentTest>) {
        self.0.entry(call).or_default().push(all_of.into_iter().collect());
    }

    fn file_locks(&mut self) {
        for command in [F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW] {
            self.when(SYS_fcntl, [(1, Eq, command)]);
        }
        self.always(&[SYS_flock]);
    }

    /// Landlock does not guard a file's mode, owner or times.
    fn modes_and_times(&mut self) -> &mut Self {
        self.always(CHANGE_MODE).always(&[SYS_utimensat])
    }

    /// What the `basic` level restricts although the server needs it too.
    fn server_calls(&mut self) -> &mut Self {
        // Keep the tree in one process group, so that one signal kills it all.
        self.modes_and_times().always(&[SYS_setpgid])
    }

    /// Installs a filter that passes the calls on to a supervisor. `None` if the kernel refuses, as
    /// it does where a container engine or WSL has a listener already.
    fn install_with_listener(&self) -> Result<Option<OwnedFd>> {
        // seccompiler has no such action, so it replaces another.
        let mut filter = self.failing_with(EPERM)?;
        for step in filter.iter_mut().filter(|step| u32::from(step.code) == BPF_RET) {
            if step.k == SECCOMP_RET_ERRNO | EPERM as u32 {
                step.k = SECCOMP_RET_USER_NOTIF;
            }
        }
        let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr().cast() };
        let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the pointer is to a live local, and seccompiler's steps have the kernel's layout.
        let listener =
            unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program) };
        // SAFETY: the descriptor is new, so nothing else owns it.
        Ok((listener >= 0).then(|| unsafe { OwnedFd::from_raw_fd(listener as i32) }))
    }

    fn failing_with(&self, errno: i32) -> Result<BpfProgram> {
        let condition = |(argument, comparison, value): ArgumentTest| {
            let value = u64::from(value as u32);
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)
        };
        let rule = |tests: &Vec<ArgumentTest>| {
            SeccompRule::new(tests.iter().cloned().map(condition).collect::<Result<_, _>>()?)
        };
        let mut rules = BTreeMap::new();
        for (&call, alternatives) in &self.0 {
            let conditional =
                if alternatives.iter().any(Vec::is_empty) { &[][..] } else { alternatives };
            rules.insert(call, conditional.iter().map(rule).collect::<Result<_, _>>()?);
        }
        let architecture = std::env::consts::ARCH.try_into()?;
        let fail = SeccompAction::Errno(errno as u32);
        Ok(SeccompFilter::new(rules, SeccompAction::Allow, fail, architecture)?.try_into()?)
    }
}

/// Installs the filters that the server and all its programs share. Returns the supervisor's
/// listener. Where there can be none, the calls that it would have decided on fail.
pub fn install_shared(has_namespaces: bool) -> Result<Option<OwnedFd>> {
    let install = |filter: BpfProgram| {
        seccompiler::apply_filter(&filter).context("seccomp filters are not allowed here")
    };
    install(unknown_calls())?;
    let restricted = restricted_calls(has_namespaces);
    let listener = supervised_calls(restricted.clone(), has_namespaces).install_with_listener()?;
    let mut denied = if listener.is_some() { CallRules::default() } else { restricted };
    // A failure outranks the listener, so the supervisor never sees the calls below.
    denied.always(PROBED);
    // A listener of the program's own could let the supervised calls run once the server is dead.
    let new_listener = SECCOMP_FILTER_FLAG_NEW_LISTENER as i32;
    denied.when(SYS_seccomp, [has_flags(1, new_listener)]);
    // This would make the server the tracer.
    denied.when(SYS_ptrace, [(0, Eq, PTRACE_TRACEME as i32)]);
    denied.when(SYS_setpriority, [(0, Ne, PRIO_PROCESS as i32)]);
    // These have the kernel signal another process, or make it wait.
    for command in [F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY] {
        denied.when(SYS_fcntl, [(1, Eq, command)]);
    }
    if !has_namespaces {
        // With any other mode, fallocate takes disk space beyond the limit on file size.
        denied.when(SYS_fallocate, [(1, Ne, 0)]);
    }
    install(denied.failing_with(EPERM)?)?;

    let mut unsupported = CallRules::default();
    unsupported.when(SYS_ioctl, HARMLESS_IOCTLS.map(|request| (1, Ne, request as i32)));
    install(unsupported.failing_with(ENOTTY)?)?;

    // A scratch folder is thrown away, and SQLite's wall time should not depend on the disk.
    let mut needless = CallRules::default();
    needless.always(&[SYS_fsync, SYS_fdatasync, SYS_sync, SYS_syncfs]);
    install(needless.failing_with(FAKE_SUCCESS)?)?;
    Ok(listener)
}

fn has_flags(position: u8, flags: i32) -> ArgumentTest {
    (position, MaskedEq(flags as u64), flags)
}

/// The calls that fail unless the supervisor allows them.
fn restricted_calls(has_namespaces: bool) -> CallRules {
    let mut rules = CallRules::default();
    rules.always(OTHER_PROCESSES).always(SHARED_MEMORY).always(EXTENDED_ATTRIBUTES);
    rules.always(ESCAPE_ROUTES).always(&[SYS_connect, SYS_bind]).file_locks();
    for &call in ON_A_THREAD {
        rules.when(call, [(0, Ne, 0)]);
    }
    rules.when(SYS_setpriority, [(1, Ne, 0)]);
    rules.when(SYS_clone, [has_flags(0, CLONE_NEWUSER)]);
    // A Unix stream reaches nothing until it is connected. A datagram socket can send anywhere.
    for call in [SYS_socket, SYS_socketpair] {
        rules.when(call, [(0, Ne, AF_UNIX)]);
        for kind in [SOCK_DGRAM, SOCK_RAW] {
            rules.when(call, [(1, MaskedEq(0xf), kind)]);
        }
    }
    rules.when(SYS_socket, [(1, MaskedEq(0xf), SOCK_SEQPACKET)]);
    if !has_namespaces {
        rules.always(&[SYS_listen, SYS_setsid]).always(OTHER_ATTRIBUTES).always(OLD_ATTRIBUTES);
    }
    rules
}

/// Adds the calls that go to the supervisor if there is one, and otherwise run.
fn supervised_calls(mut rules: CallRules, has_namespaces: bool) -> CallRules {
    rules.when(SYS_fcntl, [(1, Eq, F_GETLK)]);
    // LeakSanitizer traces its own threads. Landlock and the pid namespace keep it from others.
    for request in [PTRACE_ATTACH, PTRACE_SEIZE] {
        rules.when(SYS_ptrace, [(0, Eq, request as i32)]);
    }
    if !has_namespaces {
        rules.server_calls();
        // Not every open: a signal can interrupt a supervised call, which few programs expect.
        for &(call, position) in OPENERS {
            rules.when(call, [has_flags(position, O_TMPFILE)]);
            rules.when(call, [has_flags(position, O_CREAT | O_EXCL)]);
        }
    }
    rules
}

/// A filter that returns ENOSYS for newer calls, so that libraries fall back on calls that the
/// other filters understand. `clone3` and `openat2` keep their flags in memory, which a filter
/// cannot read. This is written out because seccompiler cannot match a range of calls.
fn unknown_calls() -> BpfProgram {
    let step = |code: u32, jt, jf, k| sock_filter { code: code as u16, jt, jf, k };
    let jump = BPF_JMP | BPF_K;
    vec![
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
        step(jump | BPF_JGE, 2, 0, FIRST_UNKNOWN_CALL),
        step(jump | BPF_JEQ, 1, 0, SYS_clone3 as u32),
        step(jump | BPF_JEQ, 0, 1, SYS_openat2 as u32),
        step(BPF_RET, 0, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
        step(BPF_RET, 0, 0, SECCOMP_RET_ALLOW),
    ]
}

/// The filters that only the program gets, as the server needs these calls itself.
#[derive(Clone, Default)]
pub struct ProgramFilters(Vec<BpfProgram>);

impl ProgramFilters {
    /// `landlock_only` is set at the `basic` level, where seccomp must make up for the namespaces.
    pub fn new(
        landlock_only: Option<Landlock>,
        is_supervised: bool,
        is_build: bool,
    ) -> Result<Self> {
        let mut denied = landlock_only.map(in_place_of_newer_landlock).unwrap_or_default();
        // Build tools lock and chmod their own files, and give up if that fails.
        let mut skipped = CallRules::default();
        skipped.file_locks();
        if landlock_only.is_some() {
            skipped.always(OTHER_ATTRIBUTES).always(OLD_ATTRIBUTES);
            if !is_supervised {
                denied.server_calls();
                skipped.modes_and_times();
            }
        }
        // Of several filters that fail a call, the last one installed picks the error number.
        let denied = (!denied.0.is_empty()).then(|| denied.failing_with(EPERM));
        let skipped = is_build.then(|| skipped.failing_with(FAKE_SUCCESS));
        Ok(Self(denied.into_iter().chain(skipped).collect::<Result<_>>()?))
    }

    /// Writes this process's pid into the filters, so each process needs its own clone. Allocates
    /// nothing, so it is safe between vfork and exec.
    pub fn install(&mut self) -> std::io::Result<()> {
        let pid = rustix::process::getpid().as_raw_pid();
        let is_placeholder = |value: u32| (value as i32).unsigned_abs() == OWN_PID as u32;
        for filter in &mut self.0 {
            for step in filter.iter_mut().filter(|step| is_placeholder(step.k)) {
                step.k = ((step.k as i32).signum() * pid) as u32;
            }
            seccompiler::apply_filter(filter).map_err(|_| std::io::Error::last_os_error())?;
        }
        Ok(())
    }
}

fn in_place_of_newer_landlock(landlock: Landlock) -> CallRules {
    let mut denied = CallRules::default();
    if !landlock.stops_truncation() {
        denied.always(&[SYS_truncate]);
        // O_TRUNC also empties a file that is opened without the right to write.
        let mask = 3 | O_TRUNC;
        for &(call, flags) in OPENERS {
            denied.when(call, [(flags, MaskedEq(mask as u64), O_TRUNC)]);
            denied.when(call, [(flags, MaskedEq(mask as u64), mask)]);
        }
    }
    if !landlock.stops_signals() {
        denied.when(SYS_kill, [OWN_PID, -OWN_PID, 0].map(|target| (0, Ne, target)));
        for call in [SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo] {
            denied.when(call, [(0, Ne, OWN_PID)]);
        }
    }
    denied
}
