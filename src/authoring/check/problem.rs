//! Gathers what `check` needs to know of each problem: its cases and the setter's programs.

use std::path::Path;

use anyhow::Result;

use super::finding::{Finding, Severity};
use crate::authoring::record::GeneratedFiles;
use crate::authoring::stand_in;
use crate::model::Program;
use crate::search::Toolkit;
use crate::suite::{Case, LoadedProblems, Problem, ProblemInfo};
use crate::workspace::{Engine, Solutions, Workspace};

/// The suite, loaded once for each set of cases in a [`CheckedProblem`].
pub struct CheckedSuite<'a> {
    workspace: &'a Workspace<'a>,
    pub listed: LoadedProblems,
    judged: LoadedProblems,
    whole: LoadedProblems,
}

pub struct CheckedProblem<'a> {
    /// The cases that `--case` picks, even those that lack an expected output.
    pub listed: &'a Problem,
    /// Those of them that can be judged, if any can.
    pub judged: Option<&'a Problem>,
    /// Every case, since even those left out show how the problem's files usually end.
    pub whole: &'a Problem,
    pub reference: Option<Result<Program>>,
    pub toolkit: Result<Toolkit>,
    pub solutions: Option<Solutions>,
    /// Its generated files. Once its last `generate` entry is gone, they count as the user's.
    pub record: Option<Result<GeneratedFiles>>,
    /// No time limit is stated, so the accepted solutions set one, as they do on Kattis.
    pub derives_time: bool,
    /// The cases in a package's `invalid_input/` and the like. `--case` leaves them out.
    pub validator_tests: Result<Vec<Case>>,
}

impl<'a> CheckedSuite<'a> {
    pub fn read(workspace: &'a Workspace<'a>) -> Result<Self> {
        let (selected, patterns) = (workspace.selected()?, &workspace.request.case_patterns);
        let load = |patterns, needs_expected| {
            let mut loaded = workspace.load_with_faults(&selected, patterns, needs_expected)?;
            loaded.problems.iter_mut().for_each(|one| one.cases.retain(|case| !case.is_skipped()));
            loaded.problems.retain(|problem| !problem.cases.is_empty());
            anyhow::Ok(loaded)
        };
        // The three differ only if a case has a fault, or --case leaves some out.
        let judged = load(patterns, true)?;
        let is_sound = judged.faults.is_empty() && judged.unreadable.is_empty();
        let listed = if is_sound { judged.clone() } else { load(patterns, false)? };
        let whole = if patterns.is_empty() { listed.clone() } else { load(&[], false)? };
        Ok(Self { workspace, listed, judged, whole })
    }

    /// Why some or all of the problem's cases could not be loaded.
    pub fn load_faults(&self, info: &ProblemInfo) -> Vec<Finding> {
        let faults = self.judged.faults.iter().map(|fault| (Severity::Fault, fault));
        let errors = self.judged.unreadable.iter().map(|error| (Severity::Error, error));
        let own = faults.chain(errors).filter(|(_, (id, _))| *id == info.id);
        let flaws = info.package_flaws().iter().map(|flaw| Severity::Fault.of(flaw));
        own.map(|(severity, (_, message))| severity.of(message)).chain(flaws).collect()
    }

    /// `None` if the problem has no case to look at.
    pub fn problem(
        &self,
        info: &ProblemInfo,
        engine: &Engine<'_>,
    ) -> Result<Option<CheckedProblem<'_>>> {
        let (workspace, has_entries) = (self.workspace, !info.authoring.batches.is_empty());
        let [listed, judged, whole] = [&self.listed, &self.judged, &self.whole]
            .map(|loaded| loaded.problems.iter().find(|problem| problem.info.id == info.id));
        let Some((listed, whole)) = listed.zip(whole) else { return Ok(None) };
        let mut solutions = workspace.solutions(info);
        if let Some((solutions, problem)) = solutions.as_mut().zip(judged) {
            solutions.best = stand_in::best(engine, problem, solutions)?;
        }
        let tests =
            (!listed.is_partial).then(|| listed.validator_tests(&workspace.request.overrides));
        Ok(Some(CheckedProblem {
            listed,
            judged,
            whole,
            validator_tests: tests.unwrap_or(Ok(Vec::new())),
            reference: workspace.own_program(info),
            toolkit: Toolkit::of(workspace, info),
            solutions,
            record: has_entries.then(|| GeneratedFiles::read(info.cases_folder())),
            derives_time: info.has_assumed_time && workspace.request.overrides.time.is_none(),
        }))
    }
}

impl CheckedProblem<'_> {
    /// The accepted solution that takes the place of a missing reference.
    pub fn fallback_reference(&self) -> Option<&Program> {
        let solutions = self.solutions.as_ref().filter(|_| self.reference.is_none())?;
        solutions.fallback_reference().map(|solution| &solution.program)
    }

    /// Whether its own command takes the place of a reference.
    pub fn has_command(&self) -> bool {
        self.reference.iter().flatten().any(Program::is_command)
    }

    /// Whether nothing shows that it is a contest's or a course's problem, and not a tool's tests.
    pub fn has_no_programs(&self) -> bool {
        let has_validator = !self.toolkit.as_ref().is_ok_and(|kit| kit.validators.is_empty());
        self.reference.is_none()
            && self.solutions.is_none()
            && !has_validator
            && !self.listed.info.is_package()
    }

    pub fn is_generated(&self, path: &Path) -> bool {
        self.record.iter().flatten().any(|record| record.find(path).is_some())
    }

    /// How many runs a review takes, for a progress bar: of the suite's own programs, and of the solutions.
    pub fn run_counts(&self) -> (usize, usize) {
        let has_reference = self.reference.is_some() || self.fallback_reference().is_some();
        let is_validated = self.toolkit.as_ref().is_ok_and(|kit| !kit.validators.is_empty());
        let judged = self.judged.map_or(0, |all| all.cases.len());
        let own = usize::from(has_reference) * judged
            + usize::from(is_validated) * self.listed.cases.len();
        (own, self.solutions.as_ref().map_or(0, Solutions::count) * judged)
    }
}
