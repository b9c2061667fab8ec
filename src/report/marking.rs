//! Puts into words how each mark came about, and what staff must still decide.

use std::collections::BTreeMap;

use super::style::Style;
use super::table::Table;
use crate::model::{MarkingPolicy, Results, ScoreStep, SubmissionResult};
use crate::util::{text, time};

/// As in "+5" or "-10".
fn points(step: &ScoreStep) -> String {
    match step.points.map(text::rounded) {
        None => "?".to_owned(),
        Some(points) if points >= 0.0 => format!("+{points}"),
        Some(points) => points.to_string(),
    }
}

/// Each step's label and points.
pub fn steps(one: &SubmissionResult) -> impl Iterator<Item = (String, String)> + Clone {
    one.marking.breakdown.iter().map(|step| (text::visible(&step.label), points(step)))
}

/// What else bears on the mark, a sentence each.
pub fn circumstances(one: &SubmissionResult) -> Vec<String> {
    let extension = one.marking.extension.iter().map(|due| format!("Extended to {due}."));
    let shared = one.marking.shared_from.iter().map(|id| format!("Group work, handed in by {id}."));
    let all = extension
        .chain(shared)
        .chain(one.rulings.iter().filter(|_| one.marking.shared_from.is_none()).cloned());
    all.map(text::visible).collect()
}

/// What a late student needs to check their penalty.
pub fn late_terms(one: &SubmissionResult, policy: &MarkingPolicy) -> Option<String> {
    let late = policy.late.as_ref().filter(|_| one.late_penalty > Some(0.0))?;
    let due = one.marking.extension.as_ref().unwrap_or(&late.due);
    let zone = late.time_zone.as_ref().filter(|_| !time::has_offset(due));
    let zone = zone.map(|zone| format!(" in {zone}")).unwrap_or_default();
    let mut terms = text::visible(format!("It was due at {due}{zone}."));
    if let Some(rate) = late.per_day {
        let cost = text::points(rate.points(one.max_score));
        terms += &format!(" Each day begun after that costs {cost}.");
    }
    terms.extend(late.limit.map(|limit| format!(" Work more than {limit} late scores 0.")));
    Some(terms + "\n")
}

/// The breakdown and the comments, for the student.
pub fn for_feedback(one: &SubmissionResult, style: Style) -> String {
    let mut section = String::new();
    if let Some(width) = steps(one).map(|(label, _)| label.chars().count()).max() {
        section += &format!("\n{}\n", style.bold("== How the score adds up =="));
        section.extend(steps(one).map(|(label, points)| format!("{label:width$}  {points:>7}\n")));
    }
    if !one.marking.comments.is_empty() {
        section += &format!("\n{}\n", style.bold("== Comments =="));
        section.extend(one.marking.comments.iter().map(|it| text::visible_lines(it) + "\n"));
    }
    section
}

/// A line for each student whose score is more than their cases, rules and criteria.
pub fn adjusted(results: &Results, style: Style) -> String {
    let is_adjusted = |one: &&SubmissionResult| {
        let deductions = one.problems.iter().map(|problem| problem.deductions.len());
        let usual = one.problems.len() + deductions.sum::<usize>() + results.policy.manual.len();
        let is_set =
            results.adjustments.iter().any(|row| row.id == one.student.id && row.score.is_some());
        one.marking.breakdown.len() > usual || is_set || !circumstances(one).is_empty()
    };
    let mut table = Table::new(["Student", "How the score adds up"]);
    let mut adjusted = results.submissions.iter().filter(is_adjusted).peekable();
    if adjusted.peek().is_none() {
        return String::new();
    }
    for one in adjusted {
        let steps = Vec::from_iter(steps(one).map(|(label, points)| format!("{label} {points}")));
        let sum = (!steps.is_empty()).then(|| steps.join(", ") + ".");
        let line = Vec::from_iter(sum.into_iter().chain(circumstances(one))).join(" ");
        table.push([one.student.to_string().into(), line.into()]);
    }
    table.render(style)
}

/// Who waits for a person, and what a person should look at, grouped by cause.
pub fn open_questions(results: &Results, style: Style) -> String {
    let by_cause = |heading: &str, causes: fn(&SubmissionResult) -> Vec<String>| {
        let mut students: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for one in &results.submissions {
            causes(one)
                .into_iter()
                .for_each(|it| students.entry(it).or_default().push(one.student.to_string()));
        }
        let lines = students
            .iter()
            .map(|(cause, who)| format!("{}\n  {}\n", text::list(who, 12), text::visible(cause)));
        (!students.is_empty()).then(|| style.bold(heading) + "\n" + &String::from_iter(lines))
    };
    let sections = [
        by_cause("These wait for a mark or a decision of yours:", awaited),
        by_cause("These are worth a look:", |one| one.marking.warnings.clone()),
    ];
    Vec::from_iter(sections.into_iter().flatten()).join("\n")
}

fn awaited(one: &SubmissionResult) -> Vec<String> {
    let unmarked = one.marking.unmarked.iter().map(|name| {
        format!("`{name}` is not marked; use `grader review`, or that column of the adjustments (by default adjustments.csv in the --out folder)")
    });
    unmarked.chain(one.marking.awaiting.iter().cloned()).collect()
}
