//! Which user a confined program runs as, and with which capabilities.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::Path;

use rustix::process::{Gid, Uid, getegid, geteuid};
use rustix::thread::{
    CapabilitiesSecureBits, CapabilitySet, CapabilitySets, capabilities,
    configure_capability_in_ambient_set, set_capabilities, set_capabilities_secure_bits,
    set_thread_groups, set_thread_res_gid, set_thread_res_uid,
};
use walkdir::WalkDir;

/// User ids above those that distributions, systemd and container engines assign.
const UNUSED_IDS: Range<u64> = 0x7100_0000..0x7f00_0000;
const NOBODY: u64 = 65_534;

#[derive(Clone, Copy)]
pub enum Identity {
    /// The grader's own user, without capabilities.
    Same,
    /// `RLIMIT_NPROC` does not apply to root, so a root grader runs programs as another user.
    Other {
        id: u32,
        /// Lets them reach a toolchain in root's home. The sandbox still decides what is readable.
        capability: CapabilitySet,
    },
}

/// The ranges of ids that exist in this user namespace. `file` is `uid_map` or `gid_map`.
pub fn mapped_ids(file: &str) -> Vec<Range<u64>> {
    let Ok(map) = std::fs::read_to_string(format!("/proc/self/{file}")) else {
        // A kernel without user namespaces has every id.
        return std::iter::once(0..u64::from(u32::MAX)).collect();
    };
    let range = |line: &str| {
        let mut numbers = line.split_whitespace().map(|number| number.parse::<u64>().ok());
        let (start, count) = (numbers.next()??, numbers.nth(1)??);
        Some(start..start + count)
    };
    map.lines().filter_map(range).collect()
}

fn effective_capabilities() -> CapabilitySet {
    capabilities(None).map_or(CapabilitySet::empty(), |sets| sets.effective)
}

fn exists(id: u64) -> bool {
    ["uid_map", "gid_map"].iter().all(|file| mapped_ids(file).iter().any(|ids| ids.contains(&id)))
}

pub fn can_change_user() -> bool {
    let to_switch = CapabilitySet::SETUID | CapabilitySet::SETGID | CapabilitySet::SETPCAP;
    let needed = to_switch | CapabilitySet::KILL | CapabilitySet::DAC_OVERRIDE;
    geteuid().is_root() && effective_capabilities().contains(needed) && exists(NOBODY)
}

impl Identity {
    pub fn choose() -> Self {
        if !can_change_user() {
            return Self::Same;
        }
        let random = RandomState::new().hash_one(());
        let unused = UNUSED_IDS.start + random % (UNUSED_IDS.end - UNUSED_IDS.start);
        let id = if exists(unused) { unused } else { NOBODY } as u32;
        // Containers usually have only the broader of the two.
        let (narrow, broad) = (CapabilitySet::DAC_READ_SEARCH, CapabilitySet::DAC_OVERRIDE);
        let capability = if effective_capabilities().contains(narrow) { narrow } else { broad };
        Self::Other { id, capability }
    }

    /// The user and the group.
    pub fn ids(&self) -> (u32, u32) {
        match *self {
            Self::Same => (geteuid().as_raw(), getegid().as_raw()),
            Self::Other { id, .. } => (id, id),
        }
    }

    /// Makes the program the owner of what the grader has put in its folder, as it is when they
    /// are one user. Only an owner may change a file's mode or times.
    pub fn hand_over(&self, folder: &Path) {
        let &Self::Other { id, .. } = self else { return };
        for entry in WalkDir::new(folder).min_depth(1).into_iter().flatten() {
            // A file with another name may lie outside the folder too.
            let metadata = entry.path().symlink_metadata();
            if metadata.is_ok_and(|file| file.is_dir() || file.nlink() == 1) {
                // If this fails, the program can still read and write the file.
                let _ = lchown(entry.path(), Some(id), Some(id));
            }
        }
    }

    /// Whether no process outside this sandbox runs as the same user.
    pub fn is_exclusive(&self) -> bool {
        matches!(self, Self::Other { id, .. } if u64::from(*id) != NOBODY)
    }

    /// Changes only the calling thread. Allocates nothing, so it is safe between vfork and exec.
    pub fn apply(&self) -> rustix::io::Result<()> {
        let only = |set| CapabilitySets { effective: set, permitted: set, inheritable: set };
        let &Self::Other { id, capability } = self else {
            return set_capabilities(None, only(CapabilitySet::empty()));
        };
        // Keeps the capability through the change of user, and makes access(2) honour it.
        set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)?;
        let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
        set_thread_groups(&[])?;
        set_thread_res_gid(group, group, group)?;
        set_thread_res_uid(user, user, user)?;
        set_capabilities(None, only(capability))?;
        configure_capability_in_ambient_set(capability, true)
    }
}
