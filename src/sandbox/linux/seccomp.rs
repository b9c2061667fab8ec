//! The system calls that a confined program may not make.
//!
//! Installing a filter costs as much as starting a process. So every rule that the server itself
//! can obey is installed once and inherited, and the `full` level adds nothing per case.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::landlock::Landlock;

/// `fchmodat2`. The lists below cover no call from this number up, which includes the x32 ABI.
const FIRST_UNKNOWN_CALL: u32 = 452;
/// A placeholder for the program's pid, replaced after the fork. No real pid is this high.
const OWN_PID: i32 = 0x7ead_beef;
const F_SETOWN_EX: i32 = 15;
/// As an error number, zero makes a call do nothing and report success.
const FAKE_SUCCESS: i32 = 0;

const NETWORK: &[c_long] =
    &[SYS_socket, SYS_connect, SYS_bind, SYS_listen, SYS_accept, SYS_accept4];

const OTHER_PROCESSES: &[c_long] = &[
    SYS_ptrace,
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_process_madvise,
    SYS_process_mrelease,
    SYS_pidfd_getfd,
    SYS_pidfd_send_signal,
    SYS_migrate_pages,
    SYS_move_pages,
    SYS_ioprio_set,
];

/// These outlive a case, reach another sandbox, or hold memory that no process is charged for.
const SHARED_STATE: &[c_long] = &[
    SYS_shmget,
    SYS_shmat,
    SYS_shmctl,
    SYS_msgget,
    SYS_msgsnd,
    SYS_msgrcv,
    SYS_msgctl,
    SYS_semget,
    SYS_semop,
    SYS_semtimedop,
    SYS_semctl,
    SYS_mq_open,
    SYS_mq_unlink,
    SYS_memfd_create,
    SYS_memfd_secret,
    SYS_add_key,
    SYS_request_key,
    SYS_keyctl,
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
    SYS_inotify_add_watch,
    SYS_fanotify_init,
];

const ESCAPE_ROUTES: &[c_long] = &[
    SYS_unshare,
    SYS_setns,
    SYS_io_uring_setup,
    SYS_open_by_handle_at,
    SYS_bpf,
    SYS_perf_event_open,
    SYS_userfaultfd,
    SYS_syslog,
];

/// Each takes a process id first, and is allowed for 0, the caller.
const SELF_ONLY: &[c_long] = &[
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setattr,
    SYS_sched_setparam,
    SYS_sched_setscheduler,
];

/// Landlock does not guard a file's mode, owner or times.
const METADATA: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat];
#[cfg(target_arch = "x86_64")]
const OLD_METADATA: &[c_long] =
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA: &[c_long] = &[];

/// The calls that open a file, each with the position of its flags.
const OPENERS: &[(c_long, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];

/// Any other request could change a file's flags or reach a driver.
const HARMLESS_IOCTLS: [Ioctl; 6] = [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];

/// An argument's position, and how its low 32 bits compare with a value.
type ArgumentTest = (u8, SeccompCmpOp, i32);

/// For each call, lists of tests. The call fails if all the tests in any one list hold.
#[derive(Default)]
struct DenyRules(BTreeMap<c_long, Vec<Vec<ArgumentTest>>>);

impl DenyRules {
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

/// Installs the filters that the server and all its programs share.
pub fn install_shared() -> Result<()> {
    let mut denied = DenyRules::default();
    denied.always(NETWORK).always(OTHER_PROCESSES).always(SHARED_STATE).always(ESCAPE_ROUTES);
    denied.file_locks();
    for &call in SELF_ONLY {
        denied.when(call, [(0, Ne, 0)]);
    }
    denied.when(SYS_setpriority, [(0, Ne, PRIO_PROCESS as i32)]);
    denied.when(SYS_setpriority, [(1, Ne, 0)]);
    denied.when(SYS_clone, [(0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER)]);
    // Runtimes use connected pairs as pipes, but a datagram socket can send to any address.
    denied.when(SYS_socketpair, [(0, Ne, AF_UNIX)]);
    for kind in [SOCK_DGRAM, SOCK_RAW] {
        denied.when(SYS_socketpair, [(1, MaskedEq(0xf), kind)]);
    }
    // These have the kernel signal another process, or make it wait.
    for command in [F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY] {
        denied.when(SYS_fcntl, [(1, Eq, command)]);
    }

    let mut unsupported = DenyRules::default();
    unsupported.when(SYS_ioctl, HARMLESS_IOCTLS.map(|request| (1, Ne, request as i32)));

    let (denied, unsupported) = (denied.failing_with(EPERM)?, unsupported.failing_with(ENOTTY)?);
    for filter in [denied, unsupported, unknown_calls()] {
        seccompiler::apply_filter(&filter).context("seccomp filters are not allowed here")?;
    }
    Ok(())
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
    pub fn new(landlock_only: Option<Landlock>, is_build: bool) -> Result<Self> {
        let mut filters = Vec::new();
        if let Some(landlock) = landlock_only {
            filters.push(in_place_of_namespaces(landlock).failing_with(EPERM)?);
        }
        if is_build {
            // Build tools lock and chmod their own files, and give up if that fails. Of several
            // filters that fail a call, the last one installed picks the error number.
            let mut skipped = DenyRules::default();
            skipped.file_locks();
            if landlock_only.is_some() {
                skipped.always(METADATA).always(OLD_METADATA);
            }
            filters.push(skipped.failing_with(FAKE_SUCCESS)?);
        }
        Ok(Self(filters))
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

fn in_place_of_namespaces(landlock: Landlock) -> DenyRules {
    let mut denied = DenyRules::default();
    denied.always(METADATA).always(OLD_METADATA);
    // Keep the tree in one process group, so that one signal kills it all.
    denied.always(&[SYS_setsid, SYS_setpgid]);
    // With any other mode, fallocate takes disk space beyond the limit on file size.
    denied.when(SYS_fallocate, [(1, Ne, 0)]);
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
