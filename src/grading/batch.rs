//! Judges every submission on every problem, and scores the outcomes.

use std::collections::{BTreeSet, HashSet};

use log::debug;

use super::by_hand::ByHand;
use super::code_digest::code_digest;
use super::cutoff::Cutoff;
use super::doubts::{doubt_about, fallback_note};
use super::findings::{FindingsRequest, KeptBuild};
use super::keep::KeptOutputs;
use super::order::{FirstFailure, RunOrder, restore_order};
use super::rerun::ReproduceCommand;
use crate::build::encoding_notes;
use crate::config::{FeedbackTable, Settings};
use crate::judge::{
    BuildResult, BuiltPrograms, CachedOutcomes, CheckOutcomes, Judge, NotBuilt, OutcomeCache,
    RunSpec,
};
use crate::model::{
    CaseResult, Entry, FORMAT, Failure, HiddenDetail, MarkingPolicy, Outcome, ProblemResult,
    Program, Results, SandboxLevel, SourceProgram, Standing, Subject, Submission, SubmissionPath,
    Verdict,
};
use crate::sandbox::Worker;
use crate::scoring::{apply_doubt, apply_rules, score_problem, score_submission, update_summaries};
use crate::suite::{Case, Problem};
use crate::util::machine::Machine;
use crate::util::{Interrupted, text};
use crate::workspace::{Engine, Stage, Workspace, case_count};

pub struct Batch<'a> {
    pub workspace: &'a Workspace<'a>,
    pub feedback: FeedbackTable,
    /// What `problems` were loaded with.
    pub overrides: &'a Settings,
    pub subject: Subject,
    pub problems: &'a [Problem],
    pub submissions: &'a [Submission],
    /// Skips every case after the first that fails.
    pub fail_fast: bool,
    /// Skips the rest of an all-or-nothing group that is lost.
    pub wants_only_marks: bool,
    /// That the suite's own program is known to fail a case excuses no student.
    pub is_students_work: bool,
    /// Cases to run before the others, by problem and name. Results keep the usual order.
    pub priority_cases: &'a HashSet<(String, String)>,
    pub rerun: &'a ReproduceCommand,
    pub cache: Option<&'a OutcomeCache>,
    pub kept: Option<&'a KeptOutputs>,
    /// False in a shard of `run`, where other shards judge the rest of each problem's cases.
    pub has_all_cases: bool,
}

/// One submission's entry for one problem.
#[derive(Clone, Copy)]
struct Job<'a> {
    submission: &'a Submission,
    problem: &'a Problem,
    entry: &'a Entry,
    place: Option<&'a SubmissionPath>,
}

/// A job's programs, and the outcomes that are saved for them.
type BuiltJob<'a> = (BuildResult, Option<CachedOutcomes<'a>>);

