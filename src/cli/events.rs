//! Puts the workflow's events into words.

use super::console::Console;
use super::signals;
use crate::util::{CancelToken, text};
use crate::workspace::{Event, Listener, SlurmProgress, Stage};

const BAR: &str = "{msg} [{wide_bar}] {pos}/{len} cases, {elapsed}";
const COUNTER: &str = "{msg}: {pos}, {elapsed}";

impl Listener for Console {
    fn cancel_token(&self) -> &CancelToken {
        &self.cancel
    }

    fn notify(&self, event: Event<'_>) {
        match event {
            Event::ConfigNotRead(config) => {
                let path = text::path(config);
                self.note(&format!("with --cases, {path} is not read; `--config {path}` adds it"));
            }
            Event::Warning(warning) => self.warn(warning),
            Event::Note(note) => self.note(note),
            Event::FallbackReference { problem, solution } => {
                let (id, path) = (text::visible(problem), text::path(solution));
                self.note(&format!("{id} has no `reference`, so {path} stands in"));
            }
            Event::SandboxStarting => signals::cancel_or_exit(&self.cancel),
            Event::BasicSandbox { why_not_full } => self.note(&format!(
                "using the basic sandbox, in which programs have TMPDIR but no /tmp or /dev/shm, \
                 since the full one does not work here: {why_not_full}"
            )),
            Event::Unconfined(why) => self.warn(&format!("{why}, so the program runs unconfined")),
            Event::NoSupervisor => self.warn(
                "the sandbox gets no seccomp listener here, as in WSL and some containers, so it \
                 refuses all file locks, Unix sockets and pinning of threads, and cannot tell \
                 whom that affects",
            ),
            Event::StageStarted { stage, cases } => {
                self.start_bar(if cases == 0 { COUNTER } else { BAR }, name_of(stage), cases);
            }
            Event::CaseDone => self.bar.lock().iter().for_each(|bar| bar.inc(1)),
            Event::StageEnded => *self.bar.lock() = None,
            Event::SlurmStarting => signals::cancel(&self.cancel),
            Event::SlurmSubmitted { job, shards } => {
                let shards = text::count(shards, "shard");
                self.note(&format!("submitted {shards} as Slurm job {job}; Ctrl-C cancels it"));
                self.start_bar("{msg}, {elapsed}", "", 0);
            }
            Event::SlurmProgress(progress) => self.show_status(slurm_status(progress)),
            Event::SlurmFailing { error, retries_for } => {
                let minutes = retries_for.as_secs() / 60;
                self.warn(&format!("{error:#}\n  Trying for {minutes} more minutes."));
            }
            Event::ShardResubmitted { lost, job } => {
                self.warn(&format!("{lost}; submitted it again as job {job}"));
            }
            Event::ShardWarning(warning) => self.warn(&format!("on a node: {warning}")),
        }
    }
}

fn name_of(stage: Stage) -> &'static str {
    match stage {
        Stage::Running => "Running",
        Stage::CheckingReference => "Checking the reference",
        Stage::Grading => "Grading",
        Stage::Generating => "Generating",
        Stage::Fixing => "Fixing",
        Stage::Checking => "Checking",
        Stage::Diagnosing => "Diagnosing",
        Stage::TryingInputs => "Trying inputs",
    }
}

fn slurm_status(progress: &SlurmProgress) -> String {
    let SlurmProgress { shards, done, running, waiting, reason } = progress;
    let reason = reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let shards = text::count(*shards, "shard");
    text::visible(format!("{done} of {shards} done, {running} running, {waiting} waiting{reason}"))
}
