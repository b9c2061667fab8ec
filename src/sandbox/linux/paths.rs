//! Turns a view's readable and hidden paths into the points at which access changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::sandbox::exposure::SYSTEM_PATHS;
use crate::sandbox::spec::RunPolicy;

pub const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Paths {
    /// Real paths, parents first, each with whether it is readable. Each differs in that from the
    /// nearest one above it, and what lies below none is unreadable.
    pub boundaries: Vec<(PathBuf, bool)>,
    /// Readable paths that were named through a link, with where they lead.
    pub aliases: BTreeMap<PathBuf, PathBuf>,
}

impl Paths {
    pub fn of(view: &RunPolicy) -> Self {
        let mut marks = BTreeMap::new();
        let mut paths = Self::default();
        for hidden in view.hidden.iter().filter_map(|path| Path::new(path).canonicalize().ok()) {
            marks.insert(hidden, false);
        }
        let readable =
            SYSTEM_PATHS.iter().map(Path::new).chain(view.readable.iter().map(Path::new));
        for named in readable {
            let Ok(real) = named.canonicalize() else { continue };
            if real != named {
                paths.aliases.insert(named.to_owned(), real.clone());
            }
            marks.insert(real, true);
        }
        for (path, is_readable) in marks {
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
        self.boundaries
            .iter()
            .filter(move |(below, is_readable)| !is_readable && below.starts_with(path))
            .map(|(below, _)| below.as_path())
    }
}
