//! The plain data that the other folders pass to each other, and the saved format of results.

mod insights;
mod language;
mod mismatch;
mod outcome;
mod program;
mod results;
mod rubric;
mod sandbox_level;
mod schemas;
mod settings;
mod shard;
mod student;
mod submission;
mod units;
mod verdict;

pub use self::insights::{CaseRate, Insights, SharedOutput};
pub use self::language::{Language, LanguageTable, Words};
pub use self::mismatch::{DiffLine, Mismatch, MismatchKind, Side};
pub use self::outcome::{Failure, Outcome};
pub use self::program::{BuildRecipe, Doubt, Program, SourceProgram};
pub use self::results::{
    CaseResult, FORMAT, ProblemResult, ProblemSummary, Results, Subject, SubmissionResult,
};
pub use self::rubric::{Rubric, RubricCase};
pub use self::sandbox_level::SandboxLevel;
pub use self::settings::{CompareMode, Comparison, RunSettings};
pub use self::shard::{Shard, ShardIndex};
pub use self::student::{Lms, Student};
pub use self::submission::{Entry, MOST_DEPTH, MOST_FILES, Place, Submission, Upload};
pub use self::units::{Amount, FileName, Label, Size, Time};
pub use self::verdict::Verdict;
