//! Finds a problem's case files, and pairs each input with its expected output.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use super::case::{Case, CaseOptions, NOT_A_FILE, target_outside};
use super::groups::CaseScoring;
use super::numbered;
use super::package::{self, PackageCase};
use crate::config::{self, Settings};
use crate::util::{files, text};

/// What a file is to its case. Only the first two make a case exist.
enum FileRole {
    Input,
    Expected,
    Settings,
    Stderr,
    GivenFolder,
    ExpectedFolder,
}

fn role(path: &Path) -> Option<FileRole> {
    match files::extension(path).as_str() {
        "in" => Some(FileRole::Input),
        "out" if is_compiler_output(path) => None,
        "out" | "ans" => Some(FileRole::Expected),
        "toml" => Some(FileRole::Settings),
        "err" => Some(FileRole::Stderr),
        "txt" | "a" | "" => numbered::recognise(path)
            .map(|file| if file.is_input { FileRole::Input } else { FileRole::Expected }),
        _ => None,
    }
}

fn is_compiler_output(path: &Path) -> bool {
    let has_input = || path.with_extension("in").exists() || path.with_extension("IN").exists();
    let is_binary = || files::head(path, 64).is_ok_and(|head| head.contains(&0));
    path.ends_with("a.out") && is_binary() && !has_input()
}

pub fn is_case_file(path: &Path) -> bool {
    matches!(role(path), Some(FileRole::Input | FileRole::Expected))
}

/// Recognises `NAME.files/` and `NAME.expected/` beside a case. The files in them are not cases.
fn folder_role(path: &Path) -> Option<FileRole> {
    let role = match files::extension(path).as_str() {
        "files" => FileRole::GivenFolder,
        "expected" => FileRole::ExpectedFolder,
        _ => return None,
    };
    let exists = |extension| path.with_extension(extension).is_file();
    ["in", "out", "ans"].into_iter().any(exists).then_some(role)
}

/// The files that share one name, such as `1.in`, `1.out` and `1.toml`.
#[derive(Default)]
pub struct CaseFiles {
    pub name: String,
    inputs: Vec<PathBuf>,
    expected: Vec<PathBuf>,
    settings: Option<PathBuf>,
    expected_target: Option<PathBuf>,
    options: CaseOptions,
}

#[derive(Default)]
pub struct FoundCases {
    /// In natural order.
    pub cases: Vec<CaseFiles>,
    pub linked: Vec<PathBuf>,
    /// Each `NAME.toml` with no input or expected output beside it.
    pub unused_settings: Vec<PathBuf>,
}

pub fn find(folder: &Path) -> Result<FoundCases> {
    let real_folder = files::resolve(folder);
    let mut by_name: BTreeMap<String, CaseFiles> = BTreeMap::new();
    let mut found = FoundCases::default();
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
    let mut walk = walk.filter_entry(|entry| !files::is_ignored_name(entry.file_name()));
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.path().is_some_and(is_harmless_dead_link) => continue,
            Err(error) => bail!("cannot read the cases: {}", text::visible(error.to_string())),
        };
        if entry.path_is_symlink() {
            found.linked.extend(target_outside(entry.path(), &real_folder));
        }
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        ensure!(
            !(is_folder && package::is_package(path)),
            "{} is a problem package, and cannot be read as a group of cases; give it, or a folder of packages only, to --cases",
            text::path(path)
        );
        let Some(role) = (if is_folder { folder_role(path) } else { role(path) }) else { continue };
        ensure!(is_folder || entry.file_type().is_file(), "{}: {NOT_A_FILE}", text::path(path));
        if is_folder {
            walk.skip_current_dir();
        }
        let numbered = numbered::recognise(path);
        // With `--cases input`, the stem lies above the folder.
        let stem = numbered.as_ref().and_then(|file| file.stem.strip_prefix(folder).ok());
        let name = stem.unwrap_or(path.strip_prefix(folder)?).with_extension("");
        let files = by_name.entry(name.to_string_lossy().into_owned()).or_default();
        if let Some(file) = numbered.filter(|file| file.is_input) {
            files.expected_target = Some(file.expected);
        }
        files.add(role, entry.into_path());
    }
    for (name, files) in by_name {
        if files.inputs.is_empty() && files.expected.is_empty() {
            found.unused_settings.extend(files.settings);
        } else {
            found.cases.push(CaseFiles { name, ..files });
        }
    }
    found.unused_settings.sort();
    found.cases.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    Ok(found)
}

/// A dead link is harmless unless it might have led to a case, or to a folder of cases.
fn is_harmless_dead_link(path: &Path) -> bool {
    let is_no_case = path.extension().is_some() && role(path).is_none();
    let is_ignored = path.file_name().is_some_and(files::is_ignored_name);
    path.is_symlink() && !path.exists() && (is_ignored || is_no_case)
}

/// The extension for a new expected output: the one that the other cases use.
pub fn usual_extension(cases: &[CaseFiles]) -> OsString {
    let mut expected = cases.iter().flat_map(|files| &files.expected);
    let first = expected.find(|path| numbered::recognise(path).is_none());
    first.and_then(|path| path.extension()).unwrap_or("out".as_ref()).to_owned()
}

