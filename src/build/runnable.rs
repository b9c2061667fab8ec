//! A program that is ready to run.

use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::Arc;

use super::policy::SandboxPolicy;
use super::template::Values;
use super::toolchain::Toolchain;
use crate::model::{Language, RunSettings};
use crate::sandbox::{Launch, Limits};

pub struct Runnable {
    /// The same for two programs only if they get the same verdicts. A user's command has none.
    pub identity: Option<blake3::Hash>,
    pub(super) form: Form,
}

pub enum Form {
    Fixed(Arc<Launch>),
    Built(Box<BuiltProgram>),
}

pub struct BuiltProgram {
    pub(super) toolchain: Arc<Toolchain>,
    pub(super) policy: Arc<SandboxPolicy>,
    pub(super) folder: PathBuf,
    pub(super) values: Values,
    /// The last launch and its memory limit. A helper given the same launch need not set it up again.
    pub(super) last_launch: Mutex<Option<(u64, Arc<Launch>)>>,
}

impl Runnable {
    pub fn language(&self) -> Option<&Arc<Language>> {
        match &self.form {
            Form::Fixed(_) => None,
            Form::Built(built) => Some(&built.toolchain.language),
        }
    }

    /// The case's limits with the language's allowance on top.
    pub fn limits(&self, rules: &RunSettings) -> Limits {
        let (factor, extra) =
            self.language().map_or((1.0, 0), |l| (l.time_factor(), l.extra_memory_bytes()));
        Limits::new(rules.time.mul_f64(factor), rules.memory_bytes + extra, rules.output_bytes)
    }

    pub fn launch(&self, rules: &RunSettings) -> Arc<Launch> {
        let built = match &self.form {
            Form::Fixed(launch) => return Arc::clone(launch),
            Form::Built(built) => built,
        };
        let mut last = built.last_launch.lock();
        last.take_if(|(memory, _)| *memory != rules.memory_bytes);
        let (_, launch) = last.get_or_insert_with(|| {
            let values = built
                .values
                .clone()
                .with_memory(rules.memory_bytes, built.toolchain.language.extra_memory_bytes());
            let arguments = built.toolchain.command(&built.toolchain.language.run, &values);
            let view = built.toolchain.view(&built.policy, &built.folder, &values);
            (rules.memory_bytes, Arc::new(Launch::new(arguments, Some(view))))
        });
        Arc::clone(launch)
    }
}
