//! The grading workflow: a request goes in, and events and results come out.

mod class;
mod merge;
pub mod slurm;

pub use self::class::Class;
