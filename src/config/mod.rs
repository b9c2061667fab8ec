//! `grader.toml`: finding it, reading it and checking it.

mod assignment_tables;
mod case_keys;
mod editing;
mod languages;
mod policy;
mod policy_tables;
mod settings;
mod tables;
mod toml_errors;
mod toml_file;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::Spanned;

pub use self::assignment_tables::{Framework, MemoryTool, RuleTable, TestsTable};
pub use self::case_keys::{CaseTable, InlineTable};
pub use self::editing::EditedToml;
pub use self::languages::Languages;
pub use self::settings::{HELD_OUTPUT_LIMIT, Settings};
pub use self::tables::{
    BuildTable, CheckerTable, DefaultsTable, FeedbackTable, FileTable, GenerateTable, GroupScoring,
    GroupTable, ProblemTable, Protocol, SandboxChoice, SandboxTable,
};
pub use self::toml_file::TomlFile;
use crate::model::{LanguageTable, MarkingPolicy};
use crate::reference;
use crate::util::{files, text};

pub const FILE_NAME: &str = "grader.toml";
/// Lies beside the config of a kit for students, and lists what was exported.
pub const KIT_RECORD: &str = ".grader-kit.json";

#[derive(Clone, Debug, PartialEq)]
pub enum ProgramName {
    Builtin(&'static str),
    Path(PathBuf),
}

impl ProgramName {
    pub fn path(&self) -> Option<&PathBuf> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }
}

pub struct Config {
    /// `None` when no file was read.
    file: Option<TomlFile>,
    /// The folder that the file's paths are relative to.
    pub root: PathBuf,
    pub cases: Option<PathBuf>,
    pub defaults: DefaultsTable,
    pub problems: BTreeMap<Spanned<String>, ProblemTable>,
    pub languages: Languages,
    pub sandbox: SandboxTable,
    /// The `[sandbox] read` folders, resolved.
    pub readable: Vec<PathBuf>,
    pub build: BuildTable,
    pub title: Option<String>,
    pub policy: MarkingPolicy,
    pub feedback: FeedbackTable,
}

impl Config {
    /// The nearest config at or above the current folder.
    pub fn find() -> Result<Option<PathBuf>> {
        Ok(Self::find_from(&current_folder()?))
    }

    pub fn find_from(folder: &Path) -> Option<PathBuf> {
        folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
    }

    pub fn without_file() -> Result<Self> {
        Self::assemble(FileTable::default(), None, current_folder()?)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let path = std::path::absolute(path)?;
        let file = TomlFile::read(&path)?;
        files::ensure_known_format(&path, file.format()?, tables::NEWEST_FORMAT)?;
        let root = files::resolve(path.parent().unwrap_or(&path));
        Self::assemble(file.parse()?, Some(file), root)
    }

    fn assemble(tables: FileTable, file: Option<TomlFile>, root: PathBuf) -> Result<Self> {
        let policy = file.as_ref().map(|file| policy::read(tables.late, tables.manual, file));
        let mut config = Self {
            title: tables.title,
            feedback: tables.feedback,
            policy: policy.transpose()?.unwrap_or_default(),
            file,
            root,
            cases: None,
            defaults: tables.defaults.clone().map(Spanned::into_inner).unwrap_or_default(),
            problems: tables.problems,
            languages: Languages::default(),
            sandbox: tables.sandbox,
            readable: Vec::new(),
            build: tables.build,
        };
        if let Some(defaults) = &tables.defaults {
            config.defaults.settings().check().map_err(|cause| config.error_at(defaults, cause))?;
        }
        for (id, table) in &config.problems {
            let groups = table.groups.iter().map(|(name, group)| (name, group.settings()));
            let cases = table.cases.iter().map(|(name, case)| (name, case.settings()));
            for (name, settings) in groups.chain(cases).chain([(id, table.settings())]) {
                settings.check().map_err(|cause| config.error_at(name, cause))?;
            }
        }
        let generates_cases = config.problems.values().any(ProblemTable::generates_cases);
        let cases_folder = |cases: &Spanned<String>| match config.existing_path(cases) {
            Err(_) if generates_cases => Ok(config.root.join(cases.get_ref())),
            found => found,
        };
        config.cases = tables.cases.as_ref().map(cases_folder).transpose()?;
        let readable = config.sandbox.read.iter().map(|path| config.existing_path(path));
        config.readable = readable.collect::<Result<_>>()?;
        config.languages = config.changed(Languages::built_in()?, tables.languages)?;
        Ok(config)
    }

