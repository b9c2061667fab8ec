//! A program whose cases have run, while more is found out about it.

use crate::judge::{BuiltPrograms, CachedOutcomes, RunSpec};
use crate::model::{Entry, Findings, ProblemResult, Program, SourceProgram};
use crate::suite::Problem;
use crate::util::digest;

pub struct JudgedProgram<'a> {
    pub problem: &'a Problem,
    pub entry: &'a Entry,
    pub built: BuiltPrograms,
    pub result: &'a mut ProblemResult,
    cached: Option<CachedOutcomes<'a>>,
    /// A digest of the program, the cases and their outcomes.
    key: String,
}

pub fn suite_digest(problem: &Problem) -> String {
    let case = |case| RunSpec::without_programs(problem, case);
    digest::of(&Vec::from_iter(
        problem.cases.iter().map(|it| (&it.name, it.scoring.is_hidden, case(it))),
    ))
}

impl<'a> JudgedProgram<'a> {
    /// `None` for a command, and for work that a person must look at first.
    pub fn new(
        (problem, suite_digest): (&'a Problem, &str),
        entry: &'a Entry,
        result: &'a mut ProblemResult,
        (built, cached): (BuiltPrograms, Option<CachedOutcomes<'a>>),
    ) -> Option<Self> {
        let outcomes =
            result.cases.iter().map(|case| (case.outcome.verdict, &case.outcome.output_digest));
        let key = digest::of(&(built.digest(), suite_digest, Vec::from_iter(outcomes)));
        let is_wanted = !entry.is_command() && !result.verdict.needs_review();
        is_wanted.then_some(Self { problem, entry, built, result, cached, key })
    }

    pub fn source(&self) -> Option<&'a SourceProgram> {
        let Entry::Program(Program::Source(source)) = self.entry else { return None };
        source.with_fallback().nth(self.built.runnable().is_fallback().into())
    }

    /// What an earlier grading found out. `how` names the search, and all else that it depends on.
    pub fn saved(&self, how: &str) -> Option<Findings> {
        self.cached.as_ref()?.findings(&digest::of(&(&self.key, how)))
    }

    pub fn save(&self, how: &str, findings: &Findings) {
        if let Some(cached) = &self.cached {
            cached.save_findings(digest::of(&(&self.key, how)), findings.clone());
        }
    }
}
