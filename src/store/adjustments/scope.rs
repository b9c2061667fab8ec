//! The students and problems that adjustments may be about.

use anyhow::{Result, bail, ensure};

use crate::model::{MarkingPolicy, Results, RosterEntry};
use crate::util::sheet::{bare_id, is_digits};
use crate::util::text;

pub struct AdjustmentScope<'a> {
    pub policy: &'a MarkingPolicy,
    /// The ids of the submissions.
    pub students: Vec<&'a str>,
    pub roster: &'a [RosterEntry],
    /// Each problem's id and points. The points are infinite if only some cases are graded.
    pub problems: Vec<(&'a str, f64)>,
}

impl<'a> AdjustmentScope<'a> {
    pub fn of(results: &'a Results) -> Self {
        let graded = results.submissions.iter().filter(|one| !one.marking.is_added);
        let points = |index: usize| match results.submissions.first() {
            Some(one) if !results.partial => one.problems[index].max_score,
            _ => f64::INFINITY,
        };
        Self {
            policy: &results.policy,
            students: graded.map(|one| one.student.id.as_str()).collect(),
            roster: &results.roster,
            problems: results
                .problems
                .iter()
                .enumerate()
                .map(|(at, it)| (&*it.id, points(at)))
                .collect(),
        }
    }

    /// The id that the results have for a cell. A spreadsheet may have dropped its leading zeros.
    pub(super) fn student(&self, cell: &'a str) -> Result<Option<&'a str>> {
        let (typed, roster) = (bare_id(cell), self.roster.iter().map(|entry| entry.id.as_str()));
        let loosely = |id: &str| match is_digits(id) {
            true => id.trim_start_matches('0').to_owned(),
            false => id.to_lowercase(),
        };
        let find = |ids: &[&'a str]| {
            let exact = [cell, typed].into_iter().find(|id| ids.contains(id));
            let alike = Vec::from_iter(ids.iter().filter(|id| loosely(id) == loosely(typed)));
            exact.or(alike.first().filter(|_| alike.len() == 1).map(|id| **id))
        };
        if let Some(id) = find(&self.students) {
            return Ok(Some(id));
        }
        let Some(id) = find(&Vec::from_iter(roster)) else { return Ok(None) };
        let entry = self.roster.iter().find(|entry| entry.id == id);
        let Some(submission) = entry.and_then(|entry| entry.submission.as_ref()) else {
            return Ok(Some(id));
        };
        let rows = self.roster.iter().filter(|entry| entry.submission.as_ref() == Some(submission));
        ensure!(
            rows.count() == 1,
            "`{}` shares the submission `{}` with others; give that id",
            text::visible(cell),
            text::visible(submission)
        );
        Ok(Some(submission))
    }

    pub(super) fn unknown_student(&self, cell: &str) -> String {
        let absent = self.roster.iter().filter(|entry| entry.submission.is_none());
        let ids = self.students.iter().copied().chain(absent.map(|entry| entry.id.as_str()));
        let fix = match text::nearest(cell, ids) {
            Some(id) => format!("did you mean `{}`?", text::visible(id)),
            None if self.roster.is_empty() => {
                "use the ids in grades.csv, and give --gradebook if the student handed nothing in"
                    .to_owned()
            }
            None => "use the ids in grades.csv or in the gradebook".to_owned(),
        };
        format!("no student has the id `{}`; {fix}", text::visible(cell))
    }

    pub(super) fn problem(&self, cell: &str) -> Result<(&'a str, f64)> {
        let exact = self.problems.iter().find(|(id, _)| *id == cell);
        match exact.or(self.problems.iter().find(|(id, _)| id.eq_ignore_ascii_case(cell))) {
            Some(&problem) => Ok(problem),
            None => bail!(
                "no problem `{}` is graded; {}",
                text::visible(cell),
                text::suggestion(cell, self.problems.iter().map(|(id, _)| *id))
            ),
        }
    }

    pub(super) fn maximum(&self) -> f64 {
        let criteria = self.policy.manual.iter().map(|criterion| criterion.points);
        self.problems.iter().map(|(_, points)| *points).chain(criteria).sum()
    }
}
