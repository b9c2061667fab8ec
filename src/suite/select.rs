//! Narrows a catalog to the problems and cases that the user asked for, and reads those cases.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use globset::{Glob, GlobMatcher};

use super::pairing::{Files, Found};
use super::{Catalog, Problem, ProblemInfo};
use crate::config::Settings;
use crate::util::text;

const FAULTS_SHOWN: usize = 12;

pub struct Filter<'a> {
    /// `--case` patterns. None means every case.
    pub cases: &'a [String],
    pub flags: &'a Settings,
    /// `bless` does without expected outputs.
    pub needs_expected: bool,
}

impl Catalog {
    /// The problems with these names, in the suite's order. No names means all.
    pub fn named(&self, names: &[String]) -> Result<Vec<Arc<ProblemInfo>>> {
        let mut ids = Vec::new();
        for name in names {
            let all = || self.problems.iter();
            let found = all()
                .find(|problem| problem.id == *name)
                .or_else(|| all().find(|p| p.is_called(name)));
            let found = found.with_context(|| {
                let fix = text::suggestion(name, all().map(|problem| problem.id.as_str()));
                format!(
                    "{} has no problem `{}`; {fix}",
                    text::path(&self.folder),
                    text::visible(name)
                )
            })?;
            ids.push(&found.id);
        }
        let is_wanted =
            |problem: &&Arc<ProblemInfo>| names.is_empty() || ids.contains(&&problem.id);
        Ok(self.problems.iter().filter(is_wanted).cloned().collect())
    }
}

/// What could be read of some problems. Each message comes with its problem's id.
#[derive(Default)]
pub struct Survey {
    /// Without the cases that have a fault, and the problems that are then left with none.
    pub problems: Vec<Problem>,
    pub faults: Vec<(String, String)>,
    /// Why a whole problem cannot be read.
    pub refusals: Vec<(String, String)>,
}

impl Survey {
    /// The problems, unless anything is amiss. Reports all faults of the suite at once.
    pub fn sound(self) -> Result<Vec<Problem>> {
        if let Some((_, refusal)) = self.refusals.into_iter().next() {
            bail!(refusal);
        }
        if !self.faults.is_empty() {
            bail!(describe(self.faults.into_iter().map(|(_, fault)| fault).collect()));
        }
        Ok(self.problems)
    }
}

impl Filter<'_> {
    pub fn load(&self, problems: &[Arc<ProblemInfo>]) -> Result<Vec<Problem>> {
        self.survey(problems)?.sound()
    }

    /// Leaves out a problem with no case that matches. Only a pattern that matches nothing is an error.
    pub fn survey(&self, problems: &[Arc<ProblemInfo>]) -> Result<Survey> {
        let mut patterns: Vec<Pattern> =
            self.cases.iter().map(|typed| Pattern::new(typed)).collect();
        let mut survey = Survey::default();
        let mut example = None;
        for info in problems {
            let added = info.find_cases().and_then(|found| {
                let Some(first) = found.cases.first() else { bail!(info.lack_of_cases()) };
                example.get_or_insert_with(|| first.name.clone());
                self.add(info, found, &mut patterns, &mut survey)
            });
            survey
                .refusals
                .extend(added.err().map(|error| (info.id.clone(), format!("{error:#}"))));
        }
        match patterns.iter().find(|pattern| !pattern.has_matched) {
            Some(pattern) if survey.refusals.is_empty() => {
                pattern.refuse_ending()?;
                let (typed, example) =
                    (text::visible(pattern.typed), text::visible(example.unwrap_or_default()));
                bail!(
                    "no case matches --case `{typed}`; a case is named like `{example}`, and * stands for any text"
                );
            }
            _ => Ok(survey),
        }
    }

    fn add(
        &self,
        info: &Arc<ProblemInfo>,
        found: Found,
        patterns: &mut [Pattern<'_>],
        survey: &mut Survey,
    ) -> Result<()> {
        let mut is_wanted = vec![patterns.is_empty(); found.cases.len()];
        for pattern in patterns {
            pattern.mark(&found.cases, &mut is_wanted);
        }
        let needs_expected = self.needs_expected && info.interactor.is_none();
        let mut cases = Vec::new();
        let mut faults =
            info.readable_package().map_or(Vec::new(), |package| package.faults.clone());
        let names: Vec<&str> = found.cases.iter().map(|case| case.name.as_str()).collect();
        let worths = info.worths(&names)?;
        let all = found.cases.into_iter().zip(worths).enumerate();
        for (index, (files, scoring)) in all.filter(|(index, _)| is_wanted[*index]) {
            let (settings, has_solver) = (info.settings_of_case(index), info.solver().is_some());
            match files.into_case(scoring, self.flags, &settings, needs_expected, has_solver) {
                Ok(case)
                    if info.interactor.is_some()
                        && (case.options.stderr.is_some()
                            || case.options.expected_files.is_some()) =>
                {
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
                checker: info.checker_under(self.flags),
                cases,
                is_partial: is_wanted.contains(&false),
                linked: found.linked,
                strays: found.strays,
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

struct Pattern<'a> {
    typed: &'a str,
    /// `None` for a name such as `a[`, which can still match as it stands.
    glob: Option<GlobMatcher>,
    has_matched: bool,
}

impl<'a> Pattern<'a> {
    fn new(typed: &'a str) -> Self {
        let glob = Glob::new(typed.trim_end_matches('/')).ok().map(|glob| glob.compile_matcher());
        Self { typed, glob, has_matched: false }
    }

    /// For one that matched nothing, and may be a file's name.
    fn refuse_ending(&self) -> Result<()> {
        match self.typed.rsplit_once('.') {
            Some((name, "in" | "out" | "ans")) => bail!(
                "no case matches --case `{}`; a case's name has no ending, so try `{}`",
                text::visible(self.typed),
                text::visible(name)
            ),
            _ => Ok(()),
        }
    }

    /// A case's full name picks that case alone, as a rerun command must. Any other pattern is
    /// tried on each name, its last part and its groups.
    fn mark(&mut self, cases: &[Files], is_wanted: &mut [bool]) {
        let is_exact = cases.iter().any(|case| case.name == self.typed);
        for (case, is_wanted) in cases.iter().zip(is_wanted) {
            let name = case.name.as_str();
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

/// Which of these cases, that need not exist, the `--case` patterns pick.
pub fn matching(patterns: &[String], names: &[&str]) -> Result<Vec<bool>> {
    let cases: Vec<Files> = names.iter().map(|name| Files::named(name)).collect();
    let mut is_wanted = vec![patterns.is_empty(); names.len()];
    for typed in patterns {
        let mut pattern = Pattern::new(typed);
        pattern.mark(&cases, &mut is_wanted);
        if !pattern.has_matched {
            pattern.refuse_ending()?;
            bail!(
                "--case `{}` matches none of {}",
                text::visible(typed),
                text::list(names.iter().map(text::visible), 4)
            );
        }
    }
    Ok(is_wanted)
}
