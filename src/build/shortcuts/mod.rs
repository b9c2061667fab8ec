//! Faster ways to the same build. None may change a verdict, so whatever fails here is built again
//! in the usual way. What they prepare is made from no student's file.

mod go;
mod headers;
mod java;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use log::debug;

use self::headers::HeaderPlan;
use self::java::JavaCompiler;
use super::compile::{Compilation, CompilerOutput, Prepare};
use crate::model::{BuildRecipe, Program, Words};
use crate::sandbox::Worker;

/// A compiler that stays running pays off from so many programs.
const MIN_JAVA_PROGRAMS: usize = 4;
/// Without `site` and `py_compile`, Python starts in a quarter of the time. Code that is nested too
/// deeply for `py_compile` must fail here too.
const PYTHON_CHECK: &str = "import marshal, sys; sys.setrecursionlimit(300); \
    marshal.dumps(compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec'))";

#[derive(Default)]
pub struct Shortcuts {
    /// By language, the main files of the class.
    class: HashMap<String, (Vec<PathBuf>, OnceLock<HeaderPlan>)>,
    java: JavaCompiler,
}

impl Shortcuts {
    pub fn expect<'a>(&mut self, programs: impl Iterator<Item = &'a Program>) {
        for program in programs {
            let Program::Source(source) = program else { continue };
            let recipe @ BuildRecipe { language, main, .. } = &source.recipes[0];
            self.class.entry(language.id.clone()).or_default().0.push(recipe.path_of(main));
        }
    }

    /// Passes a build that has succeeded to `store`.
    pub fn compile<T>(
        &self,
        worker: &mut Worker<'_>,
        plain: Compilation<'_>,
        prepare: Prepare<'_>,
        store: impl FnOnce(&CompilerOutput) -> T,
    ) -> Option<T> {
        let language = &plain.toolchain.language;
        let class = self.class.get(&language.id);
        let (command, prepared) = match &Vec::from_iter(plain.command.0.iter().map(String::as_str))
            [..]
        {
            ["javac", ..] if class?.0.len() >= MIN_JAVA_PROGRAMS => {
                return self.java.compile(worker.session(), plain, store);
            }
            ["go", "build", "-o", "{exe}", "{siblings}"] => go::shortcut(worker, plain, prepare)?,
            // A warning fails it, so that the usual command words that.
            [_, "-I", "-m", "py_compile", "{main}"] => {
                (Words::of(["{tool}", "-I", "-S", "-Werror", "-c", PYTHON_CHECK, "{main}"]), None)
            }
            _ if language.precompile.0.is_empty() => return None,
            _ => {
                let (mains, plan) = class?;
                plan.get_or_init(|| HeaderPlan::new(language, mains))
                    .shortcut(worker, plain, prepare)?
            }
        };
        let built = Compilation { command: &command, prepared: prepared.as_deref(), ..plain }
            .run(worker)
            .ok()?;
        debug!("took a shortcut for {}", plain.sources.main.display());
        Some(store(&built))
    }
}
