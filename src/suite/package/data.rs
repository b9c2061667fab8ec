//! A Kattis package's `data` folder, as a tree of groups and cases.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::contents::PackageCase;
use super::reading::{Yaml, file_error, unsupported};
use crate::config::Settings;
use crate::model::{Amount, CompareMode};
use crate::suite::case::{CaseOptions, NOT_A_FILE, target_outside};
use crate::util::files;

const LEGACY_KEYS: &str = "on_reject grading grader_flags input_validator_flags \
    output_validator_flags accept_score reject_score range";
const CASE_KEYS: &str = "args input_validator_args output_validator_args input_visualizer_args \
    output_visualizer_args full_feedback hint description";
const GROUP_KEYS: &str = "max_score score_aggregation require_pass static_validator_args";

pub const NAME_RULE: &str = "a name in a Kattis package holds only a-z, A-Z, 0-9, _, . and -, and starts with neither of the last two";

/// Which files configure the groups.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    #[default]
    Legacy,
    Modern,
}

impl Dialect {
    pub fn found_in(package: &Path) -> Self {
        let mut walk = WalkDir::new(package.join("data")).into_iter().flatten();
        let is_legacy = walk.any(|entry| entry.file_name() == Self::Legacy.file_name());
        if is_legacy { Self::Legacy } else { Self::Modern }
    }

    fn file_name(self) -> &'static str {
        match self {
            Self::Legacy => "testdata.yaml",
            Self::Modern => "test_group.yaml",
        }
    }
}

pub struct DataGroup {
    /// Its path below `data`.
    pub name: String,
    /// Its settings, including those inherited from the groups around it.
    pub yaml: Yaml,
    pub has_own_range: bool,
    /// In lexicographic order. No group among them is empty.
    pub members: Vec<Member>,
}

pub enum Member {
    Case(Box<PackageCase>),
    Group(DataGroup),
}

#[derive(Default)]
pub struct DataReader {
    root: PathBuf,
    real_root: PathBuf,
    dialect: Dialect,
    /// The output validator, unless the default one is used.
    validator: Option<PathBuf>,
    problem_flags: Vec<String>,
    /// The keys that `problem.yaml` sets for every group, over the group's own.
    grading: Yaml,
    /// Whether the cases being read test the validators, and no submission.
    tests_validators: bool,
    /// The real paths of the folders being read, to catch a link that leads back up.
    open_folders: Vec<PathBuf>,
    pub linked: Vec<PathBuf>,
    pub faults: Vec<String>,
    pub ignored: Vec<PathBuf>,
}

/// The format has files with other names treated as if they were not there.
pub fn is_allowed_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    name.chars().all(is_allowed) && !name.starts_with(['.', '-'])
}

/// Whether a folder directly below `data` is one such as `invalid_input`.
fn tests_validators(folder: &Path) -> bool {
    let name = files::name(folder);
    (name.starts_with("invalid_") || name.starts_with("valid_")) && folder.is_dir()
}

/// A folder's entries that count, sorted by name without the extension.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let all = all_entries(folder)?.into_iter();
    Ok(all.filter(|path| is_allowed_name(&files::name(path))).collect())
}

fn all_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |error| file_error(folder, format!("cannot read it: {error}"));
    let listing = fs::read_dir(folder).map_err(unreadable)?.map(|entry| Ok(entry?.path()));
    let mut paths = listing.collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    paths.retain(|path| !path.file_name().is_some_and(files::is_ignored_name));
    let name = |path: &PathBuf| if path.is_dir() { files::name(path) } else { files::stem(path) };
    paths.sort_by_cached_key(name);
    Ok(paths)
}

impl DataReader {
    /// `yaml` is the package's `problem.yaml`.
    pub fn new(
        root: &Path,
        dialect: Dialect,
        yaml: &Yaml,
        grading: Yaml,
        validator: Option<PathBuf>,
    ) -> Result<Self> {
        let problem_flags = yaml.words("validator_flags")?;
        if validator.is_none() {
            comparison(&problem_flags, &yaml.path)?;
        }
        let (root, real_root) = (root.to_owned(), files::resolve(root));
        Ok(Self { root, real_root, dialect, validator, problem_flags, grading, ..Self::default() })
    }

    pub fn read(&mut self) -> Result<DataGroup> {
        let data = self.root.join("data");
        self.note_link(&data);
        self.group(&data, String::new(), &Yaml::default())
    }

