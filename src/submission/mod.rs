//! Finds the programs in what someone handed in.

mod choose;
mod code;
mod file_set;
mod gather;
mod intake;
mod inventory;
mod lookup;
mod main_file;
mod naming;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::choose::Chooser;
pub use self::code::{Shebang, without_comments};
pub use self::intake::{Intake, archive_stem};
pub use self::inventory::is_native_executable;
pub use self::naming::problem_named_by;
use crate::config::Language;
use crate::text;

/// The system that a download came from, which decides what its ids mean.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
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

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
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
    /// Where each entry was found. Empty for references and commands.
    pub places: Vec<Place>,
    /// One for each selected problem.
    pub entries: Vec<Entry>,
    /// Every guess that was made, and every file that went unused.
    pub notes: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct Place {
    /// What to give `grader run` to try it again.
    pub path: PathBuf,
    /// False for a folder that was unpacked for this run alone.
    pub is_lasting: bool,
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

#[derive(Clone)]
pub struct Source {
    /// The main file, for messages.
    pub shown: String,
    /// The ways to build it, likeliest first. Never empty.
    pub recipes: Vec<Recipe>,
    pub doubt: Option<Doubt>,
}

/// A reason to think that a hopeless result is the grader's choice of file, not the student's work.
#[derive(Clone)]
pub struct Doubt {
    pub cause: String,
    /// Whether the main file was picked among several with nothing but its name to go by.
    pub is_a_guess: bool,
}

/// A program's files. All paths but `folder` are relative to `folder`.
#[derive(Clone)]
pub struct Recipe {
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
    pub is_apart: bool,
}

impl Recipe {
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

impl Submission {
    /// One that needs no choosing. `path` is what the user named, if anything.
    pub fn new(id: &str, path: Option<&std::path::Path>, entries: Vec<Entry>) -> Self {
        let place = path.map(|path| Place { path: path.to_owned(), is_lasting: true });
        Self {
            student: Student::called(id),
            places: entries.iter().flat_map(|_| place.clone()).collect(),
            entries,
            notes: Vec::new(),
        }
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Program(program) => Some(program),
            _ => None,
        })
    }

    /// Every file that its programs are built from.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let recipes = self.programs().flat_map(|program| match program {
            Program::Source(source) => source.recipes.as_slice(),
            _ => &[],
        });
        recipes.flat_map(|recipe| recipe.files().map(|file| recipe.folder.join(file)))
    }
}
