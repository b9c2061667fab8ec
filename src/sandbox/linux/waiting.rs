//! Tells whether a program waits for its terminal, from the kernel's state and not from its silence.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::{Duration, Instant};

use libc::c_long;
use rustix::io::Errno;

use super::tree::ProcessTree;
use crate::sandbox::posix;

/// How much CPU time a program's other threads get to print a prompt, while one of them waits.
const BUSY_TICKS: u64 = 20;
/// How long an event loop is left to its timers, which may be about to print a prompt.
const TIME_FOR_TIMERS: Duration = Duration::from_secs(1);
/// A timer that is further off, such as a garbage collector's, prints no prompt.
const FAR_TIMER_MS: i32 = 5000;
const MAX_WATCHED_FILES: usize = 64;

#[cfg(target_arch = "x86_64")]
const OLD_CALLS: [c_long; 3] = [libc::SYS_poll, libc::SYS_select, libc::SYS_epoll_wait];
#[cfg(not(target_arch = "x86_64"))]
const OLD_CALLS: [c_long; 3] = [libc::SYS_ppoll, libc::SYS_pselect6, libc::SYS_epoll_pwait];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wait {
    ForSomethingElse,
    /// An event loop that also has a timer, or a thread whose call the kernel will not show.
    Perhaps,
    ForInput,
}

pub struct InputWatcher<'a> {
    helper: i32,
    /// The program's side of the terminal, opened not to block.
    terminal: &'a File,
    device: u64,
    tree: ProcessTree,
    /// The time and the CPU ticks at which the program first seemed to want the next line.
    first_sign: Option<(Instant, u64)>,
}

impl<'a> InputWatcher<'a> {
    pub fn new(helper: u32, terminal: &'a File) -> io::Result<Self> {
        let (device, tree) = (terminal.metadata()?.rdev(), ProcessTree::default());
        Ok(Self { helper: helper as i32, terminal, device, tree, first_sign: None })
    }

    /// The order matters: once the last line is read and all threads sleep, a wait is for the next.
    pub fn is_waiting(&mut self) -> io::Result<bool> {
        if posix::poll([self.terminal.as_fd()], Duration::ZERO)? == [true] {
            return Ok(false);
        }
        // The helper's only child is its server.
        let processes = self.tree.below(self.helper).iter().filter(|one| one.parent != self.helper);
        let ticks = processes.clone().map(|process| process.own_ticks).sum::<u64>();
        let threads = Vec::from_iter(processes.flat_map(|process| process.threads()));
        let is_busy = threads.iter().any(|thread| thread.is_at_work);
        // A blocked read holds the terminal's lock, so even a read of nothing would have to wait.
        let wait = match rustix::io::read(self.terminal, &mut [0_u8; 0]) {
            Err(Errno::AGAIN) => Some(Wait::ForInput),
            _ => threads.iter().filter(|it| !it.is_at_work).map(|it| self.wait_of(it.pid)).max(),
        };
        let Some(wait) = wait.filter(|wait| *wait != Wait::ForSomethingElse) else {
            return Ok(false);
        };
        let (since, ticks_then) = *self.first_sign.get_or_insert((Instant::now(), ticks));
        let is_waiting = (!is_busy || ticks >= ticks_then + BUSY_TICKS)
            && (wait == Wait::ForInput || since.elapsed() >= TIME_FOR_TIMERS);
        self.first_sign.take_if(|_| is_waiting);
        Ok(is_waiting)
    }

    fn wait_of(&self, thread: i32) -> Wait {
        match watched_files(thread) {
            Ok((watched, wait)) => {
                let file = |number| fs::metadata(format!("/proc/{thread}/fd/{number}"));
                let has_terminal =
                    watched.into_iter().flat_map(file).any(|it| it.rdev() == self.device);
                if has_terminal { wait } else { Wait::ForSomethingElse }
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Wait::Perhaps,
            Err(_) => Wait::ForSomethingElse,
        }
    }
}

/// The descriptors that a thread waits to read from, in `poll`, `select` or `epoll_wait`.
fn watched_files(thread: i32) -> io::Result<(Vec<i32>, Wait)> {
    let state = fs::read_to_string(format!("/proc/{thread}/syscall"))?;
    let mut words = state.split_whitespace();
    let call = words.next().and_then(|number| number.parse::<c_long>().ok()).unwrap_or(-1);
    let hex = |word: &str| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok();
    let [first, second, _, fourth, ..] = Vec::from_iter(words.map_while(hex))[..] else {
        return Ok((Vec::new(), Wait::ForSomethingElse));
    };
    let memory = |address: u64, length: usize| {
        let mut bytes = vec![0; length];
        File::open(format!("/proc/{thread}/mem"))?
            .read_exact_at(&mut bytes, address)
            .map(|()| bytes)
    };
    let [poll, select, epoll_wait] = OLD_CALLS;
    if call == poll || call == libc::SYS_ppoll {
        let entries =
            memory(first, (second as usize).min(MAX_WATCHED_FILES) * size_of::<libc::pollfd>())?;
        let readable = |&[a, b, c, d, e, f, _, _]: &[u8; 8]| {
            (i16::from_ne_bytes([e, f]) & libc::POLLIN != 0)
                .then_some(i32::from_ne_bytes([a, b, c, d]))
        };
        Ok((entries.as_chunks().0.iter().filter_map(readable).collect(), Wait::ForInput))
    } else if (call == select || call == libc::SYS_pselect6) && second != 0 {
        let set = u64::from_ne_bytes(memory(second, size_of::<u64>())?.as_chunks().0[0]);
        let numbers = 0..(first as usize).min(MAX_WATCHED_FILES) as i32;
        Ok((numbers.filter(|number| set >> number & 1 == 1).collect(), Wait::ForInput))
    } else if call == epoll_wait || call == libc::SYS_epoll_pwait {
        let entries = fs::read_to_string(format!("/proc/{thread}/fdinfo/{first}"))?;
        let readable = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
            ["tfd:", number, "events:", events, ..] if hex(events)? & libc::EPOLLIN as u64 != 0 => {
                number.parse().ok()
            }
            _ => None,
        };
        let has_a_timer = (0..FAR_TIMER_MS).contains(&(fourth as i32));
        Ok((
            entries.lines().filter_map(readable).collect(),
            if has_a_timer { Wait::Perhaps } else { Wait::ForInput },
        ))
    } else {
        Ok((Vec::new(), Wait::ForSomethingElse))
    }
}
