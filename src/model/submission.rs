//! What one student handed in.

use std::path::PathBuf;

use super::program::Program;
use super::student::Student;

/// What one student handed in at one time.
#[derive(Default)]
pub struct Upload {
    pub student: Student,
    pub download: PathBuf,
    /// The download and the attempt, for messages.
    pub origin: String,
    pub path: PathBuf,
    /// Whether `path` is the user's own, and so outlasts this run.
    pub is_in_place: bool,
    /// Why none of it can be graded.
    pub fault: Option<String>,
    /// Why a part of it could not be looked at. A problem that seems missing may be in that part.
    pub unread: Option<String>,
    pub notes: Vec<String>,
}

pub struct Submission {
    pub student: Student,
    /// Where each entry was found. Empty for references and commands.
    pub paths: Vec<SubmissionPath>,
    /// One for each selected problem.
    pub entries: Vec<Entry>,
    /// Every guess that was made, and every file that went unused.
    pub notes: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct SubmissionPath {
    /// What to give `grader run` to try it again.
    pub path: PathBuf,
    /// False for a folder that was unpacked for this run alone.
    pub is_permanent: bool,
}

/// What was handed in for one problem.
pub enum Entry {
    Program(Program),
    Missing {
        /// The kit came back with its starter code as it was.
        has_only_the_starter: bool,
    },
    /// Files were handed in, but no program can be chosen among them, for this reason.
    Unclear(String),
}

impl Entry {
    pub const MISSING: Self = Self::Missing { has_only_the_starter: false };

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing { .. })
    }

    pub fn is_command(&self) -> bool {
        matches!(self, Self::Program(program) if program.is_command())
    }
}

impl Submission {
    /// Whether it is nothing but the user's own commands.
    pub fn is_command(&self) -> bool {
        !self.entries.is_empty() && self.entries.iter().all(Entry::is_command)
    }

    /// A submission whose programs are known already. `path` is what the user named, if anything.
    pub fn new(id: &str, path: Option<&std::path::Path>, entries: Vec<Entry>) -> Self {
        let place = path.map(|path| SubmissionPath { path: path.to_owned(), is_permanent: true });
        let paths = entries.iter().flat_map(|_| place.clone()).collect();
        Self { student: Student::with_id(id), paths, entries, notes: Vec::new() }
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Program(program) => Some(program),
            _ => None,
        })
    }

    /// Every file that its programs are built from.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let sources = self.programs().filter_map(|program| match program {
            Program::Source(source) => Some(source.with_fallback()),
            _ => None,
        });
        let recipes = sources.flatten().flat_map(|source| &source.recipes);
        recipes.flat_map(|recipe| recipe.files().map(|file| recipe.path_of(file)))
    }
}

/// The most files, and levels of folders, that one submission may have.
pub const MAX_FILES: usize = 5000;
pub const MAX_DEPTH: usize = 16;
