//! Digests that tell whether two sets of results are about the same suite or the same programs.
//! They cover content and no path, so that two checkouts agree.

use serde_json::{Value, json};

use crate::build::data_digests;
use crate::judge::RunSpec;
use crate::model::{BuildRecipe, Entry, Program, Shard, ShardIndex, Submission};
use crate::suite::{Content, Problem};
use crate::util::{digest, text};
use crate::workspace::Workspace;

pub fn of_suite(workspace: &Workspace<'_>, problems: &[Problem]) -> String {
    // These tables shape every build and run. The others are in each case's `RunSpec`.
    let written = workspace.config.as_written().unwrap_or_default();
    let tables = ["languages", "sandbox", "build"].map(|name| written.get(name));
    let describe = |problem: &Problem| {
        let of_case = |case| digest::of(&RunSpec::without_programs(problem, case));
        let cases: Vec<_> = problem.cases.iter().map(of_case).collect();
        let checkers = problem.checker.iter().chain(&problem.info.interactor);
        let found = checkers.map(|checker| workspace.setter_program(&checker.program).ok());
        let programs: Vec<_> = found.map(|program| program.as_ref().map(of_program)).collect();
        // Without an assignment, the digest stays what it was in released results.
        let programs =
            programs.into_iter().chain(problem.info.assignment.digest().map(|it| Some(it.into())));
        let programs = programs.chain(problem.info.give_up_after.map(|count| Some(count.into())));
        (problem.rubric(), problem.is_partial, cases, Vec::from_iter(programs))
    };
    digest::of(&(tables, problems.iter().map(describe).collect::<Vec<_>>()))
}

/// The shard with this index, of the work that these problems and submissions make up.
pub fn describe_shard(
    position: ShardIndex,
    workspace: &Workspace<'_>,
    problems: &[Problem],
    submissions: &[Submission],
) -> Shard {
    let of_entry = |entry: &Entry| match entry {
        Entry::Program(program @ Program::Source(source)) if !source.data.is_empty() => {
            json!([of_program(program), data_digests(&source.data)])
        }
        Entry::Program(program) => of_program(program),
        Entry::Missing { .. } => json!("missing"),
        Entry::Unclear(_) => json!("unclear"),
    };
    let entries = |one: &Submission| Value::from_iter(one.entries.iter().map(of_entry));
    let programs = submissions.iter().map(|one| json!([one.student, entries(one)]));
    Shard {
        position,
        suite: format!("{}-{}", env!("CARGO_PKG_VERSION"), of_suite(workspace, problems)),
        programs: digest::of(&Value::from_iter(programs)),
        partial: problems.iter().any(|problem| problem.is_partial),
        fail_fast: false,
        rubrics: Vec::new(),
        warnings: Vec::new(),
    }
}

fn of_program(program: &Program) -> Value {
    let of_recipe = |recipe: &BuildRecipe| {
        let files = recipe.files().map(|name| (name.to_string_lossy(), recipe.path_of(name)));
        let files = files.map(|(name, path)| json!([name, Content::File(&path)]));
        json!([recipe.language.id, Value::from_iter(files)])
    };
    match program {
        Program::Builtin(id) => json!(id),
        // Only its words count, since each machine may have its own build of the executable.
        Program::Command(words) => words.iter().map(text::path).collect(),
        // Each case's own command is a part of the suite's digest.
        Program::StoredCommand(_) => json!("stored"),
        Program::Source(source) => {
            source.with_fallback().flat_map(|one| &one.recipes).map(of_recipe).collect()
        }
    }
}
