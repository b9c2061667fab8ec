//! Finds a problem's case files, and pairs each input with its expected output.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use walkdir::WalkDir;

use super::groups::CaseScoring;
use super::package::{self, Entry};
use super::{Case, CaseOptions, numbered};
use crate::config::{CaseTable, Settings};
use crate::model::RunSettings;
use crate::util::{files, text};

pub const NOT_A_FILE: &str = "it is not an ordinary file; put one in its place";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    Expected,
    /// These count only beside an input or an expected output.
    Settings,
    Stderr,
}

fn role(path: &Path) -> Option<Role> {
    match files::extension(path).as_str() {
        "in" => Some(Role::Input),
        "out" if is_compiler_output(path) => None,
        "out" | "ans" => Some(Role::Expected),
        "toml" => Some(Role::Settings),
        "err" => Some(Role::Stderr),
        "txt" | "a" | "" => numbered::recognise(path)
            .map(|file| if file.is_input { Role::Input } else { Role::Expected }),
        _ => None,
    }
}

fn is_compiler_output(path: &Path) -> bool {
    let has_an_input =
        || ["in", "IN"].iter().any(|extension| path.with_extension(extension).exists());
    path.ends_with("a.out")
        && files::head(path, 64).is_ok_and(|head| head.contains(&0))
        && !has_an_input()
}

pub fn is_case_file(path: &Path) -> bool {
    matches!(role(path), Some(Role::Input | Role::Expected))
}

/// A `NAME.files` or `NAME.expected` beside a case. What it holds are not cases.
fn is_a_cases_folder(path: &Path) -> bool {
    let has_a_case =
        || ["in", "out", "ans"].iter().any(|extension| path.with_extension(extension).is_file());
    matches!(files::extension(path).as_str(), "files" | "expected") && path.is_dir() && has_a_case()
}

/// The files that share one name.
#[derive(Default)]
pub struct Files {
    pub name: String,
    inputs: Vec<PathBuf>,
    expected: Vec<PathBuf>,
    settings: Option<PathBuf>,
    expected_home: Option<PathBuf>,
    options: CaseOptions,
}

#[derive(Default)]
pub struct Found {
    /// In natural order.
    pub cases: Vec<Files>,
    pub linked: Vec<PathBuf>,
    /// Each `NAME.toml` with no input or expected output beside it.
    pub strays: Vec<PathBuf>,
}

pub fn find(folder: &Path) -> Result<Found> {
    let real_folder = files::resolve(folder);
    let mut by_name: HashMap<String, Files> = HashMap::new();
    let mut linked = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
    let mut walk = walk.filter_entry(|entry| !files::is_ignored_name(entry.file_name()));
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.path().is_some_and(is_harmless_dead_link) => continue,
            Err(error) => {
                return Err(anyhow!("cannot read the cases: {}", text::visible(error.to_string())));
            }
        };
        if entry.path_is_symlink() {
            linked.extend(
                entry.path().canonicalize().ok().filter(|to| !to.starts_with(&real_folder)),
            );
        }
        ensure!(
            !(entry.file_type().is_dir() && package::is_package(entry.path())),
            "{} is a problem package, and cannot be read as a group of cases; give it, or a folder of packages only, to --cases",
            text::path(entry.path())
        );
        let is_its_folder = entry.file_type().is_dir() && is_a_cases_folder(entry.path());
        let role = role(entry.path()).filter(|_| !entry.file_type().is_dir());
        ensure!(
            role.is_none() || entry.file_type().is_file(),
            "{}: {NOT_A_FILE}",
            text::path(entry.path())
        );
        if role.is_none() && !is_its_folder {
            continue;
        }
        let numbered = numbered::recognise(entry.path());
        // With `--cases input`, the stem lies above the folder.
        let stem = numbered.as_ref().and_then(|file| file.stem.strip_prefix(folder).ok());
        let name = stem
            .unwrap_or(entry.path().strip_prefix(folder)?)
            .with_extension("")
            .to_string_lossy()
            .into_owned();
        let (files, path) = (by_name.entry(name).or_default(), entry.into_path());
        if let Some(file) = numbered.filter(|file| file.is_input) {
            files.expected_home = Some(file.expected);
        }
        match role {
            Some(Role::Input) => files.inputs.push(path),
            Some(Role::Expected) => files.expected.push(path),
            Some(Role::Settings) => files.settings = Some(path),
            Some(Role::Stderr) => files.options.stderr = Some(path),
            None => {
                walk.skip_current_dir();
                let options = &mut files.options;
                let slot = if files::extension(&path) == "files" {
                    &mut options.files
                } else {
                    &mut options.expected_files
                };
                *slot = Some(path);
            }
        }
    }
    let caseless =
        by_name.extract_if(|_, files| files.inputs.is_empty() && files.expected.is_empty());
    let mut strays: Vec<PathBuf> = caseless.filter_map(|(_, files)| files.settings).collect();
    strays.sort();
    let mut cases: Vec<Files> =
        by_name.into_iter().map(|(name, files)| Files { name, ..files }).collect();
    cases.sort_by(|a, b| {
        alphanumeric_sort::compare_str(&a.name, &b.name).then_with(|| a.name.cmp(&b.name))
    });
    Ok(Found { cases, linked, strays })
}

