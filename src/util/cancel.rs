//! Stopping work that is under way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A flag that asks the work to stop. All clones share it.
#[derive(Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

/// Asked during a run, which is stopped once it answers true.
pub type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

impl CancelToken {
    /// For a signal handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.0)
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.is_cancelled() { Err(Interrupted) } else { Ok(()) }
    }
}
