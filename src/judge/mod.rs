//! Runs programs over cases in parallel and gives verdicts. It prints nothing.

mod attempt;
mod bless;
mod checker;
mod confinement;
mod dialogue;
pub mod fingerprint;
mod folder;
mod grading;
mod interaction;
mod order;
mod pool;
mod preparation;
mod protocol;
mod rerun;
mod reuse;
mod run;
mod verdict;

pub use self::attempt::RunResult;
pub use self::bless::{BlessMode, Blessed, Blessing, ProblemBlessing};
pub use self::folder::{files_below, open_or_empty};
pub use self::grading::Plan;
pub use self::preparation::{BuildResult, BuiltPrograms};
pub use self::rerun::RerunCommand;
pub use self::reuse::OutcomeCache;
pub use self::run::CapturedOutput;
use crate::build::Builder;
use crate::model::Program;
use crate::sandbox::Session;

pub struct Judge<'a> {
    pub session: &'a Session,
    pub builder: &'a Builder,
    /// The problems' checkers and interactors, by the paths that the suite names.
    pub checker_programs: &'a std::collections::HashMap<std::path::PathBuf, Program>,
    pub jobs: usize,
    /// Called from the workers as each case ends.
    pub on_case_done: &'a (dyn Fn() + Sync),
}
