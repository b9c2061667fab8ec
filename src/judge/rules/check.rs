//! What the checks of all rules work with.

use crate::build::{BuildFailure, Builder, Runnable};
use crate::judge::cache::OutcomeCache;
use crate::judge::programs::{Build, BuiltPrograms};
use crate::model::{CodeFile, Language, Program, SourceProgram, Verdict};
use crate::sandbox::Worker;
use crate::suite::Problem;

const PLACES_SHOWN: usize = 5;

/// How the rule is broken, if it is. The error says why that cannot be told.
pub type RuleBreach = Result<Option<String>, String>;

pub struct RuleCheck<'a> {
    pub builder: &'a Builder,
    pub programs: &'a BuiltPrograms,
    pub problem: &'a Problem,
    /// One for each of the problem's cases.
    pub verdicts: &'a [Verdict],
    pub cache: Option<&'a OutcomeCache>,
}

impl RuleCheck<'_> {
    /// The builds that have succeeded, the visible ones first.
    pub(super) fn builds(&self) -> impl Iterator<Item = (&Build, &SourceProgram)> {
        let built = self.programs.builds.iter().filter(|build| build.runnable.is_ok());
        built.filter_map(|build| Some((build, build.source.as_ref()?)))
    }

    pub(super) fn code(&self) -> &[CodeFile] {
        self.builds().next().map_or(&[], |(_, source)| &source.code)
    }

    /// Builds the program once more, in the way that a rule needs.
    pub(super) fn build(
        &self,
        worker: &mut Worker<'_>,
        source: SourceProgram,
    ) -> Result<Runnable, BuildFailure> {
        let program = Program::Source(SourceProgram { fallback: None, ..source });
        self.builder.build(worker, &program, &Vec::from_iter(self.problem.info.names()))
    }

    /// For a language to which a rule does not apply. That is meant only if the problem lists it
    /// beside one to which the rule does.
    pub(super) fn not_applicable(
        &self,
        language: &Language,
        applies_to: fn(&Language) -> bool,
    ) -> RuleBreach {
        let is_meant =
            self.problem.info.assignment.languages.iter().any(|listed| applies_to(listed));
        let fix = "list the languages that students may use in `language`, or drop the rule";
        if is_meant {
            Ok(None)
        } else {
            Err(format!("it knows no way to check {}; {fix}", language.name))
        }
    }
}

/// A sentence, and the first few of the places below it.
pub fn with_places(sentence: String, mut places: Vec<String>) -> String {
    if places.len() > PLACES_SHOWN + 1 {
        let more = places.split_off(PLACES_SHOWN).len();
        places.push(format!("and {more} more"));
    }
    [vec![sentence], places].concat().join("\n")
}
