//! The config and the suite that a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::events::{Event, Listener};
use super::request::SuiteRequest;
use super::solutions::Solutions;
use crate::config::{self, Config, ProgramName, SandboxChoice};
use crate::detect::Detector;
use crate::model::{Program, SourceProgram};
use crate::suite::{
    CaseFilter, Catalog, LoadedProblems, Problem, ProblemInfo, config_advice, suite_in,
};
use crate::util::{files, text};

pub struct Workspace<'a> {
    pub request: &'a SuiteRequest,
    pub listener: &'a dyn Listener,
    pub config: Config,
    pub catalog: Catalog,
    /// The real paths of the cases folder and the setter's programs.
    pub secrets: Vec<PathBuf>,
}

pub fn read_config(named: Option<&Path>, may_search: bool) -> Result<Config> {
    let path = match named {
        None if may_search => Config::find()?,
        named => named.map(Path::to_owned),
    };
    path.map_or_else(Config::without_file, |path| Config::read(&path))
}

/// The nearest `grader.toml`, if `--cases` points into its suite and so keeps it from being read.
fn unread_config(cases: &Path) -> Option<PathBuf> {
    let (path, cases) = (Config::find().ok()??, files::resolve(cases));
    let own_cases = || Some(Catalog::read(&Config::read(&path).ok()?, None).ok()?.folder);
    let is_own = cases == files::resolve(path.parent()?)
        || own_cases().is_some_and(|own| cases.starts_with(files::resolve(&own)));
    is_own.then_some(path)
}

impl<'a> Workspace<'a> {
    pub fn open(request: &'a SuiteRequest, listener: &'a dyn Listener) -> Result<Self> {
        let cases = request.cases.as_deref().filter(|_| request.config.is_none());
        if let Some(config) = cases.and_then(unread_config) {
            listener.notify(Event::ConfigNotRead(&config));
        }
        Self::read(request, listener)
    }

    /// Like [`Self::open`], but says nothing of a config that `--cases` leaves unread.
    pub fn read(request: &'a SuiteRequest, listener: &'a dyn Listener) -> Result<Self> {
        let cases = request.cases.as_deref();
        let is_archive = |path: &&Path| files::archive_stem(&files::name(path)).is_some();
        let mut given = cases.into_iter().chain(request.config.as_deref());
        if let Some(archive) = given.find(|path| is_archive(path) && path.is_file()) {
            bail!("{} is an archive; unpack it first, and give the folder", text::path(archive));
        }
        let is_consistent = request.overrides.check().is_ok();
        ensure!(is_consistent, "--tolerance compares tokens; drop it, or drop --compare");
        let config = read_config(request.config.as_deref(), cases.is_none())?;
        let catalog = Catalog::read(&config, cases)?;
        let assumed = catalog.assumed_time(&request.problems, &request.overrides);
        let ignored = catalog.ignored_cases(&request.problems);
        for warning in catalog.warnings.iter().chain(&assumed).chain(&ignored) {
            listener.notify(Event::Warning(warning));
        }
        let mut secrets = vec![files::resolve(&catalog.folder)];
        for problem in &catalog.problems {
            let reference = problem.reference.as_ref().and_then(ProgramName::path);
            let programs = problem.checker_programs().chain(problem.authoring.paths());
            let paths = reference.into_iter().chain(programs).chain([&problem.folder]);
            let staff = problem.assignment.staff_files().map(|file| &file.path);
            secrets.extend(paths.chain(staff).map(|path| files::resolve(path)));
        }
        Ok(Self { request, listener, config, catalog, secrets })
    }

    /// The problems that `-p` picks, or all.
    pub fn selected(&self) -> Result<Vec<Arc<ProblemInfo>>> {
        self.catalog.named(&self.request.problems)
    }

    /// Reads the cases that `--case` picks.
    pub fn load(
        &self,
        problems: &[Arc<ProblemInfo>],
        needs_expected: bool,
    ) -> Result<Vec<Problem>> {
        let loaded =
            self.load_with_faults(problems, &self.request.case_patterns, needs_expected)?;
        // With more faults than cases, the files most likely follow another convention.
        let is_foreign = loaded.faults.len() > case_count(&loaded.problems)
            && problems.iter().all(|problem| !problem.has_listed_inputs() && !problem.is_package());
        loaded.into_problems().map_err(|error| match is_foreign {
            true => anyhow!("{error:#}{}", config_advice(&self.catalog.folder, &self.config.root)),
            false => error,
        })
    }

    /// Reads what it can of the cases that match, and lists the faults of the others.
    pub fn load_with_faults(
        &self,
        problems: &[Arc<ProblemInfo>],
        cases: &[String],
        needs_expected: bool,
    ) -> Result<LoadedProblems> {
        problems.iter().try_for_each(|problem| self.list_tests(problem))?;
        let filter = CaseFilter { cases, flags: &self.request.overrides, needs_expected };
        let loaded = filter.load_with_faults(problems)?;
        for exposed in self.config.readable.iter().map(|path| files::resolve(path)) {
            let cases = loaded.problems.iter().flat_map(|problem| &problem.cases);
            let mut answers = cases.flat_map(|case| {
                let inline =
                    case.input.iter().filter(|_| case.options.input_without_answers.is_some());
                case.expected.files().iter().chain(inline)
            });
            let linked = loaded.problems.iter().flat_map(|problem| &problem.linked);
            if self.secrets.iter().chain(linked).any(|secret| exposed.starts_with(secret))
                && answers.any(|answer| files::resolve(answer).starts_with(&exposed))
            {
                bail!(
                    "[sandbox] read exposes {}, which holds expected outputs; keep the files that programs may read in a folder of their own",
                    text::path(exposed)
                );
            }
        }
        Ok(loaded)
    }

