//! The commands that make and test a suite: `bless`, `generate`, `stress`, `check` and `export`.

mod bless;
mod check;
mod export;
mod generate;
mod parallel;
mod printer;
mod record;
mod stand_in;
mod stress;

pub use self::bless::{BlessMode, BlessRequest};
pub use self::check::check;
pub use self::export::Kit;
pub use self::generate::generate;
pub use self::printer::{Conclusion, Printer};
pub use self::stress::{ClassStress, StressRequest};
