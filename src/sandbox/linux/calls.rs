//! The system calls that the sandbox restricts, in groups. The filters and the supervisor both
//! read these lists.

use libc::*;

use crate::model::Refusal;

pub const OTHER_PROCESSES: &[c_long] = &[
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_process_madvise,
    SYS_process_mrelease,
    SYS_pidfd_getfd,
    SYS_migrate_pages,
    SYS_move_pages,
    SYS_ioprio_set,
];

/// These outlive a case, reach another sandbox, or hold memory that no process is charged for.
pub const SHARED_MEMORY: &[c_long] = &[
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
];

pub const EXTENDED_ATTRIBUTES: &[c_long] = &[
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
];

/// Ways out of the sandbox, or to watch what happens outside it.
pub const ESCAPE_ROUTES: &[c_long] = &[
    SYS_add_key,
    SYS_request_key,
    SYS_keyctl,
    SYS_inotify_add_watch,
    SYS_fanotify_init,
    SYS_unshare,
    SYS_setns,
    SYS_open_by_handle_at,
    SYS_bpf,
    SYS_perf_event_open,
    SYS_userfaultfd,
    SYS_syslog,
];

/// Node.js and Go try these unasked and do without them, so a refusal is not worth reporting.
pub const PROBED: &[c_long] = &[SYS_io_uring_setup, SYS_pidfd_send_signal];

/// Each takes a thread's id first, or 0 for the caller.
pub const ON_A_THREAD: &[c_long] = &[
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setattr,
    SYS_sched_setparam,
    SYS_sched_setscheduler,
];

pub const CHANGE_MODE: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];

/// Changes of owner, and the ways to change times that C libraries no longer use.
pub const OTHER_ATTRIBUTES: &[c_long] = &[SYS_fchown, SYS_fchownat];
#[cfg(target_arch = "x86_64")]
pub const OLD_ATTRIBUTES: &[c_long] =
    &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
pub const OLD_ATTRIBUTES: &[c_long] = &[];

/// The calls that open a file, each with the position of its flags.
pub const OPENERS: &[(c_long, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];

/// What the supervisor makes of a call that the filter has passed on.
pub enum CallKind {
    Connect,
    Bind,
    LockWholeFile,
    LockRange,
    ChangeMode,
    ChangeTimes,
    OpenTemporary,
    NewGroup,
    /// The argument at this position is a thread's id.
    OnThread(usize),
    ExtendedAttribute,
    Forbidden(Refusal),
}

#[allow(non_upper_case_globals, reason = "the constants are libc's")]
pub fn kind_of(call: c_long) -> CallKind {
    let is_in = |calls: &[c_long]| calls.contains(&call);
    match call {
        SYS_connect => CallKind::Connect,
        SYS_bind => CallKind::Bind,
        SYS_flock => CallKind::LockWholeFile,
        SYS_fcntl => CallKind::LockRange,
        SYS_utimensat => CallKind::ChangeTimes,
        SYS_setsid | SYS_setpgid => CallKind::NewGroup,
        SYS_ptrace | SYS_setpriority => CallKind::OnThread(1),
        SYS_socket | SYS_socketpair | SYS_listen => CallKind::Forbidden(Refusal::Network),
        _ if is_in(ON_A_THREAD) => CallKind::OnThread(0),
        _ if is_in(CHANGE_MODE) => CallKind::ChangeMode,
        _ if OPENERS.iter().any(|&(opener, _)| opener == call) => CallKind::OpenTemporary,
        _ if is_in(EXTENDED_ATTRIBUTES) => CallKind::ExtendedAttribute,
        _ if is_in(OTHER_ATTRIBUTES) || is_in(OLD_ATTRIBUTES) => {
            CallKind::Forbidden(Refusal::FileAttributes)
        }
        _ if is_in(OTHER_PROCESSES) => CallKind::Forbidden(Refusal::OtherProcesses),
        _ if is_in(SHARED_MEMORY) => CallKind::Forbidden(Refusal::SharedMemory),
        _ => CallKind::Forbidden(Refusal::SystemCall),
    }
}
