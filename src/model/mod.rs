//! The plain data that the other folders pass to each other, and the saved format of results.

mod deduction;
mod exit_rule;
mod findings;
mod insights;
mod language;
mod lexing;
mod marking;
mod mismatch;
mod outcome;
mod output_rules;
mod placeholder;
mod policy;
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

pub use self::deduction::{Deduction, RuleKind};
pub use self::exit_rule::ExitRule;
pub use self::findings::{Diagnosis, Example, FaultKind, Findings, HiddenDetail};
pub use self::insights::{CaseRate, CauseGroup, Insights, SharedOutput, WouldPass};
pub use self::language::{Language, LanguageTable, Words};
pub use self::marking::{
    ADJUSTMENT_COLUMNS, Adjustment, Marking, RosterEntry, ScoreStep, SourceFile,
};
pub use self::mismatch::{DiffLine, Mismatch, MismatchKind, Side};
pub use self::outcome::{Failure, Outcome, Verdict};
pub use self::output_rules::{
    Extract, LineRegex, OneOrMore, Scrub, StdoutRule, StreamRule, TextRule,
};
pub use self::placeholder::{PathTemplate, Placeholder, TemplatePiece};
pub use self::policy::{Criterion, DailyPenalty, LatePolicy, MarkingPolicy, Period};
pub use self::program::{
    BuildRecipe, CargoPackage, CodeFile, CompileClue, DataFile, Doubt, Fallback, FileOrigin,
    Program, SourceProgram, Symptom,
};
pub use self::refusal::Refusal;
pub use self::results::{
    CaseResult, FORMAT, ProblemResult, ProblemSummary, Results, Standing, Subject, SubmissionResult,
};
pub use self::rubric::{CaseLabels, Dependencies, Rubric, RubricCase};
pub use self::settings::{CompareMode, Comparison, RunSettings, SandboxLevel, Typing};
pub use self::shard::{Shard, ShardIndex};
pub use self::student::{Lms, LmsChoice, Student};
pub use self::submission::{Entry, MAX_DEPTH, MAX_FILES, Submission, SubmissionPath, Upload};
pub use self::units::{Amount, FileName, Size, StringOrNumber, Time};
