//! Spreads an authoring command's runs over the workers.

use crate::judge::{BuiltPrograms, Judge, NotBuilt};
use crate::model::{Entry, Outcome};
use crate::sandbox::Worker;
use crate::suite::Problem;
use crate::util::Interrupted;
use crate::workspace::Solution;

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

/// Runs each solution on every case.
pub fn run_solutions(
    judge: &Judge<'_>,
    problem: &Problem,
    solutions: &[&Solution],
) -> Result<Vec<SolutionJob>, Interrupted> {
    let entry = |job: usize| Entry::Program(solutions[job].program.clone());
    build_and_run(
        judge,
        &vec![problem.cases.len(); solutions.len()],
        |worker, job| judge.build_and_run_tests(worker, &entry(job), problem),
        |worker, _, programs, index| {
            let result = judge.run_case(worker, programs, &problem.cases[index], &|| false);
            (result.outcome(), false)
        },
    )
}
