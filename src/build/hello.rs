//! A language's smallest program, which tells a broken toolchain from a broken submission.

use std::fs::File;

use super::runnable::Runnable;
use crate::config::Settings;
use crate::model::Language;
use crate::sandbox::{Io, Termination, Worker};
use crate::util::text;

/// The error says what the program did in place of printing `hello`.
pub fn run(worker: &mut Worker<'_>, hello: &Runnable) -> Result<(), String> {
    let (settings, session) = (Settings::default().resolve(), worker.session());
    let outcome = worker.retry_alone_if_noisy(hello.limits(&settings), |runner, limits| {
        let mut printed = Vec::new();
        let io = Io::new(File::open("/dev/null")?, &mut printed);
        Ok((
            runner.run(&hello.launch(&settings), limits, io, &|| session.is_interrupted())?,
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

pub fn advice(language: &Language, details: &str) -> String {
    let (name, id) = (&language.name, &language.id);
    let install = if language.install.is_empty() { "its tools" } else { &language.install };
    text::visible_lines(&format!(
        "Even a minimal {name} program fails here, so the fault is not the submission's. Install {install}, \
         or check [languages.{id}] in grader.toml (hello = \"\" there turns this test off). \
         A toolchain's extra folders go in [sandbox] read.\n{details}"
    ))
}
