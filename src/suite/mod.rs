//! Reads a suite into problems and cases, from folders, patterns, packages and the config.

mod assignment;
mod authoring;
mod case;
mod case_reader;
mod catalog;
mod checker;
mod config_advice;
mod encoding;
mod expectation;
mod file_pattern;
mod groups;
mod inline;
mod inputs;
mod invocation;
mod layout;
mod leftovers;
mod levels;
mod numbered;
mod package;
mod pairing;
mod patterns;
mod problem;
mod problem_info;
mod problem_keys;
mod problem_points;
mod select;
mod staff_files;
#[cfg(test)]
mod tests;
mod unit_tests;
mod warnings;

pub use self::assignment::{Assignment, Rule};
pub use self::authoring::{MAX_SEED, case_name};
pub use self::case::{Case, CaseOptions, CasePart, ScoreRules, StdinSource};
pub use self::catalog::Catalog;
pub use self::checker::Checker;
pub use self::config_advice::config_advice;
pub use self::encoding::{
    EncodingFlaw, GIT_ATTRIBUTES, ScanDepth, as_plain_text, encoding_faults, encoding_faults_of,
};
pub use self::expectation::{Content, Expectation};
pub use self::groups::{folder_of, is_hidden_name, is_in_group};
pub use self::inline::with_inline_output;
pub use self::invocation::{Invocation, StoredCommand};
pub use self::layout::{find_default, is_group_name, suite_in};
pub use self::leftovers::{leftover_warning, unused_settings_warning};
pub use self::package::{GroupResult, NAME_RULE, is_allowed_name, read_yaml};
pub use self::pairing::is_case_file;
pub use self::problem::Problem;
pub use self::problem_info::ProblemInfo;
pub use self::select::{CaseFilter, LoadedProblems, select_case_names};
pub use self::staff_files::{StaffCommand, StaffFile, is_in_a_hidden_folder};
pub use self::unit_tests::{ListedTest, TestRunner, TestSuite, UnitTest};
pub use self::warnings::grading_warnings;
