//! Runs a compiler in the sandbox, under the build's own limits.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use walkdir::WalkDir;

use super::error::{BuildFailure, Rejection};
use super::machine_faults;
use super::precompiled::SEARCH_VARIABLE;
use super::runnable::Environment;
use super::sources::Sources;
use super::template::Placeholders;
use super::toolchain::Toolchain;
use crate::model::Words;
use crate::sandbox::{
    Execution, Io, Launch, Limits, RunPolicy, Stop, StreamExcerpt, Termination, Worker,
    program_folder,
};
use crate::util::{digest, files, text};

/// What `{exe}` is called.
pub const EXECUTABLE: &str = "a.out";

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
    /// A folder with a precompiled header, which makes the build faster and changes nothing else.
    pub headers: Option<&'a Path>,
}

impl Compilation<'_> {
    /// The build cache's key. It covers the sandbox's level, since an unconfined build could have
    /// read the answers.
    pub fn key(&self) -> String {
        let Self { toolchain, environment, command, sources, headers: _ } = *self;
        digest::of(&(toolchain, environment, command, sources.digest()))
    }

    /// Returns the folder with the sources and all that was made of them. It lasts until the
    /// worker's next build.
    pub fn run(&self, worker: &mut Worker<'_>) -> Result<PathBuf, BuildFailure> {
        let session = worker.session();
        let (time, memory) = self.environment.build_limits;
        let limits = Limits::new(time.0, memory.0, MESSAGE_BYTES);
        let outcome = worker.retry_alone_if_noisy(limits, |runner, limits| {
            let folder = runner.fresh_folder()?;
            // The compiler may run as another user.
            self.sources.write_to(&folder, 0o777)?;
            let launch = self.launch(&folder);
            let mut messages = StreamExcerpt::default();
            let is_cancelled = || session.is_interrupted();
            let execution = runner.run(
                &launch,
                limits,
                Io::new(File::open("/dev/null")?, &mut messages),
                &is_cancelled,
            )?;
            messages.write_all(&execution.stderr.clone().into_bytes())?;
            Ok((execution, (folder, messages.into_bytes())))
        });
        if outcome.is_err() {
            machine_faults::check_disk_space().map_err(BuildFailure::Broken)?;
        }
        let (execution, (folder, messages)) = outcome.context("The compiler could not be run")?;
        let Some(cause) = failure(&execution, &limits)? else {
            // A Makefile can overlook a failed write, and what it left would be cached for good.
            return machine_faults::check_disk_is_writable()
                .map(|()| folder)
                .map_err(BuildFailure::Broken);
        };
        machine_faults::check_disk_space().map_err(BuildFailure::Broken)?;
        if execution.stop.is_none() {
            machine_faults::check_compiler(
                execution.termination,
                &messages,
                &self.toolchain.language,
                self.sources,
            )
            .map_err(BuildFailure::Broken)?;
        }
        Err(BuildFailure::Rejected { cause, messages: machine_faults::compiler_excerpt(&messages) })
    }

    fn launch(&self, folder: &Path) -> Arc<Launch> {
        let Self { toolchain, sources, environment, .. } = self;
        // With `./` in front, no name can pass for a flag.
        let here = |name: &Path| Path::new(".").join(name);
        let siblings =
            sources.compiled.iter().filter(|file| file.parent() == sources.main.parent());
        let headers = sources
            .files
            .keys()
            .filter(|file| toolchain.language.companions.contains(&files::extension(file)));
        let header_folders: BTreeSet<&Path> =
            headers.flat_map(|file| file.ancestors().skip(1)).collect();
        let (separate, together): (Vec<_>, Vec<_>) =
            sources.compiled.iter().map(|file| here(file)).partition(|file| {
                sources.compiles_separately
                    && toolchain.language.also_compiles.contains(&files::extension(file))
            });
        let separate = sources.compiles_separately.then(|| {
            Placeholders::default()
                .with_all("{sources}", separate)
                .fill(&toolchain.language.also_apart.0)
        });
        let on_command_line =
            together.into_iter().map(Into::into).chain(separate.unwrap_or_default());
        let values = Placeholders::default()
            .with("{main}", here(&sources.main))
            .with("{exe}", here(EXECUTABLE.as_ref()))
            .with("{dir}", program_folder(environment.sandbox.level, folder))
            .with_all("{sources}", on_command_line)
            .with_all("{siblings}", siblings.map(|file| here(file)))
            .with_all("{header_dirs}", header_folders.into_iter().map(here))
            .with_memory(environment.build_limits.1.0, 0);
        let mut policy = RunPolicy {
            is_build: true,
            scratch_bytes: DISK_BYTES,
            tasks: TASKS,
            ..toolchain.run_policy(&environment.sandbox, folder, &values)
        };
        if let Some(headers) =
            self.headers.filter(|_| !toolchain.language.env.contains_key(SEARCH_VARIABLE))
        {
            policy.readable.push(headers.into());
            policy.environment.push((SEARCH_VARIABLE.into(), headers.into()));
        }
        Arc::new(Launch::new(toolchain.command(self.command, &values), Some(policy)))
    }
}

/// Why the build failed, if it did.
fn failure(execution: &Execution, limits: &Limits) -> Result<Option<Rejection>, BuildFailure> {
    let over = |limit: String| Ok(Some(Rejection::OverLimit(limit)));
    match execution.stop {
        Some(Stop::Cpu) => {
            over(format!("{} of CPU time ([build] time)", text::duration(limits.cpu)))
        }
        Some(Stop::Wall) => over(format!("{} of waiting", text::duration(limits.wall))),
        Some(Stop::Memory) => {
            over(format!("{} of memory ([build] memory)", text::size(limits.memory_bytes)))
        }
        Some(Stop::Stdout | Stop::Stderr) => {
            over(format!("{} of messages", text::size(MESSAGE_BYTES)))
        }
        Some(Stop::Tasks) => over(format!("{TASKS} processes and threads")),
        Some(Stop::Scratch) => over(format!("{} of files", text::size(DISK_BYTES))),
        Some(Stop::Starved) => {
            Err(BuildFailure::Broken("The machine was too busy to finish the build".to_owned()))
        }
        Some(Stop::Cancelled) => Err(BuildFailure::Broken("The build was interrupted".to_owned())),
        None if execution.termination == Termination::Exit(0) => Ok(None),
        None => Ok(Some(Rejection::CompileError)),
    }
}

/// Copies the ordinary files of a finished build. A link is the build's to aim, so none is followed.
pub fn copy_build(from: &Path, to: &Path) -> io::Result<()> {
    let mut bytes_left = DISK_BYTES;
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir(&copy)?;
        } else if entry.file_type().is_file() {
            // A sparse file takes no room until it is copied.
            bytes_left = bytes_left
                .checked_sub(fs::metadata(entry.path())?.len())
                .ok_or(io::ErrorKind::FileTooLarge)?;
            crate::util::files::fill(&File::create_new(&copy)?, File::open(entry.path())?)?;
        } else {
            continue;
        }
        fs::set_permissions(&copy, Permissions::from_mode(0o755))?;
    }
    Ok(())
}
