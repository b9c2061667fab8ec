//! Reads the cases that the user asked for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};

use super::case::Case;
use super::expectation::Expectation;
use super::groups::OwnScoring;
use super::levels::CaseKeys;
use super::pairing::CaseFiles;
use super::patterns::matching;
use super::problem::Problem;
use super::problem_info::ProblemInfo;
use super::warnings::has_nothing_to_compare;
use crate::config::Settings;
use crate::model::StreamRule;
use crate::util::{files, text};

const FAULTS_SHOWN: usize = 12;

pub struct CaseFilter<'a> {
    /// The `--case` patterns. With none, every case is read.
    pub cases: &'a [String],
    pub flags: &'a Settings,
    /// False for `bless`, which writes the expected outputs.
    pub needs_expected: bool,
}

/// What could be read of some problems. Each message comes with its problem's id.
#[derive(Clone, Default)]
pub struct LoadedProblems {
    /// Faulty cases are left out, and so are problems with no other cases.
    pub problems: Vec<Problem>,
    pub faults: Vec<(String, String)>,
    /// Why a whole problem cannot be read.
    pub unreadable: Vec<(String, String)>,
    /// The `--case` patterns that have matched no case so far.
    unmatched: Vec<String>,
    /// The first case's name, to show how cases are named.
    example: Option<String>,
}

impl LoadedProblems {
    /// The problems, or one error that lists every fault.
    pub fn into_problems(self) -> Result<Vec<Problem>> {
        if let Some((_, cause)) = self.unreadable.into_iter().next() {
            bail!(cause);
        }
        let faults: Vec<String> = self.faults.into_iter().map(|(_, fault)| fault).collect();
        ensure!(faults.is_empty(), describe(faults));
        Ok(self.problems)
    }
}

