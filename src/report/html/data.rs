//! Packs results for the page. `script/data.js` describes the same shapes, and unpacks them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::pool::{PoolIndex, ValuePool};
use crate::model::{
    CaseResult, Failure, Insights, ProblemResult, Results, Subject, SubmissionResult, Verdict,
};
use crate::util::text::{self, rounded, visible};

/// The fields of a failure or an outcome, by name.
type Fields = BTreeMap<String, PoolIndex>;

#[derive(Serialize)]
struct PackedStudent {
    id: String,
    name: String,
    late: bool,
    score: Option<f64>,
    max: f64,
    notes: Vec<String>,
    entries: Vec<PackedEntry>,
}

/// One student's work on one problem.
#[derive(Serialize)]
struct PackedEntry {
    outcome: PoolIndex,
    program: String,
    /// How each of the rerun commands starts. The rest is then alike for all students.
    rerun: String,
    usage: String,
    cases: Vec<PoolIndex>,
}

pub fn json(results: &Results) -> Result<String> {
    let mut packer =
        Packer { pool: ValuePool::default(), measures_cases: results.subject != Subject::Class };
    let students: Vec<_> =
        results.submissions.iter().map(|one| packer.student(one)).collect::<Result<_>>()?;
    let summary = json!({
        "subject": results.subject,
        "sandbox": results.sandbox,
        "partial": results.partial,
        "notes": results.notes.iter().map(visible).collect::<Vec<_>>(),
        "verdicts": verdicts(results),
        "problems": problems(results),
    });
    let (students, shared) = (serde_json::to_string(&students)?, packer.pool.into_json());
    Ok(format!(r#"{{"summary":{summary},"students":{students},"shared":{shared}}}"#))
}

/// Those that occur, so that the script needs no list of its own.
fn verdicts(results: &Results) -> Vec<Value> {
    let mut seen = BTreeSet::new();
    for (_, problem) in results.entries() {
        seen.insert(problem.verdict);
        seen.extend(problem.cases.iter().map(|case| case.outcome.verdict));
    }
    let describe = |verdict: Verdict| {
        json!({
            "code": verdict,
            "meaning": verdict.meaning(),
            "isFailure": verdict.is_failure(),
            "needsAPerson": verdict.needs_a_person(),
        })
    };
    seen.into_iter().map(describe).collect()
}

fn problems(results: &Results) -> Vec<Value> {
    let ids = results.submissions.iter().map(|one| one.student.id.as_str());
    let places: HashMap<&str, usize> = ids.zip(0..).collect();
    let described = results.problems.iter().enumerate().map(|(index, problem)| {
        let all = results.submissions.iter().filter_map(|one| one.problems.get(index));
        let cases = all.map(|result| &result.cases).max_by_key(|cases| cases.len());
        let column =
            |case: &CaseResult| json!({"name": visible(&case.name), "hidden": case.hidden});
        json!({
            "id": visible(&problem.id),
            "number": problem.number.as_ref().map(visible),
            "title": visible(problem.title.as_ref().unwrap_or(&problem.id)),
            "users": [problem.passed_users, problem.total_users],
            "runs": [problem.passed_cases, problem.total_cases],
            "cases": cases.into_iter().flatten().map(column).collect::<Vec<_>>(),
            "insights": problem.insights.as_ref().map(|found| insights(found, &places)),
        })
    });
    described.collect()
}

/// Students are given by their place in the list.
fn insights(insights: &Insights, places: &HashMap<&str, usize>) -> Value {
    let students = |ids: &[String]| -> Vec<usize> {
        ids.iter().filter_map(|id| places.get(id.as_str()).copied()).collect()
    };
    let rates = insights.cases.iter().map(|case| [case.passed_users, case.total_users]);
    let groups = insights.shared_outputs.iter().map(|group| {
        json!({
            "case": visible(&group.case),
            "students": students(&group.students),
            "cause": visible(&group.cause),
            "suspect": group.suspect,
        })
    });
    json!({
        "rates": rates.collect::<Vec<_>>(),
        "groups": groups.collect::<Vec<_>>(),
        "whiteSpaceOnly": students(&insights.white_space_only),
    })
}

struct Packer {
    pool: ValuePool,
    /// Off for a class, where times would make every outcome a distinct one.
    measures_cases: bool,
}

impl Packer {
    fn student(&mut self, submission: &SubmissionResult) -> Result<PackedStudent> {
        let entries = submission.problems.iter().map(|problem| self.entry(problem));
        Ok(PackedStudent {
            id: visible(&submission.student.id),
            name: submission.student.name.as_ref().map(visible).unwrap_or_default(),
            late: submission.student.late,
            score: submission.score.map(rounded),
            max: rounded(submission.max_score),
            notes: submission.notes.iter().map(visible).collect(),
            entries: entries.collect::<Result<_>>()?,
        })
    }

    fn entry(&mut self, problem: &ProblemResult) -> Result<PackedEntry> {
        let rerun = rerun_start(problem);
        let mut fields = self.failure(problem.failure.as_ref(), rerun)?;
        self.grade(&mut fields, problem.verdict, problem.score, problem.max_score)?;
        let cases = problem.cases.iter().map(|case| self.case(case, rerun));
        Ok(PackedEntry {
            cases: cases.collect::<Result<_>>()?,
            outcome: self.pool.share(&fields)?,
            program: problem.program.as_ref().map(visible).unwrap_or_default(),
            rerun: rerun.to_owned(),
            usage: peak_usage(&problem.cases),
        })
    }

    fn case(&mut self, case: &CaseResult, rerun_start: &str) -> Result<PoolIndex> {
        let mut fields = self.failure(case.outcome.failure.as_deref(), rerun_start)?;
        self.grade(&mut fields, case.outcome.verdict, Some(case.score), case.max_score)?;
        if let Some(mismatch) = &case.outcome.mismatch {
            fields.insert("mismatch".into(), self.pool.share(mismatch)?);
        }
        if self.measures_cases {
            fields.insert("usage".into(), self.pool.share(&peak_usage([case]))?);
        }
        self.pool.share(&fields)
    }

    fn grade(
        &mut self,
        fields: &mut Fields,
        verdict: Verdict,
        score: Option<f64>,
        max_score: f64,
    ) -> Result<()> {
        let grade = (verdict, score.map(rounded), rounded(max_score));
        fields.insert("grade".into(), self.pool.share(&grade)?);
        Ok(())
    }

    /// Takes whatever fields a failure has, so that a new one needs no change here.
    fn failure(&mut self, failure: Option<&Failure>, rerun_start: &str) -> Result<Fields> {
        let Some(failure) = failure else { return Ok(Fields::new()) };
        let mut fields = Fields::new();
        for (name, value) in serde_json::to_value(failure)?.as_object().into_iter().flatten() {
            let shared = match name.as_str() {
                "rerun" => self.pool.share(&&failure.rerun[rerun_start.len()..])?,
                "diff" => self.diff(failure)?,
                _ => self.pool.share(value)?,
            };
            fields.insert(name.clone(), shared);
        }
        Ok(fields)
    }

    /// Row by row, since different wrong outputs still have the expected rows in common.
    fn diff(&mut self, failure: &Failure) -> Result<PoolIndex> {
        let rows = failure.diff.iter().map(|row| {
            self.pool.share(&(row.side, row.line, &row.before, &row.changed, &row.after))
        });
        let rows: Vec<PoolIndex> = rows.collect::<Result<_>>()?;
        self.pool.share(&rows)
    }
}

/// What all of a problem's rerun commands start with, up to the name of the case.
fn rerun_start(problem: &ProblemResult) -> &str {
    let of_cases = problem.cases.iter().filter_map(|case| case.outcome.failure.as_deref());
    let failures = of_cases.chain(&problem.failure);
    let mut commands = failures.map(|one| one.rerun.as_str()).filter(|rerun| !rerun.is_empty());
    let first = commands.next().unwrap_or_default();
    let start = first.split_once(" --case").map_or(first, |(start, _)| start);
    if commands.all(|command| command.starts_with(start)) { start } else { "" }
}

/// The most that any of the cases took. Empty if none ran, or if the figures were redacted.
fn peak_usage<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> String {
    let (cpu, memory_kib) =
        cases.into_iter().fold((Duration::ZERO, 0), |(cpu, memory_kib), case| {
            (case.outcome.cpu().max(cpu), case.outcome.memory_kib.max(memory_kib))
        });
    if memory_kib == 0 {
        return String::new();
    }
    format!("{} CPU, {}", text::duration(cpu), text::size(memory_kib.saturating_mul(1024)))
}
