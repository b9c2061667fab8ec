//! Builds each distinct program once.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::{Arc, OnceLock};

use anyhow::Context;
use log::debug;
use parking_lot::Mutex;

use super::attempt::{BuildAttempt, attempts};
use super::cache::BuildCache;
use super::compile::{Compilation, CompilerOutput, low_build_ulimits};
use super::entry_point::EntryPoint;
use super::error::{BuildFailure, Rejection};
use super::policy::SandboxPolicy;
use super::runnable::{BuiltProgram, Environment, Runnable};
use super::shortcuts::Shortcuts;
use super::sources::Sources;
use super::toolchain::Toolchain;
use super::{cargo, machine_faults};
use crate::config::Config;
use crate::model::{Language, Program, SourceProgram, Words};
use crate::sandbox::{Launch, Worker, program_folder};
use crate::util::files::{self, Stamp};
use crate::util::machine::Machine;
use crate::util::{digest, text};

/// Computes each value once, however many threads ask. The others wait for it.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(self.0.lock().entry(key).or_default());
        cell.get_or_init(compute).clone()
    }
}

pub struct Builder {
    cache: BuildCache,
    environment: Arc<Environment>,
    /// Where a toolchain's `version` and `home` commands run.
    trusted_folder: PathBuf,
    reuses_compile_errors: bool,
    /// `None` if the config turns them off.
    shortcuts: Option<Shortcuts>,
    toolchains: Memo<String, Result<Arc<Toolchain>, BuildFailure>>,
    folders: Memo<String, Result<PathBuf, BuildFailure>>,
    health: Memo<String, Result<(), String>>,
}

impl Builder {
    pub fn new(config: &Config, cache: BuildCache, sandbox: SandboxPolicy) -> Self {
        let executable = std::env::current_exe().and_then(|path| path.metadata()).ok();
        let environment = Environment {
            sandbox,
            build_limits: (config.build.time, config.build.memory),
            cpu: &Machine::this().cpu,
            low_ulimits: low_build_ulimits(config.build.time, config.build.memory),
            grader: (env!("CARGO_PKG_VERSION"), executable.map(|file| Stamp::of(&file).portable())),
        };
        Self {
            cache,
            environment: Arc::new(environment),
            trusted_folder: if config.path().is_some() { config.root.clone() } else { "/".into() },
            reuses_compile_errors: false,
            shortcuts: config.build.shortcuts.then(Shortcuts::default),
            toolchains: Memo::new(),
            folders: Memo::new(),
            health: Memo::new(),
        }
    }

    pub fn cache_folder(&self) -> &Path {
        self.cache.root()
    }

