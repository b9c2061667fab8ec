//! The steps of `grader run`: one program, one command or the references, with no cache of outcomes.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use super::batch::Batch;
use super::digests;
use super::keep::KeptOutputs;
use super::rerun::ReproduceCommand;
use super::slurm::ensure_job_has_memory;
use crate::config::{Config, FeedbackTable, ProgramName};
use crate::judge::{DiffDetail, OutputOptions};
use crate::model::{Results, Shard, ShardIndex, Standing, Submission};
use crate::suite::{Catalog, Problem};
use crate::util::files;
use crate::workspace::{
    Engine, Listener, Stage, SuiteRequest, Target, Trust, Workspace, max_memory_limit, read_config,
};

pub struct RunRequest {
    pub suite: SuiteRequest,
    pub target: Target,
    pub fail_fast: bool,
    pub shard: Option<ShardIndex>,
    /// The program is a student's, so it is never run unconfined unless that is asked for.
    pub is_untrusted: bool,
    pub shows_whole_diffs: bool,
    /// Whether to look for the faulty line and a small failing input.
    pub diagnoses: bool,
    /// The folder for the actual outputs.
    pub keep: Option<PathBuf>,
}

/// What `--watch` looks at.
#[derive(Default)]
pub struct WatchedPaths {
    /// The files and folders that a run reads, as far as they can be found just now.
    pub inputs: Vec<PathBuf>,
    /// The config's folder, if a command may read any file in it. A run may write there too.
    pub project: Option<PathBuf>,
}

pub struct ProgramRun<'a> {
    request: &'a RunRequest,
    pub workspace: Workspace<'a>,
    pub problems: Vec<Problem>,
    submission: Submission,
    kept: Option<KeptOutputs>,
}

impl<'a> ProgramRun<'a> {
    /// Reads the cases and finds the program. It runs nothing.
    pub fn prepare(request: &'a RunRequest, listener: &'a dyn Listener) -> Result<Self> {
        let workspace = Workspace::open(&request.suite, listener)?;
        let (problems, submission) = request.target.resolve(&workspace, true)?;
        let kept = request.keep.as_ref().map(|folder| KeptOutputs::new(folder, &problems));
        Ok(Self { request, workspace, kept: kept.transpose()?, problems, submission })
    }

    pub fn is_command(&self) -> bool {
        self.submission.is_command()
    }

    /// Fails if an output could not be kept, which leaves the results as they are.
    pub fn finish(self) -> Result<()> {
        self.kept.map_or(Ok(()), KeptOutputs::finish)
    }

