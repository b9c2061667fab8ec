//! Looks for faults in a suite itself. A fault never stops the search for the others.

mod duplicates;
mod finding;
mod generated;
mod inputs;

mod reference;
mod saving;

mod strength;
mod time_limit;

pub use self::finding::{Finding, Severity};
use self::generated::Generated;
use self::inputs::{Ruling, Validation};
use self::reference::Runs;
pub use self::strength::{Strength, Trial};
use super::tools::Toolkit;
use crate::judge::Judge;
use crate::model::Program;
use crate::suite::{Case, Problem, leftover_warning};
use crate::util::text;
use crate::workspace::Solutions;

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

/// What shows whether a file is meant as it is.
struct Evidence {
    runs: Runs,
    validation: Validation,
    generated: Generated,
}

impl Subject<'_> {
    /// The accepted solution that takes the place of a missing reference.
    fn stand_in(&self) -> Option<&Program> {
        let solutions = self.solutions.as_ref().filter(|_| self.reference.is_none())?;
        solutions.stand_in().map(|solution| &solution.program)
    }

    /// How many runs a review takes, for a progress bar.
    pub fn runs(&self) -> usize {
        let solutions = self.solutions.as_ref().map_or(0, Solutions::count);
        let programs =
            solutions + usize::from(self.reference.is_some() || self.stand_in().is_some());
        let is_validated = self.toolkit.as_ref().is_ok_and(|kit| !kit.validators.is_empty());
        programs * self.judged.map_or(0, |problem| problem.cases.len())
            + usize::from(is_validated) * self.listed.cases.len()
    }

    fn leftovers(&self) -> Vec<Finding> {
        let paths = if self.listed.is_partial { Vec::new() } else { self.listed.info.leftovers() };
        let finding = |path: &std::path::PathBuf| {
            Severity::Warning.of(leftover_warning(path)).folded("leftover", text::path(path))
        };
        paths.iter().map(finding).collect()
    }

    /// Saves its files as they should be, and says what changed. `None` if interrupted.
    pub fn fix(&self, judge: &Judge<'_>) -> Option<Vec<Finding>> {
        saving::fix(judge, self)
    }

    /// `None` if the session was interrupted.
    pub fn review(&self, judge: &Judge<'_>) -> Option<Review> {
        let mut findings = duplicates::find(self.listed);
        findings.extend(self.leftovers());
        let generated = Generated::of(&self.listed.info).unwrap_or_else(|cause| {
            findings.push(Severity::Error.of(cause));
            Generated::default()
        });
        let (runs, validation) = (Runs::of(judge, self)?, Validation::of(judge, self)?);
        let evidence = Evidence { runs, validation, generated };
        let saving = saving::find(judge, self, &evidence)?;
        let Evidence { runs, validation, generated } = &evidence;
        let has_bad_input = |case: &Case| {
            matches!(validation.of_case(case), Some(Ruling::Invalid | Ruling::Disputed))
                || saving.has_bad_input(case)
        };
        let of_reference = runs.findings(self, generated, &has_bad_input);
        findings.extend([saving.findings, validation.findings.clone(), of_reference].concat());
        let strength = strength::measure(judge, self, runs, &mut findings)?;
        let (id, cases) = (self.listed.info.id.clone(), self.listed.cases.len());
        Some(Review { id, cases, findings, strength })
    }
}
