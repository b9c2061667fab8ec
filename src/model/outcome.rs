//! What one program did on one case.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::mismatch::{DiffLine, Mismatch};
use super::refusal::Refusal;
use crate::util::text;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Partial,
    Wa,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Missing,
    Unclear,
    Skipped,
    Error,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skipped)
    }

    /// Such a verdict gives no score, rather than a zero, until a person has looked.
    pub fn needs_review(self) -> bool {
        matches!(self, Self::Unclear | Self::Error)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Partial => "partly right",
            Self::Wa => "wrong answer",
            Self::Tle => "time limit exceeded",
            Self::Mle => "memory limit exceeded",
            Self::Ole => "output limit exceeded",
            Self::Re => "runtime error",
            Self::Ce => "compile error",
            Self::Missing => "nothing handed in",
            Self::Unclear => "no program could be chosen",
            Self::Skipped => "not run",
            Self::Error => "could not be judged",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_uppercase())
    }
}

/// What one program did on one case.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub verdict: Verdict,
    #[serde(serialize_with = "rounded")]
    pub cpu_ms: f64,
    #[serde(serialize_with = "rounded")]
    pub wall_ms: f64,
    pub memory_kib: u64,
    /// The share of the case's points that the checker gave, if that is not all or nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<f64>,
    pub mismatch: Option<Mismatch>,
    /// The same for two programs that printed the same wrong output on this case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
    /// Why each try before this one failed, where `retries` allowed more. After `AC`, the case is
    /// flaky.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_failures: Vec<String>,
    /// Whether a time limit cut the run short, so that it would have taken longer.
    #[serde(skip)]
    pub was_stopped: bool,
}

/// Text for people. All of it is short, and has its invisible bytes made visible.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Failure {
    /// One plain sentence.
    pub cause: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    /// What the sandbox refused the program before it failed, which need not be the cause. For
    /// staff alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Refusal>,
    /// The settings under which the case would pass, as lines of a config. For staff alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passes_with: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_status: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<DiffLine>,
    /// How many more lines or values differ than `diff` shows, where they were counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_differences: Option<usize>,
    /// What else was wrong with the run, such as its standard error or a file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Failure>,
    /// The lines of code that a unit test failed in, the innermost last.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub trace: String,
    /// What the compiler printed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub messages: String,
    /// What the checker or interactor said.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub checker: String,
    /// What the checker or interactor said for staff alone.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub judge_message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub dialogue: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stdout: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub rerun: String,
    /// A shell line that shows the failure with nothing but the student's own files.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub by_hand: String,
    /// The file that an output differs from.
    #[serde(skip)]
    pub expected_file: Option<PathBuf>,
}

impl Failure {
    /// Hints that start with one of these two explain how output is compared, not what went wrong.
    pub const ONLY_NUMBERS: &str = "Only the numbers count";
    pub const ONLY_MATCHES: &str = "Only what matches";

    pub fn because(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), ..Self::default() }
    }

    /// Adds the cause and the diff of another failure of the same run.
    pub fn add_also(&mut self, other: &Self) {
        let (diff, more_differences) = (other.diff.clone(), other.more_differences);
        self.also.push(Self { diff, more_differences, ..Self::because(&other.cause) });
        self.also.extend_from_slice(&other.also);
    }
}

impl Outcome {
    pub fn with_verdict(verdict: Verdict) -> Self {
        Self {
            verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            credit: None,
            mismatch: None,
            output_digest: None,
            failure: None,
            earlier_failures: Vec::new(),
            was_stopped: false,
        }
    }

    pub fn cpu(&self) -> Duration {
        Duration::try_from_secs_f64(self.cpu_ms / 1000.0).unwrap_or_default()
    }

    pub fn wall(&self) -> Duration {
        Duration::try_from_secs_f64(self.wall_ms / 1000.0).unwrap_or_default()
    }

    pub fn failed(verdict: Verdict, failure: Failure) -> Self {
        Self { failure: Some(Box::new(failure)), ..Self::with_verdict(verdict) }
    }

    pub fn error(cause: impl Into<String>) -> Self {
        Self::failed(Verdict::Error, Failure::because(cause))
    }

    /// The share of the case's points that it earns. Only a package's validator can give over 1.
    pub fn earned(&self) -> f64 {
        self.credit.unwrap_or(f64::from(self.verdict == Verdict::Ac))
    }
}

pub(super) fn rounded<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    text::rounded(*value).serialize(serializer)
}

pub(super) fn rounded_if_any<S: Serializer>(value: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
    value.map(text::rounded).serialize(to)
}
