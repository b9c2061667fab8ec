//! Makes cases and tests them: generating, stress testing and checking. It prints nothing.

pub mod check;
mod export;
mod generate;
mod record;
mod setback;
mod slate;
mod stress;
mod tools;

pub use self::export::Kit;
pub use self::generate::{Generated, Made, Order, generate};
pub use self::setback::{Setback, shown_input};
pub use self::stress::{Findings, NewCase, Search, Shrinking, Start, Stress, Witness};
pub use self::tools::Toolkit;
