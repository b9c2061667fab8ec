//! Draws results. Each format is one file, and a function from results to bytes.

pub mod csv;
pub mod failure;
pub mod feedback;
pub mod html;
mod insights;
pub mod json;
pub mod junit;
mod style;
mod table;
pub mod terminal;

pub use self::style::Style;
pub use self::table::{Cell, Table};
