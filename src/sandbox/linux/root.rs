//! The read-only root that programs see at the `full` level, in the server's mount namespace.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use libc::{AT_FDCWD, AT_RECURSIVE, SYS_mount_setattr};
use rustix::mount::{MountFlags, UnmountFlags, mount, mount_bind_recursive, unmount};

use super::paths::{DEVICES, PathAccess};
use super::spawn::c_string;
use crate::sandbox::folders::Scratch;
use crate::sandbox::spec::{PROGRAM_MOUNT, RunPolicy};

pub const SCRATCH_MOUNT: &str = "/playground";

const INPUT_MOUNT: &str = "/input";
const LOCK_TABLE: &str = "/proc/locks";
/// The same as `USER` in a program's environment.
const USER_NAME: &str = "student";

const LINKS: [(&str, &str); 6] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/shm", SCRATCH_MOUNT),
    ("/tmp", SCRATCH_MOUNT),
];

pub struct RootMount {
    pub path: PathBuf,
    /// What is mounted there now.
    paths: Option<PathAccess>,
    /// The user and the group that programs run as.
    ids: (u32, u32),
}

impl RootMount {
    pub fn new(home: &Path, ids: (u32, u32)) -> io::Result<Self> {
        let path = home.join("root");
        fs::create_dir(&path)?;
        Ok(Self { path, paths: None, ids })
    }

    /// Unmounts whatever is at `inside`, and returns [`Self::at`] for it.
    fn vacate(&self, inside: &str) -> io::Result<PathBuf> {
        let target = self.at(inside);
        match unmount(&target, UnmountFlags::DETACH) {
            Ok(()) | Err(rustix::io::Errno::INVAL) => Ok(target),
            Err(error) => Err(error.into()),
        }
    }

    /// Converts a path inside the sandbox to the server's path for it.
    pub fn at(&self, inside: impl AsRef<Path>) -> PathBuf {
        let inside = inside.as_ref();
        self.path.join(inside.strip_prefix("/").unwrap_or(inside))
    }

    /// Mounts what the policy allows. If the paths are unchanged, only the program is remounted.
    pub fn mount_policy(&mut self, policy: &RunPolicy) -> Result<()> {
        let paths = PathAccess::of(policy);
        if self.paths.as_ref() != Some(&paths) {
            self.paths = None;
            self.build(&paths)?;
            self.paths = Some(paths);
        }
        let target = self.vacate(PROGRAM_MOUNT)?;
        if let Some(program) = &policy.program {
            mount_bind_recursive(program, &target).context("cannot mount the program's folder")?;
            let access = if policy.is_build { 0 } else { libc::MOUNT_ATTR_RDONLY };
            restrict(&target, access | libc::MOUNT_ATTR_NOSUID | libc::MOUNT_ATTR_NODEV)?;
        }
        Ok(())
    }

    /// Opens a file through a read-only mount, which replaces the previous input's.
    pub fn mount_input(&self, file: Option<&Path>) -> Result<Option<File>> {
        let target = self.vacate(INPUT_MOUNT)?;
        let Some(file) = file else { return Ok(None) };
        mount_bind_recursive(file, &target)
            .with_context(|| format!("cannot mount {}", file.display()))?;
        restrict(&target, libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOEXEC)?;
        Ok(Some(File::open(target)?))
    }

    pub fn fresh_scratch(&self, bytes: u64) -> Result<Scratch> {
        let target = self.vacate(SCRATCH_MOUNT)?;
        // A size of zero would mean no limit.
        let options = format!("size={},nr_inodes={},mode=777", bytes.max(1), bytes / 4096 + 16);
        mount_tmpfs(&target, &options).context("cannot mount a scratch folder")?;
        Ok(Scratch::adopt(target)?)
    }

    pub fn scratch_from(&self, folder: &Path) -> Result<Scratch> {
        let target = self.vacate(SCRATCH_MOUNT)?;
        mount_bind_recursive(folder, &target).context("cannot mount the working folder")?;
        restrict(&target, libc::MOUNT_ATTR_NOSUID | libc::MOUNT_ATTR_NODEV)?;
        Ok(Scratch::adopt(target)?)
    }

