//! The steps of `grader grade`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::batch::Batch;
use super::class::Class;
use super::destination::{Destination, Graded};
use super::inputs::SavedInputs;
use super::marks::MarkSources;
use super::regrade::{Regrade, work_in_submissions};
use super::request::{Distribution, GradeRequest};
use super::rerun::{ReproduceCommand, as_flags};
use super::slurm::{ensure_job_has_memory, grade_on_slurm};
use super::sources::{SourceCopy, plan_copies, read_sources};
use super::{digests, legacy_digest};
use crate::config::{FeedbackTable, SandboxChoice, Settings};
use crate::judge::OutcomeCache;
use crate::model::{
    Deduction, Entry, Results, RuleKind, Shard, ShardIndex, SourceFile, Standing, Subject,
    Submission,
};
use crate::scoring::{apply_marking, update_summaries};
use crate::store::{AdjustmentScope, History, OutFolder};
use crate::suite::{Case, CaseFilter, Problem, ScanDepth, encoding_faults, grading_warnings};
use crate::util::{files, text};
use crate::workspace::{
    Engine, Event, Listener, Stage, SuiteRequest, Trust, Workspace, infos, max_memory_limit,
};

/// A grading that has passed every check that can be made before it starts.
pub struct Grading<'a> {
    request: &'a GradeRequest,
    pub workspace: Workspace<'a>,
    pub problems: Vec<Problem>,
    pub class: Class,
    regrade: Regrade<'a>,
    destination: Option<Destination>,
    sources: Vec<SourceCopy>,
    /// Each student's files for the web page, and their version.
    texts: HashMap<String, (Vec<SourceFile>, String)>,
}

/// A fault of the suite, which would count against every student. The details may show a hidden
/// case, so the command line words them and applies `--redact`.
#[derive(Debug, thiserror::Error)]
pub enum FaultySuite {
    #[error("nobody was graded")]
    CaseFiles(String),
    #[error("nobody was graded")]
    Reference(Box<Results>),
}

impl<'a> Grading<'a> {
    /// Reads the suite and the class. It runs no program, and writes nothing that lasts.
    pub fn prepare(request: &'a GradeRequest, listener: &'a dyn Listener) -> Result<Self> {
        let mut workspace = Workspace::open(&request.suite, listener)?;
        let problems = workspace.load(&workspace.selected()?, true)?;
        if let Some(empty) = problems.iter().find(|one| one.cases.iter().all(Case::is_skipped)) {
            let id = text::visible(&empty.info.id);
            bail!(
                "every case of {id} has a `skip`, so there is nothing to grade; pick the other problems with -p"
            );
        }
        // They may name hidden cases.
        for problem in problems.iter().filter(|_| !request.is_for_students) {
            for warning in
                problem.warnings.iter().chain(&grading_warnings(&problem.info.id, &problem.cases))
            {
                listener.notify(Event::Warning(warning));
            }
        }
        let destination = open_destination(request, &problems)?;
        let outputs = request
            .out
            .iter()
            .chain(request.gradebook.iter().map(|book| &book.file))
            .chain(&request.adjust);
        workspace.secrets.extend(outputs.map(|path| files::resolve(path)));
        let detector = workspace.class_detector(&request.downloads);
        let mut class = Class::read(request, &detector, &problems)?;
        class.notes.extend(workspace.own_programs_note(&request.downloads));
        if workspace.config.policy.late.is_some() && !class.with_an_older_time.is_empty() {
            let ids = text::list(class.with_an_older_time.iter().map(text::visible), 12);
            class.notes.push(format!("the added files of {ids} count as handed in with the LMS's upload; if they came later, give `submitted` in the adjustments"));
        }
        let regrade = Regrade {
            is_recalled: request.is_recalled,
            ..Regrade::pick(&request.students, &mut class.submissions)?
        };
        let texts = class
            .submissions
            .iter()
            .map(|one| (one.student.id.clone(), read_sources(one, &detector)))
            .collect();
        if let Some(destination) = &destination {
            let work = work_in_submissions(&class.submissions, &problems);
            destination.ensure_nothing_dropped(&regrade, work)?;
        }
        // Those with limits of their own are judged apart, after the others.
        class.submissions.sort_by_key(|one| request.rulings.limits.contains_key(&one.student.id));
        let out = request.out.as_deref().map(OutFolder::at);
        let sources = out.map_or(Vec::new(), |out| plan_copies(&out, &mut class.submissions));
        if request.checks_suite
            && let Some(faults) = encoding_faults(&problems, ScanDepth::Whole)?
        {
            bail!(FaultySuite::CaseFiles(faults));
        }
        let grading =
            Self { request, workspace, problems, class, regrade, destination, sources, texts };
        grading.check_adjustments().map(|()| grading)
    }

