//! The workflows of `grade` and `run`: a request goes in, and events and results come out.

mod batch;
mod by_hand;
mod class;
mod code_digest;
mod corrections;
mod destination;
mod diagnoses;
mod digests;
mod doubts;
mod examples;
mod grade;
mod inputs;
mod judged;
mod keep;
mod legacy_digest;
mod marks;
mod merge;
mod order;
mod recall;
mod regrade;
mod reporting;
mod request;
mod rerun;
mod run;
mod slurm;
mod sources;

pub use self::destination::{Graded, SaveSummary};
pub use self::grade::{FaultySuite, Grading};
pub use self::marks::MarkSources;
pub use self::merge::read_and_merge;
pub use self::recall::{TypedExtras, TypedGradebook};
pub use self::regrade::ScoreChange;
pub use self::reporting::{refresh_folder, save_loaded_results, update_marks};
pub use self::request::{Distribution, GradeRequest};
pub use self::run::{ProgramRun, RunRequest, WatchedPaths};
pub use crate::gradebook::{ColumnChoice, FillOptions};
