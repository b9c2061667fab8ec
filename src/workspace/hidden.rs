//! The paths that no program may read, even inside a folder that it can.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::build::expand;
use crate::config::Config;
use crate::sandbox::SYSTEM_PATH;
use crate::store::OutFolder;
use crate::util::{files, text};

/// Returns real paths: the `secrets`, and all that the grader itself keeps.
pub fn hidden_paths(config: &Config, mut secrets: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    secrets.push(std::env::temp_dir());
    if let Some(file) = config.path() {
        secrets.extend([file.to_owned(), config.root.clone()]);
    }
    // Hide every copy of the grader, since a student could run `grader solve`.
    secrets.extend(std::env::current_exe());
    let folders = [files::user_path(), SYSTEM_PATH.into()];
    let copies = folders.iter().flat_map(std::env::split_paths).map(|folder| folder.join("grader"));
    secrets.extend(copies.filter(|copy| copy.is_file()));
    let mut hidden: Vec<PathBuf> = secrets.iter().map(|path| files::resolve(path)).collect();
    for readable in readable_folders(config) {
        hidden.extend(earlier_results(&files::resolve(&readable), &hidden)?);
    }
    Ok(hidden)
}

fn readable_folders(config: &Config) -> Vec<PathBuf> {
    let patterns = config.languages.iter().flat_map(|language| &language.read);
    // Skip `/etc`, which is all that the built-in languages' `read` patterns name.
    let added = patterns.filter(|pattern| !pattern.starts_with("/etc/"));
    let of_languages = added.flat_map(|pattern| expand(&config.root.join(pattern)));
    config.readable.iter().cloned().chain(of_languages).collect()
}

/// The `--out` folders and caches of other runs, which hold students' work and hidden answers.
fn earlier_results(readable: &Path, hidden: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut around =
        readable.ancestors().skip(1).flat_map(|folder| OutFolder::at(folder).contents());
    ensure!(
        !around.any(|kept| readable.starts_with(kept)),
        "`read` exposes {}, which --out wrote; copy what programs may read to a folder of its own",
        text::path(readable)
    );
    let mut found = Vec::new();
    let mut walk = WalkDir::new(readable).into_iter();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        let path = entry.path().to_owned();
        if entry.depth() > 0 && (hidden.contains(&path) || found.contains(&path)) {
            walk.skip_current_dir();
        } else if path.ends_with(".grader") {
            found.push(path);
            walk.skip_current_dir();
        } else {
            found.extend(OutFolder { path }.contents());
        }
    }
    Ok(found)
}
