//! Runs programs over cases in parallel and gives verdicts. It prints nothing.

mod attempt;
mod bless;
mod confinement;
mod grading;
mod pool;
mod rerun;
mod reuse;
mod verdict;

pub use self::bless::{BlessMode, Blessing, ProblemBlessing};
pub use self::grading::Plan;
pub use self::rerun::Rerun;
pub use self::reuse::Store;
use crate::language::Builder;
use crate::sandbox::Session;

pub struct Judge<'a> {
    pub session: &'a Session,
    pub builder: &'a Builder,
    pub jobs: usize,
    /// Called from the workers as each case ends.
    pub on_case_done: &'a (dyn Fn() + Sync),
}
