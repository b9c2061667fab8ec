//! The `--out` folder and saved results.

mod out_folder;
mod results_file;
mod update;

pub use self::out_folder::{
    GRADEBOOK, GRADES, HTML_REPORT, OUTDATED_GRADEBOOK, OutFolder, RESULTS, SOURCES, find_results,
};
pub use self::results_file::read_results;
pub use self::update::{Change, UpdateSummary};
