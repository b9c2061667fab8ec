//! Grading again: `--student`, and how new results relate to those that `--out` holds.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use crate::model::{
    ProblemResult, Results, SandboxLevel, Student, Submission, SubmissionResult, Verdict,
};
use crate::scoring::update_summaries;
use crate::suite::Problem;
use crate::util::text;

/// Which students `--student` selects. By default, everybody.
#[derive(Default)]
pub struct Regrade<'a> {
    /// Empty for everybody.
    pub students: &'a [String],
    /// The whole class.
    pub everybody: Vec<Student>,
    /// Whether the downloads were not typed, so that nobody can have meant to leave one out.
    pub is_recalled: bool,
    /// The suite's digest as the first release wrote it, which earlier results may have.
    pub legacy_digest: Option<String>,
}

/// The ids of the problems that each student handed in, by the student's id.
pub type SubmittedProblems<'a> = HashMap<&'a str, Vec<&'a str>>;

/// A student whose score is not what it was. A missing side means that they were not in the class.
pub struct ScoreChange {
    pub student: Student,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl<'a> Regrade<'a> {
    /// Keeps only the submissions of these students, if any are named.
    pub fn pick(students: &'a [String], submissions: &mut Vec<Submission>) -> Result<Self> {
        let everybody = Vec::from_iter(submissions.iter().map(|one| one.student.clone()));
        let ids = everybody.iter().map(|student| student.id.as_str());
        if let Some(unknown) = students.iter().find(|id| !ids.clone().any(|known| known == *id)) {
            let is_named = |one: &&Submission| {
                one.student.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(unknown))
            };
            let fix = match submissions.iter().find(is_named) {
                Some(one) => format!("give the id, `{}`", one.student.id),
                None => text::suggestion(unknown, ids),
            };
            bail!("no submission has the id `{}`; {fix}", text::visible(unknown));
        }
        submissions.retain(|one| students.is_empty() || students.contains(&one.student.id));
        Ok(Self { students, everybody, ..Self::default() })
    }

    pub fn has_everybody(&self, results: &Results) -> bool {
        self.students.is_empty()
            || self.everybody.iter().all(|it| results.student(&it.id).is_some())
    }

    /// What was handed in according to the earlier results, and would be gone after this run.
    pub fn lost_work(&self, earlier: &Results, work: &SubmittedProblems<'_>) -> Vec<String> {
        let stays = |student: &str, problem: &str| match work.get(student) {
            Some(problems) => problems.contains(&problem),
            None => !self.students.is_empty(),
        };
        let lost = handed_in(earlier).filter(|(one, problem)| !stays(&one.student.id, &problem.id));
        lost.map(|(one, problem)| format!("{} ({})", one.student, problem.id)).collect()
    }

    /// After `--student`, adds the other students from the earlier results.
    pub fn keep_others(&self, results: &mut Results, earlier: &Results) -> Result<()> {
        for one in results.submissions.iter_mut().filter(|one| one.student.lms.is_none()) {
            // A correction by hand has no time, so it keeps that of the upload that it corrects.
            if let Some(before) =
                earlier.student(&one.student.id).filter(|it| it.student.lms.is_some())
            {
                one.student = before.student.clone();
            }
        }
        let is_kept = |other: &&SubmissionResult| {
            !self.students.is_empty() && results.student(&other.student.id).is_none()
        };
        let mut others: Vec<SubmissionResult> =
            earlier.submissions.iter().filter(is_kept).cloned().collect();
        let Some((new, old)) = results.submissions.first().zip(others.first()) else {
            return Ok(());
        };
        ensure!(
            cases_and_points(new).eq(cases_and_points(old)),
            "the other students were graded on other problems, cases or points. Drop --student to regrade everybody; only what changed will run"
        );
        results.partial |= earlier.partial;
        let mut digests = results.cases_digest.iter().chain(&self.legacy_digest);
        if !digests.any(|digest| Some(digest) == earlier.cases_digest.as_ref()) {
            results.partial = true;
            let note = "the other students were graded before a case, a checker or a setting \
                changed; drop --student to regrade them too";
            results.notes.push(note.to_owned());
        }
        results.downloads.splice(..0, omitted_downloads(results, earlier));
        results.machines.extend(earlier.machines.iter().cloned());
        results.machines.sort();
        results.machines.dedup();
        note_sandbox(&mut results.submissions, results.sandbox);
        note_sandbox(&mut others, earlier.sandbox);
        results.submissions.append(&mut others);
        name_weakest_sandbox(results);
        results.sort_students();
        update_summaries(results);
        Ok(())
    }
}

fn cases_and_points(one: &SubmissionResult) -> impl Iterator<Item = (&String, &String, f64)> {
    one.problems.iter().flat_map(|problem| {
        problem.cases.iter().map(|case| (&problem.id, &case.name, text::rounded(case.max_score)))
    })
}

fn note_sandbox(submissions: &mut [SubmissionResult], usual: SandboxLevel) {
    submissions.iter_mut().for_each(|one| one.sandbox = one.sandbox.or(Some(usual)));
}

/// Sets `results.sandbox` to the weakest level, and clears each submission's level that equals it.
fn name_weakest_sandbox(results: &mut Results) {
    let levels = results.submissions.iter().filter_map(|one| one.sandbox);
    let weakest = levels.fold(SandboxLevel::Full, SandboxLevel::weaker);
    results.sandbox = weakest;
    for one in &mut results.submissions {
        one.sandbox.take_if(|own| *own == weakest);
    }
}

pub fn work_in_submissions<'a>(
    submissions: &'a [Submission],
    problems: &'a [Problem],
) -> SubmittedProblems<'a> {
    let problems_of = |one: &Submission| {
        let entries = problems.iter().zip(&one.entries);
        let present = entries.filter(|(_, entry)| !entry.is_missing());
        present.map(|(problem, _)| problem.info.id.as_str()).collect()
    };
    submissions.iter().map(|one| (one.student.id.as_str(), problems_of(one))).collect()
}

fn handed_in(results: &Results) -> impl Iterator<Item = (&SubmissionResult, &ProblemResult)> {
    let own = results.submissions.iter().flat_map(|one| {
        std::iter::repeat(one).zip(one.own_problems.as_ref().unwrap_or(&one.problems))
    });
    own.filter(|(_, problem)| problem.verdict != Verdict::Missing)
}

pub fn work_in_results(results: &Results) -> SubmittedProblems<'_> {
    let mut work = SubmittedProblems::new();
    for (one, problem) in handed_in(results) {
        work.entry(&one.student.id).or_default().push(&problem.id);
    }
    work
}

pub fn omitted_downloads(results: &Results, earlier: &Results) -> Vec<String> {
    earlier.downloads.iter().filter(|name| !results.downloads.contains(name)).cloned().collect()
}

/// Students who are no longer in the class come last.
pub fn score_changes(results: &Results, earlier: &Results) -> Vec<ScoreChange> {
    let gone = earlier.submissions.iter().filter(|one| results.student(&one.student.id).is_none());
    let change = |SubmissionResult { student, .. }: &SubmissionResult| {
        let [before, after] = [earlier, results]
            .map(|all| all.student(&student.id).map(SubmissionResult::score_text));
        (before != after).then(|| ScoreChange { student: student.clone(), before, after })
    };
    results.submissions.iter().chain(gone).filter_map(change).collect()
}
