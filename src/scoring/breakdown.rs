//! One submission's score, step by step: cases, rules, criteria, `add`, lateness and `score`.

use super::groups::row_for;
use super::lateness::{Lateness, UnknownLateness};
use super::points::total;
use crate::model::{
    Adjustment, LatePolicy, MarkingPolicy, ProblemResult, ScoreStep, SubmissionResult,
};
use crate::util::text;

#[derive(Default)]
struct Breakdown(Vec<ScoreStep>);

impl Breakdown {
    fn push(&mut self, label: impl Into<String>, points: Option<f64>) {
        self.0.push(ScoreStep { label: label.into(), points });
    }

    fn known(&self) -> f64 {
        self.0.iter().filter_map(|step| step.points).sum()
    }

    /// `None` while any step is not decided.
    fn score(&self) -> Option<f64> {
        total(self.0.iter().map(|step| step.points)).map(|sum| sum.max(0.0))
    }

    /// Takes no more than there is, so that the score stays at 0 or above.
    fn add(&mut self, label: impl Into<String>, points: f64) {
        self.push(label, Some(self.score().map_or(points, |score| points.max(-score))));
    }

    /// Makes the steps add up to `score`, and drops those that no longer need deciding.
    fn set(&mut self, label: impl Fn(&str) -> String, score: f64) {
        self.0.retain(|step| step.points.is_some());
        self.push(
            label(&format!("Set to {} by staff", text::number(score))),
            Some(score - self.known()),
        );
    }
}

/// The submission must be as it was graded.
pub fn mark(one: &mut SubmissionResult, policy: &MarkingPolicy, rows: &[Adjustment]) {
    let (whole, mut steps) = (row_for(one, None, rows), Breakdown::default());
    let mut has_points = whole.points().is_some();
    for index in 0..one.problems.len() {
        let row = row_for(one, Some(&one.problems[index].id), rows);
        let name = (one.problems.len() > 1).then(|| one.problems[index].id.clone());
        steps.0.extend(mark_problem(&mut one.problems[index], name.as_deref(), &row).0);
        has_points |= row.points().is_some();
        let prefix = name.map(|name| name + ": ").unwrap_or_default();
        one.marking.comments.extend(row.comment.map(|comment| prefix + &comment));
    }
    one.marking.comments.extend(whole.comment.clone());
    one.marking.extension.clone_from(&whole.due);
    one.raw_score = total(one.problems.iter().map(|problem| problem.raw_score));
    one.max_score += policy.manual.iter().map(|criterion| criterion.points).sum::<f64>();
    if !one.has_work() && !has_points && one.marking.awaiting.is_empty() {
        return;
    }
    for criterion in &policy.manual {
        let points = whole.marks.get(&criterion.name).copied();
        steps.push(
            format!("{} (out of {})", criterion.name, text::number(criterion.points)),
            points,
        );
        one.marking.unmarked.extend(points.is_none().then(|| criterion.name.clone()));
    }
    if let Some(points) = whole.add {
        steps.add("Adjusted by staff", points);
    }
    let before = one.student.clone();
    one.student.submitted_at = whole.submitted.clone().or(before.submitted_at.clone());
    if let Some(late) = policy.late.as_ref().filter(|_| one.has_work() || whole.submitted.is_some())
    {
        take_penalty(one, late, &whole, &mut steps);
    }
    if one.student != before {
        one.marking.as_downloaded.get_or_insert(Box::new(before));
    }
    one.score = steps.score().filter(|_| one.marking.awaiting.is_empty());
    if let Some(score) = whole.score {
        steps.set(str::to_owned, score);
        (one.score, one.late_penalty) = (Some(score), Some(0.0));
        (one.marking.unmarked, one.marking.awaiting) = (Vec::new(), Vec::new());
    }
    one.unrounded_score = one.score;
    // With only each problem's cases in it, it would tell nothing new.
    if steps.0.len() > one.problems.len() || has_points || !one.has_work() {
        one.marking.breakdown = steps.0;
    }
}

/// `name` is `None` for a suite's only problem.
fn mark_problem(problem: &mut ProblemResult, name: Option<&str>, row: &Adjustment) -> Breakdown {
    let label = |what: &str| {
        name.map_or(what.to_owned(), |name| format!("{name}: {}", what.to_lowercase()))
    };
    let mut steps = Breakdown::default();
    // Saved results have `raw_score` rounded, but not `measured_score`.
    let taken: f64 = problem.deductions.iter().map(|deduction| deduction.points).sum();
    let raw = problem.measured_score.and_then(|score| match score > 0.0 || taken == 0.0 {
        true => Some(score + taken),
        false => problem.raw_score.map(|raw| text::rounded(raw).min(taken)),
    });
    steps.push(label("Cases"), raw);
    for deduction in &problem.deductions {
        steps.add(label(&format!("The {} rule", deduction.check)), -deduction.points);
    }
    if let Some(points) = row.add {
        steps.add(label("Adjusted by staff"), points);
    }
    if let Some(score) = row.score {
        steps.set(label, score);
    }
    problem.score = steps.score();
    steps
}

fn take_penalty(
    one: &mut SubmissionResult,
    late: &LatePolicy,
    row: &Adjustment,
    steps: &mut Breakdown,
) {
    if row.due.as_ref().is_some_and(|own| late.is_before_due(own)) {
        let warning = "its `due` in the adjustments is earlier than the class's; remove it unless that is meant";
        one.marking.warnings.push(warning.to_owned());
    }
    if one.student.late
        && row.due.is_none()
        && row.submitted.as_ref().is_some_and(|time| late.is_before_due(time))
    {
        let warning = "the LMS has it late, but `submitted` in the adjustments is before the deadline; check that it is the time of this work";
        one.marking.warnings.push(warning.to_owned());
    }
    match late.lateness(&one.student, row.due.as_ref().unwrap_or(&late.due)) {
        Ok(Lateness::OnTime) => one.student.set_lateness(Some(false)),
        Ok(lateness) => {
            if one.student.lateness() == Some(false) && row.submitted.is_none() {
                let warning = "the LMS has it on time, but it came after `due`; if it had an extension there, give `due` in the adjustments";
                one.marking.warnings.push(warning.to_owned());
            }
            one.student.set_lateness(Some(true));
            let cost = late.cost(lateness, one.max_score);
            one.late_penalty = steps.score().map(|score| cost.min(score));
            let points = one.late_penalty.or(cost.is_finite().then_some(cost));
            steps.push(late.describe(lateness), points.map(|points| -points));
        }
        Err(_) if !late.has_penalty() => {}
        Err(unknown @ UnknownLateness::NoSign) => {
            one.marking.warnings.push(late.advice(unknown).to_owned())
        }
        Err(unknown) => {
            one.marking.awaiting.push(late.advice(unknown).to_owned());
            one.late_penalty = None;
            steps.push("Late penalty", None);
        }
    }
}
