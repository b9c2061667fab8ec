//! The commands to try on one list of files. Only a Makefile has more than one.

use super::sources::Sources;
use crate::model::{Language, Words};
use crate::util::{MakeAttempt, Makefile, USUAL_EXECUTABLES};

const MAKE_ARGS: &str = "{make_args}";

pub struct BuildAttempt {
    pub command: Words,
    /// What the executable may be called, likeliest first.
    pub executables: Vec<String>,
    /// If the build makes only one executable, its name does not matter.
    pub takes_any_executable: bool,
}

/// Likeliest first, and never empty. `names` are the problem's. A Makefile that `is_shared` builds
/// other problems too, so its executable must be named after this one.
pub fn attempts(
    language: &Language,
    sources: &Sources,
    names: &[&str],
    is_shared: bool,
) -> Vec<BuildAttempt> {
    if sources.skips_compile {
        let command = Words::default();
        return vec![BuildAttempt {
            command,
            executables: Vec::new(),
            takes_any_executable: false,
        }];
    }
    let makefile = if language.compile.mentions(MAKE_ARGS) {
        Makefile::parse(&sources.files[&sources.main])
    } else {
        Makefile::default()
    };
    let declared = makefile.executable(names);
    let attempt = |MakeAttempt { goal, ignores_errors }| {
        let arguments =
            Vec::from_iter(ignores_errors.then(|| "-i".to_owned()).into_iter().chain(goal));
        let fill = |word: &String| {
            if word == MAKE_ARGS { arguments.clone() } else { vec![word.replace(MAKE_ARGS, "")] }
        };
        // After an ignored error, another executable may be all that is left of a broken program.
        let takes_any_executable = !is_shared && !ignores_errors;
        let mut executables = names.to_vec();
        if takes_any_executable {
            executables.extend(USUAL_EXECUTABLES);
        }
        if !is_shared {
            executables.push(declared.unwrap_or("a.out"));
        }
        BuildAttempt {
            command: Words(language.compile.0.iter().flat_map(fill).collect()),
            executables: executables.into_iter().map(str::to_owned).collect(),
            takes_any_executable,
        }
    };
    makefile.attempts(names).into_iter().map(attempt).collect()
}
