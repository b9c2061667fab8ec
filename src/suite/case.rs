//! One test case, and the files that it is made of.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::expectation::{Content, Expectation};
use super::groups::CaseScoring;
use super::invocation::{Invocation, StoredCommand};
use super::unit_tests::UnitTest;
use crate::config::CaseTable;
use crate::model::{CaseLabels, ExitRule, RunSettings};
use crate::util::text;

pub const NOT_A_FILE: &str = "it is not an ordinary file; put one in its place";

#[derive(Clone)]
pub struct Case {
    /// The path below the problem's folder, without the extension, such as `secret/big`.
    pub name: String,
    pub scoring: CaseScoring,
    /// The case's full path, without an extension.
    pub stem: PathBuf,
    /// Where a new expected output goes, if the layout does not use `NAME.out` or `NAME.ans`.
    pub(super) expected_target: Option<PathBuf>,
    /// Its `NAME.toml`.
    pub settings_file: Option<PathBuf>,
    /// A case with keys of its own may have none.
    pub input: Option<PathBuf>,
    /// It may be missing in an interactive problem, in a skipped case, or if the cases were loaded
    /// without `needs_expected`.
    pub expected: Expectation,
    pub settings: RunSettings,
    pub options: CaseOptions,
    /// Its keys from every level. Those that `inline` can give too are resolved in `options`.
    pub keys: Arc<CaseTable>,
}

/// What a program reads on standard input.
#[derive(Clone, Debug, Default)]
pub enum StdinSource {
    /// The case's input, unless the program is given that as a file.
    #[default]
    Usual,
    Input,
    File(Box<Path>),
    Empty,
}

/// What a case asks for beyond an input and an output.
#[derive(Clone, Debug, Default)]
pub struct CaseOptions {
    /// These two have their placeholders filled in for a confined program.
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub invocation: Option<Box<Invocation>>,
    /// Present if the case is a unit test, which has no input and no expected output.
    pub test: Option<Box<UnitTest>>,
    /// The `input` key, which takes the place of a file.
    pub input_text: Option<Arc<[u8]>>,
    /// What a confined program gets of an input that states its own output.
    pub input_without_answers: Option<Arc<[u8]>>,
    pub stdin: StdinSource,
    pub exit: ExitRule,
    /// Whether `exit` is stated in the input.
    pub has_inline_exit: bool,
    pub stderr: Expectation,
    /// Copied into the working folder.
    pub files: Option<PathBuf>,
    /// Compared with the working folder afterwards.
    pub expected_files: Option<PathBuf>,
    /// A level below the problem chooses a comparison, which replaces the problem's checker.
    pub skips_checker: bool,
    /// Passed to the checker or interactor, after the arguments that every case gets.
    pub checker_args: Vec<String>,
    /// The checker's score for a fully right answer, if that differs from case to case. 0 means
    /// that its score does not count.
    pub full_marks: Option<f64>,
    /// Present if a Kattis package's validator scores the case.
    pub score_rules: Option<ScoreRules>,
    /// Arguments for a package's input validator of that name, or with no name for all of them.
    pub validator_args: Vec<(Option<String>, Vec<String>)>,
}

/// What a package's validator may give an output that it accepts. Even 0 is no rejection.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ScoreRules {
    /// It is above the case's full marks where those are only a share of a group's `range`.
    pub most: f64,
    /// The score if the validator writes none. With `None`, that is an error.
    pub if_unwritten: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CasePart {
    Input,
    Expected,
    Stderr,
    Files,
    ExpectedFiles,
}

impl CasePart {
    /// The usual extension.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Input => "in",
            Self::Expected => "out",
            Self::Stderr => "err",
            Self::Files => "files",
            Self::ExpectedFiles => "expected",
        }
    }
}

impl Case {
    pub fn input_content(&self) -> Option<Content<'_>> {
        let file = || self.input.as_deref().map(Content::File);
        self.options.input_text.as_deref().map(Content::Text).or_else(file)
    }

    /// Has a confined program and a command alike read this file as the input.
    pub fn replace_input(&mut self, path: PathBuf) {
        self.input = Some(path);
        (self.options.input_text, self.options.input_without_answers) = (None, None);
    }

    /// Whether the config holds all of it.
    pub fn is_only_in_config(&self) -> bool {
        self.input.is_none() && self.settings_file.is_none() && self.expected.files().is_empty()
    }

    /// How messages name it: by a file, if it has one.
    pub fn shown(&self) -> String {
        let file = self.input.as_ref().or(self.expected.files().first());
        let noun = if self.options.test.is_some() { "test" } else { "case" };
        file.map_or_else(|| format!("the {noun} `{}`", text::visible(&self.name)), text::path)
    }

    pub fn stored_command(&self) -> Option<&StoredCommand> {
        self.options.invocation.as_ref()?.command.as_ref()
    }

    pub fn labels(&self) -> CaseLabels {
        let CaseTable { title, known_failure, skip, .. } = &*self.keys;
        CaseLabels {
            title: title.clone().or_else(|| self.options.test.as_ref()?.listed.title.clone()),
            hint: None,
            points: self.keys.points.map(|points| points.0),
            known_failure: known_failure.clone(),
            skip: skip.clone(),
        }
    }

    pub fn is_skipped(&self) -> bool {
        self.keys.skip.is_some()
    }

    pub fn retries(&self) -> usize {
        self.keys.retries.as_ref().map_or(0, |retries| *retries.get_ref() as usize)
    }

    /// Whether the suite says that a right output may differ from one run to the next.
    pub fn allows_variation(&self) -> bool {
        let is_open = |expected: &Expectation| {
            matches!(expected, Expectation::Rule(_) if !expected.is_merged())
                || expected.choices().len() > 1
        };
        self.settings.comparison.mode.holds_output()
            || self.keys.extract.is_some()
            || self.retries() > 0
            || is_open(&self.expected)
            || (self.options.stderr.is_judged() && is_open(&self.options.stderr))
    }

    /// The files that have a usual place beside the input, but for `NAME.toml`.
    pub fn parts(&self) -> impl Iterator<Item = (CasePart, &PathBuf)> {
        let options = &self.options;
        let parts = [
            (CasePart::Input, self.input.as_slice()),
            (CasePart::Expected, self.expected.files()),
            (CasePart::Stderr, options.stderr.files()),
            (CasePart::Files, options.files.as_slice()),
            (CasePart::ExpectedFiles, options.expected_files.as_slice()),
        ];
        parts.into_iter().flat_map(|(part, paths)| paths.iter().map(move |path| (part, path)))
    }
}

/// Where links take this path, if that is outside `real_folder`. The sandbox must hide it too.
pub fn target_outside(path: &Path, real_folder: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|target| !target.starts_with(real_folder))
}
