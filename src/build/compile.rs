//! Runs a compiler in the sandbox, under the build's own limits.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use walkdir::WalkDir;

use super::error::BuildFailure::{self, Broken};
use super::error::Rejection;
use super::machine_faults::{
    check_compiler, check_disk_is_writable, check_disk_space, compiler_excerpt,
};
use super::runnable::{Environment, MESSAGES};
use super::sources::Sources;
use super::template::Placeholders;
use super::toolchain::Toolchain;
use crate::model::{Size, Time, Words};
use crate::sandbox::{
    Execution, Io, Launch, Limits, RunPolicy, Stop, StreamExcerpt, Termination, Worker,
    check_ulimits, low_ulimits, program_folder,
};
use crate::util::{digest, files, text};

/// What `{exe}` is called.
pub const EXECUTABLE: &str = "a.out";

const DEFAULT_RUST_EDITION: &str = "2021";
const DISK_BYTES: u64 = 1 << 30;
/// Linkers start a thread for each core.
const TASKS: u32 = 1024;
const MESSAGE_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub toolchain: &'a Toolchain,
    pub environment: &'a Environment,
    pub command: &'a Words,
    pub sources: &'a Sources,
    /// What a shortcut has prepared, which the command knows as `{prepared}`.
    pub prepared: Option<&'a Path>,
}

/// Runs a command on the grader's own files once, and returns the folder with what it made.
pub type Prepare<'a> = &'a dyn Fn(&mut Worker<'_>, &Words, &Sources) -> Option<PathBuf>;

impl Compilation<'_> {
    /// The build cache's key. It covers the sandbox's level, since an unconfined build could have
    /// read the answers.
    pub fn key(&self) -> String {
        let Self { toolchain, environment, command, sources, prepared: _ } = *self;
        digest::of(&(toolchain, environment, command, sources.digest()))
    }

    pub fn run(&self, worker: &mut Worker<'_>) -> Result<CompilerOutput, BuildFailure> {
        let session = worker.session();
        let (time, memory) = self.environment.build_limits;
        let limits = Limits::new(time.0, memory.0, MESSAGE_BYTES);
        let outcome = worker.run_with_load_retry(limits, |runner, limits| {
            let folder = runner.fresh_folder()?;
            // The compiler may run as another user.
            self.sources.write_to(&folder, 0o777)?;
            let launch = self.launch(&folder);
            let mut messages = StreamExcerpt::default();
            let io = Io::new(File::open("/dev/null")?, &mut messages);
            let execution = runner.run(&launch, limits, io, &|| session.is_interrupted())?;
            messages.write_all(&execution.stderr.clone().into_bytes())?;
            Ok((execution, (folder, messages.into_bytes())))
        });
        if outcome.is_err() {
            check_disk_space().map_err(Broken)?;
        }
        let (execution, (folder, messages)) = outcome.context("The compiler could not be run")?;
        let Some(cause) = failure(&execution, &limits)? else {
            // A Makefile can overlook a failed write, and what it left would be cached for good.
            return check_disk_is_writable()
                .map(|()| CompilerOutput { folder, messages })
                .map_err(Broken);
        };
        check_disk_space().map_err(Broken)?;
        check_ulimits(&execution, &limits, Some(&build_policy(RunPolicy::default())))
            .map_err(|cause| Broken(format!("{cause}\n{}", compiler_excerpt(&messages))))?;
        if execution.stop.is_none() {
            let (language, termination) = (&self.toolchain.language, execution.termination);
            check_compiler(termination, &messages, language, self.sources).map_err(Broken)?;
        }
        Err(BuildFailure::Rejected { cause, messages: compiler_excerpt(&messages) })
    }

    fn placeholders(&self, folder: &Path) -> Placeholders {
        let (language, environment) = (&self.toolchain.language, self.environment);
        let Sources { main, compiled, files, compiles_c_as_c, cargo, .. } = self.sources;
        // With `./` in front, no name can pass for a flag.
        let here = |name: &Path| Path::new(".").join(name);
        let has_extension = |file: &Path, any: &[String]| any.contains(&files::extension(file));
        let siblings = compiled.iter().filter(|file| file.parent() == main.parent());
        let headers = files.keys().filter(|file| has_extension(file, &language.companions));
        let header_dirs = BTreeSet::from_iter(headers.flat_map(|file| file.ancestors().skip(1)));
        let mut sources: Vec<OsString> = compiled.iter().map(|file| here(file).into()).collect();
        if *compiles_c_as_c {
            let others = &language.also_compiles;
            let apart = sources.extract_if(.., |file| has_extension(file.as_ref(), others));
            let values = Placeholders::default().with_all("{sources}", apart);
            sources.extend(values.fill(&language.also_apart.0));
        }
        Placeholders::default()
            .with("{main}", here(main))
            .with_all("{tool}", self.toolchain.tool())
            .with_all("{prepared}", self.prepared)
            .with("{exe}", here(EXECUTABLE.as_ref()))
            .with("{dir}", program_folder(environment.sandbox.level, folder))
            .with("{edition}", cargo.edition.as_deref().unwrap_or(DEFAULT_RUST_EDITION))
            .with_all("{sources}", sources)
            .with_all("{siblings}", siblings.map(|file| here(file)))
            .with_all("{header_dirs}", header_dirs.into_iter().map(here))
            .with_memory(environment.build_limits.1.0, 0)
    }

    pub fn arguments(&self, folder: &Path) -> Vec<OsString> {
        self.toolchain.command(self.command, &self.placeholders(folder))
    }

    pub fn launch(&self, folder: &Path) -> Arc<Launch> {
        let (toolchain, values) = (self.toolchain, self.placeholders(folder));
        let usual = toolchain.run_policy(&self.environment.sandbox, folder, &values);
        let mut policy = build_policy(usual);
        if let Some(prepared) = self.prepared {
            policy.readable.push(prepared.into());
            // With fewer page faults, the compiler and the linker take about a tenth less time.
            let tunables = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216";
            policy.environment.push(("GLIBC_TUNABLES".into(), tunables.into()));
        }
        Arc::new(Launch::new(toolchain.command(self.command, &values), Some(policy)))
    }
}

