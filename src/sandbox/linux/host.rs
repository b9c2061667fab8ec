//! The server's state on Linux: the walls around the loaded program, and its processes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags};
use rustix::process::{self, DumpableBehavior, Pid, Resource, WaitOptions};

use super::identity::Identity;
use super::landlock::{Grants, Landlock};
use super::namespaces::Namespaces;
use super::paths::{DEVICES, Paths};
use super::root::{Root, SCRATCH_MOUNT};
use super::seccomp::{self, OwnFilters};
use super::spawn::{Confinement, Image, Plan, Spawner, c_string, set_blocked_signals};
use super::tree::Tree;
use crate::model::SandboxLevel;
use crate::sandbox::helper::{Prepared, ResourceLimits, Sample, Scratch, Tally, poll_for};
use crate::sandbox::spec::{Launch, Limits, PROGRAM_MOUNT, RunPolicy};

/// Room for the user's other work where the kernel counts that together with the program's tasks.
const SPARE_TASKS: u64 = 1024;
const BUSY_EXECUTABLE_TRIES: u32 = 100;

pub struct Host {
    level: SandboxLevel,
    home: PathBuf,
    /// Present at the `full` level.
    jail: Option<(Namespaces, Root)>,
    landlock: Option<Landlock>,
    identity: Identity,
    loaded: Option<Loaded>,
    /// The case file that the program may read, when its input was too large to copy.
    input: Option<PathBuf>,
    spawner: Spawner,
    child_exits: File,
    tree: Tree,
}

struct Loaded {
    prepared: Prepared,
    image: Image,
    filters: OwnFilters,
    /// Made together, since a Landlock rule is tied to the very folder.
    scratch: Option<Scratch>,
    ruleset: Option<OwnedFd>,
}

impl Host {
    pub fn new(level: SandboxLevel, home: &Path) -> Result<Self> {
        process::set_child_subreaper(Some(process::getpid()))?;
        let mut host = Self {
            level,
            home: home.to_owned(),
            jail: None,
            landlock: None,
            identity: Identity::Same,
            loaded: None,
            input: None,
            spawner: Spawner::new(),
            child_exits: child_exits()?,
            tree: Tree::default(),
        };
        if level == SandboxLevel::Off {
            return Ok(host);
        }
        host.landlock = Landlock::detect();
        host.identity = Identity::choose();
        process::umask(rustix::fs::Mode::from_raw_mode(0o022));
        if level == SandboxLevel::Full {
            host.jail = Some((Namespaces::furnish()?, Root::new(home)?));
        } else {
            ensure!(host.landlock.is_some(), "this kernel has no Landlock, or it is turned off");
        }
        // Keeps programs out of /proc/1/exe and the server's memory.
        process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        seccomp::install_shared()?;
        host.hold_trial().context("a trial run failed")?;
        Ok(host)
    }

    /// Puts a process through every step, and has it confirm that a private folder is shut to it.
    fn hold_trial(&mut self) -> Result<()> {
        let hidden = vec![self.home.clone().into()];
        let view = RunPolicy { hidden, scratch_bytes: 4096, tasks: 1, ..RunPolicy::default() };
        let private = self.home.join("trial");
        File::create(&private)?;
        self.load(Launch { executable: private.into(), view: Some(view), ..Launch::default() })?;
        self.renew_scratch()?;
        let null = || File::open("/dev/null").map(OwnedFd::from);
        let limits = Limits::new(Duration::from_secs(1), 8 << 20, 0);
        let pid = self.start(&limits, &[null()?, null()?, null()?], true)?;
        let status = process::waitpid(Some(pid), WaitOptions::empty())?;
        ensure!(status.is_some_and(|(_, status)| status.exit_status() == Some(0)), "it was killed");
        Ok(())
    }

