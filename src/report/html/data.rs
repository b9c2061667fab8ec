//! Packs results for the page. `script/data.js` describes the same shapes, and unpacks them.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::marks::{self, PackedMark};
use crate::model::{
    CaseResult, Failure, Insights, ProblemResult, Results, Subject, SubmissionResult, Verdict,
};
use crate::report::insights::would_pass;
use crate::report::usage::peak_usage;
use crate::report::wording::{OutcomeLabel, Wording, standing_note};
use crate::report::{Style, deductions, findings};
use crate::util::text::{rounded, visible, visible_lines};

/// The fields of a failure or an outcome, by name.
type Fields = BTreeMap<String, PoolIndex>;

#[derive(Serialize)]
struct PackedStudent {
    id: String,
    name: String,
    #[serde(flatten)]
    mark: PackedMark,
    /// Each file's name, language and text, and whether that is cut.
    sources: PoolIndex,
    notes: Vec<String>,
    entries: Vec<PackedEntry>,
}

/// One student's work on one problem.
#[derive(Serialize)]
struct PackedEntry {
    outcome: PoolIndex,
    program: String,
    /// The common prefix of the rerun commands. What follows it is the same for all students.
    rerun: String,
    usage: String,
    cases: Vec<PoolIndex>,
}

pub fn json(results: &Results) -> Result<String> {
    let includes_case_usage = results.subject != Subject::Class;
    let mut packer = Packer {
        pool: ValuePool::default(),
        wording: Wording::of(results.subject),
        includes_case_usage,
    };
    let students = results.submissions.iter().map(|submission| packer.student(results, submission));
    let students: Vec<_> = students.collect::<Result<_>>()?;
    let summary = json!({
        "subject": results.subject,
        "title": results.title.as_ref().map(visible),
        "date": results.date.as_ref().map(visible),
        "rerunFolder": results.rerun_folder,
        "absent": Vec::from_iter(results.absent().map(|entry| {
            visible(format!("{} {}", entry.id, entry.name.as_deref().filter(|name| *name != entry.id).unwrap_or_default()).trim_end())
        })),
        "sandbox": results.sandbox,
        "partial": results.partial,
        "notes": results.notes.iter().chain(&crate::report::refusals::notes(results)).map(visible).collect::<Vec<_>>(),
        "verdicts": verdicts(results),
        "problems": problems(results),
    });
    let (students, shared) = (serde_json::to_string(&students)?, packer.pool.into_json());
    Ok(format!(r#"{{"summary":{summary},"students":{students},"shared":{shared}}}"#))
}

/// Describes the outcomes that occur, so that the script needs no list of its own.
fn verdicts(results: &Results) -> Vec<Value> {
    let (wording, mut seen) = (Wording::of(results.subject), BTreeMap::new());
    let mut add = |label: OutcomeLabel, verdict: Verdict, is_failure: bool| {
        // A command's failures share one code, whatever their verdicts.
        let meaning = if label.code == "FAIL" { "failed" } else { label.meaning };
        seen.entry(label.code).or_insert((verdict, meaning, is_failure));
    };
    for (_, problem) in results.entries() {
        for case in &problem.cases {
            add(wording.case(case), case.outcome.verdict, case.standing().fails_the_run());
        }
        let has_failed = problem.cases.iter().any(|case| case.standing().fails_the_run());
        add(wording.problem(problem), problem.verdict, has_failed);
    }
    let mut seen = Vec::from_iter(seen);
    seen.sort_by_key(|(_, (verdict, ..))| *verdict);
    let describe = |(code, (verdict, meaning, is_failure)): (String, (Verdict, &str, bool))| {
        json!({
            "code": code,
            "meaning": meaning,
            "isFailure": is_failure,
            "needsReview": verdict.needs_review(),
        })
    };
    seen.into_iter().map(describe).collect()
}

fn problems(results: &Results) -> Vec<Value> {
    let ids = results.submissions.iter().map(|one| one.student.id.as_str());
    let indices: HashMap<&str, usize> = ids.zip(0..).collect();
    let described = results.problems.iter().enumerate().map(|(index, problem)| {
        let all = results.submissions.iter().filter_map(|one| one.problems.get(index));
        let cases = all.map(|result| &result.cases).max_by_key(|cases| cases.len());
        let column = |case: &CaseResult| {
            let title = case.labels.title.as_ref().map(visible);
            json!({"name": visible(&case.name), "title": title, "hidden": case.hidden})
        };
        json!({
            "id": visible(&problem.id),
            "number": problem.number.as_ref().map(visible),
            "title": visible(problem.title.as_ref().unwrap_or(&problem.id)),
            "users": [problem.passed_users, problem.total_users],
            "runs": [problem.passed_cases, problem.total_cases],
            "cases": cases.into_iter().flatten().map(column).collect::<Vec<_>>(),
            "insights": problem.insights.as_ref().map(|found| insights(found, &indices)),
        })
    });
    described.collect()
}

/// `indices` maps a student's id to their index in the list, which is how the page refers to them.
fn insights(insights: &Insights, indices: &HashMap<&str, usize>) -> Value {
    let students = |ids: &[String]| -> Vec<usize> {
        ids.iter().filter_map(|id| indices.get(id.as_str()).copied()).collect()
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
        "causes": Vec::from_iter(insights.causes.iter().map(|group| {
            json!({"cause": visible(&group.cause), "students": students(&group.students), "example": visible_lines(&group.example)})
        })),
        "unsetMemory": students(&insights.unset_memory),
        "wouldPass": insights.would_pass.iter().map(would_pass).collect::<Vec<_>>(),
        "sameCode": insights.same_code.iter().map(|group| students(group)).collect::<Vec<_>>(),
        "whiteSpaceOnly": students(&insights.white_space_only),
    })
}

/// A value's index in the pool.
type PoolIndex = usize;

/// Stores each distinct JSON value once. A class repeats the same inputs, causes and diffs.
#[derive(Default)]
struct ValuePool(HashMap<String, PoolIndex>);

impl ValuePool {
    fn intern(&mut self, value: &impl Serialize) -> Result<PoolIndex> {
        let next = self.0.len();
        Ok(*self.0.entry(serde_json::to_string(value)?).or_insert(next))
    }

    /// A JSON array of the values, in the order of their indices.
    fn into_json(self) -> String {
        let mut values = vec![String::new(); self.0.len()];
        for (value, index) in self.0 {
            values[index] = value;
        }
        format!("[{}]", values.join(","))
    }
}

struct Packer {
    pool: ValuePool,
    wording: Wording,
    /// False for a class, where times would make every outcome distinct and the pool huge.
    includes_case_usage: bool,
}

impl Packer {
    fn student(
        &mut self,
        results: &Results,
        submission: &SubmissionResult,
    ) -> Result<PackedStudent> {
        let author = submission.marking.shared_from.as_ref().and_then(|id| results.student(id));
        let files = author.unwrap_or(submission).sources.iter().map(|file| {
            (
                visible(&file.name),
                &file.language,
                file.text.as_deref().map(visible_lines),
                file.is_cut,
            )
        });
        let sources = self.pool.intern(&Vec::from_iter(files))?;
        let entries = submission.problems.iter().map(|problem| self.entry(problem));
        Ok(PackedStudent {
            id: visible(&submission.student.id),
            name: marks::name(results, submission),
            mark: PackedMark::of(submission),
            sources,
            notes: submission.notes.iter().map(visible).collect(),
            entries: entries.collect::<Result<_>>()?,
        })
    }

    fn entry(&mut self, problem: &ProblemResult) -> Result<PackedEntry> {
        let rerun = rerun_start(problem);
        let mut fields = self.failure(problem.failure.as_ref(), rerun)?;
        let grade = (
            self.wording.problem(problem).code,
            problem.score.map(rounded),
            rounded(problem.max_score),
        );
        fields.insert("grade".into(), self.pool.intern(&grade)?);
        if !problem.deductions.is_empty() {
            let broken = problem.deductions.iter().map(|one| (deductions::title(one), &one.reason));
            fields.insert("deductions".into(), self.pool.intern(&Vec::from_iter(broken))?);
        }
        let found = findings::sections(&problem.findings, Style::PLAIN);
        if !found.is_empty() {
            let found = found.iter().map(|(title, body)| (visible(title), body));
            fields.insert("findings".into(), self.pool.intern(&Vec::from_iter(found))?);
        }
        let cases = problem.cases.iter().map(|case| self.case(case, rerun));
        Ok(PackedEntry {
            cases: cases.collect::<Result<_>>()?,
            outcome: self.pool.intern(&fields)?,
            program: problem.program.as_ref().map(visible).unwrap_or_default(),
            rerun: rerun.to_owned(),
            usage: usage(&problem.cases),
        })
    }

    fn case(&mut self, case: &CaseResult, rerun_start: &str) -> Result<PoolIndex> {
        let mut fields = self.failure(case.outcome.failure.as_deref(), rerun_start)?;
        if let Some(note) = standing_note(case) {
            fields.insert("note".into(), self.pool.intern(&visible(note))?);
        }
        if let Some(hint) = case.labels.hint.as_ref().filter(|_| case.outcome.failure.is_none()) {
            fields.insert("note".into(), self.pool.intern(&format!("Hint: {hint}"))?);
        }
        let grade = (self.wording.case(case).code, rounded(case.score), rounded(case.max_score));
        fields.insert("grade".into(), self.pool.intern(&grade)?);
        if let Some(mismatch) = &case.outcome.mismatch {
            fields.insert("mismatch".into(), self.pool.intern(mismatch)?);
        }
        if self.includes_case_usage {
            fields.insert("usage".into(), self.pool.intern(&usage(std::slice::from_ref(case)))?);
        }
        self.pool.intern(&fields)
    }

    /// Packs every field of a failure, so that a new field needs no change here.
    fn failure(&mut self, failure: Option<&Failure>, rerun_start: &str) -> Result<Fields> {
        let Some(failure) = failure else { return Ok(Fields::new()) };
        let mut fields = Fields::new();
        for (name, value) in serde_json::to_value(failure)?.as_object().into_iter().flatten() {
            let shared = match name.as_str() {
                "rerun" => self.pool.intern(&&failure.rerun[rerun_start.len()..])?,
                // Staff have the rerun command, and a student's page has this line in its place.
                "by_hand" => continue,
                "diff" => self.diff(failure)?,
                "also" => {
                    let others = failure.also.iter().map(|other| {
                        let fields = self.failure(Some(other), "")?;
                        self.pool.intern(&fields)
                    });
                    let others: Vec<PoolIndex> = others.collect::<Result<_>>()?;
                    self.pool.intern(&others)?
                }
                _ => self.pool.intern(value)?,
            };
            fields.insert(name.clone(), shared);
        }
        Ok(fields)
    }

    /// Pools each row separately, since different wrong outputs share their expected rows.
    fn diff(&mut self, failure: &Failure) -> Result<PoolIndex> {
        let rows = failure.diff.iter().map(|row| {
            self.pool.intern(&(
                row.side,
                row.line,
                &row.before,
                &row.changed,
                &row.after,
                u8::from(row.starts_hunk),
            ))
        });
        let rows: Vec<PoolIndex> = rows.collect::<Result<_>>()?;
        self.pool.intern(&rows)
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

fn usage(cases: &[CaseResult]) -> String {
    peak_usage(cases).map(|(cpu, memory)| format!("{cpu} CPU, {memory}")).unwrap_or_default()
}
