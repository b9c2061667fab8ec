//! Knows the expected files that cannot take one case's output without harm to something else.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::suite::{Problem, StdinSource};
use crate::util::{digest, files};

/// By real paths, since links and `..` can give one file several names.
#[derive(Default)]
pub struct FileUses {
    inputs: HashSet<PathBuf>,
    /// For each expected file, a digest of each different stream that is compared with it.
    streams: HashMap<PathBuf, HashSet<String>>,
}

impl FileUses {
    pub fn new(problems: &[Problem]) -> Self {
        let mut uses = Self::default();
        for (problem, case) in problems.iter().flat_map(Problem::with_each_case) {
            let stdin = match &case.options.stdin {
                StdinSource::File(path) => Some(&**path),
                _ => None,
            };
            let inputs = [case.input.as_deref(), stdin].map(|path| path.map(files::resolve));
            let spelt = inputs.each_ref().map(|path| path.as_ref().map(|it| it.as_os_str()));
            let command = case.stored_command().map(ToString::to_string);
            let run = (spelt, &case.keys.input, &case.options.args, &case.options.env, command);
            let targets = [problem.expected_paths(case), problem.expected_stderr_paths(case)];
            for (stream, paths) in targets.iter().enumerate() {
                let streams = uses.streams.entry(files::resolve(&paths[0])).or_default();
                streams.insert(digest::of(&(stream, &run)));
            }
            uses.inputs.extend(inputs.into_iter().flatten());
        }
        uses
    }

    pub fn is_an_input(&self, path: &Path) -> bool {
        self.inputs.contains(&files::resolve(path))
    }

    /// How many outputs that may well differ are compared with this file.
    pub fn sharers(&self, path: &Path) -> usize {
        self.streams.get(&files::resolve(path)).map_or(0, HashSet::len)
    }
}