    /// Reads `invalid_input/` and the like. `data` holds the settings of the folder around them.
    pub fn read_validator_tests(&mut self, data: &Yaml) -> Result<DataGroup> {
        (self.tests_validators, self.faults) = (true, Vec::new());
        let mut members = Vec::new();
        for path in entries(&self.root.join("data"))?.iter().filter(|path| tests_validators(path)) {
            members.push(Member::Group(self.group(path, files::name(path), data)?));
        }
        Ok(DataGroup { name: String::new(), yaml: data.clone(), has_own_range: false, members })
    }

    fn note_link(&mut self, path: &Path) {
        if path.is_symlink() {
            self.linked.extend(target_outside(path, &self.real_root));
        }
    }

    fn group(&mut self, folder: &Path, name: String, parent: &Yaml) -> Result<DataGroup> {
        let real = files::resolve(folder);
        let cause = "this link leads to a folder that holds it; remove it";
        ensure!(!self.open_folders.contains(&real), file_error(folder, cause));
        self.open_folders.push(real);
        let own = self.group_yaml(folder)?;
        let has_own_range = own.get("range").is_some() && self.grading.get("range").is_none();
        let yaml = self.inherit(own, parent);
        let below = |part: String| if name.is_empty() { part } else { format!("{name}/{part}") };
        let mut members = Vec::new();
        for path in all_entries(folder)? {
            self.note_link(&path);
            let extension = files::extension(&path);
            if !is_allowed_name(&files::name(&path)) {
                self.ignored.extend((extension == "in" || path.is_dir()).then_some(path));
                continue;
            }
            let is_case_file = matches!(extension.as_str(), "in" | "ans");
            let is_dead_link = !path.exists() && (is_case_file || extension.is_empty());
            ensure!(!is_dead_link, file_error(&path, "this link leads nowhere; fix or remove it"));
            ensure!(!(is_case_file && files::is_special(&path)), file_error(&path, NOT_A_FILE));
            if path.is_dir() {
                let belongs_to_a_case = extension == "files" && path.with_extension("in").exists();
                if belongs_to_a_case || (name.is_empty() && tests_validators(&path)) {
                    continue;
                }
                let group = self.group(&path, below(files::name(&path)), &yaml)?;
                if !group.members.is_empty() {
                    members.push(Member::Group(group));
                }
            } else if extension == "in" {
                let case = self.case(below(files::stem(&path)), path, &yaml)?;
                members.push(Member::Case(Box::new(case)));
            } else if extension == "ans" && !path.with_extension("in").exists() {
                let cause = "it has no input; add its .in file, or remove it";
                self.faults.push(file_error(&path, cause).to_string());
            }
        }
        self.open_folders.pop();
        Ok(DataGroup { name, yaml, has_own_range, members })
    }

    fn group_yaml(&self, folder: &Path) -> Result<Yaml> {
        let own_name = self.dialect.file_name();
        let other = if self.dialect == Dialect::Legacy { Dialect::Modern } else { Dialect::Legacy };
        let other_file = folder.join(other.file_name());
        let cause = format!("this package's format version reads {own_name}; convert it");
        let has_keys = Yaml::read(other_file.clone())?.names().next().is_some();
        ensure!(!has_keys, file_error(&other_file, cause));
        let yaml = Yaml::read(folder.join(own_name))?;
        if self.dialect == Dialect::Modern {
            yaml.allow_only(&format!("{CASE_KEYS} {GROUP_KEYS}"))?;
            return Ok(yaml);
        }
        yaml.allow_only(LEGACY_KEYS)?;
        let is_default = yaml.text("grading")?.is_none_or(|grading| grading == "default");
        ensure!(is_default, unsupported(&yaml.path, "custom graders"));
        Ok(yaml)
    }

    fn inherit(&self, own: Yaml, parent: &Yaml) -> Yaml {
        if self.dialect == Dialect::Modern {
            return own.inheriting(parent, |key| key.ends_with("args"));
        }
        let mut yaml = self.grading.clone().inheriting(&own, |_| true).inheriting(parent, |_| true);
        yaml.path = own.path;
        yaml
    }

