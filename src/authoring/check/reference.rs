//! Runs the reference twice on each case, to see that it is right, steady and well within the limits.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::Subject;
use super::finding::{Finding, Severity, file_of};
use super::generated::Generated;
use crate::judge::{BuildResult, CapturedOutput, Judge, NotBuilt, RunResult};
use crate::model::{Entry, Outcome, Verdict};
use crate::sandbox::{Limits, Worker};
use crate::suite::{Case, Problem};
use crate::util::text;

/// One thing that the reference wrote.
#[derive(PartialEq)]
pub struct Written {
    /// The files that say what it should be.
    pub expected: Vec<PathBuf>,
    pub is_identical: bool,
    pub shape: Shape,
    digest: String,
}

#[derive(Default, PartialEq)]
pub struct Shape {
    bytes: u64,
    pub last_byte: Option<u8>,
}

impl Write for Shape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes += bytes.len() as u64;
        self.last_byte = bytes.last().copied().or(self.last_byte);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct CaseRun {
    /// Of the run that failed, or else of the faster, since noise only ever slows a run.
    pub outcome: Outcome,
    /// Empty unless it ended well.
    pub written: Vec<Written>,
    varies: bool,
}

#[derive(Default)]
pub struct Runs {
    /// `None` if there is no reference or stand-in to build, or no case to run it on.
    pub prepared: Option<BuildResult>,
    /// One for each case that can be judged, if the reference was built.
    pub cases: Vec<CaseRun>,
}

fn note(case: &Case, result: RunResult) -> CaseRun {
    let (outcome, products) = (result.outcome(), result.outputs);
    let written = |product: &CapturedOutput| {
        let mut shape = Shape::default();
        io::copy(&mut product.outputs.actual(), &mut shape)?;
        io::Result::Ok(Written {
            expected: product.expected.clone().map_or(case.expected.clone(), |path| vec![path]),
            is_identical: product.outputs.are_identical(),
            shape,
            digest: product.outputs.digest()?,
        })
    };
    let (outcome, written) = match products.iter().flatten().map(written).collect() {
        Ok(written) => (outcome, written),
        Err(error) => (Outcome::error(format!("Its output cannot be read: {error}")), Vec::new()),
    };
    CaseRun { outcome, written, varies: false }
}

fn twice(mut run: impl FnMut() -> CaseRun) -> CaseRun {
    let first = run();
    if !matches!(first.outcome.verdict, Verdict::Ac | Verdict::Partial | Verdict::Wa) {
        return first;
    }
    let second = run();
    let varies = !second.written.is_empty() && first.written != second.written;
    let keeps_second = match (first.outcome.verdict, second.outcome.verdict) {
        (Verdict::Ac, Verdict::Ac) => second.outcome.cpu_ms < first.outcome.cpu_ms,
        (one, other) => other > one,
    };
    CaseRun { varies, ..if keeps_second { second } else { first } }
}

/// The finding for a program that cannot run at all.
pub fn unbuilt(title: &str, NotBuilt { verdict, failure }: &NotBuilt) -> Finding {
    let finding = match verdict {
        Verdict::Ce => Severity::Fault.of(format!("{title} does not compile: correct it")),
        _ => Severity::Error.of(format!("{title} could not be judged")),
    };
    finding.because(failure)
}

