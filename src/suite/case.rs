//! One test case, and the files that it is made of.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::groups::CaseScoring;
use crate::model::RunSettings;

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
    /// A case with a `NAME.toml` may have none.
    pub input: Option<PathBuf>,
    /// The expected outputs: two if both `.out` and `.ans` exist. There may be none in an
    /// interactive problem, or if the cases were loaded without `needs_expected`.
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
    /// The case's `NAME.toml` chooses a comparison, which replaces the problem's checker.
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
    /// Every file but `NAME.toml`, which was read into `settings` and `options`.
    pub fn parts(&self) -> impl Iterator<Item = (CasePart, &PathBuf)> {
        let options = &self.options;
        let parts = [
            (CasePart::Input, self.input.as_slice()),
            (CasePart::Expected, self.expected.as_slice()),
            (CasePart::Stderr, options.stderr.as_slice()),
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
