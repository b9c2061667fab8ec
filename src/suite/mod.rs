//! Folders of cases, read into problems and cases.

mod authoring;
mod case;
mod catalog;
mod checker;
mod encoding;
mod groups;
mod layout;
mod leftovers;
mod numbered;
mod package;
mod pairing;
mod problem;
mod problem_info;
mod select;
#[cfg(test)]
mod tests;

pub use self::authoring::{MAX_SEED, case_name};
pub use self::case::{Case, CaseOptions, CasePart, ScoreRules};
pub use self::catalog::Catalog;
pub use self::checker::Checker;
pub use self::encoding::{EncodingFlaw, GIT_ATTRIBUTES, ScanDepth, as_plain_text, encoding_faults};
pub use self::groups::is_hidden_name;
pub use self::layout::{is_group_name, suite_in};
pub use self::leftovers::{leftover_warning, unused_settings_warning};
pub use self::package::{GroupResult, NAME_RULE, is_allowed_name, read_yaml};
pub use self::pairing::is_case_file;
pub use self::problem::Problem;
pub use self::problem_info::ProblemInfo;
pub use self::select::{CaseFilter, LoadedProblems, select_case_names};
