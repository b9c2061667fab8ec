//! Finds the programs in what someone handed in.

mod choose;
mod detector;
mod file_kind;
mod file_set;
mod lookup;
mod naming;
mod recipes;
mod source_text;
mod uploads;

pub use self::detector::Detector;
pub use self::naming::{is_problem_file, problem_named_by};
