//! `grader review`: a page on this machine for marking by hand.

mod class_marks;
mod server;
mod session;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use self::session::ReviewSession;
use crate::grading::{Graded, refresh_folder};
use crate::store::History;
use crate::workspace::{Event, Listener};

/// The folder's files are written again once the adjustments have stood still for this long.
const QUIET_TIME: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(50);

pub struct ReviewServer {
    session: Arc<ReviewSession>,
    /// The page's address, with its token.
    pub url: String,
}

impl ReviewServer {
    /// Starts listening. With no `port`, any that is free.
    pub fn start(folder: &Path, adjust: Option<&Path>, port: Option<u16>) -> Result<Self> {
        let session = Arc::new(ReviewSession::open(folder, adjust)?);
        Ok(Self { url: server::listen(Arc::clone(&session), port)?, session })
    }

    pub fn adjustments(&self) -> &Path {
        &self.session.adjustments
    }

    /// Keeps the folder's files in step with the marks until it is cancelled. Returns what was last written.
    pub fn run(self, listener: &dyn Listener) -> Result<Option<Graded>> {
        let (mut written, mut seen, mut failed) = (None, None, None);
        let refresh = |written: &Option<Graded>| {
            // The history would otherwise get a folder for every mark.
            let history = if written.is_none() { History::All } else { History::Edits };
            refresh_folder(&self.session.folder, self.session.named.as_deref(), history)
        };
        while !listener.cancel_token().is_cancelled() {
            let pending = self.session.unwritten_revision().ok().flatten();
            if pending.is_some() && pending == seen && pending != failed {
                match refresh(&written) {
                    Ok(graded) => written = Some(graded),
                    Err(error) => {
                        listener.notify(Event::Warning(&format!(
                            "the marks are saved, but the other files lack them: {error:#}"
                        )));
                        failed.clone_from(&pending);
                    }
                }
            }
            seen = pending;
            let ticks = QUIET_TIME.div_duration_f64(TICK) as usize;
            (0..ticks)
                .take_while(|_| !listener.cancel_token().is_cancelled())
                .for_each(|_| std::thread::sleep(TICK));
        }
        self.session.close();
        match self.session.unwritten_revision()? {
            Some(_) => refresh(&written).map(Some),
            None => Ok(written),
        }
    }
}
