//! Judges submissions on problems.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use super::preparation::Prepared;
use super::reuse::Saved;
use super::{Judge, Rerun, Store};
use crate::compare::Kind;
use crate::results::{
    FORMAT, Failure, Outcome, ProblemResult, ProblemSummary, Results, Subject, SubmissionResult,
    Verdict,
};
use crate::sandbox::Worker;
use crate::submission::{Entry, Program, Source, Submission};
use crate::suite::Problem;

pub struct Plan<'a> {
    pub subject: Subject,
    pub problems: &'a [Problem],
    pub submissions: &'a [Submission],
    /// Skips every case after the first that fails.
    pub fail_fast: bool,
    /// Cases to run before the others, by problem and name. Results keep the usual order.
    pub first: &'a HashSet<(String, String)>,
    pub rerun: &'a Rerun,
    /// Where outcomes are saved and reused from, if anywhere.
    pub store: Option<&'a Store>,
}

/// The earliest job and case that has failed. Going by position, not by time, makes `--fail-fast`
/// give the same result with any number of workers.
struct FirstFailure(Option<Mutex<(usize, usize)>>);

impl FirstFailure {
    fn note(&self, position: (usize, usize)) {
        if let Some(first) = &self.0 {
            let mut first = first.lock().unwrap_or_else(PoisonError::into_inner);
            *first = position.min(*first);
        }
    }

    fn is_before(&self, position: (usize, usize)) -> bool {
        self.0
            .as_ref()
            .is_some_and(|first| *first.lock().unwrap_or_else(PoisonError::into_inner) < position)
    }
}

/// One submission's entry for one problem.
#[derive(Clone, Copy)]
struct Job<'a> {
    submission: &'a Submission,
    problem: &'a Problem,
    index: usize,
}

impl Job<'_> {
    fn entry(&self) -> &Entry {
        &self.submission.entries[self.index]
    }
}

impl Judge<'_> {
    /// Returns `None` if the session was interrupted.
    pub fn grade(&self, plan: &Plan<'_>) -> Option<Results> {
        let jobs_of = |submission| {
            plan.problems.iter().enumerate().map(move |(index, problem)| Job {
                submission,
                problem,
                index,
            })
        };
        let is_first = |job: &Job<'_>, case: usize| {
            !plan.first.is_empty()
                && plan
                    .first
                    .contains(&(job.problem.info.id.clone(), job.problem.cases[case].name.clone()))
        };
        let mut jobs: Vec<_> = plan.submissions.iter().flat_map(jobs_of).enumerate().collect();
        jobs.sort_by_cached_key(|(_, job)| {
            !(0..job.problem.cases.len()).any(|case| is_first(job, case))
        });
        let (job_places, jobs): (Vec<usize>, Vec<Job<'_>>) = jobs.into_iter().unzip();
        let places_in = |job: &Job<'_>| {
            let mut places: Vec<usize> = (0..job.problem.cases.len()).collect();
            places.sort_by_key(|&case| !is_first(job, case));
            places
        };
        let case_places: Vec<Vec<usize>> = jobs.iter().map(places_in).collect();
        let case_counts: Vec<usize> = jobs.iter().map(|job| job.problem.cases.len()).collect();
        let first_failure = FirstFailure(plan.fail_fast.then(|| Mutex::new((usize::MAX, 0))));
        let skipped = || Err((Verdict::Skipped, Box::default()));
        let not_run = |verdict| (Outcome::not_run(verdict), false);

        let prepare = |worker: &mut Worker<'_>, job: usize| {
            let is_skipped = first_failure.is_before((job, 0));
            let prepared = if is_skipped {
                skipped()
            } else {
                self.prepare(worker, jobs[job].entry(), jobs[job].problem)
            };
            let saved = plan
                .store
                .zip(prepared.as_ref().ok())
                .and_then(|(store, ready)| store.of(&ready.runnable));
            (prepared, saved)
        };
        let run_case = |worker: &mut Worker<'_>,
                        job: usize,
                        (prepared, saved): &(Prepared, Option<Saved<'_>>),
                        index: usize| {
            let case = &jobs[job].problem.cases[case_places[job][index]];
            let is_cancelled =
                || self.session.is_interrupted() || first_failure.is_before((job, index));
            let mut run = |ready| self.attempt(worker, ready, case, &is_cancelled).outcome;
            let (outcome, is_reused) = match (prepared, saved) {
                (Err((verdict, _)), _) => not_run(*verdict),
                _ if is_cancelled() => not_run(Verdict::Skipped),
                (Ok(ready), Some(saved)) => saved.reuse_or(ready, case, || run(ready)),
                (Ok(ready), None) => (run(ready), false),
            };
            if outcome.verdict.is_failure() {
                first_failure.note((job, index));
            }
            (outcome, is_reused)
        };
        let finished = self.distribute(&case_counts, prepare, run_case)?;

        let by_job =
            finished.into_iter().enumerate().map(|(job, ((mut prepared, _), mut outcomes))| {
                if first_failure.is_before((job, 0)) {
                    prepared = skipped();
                    outcomes.fill(not_run(Verdict::Skipped));
                }
                for (case, outcome) in outcomes.iter_mut().enumerate() {
                    if prepared.is_ok() && first_failure.is_before((job, case)) {
                        *outcome = not_run(Verdict::Skipped);
                    }
                }
                problem_result(
                    plan.rerun,
                    jobs[job],
                    prepared,
                    put_back(&case_places[job], outcomes),
                )
            });
        let mut by_job = put_back(&job_places, by_job).into_iter();
        let tally = |submission: &Submission| {
            let problems = by_job.by_ref().take(plan.problems.len()).collect();
            SubmissionResult::tally(submission.student.clone(), submission.notes.clone(), problems)
        };
        let submissions: Vec<SubmissionResult> = plan.submissions.iter().map(tally).collect();
        let mut cases = submissions
            .iter()
            .flat_map(|submission| &submission.problems)
            .flat_map(|problem| &problem.cases);
        let mut results = Results {
            format: FORMAT,
            subject: plan.subject,
            sandbox: self.session.level(),
            partial: plan.problems.iter().any(|problem| problem.is_partial)
                || cases.any(|case| case.outcome.verdict == Verdict::Skipped),
            cases_digest: plan.store.and_then(|store| store.digest_of_all(plan.problems)),
            notes: Vec::new(),
            problems: plan
                .problems
                .iter()
                .map(|problem| ProblemSummary::of(&problem.info))
                .collect(),
            submissions,
        };
        results.recount();
        Some(results)
    }
}

