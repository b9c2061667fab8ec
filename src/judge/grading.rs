//! Judges submissions on problems.

use std::sync::Arc;
use std::sync::Mutex;
use std::sync::PoisonError;

use super::{Judge, Rerun, confinement};
use crate::language::{BuildFailure, Runnable};
use crate::results::{
    FORMAT, Failure, Outcome, ProblemResult, ProblemSummary, Results, Subject, SubmissionResult,
    Verdict,
};
use crate::sandbox::Worker;
use crate::submission::{Entry, Program, Submission};
use crate::suite::Problem;
use crate::text;

pub struct Plan<'a> {
    pub subject: Subject,
    pub problems: &'a [Problem],
    pub submissions: &'a [Submission],
    /// Skips every case after the first that fails.
    pub fail_fast: bool,
    pub rerun: &'a Rerun,
}

/// A program to run, or the verdict that all its cases get.
pub(super) type Prepared = Result<Arc<Runnable>, (Verdict, Box<Failure>)>;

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

impl Judge<'_> {
    /// Returns `None` if the session was interrupted.
    pub fn grade(&self, plan: &Plan<'_>) -> Option<Results> {
        let jobs: Vec<(&Submission, &Entry, &Problem)> = plan
            .submissions
            .iter()
            .flat_map(|submission| {
                submission
                    .entries
                    .iter()
                    .zip(plan.problems)
                    .map(move |(entry, problem)| (submission, entry, problem))
            })
            .collect();
        let case_counts: Vec<usize> =
            jobs.iter().map(|(.., problem)| problem.cases.len()).collect();
        let first_failure = FirstFailure(plan.fail_fast.then(|| Mutex::new((usize::MAX, 0))));
        let skipped = || Err((Verdict::Skipped, Box::default()));

        let prepare = |worker: &mut Worker<'_>, job: usize| {
            let (_, entry, problem) = jobs[job];
            if first_failure.is_before((job, 0)) {
                skipped()
            } else {
                self.prepare(worker, entry, problem)
            }
        };
        let run_case = |worker: &mut Worker<'_>, job: usize, prepared: &Prepared, case: usize| {
            let is_cancelled =
                || self.session.is_interrupted() || first_failure.is_before((job, case));
            let outcome = match prepared {
                Err((verdict, _)) => Outcome::not_run(*verdict),
                Ok(_) if is_cancelled() => Outcome::not_run(Verdict::Skipped),
                Ok(runnable) => {
                    self.attempt(worker, runnable, &jobs[job].2.cases[case], &is_cancelled).outcome
                }
            };
            if outcome.verdict.is_failure() {
                first_failure.note((job, case));
            }
            outcome
        };
        let finished = self.distribute(&case_counts, prepare, run_case)?;

        let mut by_job =
            finished.into_iter().enumerate().map(|(job, (mut prepared, mut outcomes))| {
                if first_failure.is_before((job, 0)) {
                    prepared = skipped();
                    outcomes.fill(Outcome::not_run(Verdict::Skipped));
                }
                for (case, outcome) in outcomes.iter_mut().enumerate() {
                    if prepared.is_ok() && first_failure.is_before((job, case)) {
                        *outcome = Outcome::not_run(Verdict::Skipped);
                    }
                }
                problem_result(plan.rerun, jobs[job], prepared, outcomes)
            });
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
            notes: Vec::new(),
            format: FORMAT,
            subject: plan.subject,
            sandbox: self.session.level(),
            partial: plan.problems.iter().any(|problem| problem.is_partial)
                || cases.any(|case| case.outcome.verdict == Verdict::Skipped),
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

    pub(super) fn prepare(
        &self,
        worker: &mut Worker<'_>,
        entry: &Entry,
        problem: &Problem,
    ) -> Prepared {
        let failed = |verdict, cause: &str| (verdict, Box::new(Failure::because(cause)));
        let program = match entry {
            Entry::Program(program) => program,
            Entry::Unclear(cause) => return Err(failed(Verdict::Unclear, cause)),
            Entry::Missing => {
                let id = text::visible(&problem.info.id);
                return Err(failed(
                    Verdict::Missing,
                    &format!("Nothing was handed in: no file or folder is named after {id}"),
                ));
            }
        };
        let names: Vec<&str> = problem.info.names().collect();
        self.builder.build(worker, program, &names).map_err(|failure| match failure {
            BuildFailure::Unclear(cause) => failed(Verdict::Unclear, &cause),
            BuildFailure::Broken(cause) => failed(Verdict::Error, &cause),
            BuildFailure::Rejected { cause, messages } => {
                let hints =
                    confinement::build_hint(&messages, self.session.level()).into_iter().collect();
                (Verdict::Ce, Box::new(Failure { hints, messages, ..Failure::because(cause) }))
            }
        })
    }
}

fn problem_result(
    rerun: &Rerun,
    (submission, entry, problem): (&Submission, &Entry, &Problem),
    prepared: Prepared,
    outcomes: Vec<Outcome>,
) -> ProblemResult {
    let mut result = ProblemResult::tally(problem, outcomes);
    let rerun = |case| rerun.line(submission.path.as_deref(), &problem.info.id, case);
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
            result.language = Some(source.language.id.clone());
        }
    }
    result
}
