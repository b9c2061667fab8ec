//! The server's state on Linux: the loaded program, its confinement and its processes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::fs::{FileType, Mode, fstat};
use rustix::process::{self, DumpableBehavior, Pid, Resource, WaitOptions};

use super::identity::Identity;
use super::landlock::{Grants, Landlock};
use super::namespaces::Namespaces;
use super::paths::{DEVICES, PathAccess};
use super::root::{RootMount, SCRATCH_MOUNT};
use super::seccomp::{self, ProgramFilters};
use super::spawn::{Confinement, ExecArguments, SpawnPlan, c_string, set_blocked_signals, spawn};
use super::supervisor::Supervisor;
use super::tree::ProcessTree;
use crate::model::{Refusal, SandboxLevel};
use crate::sandbox::command::{ResolvedCommand, ResourceLimits};
use crate::sandbox::folders::Scratch;
use crate::sandbox::posix;
use crate::sandbox::spec::{Launch, Limits, PROGRAM_MOUNT, RunPolicy};
use crate::sandbox::usage::{ReapedUsage, Sample};

/// Headroom for the user's other processes, where `RLIMIT_NPROC` counts those too.
const SPARE_TASKS: u64 = 1024;
const BUSY_EXECUTABLE_TRIES: u32 = 100;

pub struct Executor {
    level: SandboxLevel,
    home: PathBuf,
    /// Present at the `full` level.
    jail: Option<(Namespaces, RootMount)>,
    landlock: Option<Landlock>,
    identity: Identity,
    /// Absent at the `off` level, and where the kernel gives no seccomp listener.
    supervisor: Option<Supervisor>,
    loaded: Option<LoadedProgram>,
    /// The case file that the program may read, when its input was too large to copy.
    input: Option<PathBuf>,
    /// The program's terminal, which it may reopen as `/dev/stdin` or `/dev/stdout`.
    terminal: Option<PathBuf>,
    /// The stack that a child uses until it execs.
    child_stack: Vec<u8>,
    child_exits: File,
    tree: ProcessTree,
}

struct LoadedProgram {
    resolved: ResolvedCommand,
    exec: ExecArguments,
    filters: ProgramFilters,
    /// `scratch` and `ruleset` are replaced together, as a Landlock rule is tied to an inode.
    scratch: Option<Scratch>,
    ruleset: Option<OwnedFd>,
}

impl Executor {
    pub fn new(level: SandboxLevel, home: &Path) -> Result<Self> {
        process::set_child_subreaper(Some(process::getpid()))?;
        let mut executor = Self {
            level,
            home: home.to_owned(),
            jail: None,
            landlock: None,
            identity: Identity::Same,
            supervisor: None,
            loaded: None,
            input: None,
            terminal: None,
            child_stack: Vec::new(),
            child_exits: child_exits()?,
            tree: ProcessTree::default(),
        };
        if level == SandboxLevel::Off {
            return Ok(executor);
        }
        executor.landlock = Landlock::detect();
        executor.identity = Identity::choose();
        process::umask(Mode::from_raw_mode(0o022));
        if level == SandboxLevel::Full {
            let ids = executor.identity.ids();
            executor.jail = Some((Namespaces::set_up()?, RootMount::new(home, ids)?));
        } else {
            executor.landlock.context("this kernel has no Landlock, or it is turned off")?;
        }
        let has_namespaces = executor.jail.is_some();
        let install_filters = || seccomp::install_shared(has_namespaces);
        executor.supervisor =
            Supervisor::start(executor.identity, has_namespaces, install_filters)?;
        // Keeps programs out of /proc/1/exe and the server's memory.
        process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        executor.self_test().context("a trial run failed")?;
        Ok(executor)
    }

