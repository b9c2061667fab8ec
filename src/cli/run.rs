use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use super::console::Console;
use super::engine::{Engine, Trust, case_count, most_memory};
use super::flags::{JudgeFlags, SuiteFlags};
use super::reports::ReportFlags;
use super::target::Target;
use super::workspace::{Workspace, read_config};
use super::{Status, watch};
use crate::config::{Config, ProgramName};
use crate::grading::slurm;
use crate::judge::Plan;
use crate::model::{Shard, ShardIndex, Submission, Verdict};
use crate::suite::{Catalog, Depth, Problem, encoding_faults, stray_settings};
use crate::util::files;

const EXAMPLES: &str = "\
Examples:
  grader run                              each problem's reference
  grader run minions.cpp                  one program, on the problem that it is named after
  grader run sol.py --cases tests         one program, on any folder of cases
  grader run -- ./my-tool --mode fast     your own command";

/// Run one program, or the references, over the cases
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    #[command(flatten)]
    target: Target,
    /// Skip every case after the first that fails
    #[arg(long)]
    fail_fast: bool,
    /// Run again whenever the program, a case or the config changes, last failures first
    #[arg(long)]
    watch: bool,
    /// Run only the Kth of N shares of the cases; `grader report` merges the --json files
    #[arg(long, value_name = "K/N", conflicts_with_all = ["watch", "gradescope"])]
    shard: Option<ShardIndex>,
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    judging: JudgeFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Run {
    pub fn execute(&self, console: &Console) -> Result<Status> {
        let mut failed = HashSet::new();
        if !self.watch {
            return self.once(console, &mut failed);
        }
        let run = || self.once(console, &mut failed).map(drop);
        watch::repeat(console, || self.sources(), &self.reports.real_paths(), run)
    }

    /// The files and folders that a run reads, as far as they can be found just now.
    fn sources(&self) -> Vec<PathBuf> {
        let (named, cases) = (self.suite.config.as_ref(), self.suite.cases.as_ref());
        let mut paths: Vec<PathBuf> =
            self.target.program.iter().chain(named).chain(cases).cloned().collect();
        if named.is_none() && cases.is_none() {
            paths.extend(Config::find().ok().flatten());
        }
        let mut words: Vec<PathBuf> = self.target.command.iter().map(PathBuf::from).collect();
        let config = read_config(named, cases.is_none());
        if let Ok(catalog) =
            config.and_then(|config| Catalog::read(&config, self.suite.cases.as_deref()))
        {
            for problem in &catalog.problems {
                let typed = self.target.command.iter().filter_map(|word| word.to_str());
                words.extend(typed.map(|word| word.replace("{problem}", &problem.id).into()));
                paths.extend(problem.checker_programs().cloned());
                if let Some(ProgramName::Path(reference)) = &problem.reference {
                    paths.push(reference.clone());
                }
            }
            paths.push(catalog.folder);
        }
        paths.extend(
            words
                .first()
                .and_then(|word| files::find_command(word.as_os_str(), &files::user_path())),
        );
        paths.extend(words.into_iter().filter(|word| word.is_file()));
        paths
    }

    /// The cases in `failed` run first, and it is brought up to date.
    fn once(&self, console: &Console, failed: &mut HashSet<(String, String)>) -> Result<Status> {
        let workspace = Workspace::open(&self.suite, &self.judging, console)?;
        let (mut problems, mut submission) = self.target.resolve(&workspace, true)?;
        let command_files =
            self.target.command.iter().map(PathBuf::from).filter(|word| word.is_file());
        let inputs: Vec<_> = submission.files().chain(command_files).collect();
        let reports = self.reports.check(&inputs, Some(&workspace.catalog.folder))?;
        if self.shard.is_some() {
            slurm::ensure_room(most_memory(&problems), self.judging.jobs())?;
        }
        let shard = self.shard.map(|share| Shard {
            fail_fast: self.fail_fast,
            markings: problems.iter().map(Problem::rubric).collect(),
            ..workspace.shard(share, &problems, std::slice::from_ref(&submission))
        });
        if let Some(faults) = encoding_faults(&problems, Depth::Start)? {
            // The message names files, and a hidden case's name is a secret too.
            let nameless =
                "some case files have CRLF, a BOM or UTF-16; run without --redact to see which";
            console.warn(if self.reports.is_for_students() { nameless } else { &faults });
        }
        if !self.reports.is_for_students() {
            stray_settings(&problems).iter().for_each(|warning| console.warn(warning));
        }

        let trust = match self.target.trust() {
            Trust::OneProgram if self.reports.gradescope.is_some() => Trust::Strangers,
            trust => trust,
        };
        let engine = Engine::start(&workspace, &problems, &[], trust, console)?;
        // Only now, since the sandbox must hide the other shares' cases too.
        self.shard.inspect(|&share| keep_share(share, &mut problems, &mut submission));
        let plan = Plan {
            subject: self.target.subject(),
            problems: &problems,
            submissions: &[submission],
            fail_fast: self.fail_fast,
            first: failed,
            store: None,
            is_share_of_cases: shard.is_some(),
            rerun: &self.judging.rerun(
                self.suite.config.as_deref(),
                self.suite.cases.as_deref(),
                &self.target.command,
            ),
        };
        let mut results =
            engine.judge("Running", case_count(&problems), |judge| judge.grade(&plan))?;
        results.partial |= shard.is_some();
        results.shard = shard;
        // A compile error says nothing about any one case.
        for (_, problem) in results.entries().filter(|(_, problem)| problem.failure.is_none()) {
            for case in &problem.cases {
                let key = || (problem.id.clone(), case.name.clone());
                if case.outcome.verdict.is_failure() {
                    failed.insert(key());
                } else if case.outcome.verdict == Verdict::Ac {
                    failed.remove(&key());
                }
            }
        }
        reports.annotate(&results, &problems);
        reports.deliver(&results, console)?;
        if results.has(Verdict::is_failure)
            && let Some(hint) = self.target.path_hint(&problems)
        {
            console.note(&hint);
        }
        Ok(if results.has(Verdict::needs_a_person) {
            Status::Trouble
        } else if results.has(Verdict::is_failure) {
            Status::Failure
        } else {
            Status::Success
        })
    }
}

/// A problem with no case in the share goes, and so does the submission's entry for it.
fn keep_share(share: ShardIndex, problems: &mut Vec<Problem>, submission: &mut Submission) {
    for index in (0..problems.len()).rev() {
        let Problem { info, cases, is_partial, .. } = &mut problems[index];
        cases.retain(|case| share.has_case(&info.id, &case.name));
        *is_partial = true;
        if cases.is_empty() {
            problems.remove(index);
            submission.entries.remove(index);
            if index < submission.places.len() {
                submission.places.remove(index);
            }
        }
    }
}