    /// Legacy's `output_validator_flags` may be a table of the validator's `name` and its `flags`.
    fn output_validator_args(&self, yaml: &Yaml, key: &str) -> Result<Vec<String>> {
        let table = yaml.table(key).ok().filter(|_| self.dialect == Dialect::Legacy);
        let Some(table) = table else { return yaml.words(key) };
        table.allow_only("name flags")?;
        if let Some(name) = table.text("name")? {
            let is_called = |path: &PathBuf| [files::name(path), files::stem(path)].contains(&name);
            let cause = format!(
                "`{key}` is for `{name}`, which is not the package's output validator; correct the name"
            );
            ensure!(self.validator.iter().any(is_called), file_error(&yaml.path, cause));
        }
        table.words("flags")
    }

    fn case(&self, name: String, input: PathBuf, group: &Yaml) -> Result<PackageCase> {
        let is_hidden = name.starts_with("secret/");
        let cause = "a case belongs in data/sample or data/secret; move it";
        let is_placed = is_hidden || name.starts_with("sample/") || self.tests_validators;
        ensure!(is_placed, file_error(&input, cause));
        let is_modern = self.dialect == Dialect::Modern;
        let own_file = is_modern.then(|| Yaml::read(input.with_extension("yaml")));
        let own = own_file.transpose()?.unwrap_or_default();
        own.allow_only(CASE_KEYS)?;
        let source = |key| if own.get(key).is_some() { &own } else { group };
        let key = if is_modern { "output_validator_args" } else { "output_validator_flags" };
        let words =
            [self.problem_flags.clone(), self.output_validator_args(source(key), key)?].concat();
        let input_key = if is_modern { "input_validator_args" } else { "input_validator_flags" };
        let args = source("args").words("args")?;
        let mut validator_args = validator_args(source(input_key), input_key);
        // An input validator also gets the arguments that the submission will.
        validator_args.push((None, args.clone()));
        let options = CaseOptions {
            validator_args,
            files: Some(input.with_extension("files")).filter(|path| is_modern && path.is_dir()),
            args,
            full_marks: Some(0.0),
            ..CaseOptions::default()
        };
        let answer = input.with_extension("ans");
        let mut entry =
            PackageCase { name, is_hidden, input, answer, options, ..PackageCase::default() };
        if self.validator.is_some() {
            entry.options.checker_args = words;
        } else {
            entry.comparison = comparison(&words, &source(key).path)?;
            entry.has_own_comparison = own.get(key).is_some();
        }
        Ok(entry)
    }
}

/// Reads either one list of arguments for all input validators, or a table of lists by validator.
/// No verdict depends on them, so an odd form is ignored.
fn validator_args(yaml: &Yaml, key: &str) -> Vec<(Option<String>, Vec<String>)> {
    let Ok(table) = yaml.table(key) else {
        return vec![(None, yaml.words(key).unwrap_or_default())];
    };
    let words = |key: &str| table.words(key).unwrap_or_default();
    match table.text("name") {
        Ok(name @ Some(_)) if table.get("flags").is_some() => vec![(name, words("flags"))],
        _ => table.names().map(|name| (Some(name.clone()), words(&name))).collect(),
    }
}

/// Turns the flags of Kattis's default validator into settings. `place` is the file that has them.
pub fn comparison(flags: &[String], place: &Path) -> Result<Settings> {
    let (compare, ignore_case) = (Some(CompareMode::Tokens), Some(true));
    let mut settings = Settings { compare, ignore_case, ..Settings::default() };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let mut amount = || {
            let number = flags.next().and_then(|word| word.parse::<f64>().ok());
            let amount = number.filter(|number| number.is_finite() && *number >= 0.0).map(Amount);
            let fix = format!("put a number such as 1e-6 after `{flag}`");
            amount.ok_or_else(|| file_error(place, fix))
        };
        match flag.as_str() {
            "case_sensitive" => settings.ignore_case = Some(false),
            "space_change_sensitive" => settings.exact_spacing = true,
            "float_absolute_tolerance" => settings.absolute_tolerance = Some(amount()?),
            "float_relative_tolerance" => settings.relative_tolerance = Some(amount()?),
            "float_tolerance" => {
                settings.absolute_tolerance = Some(amount()?);
                settings.relative_tolerance = settings.absolute_tolerance;
            }
            _ => return Err(unsupported(place, format!("the validator flag `{flag}`"))),
        }
    }
    Ok(settings)
}