    /// Confines a test process, and checks that it cannot open a hidden file.
    fn self_test(&mut self) -> Result<()> {
        let hidden = vec![self.home.clone().into()];
        let policy = RunPolicy { hidden, scratch_bytes: 4096, tasks: 1, ..RunPolicy::default() };
        let private = self.home.join("trial");
        File::create(&private)?;
        let (executable, policy) = (private.into(), Some(policy));
        self.load(Launch { executable, policy, ..Launch::default() })?;
        self.renew_scratch()?;
        let null = || File::open("/dev/null").map(OwnedFd::from);
        let limits = Limits::new(Duration::from_secs(1), 8 << 20, 0);
        let pid = self.start(&limits, &[null()?, null()?, null()?], true)?;
        let status = process::waitpid(Some(pid), WaitOptions::empty())?;
        ensure!(status.is_some_and(|(_, status)| status.exit_status() == Some(0)), "it was killed");
        Ok(())
    }

    pub fn load(&mut self, launch: Launch) -> Result<()> {
        // Setting up confinement is slow, so reuse it if only the command has changed.
        let is_reusable = launch.folder.is_none()
            && launch.policy.as_ref().is_some_and(|policy| !policy.is_build);
        let has_same_policy = |loaded: &LoadedProgram| {
            let last = &loaded.resolved.launch;
            is_reusable && last.policy == launch.policy && last.folder.is_none()
        };
        let (filters, scratch, ruleset) = match self.loaded.take().filter(has_same_policy) {
            Some(loaded) => (loaded.filters, loaded.scratch, loaded.ruleset),
            None => (self.apply_policy(&launch)?, None, None),
        };
        let scratch_path = match (&self.jail, &launch.folder) {
            (Some(_), _) => SCRATCH_MOUNT.into(),
            (None, Some(folder)) => folder.into(),
            (None, None) => self.home.join("scratch"),
        };
        let resolved = ResolvedCommand::new(launch, self.level, &scratch_path);
        let exec = ExecArguments::new(&resolved)?;
        self.loaded = Some(LoadedProgram { resolved, exec, filters, scratch, ruleset });
        Ok(())
    }

    fn apply_policy(&mut self, launch: &Launch) -> Result<ProgramFilters> {
        if self.level == SandboxLevel::Off {
            return Ok(ProgramFilters::default());
        }
        let policy = launch.policy.as_ref().context("a confined program needs a policy")?;
        let landlock_only = self.landlock.filter(|_| self.jail.is_none());
        let filters =
            ProgramFilters::new(landlock_only, self.supervisor.is_some(), policy.is_build)?;
        if let Some((_, root)) = &mut self.jail {
            root.mount_policy(policy)?;
        }
        Ok(filters)
    }

    pub fn policy(&self) -> Option<&RunPolicy> {
        self.loaded.as_ref()?.resolved.launch.policy.as_ref()
    }

    /// Returns the program's id and when it was started.
    pub fn spawn(&mut self, limits: &Limits, mut streams: [OwnedFd; 3]) -> Result<(Pid, Instant)> {
        self.tree.reset();
        if self.level != SandboxLevel::Off {
            self.allow_input(&mut streams[0])?;
            self.allow_terminal(&streams[0]);
        }
        self.renew_scratch()?;
        let started = Instant::now();
        Ok((self.start(limits, &streams, false)?, started))
    }

    /// If the input is a file on disk, lets the program reopen it read-only as `/dev/stdin`.
    /// Revokes access to the previous input.
    fn allow_input(&mut self, stdin: &mut OwnedFd) -> Result<()> {
        let file = fstat(&*stdin)?;
        let is_on_disk = file.st_nlink > 0 && FileType::from_raw_mode(file.st_mode).is_file();
        let read_path = || fs::read_link(format!("/proc/self/fd/{}", stdin.as_raw_fd()));
        let path = is_on_disk.then(read_path).transpose()?;
        if path.is_none() && self.input.is_none() {
            return Ok(());
        }
        self.input = path;
        if let Some((_, root)) = &self.jail {
            if let Some(file) = root.mount_input(self.input.as_deref())? {
                *stdin = file.into();
            }
        } else if let Some(loaded) = &mut self.loaded {
            // This makes `renew_scratch` build a new ruleset.
            loaded.scratch = None;
        }
        Ok(())
    }

