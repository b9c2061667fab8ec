//! Folders of cases, read into problems and cases.

mod authoring;
mod checker;
mod encoding;
mod groups;
mod layout;
mod numbered;
mod package;
mod pairing;
mod parts;
mod planned;
mod select;
mod source;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use globset::{GlobBuilder, GlobMatcher};

pub use self::authoring::{Authoring, MAX_SEED, case_name};
pub use self::checker::Checker;
pub use self::encoding::{Depth, Flaw, GIT_ATTRIBUTES, as_plain_text, encoding_faults};
pub use self::groups::is_hidden_name;
use self::groups::{CaseScoring, Group};
use self::layout::Folder;
pub use self::layout::{is_group_name, suite_in};
use self::package::Package;
pub use self::package::{Margins, read_yaml};
pub use self::pairing::is_case_file;
pub use self::parts::{Part, leftover_warning, stray_settings};
pub use self::select::{Filter, Survey, matching};
use crate::config::{Config, ProblemTable, ProgramName, Settings};
use crate::model::{ProblemSummary, Rubric, RubricCase, RunSettings};
use crate::reference;
use crate::util::text::{self, words};

const DEFAULT_POINTS: f64 = 100.0;

/// Every problem, with its cases not yet read.
pub struct Catalog {
    pub folder: PathBuf,
    pub problems: Vec<Arc<ProblemInfo>>,
    /// Folders that were passed over, for the user to hear of.
    pub warnings: Vec<String>,
}

pub struct ProblemInfo {
    pub id: String,
    pub number: Option<String>,
    pub title: Option<String>,
    pub points: f64,
    pub reference: Option<ProgramName>,
    /// With no config, a problem that has a built-in's name can use its solver.
    pub namesake: Option<ProgramName>,
    pub folder: PathBuf,
    pub authoring: Authoring,
    checker: Option<Checker>,
    pub interactor: Option<Checker>,
    settings: Settings,
    groups: Vec<Group>,
    files: Vec<GlobMatcher>,
    /// A refusal waits here until the problem is used, so that it stops no other.
    package: Option<Result<Package>>,
    /// What a package's cases fall back on. `settings` then holds only the problem's table.
    package_settings: Settings,
    /// Nothing states its time limit, though its package was meant to have one.
    pub has_assumed_time: bool,
    /// The checker or interactor is the package's, so it gets the package's flags.
    has_package_referee: bool,
    /// It has no folder, but one with no table has nearly its name.
    lookalike: Option<String>,
}

