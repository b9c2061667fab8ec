//! Reads results back, and brings a regrade together with what was there.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::model::{FORMAT, Results, SubmissionResult};
use crate::util::files::{self, ensure_known_format};
use crate::util::text;

const MOST_BYTES: u64 = 2 << 30;

impl Results {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }

        let shown = text::path(path);
        let bytes = files::without_bom(
            files::read_within(path, MOST_BYTES).with_context(|| format!("cannot read {shown}"))?,
        );
        let not_results =
            || format!("{shown} does not hold results; give a file that --json or --out wrote");
        let Header { format } = serde_json::from_slice(&bytes).with_context(not_results)?;
        ensure_known_format(path, format, FORMAT)?;
        let mut results: Self =
            serde_json::from_slice(&bytes).map_err(|error| match unknown_word(&error) {
                Some(word) => anyhow!(
                    "{shown} holds `{word}`, a verdict, kind of mismatch or other value that this grader does not know; upgrade grader"
                ),
                None => anyhow!(error).context(not_results()),
            })?;
        for submission in &mut results.submissions {
            // A score that someone has edited by hand stands.
            if submission.unrounded_score.map(text::rounded) == submission.score {
                submission.score = submission.unrounded_score;
            }
        }
        let ids = || results.problems.iter().map(|problem| &problem.id);
        let is_whole = |submission: &SubmissionResult| {
            submission.problems.iter().map(|problem| &problem.id).eq(ids())
        };
        ensure!(
            results.submissions.iter().all(is_whole),
            "{shown} is damaged: a submission's problems are not the suite's; grade again"
        );
        Ok(results)
    }

    pub fn student(&self, id: &str) -> Option<&SubmissionResult> {
        self.submissions.iter().find(|submission| submission.student.id == id)
    }

    /// Adds the students that only `earlier` has. They must have been graded on the same cases.
    pub fn keep_others_from(&mut self, earlier: &Self) -> Result<()> {
        let shape = |submission: &SubmissionResult| -> Vec<String> {
            let cases = submission
                .problems
                .iter()
                .flat_map(|problem| problem.cases.iter().map(move |case| (problem, case)));
            cases
                .map(|(problem, case)| {
                    format!("{}/{} {}", problem.id, case.name, text::number(case.max_score))
                })
                .collect()
        };
        let others: Vec<_> = earlier
            .submissions
            .iter()
            .filter(|other| self.student(&other.student.id).is_none())
            .cloned()
            .collect();
        if let Some((new, old)) = self.submissions.first().zip(others.first()) {
            ensure!(
                shape(new) == shape(old),
                "the other students were graded on other problems, cases or points. Drop --student to regrade everybody; only what changed will run"
            );
            self.partial |= earlier.partial;
            self.machines.extend(earlier.machines.iter().cloned());
            let forgotten = self.downloads_forgotten_since(earlier);
            self.downloads.splice(..0, forgotten);
            self.machines.sort();
            self.machines.dedup();
            if self.cases_digest != earlier.cases_digest {
                self.partial = true;
                self.notes.push("the other students were graded before a case, a checker or a setting changed; drop --student to regrade them too".to_owned());
            }
        }
        self.submissions.extend(others);
        self.sort_students();
        self.recount();
        Ok(())
    }

    /// Naturally, as a class is read.
    pub fn sort_students(&mut self) {
        self.submissions.sort_by(|a, b| {
            let (a, b) = (&a.student.id, &b.student.id);
            alphanumeric_sort::compare_str(a, b).then_with(|| a.cmp(b))
        });
    }

    pub fn downloads_forgotten_since(&self, earlier: &Self) -> Vec<String> {
        earlier.downloads.iter().filter(|name| !self.downloads.contains(name)).cloned().collect()
    }

    /// A line for each student whose score is not what it was.
    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let score = |submission: &SubmissionResult| {
            (submission.score.map(text::number), text::number(submission.max_score))
        };
        let mut before: HashMap<&str, &SubmissionResult> =
            earlier.submissions.iter().map(|one| (one.student.id.as_str(), one)).collect();
        let mut lines = Vec::new();
        for now in &self.submissions {
            match before.remove(now.student.id.as_str()) {
                Some(then) if score(then) == score(now) => {}
                Some(then) => lines.push(format!(
                    "{}: {} -> {}",
                    now.student,
                    then.score_text(),
                    now.score_text()
                )),
                None => lines.push(format!("{}: new, with {}", now.student, now.score_text())),
            }
        }
        let gone =
            earlier.submissions.iter().filter(|then| before.contains_key(then.student.id.as_str()));
        lines.extend(gone.map(|then| {
            format!(
                "{}: had {}, and is no longer among the submissions",
                then.student,
                then.score_text()
            )
        }));
        lines
    }
}

/// A later release may add verdicts and kinds, and no guess at what they mean is safe.
fn unknown_word(error: &serde_json::Error) -> Option<String> {
    let message = error.to_string();
    let (word, _) = message.strip_prefix("unknown variant `")?.rsplit_once("`, expected")?;
    Some(text::clip(text::visible(word), 40))
}

impl SubmissionResult {
    pub fn score_text(&self) -> String {
        text::score(self.score, self.max_score)
    }
}
