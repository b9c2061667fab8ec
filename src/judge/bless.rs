//! Writes a program's output as the expected one.

use super::Judge;
use super::attempt::Attempt;
use super::grading::Prepared;
use crate::results::{Failure, Outcome, Verdict};
use crate::sandbox::Worker;
use crate::submission::Entry;
use crate::suite::{Case, Problem};
use crate::{files, text};

#[derive(Clone, Copy, PartialEq)]
pub enum BlessMode {
    WriteMissing,
    Overwrite,
    Check,
}

pub enum Blessing {
    UpToDate,
    Created,
    /// Each of these two holds the difference from the file as it was.
    Replaced(Outcome),
    Differs(Outcome),
    Missing,
    /// The program did not end well, or the file could not be written. Nothing was changed.
    Failed(Outcome),
}

/// A blessing for each case, or why the program could not run.
pub type ProblemBlessing = Result<Vec<Blessing>, (Verdict, Box<Failure>)>;

impl Judge<'_> {
    /// `entries` has a program for each problem. Returns `None` if the session was interrupted.
    pub fn bless(
        &self,
        problems: &[Problem],
        entries: &[Entry],
        mode: BlessMode,
    ) -> Option<Vec<ProblemBlessing>> {
        let case_counts: Vec<usize> = problems.iter().map(|problem| problem.cases.len()).collect();
        let prepare = |worker: &mut Worker<'_>, job: usize| {
            self.prepare(worker, &entries[job], &problems[job])
        };
        let run_case = |worker: &mut Worker<'_>, job: usize, prepared: &Prepared, case: usize| {
            let case = &problems[job].cases[case];
            let attempt = self
                .attempt(worker, prepared.as_ref().ok()?, case, &|| self.session.is_interrupted());
            Some(settle(&problems[job], case, attempt, mode))
        };
        let finished = self.distribute(&case_counts, prepare, run_case)?;
        Some(
            finished
                .into_iter()
                .map(|(prepared, cases)| prepared.map(|_| cases.into_iter().flatten().collect()))
                .collect(),
        )
    }
}

fn settle(
    problem: &Problem,
    case: &Case,
    Attempt { outcome, outputs }: Attempt,
    mode: BlessMode,
) -> Blessing {
    let Some(outputs) = outputs else { return Blessing::Failed(outcome) };
    let blessing = match mode {
        BlessMode::Check if case.expected.is_empty() => return Blessing::Missing,
        _ if case.expected.is_empty() => Blessing::Created,
        _ if outcome.verdict == Verdict::Ac => return Blessing::UpToDate,
        BlessMode::Overwrite => Blessing::Replaced(outcome),
        BlessMode::WriteMissing | BlessMode::Check => return Blessing::Differs(outcome),
    };
    for path in problem.expected_paths(case) {
        if let Err(error) = files::write_atomically(&path, outputs.actual()) {
            return Blessing::Failed(Outcome::error(format!(
                "{} could not be written: {error}",
                text::path(&path)
            )));
        }
    }
    blessing
}
