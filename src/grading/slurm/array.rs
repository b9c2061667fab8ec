//! Submits a job array and waits until each task has left `TASK.json` beside the script.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result, bail};

use super::commands::{SlurmJobs, TaskState, TaskStates};
use crate::model::ShardIndex;
use crate::util::{files, text};
use crate::workspace::{Event, Listener, LostShard, SlurmProgress};

const TRIES: u32 = 2;
const MAX_LOG_BYTES: usize = 1 << 20;
const FILE_CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// The shortest and longest wait between calls of `squeue`. It grows, to spare the controller.
const POLL_INTERVALS: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(15));
/// How long a shared file system may take to show what a node wrote.
const FILE_SYSTEM_DELAY: Duration = Duration::from_secs(3);
/// How long to retry a failing Slurm command, as while the controller restarts.
const MAX_OUTAGE: Duration = Duration::from_secs(10 * 60);

/// Since when one of Slurm's commands has been failing.
#[derive(Default)]
struct Outage(Option<Instant>);

impl Outage {
    /// Turns a failure into `None`, until the command has been failing for too long.
    fn tolerate<T>(&mut self, outcome: Result<T>, listener: &dyn Listener) -> Result<Option<T>> {
        match (outcome, self.0) {
            (Ok(answer), _) => {
                self.0 = None;
                Ok(Some(answer))
            }
            (Err(error), None) => {
                listener.notify(Event::SlurmFailing { error: &error, retries_for: MAX_OUTAGE });
                self.0 = Some(Instant::now());
                Ok(None)
            }
            (Err(_), Some(since)) if since.elapsed() < MAX_OUTAGE => Ok(None),
            (Err(error), _) => Err(error),
        }
    }
}

pub struct JobArray<'a> {
    pub jobs: SlurmJobs,
    pub options: Vec<OsString>,
    pub script: PathBuf,
    pub count: u32,
    /// How often each shard has been submitted.
    pub tries: BTreeMap<u32, u32>,
    pub listener: &'a dyn Listener,
}

impl JobArray<'_> {
    pub fn has_started(&self) -> bool {
        !self.tries.is_empty()
    }

    /// Submits the array and waits for it. However that ends, no job is left running.
    pub fn run(&mut self) -> Result<()> {
        let outcome = self.submit_and_wait();
        self.listener.notify(Event::StageEnded);
        if let Err(error) = self.jobs.cancel()
            && self.has_started()
        {
            self.listener.notify(Event::Warning(&format!("{error:#}")));
        }
        outcome
    }

    pub fn file(&self, index: u32, extension: &str) -> PathBuf {
        self.script.with_file_name(format!("{index}.{extension}"))
    }

    /// The folder is listed, since NFS remembers for a while that a name was not there.
    fn unfinished(&self) -> BTreeSet<u32> {
        let listing = self.script.parent().and_then(|folder| fs::read_dir(folder).ok());
        let present: BTreeSet<PathBuf> =
            listing.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        (1..=self.count).filter(|&index| !present.contains(&self.file(index, "json"))).collect()
    }

    fn submit_and_wait(&mut self) -> Result<()> {
        let id = self.jobs.submit(&self.script, 1..=self.count, &self.options)?;
        self.tries.extend((1..=self.count).map(|index| (index, 1)));
        self.listener.notify(Event::SlurmSubmitted { job: &id, shards: self.count });
        let start = Instant::now();
        let (mut outage, mut refusals) = (Outage::default(), Outage::default());
        let (mut next_poll, mut gone_since, mut shown) = (start, BTreeMap::new(), None);
        loop {
            self.listener.cancel_token().check()?;
            let unfinished = self.unfinished();
            if unfinished.is_empty() {
                // A second try can still be waiting, if the first one's file only came late.
                if self.tries.values().all(|tries| *tries == 1) {
                    self.jobs.release();
                }
                return Ok(());
            }
            if Instant::now() < next_poll {
                std::thread::sleep(FILE_CHECK_INTERVAL);
                continue;
            }
            let alive = self.jobs.alive();
            next_poll =
                Instant::now() + (start.elapsed() / 10).clamp(POLL_INTERVALS.0, POLL_INTERVALS.1);
            let Some(alive) = outage.tolerate(alive, self.listener)? else { continue };
            let progress = self.progress(&unfinished, &alive);
            if shown.as_ref() != Some(&progress) {
                self.listener.notify(Event::SlurmProgress(shown.insert(progress)));
            }

            gone_since.retain(|index, _| unfinished.contains(index) && !alive.contains_key(index));
            for &index in unfinished.iter().filter(|index| !alive.contains_key(index)) {
                let since = gone_since.entry(index).or_insert_with(Instant::now);
                if since.elapsed() > FILE_SYSTEM_DELAY {
                    self.ensure_a_try_is_left(index)?;
                    if refusals.tolerate(self.try_again(index), self.listener)?.is_some() {
                        gone_since.remove(&index);
                    }
                }
            }
        }
    }

    fn progress(&self, unfinished: &BTreeSet<u32>, alive: &TaskStates) -> SlurmProgress {
        let tasks = || unfinished.iter().filter_map(|index| alive.get(index));
        let running = tasks().filter(|task| **task == TaskState::Running).count();
        let reason = tasks().find_map(|task| match task {
            TaskState::Waiting(reason) if reason != "None" => Some(reason.clone()),
            _ => None,
        });
        let done = self.count as usize - unfinished.len();
        let waiting = tasks().count() - running;
        SlurmProgress { shards: self.count, done, running, waiting, reason }
    }

    fn log_end(&self, index: u32) -> io::Result<String> {
        files::head(&self.file(index, "log"), MAX_LOG_BYTES)
            .map(|bytes| text::excerpt(&bytes, 0, 30, 200))
    }

    fn ensure_a_try_is_left(&self, index: u32) -> Result<()> {
        if self.tries[&index] < TRIES {
            return Ok(());
        }
        let log = self.file(index, "log");
        let details = match self.log_end(index) {
            Ok(end) if !end.is_empty() => format!("{} says:\n{end}", text::path(&log)),
            Ok(_) => "Its log is empty; `sacct` may know why".to_owned(),
            Err(_) => format!(
                "It left no log, so either it never started or the nodes cannot reach {}",
                text::path(log.with_file_name(""))
            ),
        };
        let shard = ShardIndex { index, count: self.count };
        let advice = "Grading again reuses what has run";
        bail!("shard {shard} failed twice, so nothing was written. {advice}. {details}");
    }

    fn try_again(&mut self, index: u32) -> Result<()> {
        let last_log_line =
            self.log_end(index).ok().and_then(|log| log.lines().last().map(str::to_owned));
        let lost = LostShard { shard: ShardIndex { index, count: self.count }, last_log_line };
        let submitted = self.jobs.submit(&self.script, index..=index, &self.options);
        let job = submitted.with_context(|| format!("{lost}, and cannot be submitted again"))?;
        *self.tries.entry(index).or_default() += 1;
        self.listener.notify(Event::ShardResubmitted { lost: &lost, job: &job });
        Ok(())
    }
}
