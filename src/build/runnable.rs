//! A program that is ready to run.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::policy::SandboxPolicy;
use super::template::Placeholders;
use super::toolchain::Toolchain;
use crate::model::{DataFile, Language, RunSettings, Size, Time, Words};
use crate::sandbox::{Launch, Limits};
use crate::util::digest;
use crate::util::files::Stamp;

/// The file in a finished build that has the compiler's messages, if there were any.
pub(super) const MESSAGES: &str = ".compiler-messages";

pub enum Runnable {
    /// The user's own command. Nothing tells whether it has changed, so its outcomes are not cached.
    Command(Arc<Launch>),
    /// The same, but each case has its words from the suite.
    StoredCommand,
    /// A built-in solver, which is a part of the grader.
    Builtin { id: &'static str, launch: Arc<Launch>, environment: Arc<Environment> },
    /// A program that was built from files.
    Built(Box<BuiltProgram>),
}

/// What all the builds and runs of one command have in common.
#[derive(Serialize)]
pub struct Environment {
    pub sandbox: SandboxPolicy,
    pub build_limits: (Time, Size),
    /// The processor's model, since machines can share a cache and a build may use `-march=native`.
    pub cpu: &'static str,
    /// A Makefile can overlook a step that an inherited limit broke.
    pub low_ulimits: Vec<String>,
    /// The grader's version, and the stamp of its executable.
    pub grader: (&'static str, Option<Stamp>),
}

pub struct BuiltProgram {
    pub(super) sources_digest: String,
    pub(super) toolchain: Arc<Toolchain>,
    pub(super) environment: Arc<Environment>,
    pub(super) folder: PathBuf,
    pub(super) placeholders: Placeholders,
    pub(super) data: Vec<DataFile>,
    /// The program did not build, and this is its fallback.
    pub(super) is_fallback: bool,
    /// The last launch and its memory limit. A helper given the same launch need not set it up again.
    pub(super) last_launch: Mutex<Option<(u64, Arc<Launch>)>>,
}

impl Runnable {
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Command(_) | Self::StoredCommand)
    }

    pub fn language(&self) -> Option<&Language> {
        if let Self::Built(built) = self { Some(&built.toolchain.language) } else { None }
    }

    /// The files that the program finds in its working folder.
    pub fn data(&self) -> &[DataFile] {
        if let Self::Built(built) = self { &built.data } else { &[] }
    }

    /// The folder with its sources and all that was built of them.
    pub fn folder(&self) -> Option<&Path> {
        if let Self::Built(built) = self { Some(&built.folder) } else { None }
    }

    /// What the compiler said although it succeeded.
    pub fn compiler_messages(&self) -> io::Result<Vec<u8>> {
        let file = self.folder().map(|folder| folder.join(MESSAGES));
        file.filter(|file| file.exists()).map_or(Ok(Vec::new()), std::fs::read)
    }

    pub fn main_class(&self) -> Option<String> {
        let Self::Built(built) = self else { return None };
        built.placeholders.fill_word("{main_class}").into_string().ok()
    }

    pub fn is_fallback(&self) -> bool {
        matches!(self, Self::Built(built) if built.is_fallback)
    }

    /// A digest of the program's source files, or a built-in solver's id.
    pub fn sources_digest(&self) -> Option<&str> {
        match self {
            Self::Command(_) | Self::StoredCommand => None,
            Self::Builtin { id, .. } => Some(id),
            Self::Built(built) => Some(&built.sources_digest),
        }
    }

    /// The case's limits with the language's allowance on top.
    pub fn limits(&self, settings: &RunSettings) -> Limits {
        let stretching = self.language().filter(|_| !settings.exact_time);
        let time = settings.time.mul_f64(stretching.map_or(1.0, Language::time_factor));
        let extra_memory = self.language().map_or(0, Language::extra_memory_bytes);
        let limits = Limits::new(time, settings.memory_bytes + extra_memory, settings.output_bytes);
        Limits { counts_stderr: settings.counts_stderr, ..limits }
    }

    pub fn launch(&self, settings: &RunSettings) -> Arc<Launch> {
        match self {
            Self::Command(launch) | Self::Builtin { launch, .. } => Arc::clone(launch),
            Self::StoredCommand => Arc::default(),
            Self::Built(built) => built.launch(settings.memory_bytes),
        }
    }

    /// `None` if the language starts its programs at a terminal as it does elsewhere.
    pub fn launch_at_terminal(&self, settings: &RunSettings) -> Option<Arc<Launch>> {
        let words = &self.language()?.terminal_run;
        self.launch_of(words, settings).filter(|_| !words.0.is_empty()).map(Arc::new)
    }

    /// Another command, with the program's placeholders and in its sandbox.
    pub fn launch_of(&self, words: &Words, settings: &RunSettings) -> Option<Launch> {
        let Self::Built(built) = self else { return None };
        Some(built.launch_of(words, settings.memory_bytes))
    }
}

impl BuiltProgram {
    fn launch(&self, memory_bytes: u64) -> Arc<Launch> {
        let mut last = self.last_launch.lock();
        last.take_if(|(memory, _)| *memory != memory_bytes);
        let (_, launch) = last.get_or_insert_with(|| {
            (memory_bytes, Arc::new(self.launch_of(&self.toolchain.language.run, memory_bytes)))
        });
        Arc::clone(launch)
    }

    fn launch_of(&self, words: &Words, memory_bytes: u64) -> Launch {
        let Self { toolchain, environment, folder, placeholders, .. } = self;
        let extra_memory = toolchain.language.extra_memory_bytes();
        let values = placeholders.clone().with_memory(memory_bytes, extra_memory);
        let policy = toolchain.run_policy(&environment.sandbox, folder, &values);
        Launch::new(toolchain.command(words, &values), Some(policy))
    }
}

/// A program's part of a cache key.
impl Serialize for Runnable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut parts = serializer.serialize_map(None)?;
        parts.serialize_entry("sources", &self.sources_digest())?;
        match self {
            Self::Command(_) | Self::StoredCommand => {}
            Self::Builtin { environment, .. } => {
                parts.serialize_entry("environment", &**environment)?
            }
            Self::Built(built) => {
                let BuiltProgram { toolchain, environment, placeholders, .. } = &**built;
                parts.serialize_entry("environment", &**environment)?;
                parts.serialize_entry("toolchain", &**toolchain)?;
                parts.serialize_entry("libraries", toolchain.libraries(&environment.sandbox))?;
                let command = placeholders.fill(&toolchain.language.run.0);
                parts.serialize_entry("command", &format!("{command:?}"))?;
                parts.serialize_entry("data", &data_digests(&built.data))?;
            }
        }
        parts.end()
    }
}

/// What a program would find in its working folder, without the paths that it comes from.
pub fn data_digests(data: &[DataFile]) -> Vec<String> {
    let describe = |DataFile { name, path, is_script, .. }: &DataFile| {
        format!("{:?}", (name, is_script, digest::of_file(path).ok()))
    };
    data.iter().map(describe).collect()
}
