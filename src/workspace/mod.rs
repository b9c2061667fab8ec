//! What every command that runs programs starts from: a suite, a sandbox and a listener.

mod engine;
mod events;
mod hidden;
mod open;
mod own_programs;
mod request;
mod solution_labels;
mod solutions;
mod target;
mod test_listing;

pub use self::engine::{Engine, TempFolder, Trust, new_builder};
pub use self::events::{Event, Listener, LostShard, SlurmProgress, Stage};
pub use self::open::{Workspace, case_count, infos, max_memory_limit, read_config};
pub use self::request::{SavedPath, SuiteRequest};
pub use self::solution_labels::{ExpectedVerdicts, LabelVerdict, PARTIALLY_ACCEPTED};
pub use self::solutions::{Solution, Solutions};
pub use self::target::Target;