    pub fn load(&mut self, launch: Launch) -> Result<()> {
        // A program that only gets other arguments keeps its walls, which are costly to put up.
        let is_walled_alike = |loaded: &Loaded| {
            let last = &loaded.prepared.launch;
            last.view == launch.view
                && last.folder.is_none()
                && launch.folder.is_none()
                && launch.view.as_ref().is_some_and(|view| !view.is_build)
        };
        let (filters, kept_scratch, ruleset) = match self.loaded.take().filter(is_walled_alike) {
            Some(loaded) => (loaded.filters, loaded.scratch, loaded.ruleset),
            None => (self.put_up_walls(&launch)?, None, None),
        };
        let scratch = if self.jail.is_some() {
            SCRATCH_MOUNT.into()
        } else {
            launch.folder.as_ref().map_or_else(|| self.scratch_on_disk(), PathBuf::from)
        };
        let prepared = Prepared::new(launch, self.level, &scratch);
        let image = Image::new(&prepared)?;
        self.loaded = Some(Loaded { prepared, image, filters, scratch: kept_scratch, ruleset });
        Ok(())
    }

    fn put_up_walls(&mut self, launch: &Launch) -> Result<OwnFilters> {
        if self.level == SandboxLevel::Off {
            return Ok(OwnFilters::default());
        }
        let view = launch.view.as_ref().context("a confined program needs a view")?;
        let filters =
            OwnFilters::new(self.landlock.filter(|_| self.jail.is_none()), view.is_build)?;
        if let Some((_, root)) = &mut self.jail {
            root.show(view)?;
        }
        Ok(filters)
    }

    pub fn view(&self) -> Option<&RunPolicy> {
        self.loaded.as_ref()?.prepared.launch.view.as_ref()
    }

    /// Returns the program's id and when it was started.
    pub fn spawn(&mut self, limits: &Limits, mut streams: [OwnedFd; 3]) -> Result<(Pid, Instant)> {
        self.tree.forget_run();
        if self.level != SandboxLevel::Off {
            self.admit_input(&mut streams[0])?;
        }
        self.renew_scratch()?;
        let started = Instant::now();
        Ok((self.start(limits, &streams, false)?, started))
    }

    /// Lets the program reopen a real file as `/dev/stdin`, to read it only, and forgets the last.
    fn admit_input(&mut self, stdin: &mut OwnedFd) -> Result<()> {
        let file = rustix::fs::fstat(&*stdin)?;
        let is_a_real_file =
            file.st_nlink > 0 && rustix::fs::FileType::from_raw_mode(file.st_mode).is_file();
        let path = is_a_real_file
            .then(|| fs::read_link(format!("/proc/self/fd/{}", stdin.as_raw_fd())))
            .transpose()?;
        if path.is_none() && self.input.is_none() {
            return Ok(());
        }
        self.input = path;
        match (&self.jail, &mut self.loaded) {
            (Some((_, root)), _) => {
                if let Some(file) = root.show_input(self.input.as_deref())? {
                    *stdin = file.into();
                }
            }
            // A new scratch folder comes with a new ruleset.
            (None, Some(loaded)) => loaded.scratch = None,
            (None, None) => {}
        }
        Ok(())
    }

    fn given_folder(&self) -> Option<&Path> {
        self.loaded.as_ref()?.prepared.launch.folder.as_ref().map(Path::new)
    }

    fn scratch_on_disk(&self) -> PathBuf {
        self.home.join("scratch")
    }

    fn renew_scratch(&mut self) -> Result<()> {
        let Some(view) = self.view() else { return Ok(()) };
        let current = self.loaded.as_ref().and_then(|loaded| loaded.scratch.as_ref());
        if current.is_some_and(Scratch::is_untouched) {
            return Ok(());
        }
        let scratch = match (&self.jail, self.given_folder()) {
            (Some((_, root)), None) => root.fresh_scratch(view.scratch_bytes)?,
            (Some((_, root)), Some(folder)) => root.scratch_from(folder)?,
            (None, Some(folder)) => Scratch::adopt(folder.to_owned())?,
            (None, None) => {
                Scratch::on_disk(self.scratch_on_disk()).context("cannot make a scratch folder")?
            }
        };
        let grants = |landlock: Landlock| landlock.ruleset(&self.grants(view, &scratch));
        let ruleset = self.landlock.map(grants).transpose()?;
        if let Some(loaded) = &mut self.loaded {
            (loaded.scratch, loaded.ruleset) = (Some(scratch), ruleset);
        }
        Ok(())
    }

