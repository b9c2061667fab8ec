//! Finds the programs in what someone handed in.

mod assemble;
mod choose;
mod class;
mod code;
mod inventory;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::choose::{Chooser, problem_named_by};
pub use self::class::read_class;
pub use self::code::{Shebang, without_comments};
pub use self::inventory::is_native_executable;
use crate::config::Language;
use crate::text;

/// The system that a download came from, which decides what its ids mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lms {
    /// The id is the user's, or a random one if grading is anonymous.
    Canvas,
    /// The id is the participant's, which only that assignment's worksheet knows.
    Moodle,
    /// The id is the username.
    Blackboard,
    /// The id is the student id, or else the email address.
    Gradescope,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Student {
    pub id: String,
    pub name: Option<String>,
    #[serde(default)]
    pub late: bool,
    pub lms: Option<Lms>,
}

impl Student {
    pub fn called(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

/// The id, with the name if there is one.
impl std::fmt::Display for Student {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&text::visible(&self.id))?;
        self.name.iter().try_for_each(|name| write!(formatter, " {}", text::visible(name)))
    }
}

pub struct Submission {
    pub student: Student,
    /// What to give `grader run` to try it again.
    pub path: Option<PathBuf>,
    /// One for each selected problem.
    pub entries: Vec<Entry>,
    /// Every guess that was made, and every file that went unused.
    pub notes: Vec<String>,
}

/// What was handed in for one problem.
pub enum Entry {
    Program(Program),
    Missing,
    /// Something was, but no program can be chosen, for this reason.
    Unclear(String),
}

#[derive(Clone)]
pub enum Program {
    Source(Source),
    Builtin(&'static str),
    /// The user's own command, which is neither built nor confined.
    Command {
        executable: PathBuf,
        words: Vec<OsString>,
    },
}

/// A program's files. All paths but `folder` are relative to `folder`.
#[derive(Clone)]
pub struct Source {
    pub language: Arc<Language>,
    pub folder: PathBuf,
    /// The file that the program starts from, or its Makefile.
    pub main: PathBuf,
    /// The other files that go on the compiler's command line.
    pub compiled: Vec<PathBuf>,
    /// The files that only have to be there, such as headers and modules.
    pub others: Vec<PathBuf>,
}

impl Source {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.main).chain(&self.compiled).chain(&self.others)
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Source(source) => {
                let main = source.folder.join(&source.main);
                formatter.write_str(&text::path(main.strip_prefix(".").unwrap_or(&main)))
            }
            Self::Builtin(id) => write!(formatter, "builtin:{id}"),
            Self::Command { words, .. } => formatter.write_str(&text::command_line(words)),
        }
    }
}

impl Submission {
    /// Every file that its programs are built from.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let sources = self.entries.iter().filter_map(|entry| match entry {
            Entry::Program(Program::Source(source)) => Some(source),
            _ => None,
        });
        sources.flat_map(|source| source.files().map(|file| source.folder.join(file)))
    }
}
