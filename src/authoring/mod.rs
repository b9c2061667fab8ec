//! Makes cases and tests them: generating, stress testing and checking. It prints nothing.

mod bless;
pub mod check;
pub mod check_report;
mod export;
mod generate;
pub mod generate_report;
mod record;
mod setback;
mod slate;
mod stress;
pub mod stress_report;
mod tools;

pub use self::bless::{BlessMode, Blessed, Blessing, ProblemBlessing, bless};
pub use self::export::Kit;
pub use self::generate::{Order, generate};
pub use self::stress::{FailingInput, NewCase, Search, Start, Stress};
pub use self::tools::Toolkit;
