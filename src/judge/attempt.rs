//! Gives one run its verdict, and the explanation of a failure.

use std::io::{self, Read, Seek};

use super::checker::BuiltChecker;
use super::preparation::BuiltPrograms;
use super::protocol::{OUTPUT, Ruling};
use super::run::{CapturedOutput, Run, needs_a_folder, run};
use super::{Judge, confinement, verdict};
use crate::build::check_room;
use crate::model::{Failure, Mismatch, MismatchKind, Outcome, SandboxLevel, Verdict};
use crate::sandbox::Worker;
use crate::suite::Case;
use crate::util::{files, text};

const EXCERPT_BYTES: usize = 8 << 10;
const EXCERPT_LINES: usize = 5;
const EXCERPT_WIDTH: usize = 100;

pub struct RunResult {
    pub outcome: Outcome,
    /// Present if the program ran to a proper end, rightly or wrongly.
    pub products: Option<Vec<CapturedOutput>>,
}

/// Why a case is not accepted.
struct Finding {
    verdict: Verdict,
    failure: Failure,
    mismatch: Option<Mismatch>,
    credit: Option<f64>,
}

impl Finding {
    fn new(verdict: Verdict, failure: Failure) -> Self {
        Self { verdict, failure, mismatch: None, credit: None }
    }

    /// `None` if the referee accepts.
    fn by(referee: &BuiltChecker, ruling: Result<Ruling, String>) -> Option<Self> {
        let Ruling { credit, message, staff_message } = match ruling {
            Ok(ruling) if ruling.credit >= 1.0 => return None,
            Ok(ruling) => ruling,
            Err(cause) => return Some(Self::new(Verdict::Error, Failure::because(cause))),
        };
        let (verdict, cause) = match credit {
            0.0 => (Verdict::Wa, format!("The {} rejected the output", referee.role)),
            _ => (
                Verdict::Partial,
                format!(
                    "The {} gave {}% of the points",
                    referee.role,
                    text::number(100.0 * credit)
                ),
            ),
        };
        let shown = |message: String| {
            text::excerpt(message.as_bytes(), EXCERPT_LINES, 2, 2 * EXCERPT_WIDTH)
        };
        let failure = Failure {
            checker: shown(message),
            judge_message: shown(staff_message),
            ..Failure::because(cause)
        };
        Some(Self {
            credit: (verdict == Verdict::Partial).then_some(credit),
            ..Self::new(verdict, failure)
        })
    }
}

impl CapturedOutput {
    /// How it differs from what is expected, if it does.
    pub fn failure(&self) -> io::Result<Option<(Mismatch, Failure)>> {
        if !self.exists {
            let mismatch = Mismatch { kind: MismatchKind::NoOutput, line: 1, column: 1 };
            return Ok(Some((
                mismatch,
                Failure::because(format!(
                    "The program did not write {}",
                    text::visible(&self.name)
                )),
            )));
        }
        Ok(self.outputs.difference(&self.comparison)?.map(|difference| {
            let place = if self.name.is_empty() {
                String::new()
            } else {
                format!("In {}: ", text::visible(&self.name))
            };
            let hints = difference.hint.into_iter().collect();
            (
                difference.mismatch,
                Failure {
                    hints,
                    diff: difference.diff,
                    ..Failure::because(place + &difference.cause)
                },
            )
        }))
    }
}

