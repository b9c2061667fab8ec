//! Reads the cases that the user asked for.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use globset::Glob;

use super::case::Case;
use super::problem::Problem;
use super::problem_info::ProblemInfo;
use crate::config::Settings;
use crate::util::text;

const FAULTS_SHOWN: usize = 12;

pub struct CaseFilter<'a> {
    /// The `--case` patterns. With none, every case is read.
    pub cases: &'a [String],
    pub flags: &'a Settings,
    /// False for `bless`, which writes the expected outputs.
    pub needs_expected: bool,
}

/// What could be read of some problems. Each message comes with its problem's id.
#[derive(Default)]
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
        let mut loaded = LoadedProblems { unmatched: self.cases.to_vec(), ..Default::default() };
        for info in problems {
            if let Err(error) = self.add(info, &mut loaded) {
                loaded.unreadable.push((info.id.clone(), format!("{error:#}")));
            }
        }
        let unmatched = loaded.unmatched.first().filter(|_| loaded.unreadable.is_empty());
        let Some(pattern) = unmatched else { return Ok(loaded) };
        refuse_extension(pattern)?;
        let example = text::visible(loaded.example.unwrap_or_default());
        let advice = format!("a case is named like `{example}`, and * stands for any text");
        bail!("no case matches --case `{}`; {advice}", text::visible(pattern))
    }

    fn add(&self, info: &Arc<ProblemInfo>, loaded: &mut LoadedProblems) -> Result<()> {
        let found = info.find_cases()?;
        let names: Vec<&str> = found.cases.iter().map(|case| case.name.as_str()).collect();
        ensure!(!names.is_empty(), info.no_cases_message());
        loaded.example.get_or_insert_with(|| names[0].to_owned());
        let is_wanted = pick(self.cases, &names, &mut loaded.unmatched);
        let needs_expected = self.needs_expected && info.interactor.is_none();
        let mut cases = Vec::new();
        let mut faults = info.readable_package().map_or(vec![], |package| package.faults.clone());
        let scorings = info.scorings(&names)?;
        let all = found.cases.into_iter().zip(scorings).enumerate();
        for (index, (files, scoring)) in all.filter(|(index, _)| is_wanted[*index]) {
            let (settings, has_solver) = (info.settings_of_case(index), info.solver().is_some());
            match files.into_case(scoring, self.flags, &settings, needs_expected, has_solver) {
                Ok(case) if info.interactor.is_some() && expects_more_than_output(&case) => {
                    faults.push(format!("{} is interactive, so its .err or .expected/ would not be judged: remove it", text::path(&case.stem)));
                }
                Ok(case) => cases.push(case),
                Err(fault) => faults.push(fault.to_string()),
            }
        }
        loaded.faults.extend(faults.into_iter().map(|fault| (info.id.clone(), fault)));
        if !cases.is_empty() {
            loaded.problems.push(Problem {
                info: Arc::clone(info),
                checker: info.checker_with_flags(self.flags),
                cases,
                is_partial: is_wanted.contains(&false),
                linked: found.linked,
                unused_settings: found.unused_settings,
            });
        }
        Ok(())
    }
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

/// For each name, whether the patterns pick it. A pattern that matches is removed from `unmatched`.
///
/// A case's full name picks only that case, which rerun commands rely on. Any other pattern is
/// also tried on the parts before and after each `/`, so `secret` picks `secret/big`.
fn pick(patterns: &[String], names: &[&str], unmatched: &mut Vec<String>) -> Vec<bool> {
    let mut is_wanted = vec![patterns.is_empty(); names.len()];
    for pattern in patterns {
        // A name such as `a[` is not a valid glob, but can still match exactly.
        let glob = Glob::new(pattern.trim_end_matches('/')).map(|glob| glob.compile_matcher());
        let is_match = |part| glob.as_ref().is_ok_and(|glob| glob.is_match(part));
        let is_exact = names.contains(&pattern.as_str());
        for (&name, is_wanted) in names.iter().zip(&mut is_wanted) {
            let parts = name.match_indices('/').flat_map(|(at, _)| [&name[..at], &name[at + 1..]]);
            if name == pattern || (!is_exact && parts.chain([name]).any(is_match)) {
                *is_wanted = true;
                unmatched.retain(|other| other != pattern);
            }
        }
    }
    is_wanted
}

/// For each of these case names, whether the `--case` patterns pick it.
pub fn select_case_names(patterns: &[String], names: &[&str]) -> Result<Vec<bool>> {
    let mut unmatched = patterns.to_vec();
    let is_wanted = pick(patterns, names, &mut unmatched);
    let Some(pattern) = unmatched.first() else { return Ok(is_wanted) };
    refuse_extension(pattern)?;
    let names = text::list(names.iter().map(text::visible), 4);
    bail!("--case `{}` matches none of {names}", text::visible(pattern))
}

fn expects_more_than_output(case: &Case) -> bool {
    case.options.stderr.is_some() || case.options.expected_files.is_some()
}
