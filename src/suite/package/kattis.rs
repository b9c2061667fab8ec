//! A Kattis package's `problem.yaml`, limits and output validator.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::contents::{Package, TimeMargins, language_of_code};
use super::data::{self, DataReader, Dialect};
use super::default_grader::GradedGroup;
use super::reading::{MAX_FILE_BYTES, Yaml, file_error, read_text, seconds, unsupported};
use super::scoring;
use crate::config::{Protocol, Settings};
use crate::model::{Size, Time};
use crate::suite::checker::Checker;
use crate::util::files;

const DOMJUDGE_FILE: &str = "domjudge-problem.ini";
const VALIDATION_TIME: Duration = Duration::from_secs(60);
const COMMON_KEYS: &str = "problem_format_version type name uuid author source source_url license \
    rights_owner limits keywords";
const LEGACY_KEYS: &str = "validation validator_flags grading scoring";
const GRADING_KEYS: &str =
    "objective show_test_data_groups accept_score reject_score range on_reject";
const MODERN_KEYS: &str = "version credits embargo_until allow_file_writing constants languages";
const LIMIT_KEYS: &str = "time_limit time_multiplier time_multipliers time_safety_margin \
    time_resolution memory output code compilation_time compilation_memory validation_time \
    validation_memory validation_output validation_passes";

pub fn is_package(folder: &Path) -> bool {
    // An unreadable file counts too, or the cases would be judged without the package's settings.
    let holds = |name| folder.join(name).symlink_metadata().is_ok_and(|found| !found.is_dir());
    ["problem.yaml", DOMJUDGE_FILE].into_iter().any(holds) && folder.join("data").is_dir()
}

#[derive(Default)]
struct ProblemType {
    is_scored: bool,
    is_interactive: bool,
    has_validator: bool,
    validator_scores: bool,
}

pub fn read(folder: &Path) -> Result<Package> {
    let yaml = Yaml::read(folder.join("problem.yaml"))?;
    let version = yaml.text("problem_format_version")?;
    let (is_legacy, dialect) = match version.as_deref().unwrap_or("legacy") {
        "legacy" | "legacy-icpc" => (true, Dialect::Legacy),
        "2025-09" => (false, Dialect::Modern),
        // The drafts of 2025-09 kept the legacy files in data/ for a while.
        "2023-07" | "2023-07-draft" | "2025-09-draft" => (false, Dialect::found_in(folder)),
        other => return Err(unsupported(&yaml.path, format!("the format version `{other}`"))),
    };
    let kind = problem_type(folder, &yaml, is_legacy)?;
    let version_keys = if is_legacy { LEGACY_KEYS } else { MODERN_KEYS };
    yaml.allow_only(&format!("{COMMON_KEYS} {version_keys}"))?;
    refuse_unsupported_features(folder, &yaml)?;
    let limits = yaml.table("limits")?;
    limits.allow_only(LIMIT_KEYS)?;
    let domjudge = DomjudgeIni::read(folder)?;

    let validator =
        kind.has_validator.then(|| validator(folder, is_legacy, &limits)).transpose()?;
    let grading = if kind.is_scored { grading(&yaml)? } else { Yaml::default() };
    let program = validator.as_ref().map(|validator| validator.program.clone());
    let mut reader = DataReader::new(folder, dialect, &yaml, grading, program)?;
    let tree = reader.read()?;
    let faults = std::mem::take(&mut reader.faults);
    let mut flaws = Vec::from_iter(unused_validator(folder, &kind));
    let tests = reader.read_validator_tests(&tree.yaml).and_then(scoring::unscored);
    let validator_tests =
        tests.map_err(|error| flaws.push(format!("{error:#}"))).unwrap_or_default();
    let groups = scoring::graded(&tree).ok().filter(|_| dialect == Dialect::Legacy);
    flaws.append(&mut reader.faults);
    flaws.extend(groups.iter().filter(|_| kind.is_scored).flat_map(GradedGroup::malformed_ranges));
    let cases = match dialect {
        _ if !kind.is_scored => scoring::pass_fail(tree)?,
        Dialect::Legacy => scoring::legacy(tree, kind.validator_scores)?,
        Dialect::Modern => scoring::modern(tree)?,
    };
    let package = Package {
        title: title(&yaml, &domjudge).or_else(|| title_in_statement(folder)),
        settings: Settings {
            time: time_limit(folder, &limits, &domjudge)?,
            memory: mebibytes(&limits, "memory")?,
            output_limit: mebibytes(&limits, "output")?,
            counts_stderr: !is_legacy,
            ..Settings::default()
        },
        checker: validator.clone().filter(|_| !kind.is_interactive),
        interactor: validator.filter(|_| kind.is_interactive),
        cases,
        is_scored: kind.is_scored,
        linked: reader.linked,
        faults,
        flaws,
        groups,
        validator_tests,
        ignored: reader.ignored,
        max_source_bytes: code_limit(&limits)?,
        include: Some(folder.join("include")).filter(|path| path.is_dir()),
        languages: languages(&yaml)?,
        is_legacy,
        margins: margins(&limits, is_legacy),
        data: Some(folder.join("data")),
        validators: input_validators(folder),
        valid_statuses: &[42],
        solutions: Some(folder.join("submissions")).filter(|path| path.is_dir()),
    };
    if package.points() == Some(0.0) && !package.cases.is_empty() {
        let cause = "no case is worth a point; give some a score, or drop `type`";
        return Err(file_error(&yaml.path, cause));
    }
    Ok(package)
}

