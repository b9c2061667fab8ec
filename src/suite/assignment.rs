//! What a problem declares about submissions: their language and files, the staff's, and the rules.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;
use toml::Spanned;

use super::package::{Package, language_of_code};
use super::staff_files::{StaffCommand, StaffFile, files_in};
use super::unit_tests::TestSuite;
use crate::config::{Config, Framework, ProblemTable, RuleTable};
use crate::model::{Language, OneOrMore, RuleKind};
use crate::util::{digest, files, text};

#[derive(Default, Serialize)]
pub struct Assignment {
    /// The languages that students may use, as declared or as the other keys imply. Empty for any.
    #[serde(serialize_with = "ids")]
    pub languages: Vec<Arc<Language>>,
    pub submit: Vec<PathBuf>,
    /// For every language that has none in `provided_by_language`.
    pub provided: Vec<StaffFile>,
    /// A package's `include/`, by language id.
    pub provided_by_language: BTreeMap<String, Vec<StaffFile>>,
    pub main: Option<PathBuf>,
    #[serde(skip)]
    pub main_language: Option<Arc<Language>>,
    /// PyPy under Python's id, if that runs the problem's Python programs.
    #[serde(skip)]
    pub pypy: Option<Language>,
    /// The file or folder that students start from. A copy of the suite for grading may lack it.
    #[serde(skip)]
    pub starter: Option<PathBuf>,
    pub compile_flags: Vec<String>,
    pub tests: Option<Arc<TestSuite>>,
    pub rules: Vec<Rule>,
}

#[derive(Serialize)]
pub struct Rule {
    pub table: RuleTable,
    pub linter: Option<StaffCommand>,
}

fn ids<S: serde::Serializer>(languages: &[Arc<Language>], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(languages.iter().map(|language| &language.id))
}

impl Assignment {
    pub(super) fn read(
        table: &ProblemTable,
        package: Option<&Package>,
        config: &Config,
    ) -> Result<Self> {
        // As with the settings, a package says how it is judged.
        let defaults = Some(&config.defaults).filter(|_| package.is_none());
        let flags = table.compile_flags.as_ref().or_else(|| defaults?.compile_flags.as_ref());
        let mut read =
            Self { compile_flags: flags.cloned().unwrap_or_default().0, ..Self::default() };
        read.starter = table.starter.as_ref().and_then(|key| config.existing_path(key).ok());
        if let Some(key) = table.provided.as_ref().or_else(|| defaults?.provided.as_ref()) {
            read.provided = provided_files(&config.existing_path(key)?, &config.root)
                .map_err(|cause| config.error_at(key, cause))?;
        } else if let Some(folder) = package.and_then(|package| package.include.as_ref()) {
            read.include(folder).map_err(anyhow::Error::msg)?;
        }
        if let Some(key) = &table.submit {
            let names = key.get_ref().0.iter().map(|name| read.submitted_name(name));
            read.submit =
                names.collect::<Result<_, _>>().map_err(|cause| config.error_at(key, cause))?;
        }
        if let Some(key) = &table.tests {
            let tests = TestSuite::read(key.get_ref(), &read.provided, &read.submit, &config.root);
            let tests = tests.map_err(|cause| config.error_at(key, cause))?;
            let cause =
                "only the `reference` can say which tests exist; add one, or list them in `names`";
            ensure!(tests.is_listed() || table.reference.is_some(), config.error_at(key, cause));
            read.tests = Some(Arc::new(tests));
        }
        for key in table.rules.as_ref().or_else(|| defaults?.rules.as_ref()).into_iter().flatten() {
            let rule = Rule::read(key.get_ref(), &read.submit, &config.root);
            read.rules.push(rule.map_err(|cause| config.error_at(key, cause))?);
        }
        if let Some(key) = &table.main {
            read.set_main(key.get_ref(), config).map_err(|cause| config.error_at(key, cause))?;
        }
        match table.language.as_ref().or_else(|| defaults?.language.as_ref()) {
            Some(key) => read.set_languages(key, config)?,
            None => read.languages = read.implied_languages(package, config),
        }
        // A Kattis package's time limit was set with PyPy.
        let is_usual = config.languages.by_id("python").is_some_and(|it| !it.has_own_commands);
        if package.is_some_and(|it| it.data.is_some()) && table.language.is_none() && is_usual {
            read.pypy = config.languages.pypy_as_python().filter(Language::is_installed);
        }
        if read.main.is_none() && read.languages.iter().any(|it| !it.markers.is_empty()) {
            let is_a_makefile = |file: &&StaffFile| {
                config.languages.by_marker(&file.name.to_string_lossy()).is_some()
            };
            if let Some(name) =
                read.provided.iter().find(is_a_makefile).map(|file| files::name(&file.name))
            {
                read.set_main(&name, config).map_err(anyhow::Error::msg)?;
            }
        }
        Ok(read)
    }

