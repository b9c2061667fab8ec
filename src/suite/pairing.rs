//! Finds a problem's case files, and pairs each input with its expected output.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use super::case::{CaseOptions, NOT_A_FILE, target_outside};
use super::expectation::Expectation;
use super::numbered;
use super::package::{self, PackageCase};
use super::unit_tests::UnitTest;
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
#[derive(Clone, Default)]
pub struct CaseFiles {
    pub name: String,
    pub inputs: Vec<PathBuf>,
    pub expected: Vec<PathBuf>,
    pub settings: Option<PathBuf>,
    pub expected_target: Option<PathBuf>,
    /// Where the files would be of a case that is written in the config.
    pub written_stem: Option<PathBuf>,
    /// Whether the fixed part of its pattern, which its name lacks, has a folder such as `secret`.
    pub is_below_a_hidden_folder: bool,
    pub options: CaseOptions,
}

#[derive(Clone, Default)]
pub struct FoundCases {
    /// In natural order.
    pub cases: Vec<CaseFiles>,
    pub linked: Vec<PathBuf>,
    /// Each `NAME.toml` with no input or expected output beside it.
    pub unused_settings: Vec<PathBuf>,
    pub warnings: Vec<String>,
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

    pub fn of_input(name: &str, input: &Path) -> Self {
        Self { inputs: vec![input.to_owned()], ..Self::named(name) }
    }

    pub fn of_test(test: UnitTest, folder: &Path) -> Self {
        let name = test.listed.case_name();
        let options = CaseOptions { test: Some(Box::new(test)), ..CaseOptions::default() };
        Self { written_stem: Some(folder.join(&name)), name, options, ..Self::default() }
    }

    /// Takes a file or a folder that has the input's stem, if its extension gives it a role.
    pub fn adopt(&mut self, extension: &str, path: PathBuf, is_folder: bool) {
        match (extension, is_folder) {
            ("out" | "ans", false) => self.add(FileRole::Expected, path),
            ("err", false) => self.add(FileRole::Stderr, path),
            ("toml", false) => self.add(FileRole::Settings, path),
            ("files", true) => self.add(FileRole::GivenFolder, path),
            ("expected", true) => self.add(FileRole::ExpectedFolder, path),
            _ => {}
        }
    }

    fn add(&mut self, role: FileRole, path: PathBuf) {
        match role {
            FileRole::Input => self.inputs.push(path),
            FileRole::Expected => self.expected.push(path),
            FileRole::Settings => self.settings = Some(path),
            FileRole::Stderr => self.options.stderr = Expectation::Files(vec![path]),
            FileRole::GivenFolder => self.options.files = Some(path),
            FileRole::ExpectedFolder => self.options.expected_files = Some(path),
        }
    }

    pub fn input(&self) -> Option<&PathBuf> {
        self.inputs.first()
    }

    /// Fills in the paths of a case that is yet to be written, and adopts a `NAME.toml` or
    /// `NAME.files/` that is already there.
    pub fn complete(&mut self, input: PathBuf, expected_extension: &OsStr) {
        let stem = input.with_extension("");
        if self.inputs.is_empty() {
            let [toml, folder] = ["toml", "files"].map(|kind| stem.with_added_extension(kind));
            self.settings =
                self.settings.take().or((toml != input && toml.is_file()).then_some(toml));
            self.inputs.push(input);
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
            ..Self::default()
        }
    }
}
