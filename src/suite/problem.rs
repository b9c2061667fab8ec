//! A problem with its cases, ready to be judged.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::case::Case;
use super::case_reader::CaseReader;
use super::checker::Checker;
use super::expectation::Expectation;
use super::groups::CaseScoring;
use super::package::GroupResult;
use super::pairing::{self, CaseFiles};
use super::problem_info::ProblemInfo;
use crate::config::Settings;
use crate::model::{Outcome, ProblemSummary, Rubric, RubricCase, Verdict};

#[derive(Clone)]
pub struct Problem {
    pub info: Arc<ProblemInfo>,
    /// The problem's checker, unless a flag has chosen a comparison.
    pub checker: Option<Checker>,
    /// The points of all its cases, even those that a filter left out.
    pub points: f64,
    /// Never empty.
    pub cases: Vec<Case>,
    /// Whether a filter left some of its cases out.
    pub is_partial: bool,
    /// Case files that links lead to outside the problem's folder.
    pub linked: Vec<PathBuf>,
    /// What its keys and files say to no effect. Empty if `is_partial`.
    pub warnings: Vec<String>,
    /// The ending of a new expected output, once it has been looked for.
    pub(super) usual_extension: OnceLock<OsString>,
    /// TOML files in its folder that belong to no case.
    pub(super) unused_settings: Vec<PathBuf>,
}

impl Problem {
    /// Where `bless` writes a case's expected output.
    pub fn expected_paths(&self, case: &Case) -> Vec<PathBuf> {
        match &case.expected {
            Expectation::AnyOf { first, .. } => return vec![first.to_path_buf()],
            Expectation::Files(paths) if !paths.is_empty() => return paths.clone(),
            _ => {}
        }
        if let Some(path) = &case.expected_target {
            return vec![path.clone()];
        }
        let extension = self.usual_extension.get_or_init(|| {
            let alike = self.cases.iter().filter(|other| {
                other.expected_target.is_none() && matches!(other.expected, Expectation::Files(_))
            });
            let neighbour = alike.flat_map(|other| other.expected.files()).next();
            neighbour.and_then(|path| path.extension()).unwrap_or("out".as_ref()).to_owned()
        });
        vec![case.stem.with_added_extension(extension)]
    }

    pub fn expected_stderr_paths(&self, case: &Case) -> Vec<PathBuf> {
        match &case.options.stderr {
            Expectation::AnyOf { first, .. } => vec![first.to_path_buf()],
            Expectation::Files(paths) if !paths.is_empty() => paths.clone(),
            _ => vec![self.path_beside(case, "err")],
        }
    }

    pub fn with_only(&self, case: Case) -> Self {
        Self { cases: vec![case], is_partial: true, ..self.clone() }
    }

    pub fn with_each_case(&self) -> impl Iterator<Item = (&Self, &Case)> {
        std::iter::repeat(self).zip(&self.cases)
    }

    /// Where a file with this extension, such as `toml`, would be found as a part of the case.
    pub fn path_beside(&self, case: &Case, extension: &str) -> PathBuf {
        // In a numbered layout, such as `input1.txt`, the case's name is not its input's.
        let is_by_stem = self.info.has_listed_inputs() || self.info.is_package();
        let stem = if is_by_stem { case.stem.clone() } else { self.info.folder.join(&case.name) };
        stem.with_added_extension(extension)
    }

    /// Whether `grader.toml` has a table with exactly this case's name.
    pub fn has_table_for(&self, case: &Case) -> bool {
        self.info.levels.has_table(&case.name)
    }

    /// A skipped case has no points, and the problem has that many fewer.
    pub fn rubric(&self) -> Rubric {
        let row = |case: &Case| RubricCase {
            name: case.name.clone(),
            labels: case.labels(),
            points: if case.is_skipped() { 0.0 } else { case.scoring.points },
            group: case.scoring.all_or_nothing.clone(),
            hidden: case.scoring.is_hidden,
            reject_credit: case.scoring.reject_credit,
            dependencies: case.scoring.dependencies.clone(),
            max_credit: (case.options.score_rules.zip(case.options.full_marks))
                .filter(|(rules, full_marks)| *full_marks > 0.0 && rules.most > *full_marks)
                .map(|(rules, full_marks)| rules.most / full_marks),
        };
        let cases: Vec<RubricCase> = self.cases.iter().map(row).collect();
        let selected = cases.iter().map(|case| case.points);
        let is_whole = !self.is_partial && !self.cases.iter().any(Case::is_skipped);
        let points = if is_whole { self.points } else { selected.sum() };
        let has_nominal_shares = is_whole && cases.iter().any(|case| case.max_credit.is_some());
        Rubric { id: self.info.id.clone(), points, cases, has_nominal_shares }
    }

