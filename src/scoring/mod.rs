//! Turns outcomes into scores and pass rates. It reads no file and runs nothing.

mod breakdown;
mod causes;
mod groups;
mod lateness;
mod marking;
mod pass_rates;
mod points;
#[cfg(test)]
mod tests;

pub use self::groups::row_for;
pub use self::marking::{apply_marking, clear_marking, track_marked_versions};
pub use self::pass_rates::update_summaries;
pub use self::points::{apply_doubt, apply_rules, score_problem, score_submission};