impl CaseFilter<'_> {
    pub fn load(&self, problems: &[Arc<ProblemInfo>]) -> Result<Vec<Problem>> {
        self.load_with_faults(problems)?.into_problems()
    }

    /// Leaves out a problem with no case that matches. Only a pattern that matches nothing is an error.
    pub fn load_with_faults(&self, problems: &[Arc<ProblemInfo>]) -> Result<LoadedProblems> {
        let mut loaded = self.load_all(problems, &[]);
        if !loaded.unmatched.is_empty() {
            loaded = self.load_all(problems, &loaded.unmatched);
        }
        let unmatched = loaded.unmatched.first().filter(|_| loaded.unreadable.is_empty());
        let Some(pattern) = unmatched else { return Ok(loaded) };
        refuse_extension(pattern)?;
        let example = text::visible(loaded.example.unwrap_or_default());
        let advice = format!("a case is named like `{example}`, and * stands for any text");
        bail!("no case matches --case `{}`; {advice}", text::visible(pattern))
    }

    /// `paths` are the patterns that name no case, and so may be a path or `PROBLEM/CASE`.
    fn load_all(&self, problems: &[Arc<ProblemInfo>], paths: &[String]) -> LoadedProblems {
        let mut loaded = LoadedProblems { unmatched: self.cases.to_vec(), ..Default::default() };
        for info in problems {
            if let Err(error) = self.add(info, paths, &mut loaded) {
                loaded.unreadable.push((info.id.clone(), format!("{error:#}")));
            }
        }
        loaded
    }

    fn add(
        &self,
        info: &Arc<ProblemInfo>,
        paths: &[String],
        loaded: &mut LoadedProblems,
    ) -> Result<()> {
        let found = info.find_cases()?;
        let names: Vec<&str> = found.cases.iter().map(|case| case.name.as_str()).collect();
        ensure!(!names.is_empty(), info.no_cases_message());
        loaded.example.get_or_insert_with(|| names[0].to_owned());
        let is_wanted = pick(self.cases, names.len(), &mut loaded.unmatched, |pattern| match paths
            .contains(pattern)
        {
            true => matching_by_path(pattern, &info.id, &found.cases),
            false => matching(pattern, &names),
        });
        let to_generate = info.authoring.case_names().map(String::as_str);
        info.levels.ensure_all_match(&Vec::from_iter(names.iter().copied().chain(to_generate)))?;
        // Even the cases that are left out, since their points decide those of the others.
        let tables = found.cases.iter().zip(info.levels.tables_for(&names));
        let keys = Vec::from_iter(tables.map(|(files, tables)| {
            info.levels.keys_of(&files.name, &tables, files.settings.as_deref())
        }));
        let own_scorings = found.cases.iter().zip(&keys).map(|(files, keys)| {
            keys.as_ref().map(|keys| own_scoring(files, keys)).unwrap_or_default()
        });
        let awaited = info.awaited_cases(&names, self.needs_expected)?;
        let all = names
            .into_iter()
            .zip(own_scorings)
            .chain(awaited.into_iter().map(|name| (name, Default::default())));
        let (points, scorings) = info.scorings(&Vec::from_iter(all))?;

        let reader = info.case_reader(self.flags, self.needs_expected && info.interactor.is_none());
        let checker = info.checker_with_flags(self.flags);
        let has_several_answers = |case: &Case| {
            checker.is_some() && !case.options.skips_checker && case.expected.choices().len() > 1
        };
        let mut cases = Vec::with_capacity(is_wanted.iter().filter(|it| **it).count());
        let mut faults = info.readable_package().map_or(vec![], |package| package.faults.clone());
        let all = found.cases.into_iter().zip(keys).zip(scorings).enumerate();
        for (index, ((files, keys), scoring)) in all.filter(|(index, _)| is_wanted[*index]) {
            let settings = info.settings_of_case(index);
            match keys.and_then(|keys| reader.read(files, keys, scoring, &settings)) {
                Ok(case) if info.interactor.is_some() && expects_more_than_output(&case) => {
                    faults.push(format!("{} is interactive, so its .err or .expected/ would not be judged: remove it", text::path(&case.stem)));
                }
                Ok(case) if info.interactor.is_some() && case.keys.typing.is_some() => {
                    faults.push(format!(
                        "{} is interactive, so nothing can be typed: remove `typing`",
                        case.shown()
                    ));
                }
                Ok(case) if is_shown_unlike_its_file(&case) => faults.push(format!(
                    "the test {} is hidden and its file is not, or the reverse; keep hidden tests in files below secret/, and drop `hidden`",
                    text::visible(&case.name)
                )),
                Ok(case) if has_several_answers(&case) => {
                    let paths = text::list(case.expected.files().iter().map(text::path), 4);
                    faults.push(format!(
                        "a checker reads only one expected output: keep one of {paths}"
                    ));
                }
                Ok(case) => cases.push(case),
                Err(fault) => faults.push(format!("{fault:#}")),
            }
        }
        let (is_partial, uses) = (is_wanted.contains(&false), reader.uses.take());
        if let Some(location) = info.levels.inline_location.as_ref().filter(|_| !is_partial) {
            let cause = "the `inline` pattern for stdout matches no line of any input; correct it";
            ensure!(uses.has_used("inline.stdout") || !faults.is_empty(), "{location}: {cause}");
        }
        let mut compared = cases.iter().filter(|case| case.options.test.is_none()).peekable();
        let is_judged = self.needs_expected && !is_partial && compared.peek().is_some();
        ensure!(
            !(is_judged && compared.all(has_nothing_to_compare)),
            "`extract` or `numbers` finds nothing in any expected output of {}, so every program would pass; correct it",
            text::visible(&info.id)
        );
        loaded.faults.extend(faults.into_iter().map(|fault| (info.id.clone(), fault)));
        if !cases.is_empty() {
            let (mut linked, mut warnings) = (found.linked, found.warnings);
            warnings.extend(uses.warnings(&info.id, &info.levels, &cases));
            warnings.retain(|_| !is_partial);
            linked.extend(named_folders(&cases));
            loaded.problems.push(Problem {
                info: Arc::clone(info),
                checker,
                points,
                cases,
                is_partial,
                linked,
                warnings,
                usual_extension: OnceLock::new(),
                unused_settings: found.unused_settings,
            });
        }
        Ok(())
    }
}

fn own_scoring(files: &CaseFiles, found: &CaseKeys) -> OwnScoring {
    let hidden = found.keys.hidden.or(files.is_below_a_hidden_folder.then_some(true));
    OwnScoring { points: found.keys.points.map(|points| points.0), hidden }
}