fn problem_type(folder: &Path, yaml: &Yaml, is_legacy: bool) -> Result<ProblemType> {
    let mut kind = ProblemType::default();
    for word in yaml.words("type")? {
        match word.as_str() {
            "pass-fail" => {}
            "scoring" => kind.is_scored = true,
            "interactive" => kind.is_interactive = true,
            _ => return Err(unsupported(&yaml.path, format!("problems of the type `{word}`"))),
        }
    }
    for word in yaml.words("validation")? {
        match word.as_str() {
            "default" => {}
            "custom" => kind.has_validator = true,
            "interactive" => kind.is_interactive = true,
            "score" => kind.validator_scores = true,
            _ => return Err(unsupported(&yaml.path, format!("the validation `{word}`"))),
        }
    }
    let (legacy, modern) = (folder.join("output_validators"), folder.join("output_validator"));
    if is_legacy {
        let cause = "a legacy package has no such folder; state the `problem_format_version`";
        ensure!(kind.has_validator || !modern.exists(), file_error(&modern, cause));
    } else {
        let cause = "this format version has no such folder; rename it output_validator";
        ensure!(!legacy.exists(), file_error(&legacy, cause));
        kind.has_validator = modern.exists();
        kind.validator_scores = kind.has_validator;
    }
    kind.has_validator |= kind.is_interactive || kind.validator_scores;
    Ok(kind)
}

/// The keys of `testdata.yaml` that old packages set in `problem.yaml`, and problemtools still reads.
fn grading(yaml: &Yaml) -> Result<Yaml> {
    let written = yaml.table("grading")?.inheriting(&yaml.table("scoring")?, |_| true);
    written.allow_only(GRADING_KEYS)?;
    written.number("accept_score")?;
    written.number("reject_score")?;
    let mut grading =
        Yaml::default().inheriting(&written, |key| key.ends_with("_score") || key == "range");
    match written.text("on_reject")?.as_deref() {
        None | Some("worst_error") => {}
        Some("first_error" | "break") => grading.set("on_reject", "break"),
        Some("grade" | "continue") => grading.set("on_reject", "continue"),
        Some(other) => return Err(unsupported(&yaml.path, format!("`on_reject: {other}`"))),
    }
    Ok(grading)
}

