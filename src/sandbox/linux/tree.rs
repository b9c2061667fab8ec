//! Finds, measures and kills this process's descendants, through `/proc`.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

use crate::sandbox::usage::{ReapedUsage, Sample};

const KILL_INTERVAL: Duration = Duration::from_micros(500);

/// The entries of a folder in `/proc` whose names are numbers.
pub fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    numbered_inodes(folder).map(|(number, _)| number)
}

fn numbered_inodes(folder: &str) -> impl Iterator<Item = (i32, u64)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.ino())))
}

pub struct Process {
    pub pid: i32,
    pub parent: i32,
    is_runnable: bool,
    /// It is runnable, or waits for a disk.
    pub is_at_work: bool,
    pub own_ticks: u64,
    waited_for_ticks: u64,
    threads: u32,
    started: u64,
    resident_bytes: u64,
}

impl Process {
    /// `folder` is `/proc` for a process, or `/proc/PID/task` for a thread.
    fn read(folder: &str, pid: i32) -> Option<Self> {
        let stat = fs::read(format!("{folder}/{pid}/stat")).ok()?;
        // Skip the command name, which the program chooses and may fill with spaces and brackets.
        let after_name = stat.get(memchr::memrchr(b')', &stat)? + 2..)?;
        let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split(' ').collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            pid,
            parent: field(4)? as i32,
            is_runnable: fields[0] == "R",
            is_at_work: matches!(fields[0], "R" | "D"),
            own_ticks: field(14)? + field(15)?,
            waited_for_ticks: field(16)? + field(17)?,
            threads: field(20)? as u32,
            started: field(22)?,
            resident_bytes: field(24)? * rustix::param::page_size() as u64,
        })
    }

    pub fn threads(&self) -> impl Iterator<Item = Self> {
        let folder = format!("/proc/{}/task", self.pid);
        numbered_entries(&folder).filter_map(move |thread| Self::read(&folder, thread))
    }

    fn has_runnable_thread(&self) -> bool {
        self.is_runnable || (self.threads > 1 && self.threads().any(|thread| thread.is_runnable))
    }

    /// Resident memory with each shared page divided among its users.
    fn proportional_bytes(&self) -> Option<u64> {
        let summary = fs::read_to_string(format!("/proc/{}/smaps_rollup", self.pid)).ok()?;
        let kib = summary.lines().find_map(|line| line.strip_prefix("Pss:"))?;
        Some(kib.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
    }

    /// Proportional memory, or all resident memory if the process hides that figure or is exiting.
    fn attributed_bytes(&self) -> u64 {
        let reread = || Self::read("/proc", self.pid);
        self.proportional_bytes().or_else(|| Some(reread()?.resident_bytes)).unwrap_or(0)
    }

    /// True between a vfork and its exec.
    fn shares_memory_with_parent(&self) -> bool {
        const KCMP_VM: i32 = 1;
        // SAFETY: the call takes only numbers. No crate in use wraps it.
        unsafe { libc::syscall(libc::SYS_kcmp, self.pid, self.parent, KCMP_VM, 0, 0) == 0 }
    }
}

/// The server's second thread, which is the supervisor.
fn other_thread() -> Option<Process> {
    let thread = numbered_entries("/proc/self/task").find(|&id| id != getpid().as_raw_pid())?;
    Process::read("/proc/self/task", thread)
}

/// At most how many processes and threads a run has started, from the last id that was given out.
pub fn most_tasks_started(main: Pid) -> Option<u32> {
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    let last: i32 = load.split_whitespace().last()?.parse().ok()?;
    (last - main.as_raw_pid() + 1).try_into().ok()
}

#[derive(Default)]
pub struct ProcessTree {
    /// Processes known not to be ours, with the inode that tells a reused id apart. Remembering
    /// them keeps a sample cheap on a busy machine.
    unrelated: HashSet<(i32, u64)>,
    members: Vec<Process>,
    /// The last reading of every process of this run, by id and start time.
    ticks_seen: HashMap<(i32, u64), u64>,
    last_total_bytes: u64,
}

impl ProcessTree {
    pub fn reset(&mut self) {
        self.members.clear();
        self.ticks_seen.clear();
        self.last_total_bytes = 0;
    }

    /// The descendants of another process.
    pub fn below(&mut self, root: i32) -> &[Process] {
        self.scan_below(root);
        &self.members
    }

    fn scan(&mut self) {
        self.scan_below(getpid().as_raw_pid());
    }

