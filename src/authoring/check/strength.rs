//! Runs the known solutions, and holds each against its label.

use super::Subject;
use super::finding::{Finding, Severity};
use super::reference::{Runs, unbuilt};
use super::time_limit::{self, Pace, Timings};
use crate::judge::{BuildResult, Judge};
use crate::model::{CaseResult, Entry, ProblemResult, Verdict};
use crate::sandbox::Worker;
use crate::scoring::score_problem;
use crate::suite::Problem;
use crate::util::text;
use crate::workspace::{LabelVerdict, PARTIALLY_ACCEPTED, Promise, Solution};

#[derive(Default)]
pub struct Strength {
    pub trials: Vec<Trial>,
    /// Sentences about the time limit.
    pub advice: Vec<String>,
}

/// What one solution did.
pub struct Trial {
    pub name: String,
    pub is_meant_to_pass: bool,
    pub breaks_its_label: bool,
    pub cases: Vec<CaseResult>,
}

struct Bench<'a> {
    judge: &'a Judge<'a>,
    problem: Problem,
    timings: Timings,
    strength: Strength,
    findings: Vec<Finding>,
}

/// The outer `None` is an interruption, and the inner a problem with no solution to run.
pub fn measure(
    judge: &Judge<'_>,
    subject: &Subject<'_>,
    runs: &Runs,
    findings: &mut Vec<Finding>,
) -> Option<Option<Strength>> {
    let mut unchecked = |why: &str| {
        findings.push(
            Severity::NotChecked.of(format!("whether the cases catch wrong solutions: {why}")),
        );
    };
    let Some(solutions) = &subject.solutions else {
        let id = text::visible(&subject.listed.info.id);
        unchecked(&format!("set `solutions` under [problems.{id}]"));
        return Some(None);
    };
    let (right, wrong): (Vec<&Solution>, Vec<&Solution>) =
        solutions.runnable.iter().partition(|solution| solution.is_meant_to_pass());
    if subject.judged.is_none() {
        unchecked("no case can be judged");
    } else if wrong.is_empty() {
        unchecked("there is none to run in wrong_answer/ or the like");
    }
    findings.extend(solutions.errors.iter().map(|error| Severity::Error.of(error)));
    findings.extend(solutions.skipped.iter().map(|why| Severity::NotChecked.of(why)));
    let Some(problem) = subject.judged.filter(|_| solutions.count() > 0) else { return Some(None) };

    let mut bench = Bench {
        judge,
        problem: problem.clone(),
        timings: Timings::new(problem),
        strength: Strength::default(),
        findings: Vec::new(),
    };
    if let (Some(_), Some(Ok(ready))) = (&subject.reference, &runs.prepared) {
        let outcomes = runs.cases.iter().map(|run| &run.outcome);
        if outcomes.clone().all(|outcome| outcome.verdict == Verdict::Ac) {
            bench.timings.accepted.extend(Pace::of("the reference", ready, problem, outcomes));
        }
    }
    bench.run(&right)?;
    if subject.derives_time && !problem.is_partial && !wrong.is_empty() {
        bench.strength.advice.extend(time_limit::derive(&mut bench.problem, &bench.timings));
    }
    bench.run(&wrong)?;
    bench.strength.advice.extend(bench.timings.advice(problem));
    if bench.findings.is_empty() {
        bench.findings.push(
            Severity::Sound
                .of(format!("the labels of {} hold", text::count(solutions.count(), "solution"))),
        );
    }
    findings.append(&mut bench.findings);
    Some(Some(bench.strength))
}

impl Bench<'_> {
    /// `None` if the session was interrupted.
    fn run(&mut self, solutions: &[&Solution]) -> Option<()> {
        let (judge, problem) = (self.judge, &self.problem);
        let prepare = |worker: &mut Worker<'_>, job: usize| {
            judge.build(worker, &Entry::Program(solutions[job].program.clone()), problem)
        };
        let run_case = |worker: &mut Worker<'_>, _, prepared: &BuildResult, index: usize| {
            let (ready, case) = (prepared.as_ref().ok()?, &problem.cases[index]);
            Some(judge.run(worker, &ready.spec(case), &|| false).outcome())
        };
        let case_counts = vec![problem.cases.len(); solutions.len()];
        let finished = judge.distribute(&case_counts, prepare, run_case).ok()?;
        for (solution, (prepared, outcomes)) in solutions.iter().zip(finished) {
            let (name, shown) = (solution.name(), text::path(&solution.path));
            let ready = match prepared {
                Ok(ready) => ready,
                Err(failure) => {
                    let finding = unbuilt(&shown, &failure);
                    let kind = format!("{}{}", failure.failure.cause, failure.failure.messages);
                    self.findings.push(finding.folded(kind, text::visible(name)));
                    continue;
                }
            };
            let outcomes = outcomes.into_iter().flatten().map(|outcome| (outcome, false));
            let result = score_problem(problem.rubric(), outcomes.collect());
            let outcomes = result.cases.iter().map(|case| &case.outcome);
            let pace =
                Pace::of(&name, &ready, problem, outcomes).filter(|_| solution.sets_time_limit());
            if solution.is_meant_to_be_slow() {
                self.timings.too_slow.extend(pace);
            } else if solution.is_meant_to_pass() {
                self.timings.accepted.extend(pace);
            }
            let finding = verify(problem, solution, &result);
            self.strength.trials.push(Trial {
                name,
                is_meant_to_pass: solution.is_meant_to_pass(),
                breaks_its_label: finding
                    .as_ref()
                    .is_some_and(|found| found.severity == Severity::Fault),
                cases: result.cases,
            });
            self.findings.extend(finding);
        }
        Some(())
    }
}

