//! The rows that were found for the submissions.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Student;

/// Some of the students, each with their index among the submissions.
pub type Students<'a> = [(usize, &'a Student)];

#[derive(Default)]
pub struct Matches {
    /// Maps a student's index to every row that has their id.
    pub rows: BTreeMap<usize, Vec<usize>>,
    /// The submissions of a group, whose rows are its members.
    pub groups: BTreeSet<usize>,
    /// The students whose row was found only by ignoring leading zeros.
    pub without_zeros: BTreeSet<usize>,
    pub columns: Vec<usize>,
}

impl Matches {
    pub fn in_column(column: usize) -> Self {
        Self { columns: vec![column], ..Self::default() }
    }

    pub fn add(&mut self, other: Self) {
        self.rows.extend(other.rows);
        self.groups.extend(other.groups);
        self.without_zeros.extend(other.without_zeros);
        self.columns.extend(other.columns);
        self.columns.sort_unstable();
        self.columns.dedup();
    }
}
