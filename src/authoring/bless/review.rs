//! `bless --review`: shows each case's changes, and makes them if the user says so.

use anyhow::Result;

use super::change::{BlessJob, Editor, SuiteChange};
use super::summary::describe;
use crate::authoring::printer::Printer;
use crate::suite::Problem;
use crate::util::text;

/// Shows a question, and returns the user's line. `None` once there are no more.
pub type Ask<'a> = &'a dyn Fn(&str) -> Result<Option<String>>;

const QUESTION: &str = "[a]ccept, [r]eject, [s]kip or [q]uit? ";

enum ReviewAnswer {
    Accept,
    Leave,
    Quit,
}

/// Returns false if the answers ran out before the changes did.
pub fn review(
    problems: &[Problem],
    jobs: &mut [BlessJob],
    editor: &Editor,
    printer: Printer,
    ask: Ask<'_>,
) -> Result<bool> {
    let mut pending: Vec<(String, &mut Vec<SuiteChange>)> = Vec::new();
    for (problem, job) in problems.iter().zip(jobs) {
        let cases = problem.cases.iter().zip(job.iter_mut().flat_map(|(_, cases)| cases));
        let changed =
            cases.filter(|(_, changes)| changes.iter().any(|change| change.edit.is_some()));
        pending.extend(
            changed.map(|(case, changes)| (format!("{} {}", problem.info.id, case.name), changes)),
        );
    }
    let (total, style) = (pending.len(), printer.style);
    for ((name, changes), number) in pending.into_iter().zip(1..) {
        let mut block =
            style.bold(&format!("{} ({number} of {total})", text::visible(name))) + "\n";
        for change in changes.iter().filter(|change| change.edit.is_some()) {
            block += &describe(change, true, style);
            block.extend(change.warning.iter().map(|warning| format!("  {warning}\n")));
        }
        (printer.print)(block)?;
        match answer(ask)? {
            Some(ReviewAnswer::Accept) => {
                changes.iter_mut().for_each(|change| editor.apply(change));
                editor.save()?;
            }
            Some(ReviewAnswer::Leave) => {}
            Some(ReviewAnswer::Quit) => break,
            None => return Ok(false),
        }
        (printer.print)("\n".to_owned())?;
    }
    Ok(true)
}

fn answer(ask: Ask<'_>) -> Result<Option<ReviewAnswer>> {
    while let Some(line) = ask(QUESTION)? {
        return Ok(Some(match line.trim().to_lowercase().as_str() {
            "a" | "accept" | "y" | "yes" => ReviewAnswer::Accept,
            "r" | "reject" | "n" | "no" | "s" | "skip" => ReviewAnswer::Leave,
            "q" | "quit" => ReviewAnswer::Quit,
            _ => continue,
        }));
    }
    Ok(None)
}
