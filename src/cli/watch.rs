//! Repeats a run whenever the files that it reads change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::console::Console;
use super::signals;
use super::status::Status;
use crate::grading::WatchedPaths;
use crate::util::Interrupted;
use crate::util::files::{self, Stamp};

const POLL: Duration = Duration::from_millis(200);

type Snapshot = BTreeMap<PathBuf, Stamp>;

/// Ends only when interrupted. `sources` lists what to watch, and `outputs` what `run` writes.
pub fn repeat(
    console: &Console,
    sources: impl Fn() -> WatchedPaths,
    outputs: &[PathBuf],
    mut run: impl FnMut() -> Result<()>,
) -> Result<Status> {
    signals::cancel_or_exit(&console.cancel);
    // Roots are only added, since a broken config hides some of them.
    let (mut inputs, mut projects) = (BTreeSet::new(), BTreeSet::new());
    let mut look = || {
        let found = sources();
        let has_project = found.project.is_some();
        projects.extend(found.project);
        // A run that builds the project may write these too.
        if has_project { &mut projects } else { &mut inputs }.extend(found.inputs);

        (snapshot(&inputs, outputs, false), snapshot(&projects, outputs, true))
    };
    // Taken before each run, so that a change during it brings another.
    let (mut judged, mut written) = (look(), BTreeSet::new());
    loop {
        match run() {
            Err(error) if error.is::<Interrupted>() => return Err(error),
            Err(error) => console.error(&format!("{error:#}")),
            Ok(()) => {}
        }
        forgive_own_writes(&mut judged.1, look().1, &mut written);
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
                judged = Default::default();
            }
            previous = now;
        };
    }
}

/// Brings `before` up to date with what the run may have written in the project, so that this does
/// not start another. A file that changes during a run counts as an edit only the first time.
fn forgive_own_writes(before: &mut Snapshot, after: Snapshot, written: &mut BTreeSet<PathBuf>) {
    let stamp = |(path, now): (PathBuf, Stamp)| match before.get(&path) {
        Some(then) if *then != now && written.insert(path.clone()) => (path, *then),
        Some(_) => (path, now),
        None => {
            written.insert(path.clone());
            (path, now)
        }
    };
    *before = after.into_iter().map(stamp).collect();
}

fn snapshot(roots: &BTreeSet<PathBuf>, outputs: &[PathBuf], skips_generated: bool) -> Snapshot {
    // Dot files include the cache, half-written reports and editors' swap files.
    let matters = |entry: &DirEntry| {
        let name = entry.file_name();
        let is_generated =
            skips_generated && entry.file_type().is_dir() && files::is_generated(entry.path());
        entry.depth() == 0 || !(files::is_ignored_name(name) || is_generated)
    };
    let walk = |root: &PathBuf| {
        WalkDir::new(files::resolve(root)).follow_links(true).into_iter().filter_entry(matters)
    };
    let stamp = |entry: DirEntry| {
        let facts = entry.path().metadata().ok().filter(|facts| facts.is_file())?;
        Some((entry.into_path(), Stamp::of(&facts)))
    };
    let entries = roots.iter().flat_map(walk).flatten();
    entries
        .filter_map(stamp)
        .filter(|(path, _)| !outputs.iter().any(|output| path.starts_with(output)))
        .collect()
}
