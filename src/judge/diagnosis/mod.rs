//! Finds the line at which a program goes wrong, by running it once more. It changes no verdict.
//!
//! C and C++ run under the sanitizers, which are fast but blind to unset variables, and then on a
//! few cases under Valgrind. Other languages run as they are, for their stack trace.

mod declarations;
mod faults;
mod marking;
#[cfg(test)]
mod tests;
mod tools;

use std::time::Duration;

use self::declarations::FirstUse;
use self::faults::FoundFault;
use self::marking::{ScannedFile, with_marks};
use self::tools::DiagnosisTool;
use super::instrumented::{self, roomier};
use super::programs::BuiltPrograms;
use super::spec::RunSpec;
use crate::build::{Builder, Runnable};
use crate::model::{Diagnosis, FaultKind, Findings, Language, Outcome, SourceProgram, Verdict};
use crate::sandbox::Worker;
use crate::suite::{Case, Problem};

const MAX_CASES: usize = 50;
/// Once the cases add up to this much of their own CPU time, only the first few are run.
const CPU_BUDGET: Duration = Duration::from_secs(1);
const FIRST_FEW: usize = 3;
/// Every run gets this long, and its own time over again so many times, up to the last.
const TIME: (Duration, u32, Duration) = (Duration::from_secs(3), 60, Duration::from_secs(30));

type JudgedCase<'a> = (&'a Case, &'a Outcome);

pub struct Diagnoser<'a> {
    pub builder: &'a Builder,
    pub programs: &'a BuiltPrograms,
    pub problem: &'a Problem,
    /// What was handed in, without the staff's files.
    pub source: &'a SourceProgram,
    /// One for each of the problem's cases.
    pub outcomes: &'a [&'a Outcome],
    /// For staff: what could not be done on this machine.
    pub notes: Vec<String>,
}

fn is_stopped(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole)
}

fn worded((case, _): JudgedCase<'_>, fault: &FoundFault<'_>) -> Option<Diagnosis> {
    // A run of unit tests has all of them in it.
    let is_shown = !case.scoring.is_hidden && case.options.test.is_none();
    fault.diagnosis(is_shown.then_some(&case.name))
}

impl<'a> Diagnoser<'a> {
    pub fn run(&mut self, worker: &mut Worker<'_>) -> Findings {
        let mut findings = Findings::default();
        let is_failing = self.outcomes.iter().any(|outcome| outcome.verdict.is_failure());
        for build in &self.programs.builds {
            let Ok(program) = &build.runnable else { continue };
            let Some(language) = program.language() else { continue };
            let source = build.source.as_ref().unwrap_or(self.source);
            let all = self.problem.cases.iter().zip(self.outcomes.iter().copied());
            let runs =
                chosen(all.filter(|(case, _)| std::ptr::eq(self.programs.build_for(case), build)));
            let found = match language.is_native() {
                _ if runs.is_empty() || source.recipes[0].skips_compile => None,
                true => self.native(worker, (source, language), &runs, is_failing),
                false => self.uncaught(worker, (source, program), &runs),
            };
            let is_unset =
                |found: &Diagnosis| found.kind == FaultKind::Unset && language.is_native();
            findings = Findings {
                unset_memory: found.clone().filter(is_unset),
                diagnosis: found.filter(|_| is_failing),
                ..findings
            };
            if findings.diagnosis.is_some() || findings.unset_memory.is_some() {
                break;
            }
        }
        findings
    }

