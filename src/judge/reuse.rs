//! Outcomes that are saved as they arrive, so that a regrade runs only what has changed.
//!
//! Each program has a file, to which a line is added for each case. A line carries a checksum, so
//! one that a crash or a second grader has torn is passed over, and its case runs again.

use parking_lot::Mutex;
use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::confinement;
use super::folder::files_below;
use super::preparation::BuiltPrograms;
use crate::build::Runnable;
use crate::model::{Outcome, Verdict};
use crate::suite::{Case, CaseOptions};
use crate::util::files;

const CHECKSUM_DIGITS: usize = 16;
/// A scheduler signals every process of a job, and may reach a program before the grader. So a
/// failure is saved only once the grader has outlived it by this long, or has finished.
const PROBATION: Duration = Duration::from_secs(5);

type Stamp = (u64, u64, [i64; 4]);

pub struct OutcomeCache {
    folder: PathBuf,
    /// `--rerun` still saves.
    is_read: bool,
    /// Tells this run's lines apart, or whether a case counts as reused would depend on timing.
    run: u64,
    digests: Mutex<HashMap<PathBuf, (Stamp, blake3::Hash)>>,
    /// Lines on probation, oldest first, each with its file.
    held: Mutex<VecDeque<(Instant, PathBuf, String)>>,
}

#[derive(Serialize, Deserialize)]
struct Line<O> {
    key: String,
    run: u64,
    outcome: O,
}

/// One program's saved outcomes.
pub struct Saved<'a> {
    store: &'a OutcomeCache,
    path: PathBuf,
    outcomes: Mutex<HashMap<String, Outcome>>,
}

fn checksum(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..CHECKSUM_DIGITS].to_owned()
}

impl OutcomeCache {
    pub fn new(cache: &Path, is_read: bool) -> Self {
        let folder = cache.join("outcomes");
        // Without the folder nothing is saved, which costs only time.
        let _ = fs::create_dir_all(&folder);
        Self {
            folder,
            is_read,
            run: RandomState::new().hash_one(()),
            digests: Mutex::default(),
            held: Mutex::default(),
        }
    }

    /// `None` for a program that cannot be told from another.
    pub(super) fn of(&self, runnable: &Runnable) -> Option<Saved<'_>> {
        let path = self.folder.join(&runnable.identity?.to_hex()[..32]);
        let bytes = if self.is_read { fs::read(&path).unwrap_or_default() } else { Vec::new() };
        let parse = |line: &[u8]| {
            let (stated, json) = str::from_utf8(line).ok()?.split_at_checked(CHECKSUM_DIGITS)?;
            let line: Line<Outcome> =
                serde_json::from_str(json).ok().filter(|_| checksum(json) == stated)?;
            (line.run != self.run).then_some((line.key, line.outcome))
        };
        let outcomes = Mutex::new(bytes.split(|&byte| byte == b'\n').filter_map(parse).collect());
        Some(Saved { store: self, path, outcomes })
    }

    fn save(&self, path: &Path, line: &Line<&Outcome>) {
        let Ok(json) = serde_json::to_string(line) else { return };
        // The break comes first, to end any line that was torn.
        let text = format!("\n{}{json}", checksum(&json));
        if line.outcome.verdict == Verdict::Ac {
            append(path, &text);
        } else {
            self.held.lock().push_back((Instant::now(), path.to_owned(), text));
        }
        self.release(PROBATION);
    }

    /// Call it when the work has ended without an interruption.
    pub(super) fn finish(&self) {
        self.release(Duration::ZERO);
    }

    fn release(&self, age: Duration) {
        let mut held = self.held.lock();
        let due = held.partition_point(|(since, ..)| since.elapsed() >= age);
        held.drain(..due).for_each(|(_, path, text)| append(&path, &text));
    }

    /// A file is hashed again only if it has changed since.
    fn digest(&self, path: &Path) -> Option<blake3::Hash> {
        let file = fs::metadata(path).ok()?;
        let stamp = (
            file.ino(),
            file.len(),
            [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()],
        );
        let digests = || self.digests.lock();
        let known = digests().get(path).copied().filter(|(then, _)| *then == stamp);
        known.map(|(_, digest)| digest).or_else(|| {
            let digest = files::digest(path).ok()?;
            digests().insert(path.to_owned(), (stamp, digest));
            Some(digest)
        })
    }
}

impl Saved<'_> {
    /// Covers all about a case that can change a verdict, and neither its name nor its points.
    fn key(&self, ready: &BuiltPrograms, case: &Case) -> Option<String> {
        // A new field must be placed here. The referee's identity covers those that are for it.
        let CaseOptions {
            args,
            env,
            exit,
            skips_checker,
            stderr,
            files,
            expected_files,
            checker_args: _,
            full_marks: _,
            validator_args: _,
        } = &case.options;
        let mut facts = format!(
            "{:?}",
            (&case.settings, ready.runnable.limits(&case.settings), args, env, exit, skips_checker)
        );
        for referee in [&ready.checker, &ready.interactor] {
            facts += &referee
                .as_ref()
                .map_or(Some("none".to_owned()), |referee| referee.identity(case))?;
        }
        for file in [case.input.as_ref(), case.expected.first(), stderr.as_ref()] {
            facts += &file.map_or(Some("none".to_owned()), |file| {
                Some(self.store.digest(file)?.to_string())
            })?;
        }
        for (index, folder) in [files, expected_files]
            .into_iter()
            .enumerate()
            .filter_map(|(index, folder)| Some((index, folder.as_ref()?)))
        {
            for name in files_below(folder, true).ok()? {
                facts += &format!("{index}{name:?}{}", self.store.digest(&folder.join(&name))?);
            }
        }
        Some(blake3::hash(facts.as_bytes()).to_hex()[..32].to_owned())
    }

    /// Returns the case's outcome, and whether it was a saved one.
    pub(super) fn reuse_or(
        &self,
        ready: &BuiltPrograms,
        case: &Case,
        run: impl FnOnce() -> Outcome,
    ) -> (Outcome, bool) {
        let Some(key) = self.key(ready, case) else { return (run(), false) };
        if let Some(outcome) = self.outcomes.lock().get(&key) {
            return (outcome.clone(), true);
        }
        let outcome = run();
        // A case that was edited while it ran must not be filed under its old content.
        if is_lasting(&outcome) && self.key(ready, case).as_ref() == Some(&key) {
            self.store.save(&self.path, &Line { key, run: self.store.run, outcome: &outcome });
        }
        (outcome, false)
    }
}

fn append(path: &Path, text: &str) {
    // An outcome that cannot be saved is worked out again next time.
    let _ = File::options()
        .create(true)
        .append(true)
        .open(path)
        .and_then(|mut file| file.write_all(text.as_bytes()));
}

/// Installing a library changes a verdict without changing anything in the key.
fn is_lasting(outcome: &Outcome) -> bool {
    let lacks_a_library = outcome
        .failure
        .as_ref()
        .is_some_and(|failure| confinement::lacks_a_library(&failure.stderr));
    !matches!(outcome.verdict, Verdict::Error | Verdict::Skipped) && !lacks_a_library
}