    /// Revokes access to the previous terminal, as the next to be made may get its name.
    fn allow_terminal(&mut self, stdin: &OwnedFd) {
        let path = || format!("/proc/self/fd/{}", stdin.as_raw_fd()).into();
        let previous = std::mem::replace(&mut self.terminal, stdin.is_terminal().then(path));
        if self.terminal.is_some() {
            // If this fails, the program can still use the streams that it is given.
            let _ = fchown(stdin, Some(self.identity.ids().0), None);
        }
        if let Some(loaded) =
            self.loaded.as_mut().filter(|_| previous.is_some() || self.terminal.is_some())
        {
            loaded.scratch = None;
        }
    }

    fn given_folder(&self) -> Option<&Path> {
        self.loaded.as_ref()?.resolved.launch.folder.as_ref().map(Path::new)
    }

    fn renew_scratch(&mut self) -> Result<()> {
        let Some(policy) = self.policy() else { return Ok(()) };
        let current = self.loaded.as_ref().and_then(|loaded| loaded.scratch.as_ref());
        if current.is_some_and(Scratch::is_untouched) {
            return Ok(());
        }
        let scratch = match (&self.jail, self.given_folder()) {
            (Some((_, root)), None) => root.fresh_scratch(policy.scratch_bytes)?,
            (Some((_, root)), Some(folder)) => root.scratch_from(folder)?,
            (None, Some(folder)) => Scratch::adopt(folder.to_owned())?,
            (None, None) => Scratch::on_disk(self.home.join("scratch"))
                .context("cannot make a scratch folder")?,
        };
        let build = policy.program.as_ref().filter(|_| policy.is_build).map(Path::new);
        self.given_folder().into_iter().chain(build).for_each(|it| self.identity.hand_over(it));
        let grants = |landlock: Landlock| landlock.ruleset(&self.grants(policy, &scratch));
        let ruleset = self.landlock.map(grants).transpose()?;
        if let Some(supervisor) = &self.supervisor {
            let build = self.program_folder(policy).filter(|_| policy.is_build);
            let folders = [scratch.path.clone()].into_iter().chain(build);
            supervisor.set_own_folders(folders.collect(), policy.is_build);
        }
        if let Some(loaded) = &mut self.loaded {
            (loaded.scratch, loaded.ruleset) = (Some(scratch), ruleset);
        }
        Ok(())
    }

    /// Where the server sees the files that the program sees as its own.
    fn program_folder(&self, policy: &RunPolicy) -> Option<PathBuf> {
        let on_host = policy.program.as_ref()?;
        Some(self.jail.as_ref().map_or(on_host.into(), |(_, root)| root.at(PROGRAM_MOUNT)))
    }

    fn grants(&self, policy: &RunPolicy, scratch: &Scratch) -> Grants {
        let mut grants = Grants::default();
        grants.write.push(scratch.path.clone());
        grants.write.extend(DEVICES.map(PathBuf::from));
        grants.write.extend(self.terminal.clone());
        let program = self.program_folder(policy);
        if let Some((_, root)) = &self.jail {
            grants.read.push(root.path.clone());
        } else {
            grants.read_around_hidden(&PathAccess::of(policy));
            // Runtimes read /proc/self. Landlock still blocks other processes' private entries.
            grants.read.push("/proc".into());
            grants.read.extend(self.input.clone());
        }
        if policy.is_build { &mut grants.write } else { &mut grants.read }.extend(program);
        grants
    }

