//! Saves results in `--out`, with their reports and the filled gradebook.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::regrade::{
    Regrade, ScoreChange, SubmittedProblems, omitted_downloads, score_changes, work_in_results,
};
use super::request::GradebookRequest;
use super::sources::removal_of;
use crate::gradebook::{Filled, Gradebook};
use crate::model::Results;
use crate::report::{self, Style};
use crate::store::{
    Change, GRADEBOOK, GRADES, HTML_REPORT, OUTDATED_GRADEBOOK, OutFolder, RESULTS, SOURCES,
    UpdateSummary,
};
use crate::util::{files, text};
use crate::workspace::{Event, Listener};

pub struct Destination {
    pub folder: OutFolder,
    /// The `bool` is `--overwrite`.
    gradebook: Option<(Gradebook, bool)>,
}

/// Finished results, of which reports may be written even if saving them in `--out` failed.
pub struct Graded {
    pub results: Results,
    pub saved: Option<SaveSummary>,
    /// What could not be saved.
    pub error: Option<anyhow::Error>,
}

pub struct SaveSummary {
    pub folder: PathBuf,
    /// `None` if the folder held no results.
    pub changes: Option<Vec<ScoreChange>>,
    /// The downloads that the last run read and this one did not.
    pub omitted_downloads: Vec<String>,
    pub has_outdated_gradebook: bool,
    pub gradebook: Option<Filled>,
    pub kept: UpdateSummary,
}

impl Graded {
    pub fn unsaved(results: Results) -> Self {
        Self { results, saved: None, error: None }
    }
}

const NEVER_PARTIAL: &str = "these results would be partial, and partial results never fill a gradebook; grade every case and student, or drop --gradebook";
const PARTIAL_AFTER_MERGE: &str =
    "these results are partial, and partial results never fill a gradebook";

impl Destination {
    /// Finds what would go wrong before the work starts. `inputs` must all be left as they are.
    pub fn open(
        out: &Path,
        gradebook: Option<&GradebookRequest>,
        inputs: &[&Path],
        is_partial: bool,
    ) -> Result<Self> {
        ensure!(!(is_partial && gradebook.is_some()), NEVER_PARTIAL);
        let read = |book: &GradebookRequest| {
            Gradebook::read(&book.file, &book.columns).map(|read| (read, book.overwrite))
        };
        let (gradebook, folder) = (gradebook.map(read).transpose()?, OutFolder::at(out));
        folder.check(inputs)?;
        ensure!(
            !is_partial || folder.results()?.is_none_or(|earlier| earlier.partial),
            "{} holds complete results, which these partial ones would replace; give another folder, or drop --out",
            text::path(out)
        );
        Ok(Self { folder, gradebook })
    }

    /// With `--gradebook` or `--student`, fails if this run would drop work that `--out` holds, as
    /// when a download is forgotten or `-p` is added.
    pub fn ensure_nothing_dropped(
        &self,
        regrade: &Regrade<'_>,
        work: SubmittedProblems<'_>,
    ) -> Result<()> {
        self.ensure_keeps(self.folder.results()?.as_ref(), regrade, work)
    }

    fn ensure_keeps(
        &self,
        earlier: Option<&Results>,
        regrade: &Regrade<'_>,
        work: SubmittedProblems<'_>,
    ) -> Result<()> {
        let is_guarded = self.gradebook.is_some() || !regrade.students.is_empty();
        let earlier = earlier.filter(|_| is_guarded);
        let lost = earlier.map_or(Vec::new(), |earlier| regrade.lost_work(earlier, &work));
        ensure!(
            lost.is_empty(),
            "--out holds work that this run would drop: {}. Name every download and problem again (only what changed will run), or give a new --out",
            text::list(&lost, 6)
        );
        Ok(())
    }