    /// They are read again when the marks are worked out, since staff may be marking meanwhile.
    fn check_adjustments(&self) -> Result<()> {
        let named = MarkSources::named(self.request.adjust.as_deref());
        let sources = self.destination.as_ref().map_or(&named, |it| &it.sources);
        // Such a run may name only some of the downloads, and a shard has no roster.
        if !self.request.students.is_empty()
            || matches!(self.request.distribution, Distribution::Shard(_))
        {
            return Ok(());
        }
        let points = |problem: &Problem| {
            if problem.is_partial { f64::INFINITY } else { problem.rubric().points }
        };
        let scope = AdjustmentScope {
            policy: &self.workspace.config.policy,
            students: self.regrade.everybody.iter().map(|student| student.id.as_str()).collect(),
            roster: &sources.roster(self.regrade.everybody.iter()).unwrap_or_default(),
            problems: self
                .problems
                .iter()
                .map(|problem| (problem.info.id.as_str(), points(problem)))
                .collect(),
        };
        sources.rows(&scope).map(drop)
    }

    pub fn run(mut self) -> Result<Graded> {
        let mut results = match &self.request.distribution {
            Distribution::Local => self.judge_class(self.workspace.config.feedback)?,
            Distribution::Shard(index) => self.judge_shard(*index)?,
            Distribution::Slurm { shards, sbatch_args } => {
                let whole = self.shard(ShardIndex { index: 1, count: *shards });
                grade_on_slurm(self.request, &self.workspace, &whole, sbatch_args)?
            }
        };
        // The results of a cluster's shards have the class's notes already.
        results.notes.retain(|note| !self.class.notes.contains(note));
        results.notes.splice(..0, std::mem::take(&mut self.class.notes));
        let downloads = self.request.downloads.iter();
        results.downloads = downloads.map(|path| files::name(&files::resolve(path))).collect();
        let config = &self.workspace.config;
        results.title = config.title.clone().or(Some(files::name(&config.root)));
        results.date = Some(jiff::ZonedDateTime::now().date().to_string());
        results.policy = config.policy.clone();
        for one in &mut results.submissions {
            let id = &one.student.id;
            (one.sources, one.version) = self
                .texts
                .remove(id)
                .map(|(files, version)| (files, Some(version)))
                .unwrap_or_default();
            let limits = self.request.rulings.limits.get(id).map(|limits| {
                format!(
                    "Graded with {}.",
                    text::command_line(as_flags(limits, SandboxChoice::Auto))
                )
            });
            one.rulings =
                self.class.corrections.rulings.remove(id).into_iter().chain(limits).collect();
        }
        self.save(results)
    }

    /// Judges the class, with no feedback and no marks.
    pub fn verdicts(&self) -> Result<Results> {
        self.judge_class(FeedbackTable::default())
    }

    pub fn downloads(&self) -> impl Iterator<Item = &Path> {
        self.request.downloads.iter().map(|path| &**path)
    }

    fn shard(&self, index: ShardIndex) -> Shard {
        digests::describe_shard(index, &self.workspace, &self.problems, &self.class.submissions)
    }

    fn judge_shard(&mut self, index: ShardIndex) -> Result<Results> {
        ensure_job_has_memory(max_memory_limit(&self.problems), self.request.suite.jobs())?;
        let shard = self.shard(index);
        self.class.submissions.retain(|one| index.has_student(&one.student.id));
        Ok(Results {
            partial: true,
            shard: Some(shard),
            ..self.judge_class(self.workspace.config.feedback)?
        })
    }

    fn judge_class(&self, feedback: FeedbackTable) -> Result<Results> {
        let Self { request, workspace, problems, class: Class { submissions, .. }, .. } = self;
        let cases_digest = Some(digests::of_suite(workspace, &self.without_overrides()?));
        let has_ruling = |one: &Submission| request.rulings.limits.contains_key(&one.student.id);
        let (usual, ruled) =
            submissions.split_at(submissions.partition_point(|one| !has_ruling(one)));
        let rerun = |suite: &SuiteRequest| {
            ReproduceCommand::for_a_class(
                workspace,
                suite,
                &request.downloads,
                request.out.is_some(),
            )
        };
        let private = Vec::from_iter(self.downloads().map(Path::to_path_buf));
        let mut engine = Engine::start(workspace, problems, &private, Trust::Students)?;
        let programs = submissions.iter().flat_map(Submission::programs);
        engine.builder.prepare_for_many(programs, request.reuses_outcomes);
        let cache = OutcomeCache::new(engine.builder.cache_folder(), request.reuses_outcomes);
        let batch = Batch {
            workspace,
            feedback,
            overrides: &request.suite.overrides,
            subject: Subject::Class,
            problems,
            submissions: usual,
            fail_fast: false,
            wants_only_marks: request.wants_only_marks,
            is_students_work: true,
            priority_cases: &HashSet::new(),
            rerun: &rerun(&request.suite),
            cache: Some(&cache),
            kept: None,
            has_all_cases: true,
        };
        if request.checks_suite {
            self.check_references(&engine, &batch)?;
        }
        let mut results = Results { cases_digest, ..batch.run(&engine, Stage::Grading)? };
        for one in ruled {
            let overrides = request.rulings.limits[&one.student.id].over(&request.suite.overrides);
            let (problems, suite) = (
                &self.problems_with(&overrides)?,
                SuiteRequest { overrides, ..request.suite.clone() },
            );
            let batch = Batch {
                problems,
                submissions: std::slice::from_ref(one),
                rerun: &rerun(&suite),
                overrides: &suite.overrides,
                ..batch
            };
            let mut own = batch.run(&engine, Stage::Grading)?;
            results.sandbox = results.sandbox.weaker(own.sandbox);
            results.submissions.append(&mut own.submissions);
            results.add_notes(own.notes);
        }
        results.sort_students();
        update_summaries(&mut results);
        Ok(results)
    }

