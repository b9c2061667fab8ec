//! Reads the cases that the user asked for.

use std::sync::Arc;

use anyhow::{Result, bail};
use globset::{Glob, GlobMatcher};

use super::case::Case;
use super::pairing::FoundCases;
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
}

impl LoadedProblems {
    /// The problems, or one error that lists every fault.
    pub fn into_problems(self) -> Result<Vec<Problem>> {
        if let Some((_, refusal)) = self.unreadable.into_iter().next() {
            bail!(refusal);
        }
        if !self.faults.is_empty() {
            bail!(describe(self.faults.into_iter().map(|(_, fault)| fault).collect()));
        }
        Ok(self.problems)
    }
}

impl CaseFilter<'_> {
    pub fn load(&self, problems: &[Arc<ProblemInfo>]) -> Result<Vec<Problem>> {
        self.survey(problems)?.into_problems()
    }

    /// Leaves out a problem with no case that matches. Only a pattern that matches nothing is an error.
    pub fn survey(&self, problems: &[Arc<ProblemInfo>]) -> Result<LoadedProblems> {
        let mut patterns: Vec<CasePattern> =
            self.cases.iter().map(|typed| CasePattern::new(typed)).collect();
        let mut survey = LoadedProblems::default();
        let mut example = None;
        for info in problems {
            let added = info.find_cases().and_then(|found| {
                let Some(first) = found.cases.first() else { bail!(info.no_cases_message()) };
                example.get_or_insert_with(|| first.name.clone());
                self.add(info, found, &mut patterns, &mut survey)
            });
            if let Err(error) = added {
                survey.unreadable.push((info.id.clone(), format!("{error:#}")));
            }
        }
        let unmatched = patterns.iter().find(|pattern| !pattern.has_matched);
        let Some(pattern) = unmatched.filter(|_| survey.unreadable.is_empty()) else {
            return Ok(survey);
        };
        pattern.refuse_extension()?;
        bail!(
            "no case matches --case `{}`; a case is named like `{}`, and * stands for any text",
            text::visible(pattern.typed),
            text::visible(example.unwrap_or_default())
        )
    }

    fn add(
        &self,
        info: &Arc<ProblemInfo>,
        found: FoundCases,
        patterns: &mut [CasePattern<'_>],
        survey: &mut LoadedProblems,
    ) -> Result<()> {
        let names: Vec<&str> = found.cases.iter().map(|case| case.name.as_str()).collect();
        let mut is_wanted = vec![patterns.is_empty(); names.len()];
        for pattern in patterns {
            pattern.mark(&names, &mut is_wanted);
        }
        let needs_expected = self.needs_expected && info.interactor.is_none();
        let mut cases = Vec::new();
        let mut faults =
            info.readable_package().map_or(Vec::new(), |package| package.faults.clone());
        let scorings = info.scorings(&names)?;
        let all = found.cases.into_iter().zip(scorings).enumerate();
        for (index, (files, scoring)) in all.filter(|(index, _)| is_wanted[*index]) {
            let (settings, has_solver) = (info.settings_of_case(index), info.solver().is_some());
            match files.into_case(scoring, self.flags, &settings, needs_expected, has_solver) {
                Ok(case) if info.interactor.is_some() && expects_more_than_output(&case) => {
                    faults.push(format!("{} is interactive, so its .err or .expected/ would not be judged: remove it", text::path(&case.stem)));
                }
                Ok(case) => cases.push(case),
                Err(fault) => faults.push(fault),
            }
        }
        survey.faults.extend(faults.into_iter().map(|fault| (info.id.clone(), fault)));
        if !cases.is_empty() {
            survey.problems.push(Problem {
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

fn expects_more_than_output(case: &Case) -> bool {
    case.options.stderr.is_some() || case.options.expected_files.is_some()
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

struct CasePattern<'a> {
    typed: &'a str,
    /// `None` for a name such as `a[`, which can still match as it stands.
    glob: Option<GlobMatcher>,
    has_matched: bool,
}

impl<'a> CasePattern<'a> {
    fn new(typed: &'a str) -> Self {
        let glob = Glob::new(typed.trim_end_matches('/')).ok().map(|glob| glob.compile_matcher());
        Self { typed, glob, has_matched: false }
    }

    /// Explains a pattern such as `1.in`, which matched nothing because of its extension.
    fn refuse_extension(&self) -> Result<()> {
        match self.typed.rsplit_once('.') {
            Some((name, "in" | "out" | "ans")) => bail!(
                "no case matches --case `{}`; a case's name has no ending, so try `{}`",
                text::visible(self.typed),
                text::visible(name)
            ),
            _ => Ok(()),
        }
    }

    /// A case's full name picks only that case, which rerun commands rely on. Any other pattern is
    /// also tried on the parts before and after each `/`, so `secret` picks `secret/big`.
    fn mark(&mut self, names: &[&str], is_wanted: &mut [bool]) {
        let is_exact = names.contains(&self.typed);
        for (&name, is_wanted) in names.iter().zip(is_wanted) {
            let parts =
                name.match_indices('/').flat_map(|(slash, _)| [&name[..slash], &name[slash + 1..]]);
            let is_match = |part| self.glob.as_ref().is_some_and(|glob| glob.is_match(part));
            if if is_exact { name == self.typed } else { parts.chain([name]).any(is_match) } {
                *is_wanted = true;
                self.has_matched = true;
            }
        }
    }
}

/// For each of these case names, whether the `--case` patterns pick it.
pub fn select_case_names(patterns: &[String], names: &[&str]) -> Result<Vec<bool>> {
    let mut is_wanted = vec![patterns.is_empty(); names.len()];
    for typed in patterns {
        let mut pattern = CasePattern::new(typed);
        pattern.mark(names, &mut is_wanted);
        if !pattern.has_matched {
            pattern.refuse_extension()?;
            let names = text::list(names.iter().map(text::visible), 4);
            bail!("--case `{}` matches none of {names}", text::visible(typed));
        }
    }
    Ok(is_wanted)
}
