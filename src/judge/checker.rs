//! Runs a checker or an interactor, and reads its verdict.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use super::folder::{WorkFolder, open_or_empty};
use super::protocol::{self, ANSWER, CheckerReply, CheckerVerdict, FEEDBACK, INPUT, OUTPUT};
use super::spec::{CheckerSpec, RunSpec};
use crate::build::Runnable;
use crate::config::{Protocol, Settings};
use crate::model::RunSettings;
use crate::sandbox::{
    Execution, Io, Launch, Limits, RunError, Runner, Stop, StreamExcerpt, Termination, Worker,
};
use crate::util::{files, text};

const MEMORY_BYTES: u64 = 2 << 30;
const OUTPUT_BYTES: u64 = 1 << 30;

impl CheckerSpec<&Runnable> {
    fn settings(&self) -> RunSettings {
        let (memory_bytes, output_bytes) = (MEMORY_BYTES, OUTPUT_BYTES);
        RunSettings { time: self.time, memory_bytes, output_bytes, ..Settings::default().resolve() }
    }

    pub fn limits(&self) -> Limits {
        self.program.limits(&self.settings())
    }

    /// Copies the case's files to a folder that the submission cannot reach, to start in.
    pub fn prepare(
        &self,
        runner: &mut Runner,
        spec: &RunSpec<'_>,
        output: impl Read,
    ) -> Result<(WorkFolder, Arc<Launch>), RunError> {
        let mut folder = WorkFolder::new(runner.fresh_folder()?);
        folder.put(INPUT, open_or_empty(spec.given.input)?)?;
        folder.put(
            ANSWER,
            open_or_empty(spec.expected.output.and_then(|it| it.choices().first().copied()))?,
        )?;
        folder.put(OUTPUT, output)?;
        folder.make_folder(FEEDBACK.as_ref())?;
        let mut launch = Launch::clone(&self.program.launch(&self.settings()));
        launch.arguments.extend(protocol::arguments(self.protocol, &self.args));
        launch.start_in(&folder.path, folder.given_bytes + spec.settings.output_bytes);
        Ok((folder, Arc::new(launch)))
    }

    /// Runs it as a checker. `output` gives the submission's output, as often as it is asked.
    pub fn check<R: Read>(
        &self,
        worker: &mut Worker<'_>,
        spec: &RunSpec<'_>,
        output: impl Fn() -> io::Result<R>,
    ) -> Result<CheckerVerdict, String> {
        let session = worker.session();
        let outcome = worker.run_pair_with_load_retry(self.limits(), |_, runner, limits| {
            let (folder, launch) = self.prepare(runner, spec, output()?)?;
            let reads_stdin = self.protocol == Protocol::Kattis;
            let input = if reads_stdin { folder.path.join(OUTPUT) } else { "/dev/null".into() };
            let mut stdout = StreamExcerpt::default();
            let io = Io::new(File::open(input)?, &mut stdout);
            let execution = runner.run(&launch, limits, io, &|| session.is_interrupted())?;
            Ok((execution, (folder, stdout.into_bytes())))
        });
        let (execution, (folder, stdout)) = outcome
            .map_err(|error| text::visible(format!("The checker could not be run: {error}")))?;
        self.verdict(&folder, execution, &stdout)
    }

    /// The error describes a fault of the checker's own, and makes the case an `ERROR`.
    pub fn verdict(
        &self,
        folder: &WorkFolder,
        execution: Execution,
        stdout: &[u8],
    ) -> Result<CheckerVerdict, String> {
        let stderr = execution.stderr.into_bytes();
        let reply = CheckerReply {
            termination: execution.termination,
            stdout: &String::from_utf8_lossy(stdout),
            stderr: &String::from_utf8_lossy(&stderr),
            feedback: &|name| folder.read_text(&format!("{FEEDBACK}{name}")),
            full_marks: self.full_marks,
            score_rules: self.score_rules,
        };
        let verdict = match execution.stop {
            Some(Stop::Cpu | Stop::Wall | Stop::Starved) => {
                Err("did not finish in time; its `time` sets the limit".to_owned())
            }
            Some(stop) => Err(format!("was stopped ({})", format!("{stop:?}").to_lowercase())),
            None if self.has_thrown(&reply, folder) => Err("crashed".to_owned()),
            None => protocol::verdict_of(self.protocol, &reply),
        };
        verdict.map_err(|what| {
            let excerpt = text::excerpt(&stderr, 6, 3, 200);
            format!("The {} {}\n{excerpt}", self.role, text::visible(what)).trim_end().to_owned()
        })
    }

    /// An uncaught exception gives exit status 1, which some protocols take for a rejection. A
    /// checker may also quote the output, so a stack trace counts only if the output has none.
    fn has_thrown(&self, reply: &CheckerReply<'_>, folder: &WorkFolder) -> bool {
        let read = || files::read_limited(folder.open(OUTPUT)?, OUTPUT_BYTES).ok();
        let is_quoted = |sign: &str| {
            let sign = sign.trim_start_matches('\n').as_bytes();
            read().is_some_and(|output| memchr::memmem::find(&output, sign).is_some())
        };
        let mut signs = self.program.language().into_iter().flat_map(|language| &language.uncaught);
        reply.termination == Termination::Exit(1)
            && signs.any(|sign| reply.stderr.contains(sign) && !is_quoted(sign))
    }
}
