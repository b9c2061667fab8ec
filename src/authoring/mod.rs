//! The commands that make and test a suite: `new`, `bless`, `generate`, `stress`, `check` and `export`.

mod bless;
mod check;
mod export;
mod generate;
mod new;
mod own_input;
mod parallel;
mod printer;
mod record;
mod stand_in;
mod stress;

pub use self::bless::{BlessMode, BlessRequest};
pub use self::check::check;
pub use self::export::Kit;
pub use self::generate::generate;
pub use self::new::{create_new, embedded_files, new_problem};
pub use self::own_input::try_input;
pub use self::printer::{Conclusion, Printer};
pub use self::stress::{ClassStress, StressRequest};
