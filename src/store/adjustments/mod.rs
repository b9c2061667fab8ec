//! The table in which staff keep their decisions.

mod editing;
mod file;
mod rows;
mod scope;

pub use self::file::AdjustmentsFile;
pub use self::scope::AdjustmentScope;
