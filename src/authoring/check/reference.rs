//! Runs the reference twice on each case, to see that it is right, steady and within the limits.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::finding::{Finding, Severity};
use super::problem::CheckedProblem;
use crate::authoring::parallel::build_and_run;

use crate::judge::{BuiltPrograms, CapturedOutput, Ending, Judge, NotBuilt, OutputKind, RunResult};
use crate::model::{Entry, Outcome, Standing, Verdict};
use crate::sandbox::Limits;
use crate::scoring::score_problem;
use crate::suite::{Case, Expectation, Problem};
use crate::util::{Interrupted, digest, text};

/// What is kept of one stream or file that the reference wrote.
#[derive(PartialEq)]
pub struct OutputSummary {
    /// The files that say what it should be.
    pub expected: Vec<PathBuf>,
    pub is_identical: bool,
    pub ends_in_newline: bool,
    bytes: u64,
    digest: String,
}

pub struct CaseRun {
    /// From the run that failed, or else from the faster, since noise only ever slows a run.
    pub outcome: Outcome,
    /// Empty unless the reference ran to a proper end.
    pub outputs: Vec<OutputSummary>,
    varies: bool,
}

pub enum ReferenceRuns {
    /// There is no reference or stand-in to build, or no case to run it on.
    Skipped,
    NotBuilt(NotBuilt),
    /// Has a run for each case that can be judged.
    Ran(Box<BuiltPrograms>, Vec<CaseRun>),
}

pub fn run(judge: &Judge<'_>, checked: &CheckedProblem<'_>) -> Result<ReferenceRuns, Interrupted> {
    let reference = checked.reference.iter().flatten().next().or(checked.fallback_reference());
    let Some(program) = reference else { return Ok(ReferenceRuns::Skipped) };
    let Some(problem) = checked.judged else { return Ok(ReferenceRuns::Skipped) };
    let mut jobs = build_and_run(
        judge,
        &[problem.cases.len()],
        |worker, _| judge.build_and_run_tests(worker, &Entry::Program(program.clone()), problem),
        |worker, _, programs, index| {
            let case = &problem.cases[index];
            twice(|| summarize(case, judge.run_case(worker, programs, case, &|| false)))
        },
    )?;
    Ok(match jobs.remove(0) {
        Ok((programs, runs)) => ReferenceRuns::Ran(Box::new(programs), settled(problem, runs)),
        Err(error) => ReferenceRuns::NotBuilt(error),
    })
}

/// Where only the total is known, a case is `PARTIAL` until the total turns out to be full.
fn settled(problem: &Problem, mut runs: Vec<CaseRun>) -> Vec<CaseRun> {
    let outcomes = runs.iter().map(|run| (run.outcome.clone(), false)).collect();
    let result = score_problem(problem.rubric(), outcomes);
    if result.verdict == Verdict::Ac {
        runs.iter_mut().zip(result.cases).for_each(|(run, case)| run.outcome = case.outcome);
    }
    runs
}

fn summarize(case: &Case, result: RunResult) -> CaseRun {
    let summary = |output: &CapturedOutput| {
        let content = output.outputs.actual();
        io::Result::Ok(OutputSummary {
            expected: match (&output.kind, &case.expected) {
                (OutputKind::Main, Expectation::Files(copies)) => copies.clone(),
                _ => output.expected_file().cloned().into_iter().collect(),
            },
            is_identical: output.outputs.are_identical(),
            ends_in_newline: content.before(content.len(), 1) == b"\n",
            bytes: content.len(),
            digest: digest::of_reader(content)?,
        })
    };
    let outputs = result.outputs.iter().filter(|_| result.ending == Ending::AsExpected);
    let (outcome, outputs) = match outputs.map(summary).collect() {
        Ok(outputs) => (result.outcome(), outputs),
        Err(error) => (Outcome::error(format!("Its output cannot be read: {error}")), Vec::new()),
    };
    CaseRun { outcome, outputs, varies: false }
}

fn twice(mut run: impl FnMut() -> CaseRun) -> CaseRun {
    let first = run();
    if !matches!(first.outcome.verdict, Verdict::Ac | Verdict::Partial | Verdict::Wa) {
        return first;
    }
    let second = run();
    let varies = !second.outputs.is_empty() && first.outputs != second.outputs;
    let keeps_second = match (first.outcome.verdict, second.outcome.verdict) {
        (Verdict::Ac, Verdict::Ac) => second.outcome.cpu_ms < first.outcome.cpu_ms,
        (one, other) => other > one,
    };
    CaseRun { varies, ..if keeps_second { second } else { first } }
}

/// The finding for a program that cannot run at all.
pub fn not_built(title: &str, NotBuilt { verdict, failure }: &NotBuilt) -> Finding {
    let finding = match verdict {
        Verdict::Ce => Severity::Fault.of(format!("{title} does not compile: correct it")),
        _ => Severity::Error.of(format!("{title} could not be judged")),
    };
    Finding { failure: Some((None, failure.clone())), ..finding }
}