fn unused_validator(folder: &Path, kind: &ProblemType) -> Option<String> {
    let location = folder.join("output_validators");
    let is_unused =
        !kind.has_validator && data::entries(&location).is_ok_and(|all| !all.is_empty());
    let cause = "it is not used; put `validation: custom` in problem.yaml, or remove it";
    is_unused.then(|| file_error(&location, cause).to_string())
}

fn languages(yaml: &Yaml) -> Result<Vec<&'static str>> {
    let codes = yaml.words("languages")?;
    let known = Vec::from_iter(codes.iter().filter_map(|code| language_of_code(code)));
    let allows_some = !known.is_empty() || codes.iter().all(|code| code == "all");
    ensure!(allows_some, unsupported(&yaml.path, "`languages` of which none is built in"));
    Ok(known)
}

fn refuse_unsupported_features(folder: &Path, yaml: &Yaml) -> Result<()> {
    let path = folder.join("static_validator");
    ensure!(
        !path.is_dir() || data::entries(&path)?.is_empty(),
        unsupported(&path, "static validators")
    );
    for key in ["grading", "scoring"] {
        let is_max = yaml.table(key)?.text("objective")?.is_none_or(|objective| objective == "max");
        ensure!(is_max, unsupported(&yaml.path, "an `objective` other than `max`"));
    }
    refuse_constants_in_use(folder, &yaml.table("constants")?)
}

/// Constants that only the statement and the input validators use change no verdict.
fn refuse_constants_in_use(folder: &Path, constants: &Yaml) -> Result<()> {
    let spellings = |name: String| ["}}", "."].map(|end| ["{{", &name, end].concat());
    let placeholders: Vec<String> = constants.names().flat_map(spellings).collect();
    if placeholders.is_empty() {
        return Ok(());
    }
    let walk = |name| WalkDir::new(folder.join(name)).follow_links(true).into_iter().flatten();
    let settings = walk("data").filter(|entry| files::extension(entry.path()) == "yaml");
    for entry in walk("output_validator").chain(settings).filter(|entry| entry.path().is_file()) {
        // A validator's folder may hold binaries and tables of any size.
        let bytes = files::head(entry.path(), MAX_FILE_BYTES as usize)
            .map_err(|error| file_error(entry.path(), format!("cannot read it: {error}")))?;
        let content = String::from_utf8_lossy(&bytes);
        let uses_one = placeholders.iter().any(|placeholder| content.contains(placeholder));
        ensure!(!uses_one, unsupported(entry.path(), "the substitution of `constants`"));
    }
    Ok(())
}

fn title(yaml: &Yaml, domjudge: &DomjudgeIni) -> Option<String> {
    let translated = || {
        let names = yaml.table("name").ok()?;
        let mut languages = std::iter::once("en".to_owned()).chain(names.names());
        languages.find_map(|language| names.text(&language).ok()?)
    };
    let name = yaml.text("name").ok().flatten().or_else(translated);
    name.or_else(|| domjudge.get("name").map(str::to_owned))
}

/// Most legacy packages have their title only in the statement. One with markup is ignored.
fn title_in_statement(folder: &Path) -> Option<String> {
    let read = |name: &&str| read_text(&folder.join("problem_statement").join(name)).ok();
    let statement = ["problem.en.tex", "problem.tex"].iter().find_map(read)?;
    let (title, _) = statement.split_once("\\problemname{")?.1.split_once('}')?;
    (!title.trim().is_empty() && !title.contains(['\\', '$'])).then(|| title.trim().to_owned())
}