/// Moves each item from the order in which it ran to its own place.
fn put_back<T>(places: &[usize], items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut placed: Vec<_> = places.iter().zip(items).collect();
    placed.sort_by_key(|&(place, _)| place);
    placed.into_iter().map(|(_, item)| item).collect()
}

/// A result that is hopeless in just the way that running the wrong file would be.
fn is_in_doubt(entry: &Entry, outcomes: &[(Outcome, bool)]) -> Option<Failure> {
    let Entry::Program(Program::Source(Source { doubt: Some(doubt), shown, .. })) = entry else {
        return None;
    };
    let all = |holds: fn(&Outcome) -> bool| outcomes.iter().all(|(outcome, _)| holds(outcome));
    let symptom = if all(|outcome| {
        outcome.mismatch.is_some_and(|mismatch| mismatch.kind == Kind::NoOutput)
    }) {
        "prints nothing"
    } else if doubt.is_a_guess
        && all(|outcome| matches!(outcome.verdict, Verdict::Ce | Verdict::Re))
    {
        "does not work at all"
    } else {
        return None;
    };
    Some(Failure::because(format!("{shown} {symptom}. {}", doubt.cause)))
}

fn problem_result(
    rerun: &Rerun,
    job: Job<'_>,
    mut prepared: Prepared,
    mut outcomes: Vec<(Outcome, bool)>,
) -> ProblemResult {
    let (Job { submission, problem, index }, entry) = (job, job.entry());
    if let Some(mut failure) = is_in_doubt(entry, &outcomes) {
        failure.messages = prepared.err().map(|(_, earlier)| earlier.messages).unwrap_or_default();
        prepared = Err((Verdict::Unclear, Box::new(failure)));
        outcomes.fill((Outcome::not_run(Verdict::Unclear), false));
    }
    let mut result = ProblemResult::tally(problem, outcomes);
    let rerun = |case| {
        rerun.line(&submission.student.id, submission.places.get(index), &problem.info.id, case)
    };
    for (case, named) in result.cases.iter_mut().zip(&problem.cases) {
        if let Some(failure) = &mut case.outcome.failure {
            failure.rerun = rerun(Some(&named.name));
        }
    }
    if let Err((verdict, mut failure)) = prepared {
        if verdict == Verdict::Ce {
            failure.rerun = rerun(None);
        }
        result.failure = verdict.is_failure().then_some(*failure);
    }
    if let Entry::Program(program) = entry {
        result.program = Some(program.to_string());
        if let Program::Source(source) = program {
            result.language = Some(
                source
                    .recipes
                    .iter()
                    .find(|recipe| !recipe.is_shared)
                    .map(|recipe| recipe.language.id.clone())
                    .unwrap_or_default(),
            );
        }
    }
    result
}
