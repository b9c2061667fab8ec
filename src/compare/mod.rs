//! Compares a program's output with the expected one, and explains how they differ.
//!
//! Matching output is not stored. From the first difference on it is kept, on disk if it is long,
//! so memory use stays flat. Only wildcards, JSON, numbers, rules, filters and whole diffs hold an
//! output.

mod alignment;
mod bytes;
mod capture;
mod changes;
mod classify;
mod diff;
mod explain;
mod filter;
mod held;
mod hunks;
mod json;
mod modes;
mod numbers;
mod position;
mod rules;
#[cfg(test)]
mod tests;
mod wildcard_diff;
mod wildcards;

pub use self::capture::{ComparedOutput, OutputComparer};
pub use self::explain::Difference;
pub use self::filter::{PathMask, extracted, filtered};
pub use self::held::{DiffDetail, with_kept_wildcards};
pub use self::json::is_json;
pub use self::numbers::find_numbers;
pub use self::rules::broken_rules;
pub use self::wildcards::count_wildcards;
