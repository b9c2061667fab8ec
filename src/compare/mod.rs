//! Compares a program's output with the expected one, and explains the first difference.
//!
//! While the output matches, nothing is kept. From the first difference on it is set aside, on disk
//! if it is long, so memory does not grow with it.

mod capture;
mod content;
mod diff;
mod explain;
mod kind;
mod relaxed;
#[cfg(test)]
mod tests;

pub use self::capture::{Capture, Outputs};
use crate::model::{DiffLine, Mismatch};

#[derive(Debug)]
pub struct Difference {
    pub mismatch: Mismatch,
    /// One plain sentence.
    pub cause: String,
    pub hint: Option<String>,
    pub diff: Vec<DiffLine>,
}
