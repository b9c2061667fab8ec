//! Saves results in `--out`, with their reports and the filled gradebook.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::marks::MarkSources;
use super::regrade::{
    Regrade, ScoreChange, SubmittedProblems, omitted_downloads, score_changes, work_in_results,
};
use super::request::GradebookRequest;
use super::sources::removal_of;
use crate::gradebook::{FillOptions, Filled, Gradebook};
use crate::model::{Lms, Results};
use crate::report::{self, Style};
use crate::scoring::clear_marking;
use crate::store::{
    Change, FEEDBACK_ZIP, GRADEBOOK, GRADES, HTML_REPORT, History, OUTDATED_GRADEBOOK, OutFolder,
    RESULTS, SOURCE_INDEX, SOURCES, UpdateSummary,
};
use crate::util::text;

pub struct Destination {
    pub folder: OutFolder,
    pub sources: MarkSources,
    /// `None` unless the gradebook is to be filled.
    fill: Option<FillOptions>,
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
    /// Lines about the feedback archive, and about what to check before uploading.
    pub advice: Vec<String>,
    pub kept: UpdateSummary,
}

impl Graded {
    pub fn unsaved(results: Results) -> Self {
        Self { results, saved: None, error: None }
    }
}

const NEVER_PARTIAL: &str = "these results would be partial, and partial results never fill a gradebook; grade every case and student, or drop --gradebook";
const PARTIAL_AFTER_MERGE: &str = "these results are partial, and partial results never fill a gradebook. All else is saved, so grade again without --student";

impl Destination {
    /// Finds what would go wrong before the work starts. `inputs` must all be left as they are.
    pub fn open(
        out: &Path,
        gradebook: Option<&GradebookRequest>,
        adjust: Option<&Path>,
        inputs: &[&Path],
        is_partial: bool,
    ) -> Result<Self> {
        ensure!(!(is_partial && gradebook.is_some()), NEVER_PARTIAL);
        let read = |book: &GradebookRequest| {
            let read = Gradebook::read(&book.file, &book.columns)?;
            book.options.comments.then(|| read.comment_column()).transpose()?;
            anyhow::Ok(read)
        };
        let fill = gradebook.map(|book| book.options.clone());
        let (gradebook, folder) = (gradebook.map(read).transpose()?, OutFolder::at(out));
        folder.check(inputs)?;
        ensure!(
            !is_partial || folder.results()?.is_none_or(|earlier| earlier.partial),
            "{} holds complete results, which these partial ones would replace; give another folder, or drop --out",
            text::path(out)
        );
        Ok(Self { sources: MarkSources::of(&folder, gradebook, adjust)?, folder, fill })
    }