/// The real folders of the files that `expected` and `expected_stderr` name, wherever those are.
fn named_folders(cases: &[Case]) -> BTreeSet<PathBuf> {
    let all = cases.iter().flat_map(|case| [&case.expected, &case.options.stderr]);
    let named = all.filter(|expected| matches!(expected, Expectation::AnyOf { .. }));
    let (links, plain): (Vec<_>, Vec<_>) =
        named.flat_map(Expectation::files).partition(|it| it.is_symlink());
    let folders = BTreeSet::from_iter(plain.into_iter().filter_map(|path| path.parent()));
    folders.into_iter().chain(links.into_iter().map(PathBuf::as_path)).map(files::resolve).collect()
}

fn describe(mut faults: Vec<String>) -> String {
    if let [fault] = faults.as_slice() {
        return fault.clone();
    }
    let heading = format!("the suite has {}:", text::count(faults.len(), "fault"));
    if faults.len() > FAULTS_SHOWN {
        let more = faults.split_off(FAULTS_SHOWN).len();
        faults.push(format!("and {more} more"));
    }
    format!("{heading}\n  {}", faults.join("\n  "))
}

/// Explains a pattern such as `1.in`, which matched nothing because of its extension.
fn refuse_extension(pattern: &str) -> Result<()> {
    let Some((name, "in" | "out" | "ans")) = pattern.rsplit_once('.') else { return Ok(()) };
    let (pattern, name) = (text::visible(pattern), text::visible(name));
    bail!("no case matches --case `{pattern}`; a case's name has no ending, so try `{name}`")
}

/// For each of `count` cases, whether a pattern picks it. One that does is removed from `unmatched`.
fn pick(
    patterns: &[String],
    count: usize,
    unmatched: &mut Vec<String>,
    matching: impl Fn(&String) -> Vec<usize>,
) -> Vec<bool> {
    let mut is_wanted = vec![patterns.is_empty(); count];
    for pattern in patterns {
        let picked = matching(pattern);
        unmatched.retain(|other| picked.is_empty() || other != pattern);
        picked.into_iter().for_each(|index| is_wanted[index] = true);
    }
    is_wanted
}

/// The cases that `typed` picks as `PROBLEM/CASE`, or as the path of a case's file or of a folder.
fn matching_by_path(typed: &str, problem: &str, cases: &[CaseFiles]) -> Vec<usize> {
    let names = Vec::from_iter(cases.iter().map(|case| case.name.as_str()));
    let below = typed.strip_prefix(problem).and_then(|rest| rest.strip_prefix('/'));
    let mut picked = below.map(|pattern| matching(pattern, &names)).unwrap_or_default();
    // Only the folder is resolved, since a case's file may be a link to another case's.
    let real = |path: &Path| match path.parent().zip(path.file_name()) {
        Some((folder, name)) if !path.is_dir() => {
            files::resolve(&Path::new(".").join(folder)).join(name)
        }
        _ => files::resolve(path),
    };
    let path = real(typed.as_ref());
    let (stem, is_file) = (path.with_extension(""), path.is_file());
    let is_meant = |case: &CaseFiles| {
        let file = case.input().or(case.expected.first()).map(|file| real(file));
        file.is_some_and(|file| {
            let own_stem = file.with_extension("");
            file.starts_with(&path)
                || own_stem == path
                || (is_file && [&file, &own_stem].contains(&&stem))
        })
    };
    picked.extend((0..cases.len()).filter(|&index| !typed.is_empty() && is_meant(&cases[index])));
    picked
}

/// For each of these case names, whether the `--case` patterns pick it.
pub fn select_case_names(patterns: &[String], names: &[&str]) -> Result<Vec<bool>> {
    let mut unmatched = patterns.to_vec();
    let is_wanted = pick(patterns, names.len(), &mut unmatched, |one| matching(one, names));
    let Some(pattern) = unmatched.first() else { return Ok(is_wanted) };
    refuse_extension(pattern)?;
    let names = text::list(names.iter().map(text::visible), 4);
    bail!("--case `{}` matches none of {names}", text::visible(pattern))
}

/// A compiler's messages and a kit show whole files.
fn is_shown_unlike_its_file(case: &Case) -> bool {
    case.options
        .test
        .as_ref()
        .is_some_and(|it| it.listed.is_in_a_hidden_file != case.scoring.is_hidden)
}

fn expects_more_than_output(case: &Case) -> bool {
    case.options.stderr.is_judged()
        || matches!(case.expected, Expectation::Rule(StreamRule::Text(_)))
        || case.options.expected_files.is_some()
}
