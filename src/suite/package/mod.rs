//! Kattis and Polygon problem packages, read in place.

mod contents;
mod data;
mod default_grader;
mod dependencies;
mod kattis;
mod polygon;
mod polygon_checker;
mod reading;
mod scoring;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, ensure};

pub use self::contents::{ASSUMED_TIME, Package, PackageCase, TimeMargins, language_of_code};
pub use self::data::{NAME_RULE, is_allowed_name};
pub use self::default_grader::GroupResult;
use self::reading::file_error;
pub use self::reading::read_yaml;

/// Larger sums lose whole points to rounding, and finally overflow.
const MAX_POINTS: f64 = 1e15;

pub fn is_package(folder: &Path) -> bool {
    kattis::is_package(folder) || polygon::is_package(folder)
}

/// `None` for a plain folder.
pub fn read(folder: &Path) -> Option<Result<Package>> {
    let read = if kattis::is_package(folder) { kattis::read } else { polygon::read };
    is_package(folder).then(|| {
        let package = read(folder)?;
        let cause = "its scores add up to more than 10^15; make them smaller";
        ensure!(package.points().is_none_or(|sum| sum <= MAX_POINTS), file_error(folder, cause));
        Ok(package)
    })
}
