//! Builds each distinct program once.

use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::OnceLock;

use anyhow::Context;

use super::cache::BuildCache;
use super::compile::{Compilation, copy_products};
use super::entry_point::Built;
use super::policy::SandboxPolicy;
use super::runnable::{BuiltProgram, Form, Runnable};
use super::stage::Staged;
use super::toolchain::Toolchain;
use super::{Build, BuildFailure, precompiled};
use crate::config::{BuildTable, Config};
use crate::model::{BuildRecipe, Language, Program, SandboxLevel, SourceProgram};
use crate::sandbox::{Launch, Worker, program_folder, stack_ceiling};
use crate::util::files;
use crate::util::machine::Machine;

/// Works each value out once, however many threads ask. The others wait for it.
pub(super) struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(self.0.lock().entry(key).or_default());
        cell.get_or_init(work_out).clone()
    }
}

pub struct Builder {
    cache: BuildCache,
    policy: Arc<SandboxPolicy>,
    limits: BuildTable,
    /// Where toolchains are asked about themselves.
    trusted_folder: PathBuf,
    reuses_rejections: bool,
    /// The languages whose header enough programs include.
    precompiling: HashSet<String>,
    toolchains: Memo<String, Result<Arc<Toolchain>, BuildFailure>>,
    folders: Memo<blake3::Hash, Result<PathBuf, BuildFailure>>,
    pub(super) health: Memo<String, Result<(), String>>,
}

impl Builder {
    pub fn new(config: &Config, cache: BuildCache, policy: SandboxPolicy) -> Self {
        Self {
            cache,
            policy: Arc::new(policy),
            limits: config.build,
            trusted_folder: if config.path().is_some() { config.root.clone() } else { "/".into() },
            reuses_rejections: false,
            precompiling: HashSet::new(),
            toolchains: Memo::new(),
            folders: Memo::new(),
            health: Memo::new(),
        }
    }

    pub fn cache_folder(&self) -> &Path {
        self.cache.root()
    }

