//! Caches each outcome, and reuses it until the program, the case or a setting changes.
//!
//! Each program has a file, to which a line is added for each case. A line carries a checksum, so
//! one that a crash or a second grader has cut short is passed over, and its case runs again.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use log::debug;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::check::CheckOutcomes;
use super::spec::RunSpec;
use crate::build::{Runnable, note_growth, note_use};
use crate::model::{Findings, Verdict};
use crate::util::{digest, files, text};

const CHECKSUM_DIGITS: usize = 16;
const PART_DIGITS: usize = 4;
/// How long a failure waits before it is cached, unless the grading finishes first. Slurm may
/// signal a program just before the grader, which looks like a crash.
const FAILURE_DELAY: Duration = Duration::from_secs(5);

pub struct OutcomeCache {
    folder: PathBuf,
    /// False with `--rerun`, which still saves.
    reuses: bool,
    /// A random id of this command. Its own lines are not read back, or the order of the threads
    /// would decide which of two identical submissions is reused.
    run_id: u64,
    /// The failures that wait to be saved, oldest first, each with its file.
    delayed: Mutex<VecDeque<(Instant, PathBuf, String)>>,
    added_bytes: AtomicU64,
}

#[derive(Serialize, Deserialize)]
struct CacheLine {
    key: String,
    run_id: u64,
    /// These two only serve to tell `GRADER_LOG=debug` what has changed.
    case: String,
    parts: String,
    outcomes: CheckOutcomes,
}

/// What was found out about the program after its cases had run.
#[derive(Serialize, Deserialize)]
struct FindingsLine {
    key: String,
    run_id: u64,
    findings: Findings,
}

/// One program's lines.
pub struct CachedOutcomes<'a> {
    cache: &'a OutcomeCache,
    path: PathBuf,
    lines: Vec<CacheLine>,
    by_key: HashMap<String, usize>,
    findings: Vec<FindingsLine>,
}

fn checksum(text: &str) -> String {
    digest::of_bytes(text.as_bytes())[..CHECKSUM_DIGITS].to_owned()
}

/// The line's JSON, if it is whole.
fn checked(line: &[u8]) -> Option<&str> {
    let (stated, json) = str::from_utf8(line).ok()?.split_at_checked(CHECKSUM_DIGITS)?;
    (checksum(json) == stated).then_some(json)
}

/// The line break comes first, to end any line that was cut short.
fn with_checksum(line: &impl Serialize) -> String {
    let json = serde_json::to_string(line).unwrap_or_default();
    format!("\n{}{json}", checksum(&json))
}

impl OutcomeCache {
    pub fn new(cache_folder: &Path, reuses: bool) -> Self {
        let folder = cache_folder.join("outcomes");
        // Without the folder nothing is saved, which costs only time.
        let _ = fs::create_dir_all(&folder);
        Self {
            folder,
            reuses,
            run_id: RandomState::new().hash_one(()),
            delayed: Mutex::default(),
            added_bytes: AtomicU64::new(0),
        }
    }

    /// `None` for a program whose outcomes are never cached.
    pub fn of(&self, program: &Runnable) -> Option<CachedOutcomes<'_>> {
        let path = self.folder.join(program.sources_digest()?);
        let bytes = if self.reuses { fs::read(&path).unwrap_or_default() } else { Vec::new() };
        if !bytes.is_empty() {
            note_use(&path);
        }
        let (mut lines, mut findings) = (Vec::<CacheLine>::new(), Vec::<FindingsLine>::new());
        for json in bytes.split(|&byte| byte == b'\n').filter_map(checked) {
            match serde_json::from_str(json) {
                Ok(line) => lines.push(line),
                Err(_) => findings.extend(serde_json::from_str(json).ok()),
            }
        }
        lines.retain(|line| line.run_id != self.run_id);
        findings.retain(|line| line.run_id != self.run_id);
        let by_key = lines.iter().map(|line| line.key.clone()).zip(0..).collect();
        Some(CachedOutcomes { cache: self, path, lines, by_key, findings })
    }

    fn save(&self, path: &Path, line: &CacheLine) {
        let text = with_checksum(line);
        if line.outcomes.decisive().verdict == Verdict::Ac {
            self.append(path, &text);
        } else {
            self.delayed.lock().push_back((Instant::now(), path.to_owned(), text));
        }
        self.save_delayed(FAILURE_DELAY);
    }

    /// Call it when the work has ended without an interruption.
    pub fn finish(&self) {
        self.save_delayed(Duration::ZERO);
    }

    fn save_delayed(&self, age: Duration) {
        let mut delayed = self.delayed.lock();
        let due = delayed.partition_point(|(since, ..)| since.elapsed() >= age);
        delayed.drain(..due).for_each(|(_, path, text)| self.append(&path, &text));
    }

    fn append(&self, path: &Path, text: &str) {
        // An outcome that cannot be saved is worked out again next time.
        let _ = files::append(path, text.as_bytes());
        self.added_bytes.fetch_add(text.len() as u64, Ordering::Relaxed);
    }
}

