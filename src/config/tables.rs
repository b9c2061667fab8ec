//! The tables of `grader.toml`, as written. Their doc comments are published in the JSON schema.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::assignment_tables::{RuleTable, TestsTable};
use super::case_keys::{CaseTable, InlineTable, table_with_case_keys};
use super::policy_tables::{CriterionTable, LateTable};
use super::settings::{Settings, table_with_settings};
use crate::model::{
    Amount, CompareMode, ExitRule, Extract, FileName, HiddenDetail, LanguageTable, LineRegex,
    OneOrMore, PathTemplate, Scrub, Size, StdoutRule, StreamRule, StringOrNumber, Time, Typing,
    Words,
};

/// Raise this only when an older grader would misread a new `grader.toml`.
pub const NEWEST_FORMAT: u32 = 1;

/// The settings of a suite. Every key is optional, and paths are relative to this file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "grader.toml")]
pub struct FileTable {
    /// The version of this file's format, which is 1. A grader that knows only older ones refuses the file.
    #[serde(rename = "format")]
    #[schemars(range(min = 1, max = NEWEST_FORMAT))]
    _format: Option<u32>,
    /// The assignment's name, for the web page. By default it is the name of this file's folder.
    pub title: Option<String>,
    /// The folder of cases. By default it is the first of cases/, tests/, test/ and this folder that holds any.
    #[schemars(with = "Option<String>")]
    pub cases: Option<Spanned<String>>,
    /// Settings for every problem.
    #[schemars(with = "Option<DefaultsTable>")]
    pub defaults: Option<Spanned<DefaultsTable>>,
    /// One table for each problem, named after its folder of cases. With `inputs`, any name will do.
    #[schemars(with = "BTreeMap<String, ProblemTable>")]
    pub problems: BTreeMap<Spanned<String>, ProblemTable>,
    /// Changes to built-in languages, and new ones, by id.
    #[schemars(with = "BTreeMap<String, LanguageTable>")]
    pub languages: BTreeMap<Spanned<String>, LanguageTable>,
    /// What confined programs may do.
    pub sandbox: SandboxTable,
    /// The limits of one build.
    pub build: BuildTable,
    /// What students are told besides their score.
    pub feedback: FeedbackTable,
    /// The deadline, and what it costs to miss it.
    pub late: Option<LateTable>,
    /// The criteria that a person marks, by name.
    #[schemars(with = "BTreeMap<String, CriterionTable>")]
    pub manual: BTreeMap<Spanned<String>, CriterionTable>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
pub struct FeedbackTable {
    /// What students see of a hidden case. The default is `verdict`.
    pub hidden: HiddenDetail,
    /// Gives each failing program a small input that it fails. Off by default.
    pub example: bool,
    /// Finds the line of a memory error, an unset variable or an exception. Off by default.
    pub diagnose: bool,
}

table_with_case_keys! {
    DefaultsTable {
        /// A program that judges the output.
        checker: Option<CheckerTable>,
        /// A shell line that runs once, in the config's folder, before your own command does. It has no time limit.
        #[schemars(with = "Option<String>")]
        setup: Option<Spanned<String>>,
        /// After this many timeouts, a program's remaining cases count as `TLE` without being run. That can lower a mark, so it is off by default. `run --shard` ignores it.
        give_up_after: Option<NonZeroUsize>,
        /// The languages that students may use. By default they are those of the files in `submit`. With this key, a Makefile counts only if `make` is listed.
        #[schemars(with = "Option<OneOrMore<String>>")]
        language: Option<Spanned<OneOrMore<String>>>,
        /// A folder of your own files, such as a driver. They are added to the student's for the build, and put in the working folder.
        #[schemars(with = "Option<String>")]
        provided: Option<Spanned<String>>,
        /// Words added to the compile command.
        compile_flags: Option<Words>,
        /// Rules that take points off, such as for a memory leak.
        #[schemars(with = "Option<Vec<RuleTable>>")]
        rules: Option<Vec<Spanned<RuleTable>>>,
    }
}

impl ProblemTable {
    /// A problem that generates its cases may start without a folder.
    pub fn generates_cases(&self) -> bool {
        self.generator.is_some() || !self.generate.is_empty()
    }

