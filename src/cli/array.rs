//! Sees a Slurm job array through, until each task has left `TASK.json` beside its script.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};

use super::console::Console;
use crate::grading::slurm::{Jobs, Task};
use crate::model::ShardIndex;
use crate::util::{CancelToken, Interrupted, files, text};

const TRIES: u32 = 2;
const MOST_LOG_BYTES: usize = 1 << 20;
const GLANCE: Duration = Duration::from_millis(100);
/// The controller serves everybody, so it is asked less and less often.
const POLL_INTERVALS: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(15));
/// How long a shared file system may take to show what a node wrote.
const SETTLING: Duration = Duration::from_secs(3);
/// A controller's restart is no reason to give up.
const LONGEST_OUTAGE: Duration = Duration::from_secs(10 * 60);

/// Since when one of Slurm's commands has been failing.
#[derive(Default)]
struct Outage(Option<Instant>);

impl Outage {
    /// `None` for a failure that may still pass.
    fn bear<T>(&mut self, outcome: Result<T>, console: &Console) -> Result<Option<T>> {
        match (outcome, self.0) {
            (Ok(answer), _) => {
                self.0 = None;
                Ok(Some(answer))
            }
            (Err(error), None) => {
                console.warn(&format!(
                    "{error:#}\n  Trying for {} more minutes.",
                    LONGEST_OUTAGE.as_secs() / 60
                ));
                self.0 = Some(Instant::now());
                Ok(None)
            }
            (Err(_), Some(since)) if since.elapsed() < LONGEST_OUTAGE => Ok(None),
            (Err(error), _) => Err(error),
        }
    }
}

pub struct Array<'a> {
    jobs: Jobs,
    options: Vec<OsString>,
    script: PathBuf,
    count: u32,
    /// How often each shard has been submitted.
    tries: BTreeMap<u32, u32>,
    console: &'a Console,
}

impl<'a> Array<'a> {
    pub fn new(
        jobs: Jobs,
        options: Vec<OsString>,
        script: PathBuf,
        count: u32,
        console: &'a Console,
    ) -> Self {
        Self { jobs, options, script, count, tries: BTreeMap::new(), console }
    }

    pub fn has_started(&self) -> bool {
        !self.tries.is_empty()
    }

    /// However it ends, no job is left.
    pub fn run(&mut self, interrupted: &CancelToken) -> Result<()> {
        let outcome = self.see_through(interrupted);
        if let Err(error) = self.jobs.cancel()
            && self.has_started()
        {
            self.console.warn(&format!("{error:#}"));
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

    fn see_through(&mut self, interrupted: &CancelToken) -> Result<()> {
        let id = self.jobs.submit(&self.script, &format!("1-{}", self.count), &self.options)?;
        self.tries.extend((1..=self.count).map(|index| (index, 1)));
        self.console.note(&format!(
            "submitted {} as Slurm job {id}; Ctrl-C cancels it",
            text::count(self.count, "shard")
        ));
        let (start, bar) = (Instant::now(), self.console.status());
        let (mut outage, mut refusals, mut next_poll) =
            (Outage::default(), Outage::default(), start);
        let (mut gone_since, mut shown) = (BTreeMap::new(), String::new());
        loop {
            ensure!(!interrupted.is_cancelled(), Interrupted);
            let unfinished = self.unfinished();
            if unfinished.is_empty() {
                // A second try can still be waiting, if the first one's file only came late.
                if self.tries.values().all(|tries| *tries == 1) {
                    self.jobs.release();
                }
                return Ok(());
            }
            if Instant::now() < next_poll {
                std::thread::sleep(GLANCE);
                continue;
            }
            let alive = self.jobs.alive();
            next_poll =
                Instant::now() + (start.elapsed() / 10).clamp(POLL_INTERVALS.0, POLL_INTERVALS.1);
            let Some(alive) = outage.bear(alive, self.console)? else { continue };
            let progress = self.progress(&unfinished, &alive);
            if progress != shown {
                if bar.is_hidden() {
                    self.console.note(&progress)
                } else {
                    bar.set_message(progress.clone())
                }
                shown = progress;
            }

            gone_since.retain(|index, _| unfinished.contains(index) && !alive.contains_key(index));
            for &index in unfinished.iter().filter(|index| !alive.contains_key(index)) {
                if gone_since.entry(index).or_insert_with(Instant::now).elapsed() > SETTLING {
                    self.ensure_a_try_is_left(index)?;
                    if bar.suspend(|| refusals.bear(self.try_again(index), self.console))?.is_some()
                    {
                        gone_since.remove(&index);
                    }
                }
            }
        }
    }

    fn progress(&self, unfinished: &BTreeSet<u32>, alive: &BTreeMap<u32, Task>) -> String {
        let tasks = || unfinished.iter().filter_map(|index| alive.get(index));
        let running = tasks().filter(|task| **task == Task::Running).count();
        let reason = tasks().find_map(|task| match task {
            Task::Waiting(reason) if reason != "None" => {
                Some(format!(" ({})", text::visible(reason)))
            }
            _ => None,
        });
        let done = self.count as usize - unfinished.len();
        format!(
            "{done} of {} done, {running} running, {} waiting{}",
            text::count(self.count, "shard"),
            tasks().count() - running,
            reason.unwrap_or_default()
        )
    }

    fn log_end(&self, index: u32) -> io::Result<String> {
        files::head(&self.file(index, "log"), MOST_LOG_BYTES)
            .map(|bytes| text::excerpt(&bytes, 0, 30, 200))
    }

    fn ensure_a_try_is_left(&self, index: u32) -> Result<()> {
        if self.tries[&index] < TRIES {
            return Ok(());
        }
        let log = self.file(index, "log");
        let account = match self.log_end(index) {
            Ok(said) if !said.is_empty() => format!("{} says:\n{said}", text::path(&log)),
            Ok(_) => "Its log is empty; `sacct` may know why".to_owned(),
            Err(_) => format!(
                "It left no log, so either it never started or the nodes cannot reach {}",
                text::path(log.with_file_name(""))
            ),
        };
        bail!(
            "shard {} failed twice, so nothing was written. Grading again reuses what has run. {account}",
            ShardIndex { index, count: self.count }
        );
    }

    fn try_again(&mut self, index: u32) -> Result<()> {
        let last_words = self
            .log_end(index)
            .ok()
            .and_then(|said| said.lines().last().map(|line| format!(" ({line})")));
        let loss = format!(
            "shard {} ended without results{}",
            ShardIndex { index, count: self.count },
            last_words.unwrap_or_default()
        );
        let id = self
            .jobs
            .submit(&self.script, &index.to_string(), &self.options)
            .with_context(|| format!("{loss}, and cannot be submitted again"))?;
        *self.tries.entry(index).or_default() += 1;
        self.console.warn(&format!("{loss}; submitted it again as job {id}"));
        Ok(())
    }

    /// What the nodes had to say of themselves, such as a weaker sandbox.
    pub fn pass_on_warnings(&self) {
        let logs = (1..=self.count)
            .filter_map(|index| files::head(&self.file(index, "log"), MOST_LOG_BYTES).ok());
        let logs: Vec<String> =
            logs.map(|log| String::from_utf8_lossy(&log).into_owned()).collect();
        let lines = logs.iter().flat_map(|log| log.lines());
        let said: BTreeSet<&str> = lines
            .filter_map(|line| line.strip_prefix("warning: ").or(line.strip_prefix("note: ")))
            .collect();
        said.into_iter().for_each(|line| self.console.warn(&format!("on a node: {line}")));
    }
}
