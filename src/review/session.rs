//! Reads the marks, and saves each change. The files are the truth, since others may write them too.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use super::class_marks::{MarkField, class_marks, shown_version};
use crate::grading::MarkSources;
use crate::model::{Results, Subject};
use crate::report::html;
use crate::store::{AdjustmentScope, AdjustmentsFile, OutFolder, find_results, read_results};
use crate::util::files::{self, Stamp};
use crate::util::{digest, text};

pub struct ReviewSession {
    pub folder: OutFolder,
    pub adjustments: PathBuf,
    /// The adjustments, if the user named them.
    pub named: Option<PathBuf>,
    state: Mutex<SessionState>,
}

struct SessionState {
    /// The results as they are saved, and the stamp of their file.
    saved: (Results, Stamp),
    /// The same with the adjustments as they are now, and a digest of both files.
    marked: (Results, String),
    has_backup: bool,
    is_closed: bool,
}

/// A change to one cell.
#[derive(Deserialize)]
pub struct CellEdit {
    id: String,
    version: Option<String>,
    key: String,
    /// What the page last knew to be there.
    old: String,
    new: String,
}

pub enum Refused {
    /// The cell or the work is no longer what the page showed.
    Conflict(String),
    BadValue(String),
}

impl ReviewSession {
    pub fn open(folder: &Path, named: Option<&Path>) -> Result<Self> {
        let shown = text::path(folder);
        ensure!(
            folder.is_dir(),
            "{shown} is not a folder; give the one that `grader grade --out` wrote"
        );
        let saved = load(folder)?;
        let (results, folder) = (&saved.0, OutFolder::at(folder));
        ensure!(
            results.subject == Subject::Class
                && !results.redacted
                && !results.submissions.is_empty(),
            "{shown} holds no class to mark; give the folder that `grader grade --out` wrote"
        );
        let adjustments = MarkSources::of(&folder, None, named)?.adjustments.unwrap_or_default();
        files::check_writable(&files::resolve(&adjustments))
            .with_context(|| format!("cannot write {}", text::path(&adjustments)))?;
        let state = SessionState {
            marked: (results.clone(), String::new()),
            saved,
            has_backup: false,
            is_closed: false,
        };
        let session =
            Self { folder, adjustments, named: named.map(Path::to_owned), state: state.into() };
        let mut state = session.state.lock();
        session.update(&mut state)?.ensure_editable()?;
        drop(state);
        Ok(session)
    }

    /// Brings the state up to date with the files, and returns the adjustments.
    fn update(&self, state: &mut SessionState) -> Result<AdjustmentsFile> {
        let stamp = Stamp::of(&find_results(&self.folder.path)?.metadata()?);
        if stamp != state.saved.1 {
            (state.saved, state.marked.1) = (load(&self.folder.path)?, String::new());
        }
        let (saved, path) = (&state.saved.0, &self.adjustments);
        let bytes = match files::read_within(path, 16 << 20) {
            // The results may have come from another folder, with their adjustments in them.
            Err(error) if error.kind() == ErrorKind::NotFound => {
                AdjustmentsFile::holding(&saved.adjustments, &saved.policy)?
            }
            read => read.with_context(|| format!("cannot read {}", text::path(path)))?,
        };
        let revision = digest::of(&(state.saved.1, digest::of_bytes(&bytes)));
        let file = AdjustmentsFile::parse(path, bytes, &saved.policy)?;
        if revision != state.marked.1 {
            let mut results =
                Results { adjustments: file.rows(&AdjustmentScope::of(saved))?, ..saved.clone() };
            MarkSources::default().apply(&mut results, Some(saved), &[])?;
            state.marked = (results, revision);
        }
        Ok(file)
    }

    pub fn page(&self) -> Result<String> {
        let mut state = self.state.lock();
        self.update(&mut state)?;
        let (results, revision) = &state.marked;
        html::render_for_review(results, &class_marks(results, revision).to_string())
    }

    /// `None` if they are still at the revision `since`.
    pub fn marks(&self, since: &str) -> Result<Option<Value>> {
        let mut state = self.state.lock();
        self.update(&mut state)?;
        let (results, revision) = &state.marked;
        Ok((revision != since).then(|| class_marks(results, revision)))
    }

    /// The revision, if the saved results lack some of the adjustments.
    pub fn unwritten_revision(&self) -> Result<Option<String>> {
        let mut state = self.state.lock();
        self.update(&mut state)?;
        Ok((state.marked.0.adjustments != state.saved.0.adjustments)
            .then(|| state.marked.1.clone()))
    }

    /// Once this returns, nothing more is saved.
    pub fn close(&self) {
        self.state.lock().is_closed = true;
    }

    pub fn save(&self, edit: &CellEdit) -> Result<Option<Refused>> {
        let _lock = self.folder.lock()?;
        let mut state = self.state.lock();
        ensure!(
            !state.is_closed,
            "`grader review` has been stopped. Start it again, and open the address that it prints."
        );
        let file = self.update(&mut state)?;
        let results = &state.marked.0;
        let field = MarkField::all(results).into_iter().find(|field| field.key == edit.key);
        let is_shown = results
            .student(&edit.id)
            .is_some_and(|one| shown_version(results, one) == edit.version.as_ref());
        let Some(field) = field.filter(|_| is_shown) else {
            return Ok(Some(Refused::Conflict(
                "the work or the criteria have changed; reload the page".to_owned(),
            )));
        };
        let (current, new) = (field.text(&edit.id, &results.adjustments), edit.new.trim());
        if current == new {
            return Ok(None);
        }
        if current != edit.old {
            let what = if current.is_empty() {
                "emptied it".to_owned()
            } else {
                format!("saved “{}”", text::visible_lines(&current))
            };
            return Ok(Some(Refused::Conflict(format!("somebody else has {what} meanwhile"))));
        }
        let scope = AdjustmentScope::of(results);
        let bytes =
            file.with_cell(&scope, &edit.id, field.problem.as_deref(), &field.column, new)?;
        let check = AdjustmentsFile::parse(&self.adjustments, bytes.clone(), &results.policy)?;
        if let Some(cause) = check.first_fault(&scope) {
            return Ok(Some(Refused::BadValue(cause)));
        }
        if !state.has_backup && self.adjustments.exists() {
            let copy = self.folder.new_history_folder().join(files::name(&self.adjustments));
            files::write_atomically(&copy, fs::File::open(&self.adjustments)?)?;
        }
        state.has_backup = true;
        if let Err(error) = files::write_atomically(&self.adjustments, bytes.as_slice()) {
            bail!("cannot write {}: {error}", text::path(&self.adjustments));
        }
        Ok(None)
    }
}

/// The stamp comes first, so that a change during the reading is noticed later.
fn load(folder: &Path) -> Result<(Results, Stamp)> {
    let path = find_results(folder)?;
    let stamp = Stamp::of(&path.metadata()?);
    Ok((read_results(&path)?, stamp))
}
