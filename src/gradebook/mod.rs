//! Fills one column of a gradebook with scores.

mod book;
mod fill;
mod headings;
mod layout;
mod mark_column;
mod marks;
mod matching;
mod moodle;
mod sheet;
#[cfg(test)]
mod tests;

pub use self::book::Gradebook;
pub use self::fill::Filled;