#[derive(Clone)]
pub struct Problem {
    pub info: Arc<ProblemInfo>,
    /// The problem's, unless a flag has chosen a comparison.
    pub checker: Option<Checker>,
    /// Never empty.
    pub cases: Vec<Case>,
    /// Whether a filter left some of its cases out.
    pub is_partial: bool,
    /// Case files that links lead to outside the problem's folder.
    pub linked: Vec<PathBuf>,
    /// TOML files in its folder that belong to no case.
    strays: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Case {
    /// The path below the problem's folder, without the ending.
    pub name: String,
    pub scoring: CaseScoring,
    /// The case's path without an ending.
    pub stem: PathBuf,
    /// Where its layout keeps the expected output, unless that is `NAME.out` or `NAME.ans`.
    expected_home: Option<PathBuf>,
    /// A case with a `NAME.toml` may have none.
    pub input: Option<PathBuf>,
    /// Two when a `.out` and a `.ans` agree. None only for `bless`, or with an interactor.
    pub expected: Vec<PathBuf>,
    pub settings: RunSettings,
    pub options: CaseOptions,
}

/// What a case asks for beyond an input and an output.
#[derive(Clone, Debug, Default)]
pub struct CaseOptions {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub exit: i32,
    pub stderr: Option<PathBuf>,
    /// Copied into the working folder.
    pub files: Option<PathBuf>,
    /// Compared with the working folder afterwards.
    pub expected_files: Option<PathBuf>,
    /// Its own settings choose a comparison, which outranks the problem's checker.
    pub skips_checker: bool,
    /// Given to the checker or interactor after its own.
    pub checker_args: Vec<String>,
    /// The checker's score for a fully right answer, where that differs from case to case.
    pub full_marks: Option<f64>,
    /// Given to a package's input validators: to the one of that name, or with no name to all.
    pub validator_args: Vec<(Option<String>, Vec<String>)>,
}

impl Catalog {
    /// `cases` is the folder given on the command line.
    pub fn read(config: &Config, cases: Option<&Path>) -> Result<Self> {
        let growing =
            config.problems.iter().filter(|(_, table)| table.makes_cases() && cases.is_none());
        let growing: Vec<&str> = growing.map(|(id, _)| id.get_ref().as_str()).collect();
        let folder = match cases.or(config.cases.as_deref()) {
            Some(folder) if !growing.is_empty() && !folder.exists() => folder.to_owned(),
            Some(folder) => layout::open(folder)?,
            None => match layout::find_default(&config.root) {
                Err(_) if !growing.is_empty() => config.root.join("cases"),
                found => found?,
            },
        };
        let (mut folders, mut empty) =
            if folder.exists() { layout::problem_folders(&folder)? } else { Default::default() };
        if folders.iter().all(|found| found.path != folder) {
            empty.retain(|found| !growing.contains(&found.id.as_str()));
            layout::add_planned(&mut folders, &folder, &growing);
        }
        let has_table = |found: &Folder| config.problems.contains_key(found.id.as_str());
        if let Some(found) = empty.iter().find(|found| has_table(found)) {
            bail!(layout::no_cases_in(&found.path));
        }
        ensure!(!folders.is_empty(), layout::no_cases_in(&folder));

        // Cases named on the command line may well be a part of those that the config knows.
        let is_known = |id: &str| cases.is_some() || folders.iter().any(|found| found.id == id);
        if let Some(id) = config.problems.keys().find(|id| !is_known(id.get_ref())) {
            let fix = text::suggestion(id.get_ref(), folders.iter().map(|found| found.id.as_str()));
            let cause = format!("{} has no problem `{}`; {fix}", text::path(&folder), id.get_ref());
            return Err(config.mistake(id, cause));
        }

        let warning = |found: &Folder| {
            format!("{} holds no cases, so it is skipped", text::path(&found.path))
        };
        let tableless: Vec<String> = folders
            .iter()
            .filter(|found| !has_table(found))
            .map(|found| found.id.clone())
            .collect();
        let problems = folders
            .into_iter()
            .map(|found| ProblemInfo::new(found, &tableless, config).map(Arc::new));
        Ok(Self {
            problems: problems.collect::<Result<_>>()?,
            warnings: empty.iter().map(warning).collect(),
            folder,
        })
    }

    /// A warning about the packages among those named that get a time limit of our choosing.
    pub fn assumed_time(&self, names: &[String], flags: &Settings) -> Option<String> {
        let problems = self.named(names).ok().filter(|_| flags.time.is_none())?;
        let assumed = problems.iter().filter(|problem| problem.has_assumed_time);
        let ids: Vec<String> = assumed.map(|problem| text::visible(&problem.id)).collect();
        (!ids.is_empty()).then(|| format!("no time limit is stated for {}, so {} is allowed, which a slow program may pass; set the limit with --time or in a .timelimit file", text::list(&ids, 4), text::duration(package::ASSUMED_TIME)))
    }
}

impl ProblemInfo {
    fn new(folder: Folder, tableless: &[String], config: &Config) -> Result<Self> {
        let absent = ProblemTable::default();
        let table = config.problems.get(folder.id.as_str()).unwrap_or(&absent);
        let glob = |pattern: &toml::Spanned<String>| {
            let glob = GlobBuilder::new(pattern.get_ref().trim_end_matches('/'))
                .case_insensitive(true)
                .literal_separator(true)
                .build();
            glob.map(|glob| glob.compile_matcher()).map_err(|error| config.mistake(pattern, error))
        };
        let namesake = reference::find(&folder.id).filter(|_| config.path().is_none());
        let package = package::read(&folder.path);
        let read = package.as_ref().and_then(|package| package.as_ref().ok());
        let (own, defaults) = (table.settings(), config.defaults.settings());
        let keeps_checker = own.mode().is_none() && table.interactor.is_none();
        let usual_checker = match &config.defaults.checker {
            _ if !keeps_checker => None,
            Some(checker) if package.is_none() => Some(Checker::of(checker, config)?),
            _ => read.and_then(|package| package.checker.clone()),
        };
        let checker = table.checker.as_ref().map(|table| Checker::of(table, config));
        let interactor =
            table.interactor.as_ref().map(|table| Checker::interactor_of(table, config));
        let points = table.points.map(|points| points.0).or_else(|| read?.points());
        let reference = table.reference.as_ref().map(|name| config.program(name)).transpose()?;
        let namesake = namesake.map(|builtin| ProgramName::Builtin(builtin.id));
        Ok(Self {
            authoring: Authoring::read(
                table,
                reference.as_ref().or(namesake.as_ref()),
                read,
                config,
            )?,
            number: table.number.clone().map(|number| number.0),
            title: table.title.clone().or_else(|| read?.title.clone()),
            points: points.unwrap_or(DEFAULT_POINTS),
            reference,
            namesake,
            checker: checker.transpose()?.or(usual_checker),
            interactor: interactor.transpose()?.or_else(|| read?.interactor.clone()),
            package_settings: read.map(|read| read.settings_over(&defaults)).unwrap_or_default(),
            has_assumed_time: read
                .is_some_and(|read| read.settings.time.or(own.time).or(defaults.time).is_none()),
            has_package_referee: table.checker.is_none() && table.interactor.is_none(),
            settings: if package.is_some() { own } else { own.over(&defaults) },
            groups: table
                .groups
                .iter()
                .map(|(name, group)| Group {
                    name: name.get_ref().trim_matches('/').to_owned(),
                    points: group.points.map(|points| points.0),
                    scoring: group.scoring,
                    hidden: group.hidden,
                    place: config.place(name),
                })
                .collect(),
            files: table.files.iter().map(glob).collect::<Result<_>>()?,
            package,
            lookalike: (!folder.path.exists())
                .then(|| text::nearest(&folder.id, tableless.iter().map(String::as_str)))
                .flatten()
                .map(str::to_owned),
            id: folder.id,
            folder: folder.path,
        })
    }

