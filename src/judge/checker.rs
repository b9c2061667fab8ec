//! Checkers and interactors: the problem setter's programs that rule on a submission's output.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use super::folder::{Folder, open_or_empty};
use super::protocol::{self, ANSWER, Answer, FEEDBACK, INPUT, OUTPUT, Ruling};
use crate::build::Runnable;
use crate::config::{Protocol, Settings};
use crate::model::RunSettings;
use crate::sandbox::{Captured, Execution, Io, Launch, Limits, RunError, Runner, Stop, Worker};
use crate::suite::{Case, Checker};
use crate::util::text;

const LEAST_TIME: Duration = Duration::from_secs(5);
const MEMORY_BYTES: u64 = 2 << 30;
const OUTPUT_BYTES: u64 = 1 << 30;

/// A checker or an interactor, built.
#[derive(Clone)]
pub struct BuiltChecker {
    pub runnable: Arc<Runnable>,
    pub checker: Checker,
    /// "checker" or "interactor".
    pub role: &'static str,
}

/// A referee's run that is about to start.
pub struct CheckerRun {
    pub folder: Folder,
    pub launch: Arc<Launch>,
}

impl BuiltChecker {
    fn rules(&self, case: &Case) -> RunSettings {
        let time = self.checker.time.unwrap_or(LEAST_TIME.max(case.settings.time));
        RunSettings {
            time,
            memory_bytes: MEMORY_BYTES,
            output_bytes: OUTPUT_BYTES,
            ..Settings::default().resolve()
        }
    }

    pub fn limits(&self, case: &Case) -> Limits {
        self.runnable.limits(&self.rules(case))
    }

    fn flags(&self, case: &Case) -> Vec<String> {
        [&self.checker.args[..], &case.options.checker_args].concat()
    }

    fn full_marks(&self, case: &Case) -> f64 {
        let usual =
            if self.checker.protocol == Protocol::Kattis { case.scoring.points } else { 1.0 };
        case.options.full_marks.or(self.checker.max_points).unwrap_or(usual)
    }

    /// All about this referee that can change the case's verdict.
    pub fn identity(&self, case: &Case) -> Option<String> {
        let facts = (
            self.runnable.identity?,
            self.checker.protocol,
            self.flags(case),
            self.full_marks(case),
            self.limits(case),
        );
        Some(format!("{facts:?}"))
    }

    /// The referee gets copies of the case's files, in a folder that the submission cannot reach.
    pub fn prepare(
        &self,
        runner: &mut Runner,
        case: &Case,
        output: impl Read,
    ) -> Result<CheckerRun, RunError> {
        let mut folder = Folder::new(runner.fresh_folder()?);
        for (name, path) in [(INPUT, case.input.as_ref()), (ANSWER, case.expected.first())] {
            folder.put(name, open_or_empty(path)?)?;
        }
        folder.put(OUTPUT, output)?;
        folder.make_folder(FEEDBACK.as_ref())?;
        let mut launch = Launch::clone(&self.runnable.launch(&self.rules(case)));
        launch.arguments.extend(protocol::arguments(self.checker.protocol, &self.flags(case)));
        launch.start_in(&folder.path, folder.given_bytes + case.settings.output_bytes);
        Ok(CheckerRun { folder, launch: Arc::new(launch) })
    }

    /// The error is a whole cause, for an `ERROR`.
    pub fn ruling(
        &self,
        case: &Case,
        folder: &Folder,
        execution: Execution,
        stdout: &[u8],
    ) -> Result<Ruling, String> {
        let stderr = execution.stderr.into_bytes();
        let (stdout_text, stderr_text) =
            (String::from_utf8_lossy(stdout), String::from_utf8_lossy(&stderr));
        // A runtime's status for an uncaught exception is 1, which some protocols take for a rejection.
        let signs = self.runnable.language().into_iter().flat_map(|language| &language.uncaught);
        let has_thrown = execution.termination == crate::sandbox::Termination::Exit(1)
            && signs.into_iter().any(|sign| stderr_text.contains(sign));
        let ruling = match execution.stop {
            Some(Stop::Cpu | Stop::Wall | Stop::Starved) => {
                Err("did not finish in time; its `time` sets the limit".to_owned())
            }
            Some(stop) => Err(format!("was stopped ({})", format!("{stop:?}").to_lowercase())),
            None if has_thrown => Err("crashed".to_owned()),
            None => {
                let feedback = |name: &str| folder.read_text(&format!("{FEEDBACK}{name}"));
                let (termination, full_marks) = (execution.termination, self.full_marks(case));
                protocol::ruling(
                    self.checker.protocol,
                    &Answer {
                        termination,
                        stdout: &stdout_text,
                        stderr: &stderr_text,
                        feedback: &feedback,
                        full_marks,
                    },
                )
            }
        };
        ruling.map_err(|what| {
            format!(
                "The {} {}\n{}",
                self.role,
                text::visible(what),
                text::excerpt(&stderr, 6, 3, 200)
            )
            .trim_end()
            .to_owned()
        })
    }

    /// `output` gives the submission's output, as often as it is asked.
    pub fn check<R: Read>(
        &self,
        worker: &mut Worker<'_>,
        case: &Case,
        output: impl Fn() -> io::Result<R>,
    ) -> Result<Ruling, String> {
        let session = worker.session();
        let outcome = worker.retry_pair_alone_if_noisy(self.limits(case), |_, runner, limits| {
            let CheckerRun { folder, launch } = self.prepare(runner, case, output()?)?;
            let input = File::open(if self.checker.protocol == Protocol::Kattis {
                folder.path.join(OUTPUT)
            } else {
                "/dev/null".into()
            })?;
            let mut stdout = Captured::default();
            let execution = runner
                .run(&launch, limits, Io::new(input, &mut stdout), &|| session.is_interrupted())?;
            Ok((execution, (folder, stdout.into_bytes())))
        });
        let (execution, (folder, stdout)) = outcome.map_err(|error| {
            format!("The checker could not be run: {}", text::visible(error.to_string()))
        })?;
        self.ruling(case, &folder, execution, &stdout)
    }
}
