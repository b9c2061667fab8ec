//! Judges submissions on problems.

use std::collections::HashSet;

use super::Judge;
use super::order::{FirstFailure, Order, put_back};
use super::preparation::BuildResult;
use super::rerun::RerunCommand;
use super::reuse::{OutcomeCache, Saved};
use crate::model::{
    Entry, FORMAT, Failure, MismatchKind, Outcome, ProblemResult, Program, Results, SourceProgram,
    Subject, Submission, SubmissionResult, Verdict,
};
use crate::sandbox::Worker;
use crate::suite::Problem;
use crate::util::machine::Machine;

pub struct Plan<'a> {
    pub subject: Subject,
    pub problems: &'a [Problem],
    pub submissions: &'a [Submission],
    /// Skips every case after the first that fails.
    pub fail_fast: bool,
    /// Cases to run before the others, by problem and name. Results keep the usual order.
    pub first: &'a HashSet<(String, String)>,
    pub rerun: &'a RerunCommand,
    /// Where outcomes are saved and reused from, if anywhere.
    pub store: Option<&'a OutcomeCache>,
    /// Others judge the rest of the cases, so no problem can be called hopeless yet.
    pub is_share_of_cases: bool,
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
        let mut by_job = self.run_jobs(plan)?.into_iter();
        plan.store.inspect(|store| store.finish());
        let tally = |submission: &Submission| {
            let problems = by_job.by_ref().take(plan.problems.len()).collect();
            SubmissionResult::tally(submission.student.clone(), submission.notes.clone(), problems)
        };
        let mut results = Results {
            format: FORMAT,
            subject: plan.subject,
            sandbox: self.session.level(),
            partial: plan.problems.iter().any(|problem| problem.is_partial),
            cases_digest: None,
            machines: vec![Machine::this().clone()],
            shard: None,
            downloads: Vec::new(),
            notes: Vec::new(),
            problems: plan.problems.iter().map(|problem| problem.summary()).collect(),
            submissions: plan.submissions.iter().map(tally).collect(),
        };
        results.partial |= results.has_skipped_cases();
        results.recount();
        Some(results)
    }

    /// A result for each submission and problem.
    fn run_jobs(&self, plan: &Plan<'_>) -> Option<Vec<ProblemResult>> {
        let jobs_of = |submission| {
            plan.problems.iter().enumerate().map(move |(index, problem)| Job {
                submission,
                problem,
                index,
            })
        };
        let jobs: Vec<Job<'_>> = plan.submissions.iter().flat_map(jobs_of).collect();
        let count_cases = |jobs: &[Job<'_>]| -> Vec<usize> {
            jobs.iter().map(|job| job.problem.cases.len()).collect()
        };
        let order = Order::new(&count_cases(&jobs), |job, case| {
            let problem = jobs[job].problem;
            !plan.first.is_empty()
                && plan.first.contains(&(problem.info.id.clone(), problem.cases[case].name.clone()))
        });
        let jobs: Vec<Job<'_>> = order.jobs.iter().map(|&job| jobs[job]).collect();
        let first_failure = FirstFailure::new(plan.fail_fast);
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
                        (prepared, saved): &(BuildResult, Option<Saved<'_>>),
                        index: usize| {
            let case = &jobs[job].problem.cases[order.cases[job][index]];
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
        let finished = self.distribute(&count_cases(&jobs), prepare, run_case)?;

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
                problem_result(plan, jobs[job], prepared, put_back(&order.cases[job], outcomes))
            });
        Some(put_back(&order.jobs, by_job))
    }
}

/// A result that is hopeless in just the way that running the wrong file would be.
fn is_in_doubt(entry: &Entry, outcomes: &[(Outcome, bool)]) -> Option<Failure> {
    let Entry::Program(Program::Source(SourceProgram { doubt: Some(doubt), shown, .. })) = entry
    else {
        return None;
    };
    let all = |holds: fn(&Outcome) -> bool| outcomes.iter().all(|(outcome, _)| holds(outcome));
    let symptom = if all(|outcome| {
        outcome.mismatch.is_some_and(|mismatch| mismatch.kind == MismatchKind::NoOutput)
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
    plan: &Plan<'_>,
    job: Job<'_>,
    prepared: BuildResult,
    outcomes: Vec<(Outcome, bool)>,
) -> ProblemResult {
    let (Job { submission, problem, index }, entry) = (job, job.entry());
    let messages =
        || prepared.as_ref().err().map(|(_, failure)| failure.messages.clone()).unwrap_or_default();
    let doubt =
        is_in_doubt(entry, &outcomes).map(|doubt| Failure { messages: messages(), ..doubt });
    let mut result = ProblemResult { doubt, ..problem.rubric().tally(outcomes) };
    let rerun = |case| {
        plan.rerun.line(
            &submission.student.id,
            submission.places.get(index),
            &problem.info.id,
            case,
        )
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
    if !plan.is_share_of_cases {
        result.settle_doubt();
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
