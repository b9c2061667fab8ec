//! A program to judge, before it is built.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::language::Language;
use crate::util::text;

#[derive(Clone)]
pub enum Program {
    /// Files that have to be built.
    Source(SourceProgram),
    /// A built-in solver, by its problem's id.
    Builtin(&'static str),
    /// The user's own command, which is neither built nor confined.
    Command { executable: PathBuf, words: Vec<OsString> },
}

#[derive(Clone)]
pub struct SourceProgram {
    /// The main file, for messages.
    pub shown: String,
    /// The ways to build it, likeliest first. Never empty.
    pub recipes: Vec<BuildRecipe>,
    pub doubt: Option<Doubt>,
}

/// Why the grader may have picked the wrong file. It can turn a total failure into `UNCLEAR`.
#[derive(Clone)]
pub struct Doubt {
    pub cause: String,
    /// If true, a compile error, or a crash on every case, also gives `UNCLEAR`.
    pub is_a_guess: bool,
}

/// A program's files. All paths but `folder` are relative to `folder`.
#[derive(Clone)]
pub struct BuildRecipe {
    pub language: Arc<Language>,
    pub folder: PathBuf,
    /// The file that the program starts from, or its Makefile.
    pub main: PathBuf,
    /// The other files that go on the compiler's command line.
    pub compiled: Vec<PathBuf>,
    /// The files that only have to be there, such as headers and modules.
    pub others: Vec<PathBuf>,
    /// A Makefile that builds other problems' programs too.
    pub is_shared: bool,
    /// Files of another language, such as C beside C++, are compiled as what they are.
    pub compiles_c_as_c: bool,
}

impl BuildRecipe {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.main).chain(&self.compiled).chain(&self.others)
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Source(source) => formatter.write_str(&source.shown),
            Self::Builtin(id) => write!(formatter, "builtin:{id}"),
            Self::Command { words, .. } => formatter.write_str(&text::command_line(words)),
        }
    }
}
