//! Landlock rulesets. They alone restrict file access at `basic`, and back up the mounts at `full`.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};

use super::paths::PathAccess;

/// Makes a new kernel act as an old one, to test what older systems get. 0 means no Landlock.
const ABI_CAP_VARIABLE: &str = "GRADER_LANDLOCK_ABI";
/// Later versions add nothing that seccomp does not deny already.
const NEWEST_ABI_USED: i32 = 6;

#[derive(Clone, Copy)]
pub struct Landlock(ABI);

/// What a ruleset allows.
#[derive(Default)]
pub struct Grants {
    pub read: Vec<PathBuf>,
    /// Folders whose names may be listed, but whose files have their own grants.
    pub list: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
}

impl Grants {
    /// Landlock has no deny rules, so a folder with a hidden path inside is granted entry by entry.
    pub fn read_around_hidden(&mut self, paths: &PathAccess) {
        let roots = paths.boundaries.iter().filter(|(_, is_readable)| *is_readable);
        let mut pending: Vec<PathBuf> = roots.map(|(path, _)| path.clone()).collect();
        while let Some(path) = pending.pop() {
            if paths.hidden_below(&path).next().is_none() {
                self.read.push(path);
            } else if paths.is_readable(&path) {
                // Skip links: access depends on the target's own grant.
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                pending.extend(entries.map(|entry| entry.path()).filter(|path| !path.is_symlink()));
                if !paths.hidden_below(&path).any(Path::is_dir) {
                    self.list.push(path);
                }
            }
        }
    }
}

/// The kernel's Landlock ABI, if it has one.
pub fn landlock_version() -> Option<i32> {
    const ASK_FOR_VERSION: u32 = 1;
    // SAFETY: with this flag the kernel reads no memory. The crate keeps its own probe private.
    let version = unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_FOR_VERSION)
    };
    let cap = std::env::var(ABI_CAP_VARIABLE).ok().and_then(|cap| cap.parse().ok());
    Some((version as i32).min(cap.unwrap_or(i32::MAX))).filter(|&version| version > 0)
}

impl Landlock {
    pub fn detect() -> Option<Self> {
        landlock_version().map(|version| Self(ABI::from(version.min(NEWEST_ABI_USED))))
    }

    pub fn stops_truncation(self) -> bool {
        AccessFs::from_all(self.0).contains(AccessFs::Truncate)
    }

    pub fn stops_signals(self) -> bool {
        Scope::from_all(self.0).contains(Scope::Signal)
    }

    pub fn ruleset(self, grants: &Grants) -> Result<OwnedFd> {
        let (all, read) = (AccessFs::from_all(self.0), AccessFs::from_read(self.0));
        let (list, on_files) = (AccessFs::ReadDir.into(), AccessFs::from_file(self.0));
        // By default the crate silently drops whatever the kernel does not support.
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let mut ruleset = strict.handle_access(all)?;
        if self.stops_signals() {
            ruleset = ruleset.scope(Scope::from_all(self.0))?;
        }
        let mut ruleset = ruleset.create()?;
        for (paths, access) in [(&grants.read, read), (&grants.list, list), (&grants.write, all)] {
            for path in paths {
                // Skip a path that the grader cannot open, since the program cannot either.
                let Ok(file) = PathFd::new(path) else { continue };
                let access = if path.is_dir() { access } else { access & on_files };
                ruleset = ruleset.add_rule(PathBeneath::new(file, access))?;
            }
        }
        Option::<OwnedFd>::from(ruleset).context("Landlock made no ruleset")
    }
}

/// Allocates nothing, so it is safe between vfork and exec, unlike the crate's own.
pub fn enforce(ruleset: &OwnedFd) -> std::io::Result<()> {
    // SAFETY: the call takes a descriptor that we own, and no pointer.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}
