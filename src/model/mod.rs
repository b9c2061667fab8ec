//! The plain data that the other folders pass to each other, and the saved format of results.

mod language;
mod mismatch;
mod outcome;
mod program;
mod refusal;
mod results;
mod rubric;
mod schemas;
mod settings;
mod shard;
mod student;
mod submission;
mod units;

pub use self::language::{Language, LanguageTable, Words};
pub use self::mismatch::{DiffLine, Mismatch, MismatchKind, Side};
pub use self::outcome::{Failure, Outcome, Verdict};
pub use self::program::{
    BuildRecipe, CargoPackage, DataFile, Doubt, Fallback, Program, SourceProgram, Symptom,
};
pub use self::refusal::Refusal;
pub use self::results::{
    CaseRate, CaseResult, FORMAT, Insights, ProblemResult, ProblemSummary, Results, SharedOutput,
    Subject, SubmissionResult,
};
pub use self::rubric::{Rubric, RubricCase};
pub use self::settings::{CompareMode, Comparison, RunSettings, SandboxLevel};
pub use self::shard::{Shard, ShardIndex};
pub use self::student::{Lms, LmsChoice, Student};
pub use self::submission::{Entry, MAX_DEPTH, MAX_FILES, Submission, SubmissionPath, Upload};
pub use self::units::{Amount, FileName, Size, StringOrNumber, Time};
