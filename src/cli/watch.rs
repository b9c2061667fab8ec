//! Repeats a run whenever the files that it reads change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::console::Console;
use super::signals;
use super::status::Status;
use crate::util::Interrupted;
use crate::util::files::{self, Stamp};

const POLL: Duration = Duration::from_millis(200);

type Snapshot = BTreeMap<PathBuf, Stamp>;

/// Ends only when interrupted. `sources` lists what to watch, and `outputs` what `run` writes.
pub fn repeat(
    console: &Console,
    sources: impl Fn() -> Vec<PathBuf>,
    outputs: &[PathBuf],
    mut run: impl FnMut() -> Result<()>,
) -> Result<Status> {
    signals::cancel_or_exit(&console.cancel);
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
            console.cancel.check()?;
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
    // Dot files include the cache, half-written reports and editors' swap files.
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
        Some((entry.into_path(), Stamp::of(&facts)))
    };
    let entries = roots.iter().flat_map(walk).flatten();
    entries.filter_map(stamp).filter(|(path, _)| !outputs.contains(path)).collect()
}
