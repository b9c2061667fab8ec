//! Turns a program's files into something that can run, or into the reason why not.

mod builder;
mod cache;
mod compile;
mod disk_space;
mod entry_point;
mod health;
mod policy;
mod precompiled;
mod runnable;
mod stage;
mod template;
mod toolchain;

use std::sync::Arc;

pub use self::builder::Builder;
pub use self::cache::BuildCache;
pub use self::disk_space::check_room;
pub use self::policy::SandboxPolicy;
pub use self::runnable::Runnable;
pub use self::toolchain::expand;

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
        Self::Broken(crate::util::text::visible_lines(&format!("{error:#}")))
    }
}
