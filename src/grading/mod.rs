//! The workflows of `grade` and `run`: a request goes in, and events and results come out.

mod batch;
mod class;
mod destination;
mod digests;
mod grade;
mod keep;
mod legacy_digest;
mod merge;
mod order;
mod regrade;
mod request;
mod rerun;
mod run;
mod slurm;
mod sources;

pub use self::destination::{Graded, SaveSummary, save_loaded_results};
pub use self::grade::{FaultySuite, Grading};
pub use self::merge::read_and_merge;
pub use self::regrade::ScoreChange;
pub use self::request::{Distribution, GradeRequest, GradebookRequest};
pub use self::run::{ProgramRun, RunRequest, WatchedPaths};
pub use crate::gradebook::ColumnChoice;
