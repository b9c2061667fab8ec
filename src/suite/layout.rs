//! Where the cases are, and which folders are problems.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::config_advice::config_advice;
use super::groups::is_hidden_name;
use super::numbered::is_input_folder;
use super::package::is_package;
use super::pairing::is_case_file;
use crate::config;
use crate::util::{files, text};

/// These folder names do not name a problem, so `sum/tests/` is the problem `sum`.
const GENERIC_NAMES: [&str; 4] = ["data", "cases", "test", "tests"];
/// Deep enough for `PROBLEM/GROUP/NAME.in`, and shallow enough not to search a whole home folder.
const GUESSING_DEPTH: usize = 3;

pub struct ProblemFolder {
    pub id: String,
    pub path: PathBuf,
    /// Its `inputs` say where its cases are, and `path` is only the config's folder.
    pub is_listed_by_patterns: bool,
}

impl ProblemFolder {
    fn new(id: String, path: PathBuf) -> Self {
        Self { id, path, is_listed_by_patterns: false }
    }
}

/// Whether the name is a group's, such as `sample` or `secret`. The folder around it is a problem.
pub fn is_group_name(name: &str) -> bool {
    name.eq_ignore_ascii_case("sample") || is_hidden_name(name)
}

pub fn no_cases_in(folder: &Path) -> String {
    let advice = "a case is a file NAME.in, which may be empty, beside NAME.out or NAME.ans";
    format!("no cases in {}: {advice}", text::path(folder))
}

pub fn open(folder: &Path) -> Result<PathBuf> {
    let shown = text::path(folder);
    let real = folder.canonicalize().context(format!("cannot open the cases folder {shown}"))?;
    ensure!(real.is_dir(), "{shown} is a file; give the folder of cases, and pick one with --case");
    // A problem is named after the folder as typed, which may be a link.
    let typed: PathBuf = std::path::absolute(folder)?.components().collect();
    Ok(if typed.file_name().is_some() { typed } else { real })
}

pub fn find_default(root: &Path) -> Result<PathBuf> {
    if is_package(root) {
        return Ok(root.to_owned());
    }
    let guess = || holds_cases(root, GUESSING_DEPTH).then(|| root.to_owned());
    if let Some(folder) = find_by_name(root).or_else(guess) {
        return Ok(folder);
    }
    let below = WalkDir::new(root).min_depth(1).max_depth(1).sort_by_file_name();
    let below = Vec::from_iter(below.into_iter().flatten());
    if let Some(fix) = below.iter().find_map(|entry| suite_in(entry.path())) {
        bail!("no cases in {}, but {fix}", text::path(root));
    }
    let fix = "Give the folder with --cases, describe another layout with `inputs` and `expected` in grader.toml, or start a suite with `grader new ID`";
    let (cause, mut advice) = (no_cases_in(root), config_advice(root, root));
    if let Some(zip) = below.iter().find(|entry| files::extension(entry.path()) == "zip") {
        let zip = text::path(zip.path());
        advice += &format!(
            "\nIf {zip} is your course's kit, unzip it, and run this in the folder that it makes."
        );
    }
    bail!("{cause}. None is in cases/, tests/ or test/ either. {fix}{advice}")
}

/// The first folder with a usual name that holds cases.
pub fn find_by_name(root: &Path) -> Option<PathBuf> {
    let mut named = ["cases", "tests", "test"].map(|name| root.join(name)).into_iter();
    named.find(|folder| holds_cases(folder, usize::MAX))
}

/// Advice for someone who ran grader outside this folder, if it holds a `grader.toml`.
pub fn suite_in(folder: &Path) -> Option<String> {
    let shown = text::path(folder);
    let has_config = folder.join(config::FILE_NAME).is_file();
    has_config.then(|| format!("{shown}/ holds a suite: cd there, or give --config {shown}"))
}

fn holds_cases(folder: &Path, depth: usize) -> bool {
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth).into_iter();
    let walk = walk.filter_entry(|entry| !files::is_ignored_name(entry.file_name()));
    walk.flatten().any(|entry| match entry.file_type() {
        kind if kind.is_dir() => is_package(entry.path()),
        kind => kind.is_file() && is_case_file(entry.path()),
    })
}

/// Returns the folders that are problems, and the folders that hold no case.
pub fn problem_folders(cases: &Path) -> Result<(Vec<ProblemFolder>, Vec<ProblemFolder>)> {
    let one_problem = |id| Ok((vec![ProblemFolder::new(id, cases.to_owned())], Vec::new()));
    if is_package(cases) {
        return one_problem(files::name(cases));
    }
    let mut folders = Vec::new();
    let unreadable = || format!("cannot read {}", text::path(cases));
    for entry in fs::read_dir(cases).with_context(unreadable)? {
        let path = entry.with_context(unreadable)?.path();
        let id = files::name(&path);
        if files::is_ignored_name(id.as_ref()) {
            continue;
        }
        let is_folder = path.is_dir();
        let is_part_of_one_problem = if is_folder {
            (is_group_name(&id) && !is_package(&path)) || is_input_folder(&path)
        } else {
            is_case_file(&path)
        };
        if is_part_of_one_problem {
            return one_problem(single_problem_id(cases));
        }
        if is_folder {
            folders.push(ProblemFolder::new(id, path));
        }
    }
    folders.sort_by(|a, b| alphanumeric_sort::compare_str(&a.id, &b.id));
    // An unreadable folder stays a problem, so that reading it reports the cause.
    let is_problem =
        |path: &Path| is_package(path) || holds_cases(path, usize::MAX) || path.read_dir().is_err();
    Ok(folders.into_iter().partition(|found| is_problem(&found.path)))
}

/// Adds the problems that have no case file yet, because theirs are still to be generated, or are
/// written in the config.
pub fn add_planned(folders: &mut Vec<ProblemFolder>, cases: &Path, ids: &[&str]) {
    let is_one_name = |id: &str| !id.is_empty() && !id.contains('/');
    for &id in ids.iter().filter(|id| is_one_name(id) && !files::is_ignored_name(id.as_ref())) {
        if folders.iter().all(|found| found.id != id) {
            folders.push(ProblemFolder::new(id.to_owned(), cases.join(id)));
        }
    }
    folders.sort_by(|a, b| alphanumeric_sort::compare_str(&a.id, &b.id));
}

fn single_problem_id(cases: &Path) -> String {
    let name = files::name(cases);
    let parent = cases.parent().map(|parent| files::name(&files::resolve(parent)));
    let is_generic = GENERIC_NAMES.contains(&name.to_lowercase().as_str());
    parent.filter(|parent| is_generic && !parent.is_empty()).unwrap_or(name)
}