    /// Reads a Kattis package's `include/`. Folders for languages that the grader lacks do not matter.
    fn include(&mut self, folder: &Path) -> Result<(), String> {
        for path in files_in(folder)? {
            let below = path.strip_prefix(folder).unwrap_or(&path);
            let code = below.iter().next().unwrap_or_default().to_string_lossy().into_owned();
            let file =
                StaffFile { is_hidden: false, ..StaffFile::new(path, &folder.join(&code), folder) };
            match language_of_code(&code) {
                _ if file.name.as_os_str().is_empty() => {}
                Some(id) => self.provided_by_language.entry(id.to_owned()).or_default().push(file),
                None => self.provided.extend((code == "default").then_some(file)),
            }
        }
        Ok(())
    }

    fn submitted_name(&self, written: &str) -> Result<PathBuf, String> {
        let name = PathBuf::from(written.replace('\\', "/").trim_start_matches("./"));
        if written.contains(['*', '?'])
            || name.file_name().is_none()
            || !name.components().all(|part| matches!(part, Component::Normal(_)))
        {
            Err(format!(
                "`{written}` is not a file's name; list each file, or use patterns in `files`"
            ))
        } else if self.provided.iter().any(|file| file.name == name) {
            Err(format!(
                "`{written}` is in `provided` too, and the staff's copy would win; keep starter code elsewhere"
            ))
        } else {
            Ok(name)
        }
    }

    fn set_main(&mut self, written: &str, config: &Config) -> Result<(), String> {
        let name = Path::new(written.trim_start_matches("./"));
        let as_provided = self
            .provided
            .iter()
            .find(|file| file.name == name || file.path == config.root.join(name));
        let is_known = as_provided.is_some()
            || self.submit.is_empty()
            || self.submit.iter().any(|own| own == name);
        if !is_known {
            return Err(format!("`{written}` is neither in `provided` nor in `submit`"));
        }
        let language = language_of(name, config)
            .ok_or_else(|| format!("no language has files like `{written}`"))?;
        (self.main, self.main_language) =
            (Some(as_provided.map_or(name, |file| &file.name).to_owned()), Some(language));
        Ok(())
    }

    fn set_languages(&mut self, key: &Spanned<OneOrMore<String>>, config: &Config) -> Result<()> {
        for typed in &key.get_ref().0 {
            let is_meant = |it: &&Arc<Language>| {
                [&it.id, &it.name].iter().any(|name| name.eq_ignore_ascii_case(typed))
            };
            let known = config.languages.iter().find(is_meant).ok_or_else(|| {
                let fix = text::suggestion(
                    typed,
                    Vec::from_iter(config.languages.iter().map(|it| it.id.as_str())),
                );
                config.error_at(key, format!("there is no language `{typed}`; {fix}"))
            })?;
            let python = config
                .languages
                .by_id("python")
                .filter(|_| known.id == "pypy" && known.is_optional);
            self.pypy = python.and_then(|_| config.languages.pypy_as_python()).or(self.pypy.take());
            self.languages.push(Arc::clone(python.unwrap_or(known)));
        }
        let is_foreign =
            |name: &&PathBuf| language_of(name, config).is_some_and(|it| !self.may_hold(&it, name));
        self.submit.iter().find(is_foreign).map_or(Ok(()), |name| {
            Err(config.error_at(
                key,
                format!("`submit` has {}, whose language is not listed here", name.display()),
            ))
        })
    }

    fn implied_languages(&self, package: Option<&Package>, config: &Config) -> Vec<Arc<Language>> {
        let by_id = |id: &str| config.languages.by_id(id).cloned();
        let mut implied =
            Vec::from_iter(self.submit.iter().filter_map(|name| language_of(name, config)));
        if implied.is_empty() {
            implied.extend(self.tests.iter().filter_map(|tests| match tests.framework()? {
                Framework::Pytest | Framework::Unittest => by_id("python"),
                Framework::Junit => by_id("java"),
            }));
            // A Makefile or a shell script can start a program in any language.
            let starts_others =
                |it: &Language| !it.markers.is_empty() || it.run.mentions("{interpreter}");
            implied.extend(self.main_language.clone().filter(|it| !starts_others(it)));
            implied.extend(package.iter().flat_map(|it| &it.languages).filter_map(|id| by_id(id)));
        }
        implied.sort_by(|a, b| a.id.cmp(&b.id));
        implied.dedup_by(|a, b| a.id == b.id);
        implied
    }

