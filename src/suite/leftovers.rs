//! Finds files such as `NAME.err` that look like part of a case, but belong to none.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::problem::Problem;
use super::problem_info::ProblemInfo;
use crate::config;
use crate::util::{files, text};

fn looks_like_case_folder(path: &Path) -> bool {
    matches!(files::extension(path).as_str(), "files" | "expected") && path.is_dir()
}

/// Other TOML files, such as a `Cargo.toml`, have keys that no case has.
fn looks_like_case_file(path: &Path) -> bool {
    let extension = files::extension(path);
    let is_table = || !path.ends_with(config::FILE_NAME) && config::read_case_table(path).is_ok();
    path.is_file() && (extension == "err" || (extension == "toml" && is_table()))
}

pub fn leftover_warning(path: &Path) -> String {
    let (path, input) = (text::path(path), text::path(path.with_extension("in")));
    let fix = format!("add {input}, which may be empty, or rename or remove it");
    format!("{path} belongs to no case, so it is not used: {fix}")
}

/// Warns about `NAME.toml` files that belong to no case. It is cheaper than `leftovers`, since it
/// walks no folder.
pub fn unused_settings_warning(problems: &[Problem]) -> Option<String> {
    let mut unused = problems.iter().filter(|problem| !problem.is_partial).flat_map(|problem| {
        let ProblemInfo { folder, authoring, .. } = &*problem.info;
        problem.unused_settings.iter().filter(|path| {
            !authoring.case_names().any(|name| folder.join(name) == path.with_extension(""))
                && looks_like_case_file(path)
        })
    });
    let first = leftover_warning(unused.next()?);
    Some(match unused.count() {
        0 => first,
        more => format!("{first} (`grader check` finds {more} more)"),
    })
}

impl ProblemInfo {
    /// Each `NAME.err`, `NAME.toml`, `NAME.files/` and `NAME.expected/` that belongs to no case,
    /// whether existing or yet to be generated.
    pub fn leftovers(&self) -> Vec<PathBuf> {
        // Listed inputs lie among a project's other files.
        let found = self.find_cases().ok().filter(|_| !self.has_listed_inputs());
        let Some(found) = found else { return Vec::new() };
        let names = found.cases.iter().map(|case| &case.name).chain(self.authoring.case_names());
        let names: HashSet<&Path> = names.map(Path::new).collect();
        let groups: HashSet<_> = names.iter().flat_map(|name| name.ancestors().skip(1)).collect();
        let folder = self.cases_folder();
        let walk = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name();
        let mut walk = walk.into_iter().filter_entry(|entry| {
            !files::is_ignored_name(entry.file_name())
                && self.authoring.paths().all(|program| program != entry.path())
        });
        let mut leftovers = Vec::new();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let Ok(below) = entry.path().strip_prefix(folder) else { continue };
            let is_folder = looks_like_case_folder(entry.path()) && !groups.contains(below);
            if is_folder {
                walk.skip_current_dir();
            }
            let name = below.with_extension("");
            if !names.contains(&*name)
                && (is_folder || looks_like_case_file(entry.path()))
                && self.check_new_case_name(&name.to_string_lossy()).is_ok()
            {
                leftovers.push(entry.into_path());
            }
        }
        leftovers
    }
}
