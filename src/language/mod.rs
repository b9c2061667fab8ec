//! Turns a program's files into something that can run, or into the reason why not.

mod builder;
mod cache;
mod compile;
mod entry_point;
mod health;
mod precompiled;
mod room;
mod runnable;
mod stage;
mod template;
mod toolchain;
mod walls;

use std::sync::Arc;

pub use self::builder::Builder;
pub use self::cache::Cache;
pub use self::room::check_room;
pub use self::runnable::Runnable;
pub use self::toolchain::expand;
pub use self::walls::Walls;

pub type Build = Result<Arc<Runnable>, BuildFailure>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildFailure {
    /// The program's own fault.
    #[error("{cause}:\n{messages}")]
    Rejected { cause: String, messages: String },
    /// It was built, or could be, but a person must say what to run.
    #[error("{0}")]
    Unclear(String),
    /// A fault of the toolchain, the machine or the grader.
    #[error("{0}")]
    Broken(String),
}

impl From<anyhow::Error> for BuildFailure {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(crate::text::visible_lines(&format!("{error:#}")))
    }
}