impl Runs {
    /// `None` if the session was interrupted.
    pub fn of(judge: &Judge<'_>, subject: &Subject<'_>) -> Option<Self> {
        let reference = subject.reference.as_ref().and_then(|reference| reference.as_ref().ok());
        let Some((program, problem)) = reference.or(subject.stand_in()).zip(subject.judged) else {
            return Some(Self::default());
        };
        let entry = &Entry::Program(program.clone());
        let run_case = |worker: &mut Worker<'_>, _, prepared: &BuildResult, index: usize| {
            let (ready, case) = (prepared.as_ref().ok()?, &problem.cases[index]);
            let is_cancelled = || judge.session.is_interrupted();
            Some(twice(|| note(case, judge.run(worker, &ready.spec(case), &is_cancelled))))
        };
        let prepare = |worker: &mut Worker<'_>, _| judge.build(worker, entry, problem);
        let (prepared, cases) =
            judge.distribute(&[problem.cases.len()], prepare, run_case).ok()?.pop()?;
        Some(Self { prepared: Some(prepared), cases: cases.into_iter().flatten().collect() })
    }

    /// A stand-in's label is checked with the others', so its failures are not told here, and
    /// since it was not chosen for the job, the rest are only warnings.
    pub fn findings(
        &self,
        subject: &Subject<'_>,
        generated: &Generated,
        has_bad_input: &dyn Fn(&Case) -> bool,
    ) -> Vec<Finding> {
        let id = text::visible(&subject.listed.info.id);
        let is_stand_in = subject.stand_in().is_some();
        let what = if is_stand_in {
            "whether the stand-in for a reference is steady and well within the limits"
        } else {
            "whether the expected outputs are right"
        };
        let unchecked = |why: &str| vec![Severity::NotChecked.of(format!("{what}: {why}"))];
        let title = match (&subject.reference, subject.stand_in()) {
            (None, None) => return unchecked(&format!("set `reference` under [problems.{id}]")),
            (Some(Err(cause)), _) => return vec![Severity::Error.of(cause)],
            (Some(Ok(program)), _) => {
                format!("the reference {}", text::visible(program.to_string()))
            }
            (None, Some(program)) => {
                format!("the stand-in reference {}", text::visible(program.to_string()))
            }
        };
        let (problem, ready) = match subject.judged.zip(self.prepared.as_ref()) {
            None => return unchecked("no case can be judged"),
            Some((_, Err(_))) if is_stand_in => return unchecked("it cannot be built"),
            Some((_, Err(failure))) => return vec![unbuilt(&title, failure)],
            Some((problem, Ok(ready))) => (problem, ready),
        };
        let mut findings = Vec::new();
        for (case, run) in problem.cases.iter().zip(&self.cases) {
            let has_passed = run.outcome.verdict == Verdict::Ac;
            let mut own = Vec::from_iter(failure(&title, case, run, generated));
            own.extend(run.varies.then(|| variation(&title, problem, case)));
            if has_passed {
                own.extend(tight_limits(&title, case, run, &ready.runnable.limits(&case.settings)));
            }
            let put_off = |why: &str| {
                let message = format!("{title} on {}, {why}", file_of(case));
                Severity::NotChecked.of(message).folded(why, text::visible(&case.name))
            };
            if !own.is_empty() && run.outcome.verdict != Verdict::Error && has_bad_input(case) {
                // What it does with such an input says nothing of it, or of the expected output.
                findings.push(put_off("until that input is valid and saved as it should be"));
            } else if is_stand_in && !has_passed {
                findings.push(put_off("until it passes that case"));
            } else {
                let gravest = if is_stand_in { Severity::Warning } else { Severity::Error };
                findings.extend(
                    own.into_iter()
                        .map(|found| Finding { severity: found.severity.min(gravest), ..found }),
                );
            }
        }
        if findings.is_empty() {
            let alike =
                if problem.info.interactor.is_some() { "" } else { " with the same output" };
            findings.push(Severity::Sound.of(format!(
                "{title} passes {} twice{alike}, within half of each limit",
                text::count(problem.cases.len(), "case")
            )));
        }
        findings
    }
}

fn failure(title: &str, case: &Case, run: &CaseRun, generated: &Generated) -> Option<Finding> {
    let (outcome, file) = (&run.outcome, file_of(case));
    let finding = match outcome.verdict {
        Verdict::Ac => return None,
        Verdict::Error => Severity::Error.of(format!("{title} could not be judged on {file}")),
        Verdict::Wa if outcome.mismatch.is_some() => {
            let differing = run.written.iter().find(|written| !written.is_identical);
            let expected = differing.and_then(|written| written.expected.first());
            let is_generated = expected.is_some_and(|path| generated.holds(path));
            let command = if is_generated { "generate" } else { "bless --overwrite" };
            Severity::Fault.of(format!(
                "{title} does not reproduce {}: correct the reference, or the file with `grader {command}`",
                expected.map_or(file, text::path)
            ))
        }
        verdict => Severity::Fault.of(format!(
            "{title} gets {verdict} on {file}: correct the reference, the case or its settings"
        )),
    };
    let kind = (outcome.verdict, outcome.mismatch.map(|mismatch| mismatch.kind));
    Some(finding.showing(outcome).folded(format!("{kind:?}"), text::visible(&case.name)))
}

fn variation(title: &str, problem: &Problem, case: &Case) -> Finding {
    let is_checked = problem.checker.is_some() && !case.options.skips_checker;
    let severity = if is_checked { Severity::Warning } else { Severity::Fault };
    severity
        .of(format!(
            "{title} varies between runs on {}: look for a random seed, the clock, an address or a variable that is never set",
            file_of(case)
        ))
        .folded("varies", text::visible(&case.name))
}

fn tight_limits(title: &str, case: &Case, run: &CaseRun, limits: &Limits) -> Vec<Finding> {
    let tight = |key: &str, used: u64, limit: u64, show: fn(u64) -> String| {
        (used > limit / 2).then(|| {
            let message = format!(
                "{title} uses {} on {}, over half of the limit of {}, so a correct program could fail: raise `{key}`, or make the case smaller",
                show(used),
                file_of(case),
                show(limit)
            );
            Severity::Fault.of(message).folded(key, text::visible(&case.name))
        })
    };
    let (cpu, cpu_limit) = ((run.outcome.cpu_ms * 1000.0) as u64, limits.cpu.as_micros() as u64);
    let output = run.written.first().map_or(0, |output| output.shape.bytes);
    let findings = [
        tight("time", cpu, cpu_limit, |micros| text::duration(Duration::from_micros(micros))),
        tight("memory", run.outcome.memory_kib * 1024, limits.memory_bytes, text::size),
        tight("output_limit", output, limits.output_bytes, text::size),
    ];
    findings.into_iter().flatten().collect()
}
