//! Writes a program's output as the expected one.

use std::path::PathBuf;

use crate::judge::{BuildResult, CapturedOutput, Judge, NotBuilt, RunResult};
use crate::model::{Entry, Failure, Mismatch};
use crate::sandbox::Worker;
use crate::suite::{Case, Problem};
use crate::util::files;

#[derive(Clone, Copy, PartialEq)]
pub enum BlessMode {
    WriteMissing,
    Overwrite,
    Check,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blessed {
    UpToDate,
    Created,
    Replaced,
    Differs,
    Missing,
    /// The program did not end well, or the file could not be written. Nothing was changed.
    Failed,
}

/// What became of one expected file.
pub struct Blessing {
    pub path: PathBuf,
    pub state: Blessed,
    /// The difference from the file as it was, or what went wrong.
    pub explanation: Option<(Option<Mismatch>, Failure)>,
}

/// A blessing for each expected file, or why the program could not run.
pub type ProblemBlessing = Result<Vec<Blessing>, NotBuilt>;

/// `entries` has a program for each problem. Returns `None` if the session was interrupted.
///
/// No checker is asked, since it would trust the very files that are in question.
pub fn bless(
    judge: &Judge<'_>,
    problems: &[Problem],
    entries: &[Entry],
    mode: BlessMode,
) -> Option<Vec<ProblemBlessing>> {
    let case_counts: Vec<usize> = problems.iter().map(|problem| problem.cases.len()).collect();
    let prepare = |worker: &mut Worker<'_>, job: usize| {
        judge.build_for_output(worker, &entries[job], &problems[job])
    };
    let run_case = |worker: &mut Worker<'_>, job: usize, prepared: &BuildResult, case: usize| {
        let (Ok(ready), case) = (prepared, &problems[job].cases[case]) else {
            return Vec::new();
        };
        settle(&problems[job], case, judge.run(worker, &ready.spec(case), &|| false), mode)
    };
    let finished = judge.distribute(&case_counts, prepare, run_case).ok()?;
    Some(
        finished
            .into_iter()
            .map(|(prepared, cases)| prepared.map(|_| cases.into_iter().flatten().collect()))
            .collect(),
    )
}

fn settle(problem: &Problem, case: &Case, result: RunResult, mode: BlessMode) -> Vec<Blessing> {
    let (outcome, products) = (result.outcome(), result.outputs);
    let outputs = problem.expected_paths(case);
    let Some(products) = products.filter(|products| products.iter().all(|product| product.exists))
    else {
        let explanation = outcome.failure.map(|failure| (None, *failure));
        return vec![Blessing { path: outputs[0].clone(), state: Blessed::Failed, explanation }];
    };
    let bless = |product: &CapturedOutput| {
        let paths = product.expected.as_ref().map_or(outputs.as_slice(), std::slice::from_ref);
        let (state, explanation) = settle_file(product, paths, mode).unwrap_or_else(|error| {
            (
                Blessed::Failed,
                Some((None, Failure::because(format!("The file could not be written: {error}")))),
            )
        });
        Blessing { path: paths[0].clone(), state, explanation }
    };
    products.iter().map(bless).collect()
}

type Settled = (Blessed, Option<(Option<Mismatch>, Failure)>);

fn settle_file(
    product: &CapturedOutput,
    paths: &[PathBuf],
    mode: BlessMode,
) -> std::io::Result<Settled> {
    let difference = if product.is_expected { product.failure()? } else { None };
    let state = match (mode, product.is_expected) {
        (BlessMode::Check, false) => Blessed::Missing,
        (_, false) => Blessed::Created,
        _ if difference.is_none() => Blessed::UpToDate,
        (BlessMode::Overwrite, _) => Blessed::Replaced,
        _ => Blessed::Differs,
    };
    if matches!(state, Blessed::Created | Blessed::Replaced) {
        paths
            .iter()
            .try_for_each(|path| files::write_atomically(path, product.outputs.actual()))?;
    }
    Ok((state, difference.map(|(mismatch, failure)| (Some(mismatch), failure))))
}
