//! `grader check`: looks for faults in a suite itself. One fault never hides the others.

mod answers;
mod duplicates;
mod encoding;
mod finding;
mod labels;
mod leniency;
mod problem;
mod ranges;
mod reference;
mod report;
mod rules;
mod solutions;
mod time_limit;
mod validation;
mod validator_tests;

use anyhow::Result;

use self::encoding::EncodingCheck;
use self::finding::Severity;
use self::problem::{CheckedProblem, CheckedSuite};
use self::ranges::RangeCheck;
use self::reference::ReferenceRuns;
use self::report::Review;
use super::printer::{Conclusion, Printer};
use super::record::CaseWriter;
use crate::judge::Judge;
use crate::report::terminal::Verbosity;
use crate::suite::leftover_warning;
use crate::util::{Interrupted, text};
use crate::workspace::{Engine, Stage, Trust, Workspace};

const NO_CASES: &str = "all else, since no case can be read";

/// With `fix`, it first repairs the encoding and the line endings of each problem's files.
pub fn check(workspace: &Workspace<'_>, fix: bool, printer: Printer) -> Result<Conclusion> {
    let mut suite = CheckedSuite::read(workspace)?;
    let engine = Engine::start(workspace, &suite.listed.problems, &[], Trust::OneProgram)?;
    let writer = fix.then(|| CaseWriter::new(&workspace.catalog));
    let mut reviews = Vec::new();
    for info in &workspace.selected()? {
        let mut findings = Vec::new();
        if let Some(writer) = &writer
            && let Some(problem) = suite.problem(info, &engine)?
        {
            let fix = |judge: &Judge<'_>| encoding::fix(judge, &problem, writer);
            let fixed = engine.run_stage(Stage::Fixing, problem.run_counts().0, fix);
            writer.save()?;
            findings = fixed?;
        }
        if !findings.is_empty() {
            suite = CheckedSuite::read(workspace)?;
        }
        findings.extend(suite.load_faults(info));
        let mut review = Review { id: info.id.clone(), findings, ..Review::default() };
        match suite.problem(info, &engine)? {
            Some(problem) => {
                let (own_runs, solution_runs) = problem.run_counts();
                let (runs, mut ranges) = engine.run_stage(Stage::Checking, own_runs, |judge| {
                    review_cases(judge, &problem, &mut review)
                })?;
                // The solutions can take long, so what is known already is shown first.
                review.print_news(printer)?;
                let (findings, runs_all) =
                    (&mut review.findings, printer.verbosity == Verbosity::Verbose);
                review.strength = engine.run_stage(Stage::Checking, solution_runs, |judge| {
                    solutions::run(judge, &problem, &runs, &mut ranges, findings, runs_all)
                })?;
            }
            None if review.findings.is_empty() => continue,
            None => review.findings.push(Severity::NotChecked.of(NO_CASES)),
        }
        review.print_news(printer)?;
        (printer.print)("\n".repeat(review.has_heading.into()))?;
        reviews.push(review);
    }
    (printer.print)(report::summary(&reviews))?;
    let findings = reviews.iter().flat_map(|review| &review.findings);
    Ok(match findings.map(|finding| finding.severity).max() {
        Some(Severity::Error) => Conclusion::Error,
        Some(Severity::Fault) => Conclusion::Failure,
        _ => Conclusion::Success,
    })
}

fn review_cases(
    judge: &Judge<'_>,
    problem: &CheckedProblem<'_>,
    review: &mut Review,
) -> Result<(ReferenceRuns, RangeCheck), Interrupted> {
    let findings = &mut review.findings;
    findings.extend(duplicates::find(problem.listed));
    findings.extend(problem.listed.warnings.iter().map(|warning| Severity::Warning.of(warning)));
    if !problem.listed.is_partial {
        for path in problem.listed.info.leftovers() {
            let warning = Severity::Warning.of(leftover_warning(&path));
            findings.push(warning.folded("leftover", text::path(path)));
        }
    }
    if let Some(Err(error)) = &problem.record {
        findings.push(Severity::Error.of(format!("{error:#}")));
    }
    let runs = reference::run(judge, problem)?;
    let validation = validation::run(judge, problem)?;
    let encoding = EncodingCheck { judge, problem, runs: &runs, validation: &validation };
    let bad_inputs = encoding.report(findings)?;
    findings.extend(validation.findings);
    findings.extend(runs.report(problem, &bad_inputs));
    // The progress bar does not count these runs.
    let uncounted = Judge { on_case_done: &|| (), ..*judge };
    findings.extend(rules::check(&uncounted, problem, &runs)?);
    findings.extend(validator_tests::check_inputs(&uncounted, problem)?);
    findings.extend(answers::check(&uncounted, problem, &bad_inputs)?);
    findings.extend(leniency::find(judge, problem));
    let mut ranges = RangeCheck::default();
    findings
        .extend(problem.judged.iter().flat_map(|judged| ranges.check_full_score(judged, &runs)));
    review.cases = problem.listed.cases.len();
    Ok((runs, ranges))
}
