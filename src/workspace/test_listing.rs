//! Finds out which unit tests a problem has, by running them on its reference.

use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::engine::{Engine, Trust};
use super::events::{Event, Listener, Stage};
use super::open::Workspace;
use crate::judge::NotBuilt;
use crate::model::Entry;
use crate::suite::ProblemInfo;
use crate::util::{CancelToken, Interrupted, text};

/// The command starts its own engine afterwards, which says all that this one would.
struct QuietListener<'a>(&'a dyn Listener);

impl Listener for QuietListener<'_> {
    fn notify(&self, event: Event<'_>) {
        if matches!(event, Event::SandboxStarting) {
            self.0.notify(event);
        }
    }

    fn cancel_token(&self) -> &CancelToken {
        self.0.cancel_token()
    }
}

impl Workspace<'_> {
    /// Does nothing if the problem has no tests, or they are known.
    pub(super) fn list_tests(&self, problem: &Arc<ProblemInfo>) -> Result<()> {
        let Some(tests) = problem.assignment.tests.as_ref().filter(|it| !it.is_listed()) else {
            return Ok(());
        };
        let reference = Entry::Program(self.reference(problem)?);
        let like = problem.with_a_new_case(&self.request.overrides)?.cases.remove(0);
        let listener = QuietListener(self.listener);
        let engine = Engine::start_for(&listener, self, &[], &[], Trust::OneProgram)?;
        let listed = engine.run_stage(Stage::CheckingReference, 0, |judge| {
            judge.list_tests(&mut judge.session.worker(), &reference, problem, &like)
        });
        if listener.cancel_token().is_cancelled() {
            return Err(Interrupted.into());
        }
        let error = |NotBuilt { verdict, failure }| {
            let parts = [
                &failure.cause,
                &failure.trace,
                &failure.messages,
                &failure.stdout,
                &failure.stderr,
            ];
            let details =
                Vec::from_iter(parts.into_iter().flat_map(|part| part.lines())).join("\n  ");
            anyhow!(
                "cannot tell which tests {} has, since its reference gets {verdict}:\n  {details}",
                text::visible(&problem.id)
            )
        };
        tests.set_listed(listed.map_err(error)?);
        Ok(())
    }
}
