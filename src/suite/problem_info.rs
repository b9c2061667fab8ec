//! A problem before its cases are read: what `grader.toml` and its package say about it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use globset::GlobMatcher;
use toml::Spanned;

use super::assignment::Assignment;
use super::authoring::Authoring;
use super::checker::Checker;
use super::config_advice::config_advice;
use super::groups::{self, Group, folder_of};
use super::inputs::Inputs;
use super::invocation::StoredCommand;
use super::layout::{self, ProblemFolder};
use super::levels::Levels;
use super::package::{self, NAME_RULE, Package, PackageCase, TimeMargins};
use super::pairing::{self, CaseFiles, FoundCases};
use super::problem_keys::{
    check_keys, check_placeholders, compile_glob, sets_a_time_factor, setup_line,
};
use crate::config::{self, Config, GroupTable, ProgramName, Settings};
use crate::reference;
use crate::util::text::{self, words};

pub struct ProblemInfo {
    pub id: String,
    pub number: Option<String>,
    pub title: Option<String>,
    /// `None` if neither the config nor a package states them.
    pub(super) stated_points: Option<f64>,
    /// "FILE:LINE" of its table, or else its folder, for errors.
    pub(super) location: String,
    pub reference: Option<ProgramName>,
    /// With no config file, the built-in solver that has this problem's name.
    pub builtin_solver: Option<ProgramName>,
    pub folder: PathBuf,
    pub authoring: Authoring,
    pub assignment: Assignment,
    /// The shell line that runs before the user's own command does.
    pub setup: Option<String>,
    pub give_up_after: Option<usize>,
    pub(super) levels: Levels,
    /// Present if patterns name its inputs.
    listed_inputs: Option<Inputs>,
    checker: Option<Checker>,
    pub interactor: Option<Checker>,
    settings: Settings,
    pub(super) groups: Vec<Group>,
    files: Vec<GlobMatcher>,
    /// A package's error is kept until the problem is used, so that it stops no other problem.
    package: Option<Result<Package>>,
    /// The package's settings over `[defaults]`. `settings` then holds only the problem's table.
    package_settings: Settings,
    /// It is a package, and neither that nor the config gives a time limit.
    pub has_assumed_time: bool,
    /// The config does not replace the package's checker, so that gets the package's arguments.
    pub(super) uses_package_checker: bool,
    /// It is a package whose own time limit counts, and the config asks for no `time_factor`. A
    /// contest gives every language the same time.
    pub ignores_time_factors: bool,
    /// If the problem has no folder, a folder whose name its id may be a typo of.
    lookalike: Option<String>,
}

impl ProblemInfo {
    /// Where a kit has the problem's starter code.
    pub fn starter_folder(&self) -> PathBuf {
        Path::new("starter").join(&self.id)
    }

