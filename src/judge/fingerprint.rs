//! Digests that tell whether two sets of results are about the same suite or the same programs.
//! They cover content and no path, so that two checkouts agree.

use std::fmt::Debug;
use std::path::Path;

use super::folder::files_below;
use crate::config::Config;
use crate::model::{Entry, Program, Submission};
use crate::suite::{Case, CaseOptions, Problem};
use crate::util::{files, text};

#[derive(Default)]
struct Digest(blake3::Hasher);

impl Digest {
    fn fact(&mut self, fact: impl Debug) {
        self.0.update(format!("{fact:?}\n").as_bytes());
    }

    /// One that cannot be read is reported by whoever needs its content.
    fn file(&mut self, path: Option<impl AsRef<Path>>) {
        self.fact(path.and_then(|path| files::digest(path.as_ref()).ok()));
    }

    fn program(&mut self, program: &Program) {
        match program {
            Program::Builtin(id) => self.fact(id),
            // What it runs is the user's to build, and no two builds need be the same.
            Program::Command { words, .. } => {
                words.iter().for_each(|word| self.fact(text::relative(word.as_ref())))
            }
            Program::Source(source) => {
                for recipe in &source.recipes {
                    self.fact(&recipe.language.id);
                    for name in recipe.files() {
                        self.fact(name);
                        self.file(Some(recipe.folder.join(name)));
                    }
                }
            }
        }
    }

    fn case(&mut self, case: &Case) {
        let CaseOptions {
            args,
            env,
            exit,
            stderr,
            files,
            expected_files,
            skips_checker,
            checker_args,
            full_marks,
            validator_args: _,
        } = &case.options;
        let scoring = (case.scoring.points, &case.scoring.all_or_nothing, case.scoring.is_hidden);
        self.fact((
            &case.name,
            scoring,
            &case.settings,
            args,
            env,
            exit,
            skips_checker,
            checker_args,
            full_marks,
        ));
        for path in [case.input.as_ref(), case.expected.first(), stderr.as_ref()] {
            self.file(path);
        }
        for folder in [files, expected_files] {
            self.fact(folder.is_some());
            let Some(folder) = folder else { continue };
            for name in files_below(folder, true).unwrap_or_default() {
                self.file(Some(folder.join(&name)));
                self.fact(name);
            }
        }
    }

    fn finish(self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

/// `referee` finds the program at a checker's or interactor's path.
pub fn of_suite(
    problems: &[Problem],
    config: &Config,
    referee: impl Fn(&Path) -> Option<Program>,
) -> String {
    let mut digest = Digest::default();
    digest.fact((
        config.sandbox.processes,
        config.sandbox.scratch,
        config.build.time,
        config.build.memory,
    ));
    for language in config.languages.iter() {
        // A tool or a folder to read may lie in the checkout.
        let identity = language.identity().replace(&format!("{}/", config.root.display()), "/");
        digest.fact((identity, language.time_factor(), language.extra_memory_bytes()));
    }
    for problem in problems {
        digest.fact((&problem.info.id, problem.info.points, problem.is_partial));
        for checker in [&problem.checker, &problem.info.interactor] {
            digest.fact(
                checker.as_ref().map(|one| (one.protocol, &one.args, one.time, one.max_points)),
            );
            if let Some(program) = checker.as_ref().and_then(|checker| referee(&checker.program)) {
                digest.program(&program);
            }
        }
        problem.cases.iter().for_each(|case| digest.case(case));
    }
    digest.finish()
}

pub fn of_submissions(submissions: &[Submission]) -> String {
    let mut digest = Digest::default();
    for Submission { student, entries, .. } in submissions {
        digest.fact(student);
        for entry in entries {
            match entry {
                Entry::Program(program) => digest.program(program),
                Entry::Missing => digest.fact("missing"),
                Entry::Unclear(_) => digest.fact("unclear"),
            }
        }
    }
    digest.finish()
}