    /// Whether it has cases that no folder of `NAME.in` files holds.
    pub fn has_own_layout(&self) -> bool {
        self.inputs.is_some() || self.has_cases_without_files()
    }

    pub fn has_cases_without_files(&self) -> bool {
        self.tests.is_some() || self.written_cases().next().is_some()
    }

    /// The names of the cases that are written here, and need no files.
    pub fn written_cases(&self) -> impl Iterator<Item = &Spanned<String>> {
        let written = self.cases.iter().filter(|(name, table)| {
            let is_a_pattern = name.get_ref().contains(['*', '?', '[', '{']);
            (table.input.is_some() || table.output.is_some()) && !is_a_pattern
        });
        written.map(|(name, _)| name)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { program = \"check.cpp\", protocol = \"testlib\" }"
)]
pub struct CheckerTable {
    /// A source file, a folder of sources, or a folder with `build` and `run` scripts.
    #[schemars(with = "String")]
    pub program: Spanned<String>,
    /// How it is called, and how it answers.
    pub protocol: Protocol,
    /// More arguments, after those of the protocol.
    #[serde(default)]
    pub args: Words,
    /// Its limit on CPU time. The default is 5s, or the case's limit if that is longer.
    pub time: Option<Time>,
    /// The score that it gives a fully right answer. The default is 1, or the case's points for `kattis`.
    pub max_points: Option<Amount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// It gets `input output answer`, and answers with testlib's exit statuses.
    Testlib,
    /// It gets `input answer feedback/`, and the output on standard input. 42 accepts and 43 rejects.
    Kattis,
    /// It gets `input answer output`, and prints a score from 0 to 1.
    Cms,
    /// It gets `input output answer`. 0 accepts and 1 rejects.
    Simple,
}

table_with_case_keys! {
    ProblemTable {
        /// A number for the pass-rate table. It also works as the problem's name.
        number: Option<StringOrNumber>,
        /// A title for reports. It also works as the problem's name.
        title: Option<String>,
        /// The known right solution: a program's path, or `builtin:ID`.
        #[schemars(with = "Option<String>")]
        reference: Option<Spanned<String>>,
        /// What the problem is worth, 100 by default. If groups and cases state all the points, the default is their sum.
        points: Option<Amount>,
        /// A program that judges the output.
        checker: Option<CheckerTable>,
        /// A program that talks to the one under test, by the `testlib` or `kattis` protocol.
        interactor: Option<CheckerTable>,
        /// Patterns such as `q1.*` that name the problem's files in a submission.
        #[schemars(with = "Vec<String>")]
        files: Vec<Spanned<String>>,
        /// The languages that students may use. By default they are those of the files in `submit`. With this key, a Makefile counts only if `make` is listed.
        #[schemars(with = "Option<OneOrMore<String>>")]
        language: Option<Spanned<OneOrMore<String>>>,
        /// A folder of your own files, such as a driver. They are added to the student's for the build, and put in the working folder.
        #[schemars(with = "Option<String>")]
        provided: Option<Spanned<String>>,
        /// Words added to the compile command.
        compile_flags: Option<Words>,
        /// Rules that take points off, such as for a memory leak.
        #[schemars(with = "Option<Vec<RuleTable>>")]
        rules: Option<Vec<Spanned<RuleTable>>>,
        /// The files to take from a submission, and no others.
        #[schemars(with = "Option<OneOrMore<String>>")]
        submit: Option<Spanned<OneOrMore<String>>>,
        /// The file to start from: a provided one, or one in `submit`.
        #[schemars(with = "Option<String>")]
        main: Option<Spanned<String>>,
        /// Unit tests, each of which is a case.
        #[schemars(with = "Option<TestsTable>")]
        tests: Option<Spanned<TestsTable>>,
        /// Patterns such as "tests/**/*.c". Each file that matches is a case.
        #[schemars(with = "Option<OneOrMore<String>>")]
        inputs: Option<Spanned<OneOrMore<String>>>,
        /// Patterns for the files and folders that `inputs` leaves out.
        #[schemars(with = "Option<OneOrMore<String>>")]
        exclude: Option<Spanned<OneOrMore<String>>>,
        /// A shell line that runs once, in the config's folder, before your own command does. It has no time limit.
        #[schemars(with = "Option<String>")]
        setup: Option<Spanned<String>>,
        /// After this many timeouts, a program's remaining cases count as `TLE` without being run. That can lower a mark, so it is off by default. `run --shard` ignores it.
        give_up_after: Option<NonZeroUsize>,
        /// Settings for the cases that a name or pattern matches. With `input` or `output`, a new case.
        #[schemars(with = "BTreeMap<String, CaseTable>")]
        cases: BTreeMap<Spanned<String>, CaseTable>,
        /// Settings for the groups, which are folders of cases such as `secret/large`.
        #[schemars(with = "BTreeMap<String, GroupTable>")]
        groups: BTreeMap<Spanned<String>, GroupTable>,
        /// A program that prints one input, given arguments and then a seed. Give its path, or `builtin:ID`.
        #[schemars(with = "Option<String>")]
        generator: Option<Spanned<String>>,
        /// A program that exits with 0 or 42 if its standard input is valid. Give its path, a .ctd file, or `builtin:ID`.
        #[schemars(with = "Option<String>")]
        validator: Option<Spanned<String>>,
        /// The file or folder that states the problem, for `grader export`.
        #[schemars(with = "Option<String>")]
        statement: Option<Spanned<String>>,
        /// The file or folder of code that students start from, for `grader export`.
        #[schemars(with = "Option<String>")]
        starter: Option<Spanned<String>>,
        /// The cases that `grader generate` makes.
        generate: Vec<GenerateTable>,
        /// A folder of right and wrong programs, for `grader check`.
        #[schemars(with = "Option<String>")]
        solutions: Option<Spanned<String>>,
    }
}

/// Cases for `grader generate` to make.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[problems.ID.generate]] table with a `name`")]
pub struct GenerateTable {
    /// The name of the case to make.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// The program that makes it, in place of the problem's `generator`.
    #[schemars(with = "Option<String>")]
    pub generator: Option<Spanned<String>>,
    /// The generator's arguments.
    #[serde(default)]
    pub args: Words,
    /// Makes this many cases, called NAME-1, NAME-2 and so on. At most 10,000.
    #[schemars(with = "Option<i64>", range(min = 1))]
    pub count: Option<Spanned<i64>>,
    /// The first case's seed, which then counts up. By default each seed comes from the case's name.
    #[schemars(with = "Option<i64>", range(min = 0))]
    pub seed: Option<Spanned<i64>>,
}

table_with_case_keys! {
    GroupTable {
        /// What the group is worth. Its cases share the points, except those in an inner group with points of its own.
        points: Option<Amount>,
        /// How the cases earn the points. The default is `each`.
        scoring: GroupScoring,
        /// The groups that a program must pass to earn any points in this one.
        require_pass: OneOrMore<String>,
        /// Whether students see only its cases' numbers and verdicts. By default that is so for folders called secret or hidden.
        hidden: Option<bool>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GroupScoring {
    /// Each case earns its share.
    #[default]
    Each,
    /// The group earns only as much as its worst case.
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SandboxChoice {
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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
pub struct SandboxTable {
    /// More files and folders that programs and compilers may read, at their own paths.
    #[schemars(with = "Vec<String>")]
    pub(super) read: Vec<Spanned<String>>,
    /// How many processes and threads one case may have, 128 by default.
    pub processes: NonZeroU32,
    /// What one case may write to files, 64MiB by default.
    pub scratch: Size,
}

impl Default for SandboxTable {
    fn default() -> Self {
        let processes = const { NonZeroU32::new(128).unwrap() };
        Self { read: Vec::new(), processes, scratch: Size(64 << 20) }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
pub struct BuildTable {
    /// The CPU time of one build, 60s by default.
    pub time: Time,
    /// The memory of one build, 2GiB by default.
    pub memory: Size,
    /// The most that the cache may hold, 4GiB by default.
    pub cache_size: Size,
    /// Takes faster ways to the same build, such as precompiled headers. On by default.
    pub shortcuts: bool,
}

impl Default for BuildTable {
    fn default() -> Self {
        Self {
            time: Time(Duration::from_secs(60)),
            memory: Size(2 << 30),
            cache_size: Size(4 << 30),
            shortcuts: true,
        }
    }
}