    /// The problems without the command line's overrides, so that more `--time` for one student
    /// does not change the suite's digest.
    fn without_overrides(&self) -> Result<Vec<Problem>> {
        self.problems_with(&Settings::default())
    }

    fn problems_with(&self, flags: &Settings) -> Result<Vec<Problem>> {
        let cases = &self.request.suite.case_patterns;
        CaseFilter { cases, flags, needs_expected: false }.load(&infos(&self.problems))
    }

    fn check_references(&self, engine: &Engine<'_>, like: &Batch<'_>) -> Result<()> {
        for problem in &self.problems {
            let Some(reference) = &problem.info.reference else { continue };
            let entries =
                vec![Entry::Program(self.workspace.reference_program(reference, &problem.info)?)];
            let submissions = &[Submission::new("reference", None, entries)];
            let problems = std::slice::from_ref(problem);
            let (subject, is_students_work) = (Subject::Reference, false);
            let feedback =
                FeedbackTable { hidden: like.feedback.hidden, ..FeedbackTable::default() };
            let batch =
                Batch { feedback, subject, is_students_work, problems, submissions, ..*like };
            let results = batch.run(engine, Stage::CheckingReference)?;
            let has_failed = results.cases().any(|case| case.standing() == Standing::Failed);
            let deductions = || results.entries().flat_map(|(_, problem)| &problem.deductions);
            // A leak in the staff's own driver would cost every student.
            let has_leak = deductions().any(|deduction| deduction.check == RuleKind::Memory);
            ensure!(!has_failed && !has_leak, FaultySuite::Reference(Box::new(results)));
            for Deduction { check, reason, .. } in deductions() {
                let (id, reason) =
                    (text::visible(&problem.info.id), reason.lines().next().unwrap_or_default());
                let warning = format!(
                    "the reference of {id} breaks the `{check}` rule, so check that the rule is meant: {reason}"
                );
                self.workspace.listener.notify(Event::Warning(&warning));
            }
        }
        Ok(())
    }

    fn save(mut self, mut results: Results) -> Result<Graded> {
        let Some(destination) = &self.destination else {
            results.partial |= !self.regrade.has_everybody(&results);
            match results.shard {
                Some(_) => apply_marking(&mut results),
                None => MarkSources::named(self.request.adjust.as_deref()).apply(
                    &mut results,
                    None,
                    &self.regrade.everybody,
                )?,
            }
            return Ok(Graded::unsaved(results));
        };
        if !self.request.students.is_empty() {
            let problems = self.without_overrides()?;
            self.regrade.legacy_digest = legacy_digest::cases_digest(&self.workspace, &problems);
        }
        let detector = self.workspace.class_detector(&self.request.downloads);
        destination.save(results, &self.regrade, History::All, || {
            let mut inputs = SavedInputs::read(&destination.folder)?;
            inputs.remember(self.request, &self.workspace, &self.class.corrections.downloads);
            inputs.corrected.clone_from(&self.class.corrections.corrected);
            let sources = self.sources.iter().flat_map(|copy| copy.changes(&detector));
            Ok(inputs.change(&destination.folder)?.into_iter().chain(sources).collect())
        })
    }
}

fn open_destination(request: &GradeRequest, problems: &[Problem]) -> Result<Option<Destination>> {
    let out =
        request.out.as_deref().filter(|_| !matches!(request.distribution, Distribution::Shard(_)));
    let is_partial = problems.iter().any(|problem| problem.is_partial);
    out.map(|out| {
        Destination::open(
            out,
            request.gradebook.as_ref(),
            request.adjust.as_deref(),
            &request.inputs(),
            is_partial,
        )
    })
    .transpose()
}
