//! Watches one run: measures the process tree, holds it to its limits and ends all of it.

use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::Pid;

use super::folders::bytes_below;
use crate::sandbox::os::{self, Host};
use crate::sandbox::protocol::Channel;
use crate::sandbox::spec::{Execution, Limits, Stop, Termination};

const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
const SAMPLES_PER_DISK_CHECK: u32 = 4;
/// The kernel counts resident pages in batches, so two readings of one process can differ.
const KERNEL_COUNTING_SLACK: u64 = 512 << 10;
/// How many wall limits a patient run may last on a machine that gives it no core.
const PATIENCE: u32 = 10;

/// The live processes of a run at one moment.
#[derive(Default)]
pub struct Sample {
    /// Includes the children that these processes have waited for.
    pub cpu: Duration,
    /// The sum of each process's last reading, the dead included. It catches the time of children
    /// that nobody waits for, which the kernel forgets.
    pub cpu_ever_seen: Duration,
    pub memory_bytes: u64,
    pub tasks: u32,
    /// Whether any thread is on a core or queued for one.
    pub is_runnable: bool,
}

/// What the processes that the helper has reaped used.
#[derive(Default)]
pub struct Tally {
    cpu: Duration,
    memory_bytes: u64,
    main_ending: Option<Termination>,
}

impl Tally {
    /// Reaps every child that has ended. Returns whether any is still alive.
    pub fn reap(&mut self, main: Option<Pid>) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: rusage is plain data, for which all zeroes is a valid value.
            let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
            // SAFETY: both pointers are to live locals. Only wait4 gives one child's usage.
            let pid = unsafe { libc::wait4(-1, &mut status, os::WAIT_FLAGS, &mut usage) };
            if pid <= 0 {
                return pid == 0;
            }
            self.cpu += duration(usage.ru_utime) + duration(usage.ru_stime);
            self.memory_bytes = self.memory_bytes.max(usage.ru_maxrss as u64 * os::MAXRSS_UNIT);
            if Pid::from_raw(pid) == main {
                self.main_ending = Some(if libc::WIFSIGNALED(status) {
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

/// The kernel starts a child's peak at its parent's. A reading no higher than the helper's own few
/// MiB is therefore only an upper bound, and must not break a limit.
fn without_own_share(reading: u64, limits: &Limits) -> u64 {
    if reading <= limits.memory_bytes {
        return reading;
    }
    // SAFETY: rusage is plain data, and the pointer is to that live local.
    let own = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as u64 * os::MAXRSS_UNIT
    };
    if reading <= own + KERNEL_COUNTING_SLACK { limits.memory_bytes } else { reading }
}

pub fn run_to_end(
    host: &mut Host,
    channel: &Channel,
    limits: &Limits,
    streams: [OwnedFd; 3],
) -> Result<Execution> {
    let (main, started) = host.spawn(limits, streams)?;
    let mut gauge = Gauge::new(limits, started);
    let mut tally = Tally::default();
    let mut has_children;
    let stop = loop {
        let is_called_off = host.wait(channel.as_fd(), gauge.time_to_next_sample());
        has_children = tally.reap(Some(main));
        if tally.main_ending.is_some() {
            break None;
        }
        // The only message that can arrive now is `Stop`, and a closed socket means the same.
        if is_called_off {
            break Some(Stop::Cancelled);
        }
        if let Some(stop) = gauge.check(host, &tally) {
            break Some(stop);
        }
    };
    let wall = started.elapsed();
    host.end_tree(main, has_children, &mut tally);
    Ok(Execution {
        termination: tally.main_ending.context("the program's exit status was lost")?,
        stop,
        cpu: tally.cpu.max(gauge.cpu_ever_seen),
        wall,
        memory_bytes: without_own_share(tally.memory_bytes, limits).max(gauge.peak_memory_bytes),
        stderr: Default::default(),
    })
}

struct Gauge<'a> {
    limits: &'a Limits,
    started: Instant,
    last_sample: Instant,
    samples: u32,
    runnable: Duration,
    cpu_ever_seen: Duration,
    peak_memory_bytes: u64,
}

impl<'a> Gauge<'a> {
    fn new(limits: &'a Limits, started: Instant) -> Self {
        Self {
            limits,
            started,
            last_sample: started,
            samples: 0,
            runnable: Duration::ZERO,
            cpu_ever_seen: Duration::ZERO,
            peak_memory_bytes: 0,
        }
    }

    fn time_to_next_sample(&self) -> Duration {
        SAMPLE_INTERVAL.saturating_sub(self.last_sample.elapsed())
    }

    /// Takes a sample if one is due, and names the limit that it breaks.
    fn check(&mut self, host: &mut Host, tally: &Tally) -> Option<Stop> {
        if !self.time_to_next_sample().is_zero() {
            return None;
        }
        let sample = host.sample(self.peak_memory_bytes);
        let interval = std::mem::replace(&mut self.last_sample, Instant::now()).elapsed();
        self.samples += 1;
        if sample.is_runnable {
            self.runnable += interval;
        }
        self.cpu_ever_seen = sample.cpu_ever_seen;
        self.peak_memory_bytes = self.peak_memory_bytes.max(sample.memory_bytes);
        let cpu = (sample.cpu + tally.cpu).max(sample.cpu_ever_seen);

        if sample.memory_bytes > self.limits.memory_bytes {
            Some(Stop::Memory)
        } else if cpu >= self.limits.cpu_at_kill() {
            Some(Stop::Cpu)
        } else if host.view().is_some_and(|view| sample.tasks > view.tasks) {
            Some(Stop::Tasks)
        } else if self.samples.is_multiple_of(SAMPLES_PER_DISK_CHECK) && fills_too_much_disk(host) {
            Some(Stop::Scratch)
        } else {
            self.check_wall(cpu)
        }
    }

    fn check_wall(&self, cpu: Duration) -> Option<Stop> {
        let limit = self.limits.wall;
        let elapsed = self.started.elapsed();
        let waited_for_core = self.runnable.saturating_sub(cpu);
        if self.limits.patient {
            if elapsed.saturating_sub(waited_for_core) >= limit {
                Some(Stop::Wall)
            } else {
                (elapsed >= limit * PATIENCE).then_some(Stop::Starved)
            }
        } else if elapsed < limit {
            None
        } else if waited_for_core > limit / 10 && cpu <= self.limits.cpu {
            Some(Stop::Starved)
        } else {
            Some(Stop::Wall)
        }
    }
}

/// Where the kernel cannot cap a folder, the helper measures it.
fn fills_too_much_disk(host: &Host) -> bool {
    let Some(view) = host.view() else { return false };
    let build = view.program.as_ref().filter(|_| view.is_build).map(PathBuf::from);
    let folders = host.uncapped_scratch().into_iter().chain(build.as_deref());
    let cap = view.scratch_bytes;
    folders.map(|folder| bytes_below(folder, cap)).sum::<u64>() + host.unlinked_bytes() > cap
}