impl Judge<'_> {
    pub fn attempt(
        &self,
        worker: &mut Worker<'_>,
        ready: &BuiltPrograms,
        case: &Case,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> RunResult {
        self.try_attempt(worker, ready, case, is_cancelled).unwrap_or_else(|error| RunResult {
            outcome: Outcome::error(format!(
                "The case could not be run: {}",
                text::visible(error.to_string())
            )),
            products: None,
        })
    }

    fn try_attempt(
        &self,
        worker: &mut Worker<'_>,
        ready: &BuiltPrograms,
        case: &Case,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> anyhow::Result<RunResult> {
        let (launch, limits) =
            (ready.runnable.launch(&case.settings), ready.runnable.limits(&case.settings));
        let (mut execution, mut run) = worker
            .retry_pair_alone_if_noisy(limits, |runner, side, limits| {
                run(runner, side, (ready, case, limits), is_cancelled)
            })?;
        let stderr = std::mem::take(&mut execution.stderr).into_bytes();
        let mut outcome = Outcome {
            // Rounded as they will be saved, so that a report drawn later is the same.
            cpu_ms: text::rounded(execution.cpu.as_secs_f64() * 1000.0),
            wall_ms: text::rounded(execution.wall.as_secs_f64() * 1000.0),
            memory_kib: execution.memory_bytes / 1024,
            ..Outcome::not_run(Verdict::Ac)
        };

        let language = ready.runnable.language();
        let fault = verdict::of_the_run(&verdict::Facts {
            execution: &execution,
            limits: &limits,
            view: launch.view.as_ref(),
            language: language.map(|language| &**language),
            stderr: &stderr,
            expected_exit: case.options.exit,
            is_interactive: run.interaction.is_some(),
            is_output_right: run
                .products
                .first()
                .is_some_and(|output| output.outputs.are_identical()),
        });
        let fault = fault.filter(|_| {
            !run.interaction.as_ref().is_some_and(|interaction| interaction.is_decisive)
        });
        let has_referee = ready.checker.is_some() || ready.interactor.is_some();
        let has_ended_well = fault.is_none();
        let dialogue =
            run.interaction.as_mut().map(|interaction| std::mem::take(&mut interaction.transcript));
        let finding = match fault {
            Some((verdict, failure)) => Some(Finding::new(verdict, failure)),
            None => of_the_output(worker, ready, case, &mut run)?,
        };
        let is_plainly_right = finding.is_none() && !has_referee && !case.expected.is_empty();
        // Only the full sandbox keeps its scratch folder in memory.
        let is_on_disk = has_referee
            || needs_a_folder(case)
            || (launch.view.is_some() && self.session.level() != SandboxLevel::Full);
        if is_on_disk
            && !is_plainly_right
            && let Err(cause) = check_room()
        {
            return Ok(RunResult { outcome: Outcome::error(cause), products: None });
        }
        let Some(Finding { verdict, mut failure, mismatch, credit }) = finding else {
            return Ok(RunResult { outcome, products: Some(run.products) });
        };

        if let Some(language) = language.filter(|_| verdict == Verdict::Re)
            && let Err(cause) = self.builder.check_health(worker, language)
        {
            return Ok(RunResult { outcome: Outcome::error(cause), products: None });
        }
        (outcome.verdict, outcome.mismatch, outcome.credit) = (verdict, mismatch, credit);
        let excerpt = |bytes: &[u8]| text::excerpt(bytes, EXCERPT_LINES, 0, EXCERPT_WIDTH);
        if let Some(output) = run.products.first().filter(|output| output.exists) {
            let is_at_fault = verdict == Verdict::Wa && !output.outputs.are_identical();
            outcome.output_digest = is_at_fault.then(|| output.outputs.digest()).transpose()?;
            if mismatch.is_none() {
                output.outputs.actual().take(EXCERPT_BYTES as u64).read_to_end(&mut run.aside)?;
            }
        }
        failure.stdout = excerpt(&run.aside);
        failure.stderr = text::excerpt(&stderr, EXCERPT_LINES + 1, 3, 2 * EXCERPT_WIDTH);
        // An interactive case's input is the interactor's secret, not what the program reads.
        if let Some(input) = case.input.as_ref().filter(|_| dialogue.is_none()) {
            failure.input = excerpt(&files::head(input, EXCERPT_BYTES)?);
        }
        failure.dialogue = dialogue.unwrap_or_default();
        if let Some(view) = &launch.view {
            let said = text::visible_lines(&format!(
                "{}\n{}",
                String::from_utf8_lossy(&stderr),
                failure.stdout
            ));
            failure.hints.extend(confinement::hint(&said, self.session.level(), view));
        }
        outcome.failure = Some(Box::new(failure)).filter(|_| verdict != Verdict::Skipped);
        Ok(RunResult { outcome, products: has_ended_well.then_some(run.products) })
    }
}

/// Rules on what a program produced that ended well.
fn of_the_output(
    worker: &mut Worker<'_>,
    ready: &BuiltPrograms,
    case: &Case,
    run: &mut Run,
) -> io::Result<Option<Finding>> {
    if let Some((interaction, interactor)) = run.interaction.take().zip(ready.interactor.as_ref()) {
        let finding = Finding::by(interactor, interaction.ruling);
        let has_credit = finding.as_ref().is_none_or(|finding| finding.verdict == Verdict::Partial);
        let Some(checker) = ready.checker.as_ref().filter(|_| has_credit) else {
            return Ok(finding);
        };
        // The checker's folder is about to replace the interactor's, so the file is held open.
        let written = interaction
            .folder
            .open(OUTPUT)
            .ok_or_else(|| io::Error::other("the interactor removed its output file"))?;
        let from_the_start = || (&written).rewind().map(|()| &written);
        let findings = [Finding::by(checker, checker.check(worker, case, from_the_start)), finding];
        let credit = |finding: &Finding| finding.credit.unwrap_or(0.0);
        return Ok(findings
            .into_iter()
            .flatten()
            .min_by(|one, other| credit(one).total_cmp(&credit(other))));
    }
    let mut partial = None;
    // Where nothing is expected yet, the run is for its output, and only the lack of one is a fault.
    for (index, product) in run
        .products
        .iter()
        .enumerate()
        .filter(|(index, product)| product.is_expected || (*index == 0 && !product.exists))
    {
        let finding = match ready
            .checker
            .as_ref()
            .filter(|_| index == 0 && product.exists && !case.options.skips_checker)
        {
            Some(checker) => {
                Finding::by(checker, checker.check(worker, case, || Ok(product.outputs.actual())))
            }
            None => product.failure()?.map(|(mismatch, failure)| Finding {
                mismatch: Some(mismatch),
                ..Finding::new(Verdict::Wa, failure)
            }),
        };
        match finding {
            Some(finding) if finding.verdict == Verdict::Partial => partial = Some(finding),
            Some(finding) => return Ok(Some(finding)),
            None => {}
        }
    }
    Ok(partial)
}