    /// Whether it declares nothing, so that any program is judged as it is.
    pub fn is_empty(&self) -> bool {
        self.languages.is_empty()
            && !self.restricts_builds()
            && self.provided_by_language.is_empty()
    }

    fn restricts_builds(&self) -> bool {
        !(self.submit.is_empty()
            && self.provided.is_empty()
            && self.compile_flags.is_empty()
            && self.rules.is_empty())
            || self.main.is_some()
            || self.tests.is_some()
    }

    /// A Makefile or a binary could get round what is declared, so it counts only if it is listed.
    pub fn allows(&self, language: &Language) -> bool {
        if self.languages.is_empty() {
            return !self.restricts_builds()
                || (language.markers.is_empty() && language.id != "executable");
        }
        self.languages.iter().any(|allowed| allowed.id == language.id)
    }

    /// Whether a file of this language can be a part of an allowed program.
    pub fn may_hold(&self, language: &Language, file: &Path) -> bool {
        let is_any_source = self.languages.iter().all(|it| !it.markers.is_empty())
            && !language.extensions.is_empty();
        self.allows(language)
            || is_any_source
            || self.languages.iter().any(|it| it.uses(&files::extension(file)))
    }

    pub fn provided_for(&self, language: &Language) -> &[StaffFile] {
        self.provided_by_language.get(&language.id).unwrap_or(&self.provided)
    }

    pub fn staff_files(&self) -> impl Iterator<Item = &StaffFile> {
        let linters = self.rules.iter().flat_map(|rule| &rule.linter).flat_map(|it| &it.files);
        let tests = self.tests.iter().flat_map(|tests| tests.all_files());
        self.provided
            .iter()
            .chain(self.provided_by_language.values().flatten())
            .chain(tests)
            .chain(linters)
    }

    /// Whether a student's file has the name of one that the staff hand out, whose copy replaces it.
    pub fn replaces(&self, path: &Path) -> bool {
        !self.lists(path)
            && !path.ends_with("__init__.py")
            && self
                .staff_files()
                .any(|file| !file.is_hidden && file.name.file_name() == path.file_name())
    }

    /// Whether `submit` has a file of this name.
    pub fn lists(&self, path: &Path) -> bool {
        self.submit.iter().any(|name| files::name(name).eq_ignore_ascii_case(&files::name(path)))
    }

    /// Whether `main` names this file, and not one of the staff's.
    pub fn is_own_main(&self, path: &Path) -> bool {
        self.main.as_ref().is_some_and(|main| path.ends_with(main)) && !self.replaces(path)
    }

    pub fn digest(&self) -> Option<String> {
        (!self.is_empty()).then(|| digest::of(self))
    }
}

fn language_of(name: &Path, config: &Config) -> Option<Arc<Language>> {
    let languages = &config.languages;
    languages
        .by_marker(&files::name(name))
        .or(languages.by_extension(&files::extension(name)))
        .cloned()
}

fn provided_files(path: &Path, root: &Path) -> Result<Vec<StaffFile>, String> {
    if files::resolve(root).starts_with(files::resolve(path)) {
        return Err("this would hand students the whole suite; give the staff's files a folder of their own".to_owned());
    }
    let (paths, base) = if path.is_dir() {
        (files_in(path)?, path)
    } else {
        (vec![path.to_owned()], path.parent().unwrap_or(root))
    };
    if paths.is_empty() {
        return Err(format!("{} holds no files", text::path(path)));
    }
    Ok(paths.into_iter().map(|file| StaffFile::new(file, base, root)).collect())
}

impl Rule {
    fn read(table: &RuleTable, submit: &[PathBuf], root: &Path) -> Result<Self, String> {
        let check = table.check;
        let takes_names = matches!(check, RuleKind::Forbid | RuleKind::Require);
        for (key, is_given, is_taken, is_needed) in [
            ("names", !table.names.is_empty(), takes_names, takes_names),
            (
                "command",
                table.command.is_some(),
                check == RuleKind::Command,
                check == RuleKind::Command,
            ),
            ("tool", table.tool.is_some(), check == RuleKind::Memory, false),
        ] {
            if is_given != is_needed && is_given != is_taken {
                let verb = if is_given { "takes no" } else { "needs" };
                return Err(format!("a `{check}` rule {verb} `{key}`"));
            }
        }
        if table.names.0.iter().any(|name| name.trim().is_empty()) {
            return Err("one of the `names` is empty".to_owned());
        }
        let linter =
            table.command.as_ref().map(|words| StaffCommand::new(words, "files", submit, root));
        Ok(Self { table: table.clone(), linter: linter.transpose()? })
    }
}
