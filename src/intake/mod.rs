//! Reads a class's downloads, which are folders or archives, into each student's files.

mod archive;
mod assignment;
mod download;
mod lms;
mod owners;
#[cfg(test)]
mod tests;
mod unpack;

pub use self::assignment::Assignment;
pub use self::download::{Downloads, Intake};
