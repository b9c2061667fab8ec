//! Looks for faults in a suite itself. A fault never stops the search for the others.

mod duplicates;
mod finding;
mod inputs;
mod labels;
mod reference;
mod saving;
mod solutions;
mod strength;
mod time_limit;

pub use self::finding::{Finding, Severity};
pub use self::solutions::Solutions;
pub use self::strength::{Strength, Trial};
use super::Toolkit;
use crate::judge::Judge;
use crate::submission::Program;
use crate::suite::Problem;

/// A problem to check, with the programs that test it.
pub struct Subject<'a> {
    /// The cases that were picked, even those that lack an expected output.
    pub listed: &'a Problem,
    /// Those of them that can be judged, if any can.
    pub judged: Option<&'a Problem>,
    /// With the cases that `--case` leaves out, which still show how its files are usually saved.
    pub whole: &'a Problem,
    /// The error says why the program cannot be used.
    pub reference: Option<Result<Program, String>>,
    pub toolkit: Result<Toolkit, String>,
    pub solutions: Option<Solutions>,
    /// No time limit is stated, so the accepted solutions set one, as they do on Kattis.
    pub derives_time: bool,
}

/// What was found in one problem.
#[derive(Default)]
pub struct Review {
    pub id: String,
    pub cases: usize,
    pub findings: Vec<Finding>,
    pub strength: Option<Strength>,
}

impl Subject<'_> {
    fn first_accepted(&self) -> Option<&solutions::Solution> {
        self.solutions.as_ref()?.first_accepted()
    }

    /// How many runs a review takes, for a progress bar.
    pub fn runs(&self) -> usize {
        let solutions = self.solutions.as_ref().map_or(0, Solutions::count);
        let programs = solutions + usize::from(self.reference.is_some());
        let is_validated = self.toolkit.as_ref().is_ok_and(|kit| !kit.validators.is_empty());
        programs * self.judged.map_or(0, |problem| problem.cases.len())
            + usize::from(is_validated) * self.listed.cases.len()
    }

    /// Saves its files as they should be, and says what changed. `None` if interrupted.
    pub fn mend(&self, judge: &Judge<'_>) -> Option<Vec<Finding>> {
        saving::mend(judge, self)
    }

    /// `None` if the session was interrupted.
    pub fn review(&self, judge: &Judge<'_>) -> Option<Review> {
        let runs = reference::Runs::of(judge, self)?;
        let mut findings = duplicates::find(self.listed);
        findings.extend(saving::find(judge, self, &runs)?);
        findings.extend(inputs::validate(judge, self)?);
        findings.extend(runs.findings(self));
        let strength = strength::measure(judge, self, &runs, &mut findings)?;
        let (id, cases) = (self.listed.info.id.clone(), self.listed.cases.len());
        Some(Review { id, cases, findings, strength })
    }
}
