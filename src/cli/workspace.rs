//! The config and the suite that a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::console::Console;
use super::flags::{JudgeFlags, SuiteFlags};
use crate::authoring::Toolkit;
use crate::authoring::check::Solutions;
use crate::config::{self, Config, ProgramName, Settings};
use crate::detect::Detector;
use crate::judge::fingerprint;
use crate::model::{Program, Shard, ShardIndex, Submission};
use crate::suite::{Authoring, Catalog, Filter, Problem, ProblemInfo, Survey, suite_in};
use crate::util::files::{self, archive_stem};
use crate::util::text;

pub struct Workspace<'a> {
    pub config: Config,
    pub catalog: Catalog,
    pub suite_flags: &'a SuiteFlags,
    pub judge_flags: &'a JudgeFlags,
    /// The real paths of the cases folder and the setter's programs.
    pub secrets: Vec<PathBuf>,
}

pub fn read_config(named: Option<&PathBuf>, may_search: bool) -> Result<Config> {
    let path = match named {
        None if may_search => Config::find()?,
        named => named.cloned(),
    };
    path.map_or_else(Config::without_file, |path| Config::read(&path))
}

/// The config that would have been found, if these cases are its own.
fn unread_config(cases: &Path) -> Option<PathBuf> {
    let (path, cases) = (Config::find().ok()??, files::resolve(cases));
    let own_cases = || Some(Catalog::read(&Config::read(&path).ok()?, None).ok()?.folder);
    let is_own = cases == files::resolve(path.parent()?)
        || own_cases().is_some_and(|own| cases.starts_with(files::resolve(&own)));
    is_own.then_some(path)
}

impl<'a> Workspace<'a> {
    pub fn open(
        suite_flags: &'a SuiteFlags,
        judge_flags: &'a JudgeFlags,
        console: &Console,
    ) -> Result<Self> {
        let cases = suite_flags.cases.as_deref().filter(|_| suite_flags.config.is_none());
        if let Some(shown) = cases.and_then(unread_config).map(text::path) {
            console.note(&format!("with --cases, {shown} is not read; `--config {shown}` adds it"));
        }
        Self::read(suite_flags, judge_flags, console)
    }

    /// Like [`Self::open`], but says nothing of a config that `--cases` leaves unread.
    pub fn read(
        suite_flags: &'a SuiteFlags,
        judge_flags: &'a JudgeFlags,
        console: &Console,
    ) -> Result<Self> {
        if let Some(cases) = suite_flags.cases.as_ref().filter(|cases| cases.is_file())
            && archive_stem(&files::name(cases)).is_some()
        {
            bail!("{} is an archive; unpack it first, and give the folder", text::path(cases));
        }
        let config = read_config(suite_flags.config.as_ref(), suite_flags.cases.is_none())?;
        let catalog = Catalog::read(&config, suite_flags.cases.as_deref())?;
        let assumed = catalog.assumed_time(&suite_flags.problem, &judge_flags.settings());
        for warning in catalog.warnings.iter().chain(&assumed) {
            console.warn(warning);
        }
        let mut secrets = vec![files::resolve(&catalog.folder)];
        for problem in &catalog.problems {
            let reference = problem.reference.as_ref().and_then(ProgramName::path);
            let paths = [&problem.folder]
                .into_iter()
                .chain(reference)
                .chain(problem.checker_programs())
                .chain(problem.authoring.paths());
            secrets.extend(paths.map(|path| files::resolve(path)));
        }
        Ok(Self { config, catalog, suite_flags, judge_flags, secrets })
    }

    /// The problems that `-p` picks, or all.
    pub fn selected(&self) -> Result<Vec<Arc<ProblemInfo>>> {
        self.catalog.named(&self.suite_flags.problem)
    }

    pub fn flag_settings(&self) -> Result<Settings> {
        let flags = self.judge_flags.settings();
        flags
            .check()
            .map_err(|_| anyhow!("--tolerance compares tokens; drop it, or drop --compare"))?;
        Ok(flags)
    }

    /// Reads the cases that `--case` picks.
    pub fn load(
        &self,
        problems: &[Arc<ProblemInfo>],
        needs_expected: bool,
    ) -> Result<Vec<Problem>> {
        self.survey(problems, &self.suite_flags.case, needs_expected)?.sound()
    }

    /// Reads what it can of the cases that match, and lists the faults of the others.
    pub fn survey(
        &self,
        problems: &[Arc<ProblemInfo>],
        cases: &[String],
        needs_expected: bool,
    ) -> Result<Survey> {
        let flags = self.flag_settings()?;
        let survey = Filter { cases, flags: &flags, needs_expected }.survey(problems)?;
        for exposed in self.config.readable.iter().map(|path| files::resolve(path)) {
            let mut answers = survey
                .problems
                .iter()
                .flat_map(|problem| &problem.cases)
                .flat_map(|case| &case.expected);
            if self.secrets.iter().any(|secret| exposed.starts_with(secret))
                && answers.any(|answer| files::resolve(answer).starts_with(&exposed))
            {
                bail!(
                    "[sandbox] read exposes {}, which holds expected outputs; keep the files that programs may read in a folder of their own",
                    text::path(exposed)
                );
            }
        }
        Ok(survey)
    }