impl ReferenceRuns {
    /// A stand-in's failures are reported with the other solutions'. Its other faults are only
    /// warnings, since nobody chose it as the reference. `invalid` names the cases with bad inputs.
    pub fn report(&self, checked: &CheckedProblem<'_>, invalid: &HashSet<String>) -> Vec<Finding> {
        let id = text::visible(&checked.listed.info.id);
        let is_stand_in = checked.fallback_reference().is_some();
        let role = match (is_stand_in, checked.has_command()) {
            (true, _) => "stand-in reference",
            (_, true) => "command",
            _ => "reference",
        };
        let question = match is_stand_in {
            true => "whether the stand-in for a reference is steady and well within the limits",
            false => "whether the expected outputs are right",
        };
        let unchecked = |why: &str| vec![Severity::NotChecked.of(format!("{question}: {why}"))];
        let program = match (&checked.reference, checked.fallback_reference()) {
            (None, None) => return unchecked(&format!("set `reference` under [problems.{id}]")),
            (Some(Err(error)), _) => return vec![Severity::Error.of(format!("{error:#}"))],
            (Some(Ok(program)), _) | (None, Some(program)) => program,
        };
        let title = format!("the {role} {}", text::visible(program.to_string()));
        let (problem, programs, runs) = match (checked.judged, self) {
            (None, _) | (_, Self::Skipped) => return unchecked("no case can be judged"),
            (_, Self::NotBuilt(_)) if is_stand_in => return unchecked("it cannot be built"),
            (_, Self::NotBuilt(error)) => return vec![not_built(&title, error)],
            (Some(problem), Self::Ran(programs, runs)) => (problem, programs, runs),
        };
        let mut findings = Vec::new();
        for (case, run) in problem.cases.iter().zip(runs) {
            let verdict = run.outcome.verdict;
            let mut own = match Standing::of(&case.labels(), &run.outcome) {
                Standing::KnownFailure => continue,
                Standing::UnexpectedPass => vec![Severity::Fault.of(format!(
                    "{title} passes {}, which is marked as a known failure: remove its `known_failure`",
                    case.shown()
                ))],
                _ => Vec::from_iter(failure(&title, case, run, checked)),
            };
            own.extend(
                (run.varies && !case.allows_variation()).then(|| variation(&title, problem, case)),
            );
            if verdict == Verdict::Ac {
                let limits = programs.runnable().limits(&case.settings);
                own.extend(tight_limits(&title, case, run, &limits));
            }
            let postponed = |why: &str| {
                let message = format!("{title} on {}, {why}", case.shown());
                vec![Severity::NotChecked.of(message).folded_case(why, case)]
            };
            if !own.is_empty() && verdict != Verdict::Error && invalid.contains(&case.name) {
                // A run on a bad input says nothing about the reference or the expected output.
                own = postponed("until that input is valid and saved as it should be");
            } else if is_stand_in && verdict != Verdict::Ac {
                own = postponed("until it passes that case");
            } else if is_stand_in {
                own.iter_mut().for_each(|finding| finding.severity = Severity::Warning);
            }
            findings.extend(own);
        }
        if findings.is_empty() {
            let is_steady = problem.info.interactor.is_none() && !runs.iter().any(|run| run.varies);
            let alike = if is_steady { " with the same output" } else { "" };
            let passed = runs.iter().filter(|run| run.outcome.verdict == Verdict::Ac);
            let cases = text::count(passed.count(), "case");
            let message = format!("{title} passes {cases} twice{alike}, within half of each limit");
            findings.push(Severity::Passed.of(message));
        }
        findings
    }
}

fn failure(title: &str, case: &Case, run: &CaseRun, owner: &CheckedProblem<'_>) -> Option<Finding> {
    let (outcome, file) = (&run.outcome, case.shown());
    let role = if owner.has_command() { "command" } else { "reference" };
    let finding = match outcome.verdict {
        Verdict::Ac => return None,
        Verdict::Error => Severity::Error.of(format!("{title} could not be judged on {file}")),
        Verdict::Wa if outcome.mismatch.is_some() => {
            let differing = run.outputs.iter().find(|output| !output.is_identical);
            let expected = differing.and_then(|output| output.expected.first());
            let is_generated = expected.is_some_and(|path| owner.is_generated(path));
            let command = if is_generated { "generate" } else { "bless --overwrite" };
            Severity::Fault.of(format!(
                "{title} does not reproduce {}: correct the {role}, or the file with `grader {command}`",
                expected.map_or(file, text::path)
            ))
        }
        _ if owner.has_command() => Severity::Fault
            .of(format!("{title} fails {file}: correct the command, the case or its settings")),
        verdict => Severity::Fault.of(format!(
            "{title} gets {verdict} on {file}: correct the reference, the case or its settings"
        )),
    };
    let kind = (outcome.verdict, outcome.mismatch.map(|mismatch| mismatch.kind));
    Some(finding.with_outcome(outcome).folded_case(format!("{kind:?}"), case))
}

fn variation(title: &str, problem: &Problem, case: &Case) -> Finding {
    let is_checked = problem.checker.is_some() && !case.options.skips_checker;
    let severity = if is_checked { Severity::Warning } else { Severity::Fault };
    let advice = "look for a random seed, the clock, an address or a variable that is never set";
    let message = format!("{title} varies between runs on {}: {advice}", case.shown());
    severity.of(message).folded_case("varies", case)
}

fn tight_limits(title: &str, case: &Case, run: &CaseRun, limits: &Limits) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut check = |key: &str, used: u64, limit: u64, show: fn(u64) -> String| {
        if used > limit / 2 {
            let (used, limit, file) = (show(used), show(limit), case.shown());
            let message = format!(
                "{title} uses {used} on {file}, over half of the limit of {limit}, so a correct program could fail: raise `{key}`, or make the case smaller"
            );
            findings.push(Severity::Fault.of(message).folded_case(key, case));
        }
    };
    let (cpu, cpu_limit) = ((run.outcome.cpu_ms * 1000.0) as u64, limits.cpu.as_micros() as u64);
    let output = run.outputs.first().map_or(0, |output| output.bytes);
    check("time", cpu, cpu_limit, |micros| text::duration(Duration::from_micros(micros)));
    check("memory", run.outcome.memory_kib.saturating_mul(1024), limits.memory_bytes, text::size);
    check("output_limit", output, limits.output_bytes, text::size);
    findings
}