    fn lack_of_cases(&self) -> String {
        let (mut lack, id) = (layout::no_cases_in(&self.folder), text::visible(&self.id));
        if !self.authoring.batches.is_empty() {
            lack += &format!("; `grader generate` makes them, or remove [problems.{id}]");
        }
        if let Some(near) = &self.lookalike {
            lack += &format!("; did you mean [problems.{}]?", text::visible(near));
        }
        lack
    }

    /// The reference, or the built-in that takes its place.
    pub fn solver(&self) -> Option<&ProgramName> {
        self.reference.as_ref().or(self.namesake.as_ref())
    }

    /// The paths of its checker and interactor.
    pub fn checker_programs(&self) -> impl Iterator<Item = &PathBuf> {
        self.checker.iter().chain(&self.interactor).map(|checker| &checker.program)
    }

    /// All that a user may call this problem.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [Some(&self.id), self.number.as_ref(), self.title.as_ref()]
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    /// Whether `files` names this path in a submission, a folder above it, or a tail of either.
    pub fn owns_file(&self, path: &Path) -> bool {
        let tails = |path: &Path| {
            (0..path.iter().count())
                .map(|skipped| path.iter().skip(skipped).collect())
                .collect::<Vec<PathBuf>>()
        };
        self.files
            .iter()
            .any(|glob| path.ancestors().flat_map(tails).any(|tail| glob.is_match(tail)))
    }

    /// Letter case and punctuation are ignored.
    pub fn is_called(&self, name: &str) -> bool {
        let wanted = words(name).concat();
        !wanted.is_empty() && self.names().any(|own| words(own).concat() == wanted)
    }
}

impl Problem {
    /// Where `bless` writes a case's expected output.
    pub fn expected_paths(&self, case: &Case) -> Vec<PathBuf> {
        if !case.expected.is_empty() {
            return case.expected.clone();
        }
        if let Some(path) = &case.expected_home {
            return vec![path.clone()];
        }
        let alike = self.cases.iter().filter(|other| other.expected_home.is_none());
        let neighbour = alike.flat_map(|other| &other.expected).next();
        let extension = neighbour.and_then(|path| path.extension()).unwrap_or("out".as_ref());
        vec![case.stem.with_added_extension(extension)]
    }
}

impl Problem {
    pub fn rubric(&self) -> Rubric {
        let mark = |case: &Case| RubricCase {
            name: case.name.clone(),
            points: case.scoring.points,
            group: case.scoring.all_or_nothing.clone(),
            hidden: case.scoring.is_hidden,
        };
        let cases: Vec<RubricCase> = self.cases.iter().map(mark).collect();
        let points = if self.is_partial {
            cases.iter().map(|case| case.points).sum()
        } else {
            self.info.points
        };
        Rubric { id: self.info.id.clone(), points, cases }
    }

    /// With nothing counted yet.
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