    /// What Kattis's default grader makes of one outcome for each case, if this is a package that
    /// uses it. Cases that are left out count as accepted.
    pub fn kattis_result(&self, outcomes: &[&Outcome]) -> Option<GroupResult> {
        let package = self.info.readable_package()?;
        let cases = self.cases.iter().zip(outcomes);
        let by_name: HashMap<&str, _> = cases.map(|pair| (pair.0.name.as_str(), pair)).collect();
        let mut result = package.groups.as_ref()?.grade(&|name| match by_name.get(name) {
            Some((case, outcome)) => {
                let full_marks = case.options.score_rules.and(case.options.full_marks);
                (outcome.verdict, full_marks.map(|marks| marks * outcome.earned()))
            }
            None => (Verdict::Ac, None),
        });
        let has_all_scores =
            self.cases.len() == package.cases.len() && self.info.uses_package_checker;
        if !(package.is_scored && has_all_scores) {
            result.out_of_range.clear();
        }
        Some(result)
    }

    /// The cases that test a package's validators, such as `invalid_input/1`.
    pub fn validator_tests(&self, flags: &Settings) -> Result<Vec<Case>> {
        let Some(package) = self.info.readable_package() else { return Ok(Vec::new()) };
        let case = |entry| {
            let files = CaseFiles::of_package(entry, self.info.uses_package_checker);
            let settings = self.info.settings_in_package(entry);
            let keys = self.info.levels.keys_of(&files.name, &[], files.settings.as_deref())?;
            self.info.case_reader(flags, false).read(files, keys, CaseScoring::default(), &settings)
        };
        package.validator_tests.iter().map(case).collect()
    }

    /// A summary with every count at zero.
    pub fn summary(&self) -> ProblemSummary {
        ProblemSummary {
            id: self.info.id.clone(),
            number: self.info.number.clone(),
            title: self.info.title.clone(),
            passed_users: 0,
            total_users: 0,
            passed_cases: 0,
            total_cases: 0,
            insights: None,
        }
    }
}

impl ProblemInfo {
    pub(super) fn case_reader<'a>(
        &'a self,
        flags: &'a Settings,
        needs_expected: bool,
    ) -> CaseReader<'a> {
        let (has_solver, uses) = (self.solver().is_some(), RefCell::default());
        CaseReader { levels: &self.levels, flags, needs_expected, has_solver, uses }
    }

    /// The problem with only these cases, which need not exist yet. Each keeps the files that it
    /// has, and gets paths for its input and expected output.
    pub fn planned(self: &Arc<Self>, names: &[&str], flags: &Settings) -> Result<Problem> {
        let mut existing = self.find_cases()?.cases;
        let extension = pairing::usual_extension(&existing);
        let reader = self.case_reader(flags, false);
        // With the other names, a table for one of them is not taken for a pattern.
        let all_names = names.iter().copied().chain(existing.iter().map(|old| old.name.as_str()));
        let mut seen = HashSet::new();
        let tables =
            self.levels.tables_for(&Vec::from_iter(all_names.filter(|it| seen.insert(*it))));
        let case = |(name, tables): (&&str, &Vec<usize>)| {
            let index = existing.iter().position(|old| old.name == *name);
            let (mut files, settings) = match index {
                Some(at) => (mem::take(&mut existing[at]), self.settings_of_case(at).into_owned()),
                None => self.new_case_files(name),
            };
            files.complete(self.new_input_path(name), &extension);
            let keys = self.levels.keys_of(name, tables, files.settings.as_deref())?;
            let is_hidden = keys.keys.hidden.unwrap_or(!self.is_visible_case(name));
            reader.read(files, keys, CaseScoring { is_hidden, ..CaseScoring::default() }, &settings)
        };
        Ok(Problem {
            info: Arc::clone(self),
            checker: self.checker_with_flags(flags),
            points: 0.0,
            cases: names.iter().zip(&tables).map(case).collect::<Result<Vec<Case>>>()?,
            is_partial: true,
            linked: Vec::new(),
            warnings: Vec::new(),
            usual_extension: OnceLock::new(),
            unused_settings: Vec::new(),
        })
    }

    /// Like [`Self::with_a_new_case`], but a program is built for it without the staff's hidden files.
    pub fn with_a_visible_case(self: &Arc<Self>, flags: &Settings) -> Result<Problem> {
        let mut problem = self.planned(&["sample/.new"], flags)?;
        problem.cases[0].scoring.is_hidden = false;
        Ok(problem)
    }

    /// The problem with one case that has no settings of its own.
    pub fn with_a_new_case(self: &Arc<Self>, flags: &Settings) -> Result<Problem> {
        // Names that start with a dot are ignored, so no real case has this one.
        self.planned(&["secret/.new"], flags)
    }
}
