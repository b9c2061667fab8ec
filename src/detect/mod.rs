//! Finds the programs in what someone handed in.

mod cargo;
mod choose;
mod data_files;
mod detector;
mod file_kind;
mod file_set;
mod given_path;
mod kit;
mod lookup;
mod main_file;
mod naming;
mod overlay;
mod packages;
mod program;
mod recipes;
mod source_text;
mod submitted;
mod uploads;

pub use self::detector::Detector;
pub use self::naming::{is_problem_file, problem_named_by};
pub use self::overlay::{Overlay, check_language};
