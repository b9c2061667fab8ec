//! The tables of `grader.toml`, as written.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::languages::LanguageTable;
use super::settings::{CompareMode, Settings, table_with_settings};
use super::units::{Amount, Label, Size, Time};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FileTable {
    pub cases: Option<Spanned<String>>,
    pub defaults: Settings,
    pub problems: BTreeMap<Spanned<String>, ProblemTable>,
    pub languages: BTreeMap<Spanned<String>, LanguageTable>,
    pub sandbox: SandboxTable,
    pub build: BuildTable,
}

table_with_settings! {
    ProblemTable {
        number: Option<Label>,
        title: Option<String>,
        reference: Option<Spanned<String>>,
        points: Option<Amount>,
        files: Vec<Spanned<String>>,
        groups: BTreeMap<Spanned<String>, GroupTable>,
    }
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