    /// With `--gradebook`, `--student` or remembered downloads, fails if this run would drop work that `--out` holds, as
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
        let is_guarded = self.fill.is_some() || !regrade.students.is_empty() || regrade.is_recalled;
        let earlier = earlier.filter(|_| is_guarded);
        let lost = earlier.map_or(Vec::new(), |earlier| regrade.lost_work(earlier, &work));
        ensure!(
            lost.is_empty(),
            "--out holds work that this run would drop: {}. Name every download and problem again (only what changed will run), or give a new --out",
            text::list(&lost, 6)
        );
        Ok(())
    }

    /// An error is a refusal, after which nothing has been written. `other_files` is called with the
    /// lock held.
    pub fn save(
        &self,
        results: Results,
        regrade: &Regrade<'_>,
        history: History,
        other_files: impl FnOnce() -> Result<Vec<(PathBuf, Change)>>,
    ) -> Result<Graded> {
        // Taking the lock creates the folder, which a refusal must not leave behind.
        if !self.folder.path.exists() && self.fill.is_some() {
            self.complete(results.clone(), None, regrade)?;
        }
        let _lock = self.folder.lock()?;
        self.save_locked(results, self.folder.results()?, regrade, history, other_files)
    }

    /// `earlier` are the folder's results, read with the lock held.
    pub fn save_locked(
        &self,
        results: Results,
        earlier: Option<Results>,
        regrade: &Regrade<'_>,
        history: History,
        other_files: impl FnOnce() -> Result<Vec<(PathBuf, Change)>>,
    ) -> Result<Graded> {
        // Another grader may have written here since the first check.
        self.ensure_keeps(earlier.as_ref(), regrade, work_in_results(&results))?;
        let (results, filled) = self.complete(results, earlier.as_ref(), regrade)?;
        let unfilled =
            (self.fill.is_some() && filled.is_none()).then(|| anyhow!(PARTIAL_AFTER_MERGE));
        let written = other_files()
            .and_then(|files| self.write(&results, earlier.as_ref(), filled, files, history));
        Ok(match written {
            Ok(saved) => Graded { results, saved: Some(saved), error: unfilled },
            Err(error) => Graded { results, saved: None, error: Some(error) },
        })
    }

    /// Adds the students that are kept, works out the marks, and fills the gradebook, unless the
    /// results turn out to be partial.
    fn complete(
        &self,
        mut results: Results,
        earlier: Option<&Results>,
        regrade: &Regrade<'_>,
    ) -> Result<(Results, Option<Filled>)> {
        if let Some(earlier) = earlier.filter(|_| !regrade.students.is_empty()) {
            let mut as_graded = earlier.clone();
            clear_marking(&mut as_graded);
            regrade.keep_others(&mut results, &as_graded)?;
        }
        results.partial |= !regrade.has_everybody(&results);
        self.sources.apply(&mut results, earlier, &regrade.everybody)?;
        let Some((gradebook, options)) = self.sources.gradebook.as_ref().zip(self.fill.as_ref())
        else {
            return Ok((results, None));
        };
        ensure!(regrade.has_everybody(&results), NEVER_PARTIAL);
        let feedback = |one: &_| report::feedback::render(&results, one, Style::PLAIN);
        let filled =
            (!results.partial).then(|| gradebook.fill(&results, options, feedback)).transpose()?;
        Ok((results, filled))
    }

    fn write(
        &self,
        results: &Results,
        earlier: Option<&Results>,
        gradebook: Option<Filled>,
        mut files: Vec<(PathBuf, Change)>,
        history: History,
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
        let copies = files.iter().filter(|(_, change)| matches!(change, Change::CopyOf(_)));
        let (copies, sources) =
            (HashSet::<&PathBuf>::from_iter(copies.map(|(path, _)| path)), path(SOURCES));
        if !copies.is_empty() {
            let has_file =
                |name: &str| copies.contains(&sources.join(name)) || sources.join(name).is_file();
            let index = report::source_index::render(results, has_file)?;
            files.push((sources.join(SOURCE_INDEX), Change::Write(index)));
        }
        for one in &results.submissions {
            let feedback = report::feedback::render(results, one, Style::PLAIN);
            files.push((out.feedback_of(&one.student.id), Change::Write(feedback.into_bytes())));
        }
        for gone in changes.iter().flatten().filter(|change| change.after.is_none()) {
            files.extend(removal_of(&out.feedback_of(&gone.student.id)));
            files.extend(removal_of(&out.sources_of(&gone.student.id)));
        }
        let mut advice = self.advice(results, earlier);
        let archive = report::feedback_zip::render(results)?;
        advice.extend(archive.iter().map(|it| it.summary.clone()).filter(|it| !it.is_empty()));
        files.push((
            path(FEEDBACK_ZIP),
            archive.and_then(|it| it.bytes).map_or(Change::Remove, Change::Write),
        ));
        files.push((path(GRADES), Change::Write(report::csv::render(results)?)));
        files.push((path(HTML_REPORT), Change::Write(report::html::render(results)?)));
        // Last, so that after a crash the next run still tells whose score changed.
        files.push((path(RESULTS), Change::Write(report::json::render(results)?)));
        let forgotten =
            earlier.filter(|_| has_changed).map(|earlier| omitted_downloads(results, earlier));
        Ok(SaveSummary {
            kept: out.update(files, history)?,
            folder: out.path.clone(),
            changes,
            omitted_downloads: forgotten.unwrap_or_default(),
            has_outdated_gradebook,
            gradebook,
            advice,
        })
    }

    fn advice(&self, results: &Results, earlier: Option<&Results>) -> Vec<String> {
        let mut lines = Vec::new();
        let had_rows = earlier.is_some_and(|earlier| !earlier.adjustments.is_empty());
        if let Some(path) = self
            .sources
            .adjustments
            .as_ref()
            .filter(|it| had_rows && results.adjustments.is_empty() && !it.exists())
        {
            lines.push(format!(
                "The last run had adjustments, but {} is gone, so none counts now.",
                text::path(path)
            ));
        }
        let is_for_canvas = results.students().any(|student| student.lms == Some(Lms::Canvas))
            || self.sources.gradebook.as_ref().is_some_and(Gradebook::is_canvas);
        if is_for_canvas && results.policy.late.is_some() {
            lines.push("Canvas may take a late penalty of its own from these marks. Turn its late policy off, or remove [late].".to_owned());
        }
        lines
    }
}
