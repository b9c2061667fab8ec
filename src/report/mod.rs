//! Renders results. Each format is one file, and a function from results to bytes.

pub mod annotations;
pub mod csv;
pub mod deductions;
pub mod failure;
pub mod feedback;
pub mod feedback_zip;
pub mod findings;
mod folding;
pub mod gradescope;
mod hidden_cases;
pub mod html;
mod insights;
pub mod json;
pub mod junit;
pub mod markdown;
mod marking;
mod redact;
mod refusals;
mod scores;
pub mod source_index;
mod style;
mod table;
pub mod terminal;
mod usage;
mod wording;

pub use self::redact::{for_student, redacted};
pub use self::style::Style;
pub use self::table::{Cell, Table};