    /// `unlisted` are the ids of the problems that have no table in the config.
    pub(super) fn new(folder: &ProblemFolder, unlisted: &[&str], config: &Config) -> Result<Self> {
        let table = &config.problems.get(folder.id.as_str()).cloned().unwrap_or_default();
        let levels = Levels::new(&folder.id, table, config)?;
        let find_inputs = |key| {
            Inputs::find(table, key, &levels, config, || config_advice(&config.root, &config.root))
        };
        let listed_inputs = table.inputs.as_ref().filter(|_| folder.is_listed_by_patterns);
        let listed_inputs = listed_inputs.map(find_inputs).transpose()?;
        let package = if listed_inputs.is_some() { None } else { package::read(&folder.path) };
        check_keys(table, package.is_some(), config)?;
        let table_key = config.problems.get_key_value(folder.id.as_str());
        if let Some((id, _)) = table_key.filter(|_| table.inputs.is_some()) {
            check_placeholders(&levels.problem, &table.settings())
                .map_err(|cause| config.error_at(id, cause))?;
        }
        let readable = package.as_ref().and_then(|package| package.as_ref().ok());
        let (own, defaults) = (table.settings(), config.defaults.settings());
        let inherited_checker = match &config.defaults.checker {
            _ if own.mode().is_some() || table.interactor.is_some() => None,
            Some(checker) if package.is_none() => Some(Checker::of(checker, config)?),
            _ => readable.and_then(|package| package.checker.clone()),
        };
        let checker = table.checker.as_ref().map(|own| Checker::of(own, config));
        let interactor = table.interactor.as_ref().map(|own| Checker::interactor_of(own, config));
        let points = table.points.map(|points| points.0).or_else(|| readable?.points());
        let reference = table.reference.as_ref().map(|name| config.program(name)).transpose()?;
        let builtin = reference::find(&folder.id).filter(|_| config.path().is_none());
        let builtin_solver = builtin.map(|builtin| ProgramName::Builtin(builtin.id));
        let solver = reference.as_ref().or(builtin_solver.as_ref());
        let group = |(name, group): (&Spanned<String>, &GroupTable)| Group {
            name: name.get_ref().trim_matches('/').to_owned(),
            points: group.points.map(|points| points.0),
            scoring: group.scoring,
            hidden: group.hidden,
            requires: group.require_pass.0.iter().map(|it| it.trim_matches('/').into()).collect(),
            location: config.location(name),
        };
        let lookalike = || text::nearest(&folder.id, unlisted.iter().copied());
        let time = own.time.or(defaults.time);
        let is_own_time =
            |p: &Package| own.time.is_none() && (p.settings.time.is_some() || time.is_none());
        let ignores_time_factors = readable.is_some_and(is_own_time) && !sets_a_time_factor(config);
        let mut package_settings = readable.map(|p| p.settings_over(&defaults)).unwrap_or_default();
        let has_assumed_time = readable.is_some_and(|p| p.settings.time.or(time).is_none());
        package_settings.exact_time = ignores_time_factors && !has_assumed_time;
        Ok(Self {
            id: folder.id.clone(),
            folder: listed_inputs.as_ref().map_or(&folder.path, Inputs::folder).clone(),
            location: table_key.map_or(text::path(&folder.path), |(id, _)| config.location(id)),
            setup: setup_line(table, config)?,
            give_up_after: table.give_up_after.or(config.defaults.give_up_after).map(Into::into),
            levels,
            listed_inputs,
            authoring: Authoring::read(table, solver, readable, config)?,
            assignment: Assignment::read(table, readable, config)?,
            number: table.number.clone().map(|number| number.0),
            title: table.title.clone().or_else(|| readable?.title.clone()),
            stated_points: points,
            reference,
            builtin_solver,
            checker: checker.transpose()?.or(inherited_checker),
            interactor: interactor.transpose()?.or_else(|| readable?.interactor.clone()),
            package_settings,
            has_assumed_time,
            ignores_time_factors,
            uses_package_checker: table.checker.is_none() && table.interactor.is_none(),
            settings: if package.is_some() { own } else { own.over(&defaults) },
            groups: table.groups.iter().map(group).collect(),
            files: table.files.iter().map(|p| compile_glob(p, config)).collect::<Result<_>>()?,
            package,
            lookalike: (!folder.path.exists()).then(lookalike).flatten().map(str::to_owned),
        })
    }

    pub(super) fn no_cases_message(&self) -> String {
        let (mut message, id) = (layout::no_cases_in(&self.folder), text::visible(&self.id));
        if !self.authoring.batches.is_empty() {
            message += &format!("; `grader generate` makes them, or remove [problems.{id}]");
        }
        if let Some(similar) = &self.lookalike {
            message += &format!("; did you mean [problems.{}]?", text::visible(similar));
        }
        message
    }

    /// The reference, or the built-in that takes its place.
    pub fn solver(&self) -> Option<&ProgramName> {
        self.reference.as_ref().or(self.builtin_solver.as_ref())
    }

    /// The command that the suite stores for it, as messages show it.
    pub fn stored_command(&self) -> Option<String> {
        self.levels.usual_command().or_else(|| {
            let files = self.find_cases().ok()?.cases.into_iter().filter_map(|case| case.settings);
            let mut tables = files.flat_map(|path| config::read_case_table(&path));
            tables.find_map(|keys| StoredCommand::of(&keys)).map(|command| command.to_string())
        })
    }

