//! Checks a problem's rules on a program that has been built, and whose cases have run.

mod check;
mod linter;
mod memory;
mod memory_report;
mod names;
#[cfg(test)]
mod tests;
mod warnings;

use self::check::RuleBreach;
pub use self::check::RuleCheck;
use crate::model::{Deduction, RuleKind};
use crate::sandbox::Worker;
use crate::suite::Rule;
use crate::util::text;

/// The rules that the program breaks, or why one could not be checked.
pub type RuleOutcome = Result<Vec<Deduction>, String>;

impl RuleCheck<'_> {
    pub fn run(&self, worker: &mut Worker<'_>) -> RuleOutcome {
        let mut deductions = Vec::new();
        // A command has no code, and a reference in another language is not what the rules are about.
        let rules = self.problem.info.assignment.rules.iter().filter(|_| self.programs.has_code());
        for (rule, number) in rules.zip(1..) {
            let check = rule.table.check;
            let breach = self
                .breach(worker, rule)
                .map_err(|cause| format!("The `{check}` rule cannot be checked: {cause}"))?;
            let Some(mut reason) = breach else { continue };
            reason.extend(
                rule.table.hint.iter().map(|hint| format!("\nHint: {}", text::visible_lines(hint))),
            );
            deductions.push(Deduction { check, rule: number, points: rule.table.deduct.0, reason });
        }
        Ok(deductions)
    }

    fn breach(&self, worker: &mut Worker<'_>, rule: &Rule) -> RuleBreach {
        match (rule.table.check, &rule.linter) {
            (RuleKind::Forbid, _) => names::forbidden(self.code(), &rule.table.names.0),
            (RuleKind::Require, _) => names::required(self.code(), &rule.table.names.0),
            (RuleKind::Warnings, _) => warnings::check(self, worker),
            (RuleKind::Memory, _) => memory::check(self, worker, rule.table.tool),
            (RuleKind::Command, linter) => {
                linter::check(self, worker, linter.as_ref().ok_or("it has no command")?)
            }
        }
    }
}
