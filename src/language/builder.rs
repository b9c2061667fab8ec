//! Builds each distinct program once, and tells a broken toolchain from a broken program.

use std::collections::HashMap;
use std::fs::File;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Context;

use super::compile::{compile, copy_products};
use super::entry_point::Built;
use super::runnable::BuiltProgram;
use super::stage::Staged;
use super::toolchain::Toolchain;
use super::{Build, BuildFailure, Cache, Runnable, Walls};
use crate::config::{BuildTable, Config, Language, Settings};
use crate::sandbox::{Ending, Launch, Worker};
use crate::submission::Program;
use crate::text;

/// Works each value out once, however many threads ask. The others wait for it.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default(),
        );
        cell.get_or_init(work_out).clone()
    }
}

pub struct Builder {
    cache: Cache,
    walls: Arc<Walls>,
    limits: BuildTable,
    /// Where toolchains are asked about themselves.
    trusted_folder: PathBuf,
    toolchains: Memo<String, Result<Arc<Toolchain>, BuildFailure>>,
    folders: Memo<blake3::Hash, Result<PathBuf, BuildFailure>>,
    health: Memo<String, Result<(), String>>,
}

impl Builder {
    pub fn new(config: &Config, cache: Cache, walls: Walls) -> Self {
        Self {
            cache,
            walls: Arc::new(walls),
            limits: config.build,
            trusted_folder: if config.path().is_some() { config.root.clone() } else { "/".into() },
            toolchains: Memo::new(),
            folders: Memo::new(),
            health: Memo::new(),
        }
    }

    /// `names` are the problem's, which pick among the executables that a Makefile makes.
    pub fn build(&self, worker: &mut Worker<'_>, program: &Program, names: &[&str]) -> Build {
        let launch = match program {
            Program::Command { executable, words } => {
                Launch { executable: executable.into(), arguments: words.clone(), view: None }
            }
            Program::Builtin(id) => {
                let grader =
                    std::env::current_exe().context("cannot find the grader's own file")?;
                let view = self.walls.view(std::slice::from_ref(&grader), None, std::iter::empty());
                Launch::new(vec![grader.into(), "solve".into(), id.into()], Some(view))
            }
            Program::Source(source) => {
                let build =
                    self.build_staged(worker, &source.language, &Staged::read(source)?, names);
                if let Err(BuildFailure::Rejected { .. }) = build {
                    self.check_health(worker, &source.language).map_err(BuildFailure::Broken)?;
                }
                return build;
            }
        };
        Ok(Arc::new(Runnable::Fixed(Arc::new(launch))))
    }

    /// What the language's tool says of its version.
    pub fn version(&self, language: &Arc<Language>) -> Result<String, BuildFailure> {
        Ok(self.toolchain(language)?.version.clone())
    }

    fn toolchain(&self, language: &Arc<Language>) -> Result<Arc<Toolchain>, BuildFailure> {
        let locate =
            || Ok(Arc::new(Toolchain::locate(language, &self.walls, &self.trusted_folder)?));
        self.toolchains.get(language.id.clone(), locate)
    }

    fn build_staged(
        &self,
        worker: &mut Worker<'_>,
        language: &Arc<Language>,
        staged: &Staged,
        names: &[&str],
    ) -> Build {
        let toolchain = self.toolchain(language)?;
        let level = worker.session().level();
        let mut hasher = blake3::Hasher::new();
        // An unconfined build could have read the answers, so each level has builds of its own.
        hasher.update(format!("{}{level}", env!("CARGO_PKG_VERSION")).as_bytes());
        staged.hash_into(hasher.update(toolchain.fingerprint.as_bytes()));
        let key = hasher.finalize();
        let folder = self.folders.get(key, || {
            if let Some(folder) = self.cache.find(&key) {
                return Ok(folder);
            }
            if language.compile.0.is_empty() {
                return Ok(self.cache.store(&key, |draft| staged.write_to(draft, 0o755))?);
            }
            let built = compile(worker, &toolchain, staged, &self.walls, self.limits)?;
            Ok(self.cache.store(&key, |draft| copy_products(&built, draft))?)
        })?;
        let values = Built {
            language,
            staged,
            folder: &folder,
            inside: &level.program_folder(&folder),
            names,
        }
        .values()?;
        let walls = Arc::clone(&self.walls);
        Ok(Arc::new(Runnable::Built(Box::new(BuiltProgram {
            toolchain,
            walls,
            folder,
            values,
            last_launch: Mutex::new(None),
        }))))
    }

    /// Builds and runs the language's `hello` program. If even that fails, no student is to blame.
    pub fn check_health(
        &self,
        worker: &mut Worker<'_>,
        language: &Arc<Language>,
    ) -> Result<(), String> {
        if language.hello.is_empty() {
            return Ok(());
        }
        self.health.get(language.id.clone(), || {
            self.say_hello(worker, language).map_err(|details| {
                let (name, id) = (&language.name, &language.id);
                let install = if language.install.is_empty() { "its tools" } else { &language.install };
                text::visible_lines(&format!(
                    "Even a minimal {name} program fails here, so the fault is not the submission's. Install {install}, \
                     or check [languages.{id}] in grader.toml (hello = \"\" there turns this test off). \
                     A toolchain's extra folders go in [sandbox] read.\n{details}"
                ))
            })
        })
    }

    fn say_hello(&self, worker: &mut Worker<'_>, language: &Arc<Language>) -> Result<(), String> {
        let runnable = self.build_staged(worker, language, &Staged::hello(language), &[]).map_err(
            |failure| match failure {
                BuildFailure::Rejected { cause, messages } => format!("{cause}:\n{messages}"),
                BuildFailure::Unclear(cause) | BuildFailure::Broken(cause) => cause,
            },
        )?;
        let rules = Settings::default().rules();
        let session = worker.session();
        let outcome = worker.fairly(runnable.limits(&rules), |runner, limits| {
            let mut printed = Vec::new();
            let input = File::open("/dev/null")?;
            Ok((
                runner.run(&runnable.launch(&rules), limits, input, &mut printed, &|| {
                    session.is_interrupted()
                })?,
                printed,
            ))
        });
        let (execution, mut printed) = outcome.map_err(|error| error.to_string())?;
        if execution.ending == Ending::Exit(0) && printed.trim_ascii() == b"hello" {
            return Ok(());
        }
        printed.extend(execution.stderr.into_bytes());
        Err(format!(
            "It did not print hello and exit, but said:\n{}",
            text::excerpt(&printed, 8, 2, 200)
        ))
    }
}