    fn build(&self, paths: &PathAccess) -> Result<()> {
        self.vacate("/")?;
        mount_tmpfs(&self.path, "mode=755").context("cannot mount a new root")?;
        let reserved = [PROGRAM_MOUNT, SCRATCH_MOUNT, INPUT_MOUNT];
        if let Some(name) = reserved.iter().find(|name| paths.is_readable(name.as_ref())) {
            bail!(
                "{name} cannot be exposed, as the full sandbox uses that name; use --sandbox basic"
            );
        }
        fs::create_dir(self.at(PROGRAM_MOUNT))?;
        fs::create_dir(self.at(SCRATCH_MOUNT))?;
        File::create_new(self.at(INPUT_MOUNT))?;
        self.name_the_user()?;
        for path in DEVICES.into_iter().chain(["/proc"]) {
            self.expose(path.as_ref())?;
        }
        // It lists the OFD locks of the whole machine, so one sandbox could signal to another.
        if Path::new(LOCK_TABLE).exists() {
            self.mask(LOCK_TABLE.as_ref())?;
        }
        for (path, is_readable) in &paths.boundaries {
            if *is_readable { self.expose(path) } else { self.mask(path) }?;
        }
        let aliases = paths.aliases.iter().map(|(name, real)| (name.as_path(), real.as_path()));
        for (name, target) in aliases.chain(LINKS.map(|(name, to)| (name.as_ref(), to.as_ref()))) {
            // Inside an exposed folder the host's own link shows, and nothing may be written there.
            if !paths.is_readable(name) {
                self.link(name, target)?;
            }
        }
        restrict(&self.path, libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID)
    }

    /// Writes a user database for `whoami` and `getpwuid`. This comes before any mount, so it never
    /// writes in a host's folder, and an exposed `/etc` covers it.
    fn name_the_user(&self) -> io::Result<()> {
        let (user, group) = self.ids;
        fs::create_dir(self.at("/etc"))?;
        let account = format!("{USER_NAME}:x:{user}:{group}::{SCRATCH_MOUNT}:/bin/sh\n");
        fs::write(self.at("/etc/passwd"), account)?;
        fs::write(self.at("/etc/group"), format!("{USER_NAME}:x:{group}:\n"))
    }

    fn expose(&self, path: &Path) -> Result<()> {
        let target = self.at(path);
        let bind = || {
            if path.is_dir() {
                fs::create_dir_all(&target)?;
            } else if !target.exists() {
                fs::create_dir_all(target.parent().unwrap_or(&self.path))?;
                File::create_new(&target)?;
            }
            io::Result::Ok(mount_bind_recursive(path, &target)?)
        };
        bind().with_context(|| format!("cannot expose {}", path.display()))
    }

    fn mask(&self, path: &Path) -> Result<()> {
        let target = self.at(path);
        if path.is_dir() {
            return Ok(mount_tmpfs(&target, "mode=755")?);
        }
        // A device on a mount that forbids devices cannot be opened by anyone.
        mount_bind_recursive("/dev/null", &target)?;
        restrict(&target, libc::MOUNT_ATTR_NODEV)
    }

    /// Creates a symbolic link, unless the name is taken or could lead out of the new root.
    fn link(&self, name: &Path, target: &Path) -> io::Result<()> {
        let link = self.at(name);
        let may_lead_out = name.components().any(|part| part == Component::ParentDir)
            || name.ancestors().any(|above| self.at(above).is_symlink());
        if may_lead_out || link.exists() {
            return Ok(());
        }
        fs::create_dir_all(link.parent().unwrap_or(&self.path))?;
        symlink(target, link)
    }
}

fn mount_tmpfs(target: &Path, options: &str) -> io::Result<()> {
    let flags = MountFlags::NOSUID | MountFlags::NODEV;
    Ok(mount("tmpfs", target, "tmpfs", flags, CString::new(options)?.as_c_str())?)
}

/// Sets attributes on a mount and on all below it, which a remount would miss.
fn restrict(target: &Path, attributes: u64) -> Result<()> {
    let path = c_string(target)?;
    let change =
        libc::mount_attr { attr_set: attributes, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (pointer, size) = (&raw const change, size_of_val(&change));
    // SAFETY: both pointers are to live locals, and the size is the structure's own. No crate in
    // use wraps this call.
    let result = unsafe {
        libc::syscall(SYS_mount_setattr, AT_FDCWD, path.as_ptr(), AT_RECURSIVE, pointer, size)
    };
    ensure!(result == 0, "cannot make a mount read-only: {}", io::Error::last_os_error());
    Ok(())
}
