//! Finds the cases of a problem that lists its `inputs` by patterns.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use toml::Spanned;

use super::case::target_outside;
use super::file_pattern::{FilePattern, no_match};
use super::groups::is_hidden_name;
use super::levels::Levels;
use super::pairing::{CaseFiles, FoundCases};
use crate::config::{self, Config, ProblemTable};
use crate::model::OneOrMore;
use crate::util::{files, text};

/// The endings of the files and folders that belong to an input with the same stem.
const COMPANIONS: [&str; 6] = ["out", "ans", "err", "toml", "files", "expected"];

pub struct Inputs {
    patterns: Vec<FilePattern>,
    found: FoundCases,
}

impl Inputs {
    /// `no_match_advice` is called only if a pattern matches nothing.
    pub fn find(
        table: &ProblemTable,
        key: &Spanned<OneOrMore<String>>,
        levels: &Levels,
        config: &Config,
        no_match_advice: impl Fn() -> String,
    ) -> Result<Self> {
        let patterns = FilePattern::all(key, config)?;
        let mut found = FoundCases::default();
        // Whether each path is a folder.
        let mut seen: HashMap<PathBuf, bool> = HashMap::new();
        let mut names: BTreeMap<PathBuf, String> = BTreeMap::new();
        for pattern in &patterns {
            let mut has_matched = false;
            found.linked.extend(target_outside(&pattern.folder, &config.root));
            for entry in pattern.walk() {
                let unreadable = |error| format!("cannot read the inputs: {error}");
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) => {
                        match error.path().filter(|path| pattern.is_harmless_dead_link(path)) {
                            // If it belongs to a case, reading that case reports it.
                            Some(link) => {
                                seen.insert(link.to_owned(), false);
                                continue;
                            }
                            None => return Err(config.error_at(key, unreadable(error))),
                        }
                    }
                };
                let (path, kind) = (entry.path(), entry.file_type());
                if entry.path_is_symlink() {
                    found.linked.extend(target_outside(path, &config.root));
                }
                if kind.is_file() && pattern.matches(path) && Some(path) != config.path() {
                    has_matched = true;
                    let name = path.strip_prefix(&pattern.folder)?.with_extension("");
                    names.entry(path.to_owned()).or_insert(name.to_string_lossy().into_owned());
                }
                seen.insert(entry.into_path(), kind.is_dir());
            }
            if !has_matched {
                bail!("{}{}", config.error_at(key, no_match(pattern)), no_match_advice());
            }
        }
        if let Some(exclude) = &table.exclude {
            for pattern in FilePattern::all(exclude, config)? {
                let is_excluded = |path: &PathBuf| pattern.excludes(path, &config.root);
                let cause =
                    format!("`{}` excludes nothing; correct it or remove it", pattern.written);
                ensure!(seen.keys().any(is_excluded), config.error_at(exclude, cause));
                seen.retain(|path, _| !is_excluded(path));
            }
            names.retain(|path, _| seen.contains_key(path));
            ensure!(!names.is_empty(), config.error_at(exclude, "this excludes every input"));
        }
        found.cases = cases(&names, &seen, levels).map_err(|cause| config.error_at(key, cause))?;
        for case in &mut found.cases {
            case.is_below_a_hidden_folder = is_below_a_hidden_folder(case, &config.root);
        }
        let others = seen.keys().filter(|path| !names.contains_key(*path));
        let near_misses = near_misses(&patterns, others);
        found
            .warnings
            .extend(near_misses.map(|cause| format!("{}: {cause}", config.location(key))));
        Ok(Self { patterns, found })
    }

    /// The folder that the first pattern's case names are relative to.
    pub fn folder(&self) -> &PathBuf {
        &self.patterns[0].folder
    }

    pub fn found(&self) -> FoundCases {
        self.found.clone()
    }

    /// Where the input of a new case goes.
    pub fn new_input(&self, name: &str) -> PathBuf {
        let first = self.found.cases.iter().find_map(CaseFiles::input);
        let extension = first.and_then(|path| path.extension()).unwrap_or_default();
        self.folder().join(name).with_added_extension(extension)
    }

    /// Fails if a new case of this name would not be found once it is written.
    pub fn check_new_input(&self, name: &str) -> Result<()> {
        let path = self.new_input(name);
        let is_found = self.patterns.iter().any(|pattern| pattern.matches(&path));
        ensure!(is_found, "`inputs` would not match {}; give another name", text::path(&path));
        Ok(())
    }
}

