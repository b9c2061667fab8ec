//! Tells a broken toolchain from a broken program.

use std::fs::File;
use std::sync::Arc;

use super::builder::Builder;
use super::stage::Staged;
use crate::config::Settings;
use crate::model::Language;
use crate::sandbox::{Io, Termination, Worker};
use crate::util::text;

impl Builder {
    /// Builds and runs the language's `hello` program. If even that fails, no student is to blame.
    pub fn check_health(
        &self,
        worker: &mut Worker<'_>,
        language: &Arc<Language>,
    ) -> Result<(), String> {
        if language.hello.is_empty() {
            return Ok(());
        }
        self.health.get(language.id.clone(), || {
            self.say_hello(worker, language).map_err(|details| {
                if !worker.session().is_interrupted() {
 self.forget_rejections();
}
                let (name, id) = (&language.name, &language.id);
                let install = if language.install.is_empty() { "its tools" } else { &language.install };
                text::visible_lines(&format!(
                    "Even a minimal {name} program fails here, so the fault is not the submission's. Install {install}, \
                     or check [languages.{id}] in grader.toml (hello = \"\" there turns this test off). \
                     A toolchain's extra folders go in [sandbox] read.\n{details}"
                ))
            })
        })
    }

    fn say_hello(&self, worker: &mut Worker<'_>, language: &Arc<Language>) -> Result<(), String> {
        let runnable = self
            .build_staged(worker, language, &Staged::hello(language), &[], false)
            .map_err(|failure| failure.to_string())?;
        let rules = Settings::default().resolve();
        let session = worker.session();
        let outcome = worker.retry_alone_if_noisy(runnable.limits(&rules), |runner, limits| {
            let mut printed = Vec::new();
            let input = File::open("/dev/null")?;
            Ok((
                runner.run(
                    &runnable.launch(&rules),
                    limits,
                    Io::new(input, &mut printed),
                    &|| session.is_interrupted(),
                )?,
                printed,
            ))
        });
        let (execution, mut printed) = outcome.map_err(|error| error.to_string())?;
        if execution.termination == Termination::Exit(0) && printed.trim_ascii() == b"hello" {
            return Ok(());
        }
        printed.extend(execution.stderr.into_bytes());
        Err(format!(
            "It did not print hello and exit, but said:\n{}",
            text::excerpt(&printed, 8, 2, 200)
        ))
    }
}
