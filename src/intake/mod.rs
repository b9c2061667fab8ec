//! Reads a class's downloads, which are folders or archives, into each student's files.

mod archive;
mod assignment;
mod attempts;
mod download;
mod imports;
mod label;
mod lms;
mod owners;
mod plain;
#[cfg(test)]
mod tests;
mod top_level;
mod unpack;
mod wrapper;

pub use self::assignment::Assignment;
pub use self::download::{Downloads, Intake};
