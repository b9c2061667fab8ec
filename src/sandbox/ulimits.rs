//! The resource limits that the grader inherits from a shell or from Slurm. They are lifted where
//! possible. Under one that stays, a failure is not the program's.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;

use rustix::process::{Resource, Rlimit, getrlimit, getuid, setrlimit};

use super::spec::{Execution, Limits, RunPolicy, Stop};
use crate::util::text;

pub(super) const OPEN_FILES: u64 = 1024;
/// With fewer, a folder that cannot be opened could pass for an empty one.
const MIN_OWN_OPEN_FILES: u64 = 32;
/// Linux's defaults, which compilers and the grader itself expect.
const USUAL_STACK_BYTES: u64 = 8 << 20;
const USUAL_LOCKED_BYTES: u64 = 64 << 10;
const PENDING_SIGNALS: u64 = 256;
/// How many processes and threads a command without a policy is assumed to need.
const USUAL_TASKS: u64 = 256;
/// A worker's thread, its two helpers and a compiler.
const TASKS_PER_CORE: u64 = 12;
const UNLIMITED: u64 = u64::MAX;

#[derive(Clone, Copy)]
enum Unit {
    Bytes,
    Seconds,
    Count,
}

/// Each limit that can make a program fail, with its flag in `ulimit` and what it limits.
const ULIMITS: &[(Resource, char, &str, Unit)] = &[
    #[cfg(not(target_os = "openbsd"))]
    (Resource::As, 'v', "virtual memory", Unit::Bytes),
    (Resource::Data, 'd', "the data segment", Unit::Bytes),
    (Resource::Stack, 's', "the stack", Unit::Bytes),
    (Resource::Fsize, 'f', "a file's size", Unit::Bytes),
    (Resource::Cpu, 't', "CPU time", Unit::Seconds),
    (Resource::Nofile, 'n', "open files", Unit::Count),
    (Resource::Nproc, 'u', "processes", Unit::Count),
    (Resource::Memlock, 'l', "locked memory", Unit::Bytes),
    #[cfg(target_os = "linux")]
    (Resource::Sigpending, 'i', "pending signals", Unit::Count),
];

/// Raises this process's limits, and so those of all that it starts. Only a privileged user can
/// raise a hard limit. Fails if the grader itself cannot work under what stays.
pub fn lift_ulimits() -> anyhow::Result<()> {
    for &(resource, ..) in ULIMITS {
        let Rlimit { current, maximum } = getrlimit(resource);
        let wanted = match resource {
            // An unlimited stack would change the layout of every process's memory.
            Resource::Stack => Some(current.map_or(UNLIMITED, |now| now.max(USUAL_STACK_BYTES))),
            // Some programs close every possible descriptor, one by one.
            Resource::Nofile => current.map(|now| now.max(4 * OPEN_FILES)),
            _ => None,
        };
        let wanted = wanted.filter(|&wanted| wanted != UNLIMITED);
        let ceiling = match resource {
            Resource::Nofile => wanted.max(maximum),
            // More of this would let a program pin the machine's memory.
            Resource::Memlock => maximum.map(|now| now.max(USUAL_LOCKED_BYTES)),
            _ => None,
        };
        let set = |maximum: Option<u64>| {
            let current = wanted.into_iter().chain(maximum).min();
            setrlimit(resource, Rlimit { current, maximum })
        };
        // What stays too low is reported by `low_ulimits`.
        let _ = set(ceiling).or_else(|_| set(maximum));
    }
    // SAFETY: no code runs as a handler. A write past `ulimit -f` then fails with an error, which
    // is reported, in place of killing the grader.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let open_files = getrlimit(Resource::Nofile).current.unwrap_or(UNLIMITED);
    anyhow::ensure!(
        open_files >= MIN_OWN_OPEN_FILES,
        "`ulimit -n` holds open files to {open_files}, too few to read the cases; allow {OPEN_FILES}"
    );
    Ok(())
}

/// Describes each hard limit that is below what a run may use, as in "`ulimit -s` holds the stack
/// to 8 MiB".
pub fn low_ulimits(limits: &Limits, policy: Option<&RunPolicy>) -> Vec<String> {
    let is_enough = |resource, hard: u64| match resource {
        Resource::Stack if policy.is_some_and(|it| it.is_build) => hard >= USUAL_STACK_BYTES,
        Resource::Stack => hard >= limits.memory_bytes,
        // An output file is allowed on top of the scratch folder's cap.
        Resource::Fsize => hard >= limits.output_bytes + policy.map_or(0, |it| it.scratch_bytes),
        Resource::Cpu => hard > limits.cpu_at_kill().as_secs(),
        Resource::Nofile => hard >= OPEN_FILES,
        Resource::Nproc => has_room_for(policy.map_or(USUAL_TASKS, |it| it.tasks.into()), hard),
        Resource::Memlock => hard >= USUAL_LOCKED_BYTES,
        #[cfg(target_os = "linux")]
        Resource::Sigpending => hard >= PENDING_SIGNALS,
        // Threads, runtimes and sanitizers reserve any amount of memory that they never touch.
        _ => false,
    };
    let describe = |&(resource, flag, what, unit): &(Resource, char, &str, Unit)| {
        let hard = getrlimit(resource).maximum.filter(|&hard| !is_enough(resource, hard))?;
        let amount = match unit {
            Unit::Bytes => text::size(hard),
            Unit::Seconds => format!("{hard} s"),
            Unit::Count => hard.to_string(),
        };
        Some(format!("`ulimit -{flag}` holds {what} to {amount}"))
    };
    ULIMITS.iter().filter_map(describe).collect()
}

/// Call it for a run that failed. It fails, naming them, if inherited limits may be the cause.
pub fn check_ulimits(
    execution: &Execution,
    limits: &Limits,
    policy: Option<&RunPolicy>,
) -> Result<(), String> {
    // Other systems have low hard limits of their own, which no user can lift.
    let is_programs_own = !cfg!(target_os = "linux")
        || matches!(execution.stop, Some(Stop::Memory | Stop::Cancelled));
    let low = if is_programs_own { Vec::new() } else { low_ulimits(limits, policy) };
    if low.is_empty() { Ok(()) } else { Err(ulimits_in_words(&low)) }
}

/// `low` is from [`low_ulimits`].
pub fn ulimits_in_words(low: &[String]) -> String {
    format!(
        "A correct program can fail here, since {}. The grader cannot lift a hard limit: start it \
         from a shell or a job that has none (`ulimit -Ha` lists them)",
        text::list(low, low.len())
    )
}

/// The limit on processes counts all of the user's threads, in the grader and outside it.
fn has_room_for(tasks: u64, hard: u64) -> bool {
    static OF_GRADER: LazyLock<u64> = LazyLock::new(|| {
        std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64) * TASKS_PER_CORE
    });
    static OF_MACHINE: LazyLock<u64> = LazyLock::new(|| {
        // As in "0.10 0.20 0.30 1/234 5678".
        let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
        load.split(['/', ' ']).nth(4).and_then(|count| count.parse().ok()).unwrap_or(0)
    });
    static OF_USER: LazyLock<u64> = LazyLock::new(|| {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        let threads = processes.filter_map(|one| fs::metadata(one.path().join("task")).ok());
        let own = threads.filter(|folder| folder.uid() == getuid().as_raw());
        own.map(|folder| folder.nlink().saturating_sub(2)).sum()
    });
    // Counting the user's threads is slow, and seldom needed.
    let spare = hard.checked_sub(tasks + *OF_GRADER);
    spare.is_some_and(|spare| spare >= *OF_MACHINE || spare >= *OF_USER)
}
