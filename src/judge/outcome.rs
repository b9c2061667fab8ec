//! Takes one run from its start to its outcomes, and adds what a reader needs to see of a failure.

use std::io::{self, Read};

use super::check::{self, CheckOutcomes};
use super::command::CaseCommand;
use super::output::{CapturedOutput, OutputKind, OutputOptions};
use super::run::{CaseRunner, RunOutput};
use super::sandbox_hints;
use super::source_hints::{exit_hint, online_judge_hint, stderr_excerpt};
use super::spec::{Check, RunSpec};
use super::verdict::{self, RunFacts};
use crate::build::{Builder, check_disk_space};
use crate::compare::DiffDetail;
use crate::model::{ExitRule, Failure, Outcome, SandboxLevel, Verdict};
use crate::sandbox::{RunError, Termination, Worker, check_ulimits};
use crate::util::{IsCancelled, text};

const EXCERPT_BYTES: usize = 8 << 10;
const EXCERPT_LINES: usize = 5;
/// An input of at most this many lines and bytes is kept whole, for the web page.
const SHORT_INPUT: (usize, usize) = (40, 2 << 10);
const EXCERPT_WIDTH: usize = 100;

pub struct RunResult {
    pub outcomes: CheckOutcomes,
    pub ending: Ending,
    /// The main output comes first. They may be cut short, unless the program ended by itself.
    pub outputs: Vec<CapturedOutput>,
    /// The start and the end of standard error.
    pub stderr: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// The program ran to a proper end, with a right or a wrong output.
    AsExpected,
    /// It chose an exit status that the case does not accept.
    OtherStatus(u8),
    /// It crashed, broke a limit or could not be run.
    Abnormal,
}

impl RunResult {
    pub fn error(cause: String) -> Self {
        Self::of(Outcome::error(cause))
    }

    /// For a case that has no outputs to look at.
    pub fn of(outcome: Outcome) -> Self {
        let outcomes = CheckOutcomes::single(outcome);
        Self { outcomes, ending: Ending::Abnormal, outputs: Vec::new(), stderr: Vec::new() }
    }

    /// The case's outcome.
    pub fn outcome(&self) -> Outcome {
        self.outcomes.combined()
    }
}