    /// Readies the builder for many programs at once. A saved compile error counts as an outcome,
    /// so the caller says whether those may be reused.
    pub fn expect_class<'a>(
        &mut self,
        programs: impl Iterator<Item = &'a Program>,
        reuses_rejections: bool,
    ) {
        self.reuses_rejections = reuses_rejections;
        let mut users: HashMap<&str, HashSet<blake3::Hash>> = HashMap::new();
        for program in programs {
            let Program::Source(SourceProgram { recipes, .. }) = program else { continue };
            let BuildRecipe { language, folder, main, .. } = &recipes[0];
            if !language.precompile.is_empty() && !self.precompiling.contains(&language.id) {
                let text = files::without_bom(
                    files::head(&folder.join(main), 1 << 20).unwrap_or_default(),
                );
                let distinct = users.entry(&language.id).or_default();
                distinct.extend(
                    precompiled::starts_with_header(language, &text).then(|| blake3::hash(&text)),
                );
                self.precompiling.extend(
                    (distinct.len() >= precompiled::SOURCES_TO_PAY).then(|| language.id.clone()),
                );
            }
        }
    }

    /// `names` are the problem's, which pick among the executables that a Makefile makes.
    pub fn build(&self, worker: &mut Worker<'_>, program: &Program, names: &[&str]) -> Build {
        let (launch, identity) = match program {
            Program::Source(source) => return self.build_source(worker, source, names),
            Program::Command { executable, words } => (
                Launch {
                    executable: executable.into(),
                    arguments: words.clone(),
                    ..Launch::default()
                },
                None,
            ),
            Program::Builtin(id) => {
                let grader =
                    std::env::current_exe().context("cannot find the grader's own file")?;
                let view =
                    self.policy.view(std::slice::from_ref(&grader), None, std::iter::empty());
                let identity = self.identity(worker.session().level(), id);
                (Launch::new(vec![grader.into(), "solve".into(), id.into()], Some(view)), identity)
            }
        };
        Ok(Arc::new(Runnable { identity, form: Form::Fixed(Arc::new(launch)) }))
    }

    /// Takes the first recipe that builds, or else reports the likeliest one's failure.
    fn build_source(
        &self,
        worker: &mut Worker<'_>,
        source: &SourceProgram,
        names: &[&str],
    ) -> Build {
        let (mut reported, mut untried) = (None, None);
        for recipe in &source.recipes {
            let built = Staged::read(recipe).and_then(|staged| {
                self.build_staged(worker, &recipe.language, &staged, names, recipe.is_shared)
            });
            match built {
                Ok(runnable) => return Ok(runnable),
                Err(failure @ BuildFailure::Broken(_)) if recipe.is_shared => {
                    untried = Some(failure)
                }
                Err(_) if recipe.is_shared => {}
                Err(failure @ BuildFailure::Broken(_)) => return Err(failure),
                Err(failure) => drop(reported.get_or_insert((failure, &recipe.language))),
            }
        }
        // The Makefile might have built it, but for a fault that is not the student's.
        untried.map_or(Ok(()), Err)?;
        let (failure, language) = reported.context("there is no way to build it")?;
        if let BuildFailure::Rejected { .. } = failure {
            self.check_health(worker, language).map_err(BuildFailure::Broken)?;
        }
        Err(failure)
    }

    /// A toolchain that turns out broken may have rejected good programs.
    pub(super) fn forget_rejections(&self) {
        self.cache.forget_rejections();
    }

    /// What the language's tool says of its version.
    pub fn version(&self, language: &Arc<Language>) -> Result<String, BuildFailure> {
        Ok(self.toolchain(language)?.version.clone())
    }

    fn toolchain(&self, language: &Arc<Language>) -> Result<Arc<Toolchain>, BuildFailure> {
        let locate =
            || Ok(Arc::new(Toolchain::locate(language, &self.policy, &self.trusted_folder)?));
        self.toolchains.get(language.id.clone(), locate)
    }

    /// Stands for a program together with all that the grader itself brings to its verdicts.
    fn identity(&self, level: SandboxLevel, program: &str) -> Option<blake3::Hash> {
        // The version number alone would not tell two builds of the grader apart.
        let grader = std::env::current_exe().and_then(|path| path.metadata()).ok()?;
        let SandboxPolicy { scratch_bytes, tasks, .. } = *self.policy;
        let facts = (
            env!("CARGO_PKG_VERSION"),
            grader.len(),
            grader.mtime(),
            level,
            scratch_bytes,
            tasks,
            stack_ceiling(),
            &Machine::this().cpu,
        );
        Some(blake3::hash(format!("{facts:?}{program}").as_bytes()))
    }

    pub(super) fn build_staged(
        &self,
        worker: &mut Worker<'_>,
        language: &Arc<Language>,
        staged: &Staged,
        names: &[&str],
        is_shared: bool,
    ) -> Build {
        let toolchain = self.toolchain(language)?;
        let level = worker.session().level();
        let key = build_key(&toolchain, level, staged);
        let folder = self.folders.get(key, || match self.cache.find(&key) {
            Some(folder) => Ok(folder),
            None if language.compile.0.is_empty() => {
                Ok(self.cache.store(&key, |draft| staged.write_to(draft, 0o755))?)
            }
            None => self.compile(worker, &toolchain, staged, &key),
        })?;
        let inside = program_folder(level, &folder);
        let values = Built { language, staged, folder: &folder, inside: &inside, names, is_shared }
            .values()?;
        let identity = self.identity(level, &format!("{key}{:?}", values.fill(&language.run.0)));
        let policy = Arc::clone(&self.policy);
        let built =
            BuiltProgram { toolchain, policy, folder, values, last_launch: Mutex::new(None) };
        Ok(Arc::new(Runnable { identity, form: Form::Built(Box::new(built)) }))
    }

    fn compile(
        &self,
        worker: &mut Worker<'_>,
        toolchain: &Toolchain,
        staged: &Staged,
        key: &blake3::Hash,
    ) -> Result<PathBuf, BuildFailure> {
        if let Some(messages) = self.cache.rejection(key).filter(|_| self.reuses_rejections) {
            return Err(BuildFailure::Rejected {
                cause: super::compile::DID_NOT_COMPILE.to_owned(),
                messages,
            });
        }
        let language = &toolchain.language;
        let plain = Compilation {
            toolchain,
            command: &language.compile,
            staged,
            policy: &self.policy,
            limits: self.limits,
            headers: None,
        };
        let wants_header = self.precompiling.contains(&language.id)
            && precompiled::starts_with_header(language, &staged.files[&staged.main]);
        let headers = wants_header.then(|| self.precompiled_header(worker, toolchain)).flatten();
        // A verdict must never depend on the shortcut, so a failure is tried again without it.
        let with_header = headers
            .as_deref()
            .and_then(|headers| Compilation { headers: Some(headers), ..plain }.run(worker).ok());
        let outcome = with_header.map_or_else(|| plain.run(worker), Ok);
        if let Err(BuildFailure::Rejected { cause, messages }) = &outcome
            && !worker.session().is_interrupted()
            && super::compile::is_lasting(cause, messages)
        {
            self.cache.store_rejection(key, messages);
        }
        let built = outcome?;
        Ok(self.cache.store(key, |draft| copy_products(&built, draft))?)
    }

    fn precompiled_header(
        &self,
        worker: &mut Worker<'_>,
        toolchain: &Toolchain,
    ) -> Option<PathBuf> {
        let staged = precompiled::files(&toolchain.language);
        let key = build_key(toolchain, worker.session().level(), &staged);
        let build = || {
            let command = precompiled::command(&toolchain.language);
            let built = Compilation {
                toolchain,
                command: &command,
                staged: &staged,
                policy: &self.policy,
                limits: self.limits,
                headers: None,
            }
            .run(worker)?;
            Ok(self.cache.store(&key, |draft| copy_products(&built, draft))?)
        };
        self.folders.get(key, || self.cache.find(&key).map_or_else(build, Ok)).ok()
    }
}

fn build_key(toolchain: &Toolchain, level: SandboxLevel, staged: &Staged) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    // An unconfined build could have read the answers, so each level has builds of its own.
    hasher.update(format!("{}{level}", env!("CARGO_PKG_VERSION")).as_bytes());
    // Machines can share a cache, and a compiler may use all that its own processor offers.
    hasher.update(Machine::this().cpu.as_bytes());
    staged.hash_into(hasher.update(toolchain.fingerprint.as_bytes()));
    hasher.finalize()
}