impl Drop for OutcomeCache {
    fn drop(&mut self) {
        self.folder.parent().inspect(|root| note_growth(root, *self.added_bytes.get_mut()));
    }
}

impl CachedOutcomes<'_> {
    pub fn has(&self, spec: &RunSpec<'_>) -> bool {
        self.by_key.contains_key(&digest::of(spec))
    }

    pub fn findings(&self, key: &str) -> Option<Findings> {
        Some(self.findings.iter().rfind(|line| line.key == key)?.findings.clone())
    }

    pub fn save_findings(&self, key: String, findings: Findings) {
        self.cache.append(
            &self.path,
            &with_checksum(&FindingsLine { key, run_id: self.cache.run_id, findings }),
        );
    }

    /// Returns the run's outcomes, and whether they were reused. `owner` and `case` are for the log.
    pub fn reuse_or(
        &self,
        spec: &RunSpec<'_>,
        owner: &str,
        case: &str,
        run: impl FnOnce() -> CheckOutcomes,
    ) -> (CheckOutcomes, bool) {
        let key = digest::of(spec);
        if let Some(&index) = self.by_key.get(&key) {
            debug!("{owner} {case}: reused, since nothing changed (key {key})");
            return (self.lines[index].outcomes.clone(), true);
        }
        let parts = parts_of(spec);
        debug!(
            "{owner} {case}: not reused, since {} (key {key})",
            self.why_not_reused(case, &parts)
        );
        let (run_id, parts) = (self.cache.run_id, parts.into_values().collect());
        let line = CacheLine { key, run_id, case: case.to_owned(), parts, outcomes: run() };
        let mut verdicts = line.outcomes.0.iter().map(|(_, outcome)| outcome.verdict);
        let is_final = !verdicts.any(|one| matches!(one, Verdict::Error | Verdict::Skipped));
        // A case that was edited while it ran must not be saved under its old content.
        if is_final && digest::of(spec) == line.key {
            self.cache.save(&self.path, &line);
        }
        (line.outcomes, false)
    }

    fn why_not_reused(&self, case: &str, parts: &BTreeMap<String, String>) -> String {
        match self.lines.iter().rfind(|line| line.case == case) {
            _ if !self.cache.reuses => "--rerun was given".to_owned(),
            None if self.lines.is_empty() => "nothing is saved for these sources".to_owned(),
            None => "nothing is saved for this case".to_owned(),
            Some(last) => {
                let pairs = parts.iter().zip(last.parts.as_bytes().chunks(PART_DIGITS));
                let changed = pairs.filter(|((_, now), then)| now.as_bytes() != *then);
                format!("{} changed", text::list(changed.map(|((name, _), _)| name), 8))
            }
        }
    }
}

/// A short digest for each part of the spec, such as `settings.time`.
fn parts_of(spec: &RunSpec<'_>) -> BTreeMap<String, String> {
    let Ok(Value::Object(fields)) = serde_json::to_value(spec) else { return BTreeMap::new() };
    let parts = fields.into_iter().flat_map(|(field, value)| match value {
        Value::Object(parts) if field != "check" => {
            parts.into_iter().map(|(part, value)| (format!("{field}.{part}"), value)).collect()
        }
        value => vec![(field, value)],
    });
    parts.map(|(name, value)| (name, digest::of(&value)[..PART_DIGITS].to_owned())).collect()
}
