//! Puts a class's policy and adjustments into its scores, and takes them out again.

#[cfg(test)]
mod tests;

use super::breakdown::mark;
use super::groups::share_work;
use super::pass_rates::update_summaries;
use super::points::{score_submission, total, withhold_score};
use crate::model::{
    Adjustment, Failure, Findings, Marking, ProblemResult, Results, Student, SubmissionResult,
    Verdict,
};

/// The result is the same whatever was applied before.
pub fn apply_marking(results: &mut Results) {
    clear_marking(results);
    add_absent_students(results);
    share_work(results);
    let Results { submissions, policy, adjustments, .. } = results;
    for one in submissions {
        let rows = Vec::from_iter(adjustments.iter().filter(|row| row.id == one.student.id));
        let has_deductions = one.problems.iter().any(|problem| !problem.deductions.is_empty());
        if policy.is_empty() && rows.is_empty() && (!has_deductions || is_edited(one)) {
            continue;
        }
        if is_edited(one) {
            let warning = "its score was edited in the results, so no adjustment or penalty applies; use `score` in the adjustments, and grade again";
            one.marking.warnings.push(warning.to_owned());
            continue;
        }
        fill_measured_scores(one);
        warn_if_work_changed(one, &rows);
        mark(one, policy, adjustments);
    }
    if has_shared_or_added_work(results) {
        results.sort_students();
        update_summaries(results);
    }
}

fn has_shared_or_added_work(results: &Results) -> bool {
    results.submissions.iter().any(|one| one.marking.is_added || one.marking.shared_from.is_some())
}

/// Leaves the submissions as they were graded.
pub fn clear_marking(results: &mut Results) {
    let changes_pass_rates = has_shared_or_added_work(results);
    results.submissions.retain(|one| !one.marking.is_added);
    for one in &mut results.submissions {
        let Marking { as_downloaded, breakdown, .. } = std::mem::take(&mut one.marking);
        if let Some(student) = as_downloaded {
            one.student = *student;
        }
        let own_problems = one.own_problems.take();
        let is_marked = !breakdown.is_empty() || own_problems.is_some() || one.score.is_none();
        one.problems = own_problems.unwrap_or(std::mem::take(&mut one.problems));
        if !is_edited(one) && (is_marked || !results.policy.is_empty()) {
            one.problems.iter_mut().for_each(|problem| problem.score = measured_score(problem));
            one.score = total(one.problems.iter().map(|problem| problem.score));
            one.unrounded_score = one.score;
            one.raw_score = total(one.problems.iter().map(|problem| problem.raw_score));
            one.max_score = one.problems.iter().map(|problem| problem.max_score).sum();
            one.late_penalty = one.late_penalty.map(|_| 0.0).or(is_marked.then_some(0.0));
        }
    }
    if changes_pass_rates {
        update_summaries(results);
    }
}

/// Records which version of the work each student's points, with their group's, were given for.
/// Points that are new were given for what `earlier` shows, and a new time for the work as it is.
pub fn track_marked_versions(results: &mut Results, earlier: Option<&Results>) {
    fn points<'a>(rows: &'a [Adjustment], id: &'a str) -> Vec<impl PartialEq + use<'a>> {
        let group_of = |id: &str| {
            rows.iter()
                .filter(|row| row.id == id)
                .find_map(|row| Some(row.group.as_ref()?.to_lowercase()))
        };
        let group = group_of(id);
        let counts =
            |row: &&Adjustment| row.id == id || (group.is_some() && group_of(&row.id) == group);
        rows.iter().filter(counts).filter_map(Adjustment::points).collect()
    }
    for one in &mut results.submissions {
        let now = points(&results.adjustments, &one.student.id);
        let seen = earlier.and_then(|earlier| {
            let before = earlier.student(&one.student.id)?;
            let is_same = now == points(&earlier.adjustments, &one.student.id);
            before.marked_version.clone().filter(|_| is_same).or(before.version.clone())
        });
        let is_marked = !now.is_empty();
        drop(now);
        one.marked_version = seen.or(one.version.clone()).filter(|_| is_marked);
        let id = &one.student.id;
        let time = |rows: &[Adjustment]| {
            rows.iter().filter(|row| row.id == *id).find_map(|row| row.submitted.clone())
        };
        let now = time(&results.adjustments);
        let before = earlier
            .filter(|it| time(&it.adjustments) == now)
            .and_then(|it| it.student(id)?.timed_version.clone());
        one.timed_version = now.and(before.or(one.version.clone()));
    }
}

fn warn_if_work_changed(one: &mut SubmissionResult, rows: &[&Adjustment]) {
    let Some(version) = one.version.as_ref().filter(|_| one.marking.shared_from.is_none()) else {
        return;
    };
    let is_checked = rows.iter().any(|row| row.checked.as_ref() == Some(version));
    // A correction by staff keeps the time of the work that it corrects.
    if !is_checked
        && one.rulings.is_empty()
        && one.timed_version.as_ref().is_some_and(|it| it != version)
    {
        one.marking.has_changed = true;
        one.marking.awaiting.push(format!(
            "the work changed after `submitted` was given; give the new time, or if the old one holds, put {version} under `checked` in the adjustments"
        ));
    }
    if !is_checked && one.marked_version.as_ref().is_some_and(|it| it != version) {
        one.marking.has_changed = true;
        one.marking.warnings.push(format!(
            "the work changed after it was marked; if the marks still hold, confirm them in `grader review`, or put {version} under `checked` in the adjustments"
        ));
    }
}

/// Gives an empty submission to each student who has none, but has points or a group.
fn add_absent_students(results: &mut Results) {
    let Some(like) = results.submissions.first() else { return };
    let (lms, problems) = (like.student.lms, Vec::from_iter(like.problems.iter().map(as_missing)));
    for row in &results.adjustments {
        let is_present = results.submissions.iter().any(|one| one.student.id == row.id);
        if !is_present && (row.points().is_some() || row.group.is_some()) {
            let name = results
                .roster
                .iter()
                .find(|entry| entry.id == row.id)
                .and_then(|it| it.name.clone());
            let student = Student { name, lms, late_unknown: true, ..Student::with_id(&row.id) };
            let mut one = score_submission(student, Vec::new(), problems.clone());
            one.marking.is_added = true;
            results.submissions.push(one);
        }
    }
}

fn as_missing(like: &ProblemResult) -> ProblemResult {
    let mut problem = ProblemResult {
        program: None,
        language: None,
        code_digest: None,
        findings: Findings::default(),
        ..like.clone()
    };
    withhold_score(&mut problem, Verdict::Missing, Failure::because("Nothing was handed in"));
    (problem.score, problem.raw_score, problem.measured_score) = (Some(0.0), Some(0.0), Some(0.0));
    problem
}

/// Whether someone changed the score in the saved results.
fn is_edited(one: &SubmissionResult) -> bool {
    one.score != one.unrounded_score
}

fn measured_score(problem: &ProblemResult) -> Option<f64> {
    problem.measured_score.or(problem.score).filter(|_| !problem.verdict.needs_review())
}

/// Results of the first release have each problem's score only as it was rounded.
fn fill_measured_scores(one: &mut SubmissionResult) {
    let whole = one.unrounded_score.filter(|_| one.problems.len() == 1);
    for problem in one.problems.iter_mut().filter(|problem| problem.measured_score.is_none()) {
        problem.measured_score = measured_score(problem).map(|score| whole.unwrap_or(score));
        problem.raw_score = problem.raw_score.or(problem.measured_score);
    }
}
