//! Picks the accepted solution that stands in for a missing reference.
//!
//! In a scored package an accepted solution may fail whole groups, so the label does not show
//! which one is right. They are run until one passes every case.

use std::slice;
use std::sync::Arc;

use anyhow::Result;

use super::parallel::run_solutions;
use crate::model::{Program, Verdict};
use crate::scoring::score_problem;
use crate::suite::{Problem, ProblemInfo};
use crate::util::Interrupted;
use crate::workspace::{Engine, Solutions, Stage, Trust, Workspace};

/// The program whose output is right: the reference, or else the best accepted solution.
pub fn reference(workspace: &Workspace<'_>, info: &Arc<ProblemInfo>) -> Result<Program> {
    let mut solutions = workspace.solutions(info).unwrap_or_default();
    if !candidates(info, &solutions).is_empty() {
        let problems = workspace.load_with_faults(slice::from_ref(info), &[], true)?.problems;
        if let Some(problem) = problems.first() {
            let engine = Engine::start(workspace, &problems, &[], Trust::OneProgram)?;
            solutions.best = best(&engine, problem, &solutions)?;
        }
    }
    workspace.reference_or_stand_in(info, &solutions)
}

/// Empty if there is nothing to choose.
fn candidates(info: &ProblemInfo, solutions: &Solutions) -> Vec<usize> {
    let is_accepted = |index: &usize| solutions.runnable[*index].is_meant_to_pass();
    let accepted: Vec<usize> = (0..solutions.count()).filter(is_accepted).collect();
    let has_choice = info.solver().is_none() && info.is_scored_package() && accepted.len() > 1;
    if has_choice { accepted } else { Vec::new() }
}

/// The first accepted solution that passes every case, or else the one with the highest score.
pub fn best(
    engine: &Engine<'_>,
    problem: &Problem,
    solutions: &Solutions,
) -> Result<Option<usize>, Interrupted> {
    let mut best: Option<(usize, f64)> = None;
    for index in candidates(&problem.info, solutions) {
        let mut jobs =
            engine.run_stage(Stage::CheckingReference, problem.cases.len(), |judge| {
                run_solutions(judge, problem, &[&solutions.runnable[index]], false)
            })?;
        let Ok((_, outcomes)) = jobs.remove(0) else { continue };
        let result = score_problem(problem.rubric(), outcomes);
        if result.verdict == Verdict::Ac {
            return Ok(Some(index));
        }
        let score = result.score.unwrap_or_default();
        if best.is_none_or(|(_, most)| score > most) {
            best = Some((index, score));
        }
    }
    Ok(best.map(|(index, _)| index))
}
