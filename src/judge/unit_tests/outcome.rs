//! Turns what a run of unit tests reported, and how it ended, into each test's outcome.

use std::path::{Path, PathBuf};

use super::report::{TestReport, TestResult, TestStatus};
use crate::build::check_disk_space;
use crate::judge::folder::files_below;
use crate::judge::spec::RunSpec;
use crate::judge::verdict::{RunFacts, abnormal_end};
use crate::model::{ExitRule, Failure, Outcome, Verdict};
use crate::sandbox::{Execution, Limits, Stop, Termination, check_ulimits};
use crate::util::{files, text};

const MAX_FRAMES: usize = 6;
const MAX_SOURCE_BYTES: usize = 4 << 20;
const NOT_REPORTED: &str = "The test never reported a result";
const IMPORT_HINT: &str = "This happened while the code was imported. Start your program under \
    `if __name__ == \"__main__\":`, so that importing it runs nothing.";

pub struct FinishedRun<'a> {
    pub spec: &'a RunSpec<'a>,
    pub limits: Limits,
    pub execution: Execution,
    pub report: TestReport,
    pub stdout: Vec<u8>,
    pub is_a_command: bool,
}

impl FinishedRun<'_> {
    /// Whether the test has a result, and took no longer than it may.
    pub fn is_within_time(&self, name: &str) -> bool {
        let limit = self.spec.program.limits(self.spec.settings).cpu;
        self.report
            .result_of(name)
            .is_some_and(|result| result.cpu_ms / 1000.0 <= limit.as_secs_f64())
    }

    pub fn outcome_of(&self, name: &str) -> Outcome {
        let result = self.report.result_of(name);
        let (cpu, wall) = (self.execution.cpu, self.execution.wall);
        let whole = (cpu.as_secs_f64() * 1000.0, wall.as_secs_f64() * 1000.0);
        let (cpu_ms, wall_ms) = result.map_or(whole, |result| (result.cpu_ms, result.wall_ms));
        let outcome = match result {
            Some(_) if !self.is_within_time(name) => Outcome::failed(Verdict::Tle, self.too_slow()),
            Some(result) => self.reported(result),
            None => self.unreported(),
        };
        let policy = self.spec.program.launch(self.spec.settings);
        let machine = || {
            check_disk_space().and(check_ulimits(
                &self.execution,
                &self.limits,
                policy.policy.as_ref(),
            ))
        };
        if let Some(Err(cause)) = outcome.verdict.is_failure().then(machine) {
            return Outcome::error(cause);
        }
        let memory_kib = self.execution.memory_bytes / 1024;
        let at_kill = self.spec.program.limits(self.spec.settings).cpu_at_kill();
        let has_finished = result.is_some_and(|it| it.cpu_ms / 1000.0 < at_kill.as_secs_f64());
        Outcome {
            was_stopped: outcome.verdict == Verdict::Tle && !has_finished,
            cpu_ms: text::rounded(cpu_ms),
            wall_ms: text::rounded(wall_ms),
            memory_kib,
            ..outcome
        }
    }

    /// Why the run does not show which tests exist, if it does not.
    pub fn why_incomplete(&self) -> Option<Outcome> {
        let TestReport { results, is_complete, .. } = &self.report;
        if let Some(whole) =
            results.iter().find(|it| it.name.ends_with('/') && it.status != TestStatus::Skipped)
        {
            return Some(self.reported(whole));
        }
        let has_ended = self.execution.stop.is_none()
            && matches!(self.execution.termination, Termination::Exit(_));
        (!is_complete || !has_ended || results.is_empty()).then(|| self.unreported())
    }

    fn too_slow(&self) -> Failure {
        let limit = text::duration(self.spec.program.limits(self.spec.settings).cpu);
        let hint = "Look for a loop that never ends, or for a faster method.".to_owned();
        Failure {
            hints: vec![hint],
            ..Failure::because(format!("The test took more than its limit of {limit} of CPU time"))
        }
    }

    fn reported(&self, result: &TestResult) -> Outcome {
        let mut signs = self.spec.program.language().into_iter().flat_map(|it| &it.out_of_memory);
        let (verdict, what) = match result.status {
            TestStatus::Passed => return Outcome::with_verdict(Verdict::Ac),
            TestStatus::Skipped => (Verdict::Wa, "The test was skipped, which counts as a failure"),
            TestStatus::Failed => (Verdict::Wa, "The test failed"),
            TestStatus::Error if signs.any(|sign| result.message.starts_with(sign)) => {
                (Verdict::Mle, "The test ran out of memory")
            }
            TestStatus::Error if result.name.ends_with('/') => {
                (Verdict::Re, "The test could not be set up")
            }
            TestStatus::Error => (Verdict::Re, "The test ended in an error"),
        };
        let message = text::excerpt(result.message.trim().as_bytes(), 12, 3, 200);
        let cause = if message.is_empty() { what.to_owned() } else { format!("{what}: {message}") };
        let stdout = text::excerpt(result.printed.as_bytes(), 5, 0, 100);
        let has_run_its_program =
            ["EOFError", "SystemExit"].iter().any(|it| message.starts_with(it));
        let hint =
            (has_run_its_program && result.name.ends_with('/')).then(|| IMPORT_HINT.to_owned());
        Outcome::failed(
            verdict,
            Failure {
                trace: self.trace(&result.frames),
                stdout,
                hints: Vec::from_iter(hint),
                ..Failure::because(cause)
            },
        )
    }

    fn unreported(&self) -> Outcome {
        if let Some(cause) = &self.report.broken {
            return Outcome::error(text::visible(cause));
        }
        let (stderr, launch) = (
            self.execution.stderr.clone().into_bytes(),
            self.spec.program.launch(self.spec.settings),
        );
        let facts = RunFacts {
            execution: &self.execution,
            limits: &self.limits,
            policy: launch.policy.as_ref(),
            language: self.spec.program.language(),
            stderr: &stderr,
            expected_exit: &ExitRule::default(),
            is_a_shell_line: false,
            is_interactive: false,
            is_output_right: false,
        };
        let (verdict, mut failure) = match abnormal_end(&facts) {
            Some((Verdict::Skipped, _)) => return Outcome::with_verdict(Verdict::Skipped),
            Some((Verdict::Tle, _))
                if !self.is_a_command && self.execution.stop != Some(Stop::Wall) =>
            {
                (Verdict::Tle, self.too_slow())
            }
            Some((verdict, failure)) => (
                verdict,
                Failure { cause: format!("{NOT_REPORTED}. {}", failure.cause), ..failure },
            ),
            None => (
                Verdict::Re,
                Failure::because(format!(
                    "{NOT_REPORTED}. The program ended without one, as it does after a call to exit"
                )),
            ),
        };
        failure.hints.extend(self.report.importing.as_ref().map(|_| IMPORT_HINT.to_owned()));
        failure.stdout = text::excerpt(&self.stdout, 5, 3, 100);
        failure.stderr = text::excerpt(&stderr, 6, 3, 200);
        Outcome::failed(verdict, failure)
    }

    /// The frames that are in the student's and the staff's files, each with its line of code.
    fn trace(&self, frames: &[(String, usize)]) -> String {
        let Some(folder) = self.spec.program.folder().filter(|_| !frames.is_empty()) else {
            return String::new();
        };
        let names = files_below(folder, false).unwrap_or_default();
        let line = |(file, number): &(String, usize)| {
            let alike = names.iter().filter(|name| name.ends_with(file));
            let name: &PathBuf = alike.min_by_key(|name| name.iter().count())?;
            let source = files::head(&folder.join(name), MAX_SOURCE_BYTES).ok()?;
            let code = source.split(|&byte| byte == b'\n').nth(number.checked_sub(1)?)?;
            Some(format!(
                "{}:{number}: {}",
                text::path(Path::new(file)),
                text::clip(text::visible(code.trim_ascii()), 120)
            ))
        };
        let mut lines = Vec::from_iter(frames.iter().filter_map(line));
        lines.dedup();
        if lines.len() > MAX_FRAMES {
            lines.splice(2..lines.len() + 3 - MAX_FRAMES, ["…".to_owned()]);
        }
        lines.join("\n")
    }
}
