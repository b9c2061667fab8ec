//! The words for an outcome: a judge's verdicts for programs, and tests that pass or fail for commands.

use colored::Color;

use super::style::color_of;
use crate::model::{CaseResult, ProblemResult, Standing, Subject, Verdict};

#[derive(Clone, Copy, PartialEq)]
pub enum Wording {
    Verdicts,
    Tests,
}

/// What a report calls an outcome.
#[derive(Clone)]
pub struct OutcomeLabel {
    pub code: String,
    pub meaning: &'static str,
    pub color: Color,
}

impl Wording {
    pub fn of(subject: Subject) -> Self {
        if subject == Subject::Command { Self::Tests } else { Self::Verdicts }
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Tests { "test" } else { "case" }
    }

    pub fn verdict(self, verdict: Verdict) -> OutcomeLabel {
        let (code, meaning) = match verdict {
            _ if self == Self::Verdicts => (verdict.to_string(), verdict.meaning()),
            Verdict::Ac => ("PASS".to_owned(), "passed"),
            Verdict::Wa => ("FAIL".to_owned(), "wrong output"),
            Verdict::Re => ("FAIL".to_owned(), "wrong exit status, or a crash"),
            Verdict::Skipped | Verdict::Error => (verdict.to_string(), verdict.meaning()),
            _ => ("FAIL".to_owned(), verdict.meaning()),
        };
        OutcomeLabel { code, meaning, color: color_of(verdict) }
    }

    pub fn case(self, case: &CaseResult) -> OutcomeLabel {
        let (code, meaning, color) = match case.standing() {
            Standing::Flaky => ("FLAKY", "passed only on a later try", Color::Yellow),
            Standing::KnownFailure => ("KNOWN", "a known failure", Color::Yellow),
            Standing::UnexpectedPass => ("UNEXPECTED", "a known failure that passed", Color::Red),
            Standing::Passed | Standing::Failed | Standing::Skipped => {
                return self.verdict(case.outcome.verdict);
            }
        };
        OutcomeLabel { code: code.to_owned(), meaning, color }
    }

    /// Known failures do not fail a problem, though its verdict in the JSON names them.
    pub fn problem(self, problem: &ProblemResult) -> OutcomeLabel {
        let first =
            |holds: fn(Standing) -> bool| problem.cases.iter().find(|it| holds(it.standing()));
        let known = first(|standing| standing == Standing::KnownFailure);
        let has_failed = first(|standing| standing == Standing::Failed).is_some();
        match (first(Standing::fails_the_run), known) {
            _ if problem.verdict.needs_review() || problem.failure.is_some() => {
                self.verdict(problem.verdict)
            }
            (Some(_), _) if self == Self::Tests && has_failed => {
                OutcomeLabel { meaning: "failed", ..self.verdict(Verdict::Wa) }
            }
            (None, Some(_)) if self == Self::Tests => self.verdict(Verdict::Ac),
            (Some(case), _) | (None, Some(case)) => self.case(case),
            (None, None) => self.verdict(problem.verdict),
        }
    }
}

/// What the suite's `known_failure`, `skip` or `retries` made of this case, if anything.
pub fn standing_note(case: &CaseResult) -> Option<String> {
    let known = case.labels.known_failure.as_deref().unwrap_or_default();
    let earlier = &case.outcome.earlier_failures;
    match case.standing() {
        Standing::Passed | Standing::Failed => None,
        Standing::Skipped => case.labels.skip.clone(),
        Standing::KnownFailure => Some(known.to_owned()),
        Standing::UnexpectedPass => Some(format!(
            "It passed, but is marked as a known failure ({known}); remove its `known_failure`"
        )),
        Standing::Flaky => Some(format!(
            "It passed on try {}. The first failed: {}",
            earlier.len() + 1,
            earlier[0]
        )),
    }
}