    fn start(&mut self, limits: &Limits, stdio: &[OwnedFd; 3], is_self_test: bool) -> Result<Pid> {
        let loaded = self.loaded.as_ref().context("no program is loaded")?;
        let mut resources = ResourceLimits::new(&loaded.resolved.launch, limits);
        if let Some(policy) = self.policy() {
            resources.add(Resource::Nproc, u64::from(policy.tasks) + self.other_tasks_counted());
        }
        let root = self.jail.as_ref().map(|(_, root)| c_string(&root.path)).transpose()?;
        let exec = &loaded.exec;
        let mut plan = SpawnPlan { exec, stdio, resources, confinement: None, is_self_test };
        let mut tries = 0;
        loop {
            if let Some((namespaces, _)) = &self.jail {
                namespaces.restart_pids();
            }
            self.supervisor.iter().for_each(Supervisor::expect_spawn);
            plan.confinement = (self.level != SandboxLevel::Off).then(|| Confinement {
                root: root.clone(),
                identity: &self.identity,
                ruleset: loaded.ruleset.as_ref(),
                filters: loaded.filters.clone(),
            });
            tries += 1;
            let is_busy = |error: &io::Error| error.kind() == io::ErrorKind::ExecutableFileBusy;
            match spawn(&mut plan, &mut self.child_stack) {
                // A process forked while the grader was writing the file keeps it open until exec.
                Err(error) if is_busy(&error) && tries < BUSY_EXECUTABLE_TRIES => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                result => return result.map_err(|error| loaded.resolved.start_failure(error)),
            }
        }
    }

    /// How many tasks besides the program's own `RLIMIT_NPROC` may be counting.
    fn other_tasks_counted(&self) -> u64 {
        let supervisor = u64::from(self.supervisor.is_some());
        match (&self.jail, &self.identity) {
            (Some(_), Identity::Same) => 1 + supervisor,
            (Some(_), Identity::Other { .. }) => supervisor,
            (None, identity) if identity.is_exclusive() => supervisor,
            // The limit is only a backstop then, and sampling enforces the cap.
            (None, _) => u64::from(rustix::system::sysinfo().procs) + SPARE_TASKS,
        }
    }

    /// Sleeps until a child ends or the time is up. Returns whether the runner sent a message.
    pub fn wait(&self, channel: BorrowedFd, timeout: Duration) -> bool {
        // If polling fails, the caller checks its children anyway and then calls again.
        let [has_message, has_exit] =
            posix::poll([channel, self.child_exits.as_fd()], timeout).unwrap_or_default();
        if has_exit {
            let _ = (&self.child_exits).read(&mut [0; size_of::<libc::signalfd_siginfo>()]);
        }
        has_message
    }

    pub fn sample(&mut self, peak_bytes: u64) -> Sample {
        self.tree.sample(peak_bytes)
    }

    pub fn uncapped_scratch(&self) -> Option<&Path> {
        let own = self.loaded.as_ref()?.scratch.as_ref().filter(|_| self.jail.is_none());
        self.given_folder().or(own.map(|scratch| &*scratch.path))
    }

    pub fn unlinked_bytes(&self) -> u64 {
        fs::metadata(&self.home).map_or(0, |home| self.tree.unlinked_bytes(home.dev()))
    }

    /// Orphans become the server's children, so with no child left the whole tree is gone.
    pub fn kill_tree(&mut self, main: Pid, has_children: bool, reaped: &mut ReapedUsage) {
        if has_children {
            self.tree.kill_all(Some(main), reaped);
        }
    }

    pub fn lacks_supervisor(&self) -> bool {
        self.level != SandboxLevel::Off && self.supervisor.is_none()
    }

    /// Call it after [`Self::kill_tree`]. Returns the system calls that the program was refused.
    pub fn end_case(&self) -> BTreeSet<Refusal> {
        self.supervisor.as_ref().map(Supervisor::end_case).unwrap_or_default()
    }

    /// Whether the scratch folder that the kernel caps has no room left.
    pub fn is_scratch_full(&self) -> bool {
        let scratch = self.loaded.as_ref().and_then(|loaded| loaded.scratch.as_ref());
        let capped = scratch.filter(|_| self.uncapped_scratch().is_none());
        let space = capped.and_then(|scratch| rustix::fs::statvfs(&scratch.path).ok());
        space.is_some_and(|space| space.f_bavail == 0 || space.f_favail == 0)
    }
}

/// A descriptor that becomes readable when a child ends.
fn child_exits() -> io::Result<File> {
    let signals = set_blocked_signals(&[libc::SIGCHLD]);
    // SAFETY: the set is a live local. No crate in use wraps signalfd.
    match unsafe { libc::signalfd(-1, &signals, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}
