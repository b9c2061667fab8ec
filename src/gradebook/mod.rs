//! Fills one column of a gradebook with scores.

mod book;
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
mod sheet;
#[cfg(test)]
mod tests;

pub use self::book::Gradebook;
pub use self::fill::Filled;
pub use self::mark_column::ColumnChoice;