impl Batch<'_> {
    pub fn run(&self, engine: &Engine<'_>, stage: Stage) -> Result<Results, Interrupted> {
        let cases = case_count(self.problems) * self.submissions.len();
        let (by_job, sandbox) =
            engine.run_stage(stage, cases, |judge| (self.run_jobs(judge), judge.session.level()));
        let (mut by_job, built): (Vec<_>, Vec<_>) = by_job?.into_iter().unzip();
        let has_a_command =
            self.submissions.iter().flat_map(|one| &one.entries).any(Entry::is_command);
        let sandbox = if has_a_command { SandboxLevel::Off } else { sandbox };
        self.cache.inspect(|cache| cache.finish());
        let Self { workspace, feedback, overrides, problems, submissions, .. } = *self;
        let notes = FindingsRequest { workspace, feedback, overrides, problems, submissions }.run(
            engine,
            &mut by_job,
            built,
        )?;
        let mut by_job = by_job.into_iter();
        let score = |submission: &Submission| {
            let mut notes = submission.notes.clone();
            notes.extend(submission.programs().flat_map(encoding_notes).collect::<BTreeSet<_>>());
            let problems: Vec<_> = by_job.by_ref().take(self.problems.len()).collect();
            let judged = submission.entries.iter().zip(&problems);
            notes.extend(judged.filter_map(|(entry, result)| fallback_note(entry, result)));
            score_submission(submission.student.clone(), notes, problems)
        };
        let mut results = Results {
            format: FORMAT,
            subject: self.subject,
            sandbox,
            partial: self.problems.iter().any(|problem| problem.is_partial),
            redacted: false,
            hidden_detail: self.feedback.hidden,
            title: None,
            date: None,
            rerun_folder: self.rerun.folder().filter(|_| self.subject == Subject::Class),
            policy: MarkingPolicy::default(),
            adjustments: Vec::new(),
            roster: Vec::new(),
            cases_digest: None,
            machines: vec![Machine::this().clone()],
            shard: None,
            downloads: Vec::new(),
            notes: Vec::new(),
            problems: self.problems.iter().map(Problem::summary).collect(),
            submissions: self.submissions.iter().map(score).collect(),
        };
        results.partial |= results.has_skipped_cases();
        results.add_notes(notes.into_iter().chain(pypy_note(problems, submissions)));
        update_summaries(&mut results);
        Ok(results)
    }

    fn cutoff(&self, job: &Job<'_>, order: &[usize]) -> Cutoff {
        let info = &job.problem.info;
        // Rules and doubts look at every case's verdict, and so can change the mark.
        let has_doubts =
            [false, true].into_iter().flat_map(|it| job.source(it)).any(|it| !it.doubts.is_empty());
        match info.give_up_after.filter(|_| self.has_all_cases) {
            None if self.wants_only_marks && !has_doubts && info.assignment.rules.is_empty() => {
                Cutoff::after_a_loss(&job.problem.rubric(), order)
            }
            count => Cutoff::after_timeouts(count),
        }
    }

    /// The jobs in the order in which they run.
    fn schedule(&self) -> (Vec<Job<'_>>, RunOrder) {
        let mut jobs = Vec::new();
        for submission in self.submissions {
            let entries = self.problems.iter().zip(&submission.entries);
            for (index, (problem, entry)) in entries.enumerate() {
                jobs.push(Job { submission, problem, entry, place: submission.paths.get(index) });
            }
        }
        let order = RunOrder::new(&case_counts(&jobs), |job, case| {
            let Problem { info, cases, .. } = jobs[job].problem;
            !self.priority_cases.is_empty()
                && self.priority_cases.contains(&(info.id.clone(), cases[case].name.clone()))
        });
        (order.jobs.iter().map(|&job| jobs[job]).collect(), order)
    }

    /// A result for each submission and problem.
    fn run_jobs(
        &self,
        judge: &Judge<'_>,
    ) -> Result<Vec<(ProblemResult, KeptBuild<'_>)>, Interrupted> {
        let ((jobs, order), first_failure) = (self.schedule(), FirstFailure::new(self.fail_fast));
        let cutoffs = Vec::from_iter(
            jobs.iter().zip(&order.cases).map(|(job, order)| self.cutoff(job, order)),
        );
        let not_run = |verdict| (Outcome::with_verdict(verdict), false);
        let build = |worker: &mut Worker<'_>, job: usize| {
            if first_failure.is_before((job, 0)) {
                return (Err(NotBuilt::new(Verdict::Skipped, "")), None);
            }
            let built = judge.build(worker, jobs[job].entry, jobs[job].problem);
            let cached = built.as_ref().ok().and_then(|built| self.cache?.of(built.runnable()));
            if let Ok(built) = &built {
                let is_saved =
                    |case: &Case| cached.as_ref().is_some_and(|it| it.has(&built.spec(case)));
                let is_due = |case: &&Case| {
                    case.options.test.is_some() && !case.is_skipped() && !is_saved(case)
                };
                judge.run_tests_ahead(
                    worker,
                    built,
                    &Vec::from_iter(jobs[job].problem.cases.iter().filter(is_due)),
                );
            }
            (built, cached)
        };
        let run_case = |worker: &mut Worker<'_>, job: usize, ready: &BuiltJob<'_>, index: usize| {
            let (built, cached) = ready;
            let is_unwanted = || {
                first_failure.is_before((job, index)) || cutoffs[job].outcome_at(index).is_some()
            };
            let Job { problem, .. } = jobs[job];
            let case = &problem.cases[order.cases[job][index]];
            let (outcome, is_reused) = match built {
                _ if case.is_skipped() => not_run(Verdict::Skipped),
                Err(NotBuilt { verdict, .. }) => not_run(*verdict),
                Ok(_) if is_unwanted() => not_run(Verdict::Skipped),
                Ok(built) => {
                    let spec = built.spec(case);
                    let run = || {
                        let result = judge.run_case(worker, built, case, &is_unwanted);
                        self.kept.inspect(|kept| kept.save(problem, case, &result.outputs));
                        result.outcomes
                    };
                    jobs[job].reuse_or(cached.as_ref(), case, &spec, run)
                }
            };
            cutoffs[job].note(index, &outcome);
            if Standing::of(&case.labels(), &outcome).fails_the_run() {
                first_failure.note((job, index));
            }
            (outcome, is_reused)
        };
        let mut finished = judge.distribute(&case_counts(&jobs), build, run_case)?;
        for ((_, outcomes), cutoff) in finished.iter_mut().zip(&cutoffs) {
            for (position, outcome) in outcomes.iter_mut().enumerate() {
                cutoff
                    .outcome_at(position)
                    .into_iter()
                    .for_each(|settled| *outcome = (settled, false));
            }
        }
        let check_rules = |worker: &mut Worker<'_>, job: usize| {
            let ((built, _), outcomes) = &finished[job];
            let verdicts =
                restore_order(&order.cases[job], outcomes.iter().map(|(it, _)| it.verdict));
            let built = built.as_ref().ok().filter(|_| !first_failure.is_before((job, 0)));
            built.map_or(Ok(Vec::new()), |built| {
                judge.check_rules(worker, built, jobs[job].problem, &verdicts, self.cache)
            })
        };
        let has_rules =
            self.problems.iter().any(|problem| !problem.info.assignment.rules.is_empty());
        let mut rule_outcomes =
            judge.for_each(if has_rules { jobs.len() } else { 0 }, check_rules)?.into_iter();
        // A case that ran ahead of the first failure counts as skipped, as with one worker.
        let by_job =
            finished.into_iter().enumerate().map(|(job, ((built, cached), mut outcomes))| {
                let is_skipped = first_failure.is_before((job, 0));
                for (case, outcome) in outcomes.iter_mut().enumerate() {
                    if is_skipped || (built.is_ok() && first_failure.is_before((job, case))) {
                        *outcome = not_run(Verdict::Skipped);
                    }
                }
                let (kept, not_built) = match built {
                    Ok(built) => (Some((built, cached)), None),
                    Err(not_built) => (None, Some(not_built).filter(|_| !is_skipped)),
                };
                let outcomes = restore_order(&order.cases[job], outcomes);
                let mut result = self.problem_result(
                    jobs[job],
                    kept.as_ref().map(|(built, _)| built),
                    not_built,
                    outcomes,
                );
                if let Some(outcome) = rule_outcomes.next().filter(|_| result.score.is_some()) {
                    apply_rules(&mut result, outcome);
                }
                (result, kept)
            });
        Ok(restore_order(&order.jobs, by_job))
    }

    fn problem_result(
        &self,
        job @ Job { submission, problem, entry, place }: Job<'_>,
        built: Option<&BuiltPrograms>,
        not_built: Option<NotBuilt>,
        outcomes: Vec<(Outcome, bool)>,
    ) -> ProblemResult {
        let source = job.source(built.is_some_and(|one| one.runnable().is_fallback()));
        let messages = not_built.iter().map(|cause| cause.failure.messages.as_str());
        // A shard lacks cases too, but its doubts are settled when all the shards are merged.
        let has_whole_score = !(problem.is_partial && self.has_all_cases);
        let counted = problem.cases.iter().zip(&outcomes).filter(|(case, _)| !case.is_skipped());
        let counted = Vec::from_iter(counted.map(|(_, (outcome, _))| outcome));
        let doubt = source
            .and_then(|source| doubt_about(source, &counted, has_whole_score))
            .map(|doubt| Failure { messages: messages.collect(), ..doubt });
        let mut result = ProblemResult { doubt, ..score_problem(problem.rubric(), outcomes) };
        let (student, id) = (&submission.student.id, &problem.info.id);
        let rerun = |case: Option<&str>| self.rerun.line(student, place, id, case);
        let by_hand = source
            .filter(|_| self.is_students_work)
            .and_then(|it| ByHand::of(it, built, &problem.info));
        for (CaseResult { name, outcome, labels, .. }, case) in
            result.cases.iter_mut().zip(&problem.cases)
        {
            labels.known_failure.take_if(|_| self.is_students_work);
            if let Some(failure) = &mut outcome.failure {
                failure.rerun = rerun(Some(name));
                let hint = case.keys.hint.as_ref().filter(|_| outcome.verdict != Verdict::Error);
                labels.hint = hint.map(|hint| text::visible_lines(hint));
                failure.hints.splice(0..0, labels.hint.clone());
                let is_shown = !case.scoring.is_hidden || self.feedback.hidden == HiddenDetail::All;
                failure.by_hand = by_hand
                    .as_ref()
                    .filter(|_| is_shown)
                    .and_then(|it| it.for_case(case))
                    .unwrap_or_default();
            }
        }
        result.failure = not_built.map(|NotBuilt { verdict, failure }| Failure {
            rerun: if verdict == Verdict::Ce { rerun(None) } else { String::new() },
            by_hand: by_hand
                .filter(|_| verdict == Verdict::Ce)
                .map(|it| it.compile)
                .unwrap_or_default(),
            ..*failure
        });
        if self.has_all_cases {
            apply_doubt(&mut result);
        }
        if let Some(source) = source {
            let own = source.recipes.iter().find(|recipe| !recipe.is_shared);
            result.language = Some(own.map_or(String::new(), |own| own.language.id.clone()));
            result.program = Some(source.shown.clone());
            result.code_digest =
                (self.subject == Subject::Class).then(|| code_digest(&source.code)).flatten();
        } else if let Entry::Program(program) = entry {
            result.program = Some(program.to_string());
        }
        result
    }
}

