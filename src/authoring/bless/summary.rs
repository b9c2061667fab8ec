//! Puts what `bless` did, and what it left, into words.

use anyhow::Result;

use super::change::{BlessJob, ChangeKind, SuiteChange};
use super::plan::BlessMode;
use crate::authoring::printer::Printer;
use crate::report::terminal::Verbosity;
use crate::report::{Style, failure};
use crate::suite::Problem;
use crate::util::text;

/// How many differences or failures are shown in full without -v.
const SHOWN_IN_FULL: usize = 5;

fn heading(change: &SuiteChange, style: Style) -> String {
    let label = match (change.kind, change.is_made) {
        (ChangeKind::UpToDate | ChangeKind::Excused, _) => return String::new(),
        (ChangeKind::Create, true) => "wrote",
        (ChangeKind::Create, false) => "missing",
        (ChangeKind::Replace, true) => "replaced",
        (ChangeKind::Replace, false) => "would change",
        (ChangeKind::Remove, true) => "removed",
        (ChangeKind::Remove, false) => "would remove",
        (ChangeKind::ByHand, _) => "not rewritten",
        (ChangeKind::Failed, _) => "not written",
    };
    format!("{} {}\n", style.bold(label), change.subject)
}

pub fn describe(change: &SuiteChange, is_in_full: bool, style: Style) -> String {
    let details = match change.explanation.as_deref() {
        Some((mismatch, cause)) if is_in_full => failure::details(cause, *mismatch, style),
        Some((_, cause)) => format!("  {}\n", failure::sentence(cause)),
        None => String::new(),
    };
    heading(change, style) + &details
}

/// Returns the kind of each change that was needed and not made.
pub fn print(
    problems: &[Problem],
    jobs: Vec<BlessJob>,
    mode: BlessMode,
    printer: Printer,
) -> Result<Vec<ChangeKind>> {
    let Printer { verbosity, style, print } = printer;
    let (mut report, mut states, mut explained) = (String::new(), Vec::new(), 0);
    for (problem, job) in problems.iter().zip(jobs) {
        if let Err(error) = &job {
            states.extend(problem.cases.iter().map(|_| (ChangeKind::Failed, false)));
            report += &failure::heading(error.verdict, &problem.info.id, style);
            report += &failure::details(&error.failure, None, style);
        }
        for change in job.into_iter().flat_map(|(_, cases)| cases).flatten() {
            states.push((change.kind, change.is_made));
            let needs_a_person = matches!(change.kind, ChangeKind::Failed | ChangeKind::ByHand);
            let warning =
                change.warning.as_ref().filter(|_| change.is_made && mode != BlessMode::Review);
            let is_explained =
                needs_a_person || (verbosity > Verbosity::Quiet && mode != BlessMode::Review);
            if is_explained {
                explained += usize::from(change.explanation.is_some());
                report += &describe(
                    &change,
                    explained <= SHOWN_IN_FULL || verbosity == Verbosity::Verbose,
                    style,
                );
            } else if warning.is_some() || (verbosity > Verbosity::Quiet && change.is_made) {
                report += &heading(&change, style);
            }
            report.extend(warning.map(|warning| format!("  {warning}\n")));
        }
    }
    let count = |kind, is_made| states.iter().filter(|state| **state == (kind, is_made)).count();
    let (missing, different) = match mode {
        BlessMode::Review => ("not accepted, so missing", "not accepted"),
        _ => ("missing (drop --check to write them)", "different (--overwrite replaces them)"),
    };
    let parts = [
        (count(ChangeKind::UpToDate, false), "up to date"),
        (count(ChangeKind::Create, true), "written"),
        (count(ChangeKind::Replace, true), "replaced"),
        (count(ChangeKind::Remove, true), "removed"),
        (count(ChangeKind::Create, false), missing),
        (count(ChangeKind::Replace, false) + count(ChangeKind::Remove, false), different),
        (count(ChangeKind::ByHand, false), "left for you to edit"),
        (count(ChangeKind::Excused, false), "left alone for a `skip` or a `known_failure`"),
        (count(ChangeKind::Failed, false), "left alone after a failure"),
    ];
    let total = if states.is_empty() {
        "No case expects an output".to_owned()
    } else {
        text::breakdown("expected output", &parts)
    };
    print(format!("{report}{total}.\n"))?;
    states.retain(|(kind, is_made)| {
        !is_made && !matches!(kind, ChangeKind::UpToDate | ChangeKind::Excused)
    });
    Ok(states.into_iter().map(|(kind, _)| kind).collect())
}
