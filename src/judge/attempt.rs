//! Runs one program on one case.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Judge, confinement, verdict};
use crate::compare::{Capture, Outputs};
use crate::language::Runnable;
use crate::results::{Failure, Outcome, Verdict};
use crate::sandbox::Worker;
use crate::suite::Case;
use crate::{files, text};

const EXCERPT_BYTES: usize = 8 << 10;
const EXCERPT_LINES: usize = 5;
const EXCERPT_WIDTH: usize = 100;

pub struct Attempt {
    pub outcome: Outcome,
    /// Present if the program ran to a proper end, rightly or wrongly.
    pub outputs: Option<Outputs>,
}

impl Judge<'_> {
    pub(super) fn attempt(
        &self,
        worker: &mut Worker<'_>,
        runnable: &Runnable,
        case: &Case,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Attempt {
        self.try_attempt(worker, runnable, case, is_cancelled).unwrap_or_else(|error| Attempt {
            outcome: Outcome::error(format!(
                "The case could not be run: {}",
                text::visible(error.to_string())
            )),
            outputs: None,
        })
    }

    fn try_attempt(
        &self,
        worker: &mut Worker<'_>,
        runnable: &Runnable,
        case: &Case,
        is_cancelled: &dyn Fn() -> bool,
    ) -> anyhow::Result<Attempt> {
        let (launch, limits) = (runnable.launch(&case.rules), runnable.limits(&case.rules));
        let expected = case.expected.first().map(|path| path.as_path());
        let (mut execution, outputs) = worker.fairly(limits, |runner, limits| {
            let input = File::open(&case.input).map_err(|error| naming(&case.input, &error))?;
            let mut capture = Capture::new(expected)
                .map_err(|error| naming(expected.unwrap_or(&case.input), &error))?;
            Ok((runner.run(&launch, limits, input, &mut capture, is_cancelled)?, capture.finish()))
        })?;
        let stderr = std::mem::take(&mut execution.stderr).into_bytes();
        let mut outcome = Outcome {
            cpu_ms: execution.cpu.as_secs_f64() * 1000.0,
            wall_ms: execution.wall.as_secs_f64() * 1000.0,
            memory_kib: execution.memory_bytes / 1024,
            ..Outcome::not_run(Verdict::Ac)
        };

        let facts = verdict::Facts {
            execution: &execution,
            limits: &limits,
            view: launch.view.as_ref(),
            language: runnable.language().map(|language| &**language),
            stderr: &stderr,
            is_output_right: outputs.are_identical(),
        };
        let fault = verdict::of_the_run(&facts);
        let has_ended_well = fault.is_none();
        let mut failure = match fault {
            Some((verdict, failure)) => {
                outcome.verdict = verdict;
                let mut printed = Vec::new();
                outputs.actual().take(EXCERPT_BYTES as u64).read_to_end(&mut printed)?;
                Failure {
                    stdout: text::excerpt(&printed, EXCERPT_LINES, 0, EXCERPT_WIDTH),
                    ..failure
                }
            }
            None => match outputs.difference()? {
                None => return Ok(Attempt { outcome, outputs: Some(outputs) }),
                Some(difference) => {
                    (outcome.verdict, outcome.mismatch) = (Verdict::Wa, Some(difference.mismatch));
                    outcome.output_digest = Some(outputs.digest()?);
                    let hints = difference.hint.into_iter().collect();
                    Failure { hints, diff: difference.diff, ..Failure::because(difference.cause) }
                }
            },
        };

        if let Some(language) = runnable.language().filter(|_| outcome.verdict == Verdict::Re)
            && let Err(cause) = self.builder.check_health(worker, language)
        {
            return Ok(Attempt { outcome: Outcome::error(cause), outputs: None });
        }
        failure.input = text::excerpt(
            &files::head(&case.input, EXCERPT_BYTES)?,
            EXCERPT_LINES,
            0,
            EXCERPT_WIDTH,
        );
        failure.stderr = text::excerpt(&stderr, EXCERPT_LINES + 1, 3, 2 * EXCERPT_WIDTH);
        if let Some(view) = &launch.view {
            let said = text::visible_lines(&format!(
                "{}\n{}",
                String::from_utf8_lossy(&stderr),
                failure.stdout
            ));
            failure.hints.extend(confinement::hint(&said, self.session.level(), view));
        }
        outcome.failure = Some(Box::new(failure)).filter(|_| outcome.verdict != Verdict::Skipped);
        Ok(Attempt { outcome, outputs: has_ended_well.then_some(outputs) })
    }
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot read {}: {error}", text::path(path)))
}