impl CaseFiles {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    fn add(&mut self, role: FileRole, path: PathBuf) {
        match role {
            FileRole::Input => self.inputs.push(path),
            FileRole::Expected => self.expected.push(path),
            FileRole::Settings => self.settings = Some(path),
            FileRole::Stderr => self.options.stderr = Some(path),
            FileRole::GivenFolder => self.options.files = Some(path),
            FileRole::ExpectedFolder => self.options.expected_files = Some(path),
        }
    }

    pub fn input(&self) -> Option<&PathBuf> {
        self.inputs.first()
    }

    /// Fills in the paths of a case that is yet to be written, and adopts a `NAME.toml` or
    /// `NAME.files/` that is already there.
    pub fn complete(&mut self, stem: PathBuf, expected_extension: &OsStr) {
        if self.inputs.is_empty() {
            self.inputs.push(stem.with_added_extension("in"));
            let [toml, folder] = ["toml", "files"].map(|kind| stem.with_added_extension(kind));
            self.settings = self.settings.take().or(toml.is_file().then_some(toml));
            self.options.files = self.options.files.take().or(folder.is_dir().then_some(folder));
        }
        self.expected_target.get_or_insert_with(|| stem.with_added_extension(expected_extension));
    }

    pub fn of_package(entry: &PackageCase, uses_package_checker: bool) -> Self {
        let mut options = entry.options.clone();
        if !uses_package_checker {
            (options.checker_args, options.full_marks) = (Vec::new(), None);
            options.score_rules = None;
        }
        Self {
            name: entry.name.clone(),
            inputs: vec![entry.input.clone()],
            expected: entry.answer.exists().then(|| entry.answer.clone()).into_iter().collect(),
            settings: Some(entry.input.with_extension("toml")).filter(|path| path.is_file()),
            expected_target: Some(entry.answer.clone()),
            options,
        }
    }

    /// `flags` override the case's own settings, which override `problem`. The error says what is
    /// wrong with the case and how to fix it.
    pub fn into_case(
        mut self,
        scoring: CaseScoring,
        flags: &Settings,
        problem: &Settings,
        needs_expected: bool,
        has_solver: bool,
    ) -> Result<Case> {
        self.inputs.sort();
        self.expected.sort();
        let first = self.inputs.first().or(self.expected.first());
        let stem = first.map(|path| path.with_extension("")).unwrap_or_default();
        self.check_pairing(&stem, needs_expected, has_solver)?;
        let table = self.settings.as_deref().map(config::read_case_table).transpose();
        let table = table.map_err(|error| anyhow!("{error:#}"))?.unwrap_or_default();
        let own = table.settings();
        let settings = flags.over(&own.over(problem)).resolve();
        self.check_expected(if needs_expected { settings.output_bytes } else { u64::MAX })?;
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
            expected_target: self.expected_target,
            input: self.inputs.pop(),
            expected: self.expected,
            settings,
            options,
        })
    }

    fn check_pairing(&self, stem: &Path, needs_expected: bool, has_solver: bool) -> Result<()> {
        let with = |extension| text::path(stem.with_added_extension(extension));
        match self.inputs.as_slice() {
            [] if self.settings.is_none() => {
                let expected = text::path(&self.expected[0]);
                let is_numbered = numbered::recognise(&self.expected[0]).is_some();
                let input = if is_numbered { "the input of that number" } else { &with("in") };
                bail!("{expected} has no input: add {input}, or remove it")
            }
            [input] if needs_expected && self.expected.is_empty() => {
                let output = self.expected_target.as_ref().map_or_else(|| with("out"), text::path);
                let bless = if has_solver { "grader bless" } else { "grader bless PROGRAM" };
                let input = text::path(input);
                bail!("{input} has no expected output: add {output}, or run `{bless}`")
            }
            [] | [_] => Ok(()),
            several => {
                let paths = text::list(several.iter().map(text::path), 4);
                bail!("{paths} are inputs of one case: keep one")
            }
        }
    }

    fn check_expected(&self, max_bytes: u64) -> Result<()> {
        let Some((first, others)) = self.expected.split_first() else { return Ok(()) };
        let shown = || text::path(first);
        let unreadable = |error| anyhow!("cannot read {}: {error}", shown());
        let metadata = fs::metadata(first).map_err(unreadable)?;
        ensure!(metadata.is_file(), "{}: {NOT_A_FILE}", shown());
        if metadata.len() > max_bytes {
            let (size, limit) = (text::size(metadata.len()), text::size(max_bytes));
            let cause = format!("{} is {size}, over the output limit of {limit}", shown());
            bail!("{cause}, so no program could pass: raise `output_limit` or --output-limit");
        }
        for other in others {
            let is_same = files::have_same_bytes(first, other).map_err(unreadable)?;
            ensure!(is_same, "{} and {} differ: keep the right one", shown(), text::path(other));
        }
        Ok(())
    }
}
