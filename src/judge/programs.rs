//! Builds all that is needed to run one program on one problem's cases.

use super::sandbox_hints::build_hint;
use super::spec::RunSpec;
use crate::build::{BuildFailure, Builder, Runnable};
use crate::model::{BuildRecipe, Entry, Failure, Program, Verdict};
use crate::sandbox::Worker;
use crate::suite::{Case, Checker, Problem};
use crate::util::text;

pub struct BuiltPrograms {
    pub runnable: Runnable,
    pub checker: Option<(Checker, Runnable)>,
    pub interactor: Option<(Checker, Runnable)>,
}

/// Why no case can run, with the verdict that they all get.
pub struct NotBuilt {
    pub verdict: Verdict,
    pub failure: Box<Failure>,
}

pub type BuildResult = Result<BuiltPrograms, NotBuilt>;

impl BuiltPrograms {
    pub fn spec<'a>(&'a self, case: &'a Case) -> RunSpec<'a> {
        let [checker, interactor] = [&self.checker, &self.interactor]
            .map(|one| one.as_ref().map(|(how, built)| (how, built)));
        let mut spec = RunSpec::new(case, &self.runnable, checker, interactor);
        if !self.runnable.is_command() {
            spec.hide_answers(case);
        }
        spec
    }
}

impl NotBuilt {
    pub fn new(verdict: Verdict, cause: impl Into<String>) -> Self {
        Self { verdict, failure: Box::new(Failure::because(cause)) }
    }
}

pub fn build_entry(
    builder: &Builder,
    worker: &mut Worker<'_>,
    entry: &Entry,
    problem: &Problem,
) -> Result<Runnable, NotBuilt> {
    let program = match entry {
        Entry::Program(program) => program,
        Entry::Unclear(cause) => return Err(NotBuilt::new(Verdict::Unclear, cause)),
        Entry::Missing => {
            let id = text::visible(&problem.info.id);
            let cause = format!("Nothing was handed in: no file or folder is named after {id}");
            return Err(NotBuilt::new(Verdict::Missing, cause));
        }
    };
    if let Some(limit) =
        problem.info.max_source_bytes().filter(|limit| source_bytes(program) > *limit)
    {
        let cause = format!("The source code is over the problem's limit of {}", text::size(limit));
        return Err(NotBuilt::new(Verdict::Ce, cause));
    }
    let names: Vec<&str> = problem.info.names().collect();
    builder.build(worker, program, &names).map_err(|failure| match failure {
        BuildFailure::Unclear(cause) => NotBuilt::new(Verdict::Unclear, cause),
        BuildFailure::Broken(cause) => NotBuilt::new(Verdict::Error, cause),
        BuildFailure::Rejected { cause, messages } => {
            let hints = Vec::from_iter(build_hint(&messages, worker.session().level()));
            let failure = Failure { hints, messages, ..Failure::because(cause.to_string()) };
            NotBuilt { verdict: Verdict::Ce, failure: Box::new(failure) }
        }
    })
}

/// Counts only the files that are surely the program's, since a folder may hold other problems' too.
fn source_bytes(program: &Program) -> u64 {
    let Program::Source(source) = program else { return 0 };
    let bytes = |recipe: &BuildRecipe| {
        let paths =
            recipe.compiled.iter().chain([&recipe.main]).map(|name| recipe.folder.join(name));
        paths.flat_map(std::fs::metadata).map(|file| file.len()).sum()
    };
    source.recipes.iter().map(bytes).min().unwrap_or(0)
}
