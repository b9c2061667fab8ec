//! Kattis and Polygon problem packages, read in place.

mod contents;
mod data;
mod flags;
mod kattis;
mod polygon;
mod reading;
mod scoring;
#[cfg(test)]
mod tests;
mod yaml;

use std::path::Path;

use anyhow::Result;

pub use self::contents::{ASSUMED_TIME, Package, PackageCase, TimeMargins};
use self::reading::file_error;
pub use self::yaml::read_yaml;

/// Larger sums lose whole points to rounding, and finally overflow.
const MOST_POINTS: f64 = 1e15;

pub fn is_package(folder: &Path) -> bool {
    kattis::is_package(folder) || polygon::is_package(folder)
}

/// `None` for a plain folder.
pub fn read(folder: &Path) -> Option<Result<Package>> {
    let package = if kattis::is_package(folder) {
        kattis::read(folder)
    } else {
        polygon::is_package(folder).then(|| polygon::read(folder))?
    };
    Some(package.and_then(|package| match package.points() {
        Some(points) if points > MOST_POINTS => {
            Err(file_error(folder, "its scores add up to more than 10^15; make them smaller"))
        }
        _ => Ok(package),
    }))
}
