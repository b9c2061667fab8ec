//! The tables of `grader.toml`, as written.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::languages::{LanguageTable, Words};
use super::mistake::Document;
use super::settings::{CompareMode, Settings, settings_of, table_with_settings};
use super::units::{Amount, FileName, Label, Size, Time};
use anyhow::Result;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FileTable {
    pub cases: Option<Spanned<String>>,
    pub defaults: Option<Spanned<DefaultsTable>>,
    pub problems: BTreeMap<Spanned<String>, ProblemTable>,
    pub languages: BTreeMap<Spanned<String>, LanguageTable>,
    pub sandbox: SandboxTable,
    pub build: BuildTable,
}

table_with_settings! {
    DefaultsTable {
        checker: Option<CheckerTable>,
    }
}

table_with_settings! {
    /// A `NAME.toml` beside a case.
    CaseTable {
        args: Words,
        env: BTreeMap<String, Label>,
        exit: u8,
    }
}

impl DefaultsTable {
    pub fn settings(&self) -> Settings {
        settings_of!(self)
    }
}

impl ProblemTable {
    /// Such a problem needs no case, and no folder, to begin with.
    pub fn makes_cases(&self) -> bool {
        self.generator.is_some() || !self.generate.is_empty()
    }

    pub fn settings(&self) -> Settings {
        settings_of!(self)
    }
}

impl CaseTable {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let table: Self = document.parse()?;
        table.settings().check().map_err(|cause| document.mistake(None, cause))?;
        Ok(table)
    }

    pub fn settings(&self) -> Settings {
        settings_of!(self)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { program = \"check.cpp\", protocol = \"testlib\" }"
)]
pub struct CheckerTable {
    pub program: Spanned<String>,
    pub protocol: Protocol,
    #[serde(default)]
    pub args: Words,
    pub time: Option<Time>,
    pub max_points: Option<Amount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Testlib,
    Kattis,
    Cms,
    Simple,
}

table_with_settings! {
    ProblemTable {
        number: Option<Label>,
        title: Option<String>,
        reference: Option<Spanned<String>>,
        points: Option<Amount>,
        checker: Option<CheckerTable>,
        interactor: Option<CheckerTable>,
        files: Vec<Spanned<String>>,
        groups: BTreeMap<Spanned<String>, GroupTable>,
        generator: Option<Spanned<String>>,
        validator: Option<Spanned<String>>,
        generate: Vec<GenerateTable>,
        solutions: Option<Spanned<String>>,
    }
}

/// Cases for `grader generate` to make.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[problems.ID.generate]] table with a `name`")]
pub struct GenerateTable {
    pub name: Spanned<String>,
    #[serde(default)]
    pub args: Words,
    pub count: Option<Spanned<i64>>,
    pub seed: Option<Spanned<i64>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
pub struct GroupTable {
    pub points: Option<Amount>,
    pub scoring: Scoring,
    pub hidden: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// Each case earns its share.
    #[default]
    Each,
    /// The group earns only as much as its worst case.
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum LevelChoice {
    /// The strongest level that works here
    #[default]
    Auto,
    /// Namespaces, Landlock and seccomp
    Full,
    /// Landlock and seccomp
    Basic,
    /// Only the limits; programs can do all that you can
    Off,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
pub struct SandboxTable {
    pub(super) read: Vec<Spanned<String>>,
    /// Processes and threads together.
    pub processes: NonZeroU32,
    pub scratch: Size,
}

impl Default for SandboxTable {
    fn default() -> Self {
        Self {
            read: Vec::new(),
            processes: const { NonZeroU32::new(128).unwrap() },
            scratch: Size(64 << 20),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
pub struct BuildTable {
    pub time: Time,
    pub memory: Size,
}

impl Default for BuildTable {
    fn default() -> Self {
        Self { time: Time(Duration::from_secs(60)), memory: Size(2 << 30) }
    }
}