/// The gravest thing that is amiss with the solution's label.
fn verify(problem: &Problem, solution: &Solution, result: &ProblemResult) -> Option<Finding> {
    let (shown, name) = (text::path(&solution.path), text::visible(solution.name()));
    let with = |verdict| result.cases.iter().find(|case| case.outcome.verdict == verdict);
    if let Some(case) = with(Verdict::Error) {
        let message = format!("{shown} could not be judged on {}", text::visible(&case.name));
        return Some(Severity::Error.of(message).showing(&case.outcome).folded("unjudged", name));
    }
    if let Some(finding) =
        solution.promises.iter().find_map(|promise| forbidden(solution, promise, result))
    {
        return Some(finding);
    }
    if let Some(case) = with(Verdict::Partial).filter(|_| solution.is_meant_to_pass()) {
        return Some(Severity::Warning.of(format!(
            "{shown} earns only a part of the points for {}: correct it, or move it to {PARTIALLY_ACCEPTED}/",
            text::visible(&case.name)
        )));
    }

    let is_for_a_part = solution.label == PARTIALLY_ACCEPTED;
    let lacking = solution.promises.iter().find(|promise| {
        let mut covered = result.cases.iter().filter(|case| promise.covers(&case.name));
        !covered.any(|case| promise.required.contains(&LabelVerdict::of(case.outcome.verdict)))
    });
    let score = result.score.unwrap_or_default();
    let has_full_score = result.verdict == Verdict::Ac
        || (result.max_score > 0.0 && score >= result.max_score * (1.0 - 1e-9));
    if problem.is_partial && (lacking.is_some() || is_for_a_part) {
        let message =
            format!("the label of {name}, which the cases that --case leaves out may bear out");
        return Some(Severity::NotChecked.of(message).folded("left out", name));
    }
    let stress = || {
        let words = [solution.path.as_path(), "-p".as_ref(), problem.info.id.as_ref()];
        let words = words.map(text::relative);
        format!("`grader stress {} --save NAME`", text::command_line(words))
    };
    let cause = match lacking {
        Some(Promise { cases: Some(pattern), required, .. }) => format!(
            "gets {} on no case of `{}`, as submissions.yaml requires: add a case, or change that file",
            LabelVerdict::any_of(required),
            text::visible(pattern.glob().glob())
        ),
        Some(_) if result.verdict == Verdict::Ac && solution.is_meant_to_be_slow() => format!(
            "passes every case, though it should be too slow: lower the time limit, or add a larger case, as {} may",
            stress()
        ),
        Some(_) if result.verdict == Verdict::Ac => format!(
            "passes every case, though it is labelled wrong: find a case that catches it with {}",
            stress()
        ),
        Some(promise) => format!(
            "fails, but gets {} on no case, as its label requires: move it, or add a case",
            LabelVerdict::any_of(&promise.required)
        ),
        None if is_for_a_part && has_full_score => format!(
            "earns every point, though it should earn only some: find a case that catches it with {}",
            stress()
        ),
        None if is_for_a_part && with(Verdict::Ac).or(with(Verdict::Partial)).is_none() => {
            "passes no case, though it should earn some points: correct it, or move it to rejected/"
                .to_owned()
        }
        None => return None,
    };
    Some(Severity::Fault.of(format!("{shown} {cause}")))
}

fn forbidden(solution: &Solution, promise: &Promise, result: &ProblemResult) -> Option<Finding> {
    let case = result.cases.iter().find(|case| {
        promise.covers(&case.name)
            && !promise.permitted.contains(&LabelVerdict::of(case.outcome.verdict))
    })?;
    let fix = if solution.is_meant_to_pass() {
        "correct the solution, the case or the limit"
    } else {
        "correct it, or move it to rejected/, which allows any failure"
    };
    let message = format!(
        "{} gets {} on {}, but its label allows only {}: {fix}",
        text::path(&solution.path),
        case.outcome.verdict,
        text::visible(&case.name),
        LabelVerdict::any_of(&promise.permitted)
    );
    Some(Severity::Fault.of(message).showing(&case.outcome))
}
