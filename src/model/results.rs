//! What a run found, in the form that is saved as JSON. Every report is made from this alone.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deduction::Deduction;
use super::findings::{Findings, HiddenDetail};
use super::insights::Insights;
use super::marking::{Adjustment, Marking, RosterEntry, SourceFile};
use super::outcome::{Failure, Outcome, Verdict, rounded, rounded_if_any};
use super::policy::MarkingPolicy;
use super::rubric::CaseLabels;
use super::settings::SandboxLevel;
use super::shard::Shard;
use super::student::Student;
use crate::util::machine::Machine;
use crate::util::text;

/// Raised only when an older grader would misread the file.
pub const FORMAT: u32 = 1;

/// What `run` and `grade` found. Later releases may add fields, verdicts and kinds.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "grader results")]
pub struct Results {
    #[schemars(range(min = 1, max = FORMAT))]
    pub format: u32,
    pub subject: Subject,
    /// The suite's `title`, or else the name of its folder. Only `grade` writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The day of the grading, such as `2026-10-05`. Only `grade` writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The folder that the rerun commands must be run in, if they need one. Only `grade` writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun_folder: Option<String>,
    /// The weakest sandbox level that was used.
    pub sandbox: SandboxLevel,
    /// Whether cases were left out or skipped, so that the scores are not final.
    pub partial: bool,
    /// Whether hidden cases show only what students may see.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
    /// What students see of a hidden case.
    #[serde(default, skip_serializing_if = "HiddenDetail::is_default")]
    pub hidden_detail: HiddenDetail,
    /// A digest of the cases and their settings. Only `grade` writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases_digest: Option<String>,
    /// Where the programs ran. Merged results can have several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<Machine>,
    /// Present if this is one part of the work, still to be merged with the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The names of the folders and archives that a class was read from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<String>,
    /// Guesses about a download as a whole, and files that belong to no student.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The suite's deadline and criteria.
    #[serde(default, skip_serializing_if = "MarkingPolicy::is_empty")]
    pub policy: MarkingPolicy,
    /// The adjustments that the scores have in them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<Adjustment>,
    /// The students in the gradebook.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roster: Vec<RosterEntry>,
    pub problems: Vec<ProblemSummary>,
    pub submissions: Vec<SubmissionResult>,
}

/// What was judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Reference,
    Program,
    Command,
    Class,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProblemSummary {
    pub id: String,
    pub number: Option<String>,
    pub title: Option<String>,
    /// The students with every case `AC`.
    pub passed_users: usize,
    /// The students who handed something in for it.
    pub total_users: usize,
    pub passed_cases: usize,
    pub total_cases: usize,
    /// Only for a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub insights: Option<Insights>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionResult {
    #[serde(flatten)]
    pub student: Student,
    /// The total score. Null until a person has settled all that is open.
    #[serde(serialize_with = "rounded_if_any")]
    pub score: Option<f64>,
    #[serde(serialize_with = "rounded")]
    pub max_score: f64,
    /// Saved so that a gradebook filled from the file scales the score before it is rounded.
    pub unrounded_score: Option<f64>,
    /// The cases' points, before rules, adjustments and lateness.
    #[serde(default, serialize_with = "rounded_if_any", skip_serializing_if = "Option::is_none")]
    pub raw_score: Option<f64>,
    /// The points that lateness took.
    #[serde(default, serialize_with = "rounded_if_any", skip_serializing_if = "Option::is_none")]
    pub late_penalty: Option<f64>,
    #[serde(flatten)]
    pub marking: Marking,
    /// How this student was graded differently, such as with more time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rulings: Vec<String>,
    /// A short digest of the student's files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The `version` that staff had before them when they last gave points by hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marked_version: Option<String>,
    /// The `version` that `submitted` in the adjustments was given for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timed_version: Option<String>,
    /// This submission's sandbox level, if it is stronger than the top-level `sandbox`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<SandboxLevel>,
    pub notes: Vec<String>,
    pub problems: Vec<ProblemResult>,
    /// The problems as graded, while `problems` holds the work of another member of the group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_problems: Option<Vec<ProblemResult>>,
    /// The student's files. Only `grade` writes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProblemResult {
    pub id: String,
    /// `ERROR` if any case has it, or else the verdict of the first failing case.
    pub verdict: Verdict,
    /// Null, never 0, after `ERROR` or `UNCLEAR`, until an adjustment settles it.
    #[serde(serialize_with = "rounded_if_any")]
    pub score: Option<f64>,
    /// The score before `deductions`. Results of the first release lack it.
    #[serde(default, serialize_with = "rounded_if_any", skip_serializing_if = "Option::is_none")]
    pub raw_score: Option<f64>,
    /// The score before adjustments, not rounded. Results of the first release lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured_score: Option<f64>,
    /// One for each rule that the program breaks.
    #[serde(default)]
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    pub deductions: Vec<Deduction>,
    #[serde(serialize_with = "rounded")]
    pub max_score: f64,
    pub program: Option<String>,
    pub language: Option<String>,
    /// A digest of the code without comments, spacing and names. A tiny program has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code_digest: Option<String>,
    /// Why no case could run. The cases then have the problem's verdict and no failure of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Only in a shard: a doubt about which file is the program. The verdict becomes `UNCLEAR` if
    /// every shard has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Failure>,
    #[serde(flatten)]
    pub findings: Findings,
    pub cases: Vec<CaseResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    #[serde(flatten)]
    pub labels: CaseLabels,
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(serialize_with = "rounded")]
    pub score: f64,
    #[serde(serialize_with = "rounded")]
    pub max_score: f64,
    /// Whether students see only what `hidden_detail` says.
    pub hidden: bool,
    /// Whether the outcome was saved by an earlier grading.
    pub reused: bool,
    /// Whether it passed only on a later try.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// Whether it earns nothing, since a group that it requires has failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
}