/// One that might have led to a case, or to a folder of them, is not harmless.
fn is_harmless_dead_link(path: &Path) -> bool {
    let is_no_case = path.extension().is_some() && role(path).is_none();
    path.is_symlink()
        && !path.exists()
        && (path.file_name().is_some_and(files::is_ignored_name) || is_no_case)
}

/// What a new expected output ends in: the same as the others.
pub fn usual_ending(cases: &[Files]) -> OsString {
    let first = cases
        .iter()
        .flat_map(|files| &files.expected)
        .find(|path| numbered::recognise(path).is_none());
    first.and_then(|path| path.extension()).unwrap_or("out".as_ref()).to_owned()
}

impl Files {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn input(&self) -> Option<&PathBuf> {
        self.inputs.first()
    }

    /// Gives it the paths that it lacks, and the settings that wait beside them.
    pub fn complete(&mut self, stem: PathBuf, expected_ending: &OsStr) {
        if self.inputs.is_empty() {
            self.inputs.push(stem.with_added_extension("in"));
            self.settings = self
                .settings
                .take()
                .or(Some(stem.with_added_extension("toml")).filter(|path| path.is_file()));
            self.options.files = self
                .options
                .files
                .take()
                .or(Some(stem.with_added_extension("files")).filter(|path| path.is_dir()));
        }
        self.expected_home.get_or_insert_with(|| stem.with_added_extension(expected_ending));
    }

    pub fn of_package(entry: &Entry, has_package_referee: bool) -> Self {
        let mut options = CaseOptions {
            args: entry.args.clone(),
            files: entry.files.clone(),
            validator_args: entry.validator_args.clone(),
            ..CaseOptions::default()
        };
        if has_package_referee {
            options.checker_args.clone_from(&entry.checker_args);
            options.full_marks = entry.full_marks;
        }
        Self {
            name: entry.name.clone(),
            inputs: vec![entry.input.clone()],
            expected: entry.answer.exists().then(|| entry.answer.clone()).into_iter().collect(),
            settings: Some(entry.input.with_extension("toml")).filter(|path| path.is_file()),
            expected_home: Some(entry.answer.clone()),
            options,
        }
    }

    /// `flags` outrank the case's own settings, which outrank `problem`. The error is a fault of the
    /// suite, with its mend.
    pub fn into_case(
        mut self,
        scoring: CaseScoring,
        flags: &Settings,
        problem: &Settings,
        needs_expected: bool,
        has_solver: bool,
    ) -> Result<Case, String> {
        self.inputs.sort();
        self.expected.sort();
        let stem = self
            .inputs
            .iter()
            .chain(&self.expected)
            .next()
            .map(|path| path.with_extension(""))
            .unwrap_or_default();
        let with = |extension| text::path(stem.with_added_extension(extension));
        match self.inputs.as_slice() {
            [] if self.settings.is_none() && numbered::recognise(&self.expected[0]).is_some() => {
                return Err(format!(
                    "{} has no input: add the input of that number, or remove it",
                    text::path(&self.expected[0])
                ));
            }
            [] if self.settings.is_none() => {
                return Err(format!(
                    "{} has no input: add {}, or remove it",
                    text::path(&self.expected[0]),
                    with("in")
                ));
            }
            [input] if needs_expected && self.expected.is_empty() => {
                return Err(format!(
                    "{} has no expected output: add {}, or run `grader bless{}`",
                    text::path(input),
                    self.expected_home.as_ref().map_or_else(|| with("out"), text::path),
                    if has_solver { "" } else { " PROGRAM" }
                ));
            }
            [] | [_] => {}
            several => {
                let paths = text::list(several.iter().map(text::path), 4);
                return Err(format!("{paths} are inputs of one case: keep one"));
            }
        }
        let table = self
            .settings
            .as_deref()
            .map(CaseTable::read)
            .transpose()
            .map_err(|error| format!("{error:#}"))?
            .unwrap_or_default();
        let own = table.settings();
        let rules = flags.over(&own.over(problem)).resolve();
        if let Some((first, others)) = self.expected.split_first() {
            check_expected(first, others, &rules, needs_expected)?;
        }
        let options = CaseOptions {
            args: if table.args.0.is_empty() { self.options.args } else { table.args.0 },
            env: table.env.into_iter().map(|(name, value)| (name, value.0)).collect(),
            exit: table.exit.into(),
            skips_checker: own.mode().is_some(),
            ..self.options
        };
        Ok(Case {
            name: self.name,
            scoring,
            stem,
            expected_home: self.expected_home,
            input: self.inputs.pop(),
            expected: self.expected,
            settings: rules,
            options,
        })
    }
}

fn check_expected(
    first: &Path,
    others: &[PathBuf],
    rules: &RunSettings,
    must_fit: bool,
) -> Result<(), String> {
    let unreadable = |error| format!("cannot read {}: {error}", text::path(first));
    let metadata = fs::metadata(first).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(format!("{}: {NOT_A_FILE}", text::path(first)));
    }
    let bytes = metadata.len();
    if must_fit && bytes > rules.output_bytes {
        return Err(format!(
            "{} is {}, over the output limit of {}, so no program could pass: raise `output_limit` or --output-limit",
            text::path(first),
            text::size(bytes),
            text::size(rules.output_bytes)
        ));
    }
    for other in others {
        if !files::have_same_bytes(first, other).map_err(unreadable)? {
            return Err(format!(
                "{} and {} differ: keep the right one",
                text::path(first),
                text::path(other)
            ));
        }
    }
    Ok(())
}
