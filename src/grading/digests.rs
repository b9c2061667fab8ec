//! Digests that tell whether two sets of results are about the same suite or the same programs.
//! They cover content and no path, so that two checkouts agree.

use serde_json::{Value, json};

use crate::judge::{CaseFile, RunSpec};
use crate::model::{BuildRecipe, Entry, Program, Shard, ShardIndex, Submission};
use crate::suite::Problem;
use crate::util::{digest, text};
use crate::workspace::Workspace;

pub fn of_suite(workspace: &Workspace<'_>, problems: &[Problem]) -> String {
    // These tables shape every build and run. The others are in each case's `RunSpec`.
    let written = workspace.config.as_written().unwrap_or_default();
    let tables = ["languages", "sandbox", "build"].map(|name| written.get(name));
    let describe = |problem: &Problem| {
        let cases: Vec<_> = problem
            .cases
            .iter()
            .map(|case| digest::of(&RunSpec::without_programs(problem, case)))
            .collect();
        let checkers = problem.checker.iter().chain(&problem.info.interactor);
        let programs = checkers.map(|checker| {
            workspace.setter_program(&checker.program).ok().map(|program| of_program(&program))
        });
        (problem.rubric(), problem.is_partial, cases, programs.collect::<Vec<_>>())
    };
    digest::of(&(tables, problems.iter().map(describe).collect::<Vec<_>>()))
}

/// The shard with this index, of the work that these problems and submissions make up.
pub fn describe_shard(
    share: ShardIndex,
    workspace: &Workspace<'_>,
    problems: &[Problem],
    submissions: &[Submission],
) -> Shard {
    let of_entry = |entry: &Entry| match entry {
        Entry::Program(program) => of_program(program),
        Entry::Missing => json!("missing"),
        Entry::Unclear(_) => json!("unclear"),
    };
    let programs = submissions
        .iter()
        .map(|one| json!([one.student, Value::from_iter(one.entries.iter().map(of_entry))]));
    Shard {
        share,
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
        let files = recipe
            .files()
            .map(|name| json!([name.to_string_lossy(), CaseFile(&recipe.folder.join(name))]));
        json!([recipe.language.id, Value::from_iter(files)])
    };
    match program {
        Program::Builtin(id) => json!(id),
        // What it runs is the user's to build, and no two builds need be the same.
        Program::Command { words, .. } => words.iter().map(text::path).collect(),
        Program::Source(source) => source.recipes.iter().map(of_recipe).collect(),
    }
}
