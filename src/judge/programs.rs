//! Builds all that is needed to run one program on one problem's cases.

use std::borrow::Cow;
use std::collections::HashMap;

use parking_lot::Mutex;

use super::not_built::NotBuilt;
use super::spec::{Check, RunSpec};
use super::unit_tests;
use crate::build::{BuildFailure, Builder, Runnable};
use crate::detect::{Overlay, check_language};
use crate::model::{BuildRecipe, Entry, Outcome, Program, SourceProgram, Verdict};
use crate::sandbox::Worker;
use crate::suite::{Case, Checker, Problem, ProblemInfo, StaffFile};
use crate::util::{digest, text};

/// Which of the staff's files a build has. Visible cases never run beside hidden files, since a
/// program could print those.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct BuildKind {
    pub has_hidden_files: bool,
    pub has_tests: bool,
}

pub struct Build {
    pub kind: BuildKind,
    /// What was built, with the staff's files. `None` unless the problem is an assignment.
    pub source: Option<SourceProgram>,
    pub runnable: Result<Runnable, NotBuilt>,
}

pub struct BuiltPrograms {
    /// The visible ones first. At least one has succeeded.
    pub(super) builds: Vec<Build>,
    pub checker: Option<(Checker, Runnable)>,
    pub interactor: Option<(Checker, Runnable)>,
    /// The outcomes of the unit tests that have run together, by case. Each is used once.
    pub(super) tests_ahead: Mutex<HashMap<String, Outcome>>,
}

pub type BuildResult = Result<BuiltPrograms, NotBuilt>;

impl BuildKind {
    pub fn of(case: &Case, problem: &ProblemInfo) -> Self {
        match &case.options.test {
            Some(test) => {
                Self { has_tests: true, has_hidden_files: test.listed.is_in_a_hidden_file }
            }
            None => {
                let has_any = problem.assignment.provided.iter().any(|file| file.is_hidden);
                Self { has_tests: false, has_hidden_files: has_any && case.scoring.is_hidden }
            }
        }
    }
}

impl BuiltPrograms {
    /// Whether it was built from code that rules apply to.
    pub fn has_code(&self) -> bool {
        self.builds.iter().any(|build| build.runnable.is_ok() && build.source.is_some())
    }

    /// A digest of every build.
    pub fn digest(&self) -> String {
        digest::of(&Vec::from_iter(self.builds.iter().map(|build| build.runnable.as_ref().ok())))
    }

    pub(super) fn new(builds: Vec<Build>) -> Self {
        Self { builds, checker: None, interactor: None, tests_ahead: Mutex::default() }
    }

    /// The first build that has succeeded.
    pub fn runnable(&self) -> &Runnable {
        self.builds.iter().flat_map(|build| &build.runnable).next().expect("one has succeeded")
    }

    pub(super) fn build_for(&self, case: &Case) -> &Build {
        let test = case.options.test.as_ref();
        let is_hidden = test.map_or(case.scoring.is_hidden, |test| test.listed.is_in_a_hidden_file);
        let fits = |build: &&Build| {
            build.kind.has_tests == test.is_some() && build.kind.has_hidden_files <= is_hidden
        };
        self.builds.iter().rfind(fits).unwrap_or(&self.builds[0])
    }

    pub fn spec<'a>(&'a self, case: &'a Case) -> RunSpec<'a> {
        let [checker, interactor] = [&self.checker, &self.interactor]
            .map(|one| one.as_ref().map(|(how, built)| (how, built)));
        let built = self.build_for(case).runnable.as_ref();
        let mut spec = RunSpec::new(case, built.unwrap_or(self.runnable()), checker, interactor);
        if let Err(NotBuilt { verdict, failure }) = built {
            spec.check = Check::NotBuilt(Outcome::failed(*verdict, (**failure).clone()));
        } else if !spec.program.is_command() {
            spec.hide_answers(case);
        }
        spec
    }
}

/// Makes each build that the problem's cases need. Fails unless one succeeds.
pub fn build_entry(
    builder: &Builder,
    worker: &mut Worker<'_>,
    entry: &Entry,
    problem: &Problem,
) -> Result<Vec<Build>, NotBuilt> {
    let (info, program) = (&*problem.info, program_of(entry, &problem.info)?);
    let mut kinds = Vec::from_iter(problem.cases.iter().map(|case| BuildKind::of(case, info)));
    kinds.sort();
    kinds.dedup();
    let mut build = |kind| build_one(builder, worker, &program, info, kind);
    let mut builds = Vec::from_iter(kinds.iter().map(|kind| build(*kind)));
    let first = kinds.first().copied().unwrap_or_default();
    let provides_hidden_files = info.assignment.provided.iter().any(|it| it.is_hidden);
    let is_rejected =
        |build: &Build| build.runnable.as_ref().is_err_and(|it| it.verdict == Verdict::Ce);
    // Students may need the messages, but those of a hidden build could quote a hidden file.
    if builds.iter().all(|build| build.runnable.is_err()) {
        let visible =
            first.has_hidden_files.then(|| build(BuildKind { has_hidden_files: false, ..first }));
        let has_hidden = provides_hidden_files && !first.has_hidden_files && !first.has_tests;
        if has_hidden
            && is_rejected(&builds[0])
            && build(BuildKind { has_hidden_files: true, ..first }).runnable.is_ok()
        {
            return Err(NotBuilt::for_lack_of_hidden_files());
        }
        let Err(failure) = builds.swap_remove(0).runnable else {
            unreachable!("none has succeeded")
        };
        return Err(match visible {
            Some(visible) => failure.without_hidden_text(visible.runnable.err()),
            None => failure,
        });
    }
    let needs_hidden_files = |visible: &Build| {
        let is_its_twin = |other: &Build| {
            other.kind.has_tests == visible.kind.has_tests && other.runnable.is_ok()
        };
        !visible.kind.has_hidden_files && is_rejected(visible) && builds.iter().any(is_its_twin)
    };
    if provides_hidden_files && builds.iter().any(needs_hidden_files) {
        return Err(NotBuilt::for_lack_of_hidden_files());
    }
    Ok(builds)
}

