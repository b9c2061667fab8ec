//! Notices a change to the tools and libraries that programs are built and run with.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use globset::Glob;
use walkdir::{DirEntry, WalkDir};

use crate::sandbox::is_system_path;
use crate::util::digest;
use crate::util::files::{self, Stamp};

/// What compilers search by default, each with how deep to look. A folder's stamp shows a file that
/// was added to it, and a package manager's list shows all that it installed.
const FOR_BUILDS: [(&str, usize); 9] = [
    ("/usr/local/include", usize::MAX),
    ("/usr/local/lib", 1),
    ("/usr/include", 1),
    ("/usr/lib", 1),
    ("/var/lib/dpkg/status", 0),
    ("/var/lib/rpm", 1),
    ("/usr/lib/sysimage/rpm", 1),
    ("/var/lib/pacman/local", 0),
    ("/lib/apk/db/installed", 0),
];
/// Where interpreters find libraries that no package manager installed.
const FOR_RUNS: [&str; 3] = ["/usr/local", "/usr/lib/python3*", "/usr/lib/node_modules"];

/// A digest of `paths` and, if the language `compiles`, of the system's headers and libraries. Those
/// take about a millisecond.
pub fn for_builds(
    paths: impl Iterator<Item = PathBuf>,
    compiles: bool,
    hidden: &[PathBuf],
) -> String {
    stamp(paths.map(|path| (path, usize::MAX)).chain(system_trees().filter(|_| compiles)), hidden)
}

fn system_trees() -> impl Iterator<Item = (PathBuf, usize)> {
    FOR_BUILDS.into_iter().map(|(path, depth)| (PathBuf::from(path), depth))
}

/// A digest of everything in a toolchain's `homes`, such as a virtual environment. That can be
/// 100,000 files, so only a command that reuses outcomes asks for it.
pub fn for_runs(homes: &[PathBuf], hidden: &[PathBuf]) -> String {
    let own = homes.iter().filter(|home| !is_system_path(home) || home.iter().count() > 2);
    let system = FOR_RUNS.iter().flat_map(|pattern| expand(pattern.as_ref()));
    let all: BTreeSet<PathBuf> = own.cloned().chain(system).collect();
    stamp(all.into_iter().map(|path| (path, usize::MAX)).chain(system_trees()), hidden)
}

fn stamp(trees: impl Iterator<Item = (PathBuf, usize)>, hidden: &[PathBuf]) -> String {
    // Python writes to `__pycache__` whenever someone imports a module.
    let counts = |entry: &DirEntry| {
        let is_hidden = hidden.iter().any(|path| path == entry.path());
        entry.depth() == 0 || !(is_hidden || entry.file_name() == "__pycache__")
    };
    let mut stamps = Vec::new();
    for (root, depth) in trees {
        let walk = WalkDir::new(files::resolve(&root)).max_depth(depth).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(counts).flatten() {
            let path = entry.path();
            // Only folders at the depth limit are stamped. In the others each file is, and a
            // temporary file would change the folder's stamp.
            let file = path.metadata().ok().filter(|file| !file.is_dir() || entry.depth() == depth);
            let stamp = file.as_ref().map(Stamp::of);
            // Portable stamps let the nodes of a cluster share a cache.
            let stamp = if is_system_path(path) { stamp.map(Stamp::portable) } else { stamp };
            stamps.push((path.to_string_lossy().into_owned(), stamp));
        }
    }
    digest::of(&stamps)
}

/// The paths that match a pattern with wildcards in its last part.
pub fn expand(pattern: &Path) -> Vec<PathBuf> {
    let name = files::name(pattern);
    let (Some(folder), true, Ok(glob)) = (pattern.parent(), name.contains('*'), Glob::new(&name))
    else {
        return vec![pattern.to_owned()];
    };
    let matcher = glob.compile_matcher();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let matches = entries.filter(|entry| matcher.is_match(entry.file_name()));
    let mut paths: Vec<_> = matches.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
