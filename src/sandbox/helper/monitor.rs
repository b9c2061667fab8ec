//! Monitors one run: samples the process tree, enforces the limits and kills what is left.

use std::collections::BTreeSet;
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::model::Refusal;
use crate::sandbox::folders::bytes_below;
use crate::sandbox::os::{self, Executor};
use crate::sandbox::protocol::Channel;
use crate::sandbox::spec::{Execution, Limits, Stop, Termination};
use crate::sandbox::usage::{ReapedUsage, without_helper_memory};

const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
const SAMPLES_PER_DISK_CHECK: u32 = 4;
/// A run whose wait for a core is not counted still ends after this many times its wall limit.
const MAX_WALL_MULTIPLE: u32 = 10;

/// Starts the loaded program, and returns once it and all its descendants have ended.
pub fn run(
    executor: &mut Executor,
    channel: &Channel,
    limits: &Limits,
    streams: Vec<OwnedFd>,
) -> Result<Execution> {
    let streams = <[OwnedFd; 3]>::try_from(streams).ok().context("too many open files")?;
    let (main, started) = executor.spawn(limits, streams)?;
    let mut monitor = Monitor::new(limits, started);
    let mut reaped = ReapedUsage::default();
    let mut has_children;
    let stop = loop {
        let is_cancelled = executor.wait(channel.0.as_fd(), monitor.time_to_next_sample());
        has_children = reaped.reap(Some(main));
        if reaped.main_termination.is_some() {
            break None;
        }
        // The only message that can arrive now is `Stop`, and a closed socket means the same.
        if is_cancelled {
            break Some(Stop::Cancelled);
        }
        if let Some(stop) = monitor.check(executor, &reaped) {
            break Some(stop);
        }
    };
    let wall = started.elapsed();
    executor.kill_tree(main, has_children, &mut reaped);
    let mut refused = executor.end_case();
    let termination = reaped.main_termination.context("the program's exit status was lost")?;
    let cpu = reaped.cpu.max(monitor.cpu_ever_seen);
    let reaped_bytes = without_helper_memory(reaped.memory_bytes, limits);
    let memory_bytes = reaped_bytes.max(monitor.peak_memory_bytes);
    refused.append(&mut monitor.caps_met);
    let has_crashed = termination != Termination::Exit(0);
    if has_crashed && executor.is_scratch_full() {
        refused.insert(Refusal::MoreScratch);
    }
    Ok(Execution {
        most_tasks_started: has_crashed.then(|| os::most_tasks_started(main)).flatten(),
        termination,
        stop,
        cpu,
        wall,
        memory_bytes,
        refused,
        stderr: Default::default(),
    })
}

struct Monitor<'a> {
    limits: &'a Limits,
    started: Instant,
    last_sample: Instant,
    samples: u32,
    /// How long some thread has been on a core or waiting for one.
    runnable: Duration,
    cpu_ever_seen: Duration,
    /// The supervisor's CPU time at the first sample.
    supervisor_start: Option<Duration>,
    peak_memory_bytes: u64,
    /// The kernel enforces these without a word, so a sample that finds one reached records it.
    caps_met: BTreeSet<Refusal>,
}

impl<'a> Monitor<'a> {
    fn new(limits: &'a Limits, started: Instant) -> Self {
        Self {
            limits,
            started,
            last_sample: started,
            samples: 0,
            runnable: Duration::ZERO,
            cpu_ever_seen: Duration::ZERO,
            supervisor_start: None,
            peak_memory_bytes: 0,
            caps_met: BTreeSet::new(),
        }
    }

    fn time_to_next_sample(&self) -> Duration {
        SAMPLE_INTERVAL.saturating_sub(self.last_sample.elapsed())
    }

    /// Takes a sample if one is due. Returns the limit that it exceeds, if any.
    fn check(&mut self, executor: &mut Executor, reaped: &ReapedUsage) -> Option<Stop> {
        if !self.time_to_next_sample().is_zero() {
            return None;
        }
        let sample = executor.sample(self.peak_memory_bytes);
        let interval = std::mem::replace(&mut self.last_sample, Instant::now()).elapsed();
        self.samples += 1;
        if sample.is_runnable {
            self.runnable += interval;
        }
        self.cpu_ever_seen = sample.cpu_ever_seen;
        self.peak_memory_bytes = self.peak_memory_bytes.max(sample.memory_bytes);
        let cpu = (sample.cpu + reaped.cpu).max(sample.cpu_ever_seen);
        let checks_disk = self.samples.is_multiple_of(SAMPLES_PER_DISK_CHECK);
        if executor.policy().is_some_and(|policy| sample.tasks >= policy.tasks) {
            self.caps_met.insert(Refusal::MoreProcesses);
        }
        if checks_disk && executor.is_scratch_full() {
            self.caps_met.insert(Refusal::MoreScratch);
        }

        if sample.memory_bytes > self.limits.memory_bytes {
            Some(Stop::Memory)
        } else if cpu >= self.limits.cpu_at_kill() {
            Some(Stop::Cpu)
        } else if executor.policy().is_some_and(|policy| sample.tasks > policy.tasks) {
            Some(Stop::Tasks)
        } else if checks_disk && fills_too_much_disk(executor) {
            Some(Stop::Scratch)
        } else {
            let start = *self.supervisor_start.get_or_insert(sample.supervisor_cpu);
            self.check_wall(cpu, sample.supervisor_cpu.saturating_sub(start))
        }
    }

    fn check_wall(&self, cpu: Duration, supervisor_cpu: Duration) -> Option<Stop> {
        let limit = self.limits.wall;
        let elapsed = self.started.elapsed();
        let waited_for_core = self.runnable.saturating_sub(cpu + supervisor_cpu);
        if !self.limits.excludes_cpu_wait {
            let is_starved = waited_for_core > limit / 10 && cpu <= self.limits.cpu;
            (elapsed >= limit).then_some(if is_starved { Stop::Starved } else { Stop::Wall })
        } else if elapsed.saturating_sub(waited_for_core) >= limit {
            Some(Stop::Wall)
        } else {
            (elapsed >= limit * MAX_WALL_MULTIPLE).then_some(Stop::Starved)
        }
    }
}

/// Where the kernel cannot cap a folder, the helper measures it.
fn fills_too_much_disk(executor: &Executor) -> bool {
    let Some(policy) = executor.policy() else { return false };
    let build = policy.program.as_ref().filter(|_| policy.is_build).map(PathBuf::from);
    let folders = executor.uncapped_scratch().into_iter().chain(build.as_deref());
    let cap = policy.scratch_bytes;
    folders.map(|folder| bytes_below(folder, cap)).sum::<u64>() + executor.unlinked_bytes() > cap
}
