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
pub use self::setback::{AuthoringError, shown_input};
pub use self::stress::{FailingInput, Findings, NewCase, Search, Shrinking, Start, Stress};
pub use self::tools::Toolkit;