    /// Applies the file's `[languages.NAME]` tables, in the order in which they are written.
    fn changed(
        &self,
        mut languages: Languages,
        tables: BTreeMap<Spanned<String>, LanguageTable>,
    ) -> Result<Languages> {
        let mut changes = Vec::from_iter(tables);
        changes.sort_by_key(|(id, _)| id.span().start);
        for (id, table) in changes {
            let outcome = languages.apply(id.get_ref(), table, &self.root);
            outcome.map_err(|error| self.error_at(&id, error))?;
        }
        Ok(languages)
    }

    /// The languages that the first release would have had with this file.
    pub fn legacy_languages(&self) -> Result<Languages> {
        let tables = self.file.as_ref().map_or(Ok(FileTable::default()), TomlFile::parse)?;
        self.changed(Languages::legacy()?, tables.languages)
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| &*file.path)
    }

    /// The file's keys as they were written. Empty if there is no file.
    pub fn as_written(&self) -> Result<toml::Table> {
        self.file.as_ref().map_or(Ok(toml::Table::new()), TomlFile::parse)
    }

    /// An error that points at this value's line in the file.
    pub fn error_at<T>(&self, at: &Spanned<T>, cause: impl std::fmt::Display) -> anyhow::Error {
        match &self.file {
            Some(file) => file.error_at(Some(at.span()), &cause.to_string()),
            None => anyhow::anyhow!("{cause}"),
        }
    }

    /// The keys of one of this file's tables, once they have been checked.
    pub fn checked(&self, keys: CaseTable) -> Result<CaseTable> {
        if let Some(file) = &self.file { checked(keys, file) } else { Ok(keys) }
    }

    /// In a kit, advice on how to change the suite would lead a student astray.
    pub fn is_a_kit(&self) -> bool {
        self.file.is_some() && self.root.join(KIT_RECORD).exists()
    }

    /// "FILE:LINE", for an error that is found only once the cases are read.
    pub fn location<T>(&self, of: &Spanned<T>) -> String {
        self.file.as_ref().map(|file| file.location(of.span().start)).unwrap_or_default()
    }

    pub fn existing_path(&self, written: &Spanned<String>) -> Result<PathBuf> {
        let path = match (written.get_ref().strip_prefix("~/"), std::env::home_dir()) {
            (Some(below), Some(home)) => home.join(below),
            _ => self.root.join(written.get_ref()),
        };
        let from_windows = self.root.join(written.get_ref().replace('\\', "/"));
        let found = [&path, &from_windows].into_iter().find(|path| path.exists());
        let cause =
            format!("{} does not exist (paths are relative to this file)", text::path(&path));
        Ok(found.ok_or_else(|| self.error_at(written, cause))?.components().collect())
    }

    pub fn program(&self, written: &Spanned<String>) -> Result<ProgramName> {
        let Some(id) = written.get_ref().strip_prefix("builtin:") else {
            return self.existing_path(written).map(ProgramName::Path);
        };
        Ok(ProgramName::Builtin(builtin(id).map_err(|error| self.error_at(written, error))?.id))
    }

    /// The folders to keep caches in, best first.
    pub fn cache_choices(&self) -> Vec<PathBuf> {
        let beside_config = self.file.as_ref().map(|_| self.root.join(".grader"));
        let xdg = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let in_home = || Some(std::env::home_dir()?.join(".cache"));
        let user_cache = xdg.filter(|folder| folder.is_absolute()).or_else(in_home);
        beside_config.into_iter().chain(user_cache.map(|folder| folder.join("grader"))).collect()
    }
}

pub fn builtin(id: &str) -> Result<&'static reference::Builtin> {
    reference::find(id).with_context(|| {
        let fix = text::suggestion(id, reference::ALL.iter().map(|known| known.id));
        format!("there is no built-in problem `{}`; {fix}", text::visible(id))
    })
}

pub fn read_case_table(path: &Path) -> Result<CaseTable> {
    let file = TomlFile::read(path)?;
    let table: CaseTable = file.parse()?;
    table.settings().check().map_err(|cause| file.error_at(None, cause))?;
    checked(table, &file)
}

/// Also notes where the keys are in `file`.
fn checked(mut keys: CaseTable, file: &TomlFile) -> Result<CaseTable> {
    if let Some((span, cause)) = keys.fault(&file.text) {
        return Err(file.error_at(Some(span), &cause));
    }
    let locate = |span: std::ops::Range<usize>| file.location(span.start);
    let (command, shell) = (keys.command.as_ref(), keys.shell.as_ref());
    let command = command.map(Spanned::span).or(shell.map(Spanned::span));
    keys.command_location = command.map(locate).unwrap_or_default();
    keys.cwd_location = keys.cwd.as_ref().map(Spanned::span).map(locate).unwrap_or_default();
    Ok(keys)
}

fn current_folder() -> Result<PathBuf> {
    let cause = "the current folder is gone or unreadable; change to another";
    std::env::current_dir().ok().context(cause)
}