/// The entry's program, if the problem takes it.
pub fn program_of<'a>(
    entry: &'a Entry,
    problem: &ProblemInfo,
) -> Result<Cow<'a, Program>, NotBuilt> {
    let program = match entry {
        Entry::Program(program) => program,
        Entry::Unclear(cause) => return Err(NotBuilt::new(Verdict::Unclear, cause)),
        Entry::Missing { has_only_the_starter } => {
            let cause = match &problem.assignment.submit[..] {
                _ if *has_only_the_starter => {
                    "there is only the starter code, unchanged".to_owned()
                }
                [] => format!("no file or folder is named after {}", text::visible(&problem.id)),
                names => {
                    format!("the problem asks for {}", text::list(names.iter().map(text::path), 8))
                }
            };
            return Err(NotBuilt::new(Verdict::Missing, format!("Nothing was handed in: {cause}")));
        }
    };
    if let Some(limit) = problem.max_source_bytes().filter(|limit| source_bytes(program) > *limit) {
        let cause = format!("The source code is over the problem's limit of {}", text::size(limit));
        return Err(NotBuilt::new(Verdict::Ce, cause));
    }
    let allowed = allowed_program(program, problem)?;
    Ok(match (&*allowed, &problem.assignment.pypy) {
        (Program::Source(source), Some(pypy))
            if source.recipes.iter().any(|it| it.language.id == pypy.id) =>
        {
            Cow::Owned(Program::Source(
                source.with_language(|own| if own.id == pypy.id { pypy } else { own }.clone()),
            ))
        }
        _ => allowed,
    })
}

fn allowed_program<'a>(
    program: &'a Program,
    problem: &ProblemInfo,
) -> Result<Cow<'a, Program>, NotBuilt> {
    match program {
        Program::Source(source) if !problem.assignment.is_empty() => {
            match check_language(source, &problem.assignment) {
                Ok(allowed) => Ok(Cow::Owned(Program::Source(SourceProgram {
                    is_reference: false,
                    ..allowed
                }))),
                Err(_) if source.is_reference => Ok(Cow::Borrowed(program)),
                Err(cause) => Err(NotBuilt::new(Verdict::Unclear, cause)),
            }
        }
        _ => Ok(Cow::Borrowed(program)),
    }
}

/// `program` comes from [`program_of`], so it is marked as a reference only if it is in a language
/// that students may not use. It then gets none of the staff's code.
pub fn build_one(
    builder: &Builder,
    worker: &mut Worker<'_>,
    program: &Program,
    problem: &ProblemInfo,
    kind: BuildKind,
) -> Build {
    let (assignment, names) = (&problem.assignment, Vec::from_iter(problem.names()));
    let level = worker.session().level();
    let own = match program {
        Program::Source(own) if !assignment.is_empty() => own,
        _ => {
            let built = builder.build(worker, program, &names);
            return Build {
                kind,
                source: None,
                runnable: built.map_err(|it| NotBuilt::of(it, &[], level)),
            };
        }
    };
    let tests = assignment.tests.as_ref().filter(|_| kind.has_tests);
    let extra = tests.iter().flat_map(|tests| tests.all_files()).collect();
    let overlay = Overlay { assignment, extra, has_hidden_files: kind.has_hidden_files };
    let is_hidden_main =
        |file: &StaffFile| file.is_hidden && Some(&file.name) == assignment.main.as_ref();
    if !kind.has_hidden_files && assignment.provided.iter().any(is_hidden_main) {
        return Build { kind, source: None, runnable: Err(NotBuilt::for_lack_of_hidden_files()) };
    }
    let laid = if own.is_reference {
        Ok(overlay.with_data_only(own))
    } else {
        overlay.apply(own).map_err(BuildFailure::Unclear)
    };
    let laid = laid.and_then(|laid| match tests {
        Some(tests) => unit_tests::with_runner(laid, tests).map_err(BuildFailure::Broken),
        None => Ok(laid),
    });
    match laid {
        Err(failure) => {
            Build { kind, source: None, runnable: Err(NotBuilt::of(failure, &[], level)) }
        }
        Ok(source) => {
            let built = builder.build(worker, &Program::Source(source.clone()), &names);
            let runnable =
                built.map_err(|failure| NotBuilt::of(failure, &source.compile_clues, level));
            let is_fallback = runnable.as_ref().is_ok_and(Runnable::is_fallback);
            let judged =
                source.with_fallback().nth(is_fallback.into()).filter(|it| !it.is_reference);
            Build { kind, source: judged.cloned(), runnable }
        }
    }
}

/// Counts only the files that are surely the program's, since a folder may hold other problems' too.
fn source_bytes(program: &Program) -> u64 {
    let Program::Source(source) = program else { return 0 };
    let bytes = |recipe: &BuildRecipe| {
        let paths = recipe.compiled.iter().chain([&recipe.main]).map(|name| recipe.path_of(name));
        paths.flat_map(std::fs::metadata).map(|file| file.len()).sum()
    };
    source.recipes.iter().map(bytes).min().unwrap_or(0)
}