/// What a case's outcome means for the run, given what the suite says about the case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Passed,
    Flaky,
    Failed,
    /// It is marked as a known failure, and has passed.
    UnexpectedPass,
    KnownFailure,
    Skipped,
}

impl Standing {
    pub fn of(labels: &CaseLabels, outcome: &Outcome) -> Self {
        let is_known = labels.known_failure.is_some();
        match outcome.verdict {
            Verdict::Skipped => Self::Skipped,
            Verdict::Ac if !outcome.earlier_failures.is_empty() => Self::Flaky,
            Verdict::Ac if is_known => Self::UnexpectedPass,
            Verdict::Ac => Self::Passed,
            // Without a run of its own, nothing shows that the case failed in the known way.
            Verdict::Ce | Verdict::Missing | Verdict::Unclear | Verdict::Error => Self::Failed,
            _ if is_known => Self::KnownFailure,
            _ => Self::Failed,
        }
    }

    pub fn fails_the_run(self) -> bool {
        matches!(self, Self::Failed | Self::UnexpectedPass)
    }
}

impl CaseResult {
    pub fn standing(&self) -> Standing {
        Standing::of(&self.labels, &self.outcome)
    }
}

impl Results {
    /// Each problem's result, with its submission.
    pub fn entries(&self) -> impl Iterator<Item = (&SubmissionResult, &ProblemResult)> {
        self.submissions.iter().flat_map(|one| std::iter::repeat(one).zip(&one.problems))
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.cases().map(|case| &case.outcome)
    }

    pub fn cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.entries().flat_map(|(_, problem)| &problem.cases)
    }

    /// Whether cases that count were not run, as after `--fail-fast`. A class skips only those that
    /// cannot change a mark.
    pub fn has_skipped_cases(&self) -> bool {
        self.subject != Subject::Class
            && self
                .cases()
                .any(|case| case.standing() == Standing::Skipped && case.labels.skip.is_none())
    }

    /// The problems that a person must still look at.
    pub fn unsettled(&self) -> impl Iterator<Item = (&SubmissionResult, &ProblemResult)> {
        self.entries().filter(|(one, problem)| {
            let is_settled =
                problem.score.or(one.score).is_some() && !one.marking.breakdown.is_empty();
            problem.verdict.needs_review() && !is_settled
        })
    }

    /// Leaves out those that it has already.
    pub fn add_notes(&mut self, notes: impl IntoIterator<Item = String>) {
        for note in notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    pub fn has_errors(&self) -> bool {
        self.unsettled().any(|(_, problem)| problem.verdict == Verdict::Error)
    }

    /// Those on the roster who handed nothing in.
    pub fn absent(&self) -> impl Iterator<Item = &RosterEntry> {
        self.roster
            .iter()
            .filter(|entry| self.submission_of(entry).is_none_or(SubmissionResult::is_empty))
    }

    pub fn submission_of(&self, entry: &RosterEntry) -> Option<&SubmissionResult> {
        match &entry.submission {
            Some(id) => self.student(id),
            None => self.student(&entry.id).filter(|one| one.marking.is_added),
        }
    }

    /// Sorts in natural order, so that `s2` comes before `s10`, as when a class is read.
    pub fn sort_students(&mut self) {
        self.submissions.sort_by(|a, b| {
            let (a, b) = (&a.student.id, &b.student.id);
            alphanumeric_sort::compare_str(a, b).then_with(|| a.cmp(b))
        });
    }

    pub fn has(&self, matches: impl Fn(Verdict) -> bool) -> bool {
        self.entries().any(|(_, problem)| matches(problem.verdict))
    }

    pub fn students(&self) -> impl Iterator<Item = &Student> + Clone {
        self.submissions.iter().map(|submission| &submission.student)
    }

    pub fn student(&self, id: &str) -> Option<&SubmissionResult> {
        self.submissions.iter().find(|submission| submission.student.id == id)
    }
}

impl SubmissionResult {
    pub fn score_text(&self) -> String {
        text::score(self.score, self.max_score)
    }

    pub fn has_work(&self) -> bool {
        self.problems.iter().any(|problem| problem.verdict != Verdict::Missing)
    }

    /// Whether nothing was handed in, and staff gave no points either.
    pub fn is_empty(&self) -> bool {
        !self.has_work() && self.marking.breakdown.is_empty()
    }
}

impl ProblemResult {
    pub fn passed_cases(&self) -> usize {
        self.cases.iter().filter(|case| case.outcome.verdict == Verdict::Ac).count()
    }

    /// The cases that count against the program, the visible ones first.
    pub fn failed_cases(&self) -> impl Iterator<Item = &CaseResult> + Clone {
        let failed = self.cases.iter().filter(|case| case.standing() == Standing::Failed);
        failed.clone().filter(|case| !case.hidden).chain(failed.filter(|case| case.hidden))
    }

    /// All but those that the suite skips.
    pub fn total_cases(&self) -> usize {
        self.cases.iter().filter(|case| case.labels.skip.is_none()).count()
    }
}
