//! What a run found, in the form that is saved as JSON. Every report is drawn from this alone.

mod insights;
mod merge;
mod redact;
mod saved;
mod shard;
mod tally;
mod verdict;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

pub use self::insights::Insights;
pub use self::shard::{Shard, Share};
pub use self::tally::Marking;
pub use self::verdict::Verdict;
use crate::compare::{DiffLine, Mismatch};
use crate::machine::Machine;
use crate::sandbox::Level;
use crate::submission::Student;
use crate::text;

/// Raised only when an older grader would misread the file.
pub const FORMAT: u32 = 1;

/// What `run` and `grade` found. Later releases may add fields, verdicts and kinds.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "grader results")]
pub struct Results {
    #[schemars(range(min = 1, max = FORMAT))]
    pub format: u32,
    pub subject: Subject,
    pub sandbox: Level,
    /// Whether cases were left out or skipped, so that the scores are not final.
    pub partial: bool,
    /// Stands for the cases and all that rules on them, where `grade` has worked that out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases_digest: Option<String>,
    /// Where the programs ran. Merged results can have several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<Machine>,
    /// Present if this is one part of the work, still to be merged with the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The names of the folders and archives that a class was read from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<String>,
    /// Guesses about a download as a whole, and files that belong to no student.
    #[serde(default)]
    pub notes: Vec<String>,
    pub problems: Vec<ProblemSummary>,
    pub submissions: Vec<SubmissionResult>,
}

/// What was judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Reference,
    Program,
    Command,
    Class,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProblemSummary {
    pub id: String,
    pub number: Option<String>,
    pub title: Option<String>,
    /// Those with every case `AC`.
    pub passed_users: usize,
    /// Those who handed something in for it.
    pub total_users: usize,
    pub passed_cases: usize,
    pub total_cases: usize,
    /// Only for a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub insights: Option<Insights>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionResult {
    #[serde(flatten)]
    pub student: Student,
    /// Null if any problem's is.
    #[serde(serialize_with = "rounded_if_any")]
    pub score: Option<f64>,
    #[serde(serialize_with = "rounded")]
    pub max_score: f64,
    /// Saved so that a gradebook filled from the file scales the score before it is rounded.
    unrounded_score: Option<f64>,
    pub notes: Vec<String>,
    pub problems: Vec<ProblemResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProblemResult {
    pub id: String,
    /// `ERROR` if any case's is, else that of the first failing case.
    pub verdict: Verdict,
    /// Null, never 0, after `ERROR` or `UNCLEAR`.
    #[serde(serialize_with = "rounded_if_any")]
    pub score: Option<f64>,
    #[serde(serialize_with = "rounded")]
    pub max_score: f64,
    pub program: Option<String>,
    pub language: Option<String>,
    /// Why no case could run. The cases then have the problem's verdict and no failure of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Only in a shard: why the verdict is `UNCLEAR` if the other shards' cases are as hopeless.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Failure>,
    pub cases: Vec<CaseResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(serialize_with = "rounded")]
    pub score: f64,
    #[serde(serialize_with = "rounded")]
    pub max_score: f64,
    /// Whether students see only its number and verdict.
    pub hidden: bool,
    /// Whether the outcome was saved by an earlier grading.
    pub reused: bool,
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
    /// For `PARTIAL`, the share of the case's points that it earns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<f64>,
    pub mismatch: Option<Mismatch>,
    /// The same for two programs that printed the same wrong output on this case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
}

/// Text for people. All of it is short, and has its invisible bytes made visible.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Failure {
    /// One plain sentence.
    pub cause: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_status: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<DiffLine>,
    /// The compiler's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub messages: String,
    /// What the checker or interactor said.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub checker: String,
    /// What it said for staff alone.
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
}

impl Failure {
    pub fn because(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), ..Self::default() }
    }
}

impl Outcome {
    pub fn not_run(verdict: Verdict) -> Self {
        Self {
            verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            credit: None,
            mismatch: None,
            output_digest: None,
            failure: None,
        }
    }

    pub fn cpu(&self) -> Duration {
        Duration::try_from_secs_f64(self.cpu_ms / 1000.0).unwrap_or_default()
    }

    pub fn wall(&self) -> Duration {
        Duration::try_from_secs_f64(self.wall_ms / 1000.0).unwrap_or_default()
    }

    pub fn error(cause: impl Into<String>) -> Self {
        Self { failure: Some(Box::new(Failure::because(cause))), ..Self::not_run(Verdict::Error) }
    }
}

fn rounded<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    text::rounded(*value).serialize(serializer)
}

fn rounded_if_any<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    value.map(text::rounded).serialize(serializer)
}
