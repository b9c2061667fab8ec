//! Builds all that is needed to run one program on one problem's cases.

use std::sync::Arc;

use super::checker::BuiltChecker;
use super::{Judge, confinement};
use crate::build::{BuildFailure, Runnable};
use crate::model::{Entry, Failure, Verdict};
use crate::sandbox::Worker;
use crate::suite::{Checker, Problem};
use crate::util::text;

pub struct BuiltPrograms {
    pub runnable: Arc<Runnable>,
    pub checker: Option<BuiltChecker>,
    pub interactor: Option<BuiltChecker>,
}

/// A program to run, or the verdict that all its cases get.
pub type BuildResult = Result<BuiltPrograms, (Verdict, Box<Failure>)>;

fn failed(verdict: Verdict, cause: &str) -> (Verdict, Box<Failure>) {
    (verdict, Box::new(Failure::because(cause)))
}

impl Judge<'_> {
    pub fn prepare(
        &self,
        worker: &mut Worker<'_>,
        entry: &Entry,
        problem: &Problem,
    ) -> BuildResult {
        let ready = self.prepare_alone(worker, entry, problem)?;
        let mut referee = |checker: &Option<Checker>, role| {
            checker.as_ref().map(|checker| self.referee(worker, checker, role)).transpose()
        };
        Ok(BuiltPrograms {
            checker: referee(&problem.checker, "checker")?,
            interactor: referee(&problem.info.interactor, "interactor")?,
            ..ready
        })
    }

    /// For a program whose output is to become the expected one, so that no checker has a say.
    pub fn prepare_to_answer(
        &self,
        worker: &mut Worker<'_>,
        entry: &Entry,
        problem: &Problem,
    ) -> BuildResult {
        match problem.info.interactor {
            Some(_) => self.prepare(worker, entry, problem),
            None => self.prepare_alone(worker, entry, problem),
        }
    }

    /// Without the problem's checker or interactor.
    pub fn prepare_alone(
        &self,
        worker: &mut Worker<'_>,
        entry: &Entry,
        problem: &Problem,
    ) -> BuildResult {
        let program = match entry {
            Entry::Program(program) => program,
            Entry::Unclear(cause) => return Err(failed(Verdict::Unclear, cause)),
            Entry::Missing => {
                let id = text::visible(&problem.info.id);
                return Err(failed(
                    Verdict::Missing,
                    &format!("Nothing was handed in: no file or folder is named after {id}"),
                ));
            }
        };
        let names: Vec<&str> = problem.info.names().collect();
        let runnable =
            self.builder.build(worker, program, &names).map_err(|failure| match failure {
                BuildFailure::Unclear(cause) => failed(Verdict::Unclear, &cause),
                BuildFailure::Broken(cause) => failed(Verdict::Error, &cause),
                BuildFailure::Rejected { cause, messages } => {
                    let hints = confinement::build_hint(&messages, self.session.level())
                        .into_iter()
                        .collect();
                    (Verdict::Ce, Box::new(Failure { hints, messages, ..Failure::because(cause) }))
                }
            })?;
        Ok(BuiltPrograms { runnable, checker: None, interactor: None })
    }

    fn referee(
        &self,
        worker: &mut Worker<'_>,
        checker: &Checker,
        role: &'static str,
    ) -> Result<BuiltChecker, (Verdict, Box<Failure>)> {
        let built = self.builder.build(
            worker,
            &self.checker_programs[&checker.program],
            &[role, "check", "validator"],
        );
        let runnable = built.map_err(|failure| {
            failed(
                Verdict::Error,
                &format!("The {role} {} cannot be built\n{failure}", text::path(&checker.program)),
            )
        })?;
        Ok(BuiltChecker { runnable, checker: checker.clone(), role })
    }
}
