//! The suite's digest as the first release wrote it, so that `--student` can still add to its results.
//!
//! It hashed `Debug` output, which is spelled out here so that today's types are free to change.

use std::path::PathBuf;

use crate::config::Config;
use crate::judge::files_below;
use crate::model::{Comparison, Language, Program, RunSettings};
use crate::suite::{Case, CaseOptions, Expectation, Problem};
use crate::util::{digest, files};
use crate::workspace::Workspace;

pub fn cases_digest(workspace: &Workspace<'_>, problems: &[Problem]) -> Option<String> {
    let Config { sandbox, build, root, .. } = &workspace.config;
    let languages = workspace.config.legacy_languages().ok()?;
    let mut lines =
        vec![format!("{:?}", (sandbox.processes, sandbox.scratch, build.time, build.memory))];
    for language in languages.iter() {
        let Language { id, compile, run, env, read, out_of_memory, also_apart, .. } = &**language;
        let identity = format!("{:?}", (id, compile, run, env, read, out_of_memory, also_apart));
        let identity = identity.replace(&format!("{}/", root.display()), "/");
        let facts = (identity, language.time_factor(), language.extra_memory_bytes());
        lines.push(format!("{facts:?}"));
    }
    for problem in problems {
        if !problem.cases.iter().all(is_of_the_first_release) || !problem.info.assignment.is_empty()
        {
            return None;
        }
        lines.push(format!("{:?}", (&problem.info.id, problem.points, problem.is_partial)));
        for checker in [&problem.checker, &problem.info.interactor].map(Option::as_ref) {
            let facts = checker.map(|one| (one.protocol, &one.args, one.time, one.max_points));
            lines.push(format!("{facts:?}"));
            let program = checker.map(|one| workspace.setter_program(&one.program));
            let Some(Ok(Program::Source(source))) = program else { continue };
            for recipe in &source.recipes {
                lines.push(format!("{:?}", recipe.language.id));
                for name in recipe.files() {
                    lines.extend([format!("{name:?}"), file(Some(&recipe.folder.join(name)))]);
                }
            }
        }
        problem.cases.iter().for_each(|case| add_case(case, &mut lines));
    }
    Some(digest::of_bytes((lines.join("\n") + "\n").as_bytes()))
}

/// Whether the case uses no key that came later, and that this digest would overlook.
fn is_of_the_first_release(case: &Case) -> bool {
    let Case { options, expected, keys, .. } = case;
    [expected, &options.stderr].iter().all(|one| matches!(one, Expectation::Files(_)))
        && options.invocation.is_none()
        && case.scoring.dependencies.requires.is_empty()
        && [
            keys.stdin.is_none(),
            keys.input.is_none(),
            keys.scrub.is_none(),
            keys.extract.is_none(),
            keys.typing.is_none(),
            keys.skip.is_none(),
            keys.retries.is_none(),
        ]
        .iter()
        .all(|is_unset| *is_unset)
}

fn add_case(case: &Case, lines: &mut Vec<String>) {
    let Case { name, scoring, settings, options, input, expected, .. } = case;
    let scoring = (scoring.points, &scoring.all_or_nothing, scoring.is_hidden);
    let settings = describe_settings(settings);
    let CaseOptions { args, env, exit, skips_checker, checker_args, full_marks, .. } = options;
    let run = format!("{args:?}, {env:?}, {exit}, {skips_checker}, {checker_args:?}");
    lines.push(format!("({name:?}, {scoring:?}, {settings}, {run}, {full_marks:?})"));
    lines.extend(
        [input.as_ref(), expected.files().first(), options.stderr.files().first()].map(file),
    );
    for folder in [&options.files, &options.expected_files] {
        lines.push(folder.is_some().to_string());
        let Some(folder) = folder else { continue };
        for name in files_below(folder, true).unwrap_or_default() {
            lines.extend([file(Some(&folder.join(&name))), format!("{name:?}")]);
        }
    }
}

fn describe_settings(settings: &RunSettings) -> String {
    let RunSettings {
        time, memory_bytes, output_bytes, comparison, input_file, output_file, ..
    } = settings;
    let Comparison {
        mode, ignore_case, absolute_tolerance, relative_tolerance, exact_spacing, ..
    } = comparison;
    format!(
        "Rules {{ time: {time:?}, memory_bytes: {memory_bytes}, output_bytes: {output_bytes}, \
         comparison: Comparison {{ mode: {mode:?}, ignore_case: {ignore_case}, \
         absolute_tolerance: {absolute_tolerance:?}, relative_tolerance: {relative_tolerance:?}, \
         exact_spacing: {exact_spacing} }}, input_file: {input_file:?}, output_file: {output_file:?} }}"
    )
}

fn file(path: Option<&PathBuf>) -> String {
    format!("{:?}", path.and_then(|path| files::digest(path).ok()))
}