    pub fn fingerprint(&self, problems: &[Problem]) -> String {
        fingerprint::of_suite(problems, &self.config, |path| self.referee(path).ok())
    }

    /// The shard that holds this share of these, which are the whole.
    pub fn shard(
        &self,
        share: ShardIndex,
        problems: &[Problem],
        submissions: &[Submission],
    ) -> Shard {
        Shard {
            share,
            suite: format!("{}-{}", env!("CARGO_PKG_VERSION"), self.fingerprint(problems)),
            programs: fingerprint::of_submissions(submissions),
            partial: problems.iter().any(|problem| problem.is_partial),
            fail_fast: false,
            markings: Vec::new(),
        }
    }

    pub fn detector(&self) -> Detector<'_> {
        Detector {
            languages: &self.config.languages,
            known: &self.catalog.problems,
            foreign: &self.secrets,
        }
    }

    pub fn program(&self, name: &ProgramName) -> Result<Program> {
        match name {
            ProgramName::Builtin(id) => Ok(Program::Builtin(id)),
            ProgramName::Path(path) => self
                .detector()
                .program(path)
                .map(Program::Source)
                .map_err(|cause| cannot_use(path, &cause)),
        }
    }

    /// For a command that could have been given a program in its place.
    pub fn reference(&self, problem: &ProblemInfo) -> Result<Program> {
        if let Some(reference) = problem.solver() {
            return self.program(reference);
        }
        let example = match self.solutions(problem).unwrap_or_default().stand_in() {
            Some(solution) => format!(", such as {}", text::path(&solution.path)),
            None => String::new(),
        };
        bail!(self.no_reference(problem, &format!("name a program to run{example}, or ")))
    }

    fn no_reference(&self, problem: &ProblemInfo, other_mend: &str) -> String {
        let id = text::visible(&problem.id);
        let is_guessed = self.config.path().is_none() && self.suite_flags.cases.is_none();
        let fix = suite_in(&problem.folder).filter(|_| is_guessed);
        let fix = fix.unwrap_or_else(|| {
            format!("{other_mend}set `reference` under [problems.{id}] in {}", config::FILE_NAME)
        });
        format!("the problem {id} has no reference; {fix}")
    }

    /// The program whose output is right: the reference, or else an accepted solution.
    pub fn authority(&self, problem: &ProblemInfo, console: &Console) -> Result<Program> {
        if let Some(reference) = problem.solver() {
            return self.program(reference);
        }
        let id = text::visible(&problem.id);
        let solutions = self.solutions(problem).unwrap_or_default();
        let Some(stand_in) = solutions.stand_in() else {
            self.toolkit(problem)?;
            let lack = self.no_reference(problem, "");
            bail!(solutions.errors().fold(lack, |all, error| format!("{all}\n  {error}")));
        };
        console
            .note(&format!("{id} has no `reference`, so {} stands in", text::path(&stand_in.path)));
        Ok(stand_in.program.clone())
    }

    pub fn solutions(&self, problem: &ProblemInfo) -> Option<Solutions> {
        let folder = problem.authoring.solutions.as_ref()?;
        Some(Solutions::read(folder, problem.is_legacy_package(), &self.detector()))
    }

    pub fn toolkit(&self, problem: &ProblemInfo) -> Result<Toolkit> {
        let Authoring { generator, validators, has_package_validators, fault, .. } =
            &problem.authoring;
        if let Some(fault) = fault {
            bail!("{fault}");
        }
        let tool = |name: &ProgramName| match name.path() {
            Some(path) => self.referee(path),
            None => self.program(name),
        };
        let generator = generator.as_ref().map(tool).transpose()?;
        let mut toolkit = Toolkit { generator, validators: Vec::new(), passed_over: Vec::new() };
        for name in validators {
            let in_package = name.path().filter(|_| *has_package_validators).cloned();
            match (tool(name), in_package) {
                (Err(_), Some(path)) => toolkit.passed_over.push(path),
                (program, path) => toolkit.validators.push((program?, path)),
            }
        }
        Ok(toolkit)
    }

    /// One of the setter's programs, which may be a folder that builds itself.
    pub fn referee(&self, path: &Path) -> Result<Program> {
        self.detector().referee(path).map(Program::Source).map_err(|cause| cannot_use(path, &cause))
    }
}

fn cannot_use(path: &Path, cause: &str) -> anyhow::Error {
    anyhow!("cannot use {}: {cause}", text::path(path))
}

pub fn infos(problems: &[Problem]) -> Vec<Arc<ProblemInfo>> {
    problems.iter().map(|problem| Arc::clone(&problem.info)).collect()
}