    /// Readies the builder for many programs. `reuses` says whether cached compile errors count.
    pub fn prepare_for_many<'a>(
        &mut self,
        programs: impl Iterator<Item = &'a Program>,
        reuses: bool,
    ) {
        self.reuses_compile_errors = reuses;
        if let Some(shortcuts) = &mut self.shortcuts {
            shortcuts.expect(programs);
        }
    }

    /// `names` are the problem's, which pick among the executables that a Makefile makes.
    pub fn build(
        &self,
        worker: &mut Worker<'_>,
        program: &Program,
        names: &[&str],
    ) -> Result<Runnable, BuildFailure> {
        match program {
            Program::Source(source) => {
                Ok(Runnable::Built(Box::new(self.build_or_fall_back(worker, source, names)?)))
            }
            Program::StoredCommand(_) => Ok(Runnable::StoredCommand),
            Program::Command(words) => {
                // It is looked for only now, since a `setup` may have made it.
                let executable =
                    files::find_on_path(&words[0]).map_or(words[0].clone(), Into::into);
                let arguments = words.clone();
                let launch = Launch { executable, arguments, ..Launch::default() };
                Ok(Runnable::Command(Arc::new(launch)))
            }
            Program::Builtin(id) => {
                let exe = std::env::current_exe().context("cannot find the grader's own file")?;
                let environment = Arc::clone(&self.environment);
                let policy = environment.sandbox.for_run(slice::from_ref(&exe), None, Vec::new());
                let launch = Launch::new(vec![exe.into(), "solve".into(), id.into()], Some(policy));
                Ok(Runnable::Builtin { id, launch: Arc::new(launch), environment })
            }
        }
    }

    fn build_or_fall_back(
        &self,
        worker: &mut Worker<'_>,
        program: &SourceProgram,
        names: &[&str],
    ) -> Result<BuiltProgram, BuildFailure> {
        let (cause, mut messages, fallback) =
            match (self.build_first_recipe(worker, program, names), &program.fallback) {
                (Err(BuildFailure::Rejected { cause, messages }), Some(next)) => {
                    (cause, messages, next)
                }
                (outcome, _) => return outcome,
            };
        match self.build_first_recipe(worker, &fallback.program, names) {
            Ok(built) => return Ok(BuiltProgram { is_fallback: true, ..built }),
            Err(_) if !fallback.reports_failure => {}
            Err(BuildFailure::Rejected { messages: more, .. }) => {
                messages += &format!("\nWith {} as the program:\n{more}", fallback.program.shown);
            }
            Err(failure) => return Err(failure),
        }
        Err(BuildFailure::Rejected { cause, messages })
    }

    /// Takes the first recipe that builds, or else reports the likeliest one's failure.
    fn build_first_recipe(
        &self,
        worker: &mut Worker<'_>,
        program: &SourceProgram,
        names: &[&str],
    ) -> Result<BuiltProgram, BuildFailure> {
        let (mut reported, mut broken_makefile) = (None, None);
        for recipe in &program.recipes {
            let built = Sources::read(recipe).and_then(|sources| {
                self.build_sources(worker, &recipe.language, &sources, names, recipe.is_shared)
            });
            match built {
                Ok(built) => return Ok(BuiltProgram { data: program.data.clone(), ..built }),
                Err(failure @ BuildFailure::Broken(_)) if recipe.is_shared => {
                    broken_makefile = Some(failure)
                }
                Err(_) if recipe.is_shared => {}
                Err(failure @ BuildFailure::Broken(_)) => return Err(failure),
                Err(failure) => drop(reported.get_or_insert((failure, &recipe.language))),
            }
        }
        // The Makefile might have built it, but for a fault that is not the student's.
        broken_makefile.map_or(Ok(()), Err)?;
        let (failure, language) = reported.context("there is no way to build it")?;
        if let BuildFailure::Rejected { .. } = failure {
            self.check_health(worker, language).map_err(BuildFailure::Broken)?;
        }
        Err(failure)
    }

    /// Runs a test of the machine's tools once, however many programs depend on it.
    pub fn check_once(
        &self,
        key: String,
        test: impl FnOnce() -> Result<(), String>,
    ) -> Result<(), String> {
        self.health.get(key, test)
    }

    /// The first line that the language's tool prints about its version.
    pub fn version(&self, language: &Language) -> Result<String, BuildFailure> {
        Ok(text::visible(self.toolchain(language)?.version.lines().next().unwrap_or_default()))
    }

    /// Builds and runs the language's `hello` program. If even that fails, no student is to blame.
    pub fn check_health(&self, worker: &mut Worker<'_>, language: &Language) -> Result<(), String> {
        if language.hello.is_empty() {
            return Ok(());
        }
        self.health.get(digest::of(language), || {
            let mut try_hello = |language: &Language| {
                let built =
                    self.build_sources(worker, language, &Sources::hello(language), &[], false);
                let built = built.map(|built| Runnable::Built(Box::new(built)));
                machine_faults::check_hello(worker, &built.map_err(|failure| failure.to_string())?)
            };
            let outcome = try_hello(language).or_else(|details| {
                let readable = &self.environment.sandbox.readable;
                let plain = machine_faults::without_driver(language, readable, &details);
                plain.map_or(Err(details), |plain| try_hello(&plain))
            });
            if outcome.is_err() && !worker.session().is_interrupted() {
                // A toolchain that turns out broken may have rejected good programs.
                self.cache.forget_rejections();
            }
            outcome.map_err(|details| machine_faults::broken_toolchain(language, &details))
        })
    }

    fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>, BuildFailure> {
        let (sandbox, folder) = (&self.environment.sandbox, &self.trusted_folder);
        let locate = || Ok(Arc::new(Toolchain::locate(language, sandbox, folder)?));
        self.toolchains.get(digest::of(language), locate)
    }

    /// Takes the first attempt that builds, or else reports the first one's failure.
    fn build_sources(
        &self,
        worker: &mut Worker<'_>,
        language: &Language,
        sources: &Sources,
        names: &[&str],
        is_shared: bool,
    ) -> Result<BuiltProgram, BuildFailure> {
        let mut reported = None;
        for attempt in attempts(language, sources, names, is_shared) {
            match self.build_attempt(worker, language, sources, &attempt) {
                Ok(built) => return Ok(built),
                Err(failure @ BuildFailure::Broken(_)) => reported = Some(failure),
                Err(failure) => drop(reported.get_or_insert(failure)),
            }
        }
        Err(reported.context("there is no way to build it")?)
    }

    fn build_attempt(
        &self,
        worker: &mut Worker<'_>,
        language: &Language,
        sources: &Sources,
        attempt: &BuildAttempt,
    ) -> Result<BuiltProgram, BuildFailure> {
        let (toolchain, environment) = (self.toolchain(language)?, Arc::clone(&self.environment));
        let mut build = |command: &Words, sources: &Sources| {
            let (toolchain, environment) = (&*toolchain, &*environment);
            let compilation =
                Compilation { toolchain, environment, command, sources, prepared: None };
            self.cached(&compilation, |key| match command.0.as_slice() {
                [] => Ok(self.cache.store(key, |folder| sources.write_to(folder, 0o755))?),
                _ => self.compile(worker, compilation, key),
            })
        };
        let folder = match sources.cargo.library.as_ref().filter(|_| !sources.skips_compile) {
            None => build(&attempt.command, sources)?,
            Some((name, root)) => {
                let library =
                    Sources { main: root.clone(), compiled: vec![root.clone()], ..sources.clone() };
                let built = build(&cargo::library_command(&attempt.command, name), &library)?;
                let (file, mut sources) = (cargo::library_file(name), sources.clone());
                let bytes = std::fs::read(built.join(&file)).context("rustc made no library")?;
                sources.files.insert(file.into(), bytes);
                build(&cargo::program_command(&attempt.command, name), &sources)?
            }
        };
        let inside = &program_folder(environment.sandbox.level, &folder);
        let placeholders =
            EntryPoint { language, sources, folder: &folder, inside, attempt }.values()?;
        Ok(BuiltProgram {
            sources_digest: sources.digest(),
            toolchain,
            environment,
            folder,
            placeholders,
            data: Vec::new(),
            is_fallback: false,
            last_launch: Mutex::new(None),
        })
    }

    /// The folder with the finished build. `make` gets the key to store a new one under.
    fn cached(
        &self,
        compilation: &Compilation<'_>,
        make: impl FnOnce(&str) -> Result<PathBuf, BuildFailure>,
    ) -> Result<PathBuf, BuildFailure> {
        let (key, main) = (compilation.key(), &compilation.sources.main);
        self.folders.get(key.clone(), || {
            let found = self.cache.find(&key);
            let state = if found.is_some() { "reused" } else { "not in the cache" };
            debug!("build {key} of {}: {state}", text::path(main));
            found.map_or_else(|| make(&key), Ok)
        })
    }

    fn compile(
        &self,
        worker: &mut Worker<'_>,
        plain: Compilation<'_>,
        key: &str,
    ) -> Result<PathBuf, BuildFailure> {
        if let Some(messages) = self.cache.rejection(key).filter(|_| self.reuses_compile_errors) {
            debug!("build {key}: reused its compile error");
            return Err(BuildFailure::Rejected { cause: Rejection::CompileError, messages });
        }
        let prepare = |worker: &mut Worker<'_>, command: &Words, sources: &Sources| {
            let step = Compilation { command, sources, ..plain };
            self.cached(&step, |key| self.store(key, &step.run(worker)?)).ok()
        };
        let store = |built: &CompilerOutput| self.store(key, built);
        if let Some(stored) =
            self.shortcuts.as_ref().and_then(|it| it.compile(worker, plain, &prepare, store))
        {
            return stored;
        }
        let outcome = plain.run(worker);
        if let Err(BuildFailure::Rejected { cause: Rejection::CompileError, messages }) = &outcome
            && !worker.session().is_interrupted()
        {
            self.cache.store_rejection(key, messages);
        }
        self.store(key, &outcome?)
    }

    fn store(&self, key: &str, built: &CompilerOutput) -> Result<PathBuf, BuildFailure> {
        Ok(self.cache.store(key, |folder| built.copy_to(folder))?)
    }
}