pub fn run_and_judge(
    worker: &mut Worker<'_>,
    builder: &Builder,
    spec: &RunSpec<'_>,
    options: OutputOptions,
    is_cancelled: IsCancelled<'_>,
) -> Result<RunResult, RunError> {
    let (launch, limits) = (spec.program.launch(spec.settings), spec.program.limits(spec.settings));
    let runner = CaseRunner { spec, command: CaseCommand::of(spec)?, options, is_cancelled };
    let start = |worker: &mut Worker<'_>| {
        worker
            .run_pair_with_load_retry(limits, |own, other, limits| runner.run((own, other), limits))
    };
    let (mut execution, run) =
        if spec.program.is_command() { worker.unconfined(start) } else { start(worker) }?;
    let stderr = std::mem::take(&mut execution.stderr).into_bytes();
    let facts = RunFacts {
        execution: &execution,
        limits: &limits,
        policy: launch.policy.as_ref(),
        language: spec.program.language(),
        stderr: &stderr,
        expected_exit: spec.expected.exit,
        is_a_shell_line: runner.command.as_ref().is_some_and(CaseCommand::is_a_shell_line),
        is_interactive: run.interaction.is_some(),
        is_output_right: run
            .outputs
            .first()
            .is_some_and(|main| main.is_judged() && main.outputs.are_identical()),
    };
    let interactor_decides = run.interaction.as_ref().is_some_and(|one| one.is_decisive);
    let fault = verdict::abnormal_end(&facts).filter(|_| !interactor_decides);
    let ending = match (&fault, execution.termination) {
        (None, _) => Ending::AsExpected,
        (Some((Verdict::Re, _)), Termination::Exit(status))
            if execution.stop.is_none() && verdict::disguised_crash(&facts, status).is_none() =>
        {
            Ending::OtherStatus(status as u8)
        }
        _ => Ending::Abnormal,
    };
    let mut outcomes = match fault {
        Some((Verdict::Skipped, _)) => {
            CheckOutcomes::single(Outcome::with_verdict(Verdict::Skipped))
        }
        Some((verdict, mut failure)) => {
            if matches!(ending, Ending::OtherStatus(_)) && options.detail != DiffDetail::First {
                add_differences(&mut failure, spec, &run, options.detail);
            }
            CheckOutcomes::single(Outcome::failed(verdict, failure))
        }
        None => match check::apply(worker, spec, &run, options.detail) {
            // A faulty expected output, which `bless` can still replace.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                CheckOutcomes::single(Outcome::error(text::visible(error.to_string())))
            }
            outcomes => outcomes?,
        },
    };
    let verdict = outcomes.decisive().verdict;
    let ulimits = verdict.is_failure().then(|| check_ulimits(&execution, &limits, facts.policy));
    let low_ulimits = ulimits.and_then(Result::err);
    if low_ulimits.is_none()
        && let Err(cause) = check_machine(worker, builder, spec, &facts, verdict)
    {
        return Ok(RunResult::error(cause));
    }
    for (_, outcome) in &mut outcomes.0 {
        // Rounded as they will be saved, so that a report made from the saved results is the same.
        outcome.cpu_ms = text::rounded(execution.cpu.as_secs_f64() * 1000.0);
        outcome.wall_ms = text::rounded(execution.wall.as_secs_f64() * 1000.0);
        outcome.memory_kib = execution.memory_bytes / 1024;
        outcome.was_stopped = outcome.verdict == Verdict::Tle && execution.stop.is_some();
        explain(outcome, spec, &run, &facts, worker.session().level())?;
    }
    if let Some(cause) = &low_ulimits {
        outcomes.0.iter_mut().for_each(|(_, outcome)| blame_ulimits(outcome, cause));
    }
    Ok(RunResult { outcomes, ending, outputs: run.outputs, stderr })
}

/// Shows what else is wrong with a run that has the wrong exit status.
fn add_differences(failure: &mut Failure, spec: &RunSpec<'_>, run: &RunOutput, detail: DiffDetail) {
    let is_checked = !matches!(spec.check, Check::Output);
    for output in run.outputs.iter().skip(is_checked.into()) {
        // The exit status has decided the verdict, so an output that cannot be compared is passed over.
        if let Ok(Some((_, difference))) = output.failure(detail) {
            failure.add_also(&difference);
        }
    }
}

/// Makes a failure an `ERROR`, and keeps its details for whoever reads it.
fn blame_ulimits(outcome: &mut Outcome, cause: &str) {
    if outcome.verdict.is_failure() {
        let failure = outcome.failure.get_or_insert_default();
        let own_cause = std::mem::replace(&mut failure.cause, cause.to_owned());
        failure.hints = vec![format!("Under that limit it got {}: {own_cause}.", outcome.verdict)];
        failure.refused.clear();
        (outcome.verdict, outcome.credit, outcome.output_digest) = (Verdict::Error, None, None);
    }
}

/// Fails if a full disk or a broken toolchain may have caused the verdict.
fn check_machine(
    worker: &mut Worker<'_>,
    builder: &Builder,
    spec: &RunSpec<'_>,
    facts: &RunFacts<'_>,
    verdict: Verdict,
) -> Result<(), String> {
    let is_compared = matches!(spec.check, Check::Output);
    let is_surely_right = verdict == Verdict::Ac && is_compared && spec.expected.output.is_some();
    // Only the full sandbox keeps its scratch folder in memory.
    let has_scratch_on_disk =
        facts.policy.is_some() && worker.session().level() != SandboxLevel::Full;
    if !is_surely_right && (!is_compared || spec.needs_a_folder() || has_scratch_on_disk) {
        check_disk_space()?;
    }
    match facts.language {
        Some(language) if verdict == Verdict::Re => builder.check_health(worker, language),
        _ => Ok(()),
    }
}

