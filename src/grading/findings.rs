//! What `[feedback]` asks for, after a batch's cases have run.

use super::diagnoses::add_diagnoses;
use super::examples::add_examples;
use super::judged::{JudgedProgram, suite_digest};
use crate::config::{FeedbackTable, Settings};
use crate::judge::{BuiltPrograms, CachedOutcomes};
use crate::model::{ProblemResult, Submission};
use crate::suite::Problem;
use crate::util::Interrupted;
use crate::workspace::{Engine, Workspace};

/// A job's programs, if they were built, and the outcomes that are saved for them.
pub type KeptBuild<'a> = Option<(BuiltPrograms, Option<CachedOutcomes<'a>>)>;

pub struct FindingsRequest<'a> {
    pub workspace: &'a Workspace<'a>,
    pub feedback: FeedbackTable,
    pub overrides: &'a Settings,
    pub problems: &'a [Problem],
    pub submissions: &'a [Submission],
}

impl FindingsRequest<'_> {
    /// Takes a result and a build for each submission and problem. Returns notes for staff on what
    /// could not be found out.
    pub fn run(
        &self,
        engine: &Engine<'_>,
        results: &mut [ProblemResult],
        built: Vec<KeptBuild<'_>>,
    ) -> Result<Vec<String>, Interrupted> {
        let (FeedbackTable { example, diagnose, .. }, mut notes) = (self.feedback, Vec::new());
        if !example && !diagnose {
            return Ok(notes);
        }
        let digests = Vec::from_iter(self.problems.iter().map(suite_digest));
        let jobs = self
            .submissions
            .iter()
            .flat_map(|one| self.problems.iter().zip(&digests).zip(&one.entries));
        let mut judged = Vec::new();
        for ((((problem, digest), entry), result), kept) in jobs.zip(results).zip(built) {
            judged.extend(
                kept.and_then(|kept| JudgedProgram::new((problem, digest), entry, result, kept)),
            );
        }
        if diagnose {
            notes.extend(add_diagnoses(engine, &mut judged)?);
        }
        if example {
            notes.extend(add_examples(
                self.workspace,
                engine,
                (self.problems, self.overrides),
                &mut judged,
            )?);
        }
        Ok(notes)
    }
}