fn build_policy(usual: RunPolicy) -> RunPolicy {
    RunPolicy { is_build: true, scratch_bytes: DISK_BYTES, tasks: TASKS, ..usual }
}

pub fn low_build_ulimits(time: Time, memory: Size) -> Vec<String> {
    let limits = Limits::new(time.0, memory.0, MESSAGE_BYTES);
    low_ulimits(&limits, Some(&build_policy(RunPolicy::default())))
}

/// Why the build failed, if it did.
fn failure(execution: &Execution, limits: &Limits) -> Result<Option<Rejection>, BuildFailure> {
    let broken = |cause: &str| Err(Broken(cause.to_owned()));
    let limit = match execution.stop {
        Some(Stop::Cpu) => text::duration(limits.cpu) + " of CPU time ([build] time)",
        Some(Stop::Wall) => text::duration(limits.wall) + " of waiting",
        Some(Stop::Memory) => text::size(limits.memory_bytes) + " of memory ([build] memory)",
        Some(Stop::Output | Stop::Stderr) => text::size(MESSAGE_BYTES) + " of messages",
        Some(Stop::Tasks) => format!("{TASKS} processes and threads"),
        Some(Stop::Scratch) => text::size(DISK_BYTES) + " of files",
        Some(Stop::Starved) => return broken("The machine was too busy to finish the build"),
        Some(Stop::Cancelled) => return broken("The build was interrupted"),
        None if execution.termination == Termination::Exit(0) => return Ok(None),
        None => return Ok(Some(Rejection::CompileError)),
    };
    Ok(Some(Rejection::OverLimit(limit)))
}

pub struct CompilerOutput {
    /// Has the sources and all that was made of them. It lasts until the worker's next build.
    pub folder: PathBuf,
    pub messages: Vec<u8>,
}

impl CompilerOutput {
    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        copy_build(&self.folder, folder)?;
        if self.messages.is_empty() {
            Ok(())
        } else {
            files::write_and_sync(&File::create(folder.join(MESSAGES))?, &*self.messages)
        }
    }
}

/// Copies the ordinary files of a finished build. Links could lead anywhere, so are left out.
fn copy_build(from: &Path, to: &Path) -> io::Result<()> {
    let mut bytes_left = DISK_BYTES;
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir(&copy)?;
        } else if entry.file_type().is_file() {
            // A sparse file takes no room until it is copied.
            let size = fs::metadata(entry.path())?.len();
            bytes_left = bytes_left.checked_sub(size).ok_or(io::ErrorKind::FileTooLarge)?;
            files::write_and_sync(&File::create_new(&copy)?, File::open(entry.path())?)?;
        } else {
            continue;
        }
        fs::set_permissions(&copy, Permissions::from_mode(0o755))?;
    }
    Ok(())
}