fn is_below_a_hidden_folder(case: &CaseFiles, root: &Path) -> bool {
    let input = case.input().and_then(|path| path.strip_prefix(root).ok());
    let fixed = input.and_then(|path| path.ancestors().nth(case.name.split('/').count()));
    fixed.into_iter().flatten().any(|name| is_hidden_name(&name.to_string_lossy()))
}

/// A warning if only their letter case keeps some of these files from being inputs.
fn near_misses<'a>(
    patterns: &[FilePattern],
    others: impl Iterator<Item = &'a PathBuf>,
) -> Option<String> {
    let is_near = |path: &&PathBuf| {
        patterns.iter().any(|it| it.matches_in_any_case(path) && !it.matches(path))
            && path.is_file()
    };
    let paths = text::list(BTreeSet::from_iter(others.filter(is_near)).iter().map(text::path), 4);
    let fix = "add a pattern, or `exclude`";
    (!paths.is_empty())
        .then(|| format!("letter case counts, so `inputs` leaves out {paths}; {fix}"))
}

/// Pairs each input with the files beside it. One that belongs to another input is no case itself.
fn cases(
    names: &BTreeMap<PathBuf, String>,
    seen: &HashMap<PathBuf, bool>,
    levels: &Levels,
) -> Result<Vec<CaseFiles>, String> {
    let keys = &levels.problem;
    let expected = [&keys.expected, &keys.expected_stderr].into_iter().flatten();
    let templates = expected.flat_map(|paths| &paths.get_ref().0);
    let templates = Vec::from_iter(templates.chain(keys.stdin.as_ref().map(Spanned::get_ref)));
    let (mut cases, mut companions) = (Vec::new(), HashSet::new());
    for (input, name) in names {
        let paths = levels.paths(name, input.clone());
        let named = Vec::from_iter(templates.iter().map(|it| paths.path(it)));
        let mut case = CaseFiles::of_input(name, input);
        for extension in COMPANIONS {
            let path = input.with_extension(extension);
            if let Some(&is_folder) = seen.get(&path).filter(|_| path != *input) {
                // What a key names is not also taken for a `NAME.toml` or a `NAME.err`.
                if !named.contains(&path) && !path.ends_with(config::FILE_NAME) {
                    case.adopt(extension, path.clone(), is_folder);
                }
                // An input such as `a.toml` must not be lost because `a.out` matches too.
                companions.extend((!is_answer(input)).then_some(path));
            }
        }
        companions.extend(named.into_iter().filter(|path| path != input));
        cases.push(case);
    }
    let is_companion = |input: &PathBuf| input.ancestors().any(|path| companions.contains(path));
    cases.retain(|case| !case.input().is_some_and(is_companion));
    cases
        .sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name).then(a.name.cmp(&b.name)));
    let Some(twins) = cases.windows(2).find(|pair| pair[0].name == pair[1].name) else {
        return Ok(cases);
    };
    let paths = text::list(twins.iter().filter_map(CaseFiles::input).map(text::path), 2);
    let fix = "narrow the pattern, add `exclude`, or give each folder a problem of its own";
    Err(format!("{paths} would both be the case `{}`; {fix}", twins[0].name))
}

fn is_answer(path: &Path) -> bool {
    matches!(files::extension(path).as_str(), "out" | "ans" | "err")
}