    /// The words of its usual stored command, some of which may be files.
    pub fn command_words(&self) -> Vec<String> {
        shell_words::split(&self.levels.usual_command().unwrap_or_default()).unwrap_or_default()
    }

    pub fn has_command_in_config(&self) -> bool {
        self.levels.usual_command().is_some()
    }

    /// Whether patterns name its inputs, which may then lie among any other files.
    pub fn has_listed_inputs(&self) -> bool {
        self.listed_inputs.is_some()
    }

    /// The paths of its checker and interactor.
    pub fn checker_programs(&self) -> impl Iterator<Item = &PathBuf> {
        self.checker.iter().chain(&self.interactor).map(|checker| &checker.program)
    }

    /// Every name that a user may call this problem by.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.id).chain(&self.number).chain(&self.title).map(String::as_str)
    }

    /// Whether a pattern in `files` matches this path or a folder above it, at any depth: `q1`
    /// matches `hw/q1/main.c`. A file in `submit` counts too.
    pub fn owns_file(&self, path: &Path) -> bool {
        let is_match = |tail: PathBuf| self.files.iter().any(|glob| glob.is_match(&tail));
        let is_listed =
            |path: &Path| (0..path.iter().count()).any(|n| is_match(path.iter().skip(n).collect()));
        self.assignment.lists(path)
            || self.assignment.is_own_main(path)
            || (!self.files.is_empty() && path.ancestors().any(is_listed))
    }

    /// Letter case and punctuation are ignored.
    pub fn is_called(&self, name: &str) -> bool {
        let wanted = words(name).concat();
        !wanted.is_empty() && self.names().any(|own| words(own).concat() == wanted)
    }

    pub(super) fn readable_package(&self) -> Option<&Package> {
        self.package.as_ref()?.as_ref().ok()
    }

    pub fn is_legacy_package(&self) -> bool {
        self.readable_package().is_some_and(|package| package.is_legacy)
    }

    pub fn is_package(&self) -> bool {
        self.readable_package().is_some()
    }

    pub fn is_scored_package(&self) -> bool {
        self.readable_package().is_some_and(|package| package.is_scored)
    }

    pub fn max_source_bytes(&self) -> Option<u64> {
        self.readable_package()?.max_source_bytes
    }

    /// What is wrong with its package, but does not keep it from being graded.
    pub fn package_flaws(&self) -> &[String] {
        self.readable_package().map_or(&[], |package| &package.flaws)
    }

    pub fn margins(&self) -> TimeMargins {
        self.readable_package().map(|package| package.margins).unwrap_or_default()
    }

    /// The cases that are files, those that are written in the config, and the unit tests.
    pub(super) fn find_cases(&self) -> Result<FoundCases> {
        let mut found = self.find_case_files()?;
        let mut without_files = self.levels.written.clone();
        for case in &found.cases {
            without_files.remove(&case.name);
        }
        found.cases.extend(without_files.iter().map(|name| CaseFiles {
            written_stem: Some(self.folder.join(name)),
            ..CaseFiles::named(name)
        }));
        if !self.levels.written.is_empty() {
            found.cases.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        }
        for test in self.assignment.tests.iter().flat_map(|suite| suite.tests()) {
            found.cases.push(CaseFiles::of_test(test, &self.folder));
        }
        Ok(found)
    }

    fn find_case_files(&self) -> Result<FoundCases> {
        if let Some(inputs) = &self.listed_inputs {
            return Ok(inputs.found());
        }
        match &self.package {
            None if !self.folder.exists() => Ok(FoundCases::default()),
            None => pairing::find(&self.folder),
            Some(Err(error)) => bail!("{error:#}"),
            Some(Ok(package)) => {
                let files = |entry| CaseFiles::of_package(entry, self.uses_package_checker);
                let cases = package.cases.iter().map(files).collect();
                Ok(FoundCases { cases, linked: package.linked.clone(), ..FoundCases::default() })
            }
        }
    }

    /// The checker, unless a flag chooses a comparison.
    pub(super) fn checker_with_flags(&self, flags: &Settings) -> Option<Checker> {
        self.checker.clone().filter(|_| flags.mode().is_none())
    }

    /// A case's settings, before its `NAME.toml` and the flags are applied.
    pub(super) fn settings_of_case(&self, index: usize) -> Cow<'_, Settings> {
        let Some(package) = self.readable_package() else { return Cow::Borrowed(&self.settings) };
        Cow::Owned(self.settings_in_package(&package.cases[index]))
    }

    pub(super) fn settings_in_package(&self, entry: &PackageCase) -> Settings {
        if !entry.has_own_comparison {
            return self.settings.over(&entry.comparison.over(&self.package_settings));
        }
        let mut table = self.settings.clone();
        (table.tolerance, table.absolute_tolerance, table.relative_tolerance) = (None, None, None);
        entry.comparison.over(&table.over(&self.package_settings))
    }

    /// The name and the input of each case that has one.
    pub fn inputs(&self) -> Result<Vec<(String, PathBuf)>> {
        let cases = self.find_cases()?.cases.into_iter();
        Ok(cases.filter_map(|files| Some((files.name.clone(), files.input()?.clone()))).collect())
    }

    /// Whether students would see a new case of this name.
    pub fn is_visible_case(&self, name: &str) -> bool {
        !groups::is_hidden(&self.groups, name)
    }

    /// Fails if a case of this name would not be found once it is written.
    pub fn check_new_case_name(&self, name: &str) -> Result<()> {
        if let Some(inputs) = &self.listed_inputs {
            return inputs.check_new_input(name);
        }
        let Some(package) = self.readable_package() else { return Ok(()) };
        let cause = "lists its own tests, so a case cannot be added to it; add it in Polygon";
        ensure!(package.data.is_some(), "{} {cause}", text::path(&self.folder));
        let is_in_a_group = name.starts_with("sample/") || name.starts_with("secret/");
        let cause = "a package's cases are in sample/ or secret/";
        ensure!(is_in_a_group, "{cause}, so call it `secret/{}`", text::visible(name));
        let is_allowed = name.split('/').all(package::is_allowed_name);
        ensure!(
            is_allowed,
            "a case called `{}` would be ignored, since {NAME_RULE}",
            text::visible(name)
        );
        Ok(())
    }

    /// The folder that case names are relative to: `data/` in a Kattis package.
    pub fn cases_folder(&self) -> &PathBuf {
        self.readable_package().and_then(|package| package.data.as_ref()).unwrap_or(&self.folder)
    }

    /// Where the input of a case that does not exist yet would be.
    pub(super) fn new_input_path(&self, name: &str) -> PathBuf {
        let usual = || self.cases_folder().join(name).with_added_extension("in");
        self.listed_inputs.as_ref().map_or_else(usual, |inputs| inputs.new_input(name))
    }

    /// The files and settings of a case that does not exist yet. In a package, it is judged like
    /// the last case in its folder, or else like the last of all.
    pub(super) fn new_case_files(&self, name: &str) -> (CaseFiles, Settings) {
        let cases = self.readable_package().map_or(&[][..], |package| &package.cases);
        let is_usual = |entry: &PackageCase| !entry.has_own_comparison;
        let is_neighbour = |entry: &PackageCase| folder_of(&entry.name) == folder_of(name);
        let neighbour = cases.iter().rposition(|entry| is_usual(entry) && is_neighbour(entry));
        let Some(index) = neighbour.or_else(|| cases.iter().rposition(is_usual)) else {
            return (CaseFiles::named(name), self.settings.over(&self.package_settings));
        };
        let stem = self.cases_folder().join(name);
        let [input, answer] = ["in", "ans"].map(|extension| stem.with_added_extension(extension));
        let mut entry = PackageCase { name: name.into(), input, answer, ..cases[index].clone() };
        entry.options.files = None;
        let files = CaseFiles::of_package(&entry, self.uses_package_checker);
        (files, self.settings_of_case(index).into_owned())
    }
}
