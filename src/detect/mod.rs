//! Finds the programs in what someone handed in.

mod choose;
mod code;
mod file_set;
mod gather;
mod inventory;
mod lookup;
mod main_file;
mod naming;
mod uploads;

pub use self::choose::Detector;
pub use self::naming::{is_problem_file, problem_named_by};