    fn grants(&self, view: &RunPolicy, scratch: &Scratch) -> Grants {
        let mut grants = Grants::default();
        grants.write.push(scratch.path().to_owned());
        grants.write.extend(DEVICES.map(PathBuf::from));
        let mut program = view.program.as_ref().map(PathBuf::from);
        if let Some((_, root)) = &self.jail {
            grants.read.push(root.path().to_owned());
            program = program.map(|_| root.at(PROGRAM_MOUNT));
        } else {
            grants.read_around_hidden(&Paths::of(view));
            // Runtimes read about themselves there. Landlock keeps others' private entries shut.
            grants.read.push("/proc".into());
            grants.read.extend(self.input.clone());
        }
        if view.is_build { &mut grants.write } else { &mut grants.read }.extend(program);
        grants
    }

    fn start(&mut self, limits: &Limits, streams: &[OwnedFd; 3], is_trial: bool) -> Result<Pid> {
        let loaded = self.loaded.as_ref().context("no program is loaded")?;
        let mut resources = ResourceLimits::new(&loaded.prepared.launch, limits);
        if let Some(view) = self.view() {
            resources.add(Resource::Nproc, u64::from(view.tasks) + self.tasks_counted_along());
        }
        let root =
            self.jail.as_ref().map(|(_, root)| c_string(root.path().as_os_str())).transpose()?;
        let mut plan =
            Plan { image: &loaded.image, streams, resources, confinement: None, is_trial };
        let mut tries = 0;
        loop {
            if let Some((namespaces, _)) = &self.jail {
                namespaces.restart_pids();
            }
            plan.confinement = (self.level != SandboxLevel::Off).then(|| Confinement {
                root: root.clone(),
                identity: &self.identity,
                ruleset: loaded.ruleset.as_ref(),
                filters: loaded.filters.for_one_process(),
            });
            tries += 1;
            match self.spawner.spawn(&mut plan) {
                // A process that the grader forked while writing the file holds it until its exec.
                Err(error)
                    if error.kind() == io::ErrorKind::ExecutableFileBusy
                        && tries < BUSY_EXECUTABLE_TRIES =>
                {
                    std::thread::sleep(Duration::from_millis(10));
                }
                result => return result.map_err(|error| loaded.prepared.start_failure(error)),
            }
        }
    }

    /// How many tasks besides the program's own `RLIMIT_NPROC` may be counting.
    fn tasks_counted_along(&self) -> u64 {
        match (&self.jail, &self.identity) {
            (Some(_), Identity::Same) => 1,
            (Some(_), Identity::Other { .. }) => 0,
            (None, identity) if identity.is_exclusive() => 0,
            // The limit is only a backstop then, and sampling enforces the cap.
            (None, _) => u64::from(rustix::system::sysinfo().procs) + SPARE_TASKS,
        }
    }

    /// Sleeps until a child ends or the time is up. Returns whether the runner has something to say.
    pub fn wait(&self, channel: BorrowedFd<'_>, timeout: Duration) -> bool {
        let mut watched = [channel, self.child_exits.as_fd()]
            .map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::IN));
        // After a failure the caller looks at its children, and calls again.
        let _ = poll_for(&mut watched, timeout);
        if !watched[1].revents().is_empty() {
            let _ = (&self.child_exits).read(&mut [0; size_of::<libc::signalfd_siginfo>()]);
        }
        !watched[0].revents().is_empty()
    }

    pub fn sample(&mut self, peak_bytes: u64) -> Sample {
        self.tree.sample(peak_bytes)
    }

    pub fn uncapped_scratch(&self) -> Option<&Path> {
        let own = self.loaded.as_ref()?.scratch.as_ref().filter(|_| self.jail.is_none());
        self.given_folder().or(own.map(Scratch::path))
    }

    pub fn unlinked_bytes(&self) -> u64 {
        fs::metadata(&self.home).map_or(0, |home| self.tree.unlinked_bytes(home.dev()))
    }

    /// Orphans become the server's children, so with no child left the whole tree is gone.
    pub fn end_tree(&mut self, main: Pid, has_children: bool, tally: &mut Tally) {
        if has_children {
            self.tree.end(Some(main), tally);
        }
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
