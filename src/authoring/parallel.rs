//! Spreads an authoring command's runs over the workers.

use parking_lot::Mutex;

use crate::judge::{BuiltPrograms, Judge, NotBuilt};
use crate::model::{Entry, Outcome, Verdict};
use crate::sandbox::Worker;
use crate::suite::Problem;
use crate::util::Interrupted;
use crate::workspace::Solution;

/// How many timeouts stop a solution that is meant to be slow. With only one, the report could not
/// tell whether a single case catches it.
const TIMEOUTS: usize = 2;

/// A job's programs and the result of each of its cases, or why the programs could not be built.
pub type JobResult<P, O, E> = Result<(P, Vec<O>), E>;

/// Like [`Judge::distribute`], but skips the cases of a job whose build fails.
pub fn build_and_run<P: Send + Sync, O: Send + Sync, E: Send + Sync>(
    judge: &Judge<'_>,
    case_counts: &[usize],
    build: impl Fn(&mut Worker<'_>, usize) -> Result<P, E> + Sync,
    run: impl Fn(&mut Worker<'_>, usize, &P, usize) -> O + Sync,
) -> Result<Vec<JobResult<P, O, E>>, Interrupted> {
    let jobs = judge.distribute(case_counts, build, |worker, job, built, case| {
        built.as_ref().ok().map(|programs| run(worker, job, programs, case))
    })?;
    let results = |cases: Vec<Option<O>>| cases.into_iter().flatten().collect();
    Ok(jobs.into_iter().map(|(built, cases)| Ok((built?, results(cases)))).collect())
}

/// A solution's outcomes, in the form that `score_problem` takes.
pub type SolutionJob = JobResult<BuiltPrograms, (Outcome, bool), NotBuilt>;

/// Runs each solution on every case. With `stops_early`, the cases after those that show a
/// solution to be as slow as its label says are skipped.
pub fn run_solutions(
    judge: &Judge<'_>,
    problem: &Problem,
    solutions: &[&Solution],
    stops_early: bool,
) -> Result<Vec<SolutionJob>, Interrupted> {
    let entry = |job: usize| Entry::Program(solutions[job].program.clone());
    // By position, so that the result is the same with any number of workers.
    let timeouts = Vec::from_iter(solutions.iter().map(|_| Mutex::new(Vec::new())));
    let is_after_last = |job: usize, index: usize| {
        timeouts[job].lock().iter().filter(|at| **at < index).count() >= TIMEOUTS
    };
    let skipped = || (Outcome::with_verdict(Verdict::Skipped), false);
    let mut jobs = build_and_run(
        judge,
        &vec![problem.cases.len(); solutions.len()],
        |worker, job| judge.build_and_run_tests(worker, &entry(job), problem),
        |worker, job, programs, index| {
            let (case, is_unwanted) = (&problem.cases[index], || is_after_last(job, index));
            if is_unwanted() {
                return skipped();
            }
            let outcome = judge.run_case(worker, programs, case, &is_unwanted).outcome();
            // A run that ends just over the limit does not count, since a later case may be slower.
            if stops_early
                && outcome.was_stopped
                && solutions[job].is_borne_out_by_a_timeout(&case.name)
            {
                timeouts[job].lock().push(index);
            }
            (outcome, false)
        },
    )?;
    for (job, result) in jobs.iter_mut().enumerate() {
        let outcomes = result.iter_mut().flat_map(|(_, outcomes)| outcomes).enumerate();
        outcomes
            .filter(|(index, _)| is_after_last(job, *index))
            .for_each(|(_, outcome)| *outcome = skipped());
    }
    Ok(jobs)
}