fn validator(folder: &Path, is_legacy: bool, limits: &Yaml) -> Result<Checker> {
    let location = folder.join(if is_legacy { "output_validators" } else { "output_validator" });
    let entries = if location.is_dir() { data::entries(&location)? } else { Vec::new() };
    let cause = "problem.yaml asks for a validator, so put one here";
    let program = match entries.as_slice() {
        [] => return Err(file_error(&location, cause)),
        [only] if is_legacy || only.is_dir() => only.clone(),
        _ if is_legacy => return Err(unsupported(&location, "more than one output validator")),
        _ => location,
    };
    let time = limits.number("validation_time")?.map(|time| seconds(&limits.path, time));
    let time = Some(time.transpose()?.map_or(VALIDATION_TIME, |time| time.0));
    Ok(Checker { time, ..Checker::new(program, Protocol::Kattis) })
}

fn input_validators(folder: &Path) -> Vec<PathBuf> {
    let listed = |name| data::entries(&folder.join(name)).unwrap_or_default();
    let mut found = [listed("input_validators"), listed("input_format_validators")].concat();
    found.retain(|path| !matches!(files::extension(path).as_str(), "h" | "hpp" | "md" | "txt"));
    found
}

/// No verdict depends on these, so an odd value is ignored and the package still loads.
fn margins(limits: &Yaml, is_legacy: bool) -> TimeMargins {
    let number = |yaml: &Yaml, key, default| {
        let written = yaml.number(key).ok().flatten();
        written.filter(|number| (0.001..=1000.0).contains(number)).unwrap_or(default)
    };
    let default = TimeMargins::default();
    if is_legacy {
        return TimeMargins {
            above_accepted: number(limits, "time_multiplier", 5.0),
            below_too_slow: number(limits, "time_safety_margin", 2.0),
            ..default
        };
    }
    let factors = limits.table("time_multipliers").unwrap_or_default();
    TimeMargins {
        above_accepted: number(&factors, "ac_to_time_limit", default.above_accepted),
        below_too_slow: number(&factors, "time_limit_to_tle", default.below_too_slow),
        step: number(limits, "time_resolution", default.step),
    }
}

fn mebibytes(limits: &Yaml, key: &str) -> Result<Option<Size>> {
    let Some(count) = limits.number(key)? else { return Ok(None) };
    let cause = format!("`{key}` must be a number of MiB, such as 1024");
    ensure!((1.0..=1e9).contains(&count), file_error(&limits.path, cause));
    Ok(Some(Size((count * f64::from(1 << 20)) as u64)))
}

fn code_limit(limits: &Yaml) -> Result<Option<u64>> {
    let Some(kibibytes) = limits.number("code")? else { return Ok(None) };
    let cause = "`code` must be a number of KiB, such as 128";
    ensure!(kibibytes > 0.0, file_error(&limits.path, cause));
    Ok(Some((kibibytes * 1024.0) as u64))
}

fn time_limit(folder: &Path, limits: &Yaml, domjudge: &DomjudgeIni) -> Result<Option<Time>> {
    let parse = |place: &Path, written: &str| {
        let cause = format!("`{written}` is no time limit; write it like 2.5");
        seconds(place, written.parse().map_err(|_| file_error(place, cause))?)
    };
    let file = folder.join(".timelimit");
    if let Some(time) = limits.number("time_limit")? {
        seconds(&limits.path, time).map(Some)
    } else if file.exists() {
        parse(&file, read_text(&file)?.trim()).map(Some)
    } else {
        domjudge.get("timelimit").map(|written| parse(&domjudge.path, written)).transpose()
    }
}

struct DomjudgeIni {
    path: PathBuf,
    content: String,
}

impl DomjudgeIni {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(DOMJUDGE_FILE);
        let content = if path.exists() { read_text(&path)? } else { String::new() };
        let file = Self { path, content };
        match ["special_run", "special_compare"].iter().find(|key| file.get(key).is_some()) {
            Some(key) => Err(unsupported(&file.path, format!("DOMjudge's `{key}`"))),
            None => Ok(file),
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        let mut pairs = self.content.lines().filter_map(|line| line.split_once('='));
        let (_, value) = pairs.rfind(|(name, _)| name.trim() == key)?;
        Some(value.trim().trim_matches(['"', '\''])).filter(|value| !value.is_empty())
    }
}
