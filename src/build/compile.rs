//! Runs a compiler in the sandbox, under the build's own limits.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use walkdir::WalkDir;

use super::policy::SandboxPolicy;
use super::precompiled::SEARCH_VARIABLE;
use super::stage::Staged;
use super::template::Values;
use super::toolchain::Toolchain;
use super::{BuildFailure, disk_space};
use crate::config::BuildTable;
use crate::model::{SandboxLevel, Words};
use crate::sandbox::{
    Captured, Execution, Io, Launch, Limits, RunPolicy, Stop, Termination, Worker, program_folder,
};
use crate::util::{files, text};

/// What `{exe}` is called.
pub const EXECUTABLE: &str = "a.out";

pub const DID_NOT_COMPILE: &str = "The program did not compile";

const DISK_BYTES: u64 = 1 << 30;
/// Linkers start a thread for each core.
const TASKS: u32 = 1024;
const MESSAGE_BYTES: u64 = 64 << 20;
const MESSAGE_LINES: usize = 40;

#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub toolchain: &'a Toolchain,
    pub command: &'a Words,
    pub staged: &'a Staged,
    pub policy: &'a SandboxPolicy,
    pub limits: BuildTable,
    /// A folder with a precompiled header.
    pub headers: Option<&'a Path>,
}

impl Compilation<'_> {
    /// Returns the folder with the sources and all that was made of them. It lasts until the
    /// worker's next build.
    pub fn run(&self, worker: &mut Worker<'_>) -> Result<PathBuf, BuildFailure> {
        let session = worker.session();
        let limits = Limits::new(self.limits.time.0, self.limits.memory.0, MESSAGE_BYTES);
        let outcome = worker.retry_alone_if_noisy(limits, |runner, limits| {
            let folder = runner.fresh_folder()?;
            // The compiler may run as another user.
            self.staged.write_to(&folder, 0o777)?;
            let launch = self.launch(&folder, session.level());
            let mut messages = Captured::default();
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
            disk_space::check_room().map_err(BuildFailure::Broken)?;
        }
        let (execution, (folder, messages)) = outcome.context("The compiler could not be run")?;
        let Some(cause) = failure(&execution, &limits)? else {
            // A Makefile can overlook a failed write, and what it left would be cached for good.
            return disk_space::check_writable().map(|()| folder).map_err(BuildFailure::Broken);
        };
        disk_space::check_room().map_err(BuildFailure::Broken)?;
        if execution.stop.is_none() {
            disk_space::check_messages(&messages).map_err(BuildFailure::Broken)?;
        }
        let messages = text::excerpt(&messages, MESSAGE_LINES, 3, 200);
        if execution.stop.is_none() && was_killed(execution.termination, &messages) {
            return Err(BuildFailure::Broken(format!(
                "The compiler was killed, perhaps because the machine or the job ran out of memory. Try again.\n{messages}"
            )));
        }
        if self.toolchain.language.missing_tool.iter().any(|sign| messages.contains(sign)) {
            return Err(BuildFailure::Broken(format!(
                "The build calls a tool that is not installed, or not in the system's folders. Install the one named here:\n{messages}"
            )));
        }
        Err(BuildFailure::Rejected { cause, messages })
    }

    fn launch(&self, folder: &Path, level: SandboxLevel) -> Arc<Launch> {
        let Self { toolchain, staged, .. } = self;
        // With `./` in front, no name can pass for a flag.
        let here = |name: &Path| Path::new(".").join(name);
        let siblings = staged.compiled.iter().filter(|file| file.parent() == staged.main.parent());
        let headers = staged
            .files
            .keys()
            .filter(|file| toolchain.language.companions.contains(&files::extension(file)));
        let header_folders: BTreeSet<&Path> =
            headers.flat_map(|file| file.ancestors().skip(1)).collect();
        let (apart, together): (Vec<_>, Vec<_>) =
            staged.compiled.iter().map(|file| here(file)).partition(|file| {
                staged.compiles_separately
                    && toolchain.language.also_compiles.contains(&files::extension(file))
            });
        let apart = staged.compiles_separately.then(|| {
            Values::default().with_all("{sources}", apart).fill(&toolchain.language.also_apart.0)
        });
        let sources = together.into_iter().map(Into::into).chain(apart.unwrap_or_default());
        let values = Values::default()
            .with("{main}", here(&staged.main))
            .with("{exe}", here(EXECUTABLE.as_ref()))
            .with("{dir}", program_folder(level, folder))
            .with_all("{sources}", sources)
            .with_all("{siblings}", siblings.map(|file| here(file)))
            .with_all("{header_dirs}", header_folders.into_iter().map(here))
            .with_memory(self.limits.memory.0, 0);
        let mut view = RunPolicy {
            is_build: true,
            scratch_bytes: DISK_BYTES,
            tasks: TASKS,
            ..toolchain.view(self.policy, folder, &values)
        };
        if let Some(headers) =
            self.headers.filter(|_| !toolchain.language.env.contains_key(SEARCH_VARIABLE))
        {
            view.readable.push(headers.into());
            view.environment.push((SEARCH_VARIABLE.into(), headers.into()));
        }
        Arc::new(Launch::new(toolchain.command(self.command, &values), Some(view)))
    }
}

/// A driver or `make` outlives the compiler proper, and tells of its end. So do a shell and Java,
/// by 128 more than the signal.
fn was_killed(termination: Termination, messages: &str) -> bool {
    let signs =
        ["Killed signal terminated", "Terminated signal terminated", "] Killed", "] Terminated"];
    let is_passed_on = matches!(termination, Termination::Exit(status) if Termination::Signal(status - 128).is_a_kill());
    termination.is_a_kill() || is_passed_on || signs.iter().any(|sign| messages.contains(sign))
}

/// Whether the same build would fail again, whatever is installed meanwhile or however busy the
/// machine is.
pub fn is_lasting(cause: &str, messages: &str) -> bool {
    let depends_on_the_machine = [
        "No such file",
        "cannot find -l",
        "does not exist",
        "Killed",
        "Terminated",
        "SIGTERM",
        "SIGKILL",
        "signal: ",
    ];
    cause == DID_NOT_COMPILE && !depends_on_the_machine.iter().any(|sign| messages.contains(sign))
}

/// Why the build failed, if it did.
fn failure(execution: &Execution, limits: &Limits) -> Result<Option<String>, BuildFailure> {
    let over = |what: String| Ok(Some(format!("The compiler was stopped at its limit of {what}")));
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
        None => Ok(Some(DID_NOT_COMPILE.to_owned())),
    }
}

/// Copies the ordinary files of a finished build. A link is the build's to aim, so none is followed.
pub fn copy_products(from: &Path, to: &Path) -> io::Result<()> {
    let mut room = DISK_BYTES;
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir(&copy)?;
        } else if entry.file_type().is_file() {
            // A sparse file takes no room until it is copied.
            room = room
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
