//! Runs a reference's unit tests, to see which there are.

use super::not_built::NotBuilt;
use super::programs::{Build, BuildKind, build_one, program_of};
use super::spec::RunSpec;
use super::unit_tests::TestRun;
use crate::build::Builder;
use crate::model::{Entry, Verdict};
use crate::sandbox::Worker;
use crate::suite::{Case, ListedTest, ProblemInfo};

/// `like` has the problem's settings.
pub fn list(
    builder: &Builder,
    worker: &mut Worker<'_>,
    reference: &Entry,
    problem: &ProblemInfo,
    like: &Case,
) -> Result<Vec<ListedTest>, NotBuilt> {
    let (program, session) = (program_of(reference, problem)?, worker.session());
    let mut listed: Vec<ListedTest> = Vec::new();
    let Some(suite) = &problem.assignment.tests else { return Ok(listed) };
    let needs_hidden_files =
        suite.command().is_some_and(|command| command.files.iter().any(|file| file.is_hidden));
    let mut failure = NotBuilt::new(Verdict::Error, "It reported no test");
    for has_hidden_files in [false, true] {
        let has_own_files = suite.all_files().any(|file| file.is_hidden == has_hidden_files);
        if !has_own_files && (has_hidden_files || suite.has_hidden_files()) {
            continue;
        }
        let kind = BuildKind { has_hidden_files, has_tests: true };
        let Build { source, runnable, .. } = build_one(builder, worker, &program, problem, kind);
        let main = source.as_ref().map(|source| &source.recipes[0].main);
        let has_hidden_main = suite.files.iter().any(|it| it.is_hidden && Some(&it.name) == main);
        let runnable = runnable?;
        let run = TestRun {
            spec: &RunSpec::new(like, &runnable, None, None),
            suite,
            has_hidden_files,
            wanted: Vec::new(),
            is_cancelled: &|| session.is_interrupted(),
        };
        match run.list(worker) {
            Ok(mut found) => {
                // A command that finds its own tests runs the visible ones with the hidden ones.
                let has_namesake = |one: &ListedTest, others: &[ListedTest]| {
                    others.iter().any(|it| it.own_name == one.own_name)
                };
                let finds_its_own = suite.command().is_some_and(|it| !it.words.mentions("{files}"));
                if finds_its_own
                    && !has_hidden_main
                    && listed.iter().all(|it| has_namesake(it, &found))
                {
                    found.retain(|test| !has_namesake(test, &listed));
                }
                listed.extend(found);
            }
            Err(cause) if needs_hidden_files && !has_hidden_files => failure = cause,
            Err(cause) => return Err(cause),
        }
    }
    if listed.is_empty() { Err(failure) } else { Ok(listed) }
}
