//! Grading again: `--student`, and the guard for what `--out` holds already.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use crate::model::{Results, Student, Submission, Verdict};
use crate::util::text;

pub struct Regrade<'a> {
    /// None means everybody.
    pub students: &'a [String],
    pub fills_gradebook: bool,
}

impl Regrade<'_> {
    pub fn narrow(&self, submissions: &mut Vec<Submission>, everybody: &[String]) -> Result<()> {
        if let Some(unknown) = self.students.iter().find(|id| !everybody.contains(id)) {
            let by_name = submissions.iter().find(|one| {
                one.student.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(unknown))
            });
            let fix = by_name.map_or_else(
                || text::suggestion(unknown, everybody.iter().map(String::as_str)),
                |one| format!("give the id, `{}`", one.student.id),
            );
            bail!("no submission has the id `{}`; {fix}", text::visible(unknown));
        }
        submissions
            .retain(|one| self.students.is_empty() || self.students.contains(&one.student.id));
        Ok(())
    }

    /// Forgetting a download, or adding `-p`, is an easy slip. It must not reach a gradebook, or
    /// pass for a small regrade.
    ///
    /// `work` has each student of this run, with the problems that they handed in.
    pub fn refuse_to_lose_work<'a>(
        &self,
        earlier: &Results,
        work: impl Iterator<Item = (&'a Student, Vec<&'a str>)>,
    ) -> Result<()> {
        if !self.fills_gradebook && self.students.is_empty() {
            return Ok(());
        }
        let by_id: HashMap<&str, Vec<&str>> =
            work.map(|(student, problems)| (student.id.as_str(), problems)).collect();
        let is_still_there = |student: &str, problem: &str| {
            by_id
                .get(student)
                .map_or(!self.students.is_empty(), |problems| problems.contains(&problem))
        };
        let lost = earlier.entries().filter(|(one, problem)| {
            problem.verdict != Verdict::Missing && !is_still_there(&one.student.id, &problem.id)
        });
        let lost =
            text::list(lost.map(|(one, problem)| format!("{} ({})", one.student, problem.id)), 6);
        ensure!(
            lost.is_empty(),
            "--out holds work that this run would drop: {lost}. Name every download and problem again (only what changed will run), or give a new --out"
        );
        Ok(())
    }

    /// After `--student`, takes the others from the earlier results.
    pub fn complete(
        &self,
        results: &mut Results,
        earlier: Option<&Results>,
        everybody: &[String],
    ) -> Result<()> {
        if !self.students.is_empty() {
            earlier.map_or(Ok(()), |earlier| results.keep_others_from(earlier))?;
            results.partial |= everybody.iter().any(|id| results.student(id).is_none());
        }
        Ok(())
    }
}
