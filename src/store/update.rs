//! Changes the files of an `--out` folder without losing any.
//!
//! Whatever is replaced or removed goes to a new folder in `history/`. A manifest of digests tells
//! the grader's own files from those that a person edited or added, so that staff can be told.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::out_folder::{HISTORY, INPUTS, MANIFEST, OutFolder};
use crate::util::{digest, files, text};

pub enum Change {
    Write(Vec<u8>),
    CopyOf(PathBuf),
    Remove,
}

/// Which of the files that get new content have their old content kept.
#[derive(Clone, Copy, PartialEq)]
pub enum History {
    All,
    /// Only what a person has edited, for updates that come every few seconds.
    Edits,
}

/// Where the earlier files are now.
#[derive(Default)]
pub struct UpdateSummary {
    /// The folder with all that was replaced or removed, if anything was.
    pub history: Option<PathBuf>,
    /// The files in it that a person had edited or added.
    pub moved_edits: Vec<PathBuf>,
    /// Edited files that stay in place, since the grader has nothing new to put in them.
    pub edits_in_place: Vec<PathBuf>,
}

/// Each file's digest as the grader wrote it. During an update, both the old and the new are listed,
/// so that after a crash neither is taken for a person's edit.
type Manifest = BTreeMap<String, Vec<String>>;

/// One change that has to be made.
struct PlannedChange {
    path: PathBuf,
    change: Change,
    is_edited: bool,
}

impl OutFolder {
    /// Makes the removals, and then the other changes in their order. Call it with the lock held.
    pub fn update(
        &self,
        changes: Vec<(PathBuf, Change)>,
        history: History,
    ) -> Result<UpdateSummary> {
        // Without a manifest nothing is known to be edited, but everything is still kept.
        let bytes = fs::read(self.path.join(MANIFEST)).unwrap_or_default();
        let known: Option<Manifest> = serde_json::from_slice(&bytes).ok();
        let mut during = known.clone().unwrap_or_default();
        let (mut after, mut planned, mut kept) =
            (during.clone(), Vec::new(), UpdateSummary::default());
        let removals = changes.iter().filter(|(_, change)| matches!(change, Change::Remove));
        let removed: BTreeSet<PathBuf> = removals.map(|(path, _)| path.clone()).collect();
        for (path, change) in changes {
            let name = self.relative(&path).to_string_lossy().into_owned();
            // What lies behind a link that is about to go is not ours.
            let is_behind_link = path.ancestors().skip(1).any(|up| removed.contains(up));
            let old = current_digest(&path).filter(|_| !is_behind_link);
            let new = change.digest()?;
            let recorded = after.remove(&name).unwrap_or_default();
            let is_edited =
                known.is_some() && old.as_ref().is_some_and(|old| !recorded.contains(old));
            after.extend(new.clone().map(|new| (name.clone(), vec![new])));
            if old == new {
                continue;
            }
            // An edit to the inputs has been read, so what is written now has it in it.
            let has_nothing_new = recorded == new.as_slice() && name != INPUTS;
            if is_edited && has_nothing_new && change.replaces_content_of(&path) {
                kept.edits_in_place.push(path);
                continue;
            }
            during.entry(name).or_default().extend(new);
            planned.push(PlannedChange { path, change, is_edited });
        }
        planned.sort_by_key(|planned| !matches!(planned.change, Change::Remove));
        if known.is_some() {
            self.save_manifest(&during)?;
        }
        for planned in planned {
            self.apply(&planned, history, &mut kept)
                .with_context(|| format!("cannot write {}", text::path(&planned.path)))?;
        }
        self.save_manifest(&after).map(|()| kept)
    }

    fn apply(
        &self,
        planned: &PlannedChange,
        history: History,
        kept: &mut UpdateSummary,
    ) -> io::Result<()> {
        let PlannedChange { path, change, is_edited } = planned;
        let is_kept = history == History::All || *is_edited || !change.replaces_content_of(path);
        // A pipe or a device stays where it is, and writing to it then fails.
        if is_kept && files::is_taken(path) && !files::is_special(path) {
            let history = kept.history.get_or_insert_with(|| self.new_history_folder());
            let copy = history.join(self.relative(path));
            if change.replaces_content_of(path) {
                // A copy, so that the file is never absent, even if the grader is killed.
                files::PendingFile::copy(path, &copy)?.publish()?;
            } else {
                copy.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::rename(path, &copy)?;
                // Removing a folder fails, as it should, once one still holds something.
                let parents = path.ancestors().skip(1);
                let _ = parents.take_while(|up| *up != self.path).try_for_each(fs::remove_dir);
            }
            kept.moved_edits.extend(is_edited.then_some(copy));
        }
        match change {
            Change::Write(bytes) => files::write_atomically(path, bytes.as_slice()),
            Change::CopyOf(original) => files::write_atomically(path, File::open(original)?),
            Change::Remove => Ok(()),
        }
    }

    fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.path).unwrap_or(path)
    }

    pub fn new_history_folder(&self) -> PathBuf {
        let history = self.path.join(HISTORY);
        let entries = fs::read_dir(&history).into_iter().flatten().flatten();
        let last = entries.filter_map(|entry| files::name(&entry.path()).parse::<u32>().ok()).max();
        history.join(last.map_or(1, |last| u64::from(last) + 1).to_string())
    }

    fn save_manifest(&self, manifest: &Manifest) -> Result<()> {
        let path = self.path.join(MANIFEST);
        files::write_if_changed(&path, &serde_json::to_vec(manifest)?)
            .with_context(|| format!("cannot write {}", text::path(&path)))
    }
}

impl Change {
    /// Whether an ordinary file gets new content. Anything else at `path` has to be moved away first.
    fn replaces_content_of(&self, path: &Path) -> bool {
        match self {
            Self::Write(_) => path.is_file(),
            // A student's file must never be written through a link, to somewhere outside.
            Self::CopyOf(_) => path.is_file() && !path.is_symlink(),
            Self::Remove => false,
        }
    }

    fn digest(&self) -> Result<Option<String>> {
        match self {
            Self::Write(bytes) => Ok(Some(digest::of_bytes(bytes))),
            Self::CopyOf(original) => digest::of_file(original)
                .map(Some)
                .with_context(|| format!("cannot read {}", text::path(original))),
            Self::Remove => Ok(None),
        }
    }
}

/// `None` if nothing is there. What cannot be read gets a digest that matches no other.
fn current_digest(path: &Path) -> Option<String> {
    let read = || path.is_file().then(|| digest::of_file(path).ok()).flatten();
    files::is_taken(path).then(|| read().unwrap_or_default())
}
