//! The CPU time and memory that a run's processes use, alive or ended.

use std::time::Duration;

use rustix::process::Pid;

use super::spec::{Limits, Termination};

#[cfg(target_os = "linux")]
const WAIT_FLAGS: i32 = libc::WNOHANG | libc::__WALL;
#[cfg(not(target_os = "linux"))]
const WAIT_FLAGS: i32 = libc::WNOHANG;
const MAXRSS_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
/// The kernel counts resident pages in batches, so two readings of one process can differ.
const KERNEL_COUNTING_SLACK: u64 = 512 << 10;

/// The live processes of a run at one moment.
#[derive(Default)]
pub struct Sample {
    /// Includes the children that these processes have waited for.
    pub cpu: Duration,
    /// The sum of each process's last reading, including ended ones. This catches the CPU time of
    /// children that nobody waits for, which the kernel does not report.
    pub cpu_ever_seen: Duration,
    pub memory_bytes: u64,
    pub tasks: u32,
    /// Whether any thread is on a core or queued for one. The supervisor counts, since the program
    /// sleeps until it has answered.
    pub is_runnable: bool,
    /// The CPU time that the supervisor has used since the helper started.
    pub supervisor_cpu: Duration,
}

/// The resources used by the processes that have ended and been reaped.
#[derive(Default)]
pub struct ReapedUsage {
    pub cpu: Duration,
    pub memory_bytes: u64,
    pub main_termination: Option<Termination>,
}

impl ReapedUsage {
    /// Reaps every child that has ended. Returns whether any is still alive.
    pub fn reap(&mut self, main: Option<Pid>) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: rusage is plain data, for which all zeroes is a valid value.
            let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
            // SAFETY: both pointers are to live locals. Only wait4 gives one child's usage.
            let pid = unsafe { libc::wait4(-1, &mut status, WAIT_FLAGS, &mut usage) };
            if pid <= 0 {
                return pid == 0;
            }
            self.cpu += duration(usage.ru_utime) + duration(usage.ru_stime);
            self.memory_bytes = self.memory_bytes.max(usage.ru_maxrss as u64 * MAXRSS_UNIT);
            if Pid::from_raw(pid) == main {
                self.main_termination = Some(if libc::WIFSIGNALED(status) {
                    Termination::Signal(libc::WTERMSIG(status))
                } else {
                    Termination::Exit(libc::WEXITSTATUS(status))
                });
            }
        }
    }
}

fn duration(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
}

/// Caps a memory reading at the limit if the helper's own few MiB could explain it. The kernel
/// starts a child's peak at its parent's, so such a reading says nothing about the program.
pub fn without_helper_memory(reading: u64, limits: &Limits) -> u64 {
    if reading <= limits.memory_bytes {
        return reading;
    }
    // SAFETY: rusage is plain data, and the pointer is to that live local.
    let own = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as u64 * MAXRSS_UNIT
    };
    if reading <= own + KERNEL_COUNTING_SLACK { limits.memory_bytes } else { reading }
}
