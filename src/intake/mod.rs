//! Reads a class's downloads, which are folders or archives, into each student's files.

mod archive;
mod attempts;
mod download;
mod file_classifier;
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

pub use self::download::{Downloads, Intake};
pub use self::file_classifier::FileClassifier;
