//! Repeats a run whenever the files that it reads change.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::Status;
use super::console::Console;
use super::engine::watch_for_interrupts;
use crate::util::{Interrupted, files};

const POLL: Duration = Duration::from_millis(200);

/// Each file's inode, size and time of change, which unlike its modified time cannot be set back.
type Snapshot = BTreeMap<PathBuf, (u64, u64, i64, i64)>;

/// Ends only when interrupted. `sources` lists what to watch, and `outputs` what `run` writes.
pub fn repeat(
    console: &Console,
    sources: impl Fn() -> Vec<PathBuf>,
    outputs: &[PathBuf],
    mut run: impl FnMut() -> Result<()>,
) -> Result<Status> {
    let interrupted = watch_for_interrupts()?;
    // Roots are only added, since a broken config hides some of them.
    let mut roots = BTreeSet::new();
    let mut look = || {
        roots.extend(sources());
        snapshot(&roots, outputs)
    };
    // Taken before each run, so that a change during it brings another.
    let mut judged = look();
    loop {
        match run() {
            Err(error) if error.is::<Interrupted>() => return Err(error),
            Err(error) => console.error(&format!("{error:#}")),
            Ok(()) => {}
        }
        console.note("watching for changes; Ctrl-C ends");
        let mut previous = judged.clone();
        judged = loop {
            std::thread::sleep(POLL);
            ensure!(!interrupted.is_cancelled(), Interrupted);
            let now = look();
            // Two equal looks in a row mean that the editor has finished saving.
            if now != judged && now == previous {
                break now;
            }
            if now != previous {
                judged.clear();
            }
            previous = now;
        };
    }
}

fn snapshot(roots: &BTreeSet<PathBuf>, outputs: &[PathBuf]) -> Snapshot {
    // Dot files include the cache, drafts of reports and editors' swap files.
    let matters = |entry: &DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0
            || !(files::is_ignored_name(name) || name.as_encoded_bytes().starts_with(b"."))
    };
    let walk = |root: &PathBuf| {
        WalkDir::new(files::resolve(root)).follow_links(true).into_iter().filter_entry(matters)
    };
    let stamp = |entry: DirEntry| {
        let facts = entry.path().metadata().ok().filter(|facts| facts.is_file())?;
        Some((entry.into_path(), (facts.ino(), facts.len(), facts.ctime(), facts.ctime_nsec())))
    };
    let entries = roots.iter().flat_map(walk).flatten();
    entries.filter_map(stamp).filter(|(path, _)| !outputs.contains(path)).collect()
}
