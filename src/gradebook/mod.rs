//! Fills one column of a gradebook with scores.

mod book;
mod comments;
mod fill;
mod groups;
mod heading_maximum;
mod headings;
mod lateness;
mod layout;
mod mark_column;
mod marks;
mod matches;
mod matching;
mod moodle;
mod names;
mod repositories;
mod roster;
#[cfg(test)]
mod tests;

pub use self::book::Gradebook;
pub use self::fill::{FillOptions, Filled};
pub use self::mark_column::ColumnChoice;
