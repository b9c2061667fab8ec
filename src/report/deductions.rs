//! Explains the points that a program has lost by breaking rules.

use colored::Color;

use super::failure::details;
use super::style::Style;
use crate::model::{Deduction, Failure, ProblemResult};
use crate::util::text;

/// As in "the memory rule, -10 points".
pub fn title(Deduction { check, points, .. }: &Deduction) -> String {
    format!("the {check} rule, -{}", text::points(*points))
}

pub fn reason(deduction: &Deduction) -> String {
    details(&Failure::because(&deduction.reason), None, Style::PLAIN)
}

/// A block for each rule that is broken.
pub fn blocks(subject: &str, problem: &ProblemResult, style: Style) -> Vec<String> {
    let (code, subject) = (style.strong("RULE", Color::Red), style.bold(&text::visible(subject)));
    let block = |one| format!("{code} {subject} breaks {}\n{}", title(one), reason(one));
    problem.deductions.iter().map(block).collect()
}

/// As in " -15", or nothing if no rule is broken.
pub fn total(problem: &ProblemResult) -> String {
    let points = problem.deductions.iter().map(|deduction| deduction.points).reduce(|a, b| a + b);
    points.map(|points| format!(" -{}", text::number(points))).unwrap_or_default()
}