    /// An error is a refusal, after which nothing has been written. `sources` is called with the lock held.
    pub fn save(
        &self,
        mut results: Results,
        regrade: &Regrade<'_>,
        sources: impl FnOnce() -> Vec<(PathBuf, Change)>,
    ) -> Result<Graded> {
        // Taking the lock creates the folder, which a refusal must not leave behind.
        if !self.folder.path.exists() {
            self.fill_gradebook(&results, regrade)?;
        }
        let _lock = self.folder.lock()?;
        let earlier = self.folder.results()?;
        // Another grader may have written here since the first check.
        self.ensure_keeps(earlier.as_ref(), regrade, work_in_results(&results))?;
        earlier.iter().try_for_each(|earlier| regrade.keep_others(&mut results, earlier))?;
        results.partial |= !regrade.has_everybody(&results);
        self.gradebook.iter().for_each(|(gradebook, _)| gradebook.add_times(&mut results));
        let filled = self.fill_gradebook(&results, regrade)?;
        let is_unfilled = self.gradebook.is_some() && filled.is_none();
        let unfilled = is_unfilled.then(|| anyhow!(PARTIAL_AFTER_MERGE));
        Ok(match self.write(&results, earlier.as_ref(), filled, sources()) {
            Ok(saved) => Graded { results, saved: Some(saved), error: unfilled },
            Err(error) => Graded { results, saved: None, error: Some(error) },
        })
    }

    /// `None` without a gradebook, or if the results are partial after earlier ones were merged in.
    fn fill_gradebook(&self, results: &Results, regrade: &Regrade<'_>) -> Result<Option<Filled>> {
        let Some((gradebook, overwrite)) = &self.gradebook else { return Ok(None) };
        ensure!(regrade.has_everybody(results), NEVER_PARTIAL);
        (!results.partial).then(|| gradebook.fill(results, *overwrite)).transpose()
    }

    fn write(
        &self,
        results: &Results,
        earlier: Option<&Results>,
        gradebook: Option<Filled>,
        mut files: Vec<(PathBuf, Change)>,
    ) -> Result<SaveSummary> {
        let (out, path) = (&self.folder, |name| self.folder.path.join(name));
        let changes = earlier.map(|earlier| score_changes(results, earlier));
        let has_changed = changes.as_ref().is_none_or(|changes| !changes.is_empty());
        // Uploading the old gradebook now would give wrong marks.
        let is_outdated = gradebook.is_none() && has_changed;
        let outdated = fs::read(path(GRADEBOOK)).ok().filter(|_| is_outdated);
        let has_outdated_gradebook = outdated.is_some();
        if let Some(bytes) = outdated {
            files.push((path(GRADEBOOK), Change::Remove));
            files.push((path(OUTDATED_GRADEBOOK), Change::Write(bytes)));
        } else if let Some(filled) = &gradebook {
            files.push((path(GRADEBOOK), Change::Write(filled.bytes.clone())));
        }
        for one in &results.submissions {
            let feedback = report::feedback::render(results, one, Style::PLAIN);
            files.push((out.feedback_of(&one.student.id), Change::Write(feedback.into_bytes())));
        }
        for gone in changes.iter().flatten().filter(|change| change.after.is_none()) {
            files.extend(removal_of(&out.feedback_of(&gone.student.id)));
            files.extend(removal_of(&out.sources_of(&gone.student.id)));
        }
        files.push((path(GRADES), Change::Write(report::csv::render(results)?)));
        files.push((path(HTML_REPORT), Change::Write(report::html::render(results)?)));
        // Last, so that after a crash the next run still tells whose score changed.
        files.push((path(RESULTS), Change::Write(report::json::render(results)?)));
        let forgotten =
            earlier.filter(|_| has_changed).map(|earlier| omitted_downloads(results, earlier));
        Ok(SaveSummary {
            kept: out.update(files)?,
            folder: out.path.clone(),
            changes,
            omitted_downloads: forgotten.unwrap_or_default(),
            has_outdated_gradebook,
            gradebook,
        })
    }
}

/// Saves results that were read from the files in `inputs`, as `grader report --out` does.
pub fn save_loaded_results(
    results: Results,
    inputs: &[PathBuf],
    out: &Path,
    gradebook: Option<&GradebookRequest>,
    listener: &dyn Listener,
) -> Result<Graded> {
    let gradebook_file = Vec::from_iter(gradebook.map(|book| &*book.file));
    let destination = Destination::open(out, gradebook, &gradebook_file, results.partial)?;
    let (regrade, folder) = (Regrade::default(), &destination.folder.path);
    destination.ensure_nothing_dropped(&regrade, work_in_results(&results))?;
    let is_from_here = inputs.iter().all(|path| files::resolve(path) == folder.join(RESULTS));
    if folder.join(SOURCES).exists() && !is_from_here {
        let warning = "sources/ in --out is from an earlier `grade`, and may not be what these \
            results are for; `report` cannot renew it";
        listener.notify(Event::Warning(warning));
    }
    destination.save(results, &regrade, Vec::new)
}
