//! Calls a built-in program in place of starting it, since starting is most of what an input costs.
//!
//! Each gives what the process would on success. Anything else is left to the process, so that
//! failures are found and worded in one place.

use super::Stress;
use crate::model::{Entry, Program};
use crate::reference::{self, Builtin};

pub struct Shortcuts {
    generator: Option<&'static Builtin>,
    validator: Option<&'static Builtin>,
    reference: Option<&'static Builtin>,
}

fn builtin(program: &Program) -> Option<&'static Builtin> {
    match program {
        Program::Builtin(id) => reference::find(id),
        _ => None,
    }
}

impl Shortcuts {
    pub fn of(Stress { toolkit, reference, problem, .. }: &Stress<'_>) -> Self {
        let model = &problem.cases[0];
        let is_plain = problem.info.interactor.is_none()
            && model.options.args.is_empty()
            && model.options.exit == 0
            && model.settings.output_file.is_none();
        Self {
            generator: toolkit.generator.as_ref().and_then(builtin),
            validator: match toolkit.validators.as_slice() {
                [(only, _)] => builtin(only),
                _ => None,
            },
            reference: match reference {
                Entry::Program(program) if is_plain => builtin(program),
                _ => None,
            },
        }
    }

    /// The built-in problem whose inputs these are.
    pub fn problem(&self) -> Option<&'static Builtin> {
        self.validator.or(self.reference)
    }

    pub fn input(&self, args: &[String], seed: u32) -> Option<Vec<u8>> {
        (self.generator?.generate)(args, seed.into()).ok()
    }

    pub fn is_valid(&self, input: &[u8]) -> bool {
        self.validator.is_some_and(|builtin| (builtin.validate)(input).is_ok())
    }

    pub fn answer(&self, input: &[u8], most_bytes: u64) -> Option<Vec<u8>> {
        (self.reference?.solve)(input).ok().filter(|output| output.len() as u64 <= most_bytes)
    }
}