    /// The program's files.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let words = self.request.target.command.iter().map(PathBuf::from);
        self.submission.files().chain(words.filter(|word| word.is_file())).collect()
    }

    /// The cases in `failed`, by problem and name, run first. It is then brought up to date.
    pub fn run(&mut self, failed: &mut HashSet<(String, String)>) -> Result<Results> {
        let RunRequest { suite, target, fail_fast, .. } = self.request;
        let trust = match Trust::in_programs_of(&self.submission) {
            Trust::OneProgram if self.request.is_untrusted => Trust::Students,
            trust => trust,
        };
        // Before the shard is picked, since the sandbox must hide the other shards' cases too.
        let private = Vec::from_iter(self.request.keep.clone());
        let mut engine = Engine::start(&self.workspace, &self.problems, &private, trust)?;
        let detail =
            if self.request.shows_whole_diffs { DiffDetail::Whole } else { DiffDetail::Counted };
        engine.output_options = OutputOptions { detail, keeps_all: self.kept.is_some() };
        let subject = target.subject(&self.submission);
        let shard = self.request.shard.map(|index| self.keep_shard(index)).transpose()?;
        engine.set_up(&self.problems, &self.submission);
        // A student's program gets what the config promises to students.
        let promised = self.workspace.config.feedback;
        let wants =
            |is_promised| self.request.diagnoses || (is_promised && self.request.is_untrusted);
        let batch = Batch {
            workspace: &self.workspace,
            overrides: &suite.overrides,
            feedback: FeedbackTable {
                example: wants(promised.example),
                diagnose: wants(promised.diagnose),
                ..promised
            },
            subject,
            problems: &self.problems,
            submissions: std::slice::from_ref(&self.submission),
            fail_fast: *fail_fast,
            wants_only_marks: false,
            is_students_work: self.request.is_untrusted,
            priority_cases: failed,
            rerun: &ReproduceCommand::new(suite, &target.command),
            cache: None,
            kept: self.kept.as_ref(),
            has_all_cases: shard.is_none(),
        };
        let mut results = batch.run(&engine, Stage::Running)?;
        if self.workspace.config.is_a_kit() {
            let problems = results.submissions.iter_mut().flat_map(|one| &mut one.problems);
            let failures =
                problems.flat_map(|it| &mut it.cases).flat_map(|it| &mut it.outcome.failure);
            failures.for_each(|failure| failure.passes_with.clear());
        }
        note_failures(&results, failed);
        Ok(Results { partial: results.partial || shard.is_some(), shard, ..results })
    }

    /// Drops the other shards' cases, and each problem that is then left with none.
    fn keep_shard(&mut self, shard_index: ShardIndex) -> Result<Shard> {
        let Self { request, workspace, problems, submission, .. } = self;
        ensure_job_has_memory(max_memory_limit(problems), request.suite.jobs())?;
        let submissions = std::slice::from_ref(&*submission);
        let mut shard = digests::describe_shard(shard_index, workspace, problems, submissions);
        shard.fail_fast = request.fail_fast;
        shard.rubrics = problems.iter().map(Problem::rubric).collect();
        for index in (0..problems.len()).rev() {
            let Problem { info, cases, is_partial, .. } = &mut problems[index];
            cases.retain(|case| shard_index.has_case(&info.id, &case.name));
            *is_partial = true;
            if cases.is_empty() {
                problems.remove(index);
                submission.entries.remove(index);
                // Every entry has the same place, if any.
                submission.paths.pop();
            }
        }
        Ok(shard)
    }
}

fn note_failures(results: &Results, failed: &mut HashSet<(String, String)>) {
    // A compile error says nothing about any one case.
    for (_, problem) in results.entries().filter(|(_, problem)| problem.failure.is_none()) {
        for case in &problem.cases {
            let key = || (problem.id.clone(), case.name.clone());
            if case.standing().fails_the_run() {
                failed.insert(key());
            } else if case.standing() != Standing::Skipped {
                failed.remove(&key());
            }
        }
    }
}

impl RunRequest {
    pub fn watched_paths(&self) -> WatchedPaths {
        let (named, cases) = (self.suite.config.as_deref(), self.suite.cases.as_deref());
        let Target { program, command } = &self.target;
        let mut paths: Vec<PathBuf> =
            [program.as_deref(), named, cases].into_iter().flatten().map(Into::into).collect();
        if named.is_none() && cases.is_none() {
            paths.extend(Config::find().ok().flatten());
        }
        let mut words: Vec<PathBuf> = command.iter().map(PathBuf::from).collect();
        let (config, mut project) = (read_config(named, cases.is_none()), None);
        if let Ok((catalog, config)) = config.and_then(|it| Ok((Catalog::read(&it, cases)?, it))) {
            for problem in &catalog.problems {
                if problem.has_listed_inputs()
                    || problem.setup.is_some()
                    || problem.has_command_in_config()
                {
                    project = Some(config.root.clone());
                }
                words.extend(problem.command_words().iter().map(|word| config.root.join(word)));
                let typed = command.iter().filter_map(|word| word.to_str());
                words.extend(typed.map(|word| word.replace("{problem}", &problem.id).into()));
                paths.extend(problem.checker_programs().cloned());
                paths.extend(problem.assignment.staff_files().map(|file| file.path.clone()));
                paths.extend(problem.reference.as_ref().and_then(ProgramName::path).cloned());
            }
            paths.push(catalog.folder);
        }
        paths.extend(words.first().and_then(files::find_on_path));
        paths.extend(words.into_iter().filter(|word| word.is_file()));
        WatchedPaths { inputs: paths, project }
    }
}
