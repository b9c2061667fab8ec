//! The system calls that a confined program may not make.
//!
//! Installing a filter costs as much as starting a process. So every rule that the server itself
//! can obey is installed once and inherited, and the `full` level adds nothing per case.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use libc::c_long;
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

const NETWORK: &[c_long] = &[
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_bind,
    libc::SYS_listen,
    libc::SYS_accept,
    libc::SYS_accept4,
];

const OTHER_PROCESSES: &[c_long] = &[
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_process_madvise,
    libc::SYS_process_mrelease,
    libc::SYS_pidfd_getfd,
    libc::SYS_pidfd_send_signal,
    libc::SYS_migrate_pages,
    libc::SYS_move_pages,
    libc::SYS_ioprio_set,
];

/// These outlive a case, reach another sandbox, or hold memory that no process is charged for.
const SHARED_STATE: &[c_long] = &[
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    libc::SYS_inotify_add_watch,
    libc::SYS_fanotify_init,
];

const ESCAPE_ROUTES: &[c_long] = &[
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_io_uring_setup,
    libc::SYS_open_by_handle_at,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
];

/// Each takes a process id first, and is allowed for 0, the caller.
const SELF_ONLY: &[c_long] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
];

/// Landlock does not guard a file's mode, owner or times.
const METADATA: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
];
#[cfg(target_arch = "x86_64")]
const OLD_METADATA: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA: &[c_long] = &[];

/// The calls that open a file, each with the position of its flags.
const OPENERS: &[(c_long, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

/// Any other request could change a file's flags or reach a driver.
const HARMLESS_IOCTLS: [libc::Ioctl; 6] =
    [libc::TCGETS, libc::TIOCGWINSZ, libc::FIONREAD, libc::FIONBIO, libc::FIOCLEX, libc::FIONCLEX];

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

    fn when(&mut self, call: c_long, all_of: impl IntoIterator<Item = ArgumentTest>) -> &mut Self {
        self.0.entry(call).or_default().push(all_of.into_iter().collect());
        self
    }

    fn file_locks(&mut self) -> &mut Self {
        for command in [libc::F_SETLK, libc::F_SETLKW, libc::F_OFD_SETLK, libc::F_OFD_SETLKW] {
            self.when(libc::SYS_fcntl, [(1, Eq, command)]);
        }
        self.always(&[libc::SYS_flock])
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
    denied.when(libc::SYS_setpriority, [(0, Ne, libc::PRIO_PROCESS as i32)]);
    denied.when(libc::SYS_setpriority, [(1, Ne, 0)]);
    denied.when(libc::SYS_clone, [(0, MaskedEq(libc::CLONE_NEWUSER as u64), libc::CLONE_NEWUSER)]);
    // Runtimes use connected pairs as pipes, but a datagram socket can send to any address.
    denied.when(libc::SYS_socketpair, [(0, Ne, libc::AF_UNIX)]);
    for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
        denied.when(libc::SYS_socketpair, [(1, MaskedEq(0xf), kind)]);
    }
    // These have the kernel signal another process, or make it wait.
    for command in [libc::F_SETOWN, F_SETOWN_EX, libc::F_SETLEASE, libc::F_NOTIFY] {
        denied.when(libc::SYS_fcntl, [(1, Eq, command)]);
    }

    let mut unsupported = DenyRules::default();
    unsupported.when(libc::SYS_ioctl, HARMLESS_IOCTLS.map(|request| (1, Ne, request as i32)));

    for filter in [
        denied.failing_with(libc::EPERM)?,
        unsupported.failing_with(libc::ENOTTY)?,
        unknown_calls(),
    ] {
        seccompiler::apply_filter(&filter).context("seccomp filters are not allowed here")?;
    }
    Ok(())
}

/// Fails as on an older kernel, so that libraries fall back on calls that the filters understand.
/// `clone3` and `openat2` keep their flags in memory, which a filter cannot read. This is written
/// out because seccompiler cannot match a range of calls.
fn unknown_calls() -> BpfProgram {
    let step = |code: u32, jt, jf, k| sock_filter { code: code as u16, jt, jf, k };
    let jump = libc::BPF_JMP | libc::BPF_K;
    vec![
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0, 0),
        step(jump | libc::BPF_JGE, 2, 0, FIRST_UNKNOWN_CALL),
        step(jump | libc::BPF_JEQ, 1, 0, libc::SYS_clone3 as u32),
        step(jump | libc::BPF_JEQ, 0, 1, libc::SYS_openat2 as u32),
        step(libc::BPF_RET, 0, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
        step(libc::BPF_RET, 0, 0, libc::SECCOMP_RET_ALLOW),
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
            filters.push(in_place_of_namespaces(landlock).failing_with(libc::EPERM)?);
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
        for filter in &mut self.0 {
            for step in
                filter.iter_mut().filter(|step| (step.k as i32).unsigned_abs() == OWN_PID as u32)
            {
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
    denied.always(&[libc::SYS_setsid, libc::SYS_setpgid]);
    // With any other mode, fallocate takes disk space beyond the limit on file size.
    denied.when(libc::SYS_fallocate, [(1, Ne, 0)]);
    if !landlock.stops_truncation() {
        denied.always(&[libc::SYS_truncate]);
        // O_TRUNC also empties a file that is opened without the right to write.
        let mask = 3 | libc::O_TRUNC;
        for &(call, flags) in OPENERS {
            denied.when(call, [(flags, MaskedEq(mask as u64), libc::O_TRUNC)]);
            denied.when(call, [(flags, MaskedEq(mask as u64), mask)]);
        }
    }
    if !landlock.stops_signals() {
        denied.when(libc::SYS_kill, [OWN_PID, -OWN_PID, 0].map(|target| (0, Ne, target)));
        for call in [
            libc::SYS_tkill,
            libc::SYS_tgkill,
            libc::SYS_rt_sigqueueinfo,
            libc::SYS_rt_tgsigqueueinfo,
        ] {
            denied.when(call, [(0, Ne, OWN_PID)]);
        }
    }
    denied
}