    pub fn detector(&self) -> Detector<'_> {
        let Self { config, catalog, secrets, .. } = self;
        let suite_paths = secrets.clone();
        Detector { languages: &config.languages, problems: &catalog.problems, suite_paths }
    }

    pub fn program(&self, name: &ProgramName) -> Result<Program> {
        match name {
            ProgramName::Builtin(id) => Ok(Program::Builtin(id)),
            ProgramName::Path(path) => {
                usable(path, self.detector().program(path)).map(Program::Source)
            }
        }
    }

    /// A file or folder that is known to be a program for this problem.
    pub fn answer(&self, path: &Path, problem: &ProblemInfo) -> Result<SourceProgram> {
        usable(path, self.detector().answer(path, problem))
    }

    pub fn reference_program(&self, name: &ProgramName, problem: &ProblemInfo) -> Result<Program> {
        let Some(path) = name.path() else { return self.program(name) };
        Ok(Program::Source(SourceProgram { is_reference: true, ..self.answer(path, problem)? }))
    }

    /// A checker, generator or validator, which may be a folder that builds itself.
    pub fn setter_program(&self, path: &Path) -> Result<Program> {
        usable(path, self.detector().setter_program(path)).map(Program::Source)
    }

    /// The problem's reference, or else the command that the suite stores for it.
    pub fn own_program(&self, problem: &ProblemInfo) -> Option<Result<Program>> {
        problem
            .solver()
            .map(|name| self.reference_program(name, problem))
            .or_else(|| self.stored_command(problem))
    }

    pub fn stored_command(&self, problem: &ProblemInfo) -> Option<Result<Program>> {
        let shown = problem.stored_command()?;
        if matches!(self.request.sandbox, SandboxChoice::Full | SandboxChoice::Basic) {
            let id = text::visible(&problem.id);
            let fix = "drop --sandbox, or give a program's file or folder";
            return Some(Err(anyhow!(
                "the command of {id} is your own and is never confined; {fix}"
            )));
        }
        Some(Ok(Program::StoredCommand(shown)))
    }

    /// Like [`Self::own_program`], but having none is an error, which suggests naming a program.
    pub fn reference(&self, problem: &ProblemInfo) -> Result<Program> {
        if let Some(own) = self.own_program(problem) {
            return own;
        }
        ensure!(
            !self.config.is_a_kit(),
            "name your program, as in `grader run FILE`; the kit's README.md has an example"
        );
        let example = match self.solutions(problem).unwrap_or_default().fallback_reference() {
            Some(solution) => format!(", such as {}", text::path(&solution.path)),
            None => String::new(),
        };
        bail!(self.no_reference(problem, &format!("name a program to run{example}, or ")))
    }

    fn no_reference(&self, problem: &ProblemInfo, other_fix: &str) -> String {
        let id = text::visible(&problem.id);
        let is_guessed = self.config.path().is_none() && self.request.cases.is_none();
        let fix = suite_in(&problem.folder).filter(|_| is_guessed);
        let fix = fix.unwrap_or_else(|| {
            let file = config::FILE_NAME;
            format!("{other_fix}set `reference` under [problems.{id}] in {file}, or `command` for a tool of your own")
        });
        format!("the problem {id} has no reference; {fix}")
    }

    /// The program whose output is right: the reference, or else an accepted solution.
    pub fn reference_or_stand_in(
        &self,
        problem: &ProblemInfo,
        solutions: &Solutions,
    ) -> Result<Program> {
        if let Some(own) = self.own_program(problem) {
            return own;
        }
        let Some(fallback_reference) = solutions.fallback_reference() else {
            let lack =
                problem.authoring.fault.clone().unwrap_or_else(|| self.no_reference(problem, ""));
            bail!([&[lack], &solutions.errors[..]].concat().join("\n  "));
        };
        self.listener.notify(Event::FallbackReference {
            problem: &problem.id,
            solution: &fallback_reference.path,
        });
        Ok(fallback_reference.program.clone())
    }

    pub fn solutions(&self, problem: &ProblemInfo) -> Option<Solutions> {
        let folder = problem.authoring.solutions.as_ref()?;
        Some(Solutions::read(folder, problem, &self.detector()))
    }
}

fn usable(path: &Path, found: Result<SourceProgram, String>) -> Result<SourceProgram> {
    found.map_err(|cause| anyhow!("cannot use {}: {cause}", text::path(path)))
}

pub fn infos(problems: &[Problem]) -> Vec<Arc<ProblemInfo>> {
    problems.iter().map(|problem| Arc::clone(&problem.info)).collect()
}

pub fn max_memory_limit(problems: &[Problem]) -> u64 {
    let cases = problems.iter().flat_map(|problem| &problem.cases);
    cases.map(|case| case.settings.memory_bytes).max().unwrap_or(0)
}

pub fn case_count(problems: &[Problem]) -> usize {
    problems.iter().map(|problem| problem.cases.len()).sum()
}