    fn scan_below(&mut self, root: i32) {
        let (known, unknown): (HashSet<_>, _) =
            numbered_inodes("/proc").partition(|entry| self.unrelated.contains(entry));
        self.unrelated = known;
        let mut unknown: Vec<_> = unknown.into_iter().filter(|&(pid, _)| pid != root).collect();
        // Parents first, so that a child reaped meanwhile is missed rather than counted twice.
        unknown.sort_unstable();
        let mut children: HashMap<i32, Vec<(Process, u64)>> = HashMap::new();
        for (pid, inode) in unknown {
            if let Some(process) = Process::read("/proc", pid) {
                children.entry(process.parent).or_default().push((process, inode));
            }
        }

        let mut descendants = |mut parents: Vec<i32>| {
            let mut found = Vec::new();
            while let Some(parent) = parents.pop() {
                let next = children.remove(&parent).unwrap_or_default();
                parents.extend(next.iter().map(|(process, _)| process.pid));
                found.extend(next);
            }
            found.into_iter()
        };
        self.members = descendants(vec![root]).map(|(process, _)| process).collect();
        // A process whose parent vanished during the scan may be ours, so it stays unclassified.
        let others = descendants(self.unrelated.iter().map(|&(pid, _)| pid).chain([0]).collect());
        self.unrelated.extend(others.map(|(process, inode)| (process.pid, inode)));
    }

    /// Memory is exact only when it is above `peak_bytes`, as the exact figure can be costly.
    pub fn sample(&mut self, peak_bytes: u64) -> Sample {
        self.scan();
        for process in &mut self.members {
            self.ticks_seen.insert((process.pid, process.started), process.own_ticks);
            if process.resident_bytes == 0 && process.threads > 1 {
                // A process whose main thread has exited reports no memory.
                let largest = process.threads().map(|thread| thread.resident_bytes).max();
                process.resident_bytes = largest.unwrap_or(0);
            }
        }
        let members = || self.members.iter();
        let resident = || members().map(|process| process.resident_bytes);
        let mut total: u64 = resident().sum();
        if self.members.len() > 1 && total > peak_bytes {
            // Forked processes share pages, which a plain sum would count once for each.
            let owners = members().filter(|process| !process.shares_memory_with_parent());
            total = owners.map(Process::attributed_bytes).sum();
        }
        // Proportional figures jump as processes start and end, so a total must last two samples.
        let sustained = total.min(std::mem::replace(&mut self.last_total_bytes, total));
        let memory_bytes = sustained.max(resident().max().unwrap_or(0));
        let tick = Duration::from_secs(1) / rustix::param::clock_ticks_per_second() as u32;
        let ticks = members().map(|process| process.own_ticks + process.waited_for_ticks);
        let supervisor = other_thread();
        Sample {
            cpu: tick * ticks.sum::<u64>() as u32,
            cpu_ever_seen: tick * self.ticks_seen.values().sum::<u64>() as u32,
            memory_bytes,
            tasks: members().map(|process| process.threads).sum(),
            is_runnable: members().any(Process::has_runnable_thread)
                || supervisor.as_ref().is_some_and(|thread| thread.is_runnable),
            supervisor_cpu: tick * supervisor.map_or(0, |thread| thread.own_ticks) as u32,
        }
    }

    /// The space taken on one device by files that were deleted but are still open.
    pub fn unlinked_bytes(&self, device: u64) -> u64 {
        let mut sizes = HashMap::new();
        for Process { pid, .. } in &self.members {
            let metadata = |number| fs::metadata(format!("/proc/{pid}/fd/{number}")).ok();
            let files = numbered_entries(&format!("/proc/{pid}/fd")).filter_map(metadata);
            let unlinked = files.filter(|file| file.nlink() == 0 && file.dev() == device);
            sizes.extend(unlinked.map(|file| (file.ino(), file.blocks() * 512)));
        }
        sizes.values().sum()
    }

    /// Kills and reaps every descendant. `main` leads the process group that most are in.
    pub fn kill_all(&mut self, main: Option<Pid>, reaped: &mut ReapedUsage) {
        // A kill fails only for a process that has gone, and the loop ends when all have.
        if let Some(group) = main {
            let _ = kill_process_group(group, Signal::KILL);
        }
        loop {
            if getpid().is_init() {
                // This is kill(-1). From pid 1 of a namespace, it reaches only the others in it.
                let _ = kill_process_group(Pid::INIT, Signal::KILL);
            } else {
                self.scan();
                for pid in self.members.iter().filter_map(|process| Pid::from_raw(process.pid)) {
                    let _ = kill_process(pid, Signal::KILL);
                }
            }
            std::thread::sleep(KILL_INTERVAL);
            if !reaped.reap(main) {
                return;
            }
        }
    }
}
