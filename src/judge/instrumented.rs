//! Builds and runs a program under a sanitizer or Valgrind, for the `memory` rule and for diagnoses.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::outcome::run_and_judge;
use super::output::OutputOptions;
use super::spec::RunSpec;
use super::unit_tests::TestRun;
use crate::build::{BuildFailure, Builder, Runnable};
use crate::config::Settings;
use crate::model::{
    BuildRecipe, Failure, FileOrigin, Language, Outcome, Program, RunSettings, SourceProgram,
    Verdict,
};
use crate::sandbox::{Io, RunError, Termination, Worker};
use crate::suite::Content;

pub const VALGRIND_PACKAGE: &str = "Valgrind (on Debian or Ubuntu: apt install valgrind)";

pub fn roomier(settings: &RunSettings, time: Duration) -> RunSettings {
    RunSettings { time, memory_bytes: settings.memory_bytes * 4 + (1 << 30), ..settings.clone() }
}

/// `with_tool` puts the tool into a language's commands. `names` are the problem's.
pub fn build(
    builder: &Builder,
    worker: &mut Worker<'_>,
    (source, names): (&SourceProgram, &[&str]),
    with_tool: impl Fn(&Language) -> Language,
) -> Result<Runnable, BuildFailure> {
    let mut build = |source| {
        builder.build(worker, &Program::Source(SourceProgram { fallback: None, ..source }), names)
    };
    // Without optimisation, a function that is only declared `inline` does not link.
    build(source.with_language(&with_tool)).or_else(|_| {
        build(source.with_language(|it| with_tool(it).with_flags(&["-O2".to_owned()])))
    })
}

/// Returns the outcome and standard error. For a unit test, all of the build's tests run, and the
/// verdict is `usual` unless they were stopped.
pub fn run(
    builder: &Builder,
    worker: &mut Worker<'_>,
    spec: &RunSpec<'_>,
    usual: Verdict,
) -> Result<(Outcome, Vec<u8>), RunError> {
    let session = worker.session();
    let is_cancelled = || session.is_interrupted();
    let Some(test) = spec.given.test else {
        let result = run_and_judge(worker, builder, spec, OutputOptions::default(), &is_cancelled)?;
        return Ok((result.outcome(), result.stderr));
    };
    let execution = TestRun::new(spec, test, &is_cancelled).all(worker)?;
    let exit_status =
        if let Termination::Exit(status) = execution.termination { Some(status) } else { None };
    let verdict = if execution.stop.is_some() { Verdict::Tle } else { usual };
    Ok((
        Outcome::failed(verdict, Failure { exit_status, ..Failure::default() }),
        execution.stderr.into_bytes(),
    ))
}

/// Runs a program with a known fault, to see whether the tool in the language's commands works.
/// `code` is both C and C++. Returns standard error.
pub fn probe(
    builder: &Builder,
    worker: &mut Worker<'_>,
    language: &Language,
    code: &'static str,
) -> Result<Vec<u8>, String> {
    let source =
        PathBuf::from("probe").with_extension(language.extensions.first().map_or("c", |it| it));
    let mut recipe = BuildRecipe::new(
        &Arc::new(language.without_staff_sources()),
        PathBuf::new(),
        source.clone(),
    );
    recipe.origins.insert(source.clone(), FileOrigin::Embedded(code.into()));
    if let Some(makefile) = language.markers.first() {
        (recipe.main, recipe.others) = (makefile.into(), vec![source]);
        let rule = "main: probe.c\n\t$(CC) -o main probe.c\n";
        recipe.origins.insert(makefile.into(), FileOrigin::Embedded(rule.into()));
    }
    let program = Program::Source(SourceProgram::new(String::new(), vec![recipe]));
    let program = builder.build(worker, &program, &[]).map_err(|failure| failure.to_string())?;
    let (settings, session) =
        (roomier(&Settings::default().resolve(), Duration::from_secs(60)), worker.session());
    let ran = worker.run_with_load_retry(program.limits(&settings), |runner, limits| {
        let mut printed = std::io::sink();
        let io = Io::new(Content::EMPTY.open()?, &mut printed);
        Ok((runner.run(&program.launch(&settings), limits, io, &|| session.is_interrupted())?, ()))
    });
    Ok(ran.map_err(|error| error.to_string())?.0.stderr.into_bytes())
}
