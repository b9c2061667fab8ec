//! The `--out` folder and saved results.

mod adjustments;
mod out_folder;
mod results_file;
mod update;

pub use self::adjustments::{AdjustmentScope, AdjustmentsFile};
pub use self::out_folder::{
    FEEDBACK_ZIP, GRADEBOOK, GRADES, HTML_REPORT, INPUTS, OUTDATED_GRADEBOOK, OutFolder, RESULTS,
    SOURCE_INDEX, SOURCES, find_results,
};
pub use self::results_file::read_results;
pub use self::update::{Change, History, UpdateSummary};