    fn uncaught(
        &mut self,
        worker: &mut Worker<'_>,
        (source, program): (&SourceProgram, &Runnable),
        runs: &[JudgedCase<'_>],
    ) -> Option<Diagnosis> {
        // A unit test's failure has its lines already.
        let run = *runs.iter().find(|(case, outcome)| {
            outcome.verdict == Verdict::Re && case.options.test.is_none()
        })?;
        let spec = RunSpec { program, ..self.programs.spec(run.0) };
        let (_, stderr) = instrumented::run(self.builder, worker, &spec, Verdict::Re).ok()?;
        worded(run, &FoundFault::in_trace(&String::from_utf8_lossy(&stderr), &source.code)?)
    }

    fn native(
        &mut self,
        worker: &mut Worker<'_>,
        (source, language): (&SourceProgram, &Language),
        runs: &[JudgedCase<'_>],
        is_failing: bool,
    ) -> Option<Diagnosis> {
        let scanned = Vec::from_iter(source.code.iter().filter_map(ScannedFile::read));
        let is_suspect =
            |use_| use_ == FirstUse::Other || (is_failing && use_ == FirstUse::Scanned);
        let may_be_unset = scanned.iter().map(|file| &file.declarations).any(|found| {
            found.has_other_sources
                || found.variables.iter().any(|variable| is_suspect(variable.first_use))
        });
        if !is_failing && !may_be_unset {
            return None;
        }
        let has_valgrind =
            runs[0].0.options.test.is_none() && self.has(worker, DiagnosisTool::Valgrind, language);
        // Without Valgrind, a fault that the fill has caused could not be told from a real one.
        let can_fill = has_valgrind
            && DiagnosisTool::FillingSanitizer.check(self.builder, worker, language).is_ok();
        let tool =
            if can_fill { DiagnosisTool::FillingSanitizer } else { DiagnosisTool::Sanitizer };
        let is_wanted = (is_failing || can_fill) && self.has(worker, tool, language);
        let sanitized = is_wanted.then(|| self.build(worker, source, tool)).flatten();
        let (mut fault, mut changed) = (None, None);
        for (program, &run) in
            sanitized.iter().flat_map(|program| std::iter::repeat(program).zip(runs))
        {
            let (now, report) = self.rerun(worker, program, run)?;
            fault = FoundFault::in_report(&report, &source.code, &[]).map(|fault| (run, fault));
            // The sanitizer's frames are larger, so it can fill a stack that the program does not.
            fault.take_if(|(_, it)| {
                it.kind == FaultKind::Recursion
                    && run.1.verdict != Verdict::Re
                    && !is_stopped(run.1)
            });
            let is_same =
                (now.verdict, &now.output_digest) == (run.1.verdict, &run.1.output_digest);
            changed = changed.or((!is_same).then_some(run));
            if fault.is_some() {
                break;
            }
        }
        let mut suspects = match &fault {
            Some((run, fault)) => {
                Vec::from_iter((fault.kind != FaultKind::Recursion).then_some(*run))
            }
            None => {
                let count = if is_failing { FIRST_FEW } else { 1 };
                let others = runs
                    .iter()
                    .copied()
                    .take(count)
                    .filter(|_| may_be_unset || sanitized.is_none());
                changed
                    .into_iter()
                    .chain(others.filter(|run| changed.is_none_or(|it| !std::ptr::eq(it.0, run.0))))
                    .collect()
            }
        };
        suspects.retain(|_| has_valgrind);
        let second = self.under_valgrind(worker, (source, &scanned), &suspects);
        let (run, fault) = match (fault, second) {
            (Some(first), Some(second)) if !explains(&second.1, &first.1) => first,
            (first, second) => second.or(first)?,
        };
        worded(run, &fault)
    }

    fn under_valgrind<'c, 'r>(
        &mut self,
        worker: &mut Worker<'_>,
        (source, scanned): (&'c SourceProgram, &[ScannedFile<'c>]),
        runs: &[JudgedCase<'r>],
    ) -> Option<(JudgedCase<'r>, FoundFault<'c>)> {
        runs.first()?;
        let marked = self.build(worker, &with_marks(source, scanned), DiagnosisTool::Valgrind);
        let program = marked.or_else(|| self.build(worker, source, DiagnosisTool::Valgrind))?;
        runs.iter().find_map(|&run| {
            Some((
                run,
                FoundFault::in_report(
                    &self.rerun(worker, &program, run)?.1,
                    &source.code,
                    scanned,
                )?,
            ))
        })
    }

    fn has(&mut self, worker: &mut Worker<'_>, tool: DiagnosisTool, language: &Language) -> bool {
        tool.check(self.builder, worker, language).map_err(|note| self.notes.push(note)).is_ok()
    }

    fn build(
        &self,
        worker: &mut Worker<'_>,
        source: &SourceProgram,
        tool: DiagnosisTool,
    ) -> Option<Runnable> {
        let names = Vec::from_iter(self.problem.info.names());
        instrumented::build(self.builder, worker, (source, &names), |it| tool.in_commands_of(it))
            .ok()
    }

    fn rerun(
        &mut self,
        worker: &mut Worker<'_>,
        program: &Runnable,
        (case, usual): JudgedCase<'_>,
    ) -> Option<(Outcome, String)> {
        let (least, slowdown, most) = TIME;
        let own = if is_stopped(usual) { Duration::ZERO } else { usual.cpu() };
        let settings = roomier(&case.settings, (least + own * slowdown).min(most));
        let spec = RunSpec { program, settings: &settings, ..self.programs.spec(case) };
        let ran = instrumented::run(self.builder, worker, &spec, usual.verdict);
        let (outcome, report) = ran
            .map_err(|error| self.notes.push(format!("diagnose: a run failed: {error}")))
            .ok()?;
        Some((outcome, String::from_utf8_lossy(&report).into_owned()))
    }
}

/// Whether Valgrind's fault is the reason for the sanitizer's. An index that is out of range may
/// also reach an unset neighbour, which is then not to blame.
fn explains(valgrind: &FoundFault<'_>, sanitizer: &FoundFault<'_>) -> bool {
    valgrind.kind == FaultKind::Unset
        && (valgrind.names_variable || sanitizer.kind != FaultKind::OutOfRange)
}

/// The cases to run again, failures first, and visible ones before hidden ones.
fn chosen<'a>(all: impl Iterator<Item = JudgedCase<'a>>) -> Vec<JudgedCase<'a>> {
    let has_run = |verdict: Verdict| {
        !verdict.needs_review() && !matches!(verdict, Verdict::Skipped | Verdict::Ce)
    };
    let mut runs = Vec::from_iter(all.filter(|(_, outcome)| has_run(outcome.verdict)));
    runs.sort_by_key(|(case, outcome)| {
        (!outcome.verdict.is_failure(), case.scoring.is_hidden, is_stopped(outcome))
    });
    let (mut cpu, mut taken, mut has_stopped) = (Duration::ZERO, 0, false);
    runs.retain(|(case, outcome)| {
        let own = if is_stopped(outcome) { Duration::ZERO } else { outcome.cpu() };
        let fits = taken < FIRST_FEW || (taken < MAX_CASES && cpu + own <= CPU_BUDGET);
        // A second case that was stopped would take as long, and one run has all the unit tests.
        let is_repeat =
            (has_stopped && is_stopped(outcome)) || (taken > 0 && case.options.test.is_some());
        let is_taken = fits && !is_repeat;
        if is_taken {
            (cpu, taken, has_stopped) = (cpu + own, taken + 1, has_stopped || is_stopped(outcome));
        }
        is_taken
    });
    runs
}
