//! Turns a policy's readable and hidden paths into the points at which access changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::sandbox::spec::RunPolicy;
use crate::sandbox::system_paths::SYSTEM_PATHS;

pub const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct PathAccess {
    /// Canonical paths, parents first, and whether each is readable. A path takes the access of the
    /// nearest one above it, and is unreadable if there is none.
    pub boundaries: Vec<(PathBuf, bool)>,
    /// Readable paths that go through a symbolic link, and their canonical forms.
    pub aliases: BTreeMap<PathBuf, PathBuf>,
}

impl PathAccess {
    pub fn of(policy: &RunPolicy) -> Self {
        let hidden = policy.hidden.iter().filter_map(|path| Path::new(path).canonicalize().ok());
        let mut rules: BTreeMap<PathBuf, bool> = hidden.map(|path| (path, false)).collect();
        let mut paths = Self::default();
        let system = SYSTEM_PATHS.iter().map(Path::new);
        for named in system.chain(policy.readable.iter().map(Path::new)) {
            let Ok(real) = named.canonicalize() else { continue };
            if real != named {
                paths.aliases.insert(named.to_owned(), real.clone());
            }
            rules.insert(real, true);
        }
        for (path, is_readable) in rules {
            if paths.is_readable(&path) != is_readable {
                paths.boundaries.push((path, is_readable));
            }
        }
        paths
    }

    pub fn is_readable(&self, path: &Path) -> bool {
        let nearest = self.boundaries.iter().rev().find(|(above, _)| path.starts_with(above));
        nearest.is_some_and(|&(_, is_readable)| is_readable)
    }

    /// The hidden paths at or below `path`.
    pub fn hidden_below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        let hidden = self.boundaries.iter().filter(|(_, is_readable)| !is_readable);
        hidden.map(|(below, _)| below.as_path()).filter(move |below| below.starts_with(path))
    }
}