impl<'a> Job<'a> {
    /// The files that were judged.
    fn source(&self, is_fallback: bool) -> Option<&'a SourceProgram> {
        let Entry::Program(Program::Source(source)) = self.entry else { return None };
        source.with_fallback().nth(is_fallback.into())
    }

    /// Returns the case's outcome, and whether it was reused.
    fn reuse_or(
        &self,
        cached: Option<&CachedOutcomes<'_>>,
        case: &Case,
        spec: &RunSpec<'_>,
        run: impl FnOnce() -> CheckOutcomes,
    ) -> (Outcome, bool) {
        let student = &self.submission.student.id;
        let case = format!("{}/{}", self.problem.info.id, case.name);
        let (outcomes, is_reused) = match cached {
            Some(cached) => cached.reuse_or(spec, student, &case, run),
            None => {
                debug!("{student} {case}: not reused, since only `grade` caches outcomes");
                (run(), false)
            }
        };
        for (checked, outcome) in &outcomes.0 {
            debug!("{student} {case}: {} for {checked}", outcome.verdict);
        }
        (outcomes.combined(), is_reused)
    }
}

fn pypy_note(problems: &[Problem], submissions: &[Submission]) -> Option<String> {
    let is_python = |entry: &Entry| matches!(entry, Entry::Program(Program::Source(it)) if it.recipes[0].language.id == "python");
    let mut jobs = submissions.iter().flat_map(|one| problems.iter().zip(&one.entries));
    jobs.any(|(problem, entry)| problem.info.assignment.pypy.is_some() && is_python(entry))
        .then(|| "Python programs ran under PyPy".to_owned())
}

fn case_counts(jobs: &[Job<'_>]) -> Vec<usize> {
    jobs.iter().map(|job| job.problem.cases.len()).collect()
}
