//! Turns outcomes into scores and pass rates. It reads no file and runs nothing.

mod pass_rates;
mod points;
#[cfg(test)]
mod tests;

pub use self::pass_rates::update_summaries;
pub use self::points::{apply_doubt, apply_rules, score_problem, score_submission};
