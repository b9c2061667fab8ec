//! Compares a program's output with the expected one, and explains the first difference.
//!
//! Matching output is not stored. From the first difference on it is kept, on disk if it is long,
//! so memory use stays flat.

mod bytes;
mod capture;
mod classify;
mod diff;
mod explain;
mod modes;
mod position;
#[cfg(test)]
mod tests;

pub use self::capture::{ComparedOutput, OutputComparer, compare_files};