/// Adds the start of the input and of the output to a failure, and any hint about the sandbox.
fn explain(
    outcome: &mut Outcome,
    spec: &RunSpec<'_>,
    run: &RunOutput,
    facts: &RunFacts<'_>,
    level: SandboxLevel,
) -> io::Result<()> {
    let Some(failure) = &mut outcome.failure else { return Ok(()) };
    let excerpt = |bytes: &[u8]| text::excerpt(bytes, EXCERPT_LINES, 0, EXCERPT_WIDTH);
    // After a wrong exit status, an output that differs has its diff, which an excerpt would repeat.
    let has_a_diff = |kind| {
        let is_wrong = |one: &CapturedOutput| {
            one.kind == kind && matches!(one.failure(DiffDetail::First), Ok(Some((Some(_), _))))
        };
        outcome.verdict == Verdict::Re
            && !failure.also.is_empty()
            && matches!(spec.check, Check::Output)
            && run.outputs.iter().any(is_wrong)
    };
    let shows_stderr = !spec.merges_stderr() && !has_a_diff(OutputKind::Stderr);
    let mut printed = run.unjudged_stdout.clone();
    if let Some(main) = run.outputs.first().filter(|main| main.exists) {
        let is_wrong = outcome.verdict == Verdict::Wa && !main.outputs.are_identical();
        outcome.output_digest = is_wrong.then(|| main.outputs.digest()).transpose()?;
        if outcome.mismatch.is_none() && !has_a_diff(OutputKind::Main) {
            main.outputs.actual().take(EXCERPT_BYTES as u64).read_to_end(&mut printed)?;
        }
    }
    failure.stdout = excerpt(&printed);
    if shows_stderr {
        failure.stderr = stderr_excerpt(facts.stderr, spec.program);
    } else if spec.merges_stderr() && !failure.stdout.is_empty() {
        // A crash is reported at the end.
        failure.stdout = stderr_excerpt(facts.stderr, spec.program);
    }
    // An interactive case's input is the interactor's secret, not what the program reads.
    if let Some(interaction) = &run.interaction {
        failure.dialogue.clone_from(&interaction.transcript);
    } else if let Some(input) = spec.given.input {
        let (head, (lines, bytes)) = (input.head(EXCERPT_BYTES)?, SHORT_INPUT);
        let is_short =
            head.len() <= bytes && head.trim_ascii_end().split(|&it| it == b'\n').count() <= lines;
        failure.input =
            if is_short { text::excerpt(&head, lines, 0, bytes) } else { excerpt(&head) };
    }
    let has_only_the_wrong_status =
        failure.exit_status.is_some() && facts.is_output_right && outcome.verdict == Verdict::Re;
    if has_only_the_wrong_status
        && *facts.expected_exit == ExitRule::default()
        && facts.language.is_some()
    {
        failure.hints.push(exit_hint(spec.program));
    }
    if outcome.verdict == Verdict::Re
        && failure.stderr.ends_with("EOFError: EOF when reading a line")
    {
        failure.hints.push("The program asked for more input than there is.".to_owned());
    }
    if !spec.needs_a_folder() {
        failure.hints.extend(online_judge_hint(spec.program));
    }
    if let Some(policy) = facts.policy {
        let output = format!("{}\n{}", String::from_utf8_lossy(facts.stderr), failure.stdout);
        let output = text::visible_lines(&output);
        failure.hints.extend(sandbox_hints::hint(&output, facts.execution, level, policy));
        if level != SandboxLevel::Off {
            failure.refused = sandbox_hints::refusals(&output, facts.execution, level, policy);
        }
    }
    Ok(())
}
