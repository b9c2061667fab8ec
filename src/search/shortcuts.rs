//! Calls a built-in program as a function, since starting a process is most of what an input costs.
//!
//! Each method gives what the process would on success. On a failure the process is run after all,
//! so that failures are found and worded in one place.

use super::tools::{GeneratorCall, Toolkit};
use crate::judge::RunSpec;
use crate::model::{Entry, Program};
use crate::reference::{self, Builtin};
use crate::suite::Problem;
use crate::util::digest;

pub struct InProcessBuiltins {
    generator: Option<&'static Builtin>,
    validator: Option<&'static Builtin>,
    reference: Option<&'static Builtin>,
}

fn builtin(program: &Program) -> Option<&'static Builtin> {
    if let Program::Builtin(id) = program { reference::find(id) } else { None }
}

/// Whether the problem's case only feeds a program its input and reads its standard output.
fn is_plain(problem: &Problem) -> bool {
    let mut spec = RunSpec::new(&problem.cases[0], (), None, None);
    // These cannot change what a built-in program prints.
    (spec.given.env, spec.given.files) = (&[], None);
    (spec.expected.stderr, spec.expected.files) = (None, None);
    let mut plain = problem.cases[0].clone();
    (plain.options, plain.keys, plain.settings.output_file) = Default::default();
    let plain = RunSpec::new(&plain, (), None, None);
    problem.info.interactor.is_none() && digest::of(&spec) == digest::of(&plain)
}

impl InProcessBuiltins {
    pub fn new(problem: &Problem, toolkit: &Toolkit, reference: Option<&Entry>) -> Self {
        let validator =
            if let [(only, _)] = &toolkit.validators[..] { builtin(only) } else { None };
        let reference = match reference {
            Some(Entry::Program(program)) => builtin(program).filter(|_| is_plain(problem)),
            _ => None,
        };
        Self { generator: toolkit.generators.first().and_then(builtin), validator, reference }
    }

    pub fn input(&self, call: &GeneratorCall) -> Option<Vec<u8>> {
        (self.generator.filter(|_| call.generator == 0)?.generate)(&call.args, call.seed.into())
            .ok()
    }

    /// The built-in problem whose inputs these are.
    pub fn problem(&self) -> Option<&'static Builtin> {
        self.validator.or(self.reference)
    }

    pub fn is_valid(&self, input: &[u8]) -> bool {
        self.validator.is_some_and(|builtin| (builtin.validate)(input).is_ok())
    }

    pub fn answer(&self, input: &[u8], most_bytes: u64) -> Option<Vec<u8>> {
        (self.reference?.solve)(input).ok().filter(|output| output.len() as u64 <= most_bytes)
    }
}
